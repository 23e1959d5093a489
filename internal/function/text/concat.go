package text

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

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
		var joiner viewJoiner
		return function.WithFastPath(byRow(plan.Strict, stateless(concatTexts)), func(out *vector.Vector, in *vector.Batch) bool {
			return joiner.join(out, in.Columns, vector.View{})
		}).New(call)
	}},
}

func allOfKind(args []plan.Expr, kind types.Kind) bool {
	return len(args) > 0 && !slices.ContainsFunc(args, func(arg plan.Expr) bool { return arg.Type().Kind != kind })
}

func concatType(b *function.Binding) (*types.Type, error) {
	if allOfKind(b.Args, types.KindBinary) && !b.Settings.ConcatAsString {
		return types.Binary, nil
	}
	if allOfKind(b.Args, types.KindArray) {
		if unified, ok := coerce.Unify(b.Settings, b.Args); ok {
			b.Args = unified
			return unified[0].Type(), nil
		}
	}
	for i, arg := range b.Args {
		if arg.Type().Kind != types.KindArray && b.Coerce(i, types.String) != nil {
			return nil, b.UnexpectedType(i, `("STRING" or "BINARY" or "ARRAY")`)
		}
	}
	if len(b.Args) > 0 && !allOfKind(b.Args, types.KindString) {
		return nil, b.MixedTypes(b.Args)
	}
	return types.String, nil
}

func concatTexts(dst []byte, r row) ([]byte, error) {
	for arg := range r.args {
		text := r.text(arg)
		r.out.ExpectValue(len(dst) + len(text))
		dst = append(dst, text...)
	}
	return dst, nil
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
			if elements.Len > math.MaxInt32 {
				return vector.TooManyElements(elements.Len)
			}
			out.Offsets[i+1] = int32(elements.Len)
		}
		return nil
	}
}

var concatWS = function.Scalar{
	Name:    "concat_ws",
	Doc:     "Joins the strings, and the elements of arrays of strings, that are not NULL, with a separator between them.",
	Example: function.Example{SQL: "concat_ws('-', 'a', NULL, array('b', 'c'))", Want: "a-b-c"},
	Args:    function.Args(types.String, function.Repeated(function.OneOf(types.Array(types.String, true), types.String))),
	Result:  types.String,
	Null:    firstIsNullable,
	Kernel:  function.Implementation{New: newConcatWS},
}

func newConcatWS(call *plan.Call) (function.Kernel, error) {
	careful, err := byRow(0, stateless(joinTexts)).New(call)
	separator, constant := function.Literal[string](call.Args, 0)
	if !constant || len(separator) > vector.InlineBytes || !allOfKind(call.Args, types.KindString) {
		return careful, err
	}
	var joiner viewJoiner
	return func(out *vector.Vector, in *vector.Batch) error {
		if out.Reset(call.Result, in.Len); joiner.join(out, in.Columns[1:], vector.MakeView(hot.Bytes(separator), 0, 0)) {
			return nil
		}
		return careful(out, in)
	}, err
}

func joinTexts(dst []byte, r row) ([]byte, error) {
	if r.isNull(0) {
		return dst, function.ErrNull
	}
	separator, pending := r.text(0), ""
	for _, arg := range r.args[1:] {
		if arg.IsNull(r.i) {
			continue
		}
		texts, from := arg.Locate(r.i)
		to := from + 1
		if arg.Type.Kind == types.KindArray {
			texts, from, to = texts.Children[0], int(texts.Offsets[from]), int(texts.Offsets[to])
		}
		for i := from; i < to; i++ {
			if !texts.IsNull(i) {
				text := texts.Bytes(i)
				r.out.ExpectValue(len(dst) + len(pending) + len(text))
				dst, pending = append(append(dst, pending...), text...), separator
			}
		}
	}
	return dst, nil
}

var elt = function.Scalar{
	Name:    "elt",
	Doc:     "Returns the nth of the other arguments, counting from 1.",
	Example: function.Example{SQL: "elt(2, 'a', 'b')", Want: "b"},
	Args:    function.Args(types.Int, stringOrBinary, function.Repeated(stringOrBinary)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if allOfKind(b.Args[1:], types.KindBinary) && !b.Settings.EltAsString {
			return types.Binary, nil
		}
		copy(b.Args[1:], coerce.AllTo(b.Settings, b.Args[1:], types.String))
		return types.String, nil
	},
	Null: function.Nullable,
	Kernel: byRow(plan.Fallible, func(call *plan.Call) appendRow {
		return func(dst []byte, r row) ([]byte, error) {
			switch n := int(r.int(0)); {
			case r.isNull(0):
			case n >= 1 && n < len(r.args):
				if !r.isNull(n) {
					return append(dst, r.text(n)...), nil
				}
			case call.Mode == plan.ANSI:
				return dst, function.InvalidIndex(n, len(r.args)-1)
			}
			return dst, function.ErrNull
		}
	}),
}
