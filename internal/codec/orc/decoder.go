package orc

import (
	"fmt"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// decoder reads stripes in windows.
type decoder struct {
	fields     types.Schema
	windowRows int

	footer  *footer
	stripe  *stripe
	columns []column

	start, rows int64 // of the window, and in the stripe
	most        int64 // rows in a window of the stripe
	window      int
}

// column is a wanted field, bound to the current file.
type column struct {
	binder
	root     reader
	stripe   *stripe // the one that it has opened
	at       int64   // the next row in that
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
	d.start, d.rows, d.window = 0, 0, 0
	return codec.Labelled(codec.Attempt(func() {
		if f != d.footer {
			d.Close()
			d.bind(f)
		}
		if len(d.columns) > 0 {
			d.stripe = f.readStripe(file, block)
		}
		d.rows = f.blocks[block].Rows
		d.most = codec.WindowRows(d.windowRows, d.rows, f.blocks[block].Bytes)
	}), codec.ErrRead, f.uri)
}

func (d *decoder) bind(f *footer) {
	for i, field := range d.fields {
		c := &d.columns[i]
		declared, _ := field.Meta(types.DeclaredTypeKey)
		c.binder = binder{footer: f, name: field.Name, padded: strings.Count(declared, "char(") > strings.Count(declared, "varchar(")}
		n, m := f.column(field.Name)
		c.root, c.lacking = c.bind(n, field.Type, m), n == nil
	}
	d.footer = f
}

// Lacks implements [codec.Lacker].
func (d *decoder) Lacks(i, _ int) bool { return d.columns[i].lacking }

func (d *decoder) Next() (int, error) {
	d.start += int64(d.window)
	d.window = int(min(d.most, d.rows-d.start))
	return d.window, nil
}

func (d *decoder) Column(i int, rows []uint32) (v *vector.Vector, err error) {
	c := &d.columns[i]
	if rows != nil && len(rows) == 0 {
		c.selected.Reset(d.fields[i].Type, 0)
		return &c.selected, nil
	}
	if err := codec.Attempt(func() { v = c.read(d.stripe, d.start, d.window) }); err != nil {
		return nil, codec.Labelled(fmt.Errorf("in the column %s, %w", types.Quote(c.name), err), codec.ErrRead, d.footer.uri)
	}
	if rows == nil || len(rows) == d.window {
		return v, nil
	}
	c.selected.Gather(v, rows)
	return &c.selected, nil
}

// read first decodes the windows that were passed over, as runs cannot be skipped.
func (c *column) read(s *stripe, start int64, n int) *vector.Vector {
	if c.stripe != s {
		for _, part := range c.parts {
			part.open(s)
		}
		c.stripe, c.at = s, 0
	}
	for c.at < start {
		c.at += int64(c.root.read(int(min(start-c.at, vector.BatchRows)), nil).Len)
	}
	c.at += int64(n)
	return c.root.read(n, nil)
}

func (d *decoder) Close() {
	for i := range d.columns {
		for _, part := range d.columns[i].parts {
			part.close()
		}
		d.columns[i].parts = nil
	}
	d.footer = nil
}
