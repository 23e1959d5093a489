package function

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The adapters here take a whole loop, so that the compiler can inline its body.
// They are for values of a fixed width, and their loops see null rows too.

// EveryValue adapts a loop over one argument that cannot fail. dst is as long as src.
func EveryValue[A, R any](loop func(dst []R, src []A)) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		return func(out *vector.Vector, in *vector.Batch) error {
			arg, n := in.Columns[0], in.Len
			if arg.Shape == vector.Const {
				n = 1
			}
			out.Reset(call.Result, n)
			loop(vector.Values[R](out), vector.Values[A](arg)[:n])
			if out.Valid = arg.Valid; arg.Shape == vector.Const {
				out.Repeat(in.Len)
			}
			return nil
		}, nil
	}}
}

// EveryPair adapts a loop over two arguments that cannot fail.
func EveryPair[A, B, R any](loop func(dst []R, a Column[A], b Column[B])) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		var readA Reader[A]
		var readB Reader[B]
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			loop(vector.Values[R](out), readA.Read(in.Columns[0]), readB.Read(in.Columns[1]))
			AddNulls(out, in)
			return nil
		}, nil
	}}
}

// WithFastPath gives each batch to fast first, with out reset, to fill every row,
// null or not. If it reports false, careful computes the batch instead.
func WithFastPath(careful Implementation, fast func(out *vector.Vector, in *vector.Batch) bool) Implementation {
	k := careful
	k.New = func(call *plan.Call) (Kernel, error) {
		redo, err := careful.New(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			if out.Reset(call.Result, in.Len); !fast(out, in) {
				return redo(out, in)
			}
			AddNulls(out, in)
			return nil
		}, err
	}
	return k
}
