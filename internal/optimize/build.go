package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// is reports whether a node or an expression is a T.
func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// partition splits items by a test, and keeps their order.
func partition[T any](items []T, test func(T) bool) (yes, no []T) {
	for _, item := range items {
		if test(item) {
			yes = append(yes, item)
		} else {
			no = append(no, item)
		}
	}
	return yes, no
}

// filtered returns the items that pass a test; it copies them only if one fails.
func filtered[T any](items []T, test func(T) bool) []T {
	for i, item := range items {
		if test(item) {
			continue
		}
		kept := items[:i:i]
		for _, item := range items[i+1:] {
			if test(item) {
				kept = append(kept, item)
			}
		}
		return slices.Clip(kept)
	}
	return slices.Clip(items)
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

func withInput(n, input plan.Node) plan.Node {
	return plan.MapInputs(n, func(plan.Node) plan.Node { return input })
}

func newFilter(input plan.Node, conjuncts []plan.Expr) plan.Node {
	if len(conjuncts) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Condition: plan.Conjoin(conjuncts)}
}

func newJoin(t plan.JoinType, left, right plan.Node, conjuncts []plan.Expr) *plan.Join {
	return &plan.Join{Type: t, Left: left, Right: right, Condition: plan.Conjoin(conjuncts)}
}

// extend adds computed columns to a node's own.
func extend(input plan.Node, items ...plan.Item) plan.Node {
	if len(items) == 0 {
		return input
	}
	return &plan.Project{Input: input, Items: append(plan.PassThrough(input.Columns()), items...)}
}

// withColumns returns a node that outputs just the given columns of n, in order.
func withColumns(n plan.Node, columns []*plan.Column) plan.Node {
	if slices.EqualFunc(n.Columns(), columns, sameColumn) {
		return n
	}
	return &plan.Project{Input: n, Items: plan.PassThrough(columns)}
}

// renamed returns a node that gives n's columns, by position, as output.
func renamed(n plan.Node, output []*plan.Column) plan.Node {
	return &plan.Project{Input: n, Items: zipItems(output, columnExprs(n.Columns()))}
}

func zipItems(columns []*plan.Column, exprs []plan.Expr) []plan.Item {
	items := make([]plan.Item, len(columns))
	for i, column := range columns {
		items[i] = plan.Item{Column: column, Expr: exprs[i]}
	}
	return items
}

func sameColumn(a, b *plan.Column) bool { return a.ID == b.ID && a.Name == b.Name }

func columnExprs(columns []*plan.Column) []plan.Expr {
	return mapped(columns, func(c *plan.Column) plan.Expr { return c })
}

func columnSet(n plan.Node) plan.ColumnSet { return plan.SetOf(n.Columns()) }

// uniqueColumns drops the repeats from a list of columns.
func uniqueColumns(columns []*plan.Column) []*plan.Column {
	seen := plan.ColumnSet{}
	return filtered(columns, func(c *plan.Column) bool {
		first := !seen[c.ID]
		seen[c.ID] = true
		return first
	})
}

// fresh returns new columns that are like the given ones.
func (o *optimizer) fresh(columns []*plan.Column) []*plan.Column {
	return mapped(columns, func(c *plan.Column) *plan.Column { return o.IDs.New(c.Field) })
}

// define returns an item for e, which passes a column through and names anything else.
func (o *optimizer) define(name string, e plan.Expr) plan.Item {
	if column, ok := e.(*plan.Column); ok {
		return plan.Item{Column: column, Expr: column}
	}
	return o.IDs.Define(name, e)
}

// intern returns the column of the item that computes e, which it adds if need be.
func (o *optimizer) intern(items *[]plan.Item, name string, e plan.Expr) *plan.Column {
	for _, item := range *items {
		if plan.SameExpr(item.Expr, e) {
			return item.Column
		}
	}
	item := o.define(name, e)
	*items = append(*items, item)
	return item.Column
}

func passesThrough(item plan.Item) bool {
	column, ok := item.Expr.(*plan.Column)
	return ok && column.ID == item.Column.ID
}

func equal(left, right plan.Expr) plan.Expr {
	return &plan.Compare{Op: plan.Equal, Left: left, Right: right}
}

func notDistinct(left, right plan.Expr) plan.Expr {
	return &plan.Compare{Op: plan.NotDistinct, Left: left, Right: right}
}

// onlyIf returns e where condition is true, and null elsewhere. A nil condition is true.
func onlyIf(condition, e plan.Expr) plan.Expr {
	if condition == nil {
		return e
	}
	return ifElse(condition, e, plan.Null(e.Type()))
}

func ifElse(condition, then, otherwise plan.Expr) plan.Expr {
	return &plan.Case{Conditions: []plan.Expr{condition}, Results: []plan.Expr{then}, Else: otherwise}
}

func coalesce(args ...plan.Expr) plan.Expr { return &plan.Coalesce{Args: args} }

// both returns the conjunction of conditions, any of which may be nil for true.
func both(conditions ...plan.Expr) plan.Expr {
	return plan.Conjoin(slices.Concat(mapped(conditions, plan.Conjuncts)...))
}

func disjuncts(e plan.Expr) []plan.Expr {
	if or, ok := e.(*plan.Or); ok {
		return slices.Concat(mapped(or.Args, disjuncts)...)
	}
	return []plan.Expr{e}
}

func containsExpr(exprs []plan.Expr, e plan.Expr) bool {
	return slices.ContainsFunc(exprs, func(other plan.Expr) bool { return plan.SameExpr(other, e) })
}

// appendNew adds to a list the expressions that it lacks, and leaves the original alone.
func appendNew(exprs []plan.Expr, more ...plan.Expr) []plan.Expr {
	const mostCompared = 256 // keeps generated conditions linear
	exprs = slices.Clip(exprs)
	for _, e := range more {
		if !containsExpr(exprs[:min(len(exprs), mostCompared)], e) {
			exprs = append(exprs, e)
		}
	}
	return exprs
}

// isHarmless reports whether e may be evaluated on any rows, any number of times.
func isHarmless(e plan.Expr) bool { return !plan.CanFail(e) && isDeterministic(e) }

func isDeterministic(e plan.Expr) bool { return !plan.IsVolatile(e) }

func isNullLiteral(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Value == nil
}

func isBool(e plan.Expr, value bool) bool {
	literal, ok := e.(*plan.Literal)
	return ok && literal.Value == value
}

func isNeverTrue(e plan.Expr) bool { return isBool(e, false) || isNullLiteral(e) }

func isLiteral(e plan.Expr) bool { return is[*plan.Literal](e) }

func isColumn(e plan.Expr) bool { return is[*plan.Column](e) }

func isSubquery(e plan.Expr) bool { return is[*plan.Subquery](e) }

func readsColumns(e plan.Expr) bool { return plan.Any(e, isColumn) }

// readsAny reports whether e reads one of columns, outside its subqueries' plans.
func readsAny(e plan.Expr, columns plan.ColumnSet) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		column, ok := e.(*plan.Column)
		return ok && columns[column.ID]
	})
}

// isLarger reports whether e has more than limit parts, in time bounded by limit.
func isLarger(e plan.Expr, limit int) bool {
	return plan.Any(e, func(e plan.Expr) bool {
		if !isLiteral(e) {
			limit--
		}
		return limit < 0
	})
}
