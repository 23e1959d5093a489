package resolve

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) literal(constant types.Value, t *types.Type) value {
	return value{expr: &plan.Literal{Value: constant, Result: t}, label: cast.Literal(constant, t, r.settings())}
}

func (r *resolver) typedLiteral(e *ast.TypedLiteral) (value, error) {
	constant, t, err := datetime.ParseLiteral(e.Keyword, e.Text, r.settings().TimeZone, r.Call.Now, false)
	if err != nil {
		return value{}, err
	}
	return r.literal(constant, t), nil
}
