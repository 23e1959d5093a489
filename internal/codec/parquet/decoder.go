package parquet

import (
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// decoder reads row groups in windows.
type decoder struct {
	fields     types.Schema
	windowRows int

	footer  *footer
	columns []column

	file   store.File
	block  int
	most   int64  // rows in a window of this row group
	spans  []span // the rows that are still to come
	start  int64  // of the window
	window int
}

// column is a wanted field, bound to the current file.
type column struct {
	binder
	root     *assembler
	lacking  bool
	selected vector.Vector
}

// PicksFields implements [codec.FieldPicker].
func (*Format) PicksFields() {}

// NewDecoder implements [codec.Format].
func (f *Format) NewDecoder(fields types.Schema, windowRows int) codec.Decoder {
	return &decoder{fields: fields, windowRows: windowRows, columns: make([]column, len(fields))}
}

func (d *decoder) Open(file store.File, layout codec.Layout, block int) error {
	f := layout.(*footer)
	d.file, d.block, d.spans, d.start, d.window = file, block, nil, 0, 0
	if f != d.footer {
		d.Close()
		if err := attempt(func() { d.bind(f) }); err != nil {
			return labelled(err, codec.ErrRead, f.uri)
		}
		d.footer = f
	}
	var bytes int64
	for i := range d.columns {
		for _, l := range d.columns[i].leaves {
			k := &f.chunks[block][l.leaf.leaf]
			l.open(file, f.size, l.leaf, k)
			l.chunkValues, l.entriesState = k.values, unconverted
			bytes += k.plainSize
		}
	}
	d.most = codec.WindowRows(d.windowRows, f.blocks[block].Rows, bytes)
	d.spans = []span{{0, f.blocks[block].Rows}}
	return nil
}

func (d *decoder) bind(f *footer) {
	for i, field := range d.fields {
		c := &d.columns[i]
		stored := f.find(f.root, field)
		c.footer, c.lacking = f, stored == nil
		c.root = c.field(stored, field.Type, level{})
	}
}

// Lacks implements [codec.Lacker].
func (d *decoder) Lacks(i, _ int) bool { return d.columns[i].lacking }

func (d *decoder) Next() (int, error) {
	if d.window = 0; len(d.spans) > 0 {
		next := &d.spans[0]
		d.start, d.window = next.from, int(min(d.most, next.to-next.from))
		if next.from += int64(d.window); next.from == next.to {
			d.spans = d.spans[1:]
		}
	}
	return d.window, nil
}

func (d *decoder) Column(i int, rows []uint32) (v *vector.Vector, err error) {
	if len(rows) == d.window {
		rows = nil
	}
	if err := attempt(func() { v = d.columns[i].read(d.start, d.window, rows) }); err != nil {
		return nil, labelled(err, codec.ErrRead, d.footer.uri)
	}
	return v, nil
}

func (c *column) read(start int64, n int, rows []uint32) *vector.Vector {
	t := c.root.t
	if rows != nil && len(rows) == 0 {
		c.selected.Reset(t, 0)
		return &c.selected
	}
	if c.root.leaf == nil {
		missing := c.root.assemble(1)
		if missing.Repeat(n); rows != nil {
			missing.Len = len(rows)
		}
		return missing
	}
	for _, l := range c.leaves {
		l.read(start, n)
	}
	if t.InMicros().Layout() < types.LayoutList {
		return c.root.leaf.vector(rows)
	}
	whole := c.root.assemble(n)
	if rows == nil {
		return whole
	}
	c.selected.Gather(whole, rows)
	return &c.selected
}

func (d *decoder) Close() {
	for i := range d.columns {
		for _, l := range d.columns[i].leaves {
			l.close()
		}
		d.columns[i].leaves = nil
	}
	d.footer = nil
}
