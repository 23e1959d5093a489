package text

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errMixedConcat = function.Mismatch("DATA_DIFF_TYPES", "The inputs of <functionName> need a common type, but they are <dataType>.")

var concat = function.Scalar{
	Name:     "concat",
	Doc:      "Joins strings, binary values or arrays end to end.",
	Example:  function.Example{SQL: "concat('Spark', ' ', 4)", Want: "Spark 4"},
	Args:     function.Args(function.Repeated(function.Any)),
	ResultOf: concatType,
	Kernel: function.Implementation{Traits: plan.Strict, New: func(call *plan.Call) (function.Kernel, error) {
		if call.Result.Kind == types.KindArray {
			return concatArrays(call.Result), nil
		}
		return concatTexts(call.Result), nil
	}},
}

func allOfKind(args []plan.Expr, kind types.Kind) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg plan.Expr) bool { return arg.Type().Kind != kind })
}

func concatType(b *function.Binding) (*types.Type, error) {
	if allOfKind(b.Args, types.KindBinary) {
		return types.Binary, nil
	}
	if allOfKind(b.Args, types.KindArray) {
		if unified, ok := coerce.Unify(b.Settings, b.Args); ok {
			b.Args = unified
			return unified[0].Type(), nil
		}
	}
	names, arrays := make([]string, len(b.Args)), false
	for i, arg := range b.Args {
		if arg.Type().Kind == types.KindArray {
			arrays = true
		} else if b.Coerce(i, types.String) != nil {
			return nil, b.UnexpectedType(i, `("STRING" or "BINARY" or "ARRAY")`)
		}
		names[i] = function.QuoteType(b.Args[i].Type())
	}
	if arrays {
		return nil, b.Mismatch(errMixedConcat, "functionName", "`concat`", "dataType", "("+strings.Join(names, " or ")+")")
	}
	return types.String, nil
}

func concatTexts(t *types.Type) function.Kernel {
	var joined []byte
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(t, in.Len)
		return function.EachRow(out, in, plan.ANSI, func(i int) error {
			joined = joined[:0]
			for _, arg := range in.Columns {
				stored, row := arg.Locate(i)
				joined = append(joined, stored.Bytes(row)...)
			}
			out.SetBytes(i, joined)
			return nil
		})
	}
}

func concatArrays(t *types.Type) function.Kernel {
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(t, in.Len)
		function.AddNulls(out, in)
		elements := out.Children[0]
		for i := range in.Len {
			if !out.IsNull(i) {
				for _, arg := range in.Columns {
					list, row := arg.Locate(i)
					elements.AppendRange(list.Children[0], int(list.Offsets[row]), int(list.Offsets[row+1]-list.Offsets[row]))
				}
			}
			out.Offsets[i+1] = int32(elements.Len)
		}
		return nil
	}
}
