package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// unnestInPlace is a lateral join to generators, which can read each of left's
// rows as it passes. It returns nil for any other query.
func (o *optimizer) unnestInPlace(n *plan.Join) plan.Node {
	// Spark takes a left join with no ON for an inner one here, and drops the rows that generate none.
	if n.Type == plan.InnerJoin || n.Condition == nil && isLoneGenerator(n.Right) {
		if joined := o.streamOver(n.Left, n.Right); joined != nil {
			return newFilter(joined, plan.Conjuncts(n.Condition))
		}
	}
	unnest, ok := n.Right.(*plan.Unnest)
	if !ok || !isLoneGenerator(unnest) || !isBool(n.Condition, true) {
		return nil
	}
	return plan.Edit(unnest, func(u *plan.Unnest) {
		u.Input, u.Outer, u.Output = n.Left, true, mapped(u.Output, (*plan.Column).AsNullable)
	})
}

// isLoneGenerator reports whether a query only projects one generator with no FROM.
func isLoneGenerator(query plan.Node) bool {
	switch n := query.(type) {
	case *plan.Project:
		return isLoneGenerator(n.Input)
	case *plan.Unnest:
		values, ok := n.Input.(*plan.Values)
		return ok && len(values.Rows) == 1 && len(values.Output) == 0
	}
	return false
}

// streamOver puts a query on top of left, if it is projections, filters and at
// least one generator over a single row.
func (o *optimizer) streamOver(left, query plan.Node) plan.Node {
	switch n := query.(type) {
	case *plan.Unnest:
		if input := o.streamOver(left, n.Input); input != nil {
			return withInput(n, input)
		}
		if input, present := o.joinOneRow(left, n.Input); input != nil {
			return withInput(n, newFilter(input, plan.Conjuncts(present)))
		}
	case *plan.Filter:
		if input := o.streamOver(left, n.Input); input != nil {
			return withInput(n, input)
		}
	case *plan.Project:
		if input := o.streamOver(left, n.Input); input != nil {
			_, computed := partition(n.Items, passesThrough)
			return extend(input, computed...)
		}
	}
	return nil
}
