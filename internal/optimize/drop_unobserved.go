package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// dropUnobserved removes the sorts and repartitions whose effect nothing can see.
// The root's is seen, by the client or a write.
func (o *optimizer) dropUnobserved(tree plan.Node) plan.Node { return dropArrangements(tree, true) }

// dropArrangements rewrites n, the order and partitions of whose rows may be observed.
func dropArrangements(n plan.Node, observed bool) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if !observed {
			return dropArrangements(n.Input, false)
		}
		observed = n.WithinPartitions
	case *plan.Repartition:
		if !observed {
			return dropArrangements(n.Input, false)
		}
	case *plan.Aggregate:
		observed = slices.ContainsFunc(n.Aggregates, isOrderSensitive)
	case *plan.Join:
		volatile := anyExpr(n, plan.IsVolatile)
		left, right := dropArrangements(n.Left, observed || volatile), dropArrangements(n.Right, volatile)
		if left == n.Left && right == n.Right {
			return n
		}
		return plan.Edit(n, func(n *plan.Join) { n.Left, n.Right = left, right })
	case *plan.Project, *plan.Filter, *plan.Union, *plan.Expand, *plan.Unnest, *plan.Replicate:
	default:
		observed = true
	}
	observed = observed || anyExpr(n, plan.IsVolatile)
	return plan.MapInputs(n, func(input plan.Node) plan.Node { return dropArrangements(input, observed) })
}

func isOrderSensitive(aggregate plan.Item) bool {
	return aggregateCall(aggregate).Traits.Has(plan.OrderSensitive)
}

func aggregateCall(item plan.Item) *plan.AggregateCall { return item.Expr.(*plan.AggregateCall) }
