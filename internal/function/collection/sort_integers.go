package collection

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// sortingIntegers is the fast path of sorts of arrays whose elements are stored as
// integers, and are not null. Equal ones are alike, so it moves the values themselves.
func sortingIntegers(careful function.Implementation, descending bool) function.Implementation {
	return function.WithFastPath(careful, func(out *vector.Vector, in *vector.Batch) bool {
		arrays := in.Columns[0]
		layout := arrays.Type.Elem.Layout()
		if arrays.Shape != vector.Flat || arrays.Children[0].Valid != nil || layout != types.LayoutInt32 && layout != types.LayoutInt64 {
			return false
		}
		first := arrays.Offsets[0]
		for i := range out.Offsets {
			out.Offsets[i] = arrays.Offsets[i] - first
		}
		out.Children[0].AppendRange(arrays.Children[0], int(first), int(out.Offsets[in.Len]))
		if layout == types.LayoutInt32 {
			sortEach(vector.Values[int32](out.Children[0]), out.Offsets, descending)
		} else {
			sortEach(vector.Values[int64](out.Children[0]), out.Offsets, descending)
		}
		return true
	})
}

func sortEach[T int32 | int64](values []T, offsets []int32, descending bool) {
	const fewElements = 24
	for i, end := range offsets[1:] {
		array := values[offsets[i]:end]
		if len(array) > fewElements {
			slices.Sort(array)
		} else {
			// An insertion that goes all the way has no branch to mispredict.
			for n, x := range array {
				for j, y := range array[:n] {
					array[j], x = min(x, y), max(x, y)
				}
				array[n] = x
			}
		}
		if descending {
			slices.Reverse(array)
		}
	}
}
