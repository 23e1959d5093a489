package distribute

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// rangeStages is how many more stages a sort needs in all tasks than in one.
const rangeStages = 3

// cutSort gives each task a range of the keys to sort.
func (c *cutter) cutSort(n *plan.Sort, d demand) piece {
	below := demand{need: d.need, partitions: n.WithinPartitions}.reading(plan.Exprs(n)...)
	if n.Top == 0 {
		below.filters = d.filters
	}
	p := c.cut(n.Input, below)
	switch {
	case !p.spread || n.WithinPartitions:
		return p.under(n)
	case n.Top > 0:
		return c.single(p.under(n), &plan.Limit{Input: n.Input, Count: n.Top}, below).under(n)
	case c.bytes(n.Input, below)*shuffleTime < rangeStages*float64(c.capacity.StageTime):
		return c.single(p, n.Input, below).under(n)
	case c.size(n).unique:
		p = piece{node: c.stage(below.leaving(p), ByTask).read(Exchange{}), spread: true}
	}
	sample := c.sample(p, n.Keys)
	s := c.stage(below.leaving(p), ByRange, n.Keys...)
	s.Sample = sample
	return piece{node: s.read(Exchange{Merge: true}), spread: true}.under(n)
}

// sample returns a plan that gives every task the same random keys of p, in order. As in
// Spark, the last fragment of p runs once more for them.
func (c *cutter) sample(p piece, keys []plan.SortKey) plan.Node {
	const keysPerTask, most = 100, 50_000
	random, err := c.Functions.Call(c.Call, "rand", &plan.Literal{Value: int64(0), Result: types.Long})
	if c.fail(err); err != nil {
		return nil
	}
	var items []plan.Item
	var order []plan.SortKey
	for _, key := range keys {
		item := c.IDs.Define("key", key.Expr)
		key.Expr = item.Column
		items, order = append(items, item), append(order, key)
	}
	lot := c.IDs.Define("lot", random)
	p.node = &plan.Project{Input: p.node, Items: append(items, lot)}
	draw := &plan.Sort{Input: p.node, Keys: []plan.SortKey{{Expr: lot.Column}}, Top: int64(min(most, keysPerTask*c.tasks))}
	p = c.gather(p.under(draw), demand{}).under(draw).selecting(plan.ItemColumns(items))
	p.node = &plan.Sort{Input: p.node, Keys: order}
	return c.gather(p, demand{}).node
}
