package exec

import (
	"context"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// Splits returns those that a scan would read, as far as is known without running any other node.
func Splits(ctx context.Context, node *plan.Scan, options Options) (_ []source.Split, err error) {
	defer recoverInto(&err)
	known := *node
	known.Filters = slices.DeleteFunc(slices.Clone(node.Filters), func(e plan.Expr) bool {
		return slices.ContainsFunc(node.Filters, plan.IsVolatile) || len(plan.Subplans(&plan.Filter{Condition: e})) > 0
	})
	s := &scan{columns: node.Output, positions: node.Positions}
	s.addConditions(slices.DeleteFunc(slices.Clone(known.Filters), plan.CanFail))
	w := &worker{query: &query{Options: options, computed: options.Pool.budget.Open("A computed string or array")}, ctx: ctx}
	defer w.computed.Release()
	return w.splits(&known, s.sourceFilters())
}
