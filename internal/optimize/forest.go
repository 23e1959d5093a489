package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// eachTree makes a rule from a rewrite of one tree. A tree is rewritten before
// its subplans, so those that the rewrite adds are reached too.
func eachTree(rewrite func(*optimizer, plan.Node) plan.Node) func(*optimizer, plan.Node) plan.Node {
	return func(o *optimizer, root plan.Node) plan.Node {
		if o.flat {
			return rewrite(o, root)
		}
		var subplans subplanMapper
		subplans.f = func(tree plan.Node) plan.Node { return bottomUp(rewrite(o, tree), subplans.node) }
		return subplans.f(root)
	}
}

// subplanMapper applies f once to each subplan, however many nodes refer to it.
type subplanMapper struct {
	f          func(plan.Node) plan.Node
	shared     map[*plan.Shared]*plan.Shared
	subqueries map[*plan.Subquery]*plan.Subquery
}

// node maps the subplans that n itself refers to.
func (m *subplanMapper) node(n plan.Node) plan.Node {
	scan, ok := n.(*plan.SharedScan)
	if !ok {
		return plan.MapSubqueries(n, m.subquery)
	}
	shared := memoize(&m.shared, scan.Shared, func() *plan.Shared {
		if query := m.f(scan.Shared.Query); query != scan.Shared.Query {
			return &plan.Shared{Name: scan.Shared.Name, Query: query}
		}
		return scan.Shared
	})
	if shared == scan.Shared {
		return n
	}
	return &plan.SharedScan{Shared: shared, Output: scan.Output}
}

// subquery keeps the copies of one subquery identical, since exec runs each address once.
func (m *subplanMapper) subquery(e *plan.Subquery) *plan.Subquery {
	return memoize(&m.subqueries, e, func() *plan.Subquery { return withQuery(e, m.f(e.Query)) })
}

// memoize returns the cached value for a key, which it computes the first time.
func memoize[K comparable, V any](cache *map[K]V, key K, compute func() V) V {
	value, ok := (*cache)[key]
	if !ok {
		value = compute()
		if *cache == nil {
			*cache = map[K]V{}
		}
		(*cache)[key] = value
	}
	return value
}

func withQuery(subquery *plan.Subquery, query plan.Node) *plan.Subquery {
	if query == subquery.Query {
		return subquery
	}
	return plan.Edit(subquery, func(s *plan.Subquery) { s.Query = query })
}

// rewriteExprs applies f to every part of n's own expressions, from the leaves up.
func rewriteExprs(n plan.Node, f func(plan.Expr) plan.Expr) plan.Node {
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.Rewrite(e, f) })
}

// bottomUp applies f to every node of a tree, from the leaves up.
func bottomUp(n plan.Node, f func(plan.Node) plan.Node) plan.Node {
	return f(plan.MapInputs(n, func(input plan.Node) plan.Node { return bottomUp(input, f) }))
}

// anyExpr reports whether match holds for one of n's own expressions.
func anyExpr(n plan.Node, match func(plan.Expr) bool) (found bool) {
	plan.MapExprs(n, func(e plan.Expr) plan.Expr {
		found = found || match(e)
		return e
	})
	return found
}

func hasSubplans(n plan.Node) bool { return len(plan.Subplans(n)) > 0 }

// walkForest visits each node of a plan and of its subplans once. A subplan's
// nodes come before those that refer to it.
func walkForest(root plan.Node, visit func(plan.Node)) {
	seen := map[plan.Node]bool{}
	var walk func(plan.Node)
	walk = func(n plan.Node) {
		for _, input := range plan.Inputs(n) {
			walk(input)
		}
		for _, tree := range plan.Subplans(n) {
			if !seen[tree] {
				seen[tree] = true
				walk(tree)
			}
		}
		visit(n)
	}
	walk(root)
}

// isVolatile reports whether two runs of a plan may give different rows.
func isVolatile(root plan.Node) (volatile bool) {
	walkForest(root, func(n plan.Node) { volatile = volatile || anyExpr(n, plan.IsVolatile) })
	return volatile
}
