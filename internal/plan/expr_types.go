package plan

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/types"
)

func (e *Column) Type() *types.Type        { return e.Field.Type }
func (e *Literal) Type() *types.Type       { return e.Result }
func (e *Call) Type() *types.Type          { return e.Result }
func (e *Cast) Type() *types.Type          { return e.To }
func (e *Compare) Type() *types.Type       { return types.Boolean }
func (e *And) Type() *types.Type           { return types.Boolean }
func (e *Or) Type() *types.Type            { return types.Boolean }
func (e *Not) Type() *types.Type           { return types.Boolean }
func (e *IsNull) Type() *types.Type        { return types.Boolean }
func (e *In) Type() *types.Type            { return types.Boolean }
func (e *Case) Type() *types.Type          { return e.Results[0].Type() }
func (e *Coalesce) Type() *types.Type      { return e.Args[0].Type() }
func (e *Field) Type() *types.Type         { return e.Result }
func (e *AggregateCall) Type() *types.Type { return e.Result }

func (e *Subquery) Type() *types.Type {
	if e.Kind == ScalarSubquery {
		return e.Query.Columns()[0].Type()
	}
	return types.Boolean
}

func (e *Column) Nullable() bool        { return e.Field.Nullable }
func (e *Literal) Nullable() bool       { return e.Value == nil }
func (e *Call) Nullable() bool          { return e.Null }
func (e *Cast) Nullable() bool          { return e.Null }
func (e *And) Nullable() bool           { return AnyNullable(e.Args...) }
func (e *Or) Nullable() bool            { return AnyNullable(e.Args...) }
func (e *Not) Nullable() bool           { return e.Input.Nullable() }
func (e *IsNull) Nullable() bool        { return false }
func (e *In) Nullable() bool            { return e.Input.Nullable() || AnyNullable(e.List...) }
func (e *Field) Nullable() bool         { return e.Null }
func (e *AggregateCall) Nullable() bool { return e.Null }

func (e *Compare) Nullable() bool { return e.Op != NotDistinct && AnyNullable(e.Left, e.Right) }

func (e *Case) Nullable() bool {
	for i, condition := range e.Conditions {
		if e.Results[i].Nullable() {
			return true
		}
		if literal, ok := condition.(*Literal); ok && literal.Value == true {
			return false
		}
	}
	return e.Else.Nullable()
}

func (e *Coalesce) Nullable() bool {
	return !slices.ContainsFunc(e.Args, func(arg Expr) bool { return !arg.Nullable() })
}

func (e *Subquery) Nullable() bool {
	if e.Kind == InSubquery {
		return AnyNullable(e.Values...) || slices.ContainsFunc(e.Query.Columns(), (*Column).Nullable)
	}
	return e.Kind == ScalarSubquery
}

// AnyNullable reports whether one of exprs is nullable.
func AnyNullable(exprs ...Expr) bool { return slices.ContainsFunc(exprs, Expr.Nullable) }
