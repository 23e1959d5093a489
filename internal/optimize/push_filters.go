package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// mostPushedParts bounds a condition that passes a projection, and how much all that pass it grow.
const mostPushedParts = 1000

// pushFilters moves each deterministic conjunct as far down as it goes. One that
// arrives from above follows those already there, which may guard it.
func (o *optimizer) pushFilters(tree plan.Node) plan.Node { return o.push(tree, nil) }

// push returns the rows of n that satisfy conjuncts, which are deterministic.
func (o *optimizer) push(n plan.Node, conjuncts []plan.Expr) plan.Node {
	conjuncts = filtered(conjuncts, func(e plan.Expr) bool { return !isBool(e, true) })
	if slices.ContainsFunc(conjuncts, isNeverTrue) {
		return emptyLike(n)
	}
	switch n := n.(type) {
	case *plan.Filter:
		return o.pushFilter(n, conjuncts)
	case *plan.Join:
		return o.pushJoin(n, conjuncts)
	}
	if len(conjuncts) == 0 || anyExpr(n, plan.IsVolatile) {
		return newFilter(plan.MapInputs(n, o.pushFilters), conjuncts)
	}
	switch n := n.(type) {
	case *plan.Scan:
		return plan.Edit(n, func(n *plan.Scan) { n.Filters = appendNew(n.Filters, conjuncts...) })
	case *plan.Project:
		return o.pushThrough(n, n.Items, conjuncts)
	case *plan.Aggregate:
		if len(n.Groups) > 0 {
			return o.pushThrough(n, filtered(n.Groups, keepsExactValue), conjuncts)
		}
	case *plan.Window:
		return o.pushThrough(n, partitionItems(n), conjuncts)
	case *plan.Unnest:
		if call, ok := n.List.(*plan.Call); !ok || call.UDF == nil || !call.UDF.Volatile { // such a table function may keep state
			return o.pushThrough(n, plan.PassThrough(n.Input.Columns()), conjuncts)
		}
	case *plan.Apply:
		if isRowByRow(n) {
			return o.pushThrough(n, plan.PassThrough(n.Input.Columns()), conjuncts)
		}
	case *plan.Expand:
		return o.pushThrough(n, commonItems(n), conjuncts)
	case *plan.Sort, *plan.Repartition, *plan.Replicate:
		return withInput(n, o.push(plan.Inputs(n)[0], conjuncts))
	case *plan.Union:
		return plan.MapInputs(n, func(input plan.Node) plan.Node {
			return o.push(input, renaming(n.Output, input.Columns()).exprs(conjuncts))
		})
	}
	return newFilter(plan.MapInputs(n, o.pushFilters), appendNew(nil, conjuncts...))
}

// pushFilter merges a filter into those from above. A volatile conjunct stays,
// with what follows it, so that it sees the same rows; but as in Spark, a join
// takes every deterministic one.
func (o *optimizer) pushFilter(n *plan.Filter, above []plan.Expr) plan.Node {
	own := plan.Conjuncts(n.Condition)
	first := slices.IndexFunc(own, plan.IsVolatile)
	if first < 0 {
		return o.push(n.Input, slices.Concat(own, above))
	}
	down, stay := own[:first], own[first:]
	if is[*plan.Join](n.Input) {
		down, stay = partition(own, isDeterministic)
	}
	return newFilter(o.push(n.Input, down), slices.Concat(stay, above))
}

// pushThrough moves below n the conjuncts that read only the given items of it.
func (o *optimizer) pushThrough(n plan.Node, items []plan.Item, conjuncts []plan.Expr) plan.Node {
	available, below := plan.SetOf(plan.ItemColumns(items)), definitions(items)
	var down, stay []plan.Expr
	heldBack := false // Spark would have pushed one that stays, and it may be a guard
	grown := 0
	for _, conjunct := range conjuncts {
		if !available.Covers(conjunct) || heldBack && plan.CanFail(conjunct) {
			stay = append(stay, conjunct)
			continue
		}
		switch moved := below.expr(conjunct); {
		case moved == conjunct:
			down = append(down, conjunct)
		case !mayPass(conjunct, moved, &grown):
			stay, heldBack = append(stay, conjunct), true
		default:
			down = append(down, plan.Conjuncts(o.simplifyExpr(moved))...)
		}
	}
	return newFilter(withInput(n, o.push(plan.Inputs(n)[0], down)), stay)
}

// mayPass reports whether a condition may take the form that it has below a
// projection. If it grows there, it adds its size to grown.
func mayPass(condition, moved plan.Expr, grown *int) bool {
	size := countParts(moved)
	if size > countParts(condition) {
		*grown += size
		size = *grown
	}
	return size <= mostPushedParts
}

// countParts leaves out constants, as [isLarger] does.
func countParts(e plan.Expr) (count int) {
	plan.Any(e, func(e plan.Expr) bool {
		if !isLiteral(e) {
			count++
		}
		return count > mostPushedParts
	})
	return count
}

// keepsExactValue reports whether all the rows of a group have the same value for
// a key. Under a collation they need not, and a condition could tell them apart.
func keepsExactValue(key plan.Item) bool { return !key.Expr.Type().IsCollated() }

// commonItems returns the outputs that every row of an expansion computes alike.
func commonItems(n *plan.Expand) (items []plan.Item) {
	for i, column := range n.Output {
		if len(n.Rows) > 0 && all(n.Rows, func(row []plan.Expr) bool { return plan.SameExpr(row[i], n.Rows[0][i]) }) {
			items = append(items, plan.Item{Column: column, Expr: n.Rows[0][i]})
		}
	}
	return items
}
