package collection

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// startLists resets out, and makes a row null where one of args is.
func startLists(out *vector.Vector, t *types.Type, n int, args ...*vector.Vector) {
	out.Reset(t, n)
	for _, arg := range args {
		out.AddNulls(arg)
	}
}

// spread is the elements of some rows of an array or map, one after another.
type spread struct {
	offsets []int32  // row i's elements are from offsets[i] to offsets[i+1]
	owners  []uint32 // the row of each element
	parts   []*vector.Vector

	rows []uint32
	mask []uint64
}

// load spreads the rows of lists that are not null in live.
func (s *spread) load(lists, live *vector.Vector) {
	if lists.Shape == vector.Flat && s.loadWhole(lists, live) {
		return
	}
	s.offsets, s.owners, s.rows = append(s.offsets[:0], 0), s.owners[:0], s.rows[:0]
	for i := range live.Len {
		if !live.IsNull(i) {
			for element, end := bounds(lists, i); element < end; element++ {
				s.owners, s.rows = append(s.owners, uint32(i)), append(s.rows, uint32(element))
			}
		}
		s.offsets = append(s.offsets, vector.ListOffset(len(s.rows)))
	}
	n := len(s.rows)
	for c, child := range lists.Children {
		if c == len(s.parts) {
			s.parts = append(s.parts, new(vector.Vector))
		}
		if n > 0 && lists.Shape == vector.Flat && int(s.rows[n-1]-s.rows[0]) == n-1 {
			s.parts[c].Slice(child, int(s.rows[0]), n)
		} else {
			s.parts[c].Gather(child, s.rows)
		}
	}
}

// loadWhole is load for lists that have no element to leave out.
func (s *spread) loadWhole(lists, live *vector.Vector) bool {
	offsets := lists.Offsets[:live.Len+1]
	for i := 0; i < live.Len && live.MayHaveNulls(); i++ {
		if offsets[i] != offsets[i+1] && live.IsNull(i) {
			return false
		}
	}
	first, n := offsets[0], int(offsets[live.Len]-offsets[0])
	s.offsets, s.owners = hot.Sized(s.offsets, len(offsets)), filled(s.owners, n+1, 0)
	// Each row marks where it ends, so a running total numbers the elements' rows.
	s.offsets[0] = 0
	for i, end := range offsets[1:] {
		s.offsets[i+1] = end - first
		s.owners[end-first]++
	}
	var owner uint32
	for i, ended := range s.owners {
		owner += ended
		s.owners[i] = owner
	}
	s.owners = s.owners[:n]
	for c, child := range lists.Children {
		if c == len(s.parts) {
			s.parts = append(s.parts, new(vector.Vector))
		}
		s.parts[c].Slice(child, int(first), n)
	}
	return true
}

// keepTrue is keep for the elements whose row of a flat vector is true.
func (s *spread) keepTrue(out, verdicts *vector.Vector) {
	s.mask = hot.Sized(s.mask, vector.Words(verdicts.Len)+1)
	simd.MaskTrue(s.mask, verdicts.Data[:verdicts.Len])
	for w, valid := range verdicts.Valid[:min(len(verdicts.Valid), len(s.mask))] {
		s.mask[w] &= valid
	}
	s.rows = hot.Sized(s.rows, verdicts.Len)
	s.rows = s.rows[:simd.SelectMasked(s.rows, vector.Identity(verdicts.Len), s.mask)]
	for _, element := range s.rows {
		out.Offsets[s.owners[element]+1]++
	}
	for i := range out.Len {
		out.Offsets[i+1] += out.Offsets[i]
	}
	for c, part := range s.parts {
		out.Children[c].Gather(part, s.rows)
	}
}

// keep fills out, which is reset, with the elements that pass.
func (s *spread) keep(out *vector.Vector, passes func(element int) bool) {
	s.rows = s.rows[:0]
	for i := range out.Len {
		for element := s.offsets[i]; element < s.offsets[i+1]; element++ {
			if passes(int(element)) {
				s.rows = append(s.rows, uint32(element))
			}
		}
		out.Offsets[i+1] = int32(len(s.rows))
	}
	for c, part := range s.parts {
		out.Children[c].Gather(part, s.rows)
	}
}

// weaver makes a vector from the rows of several others. A row that none gives is null.
type weaver struct {
	picks [][]uint32
	parts []vector.Part
	n     int
}

func (w *weaver) reset(sources int) {
	for len(w.parts) < sources {
		w.picks, w.parts = append(w.picks, nil), append(w.parts, vector.Part{Values: new(vector.Vector)})
	}
	for i := range w.parts {
		w.picks[i], w.parts[i].Rows = w.picks[i][:0], w.parts[i].Rows[:0]
	}
	w.n = 0
}

// add appends a source's rows from from up to to.
func (w *weaver) add(source, from, to int) {
	picks, rows := w.picks[source], w.parts[source].Rows
	for ; from < to; from++ {
		picks, rows = append(picks, uint32(from)), append(rows, uint32(w.n))
		w.n++
	}
	w.picks[source], w.parts[source].Rows = picks, rows
}

func (w *weaver) addNulls(n int) { w.n += max(n, 0) }

// endRow makes all that was added since the last one row i of lists.
func (w *weaver) endRow(lists *vector.Vector, i int) { lists.Offsets[i+1] = vector.ListOffset(w.n) }

func (w *weaver) finish(out *vector.Vector, t *types.Type, sources ...*vector.Vector) {
	for i, source := range sources {
		if len(w.picks[i]) == w.n && source.Shape == vector.Flat {
			out.Gather(source, w.picks[i])
			return
		}
		w.parts[i].Values.Gather(source, w.picks[i])
	}
	out.Merge(t, w.n, w.parts[:len(sources)])
}

// concatenation joins the arrays, or the maps, of each row.
func concatenation(call *plan.Call) function.Kernel {
	var w weaver
	sources := make([]*vector.Vector, len(call.Args))
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns...)
		w.reset(len(sources))
		for i := range in.Len {
			for c := 0; c < len(sources) && !out.IsNull(i); c++ {
				from, to := bounds(in.Columns[c], i)
				w.add(c, from, to)
			}
			w.endRow(out, i)
		}
		for p, part := range call.Result.Parts() {
			for c, lists := range in.Columns {
				sources[c] = lists.Children[p]
			}
			w.finish(out.Children[p], part.Type, sources...)
		}
		return nil
	}
}

// zipper lines up the elements of each row's arrays, and pads the shorter with nulls.
type zipper struct {
	weavers []weaver
	owners  []uint32
}

// zip sets the offsets of out, which is reset, and fills one of columns for each array.
func (z *zipper) zip(out *vector.Vector, arrays, columns []*vector.Vector) {
	if z.weavers == nil {
		z.weavers = make([]weaver, len(arrays))
	}
	for c := range z.weavers {
		z.weavers[c].reset(1)
	}
	z.owners = z.owners[:0]
	for i := range out.Len {
		end := len(z.owners)
		for c := 0; c < len(arrays) && !out.IsNull(i); c++ {
			from, to := bounds(arrays[c], i)
			w := &z.weavers[c]
			w.addNulls(len(z.owners) - w.n)
			w.add(0, from, to)
			end = max(end, w.n)
		}
		for len(z.owners) < end {
			z.owners = append(z.owners, uint32(i))
		}
		out.Offsets[i+1] = vector.ListOffset(end)
	}
	for c, array := range arrays {
		w := &z.weavers[c]
		w.addNulls(len(z.owners) - w.n)
		w.finish(columns[c], array.Type.Elem, array.Children[0])
	}
}

// filled returns n copies of value, in s's memory if it is enough.
func filled[T any](s []T, n int, value T) []T {
	s = hot.Sized(s, n)
	for i := range s {
		s[i] = value
	}
	return s
}

func hasNull(v *vector.Vector, from, to int) bool {
	for i := from; i < to && v.Valid != nil; i++ {
		if !v.Valid.Get(i) {
			return true
		}
	}
	return false
}
