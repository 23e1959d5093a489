package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// mostTopRows bounds a top-N; beyond it, a whole sort is as cheap.
const mostTopRows = 1 << 24

// pushLimits moves limits below projections, into unions and the kept side of
// outer joins, and makes a top-N of a sort under a limit.
func (o *optimizer) pushLimits(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		if limit, ok := n.(*plan.Limit); ok && !limit.FromEnd && limit.Count > 0 && limit.Count <= mostTopRows-limit.Offset {
			return pushLimit(limit)
		}
		return n
	})
}

func pushLimit(n *plan.Limit) plan.Node {
	over := func(input plan.Node) *plan.Limit { return plan.Edit(n, func(n *plan.Limit) { n.Input = input }) }
	needed := n.Offset + n.Count
	bound := func(input plan.Node) plan.Node { return pushLimit(&plan.Limit{Input: input, Count: needed}) }
	switch input := n.Input.(type) {
	case *plan.Project:
		if !anyExpr(input, plan.IsVolatile) {
			return withInput(input, pushLimit(over(input.Input)))
		}
	case *plan.Apply:
		if isRowByRow(input) {
			return withInput(input, pushLimit(over(input.Input)))
		}
	case *plan.Sort:
		if input.WithinPartitions || input.Top > 0 && input.Top < needed {
			break
		}
		top := plan.Edit(input, func(n *plan.Sort) { n.Top = needed })
		if n.Offset == 0 {
			return top
		}
		return over(top)
	case *plan.Limit:
		if !input.FromEnd && input.Offset <= mostTopRows && (input.Count < 0 || input.Count >= needed) {
			return pushLimit(&plan.Limit{Input: input.Input, Offset: input.Offset + n.Offset, Count: n.Count})
		}
	case *plan.Union:
		return over(plan.MapInputs(input, bound))
	case *plan.Join:
		switch input.Type {
		case plan.LeftJoin, plan.SingleJoin, plan.MarkJoin:
			return over(plan.Edit(input, func(n *plan.Join) { n.Left = bound(n.Left) }))
		case plan.RightJoin:
			return over(plan.Edit(input, func(n *plan.Join) { n.Right = bound(n.Right) }))
		default:
		}
	}
	return n
}
