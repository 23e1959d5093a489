package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// mostTopRanks bounds the rows that a window remembers for each partition.
const mostTopRanks = 256

// limitRanks tells a window of ranks that only each partition's first rows pass the filter above it.
func (o *optimizer) limitRanks(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		filter, ok := n.(*plan.Filter)
		if !ok || plan.IsVolatile(filter.Condition) {
			return n
		}
		window, ok := filter.Input.(*plan.Window)
		if !ok || len(window.Order) == 0 || !all(window.Calls, isRank) {
			return n
		}
		for _, conjunct := range plan.Conjuncts(filter.Condition) {
			column, top := upperBound(conjunct)
			i := slices.IndexFunc(window.Calls, func(c plan.WindowCall) bool { return c.Column.ID == column })
			if i >= 0 && top > 0 && top <= mostTopRanks {
				return withInput(n, plan.Edit(window, func(w *plan.Window) { w.Top, w.DenseTop = top, w.Calls[i].Call.Name == "dense_rank" }))
			}
		}
		return n
	})
}

// isRank reports whether a call's result depends on no later row.
func isRank(c plan.WindowCall) bool {
	return c.Call.Name == "row_number" || c.Call.Name == "rank" || c.Call.Name == "dense_rank"
}

// upperBound returns the INT column that a condition bounds, and its greatest value; or else 0.
func upperBound(condition plan.Expr) (plan.ColumnID, int) {
	c, ok := condition.(*plan.Compare)
	if !ok {
		return 0, 0
	}
	if isLiteral(c.Left) {
		c = &plan.Compare{Op: c.Op.Flip(), Left: c.Right, Right: c.Left}
	}
	column, ok := c.Left.(*plan.Column)
	if !ok || !isLiteral(c.Right) {
		return 0, 0
	}
	bound, _ := c.Right.(*plan.Literal).Value.(int32)
	switch c.Op {
	case plan.Equal, plan.LessOrEqual:
		return column.ID, int(bound)
	case plan.Less:
		return column.ID, int(bound) - 1
	default:
		return 0, 0
	}
}
