package arrowconv

import (
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errTooLarge = sqlerr.Define("ARROW_BATCH_TOO_LARGE", "54000", sqlerr.Runtime,
	"A column of one Arrow batch cannot hold more than 2 GiB of text or 2^31 elements.")

// Record returns a copy of b, whose Arrow schema came from [Schema].
func Record(schema *arrow.Schema, b *vector.Batch) (arrow.RecordBatch, error) {
	builder := NewBuilder(schema)
	if err := builder.Append(b); err != nil {
		return nil, err
	}
	return builder.Record(), nil
}

// Builder gathers the rows of several batches into one record.
type Builder struct {
	schema  *arrow.Schema
	columns []*column
	rows    int
}

// NewBuilder returns an empty builder for a schema that came from [Schema].
func NewBuilder(schema *arrow.Schema) *Builder {
	return &Builder{schema: schema, columns: newColumns(schema.Fields())}
}

// Append copies the rows of b. After an error the builder is of no use.
func (r *Builder) Append(b *vector.Batch) error {
	for i, c := range r.columns {
		if err := c.append(c.flat.Flatten(b.Columns[i]), 0, b.Len, nil); err != nil {
			return err
		}
	}
	r.rows += b.Len
	return nil
}

// Rows returns how many rows the builder holds.
func (r *Builder) Rows() int { return r.rows }

// Size returns about how many bytes they take.
func (r *Builder) Size() int { return sizeOf(r.columns) }

// Record returns the rows, borrowed until Reset.
func (r *Builder) Record() arrow.RecordBatch {
	arrays := make([]arrow.Array, len(r.columns))
	for i, c := range r.columns {
		arrays[i] = array.MakeFromData(c.arrayData())
	}
	return array.NewRecordBatch(r.schema, arrays, int64(r.rows))
}

// Reset empties the builder and keeps its memory.
func (r *Builder) Reset() {
	r.rows = 0
	resetColumns(r.columns)
}

// column is one Arrow array as it grows.
type column struct {
	dataType    arrow.DataType
	rows, nulls int
	valid       []byte // covers the rows up to the last null
	data        []byte
	offsets     []int32
	children    []*column
	flat        vector.Vector
}

func newColumns(fields []arrow.Field) []*column {
	columns := make([]*column, len(fields))
	for i, f := range fields {
		c := &column{dataType: f.Type, offsets: []int32{0}}
		switch t := f.Type.(type) {
		case *arrow.MapType:
			c.children = newColumns([]arrow.Field{t.KeyField(), t.ItemField()})
		case arrow.NestedType:
			c.children = newColumns(t.Fields())
		}
		columns[i] = c
	}
	return columns
}

func resetColumns(columns []*column) {
	for _, c := range columns {
		c.rows, c.nulls, c.valid, c.data, c.offsets = 0, 0, c.valid[:0], c.data[:0], c.offsets[:1]
		resetColumns(c.children)
	}
}

func sizeOf(columns []*column) int {
	size := 0
	for _, c := range columns {
		size += len(c.data) + 4*len(c.offsets) + sizeOf(c.children)
	}
	return size
}

// around is the structs around a vector, up to the nearest list.
type around []*vector.Vector

// hide reports whether a row of v is null or lies under a null, and so may hold anything.
func (structs around) hide(v *vector.Vector, row int) bool {
	return v.IsNull(row) || slices.ContainsFunc(structs, func(s *vector.Vector) bool { return s.IsNull(row) })
}

// append copies n rows of the flat vector v.
func (c *column) append(v *vector.Vector, from, n int, structs around) (err error) {
	switch layout := v.Type.Layout(); {
	case v.Type.Kind == types.KindNull:
	case layout == types.LayoutBool:
		c.appendBools(vector.Values[bool](v)[from : from+n])
	case layout == types.LayoutDecimal && !v.Wide:
		wide := extend[types.Int128](c, n)
		for i, x := range vector.Values[int64](v)[from : from+n] {
			wide[i] = types.Widen(x)
		}
	case layout == types.LayoutCalendar && c.children != nil:
		c.appendIntervalParts(v, from, n)
	case layout == types.LayoutCalendar:
		err = c.appendCalendars(v, from, n, structs)
	case layout == types.LayoutBytes:
		err = c.appendText(v, from, n)
	case layout == types.LayoutList:
		err = c.appendLists(v, from, n, structs)
	case v.Type.IsNanos() && c.children != nil:
		c.appendNanosParts(v, from, n)
	case v.Type.IsNanos():
		err = c.appendNanos(v, from, n, structs)
	case layout == types.LayoutStruct:
		err = c.appendChildren(v, from, n, append(structs, v))
	default:
		copy(extend[byte](c, n*v.Width()), v.Data[from*v.Width():])
	}
	if v.Valid != nil {
		c.appendNulls(v.Valid, from, n)
	}
	c.rows += n
	return err
}

// extend adds n values to the column's data, for the caller to fill.
func extend[T any](c *column, n int) []T {
	var one [1]T
	at, size := len(c.data), n*len(vector.AsBytes(one[:]))
	if at+size > cap(c.data) {
		c.data = slices.Grow(c.data, max(size, at, 16))
	}
	c.data = c.data[:at+size]
	return vector.Values[T](&vector.Vector{Data: c.data[at:]})
}

func (c *column) padValid(rows int) {
	for len(c.valid) < (rows+7)/8 {
		c.valid = append(c.valid, 0xff)
	}
}

func (c *column) appendNulls(valid vector.Bitmap, from, n int) {
	c.padValid(c.rows + n)
	for i := range n {
		null := byte(^valid[(from+i)>>6] >> ((from + i) & 63) & 1)
		c.valid[(c.rows+i)>>3] &^= null << ((c.rows + i) & 7)
		c.nulls += int(null)
	}
}

func (c *column) appendBools(values []bool) {
	clear(extend[byte](c, (c.rows+len(values)+7)/8-len(c.data)))
	for i, value := range vector.AsBytes(values) {
		c.data[(c.rows+i)>>3] |= value & 1 << ((c.rows + i) & 7)
	}
}

func (c *column) appendText(v *vector.Vector, from, n int) error {
	views := vector.Values[vector.View](v)[from : from+n]
	size := 0
	for i := range views {
		size += int(views[i].Len)
	}
	end := len(c.data)
	if end+size > math.MaxInt32 {
		return errTooLarge.New()
	}
	extend[byte](c, size)
	c.offsets = slices.Grow(c.offsets, n)
	for i := range views {
		if v.Valid == nil || v.Valid.Get(from+i) {
			end += copy(c.data[end:], views[i].Bytes(v.Buffers))
		}
		c.offsets = append(c.offsets, int32(end))
	}
	c.data = c.data[:end]
	return nil
}

func (c *column) appendLists(v *vector.Vector, from, n int, structs around) error {
	// Elements under a null are left out: they may be anything.
	for end := from + n; from < end; {
		stop := from
		for stop < end && !structs.hide(v, stop) {
			stop++
		}
		first, base := v.Offsets[from], int32(c.children[0].rows)
		elements := int(v.Offsets[stop] - first)
		if int(base)+elements > math.MaxInt32 {
			return errTooLarge.New()
		}
		for _, offset := range v.Offsets[from+1 : stop+1] {
			c.offsets = append(c.offsets, base+offset-first)
		}
		if err := c.appendChildren(v, int(first), elements, nil); err != nil {
			return err
		}
		if stop < end {
			c.offsets = append(c.offsets, base+int32(elements))
		}
		from = stop + 1
	}
	return nil
}

func (c *column) appendChildren(v *vector.Vector, from, n int, structs around) error {
	for i, child := range c.children {
		if err := child.append(v.Children[i], from, n, structs); err != nil {
			return err
		}
	}
	return nil
}

const maxMicrosInNanos = math.MaxInt64 / 1000

func (c *column) appendCalendars(v *vector.Vector, from, n int, structs around) error {
	out := extend[arrow.MonthDayNanoInterval](c, n)
	for i, x := range vector.Values[types.Calendar](v)[from : from+n] {
		if (x.Micros > maxMicrosInNanos || x.Micros < -maxMicrosInNanos) && !structs.hide(v, from+i) {
			return datetime.ErrOverflow.New("operation", fmt.Sprintf(
				"write an interval of %d microseconds to Arrow, whose limit is %d either way", x.Micros, maxMicrosInNanos))
		}
		out[i] = arrow.MonthDayNanoInterval{Months: x.Months, Days: x.Days, Nanoseconds: x.Micros * 1000}
	}
	return nil
}

func (c *column) appendNanos(v *vector.Vector, from, n int, structs around) error {
	out := extend[int64](c, n)
	micros, within := v.Nanos()
	for i := from; i < from+n; i++ {
		var fits bool
		if out[i-from], fits = datetime.JoinNanos(micros[i], within[i]); !fits && !structs.hide(v, i) {
			return datetime.NanosOverflow("Arrow", micros[i], within[i])
		}
	}
	return nil
}

func (c *column) arrayData() arrow.ArrayData {
	buffers := []*memory.Buffer{nil}
	if c.dataType.ID() == arrow.NULL {
		return array.NewData(c.dataType, c.rows, buffers, nil, c.rows, 0)
	}
	if c.nulls > 0 {
		c.padValid(c.rows)
		buffers[0] = memory.NewBufferBytes(c.valid)
	}
	children := make([]arrow.ArrayData, len(c.children))
	for i, child := range c.children {
		children[i] = child.arrayData()
	}
	offsets, data := memory.NewBufferBytes(vector.AsBytes(c.offsets)), memory.NewBufferBytes(c.data)
	switch t := c.dataType.(type) {
	case *arrow.StructType:
	case *arrow.MapType:
		children = []arrow.ArrayData{array.NewData(t.Elem(), c.children[0].rows, []*memory.Buffer{nil}, children, 0, 0)}
		buffers = append(buffers, offsets)
	case *arrow.ListType:
		buffers = append(buffers, offsets)
	case arrow.BinaryDataType:
		buffers = append(buffers, offsets, data)
	default:
		buffers = append(buffers, data)
	}
	return array.NewData(c.dataType, c.rows, buffers, children, c.nulls, 0)
}
