package optimize

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// mostSearchedRelations bounds the search that tries every order.
const mostSearchedRelations = 12

// joinPlan is one way to join a set of a graph's relations.
type joinPlan struct {
	set               relationSet
	rows, width, cost float64
	savable           []float64 // for each class, as in [spread]

	left, right *joinPlan // nil for one relation
	join        hashJoin
	attached    *relation // the relation that this join attaches, or that this leaf is
}

func (g *joinGraph) leaves() []*joinPlan {
	plans := make([]*joinPlan, len(g.relations))
	for i, r := range g.relations {
		p := &joinPlan{set: 1 << i, rows: r.estimate.rows, width: r.width, savable: make([]float64, len(g.classes))}
		if r.isAttached() {
			p.attached = r
		}
		for k, class := range g.classes {
			for _, m := range class.members {
				if m.needs == p.set {
					p.savable[k] = max(p.savable[k], r.estimate.of(m.expr).savable)
				}
			}
		}
		plans[i] = p
	}
	return plans
}

// awaitsPartner reports whether p is an attached relation that is not joined yet.
func (p *joinPlan) awaitsPartner() bool { return p.left == nil && p.attached != nil }

// pair plans the join of two plans, which gives so many rows. ok is false if
// they may not be joined.
func (g *joinGraph) pair(left, right *joinPlan, rows float64) (p joinPlan, ok bool) {
	p = joinPlan{set: left.set | right.set, rows: rows, width: left.width + right.width, left: left, right: right}
	p.join = hashJoin{probeRows: left.rows, buildRows: right.rows, probeWidth: left.width, buildWidth: right.width, outputRows: rows}
	switch {
	case right.awaitsPartner():
		if p.attached = right.attached; left.awaitsPartner() || !left.set.has(p.attached.needs) {
			return p, false
		}
		p.join.Type = p.attached.joinType
		for _, key := range p.attached.keys {
			p.join.offer(key.domain, left.savable[key.class])
		}
	case left.awaitsPartner():
		if p.attached = left.attached; !right.set.has(p.attached.needs) {
			return p, false
		}
		p.join.Type, _ = mirror(p.attached.joinType)
		for _, key := range p.attached.keys {
			p.join.offer(key.domain, key.savable)
		}
	default:
		for k, class := range g.classes {
			if class.within(left.set) > 0 && class.within(right.set) > 0 {
				p.join.offer(class.domain, left.savable[k])
			}
		}
	}
	if p.attached != nil && p.attached.joinType != plan.LeftJoin {
		p.width -= p.attached.width
	}
	p.cost = left.cost + right.cost + p.join.cost()
	return p, true
}

// isConnected reports whether a join is more than a cross product.
func (g *joinGraph) isConnected(p *joinPlan) bool {
	return p.attached != nil || p.join.keys > 0 ||
		slices.ContainsFunc(g.conditions, func(c condition) bool { return p.completes(c.needs) })
}

// completes reports whether p is the first plan to have all of needs.
func (p *joinPlan) completes(needs relationSet) bool {
	return p.set.has(needs) && (p.left == nil || !p.left.set.has(needs) && !p.right.set.has(needs))
}

// keep completes a plan that has been chosen for its set.
func (g *joinGraph) keep(p joinPlan) *joinPlan {
	p.savable = make([]float64, len(g.classes))
	for k := range g.classes {
		left, right := p.left.savable[k], p.right.savable[k]
		if left > 0 {
			p.savable[k] += p.join.remaining(left) + p.join.probe()
		}
		if right > 0 {
			p.savable[k] += right + p.join.build()
		}
	}
	return &p
}

// searchAll finds the cheapest plan with no cross product, by dynamic
// programming. It returns nil if there is none, or the graph is too large.
func (g *joinGraph) searchAll() *joinPlan {
	if len(g.relations) > mostSearchedRelations {
		return nil
	}
	best := make([]*joinPlan, 1<<len(g.relations))
	for _, leaf := range g.leaves() {
		best[leaf.set] = leaf
	}
	for set := relationSet(1); int(set) < len(best); set++ {
		var cheapest joinPlan
		rows := 0.0
		for part := -set & set; part != set; part = (part - set) & set { // each proper subset, ascending
			left, right := best[part], best[set^part]
			if left == nil || right == nil {
				continue
			}
			if rows == 0 {
				rows = g.rows(set)
			}
			if p, ok := g.pair(left, right, rows); ok && g.isConnected(&p) && (cheapest.left == nil || p.cost < cheapest.cost) {
				cheapest = p
			}
		}
		if cheapest.left != nil {
			best[set] = g.keep(cheapest)
		}
	}
	return best[len(best)-1]
}

// searchGreedily joins, again and again, the two plans with the least output.
func (g *joinGraph) searchGreedily() *joinPlan {
	return g.combine(func(p, best *joinPlan) bool {
		return cmp.Or(cmp.Compare(p.rows, best.rows), cmp.Compare(p.cost, best.cost)) < 0
	})
}

// writtenOrder joins each relation to those before it, but puts off cross products.
func (g *joinGraph) writtenOrder() *joinPlan {
	return g.combine(func(_, _ *joinPlan) bool { return false })
}

// combine joins pairs of plans until one is left. It takes connected pairs first,
// then those that better prefers, and then the earliest.
func (g *joinGraph) combine(better func(p, best *joinPlan) bool) *joinPlan {
	plans := g.leaves()
	for len(plans) > 1 {
		var best joinPlan
		bestConnected := false
		for i, a := range plans {
			for _, b := range plans[i+1:] {
				rows := g.rows(a.set | b.set)
				for _, sides := range [][2]*joinPlan{{a, b}, {b, a}} {
					p, ok := g.pair(sides[0], sides[1], rows)
					if connected := ok && g.isConnected(&p); ok && (best.left == nil || connected && !bestConnected ||
						connected == bestConnected && better(&p, &best)) {
						best, bestConnected = p, connected
					}
				}
			}
		}
		i, j := slices.Index(plans, best.left), slices.Index(plans, best.right)
		plans[min(i, j)] = g.keep(best)
		plans = slices.Delete(plans, max(i, j), max(i, j)+1)
	}
	return plans[0]
}

// build turns a plan into nodes.
func (g *joinGraph) build(p *joinPlan) plan.Node {
	if p.awaitsPartner() {
		return p.attached.node
	}
	conjuncts := g.conjunctsAt(p)
	if p.left == nil {
		return newFilter(g.relations[p.set.first()].node, conjuncts)
	}
	left, right := g.build(p.left), g.build(p.right)
	if p.attached != nil {
		return newFilter(newJoin(p.join.Type, left, right, p.attached.on), conjuncts)
	}
	return newJoin(plan.InnerJoin, left, right, conjuncts)
}

// conjunctsAt returns the conjuncts that p is the first plan to be able to apply.
func (g *joinGraph) conjunctsAt(p *joinPlan) (conjuncts []plan.Expr) {
	for _, class := range g.classes {
		var equals []plan.Expr // one for each side, whose own members are equal already
		for _, side := range []*joinPlan{p.left, p.right} {
			if e := g.representative(class, side); e != nil {
				equals = append(equals, e)
			}
		}
		for _, m := range class.members {
			if p.completes(m.needs) || p.joinsFrom(m.needs) {
				equals = append(equals, m.expr)
			}
		}
		for i := 1; i < len(equals); i++ {
			conjuncts = append(conjuncts, keyCondition(plan.JoinKey{Left: equals[0], Right: equals[i], NullSafe: class.nullSafe}))
		}
	}
	for _, c := range g.conditions {
		if p.completes(c.needs) || p.joinsFrom(c.needs) {
			conjuncts = append(conjuncts, c.expr)
		}
	}
	return conjuncts
}

// joinsFrom reports whether needs is just the relation that p attaches. A conjunct
// on that must wait for the join, which may pad it with nulls.
func (p *joinPlan) joinsFrom(needs relationSet) bool {
	return p.left != nil && (p.left.awaitsPartner() && p.left.set == needs || p.right.awaitsPartner() && p.right.set == needs)
}

// representative returns the member of a class that stands for a side, or nil.
// That of the relation which the side streams is read without a look-up.
func (g *joinGraph) representative(class *keyClass, side *joinPlan) plan.Expr {
	if side == nil || side.awaitsPartner() {
		return nil
	}
	if e := g.representative(class, side.left); e != nil {
		return e
	}
	for _, m := range class.members {
		if side.set.has(m.needs) {
			return m.expr
		}
	}
	return nil
}
