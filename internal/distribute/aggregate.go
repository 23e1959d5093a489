package distribute

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// cutAggregate has each task aggregate its own rows, and then merges their partial states.
func (c *cutter) cutAggregate(original plan.Node, n *plan.Aggregate, d demand) piece {
	below := demand{need: plan.ColumnSet{}.Add(plan.Exprs(n)...), filters: throughItems(d.filters, n.Groups)}
	p := c.cut(n.Input, below)
	if !p.spread {
		return p.under(n)
	}
	keys := make([]plan.Expr, len(n.Groups))
	for i, group := range n.Groups {
		keys[i] = group.Expr
	}
	p = c.filtered(p, n.Input, below)
	if !p.groups(keys) && p.interleaved && slices.ContainsFunc(n.Aggregates, isOrderSensitive) { // states would merge out of order
		if below.filters = nil; len(keys) == 0 {
			return c.single(p, n.Input, below).under(n)
		}
		p, _ = c.shuffle(p, below, keys)
	}
	if p.groups(keys) {
		return piece{node: p.under(n).node, spread: true, hashed: p.hashedAs(n.Groups)}
	}
	partial, final := c.steps(n)
	p = p.under(partial)
	if traffic := c.Rows(original) * width(partial.Columns()) * float64(c.tasks); len(keys) == 0 || c.isFew(traffic) {
		p = c.gather(p, demand{})
		p.traffic = traffic
		return p.under(final)
	}
	for i, group := range partial.Groups {
		keys[i] = group.Column
	}
	p, _ = c.shuffle(p, demand{}, keys)
	p.hashed = p.hashedAs(final.Groups)
	return p.under(final)
}

// isFew reports whether the coordinator gets through so many bytes sooner than a further stage would.
func (c *cutter) isFew(bytes float64) bool {
	return bytes <= resultBytes && bytes*shuffleTime < float64(c.capacity.StageTime)
}

func isOrderSensitive(item plan.Item) bool {
	return item.Expr.(*plan.AggregateCall).Traits.Has(plan.OrderSensitive)
}

func (c *cutter) steps(n *plan.Aggregate) (partial, final *plan.Aggregate) {
	partial = &plan.Aggregate{Input: n.Input, Aggregates: n.Aggregates, Step: plan.PartialAggregate}
	final = &plan.Aggregate{Input: partial, Aggregates: n.Aggregates, Step: plan.FinalAggregate}
	for _, group := range n.Groups {
		key := c.IDs.New(group.Column.Field)
		partial.Groups = append(partial.Groups, plan.Item{Column: key, Expr: group.Expr})
		final.Groups = append(final.Groups, plan.Item{Column: group.Column, Expr: key})
	}
	for _, item := range n.Aggregates {
		// Only exec can give a subquery its value, and the types of a state never depend on that.
		call := plan.Rewrite(item.Expr, func(e plan.Expr) plan.Expr {
			if _, ok := e.(*plan.Subquery); ok {
				return plan.Null(e.Type())
			}
			return e
		})
		accumulator, err := c.Functions.NewAccumulator(call.(*plan.AggregateCall))
		if c.fail(err); err != nil {
			break
		}
		for _, t := range accumulator.StateTypes() {
			partial.State = append(partial.State, c.IDs.New(types.Field{Name: "state", Type: t, Nullable: true}))
		}
	}
	final.State = partial.State
	return partial, final
}

// cutWindow brings each of the window's partitions together.
func (c *cutter) cutWindow(n *plan.Window, d demand) piece {
	below := demand{need: d.need}.reading(plan.Exprs(n)...)
	for _, key := range n.Partition {
		if column, ok := key.(*plan.Column); ok {
			below.filters = append(below.filters, throughItems(d.filters, []plan.Item{{Column: column, Expr: column}})...)
		}
	}
	p := c.cut(n.Input, below)
	switch {
	case !p.spread || len(n.Partition) == 0:
		return c.single(p, n.Input, below).under(n)
	case !p.groups(n.Partition):
		p, _ = c.shuffle(c.filtered(p, n.Input, below), below, n.Partition)
	}
	return piece{node: p.under(n).node, spread: true, hashed: p.hashed}
}
