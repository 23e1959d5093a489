package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// mostMergeAttempts bounds the earlier aggregates that each is compared with.
const mostMergeAttempts = 64

// merger is a global aggregate that computes the columns of several.
type merger struct {
	aggregate *plan.Aggregate
	parts     map[*plan.Aggregate][]*plan.Column // those of aggregate that stand for each one's own
}

// mergeAggregates computes global aggregates over the same rows in one pass, such
// as those of several scalar subqueries. It precedes pruning, which then leaves one
// scan with the columns of them all.
func (o *optimizer) mergeAggregates(root plan.Node) plan.Node {
	var candidates []*plan.Aggregate
	walkForest(root, func(n plan.Node) {
		if aggregate, ok := n.(*plan.Aggregate); ok && isMergeable(aggregate) && !slices.Contains(candidates, aggregate) {
			candidates = append(candidates, aggregate)
		}
	})
	if len(candidates) < 2 {
		return root
	}
	var mergers []*merger
	for _, original := range candidates {
		own := o.clone(original).(*plan.Aggregate)
		if !slices.ContainsFunc(mergers[max(0, len(mergers)-mostMergeAttempts):], func(m *merger) bool { return m.take(original, own) }) {
			mergers = append(mergers, &merger{own, map[*plan.Aggregate][]*plan.Column{original: own.Columns()}})
		}
	}
	readers := map[plan.Node]func() plan.Node{}
	for _, m := range filtered(mergers, func(m *merger) bool { return len(m.parts) > 1 }) {
		shared := &plan.Shared{Query: m.aggregate}
		for original, columns := range m.parts {
			readers[original] = func() plan.Node {
				scan := &plan.SharedScan{Shared: shared, Output: o.fresh(m.aggregate.Columns())}
				return &plan.Project{Input: scan, Items: zipItems(original.Columns(), renaming(m.aggregate.Columns(), scan.Output).exprs(columnExprs(columns)))}
			}
		}
	}
	if len(readers) == 0 {
		return root
	}
	var replace func(n plan.Node) plan.Node
	replace = func(n plan.Node) plan.Node {
		if read := readers[n]; read != nil {
			return read()
		}
		return plan.MapInputs(n, replace)
	}
	o.flat = false
	return eachTree(func(_ *optimizer, tree plan.Node) plan.Node { return replace(tree) })(o, root)
}

// isMergeable leaves out what would be slower merged: DISTINCT, which makes every
// aggregate beside it group, and tables that may aggregate for themselves.
func isMergeable(n *plan.Aggregate) bool {
	return len(n.Groups) == 0 && len(n.Aggregates) > 0 && all(n.Aggregates, func(item plan.Item) bool {
		call := aggregateCall(item)
		return !call.Distinct && call.UDF == nil
	}) && !plan.AnyNode(n, func(n plan.Node) bool {
		_, remote := remoteScan(n)
		return remote != nil || hasSubplans(n) || anyExpr(n, plan.IsVolatile)
	}) && !isProjectionSensitive(n)
}

// isProjectionSensitive reports whether a plan's rows may depend on which of its columns are read.
func isProjectionSensitive(root plan.Node) (sensitive bool) {
	walkForest(root, func(n plan.Node) {
		scan, ok := n.(*plan.Scan)
		sensitive = sensitive || ok && source.IsProjectionSensitive(scan.Table)
	})
	return sensitive
}

// take adds own, which is a copy of original, if it reads the same rows.
func (m *merger) take(original, own *plan.Aggregate) bool {
	if slices.ContainsFunc(own.Aggregates, isOrderSensitive) != slices.ContainsFunc(m.aggregate.Aggregates, isOrderSensitive) {
		return false // one that depends on order runs on one thread
	}
	names := substitution{}
	input := widen(m.aggregate.Input, own.Input, names)
	if input == nil {
		return false
	}
	items := slices.Clip(m.aggregate.Aggregates)
	m.parts[original] = mapped(own.Aggregates, func(item plan.Item) *plan.Column {
		call := names.expr(item.Expr)
		if at := slices.IndexFunc(items, func(other plan.Item) bool { return plan.SameExpr(other.Expr, call) }); at >= 0 {
			return items[at].Column
		}
		items = append(items, plan.Item{Column: item.Column, Expr: call})
		return item.Column
	})
	m.aggregate = &plan.Aggregate{Input: input, Aggregates: items}
	return true
}

// widen returns a plan with the columns of both a and b, or nil unless their rows
// are the same. It adds to names those of b that take the name of one of a's.
func widen(a, b plan.Node, names substitution) plan.Node {
	computed := func(project *plan.Project) []plan.Item {
		return filtered(project.Items, func(item plan.Item) bool { return !passesThrough(item) })
	}
	if project, ok := b.(*plan.Project); ok {
		input := widen(a, project.Input, names)
		if input == nil {
			return nil
		}
		var added []plan.Item
		for _, item := range computed(project) {
			if e := names.expr(item.Expr); isColumn(e) {
				names[item.Column.ID] = e
			} else {
				added = append(added, plan.Item{Column: item.Column, Expr: e})
			}
		}
		return extend(input, added...)
	}
	switch a := a.(type) {
	case *plan.Project:
		if input := widen(a.Input, b, names); input != nil {
			return extend(input, computed(a)...)
		}
		return nil
	case *plan.Scan:
		return widenScan(a, b, names)
	case *plan.Filter, *plan.Join:
		if join, ok := a.(*plan.Join); !sameOperator(a, b) || ok && join.Mark != nil {
			return nil
		}
		theirs, fits := plan.Inputs(b), true
		both := plan.MapInputs(a, func(ours plan.Node) plan.Node {
			input := widen(ours, theirs[0], names)
			if theirs = theirs[1:]; input == nil {
				fits = false
				return ours
			}
			return input
		})
		if fits && slices.EqualFunc(plan.Exprs(a), names.exprs(plan.Exprs(b)), plan.SameExpr) {
			return both
		}
		return nil
	}
	if samePlan(a, b, names) {
		return a
	}
	return nil
}

func widenScan(a *plan.Scan, other plan.Node, names substitution) plan.Node {
	b, ok := other.(*plan.Scan)
	if !ok || a.Table != b.Table {
		return nil
	}
	both := *a
	for i, position := range b.Positions {
		if at := slices.Index(a.Positions, position); at >= 0 {
			names[b.Output[i].ID] = a.Output[at]
		} else {
			both.Positions, both.Output = append(slices.Clip(both.Positions), position), append(slices.Clip(both.Output), b.Output[i])
		}
	}
	if !slices.EqualFunc(a.Filters, names.exprs(b.Filters), plan.SameExpr) {
		return nil
	}
	return &both
}
