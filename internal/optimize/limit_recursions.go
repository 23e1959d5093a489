package optimize

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// limitRecursions tells a recursion how many rows a limit above it wants, which
// may be all that ends it, and lifts its bound on rows. LIMIT ALL does only that.
func (o *optimizer) limitRecursions(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		limit, ok := n.(*plan.Limit)
		switch {
		case !ok || limit.FromEnd:
			return n
		case limit.Count >= 0:
			return withInput(n, o.wanting(limit.Input, limit.Offset+limit.Count, map[*plan.Shared]bool{}))
		case limit.Offset == 0:
			return o.wanting(limit.Input, math.MaxInt64, map[*plan.Shared]bool{})
		}
		return n
	})
}

// wanting returns n with the recursions that feed it row for row ending after so
// many. plain holds the shared subplans that were found to have none.
func (o *optimizer) wanting(node plan.Node, rows int64, plain map[*plan.Shared]bool) plan.Node {
	switch n := node.(type) {
	case *plan.Recursion:
		return plan.Edit(n, func(n *plan.Recursion) { n.Enough, n.MostRows = rows, -1 })
	case *plan.SharedScan:
		if plain[n.Shared] {
			return n
		}
		if query := o.wanting(n.Shared.Query, rows, plain); query != n.Shared.Query {
			return renamed(o.clone(query), n.Output)
		}
		plain[n.Shared] = true
	case *plan.Limit:
		if rows == math.MaxInt64 && n.Count < 0 {
			return withInput(n, o.wanting(n.Input, rows, plain))
		}
	case *plan.Project, *plan.Union, *plan.Filter, *plan.Join:
		if rows == math.MaxInt64 || is[*plan.Project](n) || is[*plan.Union](n) {
			return plan.MapInputs(n, func(input plan.Node) plan.Node { return o.wanting(input, rows, plain) })
		}
	}
	return node
}
