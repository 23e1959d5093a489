package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// filterCalls turns sum(CASE WHEN c THEN x END) into sum(x) FILTER (WHERE c), which
// reads only those rows rather than make nulls of the others and then skip them.
func (o *optimizer) filterCalls(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		if aggregate, ok := n.(*plan.Aggregate); ok && !anyExpr(n, plan.IsVolatile) {
			return plan.Edit(aggregate, func(n *plan.Aggregate) { n.Aggregates = mapped(n.Aggregates, asFiltered) })
		}
		return n
	})
}

func asFiltered(item plan.Item) plan.Item {
	call := aggregateCall(item)
	if !call.Traits.Has(plan.Strict) || call.Filter != nil || len(call.Args) != 1 {
		return item
	}
	if c, ok := call.Args[0].(*plan.Case); ok && len(c.Conditions) == 1 && isNullLiteral(c.Else) {
		item.Expr = plan.Edit(call, func(call *plan.AggregateCall) { call.Args, call.Filter = c.Results[:1], c.Conditions[0] })
	}
	return item
}
