package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// orderJoins chooses by cost the order of joins, and the side that each builds.
// Small inputs keep their written order, and so do their rows.
func (o *optimizer) orderJoins(n plan.Node) plan.Node {
	join, ok := n.(*plan.Join)
	if !ok {
		return plan.MapInputs(n, o.orderJoins)
	}
	if !isMovable(join) {
		ordered := plan.MapInputs(n, o.orderJoins).(*plan.Join)
		return withColumns(o.chooseSides(ordered), n.Columns())
	}
	g := o.newJoinGraph(join)
	var best *joinPlan
	if all(g.relations, func(r *relation) bool { return r.estimate.scanned < smallRows }) {
		best = g.writtenOrder()
	} else if best = g.searchAll(); best == nil {
		best = g.searchGreedily()
	}
	return withColumns(g.build(best), n.Columns())
}

// chooseSides makes a join build its table from the cheaper side. That may
// change the order of its columns.
func (o *optimizer) chooseSides(n *plan.Join) plan.Node {
	t, ok := mirror(n.Type)
	if !ok || anyExpr(n, plan.IsVolatile) {
		return n
	}
	other := flipped(n, t)
	e, cost := o.estimateJoin(n)
	if _, otherCost := o.estimateJoin(other); e.scanned >= smallRows && otherCost < cost {
		return other
	}
	if e.scanned < smallRows && n.Type == plan.RightJoin {
		return other // so that rows come in the right side's order, as Spark's do
	}
	return n
}

func flipped(n *plan.Join, t plan.JoinType) *plan.Join {
	return &plan.Join{Type: t, Left: n.Right, Right: n.Left, Condition: n.Condition}
}
