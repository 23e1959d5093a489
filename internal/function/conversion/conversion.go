// Package conversion declares the functions that are casts by another name.
package conversion

import (
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family.
func Register(r *function.Registry) {
	r.AddScalars(
		storeCast, fitLengths, reorderFields,
		castTo("boolean", types.Boolean, "'yes'", "true"),
		castTo("tinyint", types.Byte, "'12'", "12"),
		castTo("smallint", types.Short, "'12'", "12"),
		castTo("int", types.Int, "1.9", "1"),
		castTo("bigint", types.Long, "1.9", "1"),
		castTo("float", types.Float, "12", "12.0"),
		castTo("double", types.Double, "'1e3'", "1000.0"),
		castTo("decimal", types.Decimal(10, 0), "1.5", "2"),
		castTo("string", types.String, "1e7", "1.0E7"),
		castTo("binary", types.Binary, "'ab'", "ab"),
		castTo("date", types.Date, "'2024-2-9'", "2024-02-09"),
		castTo("time", types.Time(6), "'1:30 PM'", "13:30:00"),
		castTo("timestamp", types.Timestamp, "'2024-2-9'", "2024-02-09 00:00:00"),
	)
}

func castTo(name string, t *types.Type, argument, want string) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Casts a value to " + t.SQL() + ".",
		Example: function.Example{SQL: name + "(" + argument + ")", Want: want},
		Args:    function.Args(function.Any),
		Rewrite: func(b *function.Binding) (plan.Expr, error) {
			return cast.New(b.Args[0], t, b.Mode, b.Settings, b.Span)
		},
		Label: func(b *function.Binding) string { return b.Labels[0] },
	}
}
