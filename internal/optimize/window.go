package optimize

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// mergeWindows computes stacked windows that sort alike after one sort, unless
// the upper reads what the lower gives. A chain of withColumn calls makes such stacks.
func (o *optimizer) mergeWindows(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		if upper, ok := n.(*plan.Window); ok {
			if merged := sinkWindow(upper, upper.Input); merged != nil {
				return withColumns(merged, n.Columns())
			}
		}
		return n
	})
}

// sinkWindow returns n with the calls of upper too, or nil.
func sinkWindow(upper *plan.Window, n plan.Node) plan.Node {
	if !is[*plan.Window](n) && !is[*plan.Project](n) || anyExpr(n, plan.IsVolatile) ||
		!all(plan.Exprs(upper), columnSet(plan.Inputs(n)[0]).Covers) || anyExpr(upper, plan.IsVolatile) {
		return nil
	}
	switch n := n.(type) {
	case *plan.Window:
		if n.SortsLike(upper) {
			return plan.Edit(n, func(n *plan.Window) { n.Calls = slices.Concat(n.Calls, upper.Calls) })
		}
	case *plan.Project:
		if input := sinkWindow(upper, n.Input); input != nil {
			results := mapped(upper.Calls, func(c plan.WindowCall) *plan.Column { return c.Column })
			return &plan.Project{Input: input, Items: slices.Concat(n.Items, plan.PassThrough(results))}
		}
	}
	return nil
}

// partitionItems returns the columns on which a condition keeps or drops whole partitions.
func partitionItems(n *plan.Window) (items []plan.Item) {
	for _, e := range n.Partition {
		column, ok := e.(*plan.Column)
		if item := (plan.Item{Column: column, Expr: e}); ok && keepsExactValue(item) {
			items = append(items, item)
		}
	}
	return items
}

// limitEach applies a limit to the rows of input with each value of keys. It adds a column.
func (o *optimizer) limitEach(n *plan.Limit, input plan.Node, keys []plan.Expr) plan.Node {
	call, ok := o.call("row_number").(*plan.AggregateCall)
	if !ok {
		return input
	}
	number := o.IDs.Define("row_number", call).Column
	window := &plan.Window{Input: input, Partition: keys, Calls: []plan.WindowCall{{Column: number, Call: call}}}
	if sort, ok := input.(*plan.Sort); ok {
		window.Input, window.Order = sort.Input, sort.Keys
	} // a sort further down still decides, since ties keep their order
	compare := func(op plan.CompareOp, rows int64) plan.Expr {
		return &plan.Compare{Op: op, Left: number, Right: &plan.Literal{Value: int32(min(rows, math.MaxInt32)), Result: types.Int}}
	}
	var within []plan.Expr
	if n.Offset > 0 {
		within = append(within, compare(plan.Greater, n.Offset))
	}
	if n.Count >= 0 {
		within = append(within, compare(plan.LessOrEqual, n.Offset+n.Count))
	}
	return newFilter(window, within)
}

// partitionByCorrelation lifts conditions over a limit or a window, by applying
// it for each value of their inner sides. It is nil unless they are equalities.
func (o *optimizer) partitionByCorrelation(n, input plan.Node, conditions []plan.Expr, outer plan.ColumnSet) plan.Node {
	var keys []plan.Expr
	inner := columnSet(input)
	for _, condition := range conditions {
		if outer.Covers(condition) && isDeterministic(condition) {
			continue
		}
		key, ok := asKey(condition, outer, inner)
		if !ok {
			return nil
		}
		keys = append(keys, key.Right)
	}
	return o.partitioned(n, input, keys)
}

// partitioned applies a limit or a window to the rows of input with each value of keys.
func (o *optimizer) partitioned(n, input plan.Node, keys []plan.Expr) plan.Node {
	if window, ok := n.(*plan.Window); ok {
		return plan.Edit(window, func(n *plan.Window) { n.Input, n.Partition = input, slices.Concat(keys, n.Partition) })
	}
	limit := n.(*plan.Limit)
	if limit.FromEnd {
		o.fail(sqlerr.NotImplemented("tail in a correlated subquery"))
	}
	return o.limitEach(limit, input, keys)
}
