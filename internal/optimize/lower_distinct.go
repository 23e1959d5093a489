package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// lowerDistinct rewrites an aggregate with DISTINCT calls into two. The first
// removes duplicates by grouping on the arguments too; the second finishes.
func (o *optimizer) lowerDistinct(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		if aggregate, ok := n.(*plan.Aggregate); ok && slices.ContainsFunc(aggregate.Aggregates, isDistinct) {
			return o.lowerDistinctCalls(aggregate)
		}
		return n
	})
}

func isDistinct(item plan.Item) bool { return aggregateCall(item).Distinct }

func (o *optimizer) lowerDistinctCalls(n *plan.Aggregate) plan.Node {
	calls := mapped(n.Aggregates, func(item plan.Item) *plan.AggregateCall {
		return edit(aggregateCall(item), func(c *plan.AggregateCall) { c.Distinct = c.Distinct && !c.Traits.Has(plan.Idempotent) })
	})
	distinct, regular := partition(calls, func(c *plan.AggregateCall) bool { return c.Distinct })
	if len(distinct) == 0 {
		items := zipItems(plan.ItemColumns(n.Aggregates), mapped(calls, func(c *plan.AggregateCall) plan.Expr { return c }))
		return &plan.Aggregate{Input: n.Input, Groups: n.Groups, Aggregates: items}
	}
	if all(distinct, func(c *plan.AggregateCall) bool { return sameInput(c, distinct[0]) }) && all(regular, canSplit) {
		return o.groupTwice(n, calls)
	}
	return o.expandDistinct(n, calls)
}

// sameInput reports whether two DISTINCT calls see the same rows.
func sameInput(a, b *plan.AggregateCall) bool {
	within := func(a, b *plan.AggregateCall) bool {
		return all(a.Args, func(arg plan.Expr) bool { return isLiteral(arg) || containsExpr(b.Args, arg) })
	}
	return within(a, b) && within(b, a) && slices.EqualFunc(plan.Conjuncts(a.Filter), plan.Conjuncts(b.Filter), plan.SameExpr)
}

// groupTwice lowers DISTINCT calls that have one input, beside calls that can be split.
func (o *optimizer) groupTwice(n *plan.Aggregate, calls []*plan.AggregateCall) plan.Node {
	stages := o.newStages(n)
	for i, call := range calls {
		if !call.Distinct {
			stages.split(n.Aggregates[i].Column, call, nil)
			continue
		}
		final := overColumns(call, func(arg plan.Expr) plan.Expr { return stages.key(onlyIf(call.Filter, arg)) })
		if call.Filter != nil {
			final.Filter = stages.key(call.Filter)
		}
		stages.finish(n.Aggregates[i].Column, final, nil)
	}
	if len(stages.first.Groups) == 0 { // constant arguments: no input must still give no row
		stages.key(plan.Bool(true))
	}
	return stages.over(stages.first)
}

// overColumns returns a call without DISTINCT or FILTER, whose arguments are
// replaced by f, except for constants.
func overColumns(call *plan.AggregateCall, f func(plan.Expr) plan.Expr) *plan.AggregateCall {
	return edit(call, func(c *plan.AggregateCall) {
		c.Distinct, c.Filter = false, nil
		c.Args = mapped(c.Args, func(arg plan.Expr) plan.Expr {
			if isLiteral(arg) {
				return arg
			}
			return f(arg)
		})
	})
}

// expandDistinct lowers any calls. Each input row is copied once for each input
// of the DISTINCT calls, and once for all the other calls, under a tag.
func (o *optimizer) expandDistinct(n *plan.Aggregate, calls []*plan.AggregateCall) plan.Node {
	keys := mapped(n.Groups, func(item plan.Item) plan.Item { return o.define(item.Column.Name, item.Expr) })
	_, computed := partition(keys, passesThrough)
	x := &expansion{optimizer: o, tag: o.IDs.New(types.Field{Name: "tag", Type: types.Int})}
	copied := o.fresh(plan.ItemColumns(keys))
	stages := o.newStages(&plan.Aggregate{Groups: zipItems(plan.ItemColumns(n.Groups), columnExprs(copied))})
	stages.key(x.tag)
	for i, call := range calls {
		rows, tagged := x.copyFor(call)
		argument := func(arg plan.Expr) plan.Expr { return x.carry(rows, onlyIf(call.Filter, arg)) }
		if call.Distinct {
			final := overColumns(call, func(arg plan.Expr) plan.Expr { return stages.key(argument(arg)) })
			if final.Filter = tagged; call.Filter != nil {
				final.Filter = stages.key(x.carry(rows, call.Filter))
			}
			stages.finish(n.Aggregates[i].Column, final, nil)
			continue
		}
		whole := overColumns(call, argument)
		if whole.Filter = tagged; call.Filter != nil {
			whole.Filter = x.carry(rows, call.Filter)
		}
		only, ok := o.call("first", stages.partial(whole)).(*plan.AggregateCall)
		if !ok {
			return n
		}
		only.Filter = tagged
		stages.finish(n.Aggregates[i].Column, only, func(e plan.Expr) plan.Expr {
			if call.Null {
				return e
			}
			return coalesce(e, o.emptyValue(whole))
		})
	}
	stages.first.Input = x.node(extend(n.Input, computed...), plan.ItemColumns(keys), copied)
	return stages.over(stages.first)
}

// expansion builds the Expand of [optimizer.expandDistinct].
type expansion struct {
	*optimizer
	tag    *plan.Column
	copies []*rowCopy
}

// rowCopy is one copy of each row: the items are null in every other copy.
type rowCopy struct {
	reader *plan.AggregateCall // the first call that reads it
	items  []plan.Item
}

// copyFor returns the copy that a call reads, and the condition that picks it.
func (x *expansion) copyFor(call *plan.AggregateCall) (*rowCopy, plan.Expr) {
	i := slices.IndexFunc(x.copies, func(c *rowCopy) bool {
		return c.reader.Distinct == call.Distinct && (!call.Distinct || sameInput(c.reader, call))
	})
	if i < 0 {
		i, x.copies = len(x.copies), append(x.copies, &rowCopy{reader: call})
	}
	return x.copies[i], equal(x.tag, tagValue(i))
}

func tagValue(i int) plan.Expr { return &plan.Literal{Value: int32(i), Result: types.Int} }

// carry returns the column that holds e in a copy.
func (x *expansion) carry(c *rowCopy, e plan.Expr) plan.Expr {
	i := slices.IndexFunc(c.items, func(item plan.Item) bool { return plan.SameExpr(item.Expr, e) })
	if i < 0 {
		column := x.IDs.New(types.Field{Name: "argument", Type: e.Type(), Nullable: true})
		i, c.items = len(c.items), append(c.items, plan.Item{Column: column, Expr: e})
	}
	return c.items[i].Column
}

// node returns the Expand, which outputs keys as copied.
func (x *expansion) node(input plan.Node, keys, copied []*plan.Column) plan.Node {
	n := &plan.Expand{Input: input, Output: append(slices.Clip(copied), x.tag)}
	for i, own := range x.copies {
		n.Output = append(n.Output, plan.ItemColumns(own.items)...)
		row := append(columnExprs(keys), tagValue(i))
		for _, c := range x.copies {
			for _, item := range c.items {
				if c != own {
					item.Expr = plan.Null(item.Expr.Type())
				}
				row = append(row, item.Expr)
			}
		}
		n.Rows = append(n.Rows, row)
	}
	return n
}
