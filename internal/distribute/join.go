package distribute

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// cutJoin gives every task the whole right side, or else a part of both sides by their keys.
func (c *cutter) cutJoin(original, n *plan.Join, d demand) piece {
	left, right := d.reading(plan.Exprs(n)...), d.reading(plan.Exprs(n)...)
	left.filters, right.filters = splitFilters(n, d.filters)
	right.partitions = false
	// A right row's fate must be known to one task if it shows in the output.
	streams := !slices.Contains([]plan.JoinType{plan.RightJoin, plan.FullJoin, plan.RightSemiJoin, plan.RightAntiJoin}, n.Type)
	build, probe := c.bytes(n.Right, right), c.bytes(n.Left, left)
	suits := c.broadcasts(build, probe)
	switch {
	case streams && (suits || len(n.Keys) == 0 || d.partitions && c.broadcasts(build, c.size(n.Left).read)):
		return c.broadcastJoin(original, n, left, right)
	case len(n.Keys) > 0 && (!d.partitions || build+probe > partitionBytes):
		left.partitions = false
		return c.partitionedJoin(original, n, left, right, suits)
	}
	return c.singleJoin(n, c.cut(n.Left, left), c.cut(n.Right, right), left, right)
}

func joined(n *plan.Join, left, right piece) plan.Node {
	return plan.Edit(n, func(n *plan.Join) { n.Left, n.Right = left.node, right.node })
}

func (c *cutter) singleJoin(n *plan.Join, l, r piece, left, right demand) piece {
	l, r = c.single(l, n.Left, left), c.single(r, n.Right, right)
	return piece{node: joined(n, l, r)}.with(l).with(r)
}

func (c *cutter) broadcastJoin(original, n *plan.Join, left, right demand) piece {
	r := c.everywhere(n.Right, right)
	if r.pinned {
		return c.singleJoin(n, c.cut(n.Left, left), r, left, right)
	}
	left.filters = append(left.filters, keyFilters(original, r.node)...)
	l := c.cut(n.Left, left).with(r)
	l.node = joined(n, l, r)
	return l
}

func (c *cutter) partitionedJoin(original, n *plan.Join, left, right demand, filters bool) piece {
	var leftKeys, rightKeys []plan.Expr
	for _, key := range n.Keys {
		leftKeys, rightKeys = append(leftKeys, key.Left), append(rightKeys, key.Right)
	}
	r := c.cut(n.Right, right)
	if r.pinned || c.isSlight(n.Left) && !r.spread {
		return c.singleJoin(n, c.cut(n.Left, left), r, left, right)
	}
	if filters || !slices.EqualFunc(r.hashed, rightKeys, plan.SameExpr) {
		var s *Stage
		if r, s = c.shuffle(c.filtered(r, n.Right, right), right, rightKeys); filters {
			left.filters = append(left.filters, keyFilters(original, s.read(Exchange{All: true, Merge: true}))...)
		}
	}
	l := c.cut(n.Left, left)
	if l.pinned {
		return c.singleJoin(n, l, r, left, right)
	}
	if !l.spread || !slices.EqualFunc(l.hashed, leftKeys, plan.SameExpr) {
		l, _ = c.shuffle(c.filtered(l, n.Left, left), left, leftKeys)
	}
	p := piece{node: joined(n, l, r), spread: true}
	switch n.Type {
	case plan.FullJoin:
	case plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin:
		p.hashed = rightKeys
	default:
		p.hashed = leftKeys
	}
	return p
}
