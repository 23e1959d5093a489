package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// simplify folds constants and simplifies every expression.
func (o *optimizer) simplify(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node { return rewriteExprs(n, o.simplifyHead) })
}

func (o *optimizer) simplifyExpr(e plan.Expr) plan.Expr { return plan.Rewrite(e, o.simplifyHead) }

// simplifyHead simplifies an expression whose operands are already simple.
func (o *optimizer) simplifyHead(e plan.Expr) plan.Expr {
	switch e.(type) {
	case *plan.Column, *plan.Literal, *plan.Variable, *plan.Lambda, *plan.LambdaVariable, *plan.Subquery, *plan.AggregateCall:
		return e
	}
	call, isCall := e.(*plan.Call)
	bulky := isCall && call.Traits.Has(plan.Bulky)
	if !bulky && all(plan.Args(e), isLiteral) && isDeterministic(e) {
		if literal := o.constant(e); literal != nil {
			return literal
		}
	}
	switch e := e.(type) {
	case *plan.Let:
		if plan.CanCopy(e.Value) {
			return o.simplifyExpr(e.Inline())
		}
	case *plan.And:
		return simplifyAnd(e)
	case *plan.Or:
		return simplifyOr(e)
	case *plan.Not:
		return negate(e.Input)
	case *plan.Compare:
		return o.simplifyCompare(e)
	case *plan.In:
		return o.simplifyIn(e)
	case *plan.Case:
		return simplifyCase(e)
	case *plan.Coalesce:
		return simplifyCoalesce(e)
	case *plan.IsNull:
		if !e.Input.Nullable() {
			return plan.Bool(e.Negated)
		}
	case *plan.Cast:
		if types.Equal(e.Input.Type(), e.To) {
			return e.Input
		}
		if get, ok := e.Input.(*plan.Call); ok && get.UDF == nil && get.Name == "variant_get" && get.Result.Kind == types.KindVariant {
			// v:a::int need not make a variant of a.
			return plan.Edit(get, func(get *plan.Call) { get.Result, get.Mode, get.Settings = e.To, e.Mode, e.Settings })
		}
	case *plan.Call:
		if e.Traits.Has(plan.Strict) && slices.ContainsFunc(e.Args, isNullLiteral) {
			return plan.Null(e.Result)
		}
	}
	return e
}

func (o *optimizer) simplifyCompare(e *plan.Compare) plan.Expr {
	if isLiteral(e.Left) && !isLiteral(e.Right) {
		e = &plan.Compare{Op: e.Op.Flip(), Left: e.Right, Right: e.Left}
	}
	switch {
	case isNullLiteral(e.Right) && e.Op == plan.NotDistinct:
		return &plan.IsNull{Input: e.Left}
	case isNullLiteral(e.Right):
		return plan.Null(types.Boolean)
	case e.Op == plan.NotDistinct && !plan.AnyNullable(e.Left, e.Right):
		return o.unwrapCompare(&plan.Compare{Op: plan.Equal, Left: e.Left, Right: e.Right})
	case e.Op == plan.Equal && isBool(e.Right, true):
		return e.Left
	}
	return o.unwrapCompare(e)
}

func (o *optimizer) simplifyIn(e *plan.In) plan.Expr {
	if len(e.List) == 1 && !e.Input.Type().IsNested() {
		return o.simplifyCompare(&plan.Compare{Op: plan.Equal, Left: e.Input, Right: e.List[0]})
	}
	return o.unwrapIn(e)
}

// simplifyCase drops the branches that no row takes.
func simplifyCase(e *plan.Case) plan.Expr {
	if !slices.ContainsFunc(e.Conditions, isLiteral) {
		return e
	}
	live := &plan.Case{Else: e.Else}
	for i, condition := range e.Conditions {
		if isBool(condition, true) {
			live.Else = e.Results[i]
			break
		}
		if !isNeverTrue(condition) {
			live.Conditions, live.Results = append(live.Conditions, condition), append(live.Results, e.Results[i])
		}
	}
	if len(live.Conditions) == 0 {
		return live.Else
	}
	return live
}

// simplifyCoalesce drops the arguments that cannot be the result.
func simplifyCoalesce(e *plan.Coalesce) plan.Expr {
	var live []plan.Expr
	for _, arg := range e.Args {
		if !isNullLiteral(arg) {
			live = append(live, arg)
		}
		if !arg.Nullable() {
			break
		}
	}
	switch len(live) {
	case 0:
		return e.Args[0]
	case 1:
		return live[0]
	case len(e.Args):
		return e
	}
	return coalesce(live...)
}
