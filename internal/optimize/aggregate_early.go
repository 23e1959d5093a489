package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// leastEarlyReduction is how many times fewer rows must reach a join for an
// extra aggregate to pay.
const leastEarlyReduction = 4

// aggregateEarly aggregates one side of a join by its keys before joining, when
// every call reads only that side and far fewer rows are then joined.
func (o *optimizer) aggregateEarly(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		aggregate, ok := n.(*plan.Aggregate)
		if !ok || len(aggregate.Groups) == 0 {
			return n
		}
		input := aggregate.Input
		if project, ok := input.(*plan.Project); ok && all(project.Items, passesThrough) {
			input = project.Input
		}
		join, ok := input.(*plan.Join)
		if !ok || anyExpr(aggregate, plan.IsVolatile) {
			return n
		}
		if early := o.aggregateRight(aggregate, join); early != nil {
			return early
		}
		if t, ok := mirror(join.Type); ok {
			if early := o.aggregateRight(aggregate, flipped(join, t)); early != nil {
				return early
			}
		}
		return n
	})
}

// aggregateRight returns n over a join whose right side is aggregated first, or
// nil if that is wrong or does not pay.
func (o *optimizer) aggregateRight(n *plan.Aggregate, join *plan.Join) plan.Node {
	if join.Type != plan.InnerJoin && join.Type != plan.LeftJoin {
		return nil
	}
	keys, rest := splitKeys(join)
	left, right := columnSet(join.Left), columnSet(join.Right)
	movable := func(item plan.Item) bool {
		call := aggregateCall(item)
		padding := join.Type == plan.InnerJoin || countsRows(call) || len(call.Args) == 1 && followsNulls(call.Args[0], right)
		return canSplit(call) && right.Covers(call) && all(plan.Args(call), isHarmless) && padding
	}
	if len(keys) == 0 || len(rest) > 0 || !all(n.Aggregates, movable) ||
		!all(n.Groups, func(group plan.Item) bool { return left.Covers(group.Expr) }) {
		return nil
	}
	stages := o.newStages(&plan.Aggregate{Input: join.Right})
	conditions := mapped(keys, func(key plan.JoinKey) plan.Expr {
		key.Right = stages.key(key.Right)
		return keyCondition(key)
	})
	rows := o.estimate(join.Right).rows
	if rows < smallRows || o.estimate(join).rows < rows/2 ||
		o.estimate(join.Right).groups(stages.first.Groups)*leastEarlyReduction > rows {
		return nil
	}
	for _, group := range n.Groups {
		stages.group(group.Column, group.Expr)
	}
	for _, item := range n.Aggregates {
		call := aggregateCall(item)
		stages.split(item.Column, call, func(partial *plan.Column) plan.Expr {
			switch {
			case join.Type == plan.InnerJoin:
				return partial
			case countsRows(call):
				return coalesce(partial.AsNullable(), long(1)) // the padded row
			}
			return partial.AsNullable()
		})
	}
	return stages.over(o.chooseSides(newJoin(join.Type, join.Left, stages.first, conditions)))
}

func countsRows(call *plan.AggregateCall) bool {
	return call.Name == "count" && call.Filter == nil && all(call.Args, isLiteral) && !plan.AnyNullable(call.Args...)
}
