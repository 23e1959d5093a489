package function

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Rearrange adapts a function that makes an array from the elements of its first
// argument. f gets one array's rows of values, and returns those of the result,
// in the same memory.
func Rearrange(f func(values *vector.Vector, elements []uint32) []uint32) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		var picked []uint32
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			AddNulls(out, in)
			values := in.Columns[0].Children[0]
			picked = picked[:0]
			for i := range in.Len {
				if start := len(picked); !out.IsNull(i) {
					lists, row := in.Columns[0].Locate(i)
					for element := lists.Offsets[row]; element < lists.Offsets[row+1]; element++ {
						picked = append(picked, uint32(element))
					}
					picked = append(picked[:start], f(values, picked[start:])...)
				}
				out.Offsets[i+1] = int32(len(picked))
			}
			out.Children[0].Gather(values, picked)
			return nil
		}, nil
	}}
}
