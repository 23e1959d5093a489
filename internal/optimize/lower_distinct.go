package optimize

import (
	"cmp"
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
		return plan.Edit(aggregateCall(item), func(c *plan.AggregateCall) { c.Distinct = c.Distinct && !c.Traits.Has(plan.Idempotent) })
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
	return plan.Edit(call, func(c *plan.AggregateCall) {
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
		if call.Distinct {
			final := overColumns(call, func(arg plan.Expr) plan.Expr {
				return stages.key(x.carry(&rows.shared, &x.shared, onlyIf(call.Filter, arg)))
			})
			if final.Filter = tagged; call.Filter != nil {
				final.Filter = stages.key(x.carry(&rows.own, nil, call.Filter))
			}
			stages.finish(n.Aggregates[i].Column, final, nil)
			continue
		}
		whole := overColumns(call, func(arg plan.Expr) plan.Expr { return x.carry(&rows.own, nil, onlyIf(call.Filter, arg)) })
		if whole.Filter = tagged; call.Filter != nil {
			whole.Filter = x.carry(&rows.own, nil, call.Filter)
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
	// shared holds the arguments of DISTINCT calls, each copy's in turn. With a
	// column for each, the work for a row would be quadratic in the calls.
	shared []*plan.Column
}

// rowCopy is one copy of each row. A column that it has no item for is null.
type rowCopy struct {
	reader      *plan.AggregateCall // the first call that reads it
	own, shared []plan.Item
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

// carry returns the column that holds e among a copy's items. It is one of pool, if there is a pool.
func (x *expansion) carry(items *[]plan.Item, pool *[]*plan.Column, e plan.Expr) plan.Expr {
	if i := slices.IndexFunc(*items, func(item plan.Item) bool { return plan.SameExpr(item.Expr, e) }); i >= 0 {
		return (*items)[i].Column
	}
	pool = cmp.Or(pool, new([]*plan.Column))
	taken := plan.SetOf(plan.ItemColumns(*items))
	i := slices.IndexFunc(*pool, func(c *plan.Column) bool { return !taken[c.ID] && types.Equal(c.Type(), e.Type()) })
	if i < 0 {
		i, *pool = len(*pool), append(*pool, x.IDs.New(types.Field{Name: "argument", Type: e.Type(), Nullable: true}))
	}
	*items = append(*items, plan.Item{Column: (*pool)[i], Expr: e})
	return (*pool)[i]
}

// node returns the Expand, which outputs keys as copied.
func (x *expansion) node(input plan.Node, keys, copied []*plan.Column) plan.Node {
	carried := slices.Clip(x.shared)
	for _, c := range x.copies {
		carried = append(carried, plan.ItemColumns(c.own)...)
	}
	n := &plan.Expand{Input: input, Output: slices.Concat(copied, []*plan.Column{x.tag}, carried)}
	for i, c := range x.copies {
		row, values := append(columnExprs(keys), tagValue(i)), definitions(slices.Concat(c.shared, c.own))
		for _, column := range carried {
			row = append(row, cmp.Or[plan.Expr](values[column.ID], plan.Null(column.Type())))
		}
		n.Rows = append(n.Rows, row)
	}
	return n
}
