package collection

import (
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errInsertTooLong = sqlerr.Define("COLLECTION_SIZE_LIMIT_EXCEEDED.FUNCTION", "54000", sqlerr.Runtime,
	"<functionName> cannot make an array of <numberOfElements> elements: the limit is <maxRoundedArrayLength>.")

// bytesPerElement is about what an element costs while its array is built.
const bytesPerElement = 16

func insertFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name:    "array_insert",
			Doc:     "Puts a value in an array at an index that counts from 1, or from the end if it is negative. NULLs fill any gap.",
			Example: function.Example{SQL: "array_insert(array(1, 2), 4, 9)", Want: "[1,2,null,9]"},
			Args:    function.Args(function.Any, function.Any, function.Any), ResultOf: insertType,
			Null:   func(b *function.Binding) bool { return plan.AnyNullable(b.Args[:2]...) },
			Kernel: function.Implementation{Traits: plan.Fallible | plan.Bulky, New: newInsertKernel},
		},
		atEnd("array_append", "end", "[1,9]", -1), atEnd("array_prepend", "start", "[9,1]", 1),
		{
			Name: "array_repeat", Doc: "Returns an array that holds a value so many times.",
			Example: function.Example{SQL: "array_repeat(7, 2)", Want: "[7,7]"},
			Args:    function.Args(function.Any, types.Int),
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				return types.Array(b.Args[0].Type(), b.Args[0].Nullable()), nil
			},
			Null:   func(b *function.Binding) bool { return b.Args[1].Nullable() },
			Kernel: function.Implementation{Traits: plan.Fallible | plan.Bulky, New: newRepeatKernel},
		},
	}
}

func atEnd(name, end, want string, index int32) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Adds a value at the " + end + " of an array.",
		Example: function.Example{SQL: name + "(array(1), 9)", Want: want},
		Args:    function.Args(function.Any, function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if kind := b.Args[0].Type().Kind; kind != types.KindArray {
				return nil, b.UnexpectedType(0, `"ARRAY"`)
			}
			if err := widenArray(b, 1); err != nil {
				return nil, err
			}
			b.Args = slices.Insert(b.Args, 1, plan.Expr(&plan.Literal{Value: index, Result: types.Int}))
			return types.Array(b.Args[2].Type(), true), nil
		},
		Null:   func(b *function.Binding) bool { return b.Args[0].Nullable() },
		Kernel: function.Implementation{New: newInsertKernel},
	}
}

func insertType(b *function.Binding) (*types.Type, error) {
	if index := b.Args[1].Type(); b.Args[0].Type().Kind == types.KindArray && (!index.IsIntegral() || index.Kind == types.KindLong) {
		return nil, b.UnexpectedType(1, `"INT"`)
	}
	if err := widenArray(b, 2); err != nil {
		return nil, err
	}
	return types.Array(b.Args[2].Type(), true), b.Coerce(1, types.Int)
}

func newInsertKernel(call *plan.Call) (function.Kernel, error) {
	var indexes function.Reader[int32]
	var w weaver
	last := 1 // how far an index of -1 is past the last element
	if call.Settings.InsertBeforeIndex {
		last = 0
	}
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns[:2]...)
		w.reset(2)
		index := indexes.Read(in.Columns[1])
		for i := range in.Len {
			if !out.IsNull(i) {
				from, to := bounds(in.Columns[0], i)
				size, before := to-from, int(index.At(i))-1
				if before == -1 {
					return function.IndexOfZero()
				} else if before < 0 {
					before += 1 + size + last
				}
				if n := max(size, before, size-before) + 1; n > function.MaxArrayLength {
					return errInsertTooLong.New("functionName", "`array_insert`", "numberOfElements", strconv.Itoa(n),
						"maxRoundedArrayLength", strconv.Itoa(function.MaxArrayLength))
				}
				split := from + min(max(before, 0), size)
				w.add(0, from, split)
				w.addNulls(before - size)
				w.add(1, i, i+1)
				w.addNulls(-before)
				w.add(0, split, to)
			}
			w.endRow(out, i)
		}
		out.ExpectText(int64(w.n) * bytesPerElement)
		w.finish(out.Children[0], call.Result.Elem, in.Columns[0].Children[0], in.Columns[2])
		return nil
	}, nil
}

func newRepeatKernel(call *plan.Call) (function.Kernel, error) {
	var counts function.Reader[int32]
	var rows []uint32
	var values vector.Vector
	return func(out *vector.Vector, in *vector.Batch) error {
		startLists(out, call.Result, in.Len, in.Columns[1])
		count, total, repeated, copied := counts.Read(in.Columns[1]), 0, vector.Batch{Columns: in.Columns[:1]}, 0.0
		for i := range in.Len {
			if n := int(count.At(i)); n > 0 && !out.IsNull(i) {
				if total += n; n > function.MaxArrayLength {
					return function.ArrayTooLong("array_repeat", strconv.Itoa(n))
				}
				copied += float64(n) * float64(repeated.CopiedBytes(i, 1))
			}
			out.Offsets[i+1] = vector.ListOffset(total)
		}
		out.ExpectText(4*int64(total) + int64(min(copied, 1<<62))) // elements share text here, but not once they are kept or printed
		rows = hot.Sized(rows, total)
		for i := range in.Len {
			for element := out.Offsets[i]; element < out.Offsets[i+1]; element++ {
				rows[element] = uint32(i)
			}
		}
		out.Children[0].Gather(values.Flatten(in.Columns[0]), rows)
		return nil
	}, nil
}
