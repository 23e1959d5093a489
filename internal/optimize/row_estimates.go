package optimize

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// RowEstimates returns a guess at how many rows a node outputs, as the rules make it.
func RowEstimates(ctx context.Context, env Env) func(plan.Node) float64 {
	o := &optimizer{Env: env, ctx: ctx}
	return func(n plan.Node) float64 { return o.estimate(n).rows }
}
