package optimize

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// substitution replaces columns by expressions, inside subqueries too.
type substitution map[plan.ColumnID]plan.Expr

// definitions returns the substitution that undoes items.
func definitions(items []plan.Item) substitution {
	s := substitution{}
	for _, item := range items {
		if !passesThrough(item) {
			s[item.Column.ID] = item.Expr
		}
	}
	return s
}

// renaming returns the substitution of each of from by its counterpart in to.
func renaming(from, to []*plan.Column) substitution {
	return definitions(zipItems(from, columnExprs(to)))
}

func (s substitution) expr(e plan.Expr) plan.Expr {
	if e == nil || len(s) == 0 {
		return e
	}
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Column:
			return s.column(e)
		case *plan.Subquery:
			return withQuery(e, s.tree(e.Query))
		}
		return e
	})
}

func (s substitution) column(c *plan.Column) plan.Expr {
	switch replacement := s[c.ID].(type) {
	case nil:
		return c
	case *plan.Column:
		if c.Nullable() { // c may be read above an outer join
			return replacement.AsNullable()
		}
		return replacement
	default:
		return replacement
	}
}

func (s substitution) exprs(exprs []plan.Expr) []plan.Expr { return mapped(exprs, s.expr) }

// node substitutes in n's own expressions.
func (s substitution) node(n plan.Node) plan.Node { return plan.MapExprs(n, s.expr) }

func (s substitution) tree(n plan.Node) plan.Node { return bottomUp(n, s.node) }

// mapDefined applies f to the columns that n outputs and does not simply inherit.
func mapDefined(n plan.Node, f func(*plan.Column) *plan.Column) plan.Node {
	items := func(items []plan.Item) []plan.Item {
		return mapped(items, func(item plan.Item) plan.Item { return plan.Item{Column: f(item.Column), Expr: item.Expr} })
	}
	switch n := n.(type) {
	case *plan.Scan:
		return plan.Edit(n, func(n *plan.Scan) { n.Output = mapped(n.Output, f) })
	case *plan.Values:
		return plan.Edit(n, func(n *plan.Values) { n.Output = mapped(n.Output, f) })
	case *plan.Range:
		return plan.Edit(n, func(n *plan.Range) { n.Output = f(n.Output) })
	case *plan.SharedScan:
		return plan.Edit(n, func(n *plan.SharedScan) { n.Output = mapped(n.Output, f) })
	case *plan.Expand:
		return plan.Edit(n, func(n *plan.Expand) { n.Output = mapped(n.Output, f) })
	case *plan.Recursion:
		return plan.Edit(n, func(n *plan.Recursion) { n.Output = mapped(n.Output, f) })
	case *plan.LastRound:
		return plan.Edit(n, func(n *plan.LastRound) { n.Output = mapped(n.Output, f) })
	case *plan.Union:
		return plan.Edit(n, func(n *plan.Union) { n.Output = mapped(n.Output, f) })
	case *plan.Project:
		return plan.Edit(n, func(n *plan.Project) { n.Items = items(n.Items) })
	case *plan.Aggregate:
		return plan.Edit(n, func(n *plan.Aggregate) { n.Groups, n.Aggregates = items(n.Groups), items(n.Aggregates) })
	case *plan.Apply:
		return plan.Edit(n, func(n *plan.Apply) { n.Output = mapped(n.Output, f) })
	case *plan.Unnest:
		return plan.Edit(n, func(n *plan.Unnest) { n.Output = mapped(n.Output, f) })
	case *plan.Window:
		return plan.Edit(n, func(n *plan.Window) {
			n.Calls = mapped(n.Calls, func(c plan.WindowCall) plan.WindowCall {
				return plan.WindowCall{Column: f(c.Column), Call: c.Call, Frame: c.Frame}
			})
		})
	case *plan.Join:
		if n.Mark != nil {
			return plan.Edit(n, func(n *plan.Join) { n.Mark = f(n.Mark) })
		}
	}
	return n
}

// renumber returns a copy of a tree that reads no outer column, in which id has
// replaced the id of every column.
func renumber(tree plan.Node, id func(plan.ColumnID) plan.ColumnID) plan.Node {
	column := func(c *plan.Column) *plan.Column { return &plan.Column{ID: id(c.ID), Field: c.Field} }
	return bottomUp(tree, func(n plan.Node) plan.Node {
		return rewriteExprs(mapDefined(n, column), func(e plan.Expr) plan.Expr {
			switch e := e.(type) {
			case *plan.Column:
				return column(e)
			case *plan.Subquery:
				return withQuery(e, renumber(e.Query, id))
			}
			return e
		})
	})
}

// clone returns a copy of a tree that reads no outer column, with columns of its own.
func (o *optimizer) clone(tree plan.Node) plan.Node {
	var ids map[plan.ColumnID]plan.ColumnID
	return renumber(tree, func(id plan.ColumnID) plan.ColumnID {
		return memoize(&ids, id, func() plan.ColumnID { return o.IDs.New(types.Field{}).ID })
	})
}

// outerColumns returns the columns that a tree reads and does not define.
func outerColumns(tree plan.Node) []*plan.Column {
	var outer []*plan.Column
	defined := plan.ColumnSet{}
	var walk func(n plan.Node)
	walk = func(n plan.Node) {
		inputs := plan.Inputs(n)
		for _, input := range inputs {
			walk(input)
		}
		if len(inputs) == 0 {
			defined.Add(columnExprs(n.Columns())...)
		}
		rewriteExprs(n, func(e plan.Expr) plan.Expr {
			switch e := e.(type) {
			case *plan.Column:
				if !defined[e.ID] {
					outer = append(outer, e)
				}
			case *plan.Subquery:
				walk(e.Query)
			}
			return e
		})
		defined.Add(columnExprs(n.Columns())...)
	}
	walk(tree)
	return uniqueColumns(outer)
}
