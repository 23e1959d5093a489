package distribute

import (
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// piece is a fragment that can still grow upwards.
type piece struct {
	node plan.Node
	// spread says that each task gives a part of the rows. Otherwise one process gives them all.
	spread bool
	// pinned says that this process must be the coordinator.
	pinned bool
	// traffic estimates the bytes that the one process reads.
	traffic float64

	// These describe a piece that is spread.
	wholePartitions bool
	interleaved     bool        // the order of its rows is not that of its tasks
	hashed          []plan.Expr // the keys that its rows were routed by
}

// demand is what the operators above a node want of it.
type demand struct {
	need plan.ColumnSet // nil for every column
	// partitions says that they are seen, so each must lie whole in one task.
	partitions bool
	filters    []keyFilter
}

// of returns the columns that are needed, each once.
func (d demand) of(columns []*plan.Column) (needed []*plan.Column) {
	seen := plan.ColumnSet{}
	for _, column := range columns {
		if (d.need == nil || d.need[column.ID]) && !seen[column.ID] {
			needed, seen[column.ID] = append(needed, column), true
		}
	}
	return needed
}

// reading returns d with the columns of exprs needed too.
func (d demand) reading(exprs ...plan.Expr) demand {
	if d.need != nil {
		d.need = maps.Clone(d.need).Add(exprs...)
	}
	return d
}

// under returns p with an operator of one input on top.
func (p piece) under(n plan.Node) piece {
	p.node = plan.MapInputs(n, func(plan.Node) plan.Node { return p.node })
	return p
}

// with returns a piece that runs in one process, with what another such piece asks of that.
func (p piece) with(other piece) piece {
	p.pinned, p.traffic = p.pinned || other.pinned, p.traffic+other.traffic
	return p
}

// selecting returns p with just the given columns.
func (p piece) selecting(columns []*plan.Column) piece {
	if slices.EqualFunc(p.node.Columns(), columns, func(a, b *plan.Column) bool { return a.ID == b.ID }) {
		return p
	}
	p.node = &plan.Project{Input: p.node, Items: plan.PassThrough(columns)}
	return p
}

// stage ends a piece, whose rows go on by a route.
func (c *cutter) stage(p piece, route Route, keys ...plan.SortKey) *Stage {
	s := &Stage{ID: len(c.stages) + 1, Tasks: 1, Plan: p.node, Route: route, Targets: c.tasks, WholePartitions: p.wholePartitions || !p.spread}
	if p.spread {
		s.Tasks = c.tasks
	}
	if len(keys) > 0 {
		items := plan.PassThrough(p.node.Columns())
		for _, key := range keys {
			item := c.IDs.Define("key", key.Expr)
			key.Expr = item.Column
			items, s.Keys = append(items, item), append(s.Keys, key)
		}
		s.Plan = &plan.Project{Input: p.node, Items: items}
	}
	c.stages = append(c.stages, s)
	return s
}

// Columns returns those that the stage's readers get.
func (s *Stage) Columns() []*plan.Column {
	all := s.Plan.Columns()
	return all[:len(all)-len(s.Keys)]
}

// read returns a scan of the stage's rows.
func (s *Stage) read(how Exchange) *plan.Scan {
	how.Stage = s.ID
	return &plan.Scan{Table: &how, Output: s.Columns(), Positions: positions(len(s.Columns()))}
}

// leaving returns what of a piece is worth sending.
func (d demand) leaving(p piece) piece { return p.selecting(d.of(p.node.Columns())) }

// gather returns a piece that gives the rows of p in any one process.
func (c *cutter) gather(p piece, d demand) piece {
	if d.need != nil {
		p = d.leaving(p)
	}
	return piece{node: c.stage(p, ByTask).read(Exchange{All: true})}
}

// single returns a piece that gives in one process the rows of p, which stands for n.
func (c *cutter) single(p piece, n plan.Node, d demand) piece {
	if !p.spread {
		return p
	}
	p = c.gather(c.filtered(p, n, d), d)
	p.traffic = c.bytes(n, d)
	return p
}

// shuffle returns a piece in which rows with equal keys are in one task.
func (c *cutter) shuffle(p piece, d demand, keys []plan.Expr) (piece, *Stage) {
	order := make([]plan.SortKey, len(keys))
	for i, key := range keys {
		order[i].Expr = key
	}
	s := c.stage(d.reading(keys...).leaving(p), ByHash, order...)
	return piece{node: s.read(Exchange{Merge: true}), spread: true, hashed: keys}, s
}

// groups reports whether rows with equal keys are in one task already.
func (p piece) groups(keys []plan.Expr) bool {
	return len(p.hashed) > 0 && !slices.ContainsFunc(p.hashed, func(hashed plan.Expr) bool {
		return !slices.ContainsFunc(keys, func(key plan.Expr) bool { return plan.SameExpr(key, hashed) })
	})
}

// hashedAs restates the keys that p was routed by as columns of items, if they all are.
func (p piece) hashedAs(items []plan.Item) (keys []plan.Expr) {
	for _, hashed := range p.hashed {
		i := slices.IndexFunc(items, func(item plan.Item) bool { return plan.SameExpr(item.Expr, hashed) })
		if i < 0 {
			return nil
		}
		keys = append(keys, items[i].Column)
	}
	return keys
}
