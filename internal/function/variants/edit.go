package variants

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errEditPath = sqlerr.Define("INVALID_VARIANT_PATH", "22023", sqlerr.Runtime,
	"The path '<path>' is not a valid <functionName> target. "+pathSyntax)

func edits() []function.Scalar {
	all := []function.Scalar{
		{
			Name: "variant_delete", Doc: "Returns a variant without the parts that paths lead to, taken in turn. It skips a path that is NULL.",
			Example: function.Example{SQL: "variant_delete(parse_json('[1, 2, 3]'), '$[0]', '$[1]')", Want: "[2]"},
			Args:    function.Args(aVariant, aString, function.Repeated(aString)), Rewrite: deleteEach,
		},
		{Name: "variant_delete_one", Internal: true, Args: function.Args(aVariant, aString), Result: types.Variant, Kernel: editKernel(variant.Delete)},
		{
			Name: "variant_strip_nulls", Doc: "Returns a variant without the nulls in its objects and, unless told otherwise, its arrays.",
			Example: function.Example{SQL: `variant_strip_nulls(parse_json('{"a": null, "b": [null]}'))`, Want: `{"b":[]}`},
			Args:    function.Args(function.Keyword("v", aVariant), function.Keyword("include_arrays", function.Default(types.Boolean, true))),
			Result:  types.Variant, Kernel: strict(stripKernel),
		},
	}
	for _, f := range []function.Scalar{
		editing("variant_insert", "Adds a value to a variant at a path: a new field, or an element before others.", "'$[0]'", "[9,1]", variant.Insert),
		editing("variant_set", "Puts a value in a variant at a path. What is missing is made, unless the last argument is false.", "'$[0]'", "[9]", variant.Set),
		editing("variant_array_append", "Adds a value to the array that a path leads to in a variant, if there is one.", "'$'", "[1,9]", variant.Append),
	} {
		tried := f
		tried.Name, tried.Failure, tried.Example.SQL = "try_"+f.Name, function.Try, "try_"+f.Example.SQL
		tried.Doc += " It is NULL where the variant does not suit the path."
		all = append(all, f, tried)
	}
	return all
}

func editing(name, doc, path, want string, edit variant.Edit) function.Scalar {
	args := function.Args(function.Keyword("v", aVariant), function.Keyword("path", aString), function.Keyword("value", function.Any))
	if edit == variant.Set {
		args = append(args, function.Keyword("create_if_missing", function.Foldable(function.Default(types.Boolean, true))))
	}
	return function.Scalar{
		Name: name, Doc: doc, Example: function.Example{SQL: name + "(parse_json('[1]'), " + path + ", 9)", Want: want},
		Args: args, Failure: function.Raise, Null: nullIfTried, Kernel: editKernel(edit),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if t := b.Args[2].Type(); !coerce.CanCast(t, types.Variant, plan.ANSI) {
				return nil, b.Mismatch(errCast, "srcType", types.QuoteType(t), "targetType", `"VARIANT"`)
			}
			b.Args[2] = coerce.To(b.Settings, b.Args[2], types.Variant)
			return types.Variant, nil
		},
	}
}

func deleteEach(b *function.Binding) (e plan.Expr, err error) {
	e = b.Args[0]
	for i := 1; i < len(b.Args) && err == nil; i++ {
		e, err = plan.Share(e, func(v plan.Expr) (plan.Expr, error) {
			rest, err := b.Call("variant_delete_one", v, b.Args[i])
			return &plan.Coalesce{Args: []plan.Expr{rest, v}}, err
		})
	}
	return e, err
}

func editKernel(edit variant.Edit) function.Implementation {
	return strict(func(call *plan.Call) function.Kernel {
		change := variant.Change{Edit: edit, Function: strings.TrimSuffix(call.Name, "_one")}
		if create, given := function.Literal[bool](call.Args, 3); given && !create {
			change.Edit = variant.Replace
		}
		var known paths
		var b variant.Builder
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(types.Variant, in.Len)
			return function.EachRow(out, in, plan.ANSI, func(i int) error {
				var ok bool
				if change.Path, ok = known.parse(textAt(in.Columns[1], i)); !ok || len(change.Path) == 0 && edit != variant.Append {
					return errEditPath.New("path", known.text, "functionName", types.Quote(change.Function))
				}
				if b.Reset(); edit != variant.Delete {
					change.Value = cast.Variant(in.Columns[2], i)
				}
				b.Apply(cast.Variant(in.Columns[0], i), &change)
				err := cast.SetVariant(out, i, &b)
				if err != nil && call.Mode == plan.Try && sqlerr.Of(err).Name != variant.ErrSize.Name {
					return function.ErrNull
				}
				return err
			})
		}
	})
}

func stripKernel(*plan.Call) function.Kernel {
	var b variant.Builder
	var flags function.Reader[bool]
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(types.Variant, in.Len)
		inArrays := flags.Read(in.Columns[1])
		return function.EachRow(out, in, plan.ANSI, func(i int) error {
			b.Reset()
			b.WithoutNulls(cast.Variant(in.Columns[0], i), inArrays.At(i))
			return cast.SetVariant(out, i, &b)
		})
	}
}
