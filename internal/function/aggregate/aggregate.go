// Package aggregate holds the functions from a group's rows to a value.
//
// An accumulator first drops the rows that are null, so that its loops meet
// none. Floating-point values are added in the order of their rows, as Spark
// adds them; integers and decimals are added exactly, in any order.
package aggregate

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddAggregates(count, countIf, sum, trySum, avg, tryAvg, minimum, maximum, boolAnd, boolOr, bitAnd, bitOr, bitXor,
		first, last, anyValue, minBy, maxBy, collectList, collectSet)
	r.AddAggregates(percentile, median, percentileCont, percentileDisc, percentileApprox, approxCountDistinct,
		mode, listAgg, histogramNumeric, collectUnion, vectorSum, vectorAvg)
	r.AddAggregates(slices.Concat(statistics, regressions, dataFrameOnly())...)
	r.AddScalars(sortMaps)
}

// withoutNulls drops the rows of a batch in which an argument is null.
type withoutNulls struct {
	rows, ids []uint32
	groups    function.Groups
	vectors   []vector.Vector
	args      []*vector.Vector
	mask      vector.Vector
}

// of returns the rows that are left, in the arguments' shapes, borrowed.
func (w *withoutNulls) of(groups *function.Groups, args []*vector.Vector) (*function.Groups, []*vector.Vector) {
	if w.groupsOf(groups, args) == groups {
		return groups, args
	}
	rows := hot.Sized(w.rows, w.mask.Len)
	n := simd.SelectMasked(rows, vector.Identity(w.mask.Len), w.mask.Valid)
	w.rows, w.vectors, w.args = rows, hot.Sized(w.vectors, len(args)), w.args[:0]
	for i, arg := range args {
		w.vectors[i].Gather(arg, rows[:n])
		w.args = append(w.args, &w.vectors[i])
	}
	return &w.groups, w.args
}

// groupsOf returns just the groups of those rows.
func (w *withoutNulls) groupsOf(groups *function.Groups, args []*vector.Vector) *function.Groups {
	if !slices.ContainsFunc(args, (*vector.Vector).MayHaveNulls) {
		return groups
	}
	w.mask.Reset(types.Boolean, len(groups.IDs))
	for _, arg := range args {
		w.mask.AddNulls(arg)
	}
	valid := w.mask.MutableValid()
	if valid.Count(w.mask.Len) == w.mask.Len {
		return groups
	}
	w.ids = hot.Sized(w.ids, w.mask.Len)
	w.groups.Set(w.ids[:simd.SelectMasked(w.ids, groups.IDs, valid)], groups.Count)
	return &w.groups
}

// flatValues returns v's rows, by way of scratch if v is not flat.
func flatValues[T any](scratch, v *vector.Vector) []T {
	return vector.Values[T](scratch.Flatten(v))[:v.Len]
}

// grown returns s with zeros added until it has n elements.
func grown[T any](s []T, n int) []T {
	switch {
	case n <= len(s):
		return s
	case n <= cap(s):
		clear(s[len(s):n])
		return s[:n]
	}
	larger := memory.Make[T](max(n, 2*cap(s)))
	copy(larger, s)
	return larger[:n]
}

func bytesOf[T any](s []T) int64 {
	var zero T
	return int64(cap(s)) * int64(unsafe.Sizeof(zero))
}

// nullUnless makes each row of out null unless it is seen.
func nullUnless(seen []bool, out *vector.Vector) {
	if bytes.IndexByte(vector.AsBytes(seen), 0) < 0 {
		return
	}
	valid := out.MutableValid()
	for i, ok := range seen {
		if !ok {
			valid.Clear(i)
		}
	}
}
