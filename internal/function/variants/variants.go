// Package variants declares the functions that make, read and change variants.
package variants

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/json"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/formatargs"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errGetPath = sqlerr.Define("INVALID_VARIANT_GET_PATH", "22023", sqlerr.Runtime,
		"The path `<path>` is not a valid variant extraction path in `<functionName>`. "+pathSyntax)
	errNotVariant = sqlerr.Define("COLUMN_IS_NOT_VARIANT_TYPE", "42K09", sqlerr.Analysis, "The operator `:` applies only to a VARIANT.")
	errCast       = function.Mismatch("CAST_WITHOUT_SUGGESTION", "cannot cast <srcType> to <targetType>.")
)

const pathSyntax = "It starts with `$`, and goes on with steps such as `[123]`, `.name`, `['name']` or `[\"name\"]`."

var (
	aVariant = function.Uncast(types.Variant)
	aString  = function.Uncast(types.String)
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(
		parse("parse_json", "", function.Raise), parse("try_parse_json", " It is NULL if the text is malformed.", function.Try),
		get("variant_get", "", function.Raise), get("try_variant_get", " It is NULL if the cast fails.", function.Try),
		extraction(), isNull(), isValid(), toObject(), schemaOf(), members())
	r.AddScalars(edits()...)
	r.AddAggregates(schemaOfAll())
	r.AddGenerators(explode("variant_explode", false), explode("variant_explode_outer", true))
}

// strict implements a function that is null where an argument is, and fails on a malformed variant.
func strict(build func(call *plan.Call) function.Kernel) function.Implementation {
	return function.Implementation{Traits: plan.Strict | plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		kernel := build(call)
		return func(out *vector.Vector, in *vector.Batch) (err error) {
			defer variant.Catch(&err)
			return kernel(out, in)
		}, nil
	}}
}

func nullIfTried(b *function.Binding) bool { return b.Mode == plan.Try || function.NullIfArgument(b) }

func textAt(v *vector.Vector, i int) string {
	v, i = v.Locate(i)
	return v.String(i)
}

func parse(name, more string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the variant that a JSON text stands for." + more,
		Example: function.Example{SQL: name + `('{"b": 1.50, "a": null}')`, Want: `{"a":null,"b":1.5}`},
		Args:    function.Args(aString), Result: types.Variant, Failure: failure, Null: nullIfTried,
		Kernel: strict(func(call *plan.Call) function.Kernel {
			parser, b := json.NewVariantParser(), variant.Builder{LastWins: call.Settings.VariantDuplicates}
			return func(out *vector.Vector, in *vector.Batch) error {
				out.Reset(types.Variant, in.Len)
				return function.EachRow(out, in, call.Mode, func(i int) error {
					texts, at := in.Columns[0].Locate(i)
					if b.Reset(); parser.Parse(&b, texts.Bytes(at)) {
						if err := cast.SetVariant(out, i, &b); err == nil || sqlerr.Of(err).Name == variant.ErrSize.Name {
							return err
						}
					}
					if call.Mode == plan.Try {
						return function.ErrNull
					}
					return record.Malformed(texts.String(at))
				})
			}
		}),
	}
}

// paths parses the paths of a call, which are mostly one.
type paths struct {
	text  string
	path  variant.Path
	valid bool
}

func (p *paths) parse(text string) (variant.Path, bool) {
	if text != p.text {
		p.text = strings.Clone(text)
		p.path, p.valid = variant.ParsePath(p.text)
	}
	return p.path, p.valid
}

func get(name, more string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the part of a variant that a path leads to, or NULL, as a variant or cast to the given type." + more,
		Example: function.Example{SQL: name + `(parse_json('{"a": [7]}'), '$.a[0]', 'int')`, Want: "7"},
		Args:    function.Args(aVariant, aString, function.Optional(function.Any)),
		Failure: failure, Null: function.Nullable, Kernel: strict(getKernel),
		Label: func(b *function.Binding) string { return name + "(" + b.Labels[0] + ", " + b.Labels[1] + ")" },
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if len(b.Args) == 2 {
				return types.Variant, nil
			}
			t, err := formatargs.Type(b, 2)
			if err != nil {
				return nil, err
			} else if !coerce.FitsVariant(t, true) {
				return nil, b.Mismatch(errCast, "srcType", `"VARIANT"`, "targetType", types.QuoteType(t))
			}
			b.Args = b.Args[:2]
			return t.AsNullable(), nil
		},
	}
}

func getKernel(call *plan.Call) function.Kernel {
	convert := cast.FromVariant(call.Result, call.Mode, call.Settings)
	var known paths
	var found []variant.Value
	return func(out *vector.Vector, in *vector.Batch) error {
		found = found[:0]
		for i := range in.Len {
			var v variant.Value
			if !in.Columns[0].IsNull(i) && !in.Columns[1].IsNull(i) {
				path, ok := known.parse(textAt(in.Columns[1], i))
				if !ok {
					return errGetPath.New("path", known.text, "functionName", types.Quote(call.Name))
				}
				v = cast.Variant(in.Columns[0], i).At(path)
			}
			found = append(found, v)
		}
		return convert(out, found)
	}
}

// extraction is the operator :, whose path the parser writes out.
func extraction() function.Scalar {
	return function.Scalar{
		Name: ":", Doc: "Returns the part of a variant that a path leads to, or NULL.",
		Example: function.Example{SQL: `parse_json('{"a": [7]}'):a[0]`, Want: "7"},
		Args:    function.Args(function.Any, aString), Label: function.Named("variant_get"),
		Rewrite: func(b *function.Binding) (plan.Expr, error) {
			if b.Args[0].Type().Kind != types.KindVariant {
				return nil, errNotVariant.New()
			}
			return b.Call("variant_get", b.Args...)
		},
	}
}

func isNull() function.Scalar {
	kernel := strict(func(*plan.Call) function.Kernel {
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(types.Boolean, in.Len)
			for i := range in.Len {
				v := cast.Variant(in.Columns[0], i)
				vector.Values[bool](out)[i] = v.Exists() && v.Kind() == variant.Null
			}
			return nil
		}
	})
	kernel.Traits &^= plan.Strict
	return function.Scalar{
		Name: "is_variant_null", Doc: "Returns whether a variant is JSON's null. SQL's NULL is not.",
		Example: function.Example{SQL: "is_variant_null(parse_json('null'))", Want: "true"},
		Args:    function.Args(aVariant), Result: types.Boolean, Null: function.NotNull, Kernel: kernel,
	}
}

func isValid() function.Scalar {
	return function.Scalar{
		Name: "is_valid_variant", Doc: "Returns whether a variant's bytes are well-formed.",
		Example: function.Example{SQL: "is_valid_variant(parse_json('[1]'))", Want: "true"},
		Args:    function.Args(aVariant), Result: types.Boolean,
		Kernel: strict(func(*plan.Call) function.Kernel {
			return func(out *vector.Vector, in *vector.Batch) error {
				out.Reset(types.Boolean, in.Len)
				return function.EachRow(out, in, plan.ANSI, func(i int) error {
					v, at := in.Columns[0].Locate(i)
					vector.Values[bool](out)[i] = variant.Check(v.Children[0].Bytes(at), v.Children[1].Bytes(at)) == nil
					return nil
				})
			}
		}),
	}
}

func toObject() function.Scalar {
	return function.Scalar{
		Name: "to_variant_object", Doc: "Returns an array, a map or a struct as a variant. Maps and structs become objects, which have no order.",
		Example: function.Example{SQL: "to_variant_object(named_struct('a', array(1)))", Want: `{"a":[1]}`},
		Args:    function.Args(function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if t := b.Args[0].Type(); !t.IsNested() || !coerce.FitsVariant(t, true) {
				return nil, b.Mismatch(errCast, "srcType", types.QuoteType(t), "targetType", `"VARIANT"`)
			}
			return types.Variant, nil
		},
		Kernel: strict(func(*plan.Call) function.Kernel {
			convert := cast.ToVariant()
			return func(out *vector.Vector, in *vector.Batch) error { return convert(out, in.Columns[0]) }
		}),
	}
}

func explode(name string, outer bool) function.Generator {
	doc := "Returns a row for each member of a variant's object or array: its position, its key or NULL, and its value."
	if outer {
		doc += " Any other variant, or an empty one, gives one row of NULLs."
	}
	return function.Generator{
		Name: name, Doc: doc,
		Example: function.Example{SQL: "key FROM " + name + `(parse_json('{"a": 1, "b": 2}'))`, Want: "a\nb"},
		Args:    function.Args(function.Keyword("input", aVariant)),
		Rewrite: func(b *function.Binding) (plan.Unnest, error) {
			list, err := b.Call("variant_members", b.Args...)
			return plan.Unnest{List: list, Inline: true, Outer: outer}, err
		},
	}
}

// members makes the rows of variant_explode, as an array.
func members() function.Scalar {
	row := types.Struct(types.Field{Name: "pos", Type: types.Int},
		types.Field{Name: "key", Type: types.String, Nullable: true}, types.Field{Name: "value", Type: types.Variant})
	return function.Scalar{
		Name: "variant_members", Internal: true, Args: function.Args(aVariant), Result: types.Array(row, false),
		Kernel: strict(func(call *plan.Call) function.Kernel {
			var b variant.Builder
			return func(out *vector.Vector, in *vector.Batch) error {
				out.Reset(call.Result, in.Len)
				function.AddNulls(out, in)
				for i := range in.Len {
					if v := cast.Variant(in.Columns[0], i); v.Kind() >= variant.Object {
						out.Offsets[i+1] = int32(v.Len())
					}
					out.Offsets[i+1] += out.Offsets[i]
				}
				out.Children[0].Reset(row, int(out.Offsets[in.Len]))
				for i := range in.Len {
					if v := cast.Variant(in.Columns[0], i); v.Kind() >= variant.Object {
						if err := storeMembers(out.Children[0].Children, int(out.Offsets[i]), v, &b); err != nil {
							return err
						}
					}
				}
				return nil
			}
		}),
	}
}

func storeMembers(columns []*vector.Vector, first int, v variant.Value, b *variant.Builder) error {
	b.Reset()
	row := first
	for name, member := range v.Members() {
		vector.Values[int32](columns[0])[row] = int32(row - first)
		if columns[1].SetBytes(row, name); v.Kind() == variant.Array {
			columns[1].SetNull(row)
		}
		b.Copy(member)
		if err := cast.SetVariant(columns[2], row, b); err != nil {
			return err
		}
		row++
	}
	return nil
}
