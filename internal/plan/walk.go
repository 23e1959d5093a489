package plan

import "slices"

// Inputs returns n's direct inputs, which the caller must not change. Shared
// subplans and subqueries are not among them.
func Inputs(n Node) []Node {
	switch n := n.(type) {
	case *Project:
		return []Node{n.Input}
	case *Filter:
		return []Node{n.Input}
	case *Join:
		return []Node{n.Left, n.Right}
	case *Aggregate:
		return []Node{n.Input}
	case *Expand:
		return []Node{n.Input}
	case *Replicate:
		return []Node{n.Input}
	case *Sort:
		return []Node{n.Input}
	case *Window:
		return []Node{n.Input}
	case *Unnest:
		return []Node{n.Input}
	case *Apply:
		return []Node{n.Input}
	case *Observe:
		return []Node{n.Input}
	case *Limit:
		return []Node{n.Input}
	case *Union:
		return n.Inputs
	case *Recursion:
		return []Node{n.Anchor, n.Step}
	case *Repartition:
		return []Node{n.Input}
	}
	return nil
}

// MapInputs applies f to n's inputs. It returns n itself if none changes.
func MapInputs(n Node, f func(Node) Node) Node {
	inputs, changed := mapSlice(Inputs(n), f)
	if !changed {
		return n
	}
	switch n := n.(type) {
	case *Project:
		return Edit(n, func(n *Project) { n.Input = inputs[0] })
	case *Filter:
		return Edit(n, func(n *Filter) { n.Input = inputs[0] })
	case *Join:
		return Edit(n, func(n *Join) { n.Left, n.Right = inputs[0], inputs[1] })
	case *Aggregate:
		return Edit(n, func(n *Aggregate) { n.Input = inputs[0] })
	case *Expand:
		return Edit(n, func(n *Expand) { n.Input = inputs[0] })
	case *Replicate:
		return Edit(n, func(n *Replicate) { n.Input = inputs[0] })
	case *Sort:
		return Edit(n, func(n *Sort) { n.Input = inputs[0] })
	case *Window:
		return Edit(n, func(n *Window) { n.Input = inputs[0] })
	case *Unnest:
		return Edit(n, func(n *Unnest) { n.Input = inputs[0] })
	case *Apply:
		return Edit(n, func(n *Apply) { n.Input = inputs[0] })
	case *Observe:
		return Edit(n, func(n *Observe) { n.Input = inputs[0] })
	case *Limit:
		return Edit(n, func(n *Limit) { n.Input = inputs[0] })
	case *Recursion:
		return Edit(n, func(n *Recursion) { n.Anchor, n.Step = inputs[0], inputs[1] })
	case *Union:
		return Edit(n, func(n *Union) { n.Inputs = inputs })
	case *Repartition:
		return Edit(n, func(n *Repartition) { n.Input = inputs[0] })
	}
	return n
}

// Exprs returns n's own expressions.
func Exprs(n Node) []Expr {
	var exprs []Expr
	MapExprs(n, func(e Expr) Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

// MapExprs applies f to n's own expressions. It returns n itself if none changes.
func MapExprs(n Node, f func(Expr) Expr) Node {
	m := exprMapper{f: f}
	var mapped Node
	switch n := n.(type) {
	case *Scan:
		mapped = Edit(n, func(n *Scan) { n.Filters = m.list(n.Filters) })
	case *Values:
		mapped = &Values{n.Output, m.rows(n.Rows)}
	case *Project:
		mapped = &Project{Input: n.Input, Items: m.items(n.Items)}
	case *Filter:
		mapped = &Filter{n.Input, m.one(n.Condition)}
	case *Join:
		mapped = Edit(n, func(n *Join) {
			n.Keys, _ = mapSlice(n.Keys, func(k JoinKey) JoinKey { return JoinKey{m.one(k.Left), m.one(k.Right), k.NullSafe} })
			n.Condition, n.Test = m.one(n.Condition), m.one(n.Test)
		})
	case *Aggregate:
		mapped = Edit(n, func(n *Aggregate) { n.Groups, n.Aggregates = m.items(n.Groups), m.items(n.Aggregates) })
	case *Observe:
		mapped = Edit(n, func(n *Observe) { n.Aggregates = m.items(n.Aggregates) })
	case *Expand:
		mapped = &Expand{n.Input, n.Output, m.rows(n.Rows)}
	case *Replicate:
		mapped = &Replicate{n.Input, m.one(n.Times)}
	case *Sort:
		mapped = Edit(n, func(n *Sort) { n.Keys = m.sortKeys(n.Keys) })
	case *Window:
		mapped = m.window(n)
	case *Unnest:
		mapped = Edit(n, func(n *Unnest) { n.List = m.one(n.List) })
	case *Apply:
		mapped = Edit(n, func(n *Apply) { n.Args = m.list(n.Args) })
	case *Repartition:
		mapped = Edit(n, func(n *Repartition) { n.Hash, n.Range = m.one(n.Hash), m.sortKeys(n.Range) })
	}
	if !m.changed {
		return n
	}
	return mapped
}

type exprMapper struct {
	f       func(Expr) Expr
	changed bool
}

func (m *exprMapper) one(e Expr) Expr {
	if e == nil {
		return nil
	}
	mapped := m.f(e)
	m.changed = m.changed || mapped != e
	return mapped
}

func (m *exprMapper) list(exprs []Expr) []Expr {
	exprs, _ = mapSlice(exprs, m.one)
	return exprs
}

func (m *exprMapper) items(items []Item) []Item {
	items, _ = mapSlice(items, func(item Item) Item { return Item{item.Column, m.one(item.Expr)} })
	return items
}

func (m *exprMapper) sortKeys(keys []SortKey) []SortKey {
	keys, _ = mapSlice(keys, func(k SortKey) SortKey { return SortKey{m.one(k.Expr), k.Descending, k.NullsFirst} })
	return keys
}

func (m *exprMapper) rows(rows [][]Expr) [][]Expr {
	mapped := make([][]Expr, len(rows))
	for i, row := range rows {
		mapped[i] = m.list(row)
	}
	return mapped
}

// Subplans returns the shared subplan or the subqueries that n itself refers to.
func Subplans(n Node) (trees []Node) {
	if scan, ok := n.(*SharedScan); ok {
		return []Node{scan.Shared.Query}
	}
	for _, e := range Exprs(n) {
		Any(e, func(e Expr) bool {
			if subquery, ok := e.(*Subquery); ok {
				trees = append(trees, subquery.Query)
			}
			return false
		})
	}
	return trees
}

// Walk visits each node of some trees, their shared subplans and their subqueries
// once, in an order that depends on their shape alone. It skips a nil tree.
func Walk(visit func(Node), trees ...Node) {
	seen := map[Node]bool{nil: true}
	for pending := slices.Clone(trees); len(pending) > 0; pending = pending[1:] {
		if n := pending[0]; !seen[n] {
			seen[n] = true
			visit(n)
			pending = append(append(pending, Inputs(n)...), Subplans(n)...)
		}
	}
}

// AnyNode reports whether match holds for a node of a tree, outside its subplans.
func AnyNode(n Node, match func(Node) bool) bool {
	return match(n) || slices.ContainsFunc(Inputs(n), func(input Node) bool { return AnyNode(input, match) })
}

// MapSubqueries applies f to each subquery in n's own expressions.
func MapSubqueries(n Node, f func(*Subquery) *Subquery) Node {
	return MapExprs(n, func(e Expr) Expr {
		return Rewrite(e, func(e Expr) Expr {
			if subquery, ok := e.(*Subquery); ok {
				return f(subquery)
			}
			return e
		})
	})
}
