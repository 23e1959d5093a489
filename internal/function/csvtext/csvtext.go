// Package csvtext declares the functions between CSV records and structs.
package csvtext

import (
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/codec/csv"
	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/formatargs"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family.
func Register(r *function.Registry) { r.AddScalars(fromCSV(), toCSV(), schemaOfCSV()) }

// format returns CSV under the options that are argument i.
func format(args []plan.Expr, i int, settings *conf.Settings) (*csv.Format, error) {
	return csv.ForValues(formatargs.Options(args, i), settings)
}

func fromCSV() function.Scalar {
	return function.Scalar{
		Name: "from_csv", Doc: "Reads a CSV record as a struct of the given schema.",
		Example: function.Example{SQL: "from_csv('1, 0.8', 'a INT, b DOUBLE')", Want: `{"a":1,"b":0.8}`},
		Args:    function.Args(types.String, function.Any, function.Optional(function.Any)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			t, err := formatargs.Struct(b, 1)
			if err != nil {
				return nil, err
			}
			return t.AsNullable(), formatargs.BindOptions(b, 2)
		},
		Kernel: function.Implementation{New: newParsingKernel, Traits: plan.Fallible},
		Label:  formatargs.Label,
	}
}

func newParsingKernel(call *plan.Call) (function.Kernel, error) {
	f, err := format(call.Args, 2, call.Settings)
	if err != nil {
		return nil, err
	}
	parser, err := f.NewParser(call.Result.Fields)
	return func(out *vector.Vector, in *vector.Batch) error { return parser.Parse(out, in.Columns[0], call.Result) }, err
}

func toCSV() function.Scalar {
	return function.Scalar{
		Name: "to_csv", Doc: "Prints a struct as a CSV record.",
		Example: function.Example{SQL: "to_csv(named_struct('a', 1, 'b', 'x,y'))", Want: `1,"x,y"`},
		Args:    function.Args(function.Any, function.Optional(function.Any)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			t, err := b.Args[0].Type(), formatargs.BindOptions(b, 1)
			if err == nil && (t.Kind != types.KindStruct || t.Contains(func(t *types.Type) bool { return t.Kind == types.KindVariant })) {
				err = b.Mismatch(function.ErrUnsupportedInput, "functionName", "`to_csv`", "dataType", types.QuoteType(t))
			}
			return types.String, err
		},
		Kernel: function.Implementation{New: newPrintingKernel},
		Null:   function.Nullable,
		Label:  formatargs.Label,
	}
}

func newPrintingKernel(call *plan.Call) (function.Kernel, error) {
	f, err := format(call.Args, 1, call.Settings)
	if err != nil {
		return nil, err
	}
	printer, err := f.NewPrinter(call.Args[0].Type().Fields)
	var text []byte
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(call.Result, in.Len)
		for row := range in.Len {
			text = text[:0]
			if v, i := in.Columns[0].Locate(row); !v.IsNull(i) {
				text = printer.AppendRow(text, v.Children, i)
			}
			if !utf8.Valid(text) {
				text = append(text[:0], collation.Valid(string(text))...)
			}
			if out.SetBytes(row, text); len(text) == 0 { // Spark makes no empty record
				out.SetNull(row)
			}
		}
		return nil
	}, err
}

func schemaOfCSV() function.Scalar {
	return function.Scalar{
		Name: "schema_of_csv", Doc: "Returns the schema that a constant CSV record has.",
		Example: function.Example{SQL: "schema_of_csv('1,abc')", Want: "STRUCT<_c0: INT, _c1: STRING>"},
		Args:    function.Args(function.Any, function.Optional(function.Any)),
		Rewrite: func(b *function.Binding) (plan.Expr, error) {
			text, err := formatargs.Sample(b, "csv")
			if err != nil {
				return nil, err
			}
			f, err := format(b.Args, 1, b.Settings)
			if err != nil {
				return nil, err
			}
			schema, err := f.SchemaOf(text)
			return &plan.Literal{Value: types.Struct(schema...).SQL(), Result: types.String}, err
		},
		Label: formatargs.Label,
	}
}
