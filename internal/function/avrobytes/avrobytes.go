// Package avrobytes declares the functions between values and their Avro encoding.
package avrobytes

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/avro"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/formatargs"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family.
func Register(r *function.Registry) { r.AddScalars(fromAvro, toAvro, schemaOfAvro) }

// labelOf names a call as Spark does, with NULL for a last argument that was left out.
func labelOf(arguments int) func(*function.Binding) string {
	return func(b *function.Binding) string {
		labels := append(slices.Clip(b.Labels), "NULL")
		return b.Name + "(" + strings.Join(labels[:min(len(labels), arguments)], ", ") + ")"
	}
}

// bindSchema makes argument i, if there is one, a literal.
func bindSchema(b *function.Binding, i int) error {
	if i >= len(b.Args) {
		return nil
	}
	t := b.Args[i].Type()
	value, constant, err := b.Constant(i)
	if err == nil && (!constant || t.Kind != types.KindString && t.Kind != types.KindNull) {
		return b.Mismatch(function.ErrCheckFailed, "msg", "The "+function.Ordinal(i)+" argument must be a constant string that holds an Avro schema as JSON", "hint", "")
	}
	b.Args[i] = &plan.Literal{Value: value, Result: t}
	return err
}

// bindParser binds the schema that is argument i, and the options after it.
func bindParser(b *function.Binding, i int) (*avro.Parser, error) {
	if err := bindSchema(b, i); err != nil {
		return nil, err
	}
	if i+1 < len(b.Args) && !isEmpty(b.Args[i+1].Type()) && formatargs.BindOptions(b, i+1) != nil {
		return nil, b.Mismatch(function.ErrCheckFailed, "msg", "The "+function.Ordinal(i+1)+" argument must be a constant map of strings to strings", "hint", "")
	}
	return newParser(b.Args, i, b.Settings)
}

// isEmpty reports whether options of type t are NULL or map().
func isEmpty(t *types.Type) bool {
	return t.Kind == types.KindNull || t.Kind == types.KindMap && t.Key.Kind == types.KindNull
}

func newParser(args []plan.Expr, i int, settings *conf.Settings) (*avro.Parser, error) {
	f, err := avro.ForValues(formatargs.Options(args, i+1), settings)
	if err != nil {
		return nil, err
	}
	schema, _ := function.Literal[string](args, i)
	return f.NewParser(schema)
}

var fromAvro = function.Scalar{
	Name: "from_avro", Doc: "Reads a value from its Avro encoding, given the schema that it was written with.",
	Example: function.Example{SQL: `from_avro(X'54', '"int"')`, Want: "42"},
	Args:    function.Args(function.Any, function.Any, function.Optional(function.Any)),
	Label:   labelOf(3),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		parser, err := bindParser(b, 1)
		if err != nil {
			return nil, err
		}
		return parser.Type, b.Coerce(0, function.Uncast(types.Binary))
	},
	Kernel: function.Implementation{Traits: plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		parser, err := newParser(call.Args, 1, call.Settings)
		return func(out *vector.Vector, in *vector.Batch) error { return parser.Parse(out, in.Columns[0], in.Len) }, err
	}},
	Null: function.Nullable,
}

var toAvro = function.Scalar{
	Name: "to_avro", Doc: "Returns a value's Avro encoding, in the given schema or else in one derived from its type.",
	Example: function.Example{SQL: "hex(to_avro(42))", Want: "54"},
	Args:    function.Args(function.Any, function.Optional(function.Any)),
	Label:   labelOf(2),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if err := bindSchema(b, 1); err != nil {
			return nil, err
		}
		// The encoding depends on nullability, which optimizing may later narrow.
		schema, given := function.Literal[string](b.Args, 1)
		if !given {
			var err error
			if schema, err = avro.SchemaFor(b.Args[0].Type(), b.Args[0].Nullable()); err != nil {
				return nil, err
			}
		}
		b.Args = []plan.Expr{b.Args[0], &plan.Literal{Value: schema, Result: types.String}}
		_, err := newPrinter(b.Args, b.Settings)
		return types.Binary, err
	},
	Kernel: function.Implementation{Traits: plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		printer, err := newPrinter(call.Args, call.Settings)
		return func(out *vector.Vector, in *vector.Batch) error { return printer.Print(out, in.Columns[0], in.Len) }, err
	}},
}

func newPrinter(args []plan.Expr, settings *conf.Settings) (*avro.Printer, error) {
	f, err := avro.ForValues(codec.Options{}, settings)
	if err != nil {
		return nil, err
	}
	schema, _ := function.Literal[string](args, 1)
	return f.NewPrinter(args[0].Type(), schema)
}

var schemaOfAvro = function.Scalar{
	Name: "schema_of_avro", Doc: "Returns the SQL type that from_avro gives an Avro schema.",
	Example: function.Example{SQL: `schema_of_avro('["int", "string"]')`, Want: "STRUCT<member0: INT, member1: STRING>"},
	Args:    function.Args(function.Any, function.Optional(function.Any)),
	Label:   labelOf(2),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		parser, err := bindParser(b, 0)
		if err != nil {
			return nil, err
		}
		return &plan.Literal{Value: parser.Type.SQL(), Result: types.String}, nil
	},
}
