package function

import (
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Column is the values of a flat or constant argument.
type Column[T any] struct {
	Values []T
	mask   int // 0 for a constant
}

// At returns row i, which is arbitrary if it is null.
func (c Column[T]) At(i int) T { return c.Values[i&c.mask] }

// Reader presents arguments as Go values. A kernel keeps one for each.
type Reader[T any] struct{ scratch []T }

// Read returns the values of a flat or constant vector, borrowed.
func (r *Reader[T]) Read(v *vector.Vector) Column[T] {
	n, mask := v.Len, -1
	if v.Shape == vector.Const {
		n, mask = 1, 0
	}
	switch scratch := any(&r.scratch).(type) {
	case *[]string:
		texts, views := hot.Resize(scratch, n), vector.Values[vector.View](v)
		for i := range texts {
			text := views[i].Bytes(v.Buffers)
			texts[i] = unsafe.String(unsafe.SliceData(text), len(text)) // hot.String would not be inlined in other packages' instances
		}
		return Column[T]{r.scratch, mask}
	case *[]types.Int128:
		if !v.Wide {
			wide := hot.Resize(scratch, n)
			for i, x := range vector.Values[int64](v)[:n] {
				wide[i] = types.Widen(x)
			}
			return Column[T]{r.scratch, mask}
		}
	}
	return Column[T]{vector.Values[T](v), mask}
}

// Writer stores Go values in a kernel's output.
type Writer[T any] struct{ scratch []T }

// Start resets out, and returns its n values for the caller to fill.
func (w *Writer[T]) Start(out *vector.Vector, t *types.Type, n int) []T {
	out.Reset(t, n)
	switch any(&w.scratch).(type) {
	case *[]string, *[]types.Int128:
		return hot.Resize(&w.scratch, n)
	}
	return vector.Values[T](out)
}

// Finish stores the values of the rows that are not null. A string that is part
// of the same row of source, which may be nil, is not copied.
func (w *Writer[T]) Finish(out, source *vector.Vector) {
	switch values := any(&w.scratch).(type) {
	case *[]string:
		storeTexts(out, *values, source)
	case *[]types.Int128:
		for from, to := NextRun(out, 0); from < to; from, to = NextRun(out, to) {
			for i := from; i < to; i++ {
				out.SetDecimal(i, (*values)[i])
			}
		}
	}
}

func storeTexts(out *vector.Vector, texts []string, source *vector.Vector) {
	shared := source != nil && source.Shape == vector.Flat && len(source.Buffers) > 0
	if shared {
		out.ShareBuffers(source.Buffers...)
	}
	views := vector.Values[vector.View](out)
	for from, to := NextRun(out, 0); from < to; from, to = NextRun(out, to) {
		for i := from; i < to; i++ {
			text := texts[i]
			if shared && len(text) > vector.InlineBytes {
				whole := source.Bytes(i)
				at := uintptr(unsafe.Pointer(unsafe.StringData(text))) - uintptr(unsafe.Pointer(unsafe.SliceData(whole)))
				if len(text) <= len(whole) && at <= uintptr(len(whole)-len(text)) {
					view := vector.Values[vector.View](source)[i]
					views[i] = vector.MakeView(whole[at:][:len(text)], int(view.Buffer), int(view.Offset)+int(at))
					continue
				}
			}
			out.SetString(i, text)
		}
	}
}
