package datatable

import (
	"github.com/RoaringBitmap/roaring/v2"

	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Decoder turns one column of an answer's blocks into vectors.
type Decoder struct {
	field  *pinot.Field
	t, one *types.Type // of the column, and of a value
	stored string      // the type of a value in a block

	block  *Block
	offset int
	nulls  vector.Bitmap // set for a null; empty if there is none

	cells, elements []int // where the values lie, or -1 for a null
	out             vector.Vector
}

// NewDecoder returns a decoder of a column that is read as t.
func NewDecoder(field *pinot.Field, t *types.Type) (*Decoder, error) {
	one, err := segment.ValueType(field, t)
	return &Decoder{field: field, t: t, one: one, stored: storedType(string(field.Type))}, err
}

// TypeName returns the type that a block gives a column.
func TypeName(f *pinot.Field) string {
	if f.MultiValue {
		return string(f.Type) + "_ARRAY"
	}
	return string(f.Type)
}

// Start moves to a column of a block.
func (d *Decoder) Start(b *Block, column int) error {
	return guard(func() {
		if column < 0 || column >= len(b.Columns) {
			fail("it lacks the column %s", types.Quote(d.field.Name))
		}
		c := b.Columns[column]
		if want := TypeName(d.field); storedType(c.Type) != storedType(want) {
			fail("the column %s is %s in a segment, but %s in the table's schema", types.Quote(d.field.Name), c.Type, want)
		}
		if d.block, d.offset, d.nulls = b, c.offset, d.nulls[:0]; len(c.nulls) == 0 {
			return
		}
		var nulls roaring.Bitmap
		if _, err := nulls.FromBuffer(c.nulls); err != nil || !nulls.IsEmpty() && int(nulls.Maximum()) >= b.Rows {
			fail("the nulls of the column %s are damaged", types.Quote(d.field.Name))
		}
		d.nulls = append(d.nulls, make(vector.Bitmap, vector.Words(b.Rows))...)
		nulls.WriteDenseTo(d.nulls)
	})
}

// Decode returns the given rows, counted from first. The vector borrows from the decoder and the block.
func (d *Decoder) Decode(first int, rows []uint32) (v *vector.Vector, err error) {
	err = guard(func() {
		b := d.block
		d.cells = hot.Sized(d.cells, len(rows))
		for i, row := range rows {
			d.cells[i] = (first+int(row))*b.width + d.offset
		}
		nulls := 0
		for i := 0; len(d.nulls) > 0 && i < len(rows); i++ {
			if d.nulls.Get(first + int(rows[i])) {
				d.cells[i] = -1
				nulls++
			}
		}
		if v = &d.out; d.field.MultiValue {
			d.lists(v)
		} else {
			d.values(v, b.fixed, d.cells)
		}
		if nulls > 0 {
			valid := v.MutableValid()
			for i, cell := range d.cells {
				if cell < 0 {
					valid.Clear(i)
				}
			}
		}
	})
	return v, err
}

func (d *Decoder) lists(v *vector.Vector) {
	b, width := d.block, cellWidth(d.stored)
	v.Reset(d.t, len(d.cells))
	elements := d.elements[:0]
	for i, cell := range d.cells {
		if cell >= 0 {
			start, count := int(be.Uint32(b.fixed[cell:])), int(be.Uint32(b.fixed[cell+4:]))
			if len(elements)+count > len(b.variable)/width {
				fail("the lists of the column %s overlap", types.Quote(d.field.Name))
			}
			for j := range count {
				elements = append(elements, start+j*width)
			}
		}
		v.Offsets[i+1] = int32(len(elements))
	}
	d.elements = elements
	d.values(v.Children[0], b.variable, elements)
}

// values makes v the values whose cells lie in data.
func (d *Decoder) values(v *vector.Vector, data []byte, cells []int) {
	switch kind := d.one.Kind; {
	case d.stored == "STRING":
		v.ResetViews(d.one, len(cells))
		buffer, views := uint32(v.ShareBuffers(d.block.text)), vector.Values[vector.View](v)
		for i, cell := range cells {
			if cell < 0 {
				views[i] = vector.View{}
			} else if views[i] = d.block.strings[be.Uint32(data[cell:])]; views[i].Len > vector.InlineBytes {
				views[i].Buffer = buffer
			}
		}
	case kind == types.KindInt || kind == types.KindDate || kind == types.KindFloat:
		v.Reset(d.one, len(cells))
		for i, dst := 0, vector.Values[uint32](v); i < len(cells); i++ {
			dst[i] = be.Uint32(data[max(cells[i], 0):])
		}
	case kind == types.KindLong && d.stored == "LONG" || kind == types.KindDouble && d.stored == "DOUBLE":
		v.Reset(d.one, len(cells))
		for i, dst := 0, vector.Values[uint64](v); i < len(cells); i++ {
			dst[i] = be.Uint64(data[max(cells[i], 0):])
		}
	default:
		zero, pointed := make([]byte, 8), d.stored == "BYTES" || d.stored == "BIG_DECIMAL"
		v.Alias(segment.DecodeValues(d.field, d.one, len(cells), func(i int) []byte {
			switch cell := cells[i]; {
			case cell < 0:
				return zero
			case pointed:
				return d.block.variable[be.Uint32(data[cell:]):][:be.Uint32(data[cell+4:])]
			default:
				return data[cell:]
			}
		}))
	}
}
