package assemble

import (
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Rows collects records as the rows of a column, and applies the parse mode to
// those that are malformed.
type Rows struct {
	*Column
	Len int
	// Corrupt is the field that takes a malformed record's text, if there is one.
	Corrupt *Column
	mode    record.Mode
}

// NewRows returns no rows of type t.
func NewRows(t *types.Type, policy record.Policy) *Rows {
	r := &Rows{Column: New(t), mode: policy.Mode}
	if at := policy.CorruptColumn(t.Fields); at >= 0 {
		r.Corrupt = r.Children[at]
	}
	return r
}

// Add adds a null row, and returns it.
func (r *Rows) Add() int {
	r.Reserve(r.Len)
	r.Len++
	return r.Len - 1
}

// Truncate takes back all but the first n rows.
func (r *Rows) Truncate(n int) {
	r.Erase(n, r.Len)
	r.Len = n
}

// Reset takes back every row.
func (r *Rows) Reset() {
	r.Column.Reset()
	r.Len = 0
}

// Malformed deals with a record that gave the rows from first, whose text is
// input[from:to]. It reports false if the query must fail.
func (r *Rows) Malformed(first int, input []byte, from, to int) bool {
	if r.mode != record.Permissive {
		r.Truncate(first)
		return r.mode == record.DropMalformed
	}
	for row := first; row < r.Len && r.Type.Kind == types.KindStruct; row++ {
		if r.valid.Set(row); r.Corrupt != nil {
			r.Corrupt.ShareText(row, input, from, to)
		}
	}
	return true
}

// Windows hands out decoded rows as a [codec.Decoder] does, so many at a time.
type Windows struct {
	Size int

	all            *vector.Vector
	from, to       int
	sliced, picked []vector.Vector
}

// Load starts on the rows of a struct vector, or on none if it is nil.
func (w *Windows) Load(rows *vector.Vector) {
	w.all, w.from, w.to = rows, 0, 0
	if rows != nil && w.sliced == nil {
		w.sliced, w.picked = make([]vector.Vector, len(rows.Children)), make([]vector.Vector, len(rows.Children))
	}
}

// Advance moves to the next window, and returns its rows: 0 if none are left.
func (w *Windows) Advance() int {
	if w.all != nil {
		w.from, w.to = w.to, min(w.to+w.Size, w.all.Len)
	}
	return w.to - w.from
}

// First returns the place of the window among the rows that were loaded.
func (w *Windows) First() int { return w.from }

// Column returns the given rows of the window, or all of them for nil.
func (w *Windows) Column(i int, rows []uint32) (*vector.Vector, error) {
	v := w.all.Children[i]
	if w.to-w.from < v.Len {
		w.sliced[i].Slice(v, w.from, w.to-w.from)
		v = &w.sliced[i]
	}
	if rows != nil {
		w.picked[i].Gather(v, rows)
		v = &w.picked[i]
	}
	return v, nil
}
