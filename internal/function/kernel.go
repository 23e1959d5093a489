package function

import (
	"context"
	"errors"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Kernel computes a call for in.Len rows, at least one, on one goroutine.
// in.Columns are the arguments, each flat or constant, nulls included, and
// in.Partition is the rows' partition. The kernel resets out, whose memory it
// reuses from batch to batch; out may have any shape, and may borrow from the
// arguments.
type Kernel func(out *vector.Vector, in *vector.Batch) error

// Implementation makes a function's kernels. The adapters, such as [Unary], return one.
type Implementation struct {
	New func(call *plan.Call) (Kernel, error)
	// NewCancellable stands in for New if one value may take long. The context is the statement's.
	NewCancellable func(ctx context.Context, call *plan.Call) (Kernel, error)
	Traits         plan.Traits

	followsMode bool // it raises errors in ANSI mode, and otherwise yields null
	makesNulls  bool
}

// For returns a kernel that belongs to no declared function, such as a cast's.
func (k Implementation) For(result *types.Type, mode plan.FailureMode) (Kernel, error) {
	return k.New(&plan.Call{Result: result, Mode: mode})
}

// PerCall chooses or builds a strict implementation for each kernel, from the
// call's types, literal arguments and settings. What build captures belongs to
// one goroutine.
func PerCall(build func(call *plan.Call) (Implementation, error)) Implementation {
	return Implementation{Traits: plan.Strict, New: func(call *plan.Call) (Kernel, error) {
		chosen, err := build(call)
		if err != nil {
			return nil, err
		}
		return chosen.New(call)
	}}
}

// PerCallFallible is [PerCall] for implementations such as [UnaryFallible]'s.
func PerCallFallible(build func(call *plan.Call) (Implementation, error)) Implementation {
	k := PerCall(build)
	k.followsMode = true
	return k
}

// ErrNull is the error by which a fallible function yields null in every mode.
// Its declaration must then be [Nullable].
var ErrNull = errors.New("null result")

func nullUnless[R any](value R, ok bool) (R, error) {
	if !ok {
		return value, ErrNull
	}
	return value, nil
}

func infallible(k Implementation) Implementation {
	k.followsMode = false
	return k
}

func orNull(k Implementation) Implementation {
	k.followsMode, k.makesNulls = false, true
	return k
}

// AddNulls makes each row of the flat vector out null where an argument is.
func AddNulls(out *vector.Vector, in *vector.Batch) {
	for _, arg := range in.Columns {
		out.AddNulls(arg)
	}
}

// EachRow is the loop of a strict kernel that has reset out. It makes rows with
// a null argument null, and calls compute for the others. An error is returned
// in ANSI mode, and otherwise makes its row null, as [ErrNull] always does.
func EachRow(out *vector.Vector, in *vector.Batch, mode plan.FailureMode, compute func(row int) error) error {
	AddNulls(out, in)
	for first := 0; first < out.Len; first += 64 {
		rows := ^uint64(0) >> max(0, first+64-out.Len)
		if out.Valid != nil {
			rows &= out.Valid[first>>6]
		}
		for ; rows != 0; rows &= rows - 1 {
			i := first + bits.TrailingZeros64(rows)
			if err := compute(i); err != nil && !forgiven(err, out, i, mode) {
				return err
			}
		}
	}
	return nil
}

// forgiven makes a row null if the mode, or the error itself, says so.
func forgiven(err error, out *vector.Vector, row int, mode plan.FailureMode) bool {
	if mode == plan.ANSI && !errors.Is(err, ErrNull) {
		return false
	}
	out.SetNull(row)
	return true
}

// Present is a kernel's memory for listing the rows that are not null. A loop
// over the list has no branch that the nulls decide.
type Present struct{ rows []uint32 }

// Of returns the rows of the flat vector v that are not null, borrowed.
func (p *Present) Of(v *vector.Vector) []uint32 {
	if v.Valid == nil {
		return vector.Identity(v.Len)
	}
	rows := hot.Resize(&p.rows, v.Len)
	return rows[:simd.SelectMasked(rows, vector.Identity(v.Len), v.Valid)]
}

// NextRun returns the first run of rows of the flat vector v that are not null,
// at or after start. It is empty if there is none.
func NextRun(v *vector.Vector, start int) (from, to int) {
	if v.Valid == nil {
		return start, v.Len
	}
	from = nextBit(v.Valid, start, v.Len, 0)
	return from, nextBit(v.Valid, from, v.Len, ^uint64(0))
}

// nextBit returns the first bit from i that is set once flipped, or n.
func nextBit(bitmap vector.Bitmap, i, n int, flip uint64) int {
	for ; i < n; i = i&^63 + 64 {
		if word := (bitmap[i>>6] ^ flip) >> (i & 63); word != 0 {
			return min(n, i+bits.TrailingZeros64(word))
		}
	}
	return n
}
