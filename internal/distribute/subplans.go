package distribute

import "github.com/firesteel-sql/firesteel/internal/plan"

// whole returns a piece in which one process computes all of n.
func (c *cutter) whole(n plan.Node) piece {
	p := piece{node: c.withLeaves(n), traffic: c.size(n).read}
	plan.Walk(func(n plan.Node) {
		switch n := n.(type) {
		case *plan.Observe:
			p.pinned = true
		case *plan.Scan:
			_, sent := n.Table.(*Leaf)
			_, staged := n.Table.(*Exchange)
			p.pinned = p.pinned || !sent && !staged
		}
	}, p.node)
	return p
}

// withLeaves makes the scans in and under n ones that a task can run, where it can.
func (c *cutter) withLeaves(n plan.Node) plan.Node {
	switch node := n.(type) {
	case *plan.Scan:
		if scan := c.leaf(node, false, true); scan != nil {
			n = scan
		}
	case *plan.SharedScan:
		if c.size(node).unique && !readsRounds(node) {
			return c.single(c.cutShared(node, demand{}), node, demand{}).node
		}
		if c.uncut[node.Shared] == nil {
			shared := &plan.Shared{Name: node.Shared.Name, Query: c.withLeaves(node.Shared.Query)}
			c.uncut[node.Shared] = shared
		}
		return &plan.SharedScan{Shared: c.uncut[node.Shared], Output: node.Output}
	}
	return plan.MapSubqueries(plan.MapInputs(n, c.withLeaves), func(subquery *plan.Subquery) *plan.Subquery {
		return plan.Edit(subquery, func(s *plan.Subquery) { s.Query = c.withLeaves(s.Query) })
	})
}

// readsRounds reports whether n's rows depend on a recursion around it.
func readsRounds(n plan.Node) (reads bool) {
	plan.Walk(func(below plan.Node) {
		round, ok := below.(*plan.LastRound)
		reads = reads || ok && plan.RoundReaders(round.Loop)(n)
	}, n)
	return reads
}

// everywhere returns a piece that gives all of n's rows in each process that runs it, unless it is pinned.
func (c *cutter) everywhere(n plan.Node, d demand) piece {
	if c.repeats(n, d) {
		if p := c.whole(n); !p.pinned {
			return p
		}
	}
	p := c.cut(n, d)
	if p.pinned {
		return p
	}
	p = c.gather(c.filtered(p, n, d), d)
	p.traffic = c.bytes(n, d)
	return p
}

// scalar is a subquery that any task can run, unless its piece is pinned.
type scalar struct {
	subquery *plan.Subquery
	piece
}

// withScalars returns n with such subqueries, and what they ask of the process that runs it.
func (c *cutter) withScalars(n plan.Node) (_ plan.Node, asked piece) {
	n = plan.MapSubqueries(n, func(subquery *plan.Subquery) *plan.Subquery {
		known, ok := c.scalars[subquery]
		if !ok {
			p := c.everywhere(subquery.Query, demand{}).selecting(subquery.Query.Columns())
			known = scalar{plan.Edit(subquery, func(s *plan.Subquery) { s.Query = p.node }), p}
			c.scalars[subquery] = known
		}
		asked = asked.with(known.piece)
		return known.subquery
	})
	return n, asked
}

type sharedKey struct {
	shared     *plan.Shared
	partitions bool
}

// cutShared makes a stage of a shared subplan, whose rows stay with their tasks.
func (c *cutter) cutShared(n *plan.SharedScan, d demand) piece {
	query := n.Shared.Query
	key := sharedKey{n.Shared, d.partitions || c.size(n).unique}
	p, ok := c.shared[key]
	if !ok {
		if p = c.exactly(query, demand{partitions: key.partitions}); p.pinned {
			p.node = &plan.SharedScan{Shared: &plan.Shared{Name: n.Shared.Name, Query: p.node}}
		} else {
			p.node, p.traffic = c.stage(p, ByTask).read(Exchange{All: !p.spread}), c.bytes(query, demand{})
		}
		c.shared[key] = p
	}
	items := make([]plan.Item, len(n.Output))
	for i, column := range query.Columns() {
		items[i] = plan.Item{Column: n.Output[i], Expr: column}
	}
	p.hashed = p.hashedAs(items)
	switch read := p.node.(type) {
	case *plan.SharedScan:
		p.node = &plan.SharedScan{Shared: read.Shared, Output: n.Output}
	case *plan.Scan:
		p.node = plan.Edit(read, func(read *plan.Scan) { read.Output = n.Output })
	}
	return p
}
