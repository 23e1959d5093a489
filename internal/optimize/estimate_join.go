package optimize

import (
	"maps"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// leastUnpairedShare is the least share of rows that an anti join is guessed to keep.
const leastUnpairedShare = 0.2

// keyDomain guesses how many values the equal sides of a key draw from. A key
// that merely might be unique is taken to refer to the smallest side.
type keyDomain struct{ smallest, largestKnown float64 }

func (d *keyDomain) add(s spread, rows float64) {
	if d.smallest == 0 || s.domain < d.smallest {
		d.smallest = s.domain
	}
	if s.known {
		d.largestKnown = max(d.largestKnown, min(s.domain, rows))
	}
}

func (d *keyDomain) size() float64 { return max(1, d.smallest, d.largestKnown) }

// compositeDomain is the domain of several keys together, given the product and
// the largest of theirs. They are rarely independent: mostly they identify the
// rows of the smaller table.
func compositeDomain(product, largest float64, a, b *estimate) float64 {
	return min(product, max(largest, min(a.scanned, b.scanned)))
}

// estimateJoin returns a join's output, and its cost.
func (o *optimizer) estimateJoin(n *plan.Join) (*estimate, float64) {
	left, right := o.estimate(n.Left), o.estimate(n.Right)
	leftColumns, rightColumns := n.Left.Columns(), n.Right.Columns()
	join := hashJoin{
		Type: n.Type, probeRows: left.rows, buildRows: right.rows,
		probeWidth: widthOf(leftColumns), buildWidth: widthOf(rightColumns),
	}
	keys, rest := splitKeys(n)
	product, largest := 1.0, 1.0
	for _, key := range keys {
		var domain keyDomain
		domain.add(left.of(key.Left), left.rows)
		domain.add(right.of(key.Right), right.rows)
		join.offer(domain.size(), left.of(key.Left).savable)
		product, largest = product*domain.size(), max(largest, domain.size())
	}
	e := &estimate{rows: 1, scanned: max(left.scanned, right.scanned), columns: maps.Clone(right.columns)}
	for id, s := range left.columns {
		s.savable = join.remaining(s.savable)
		e.columns[id] = s
	}
	e.rows = left.rows * right.rows / compositeDomain(product, largest, left, right)
	pairs := e.filter(rest).rows
	join.outputRows = joinRows(n.Type, left.rows, right.rows, pairs)
	e.rows = join.outputRows
	e.addSavable(join.probe(), leftColumns)
	e.addSavable(join.build(), rightColumns)
	return e, join.cost()
}

// joinRows guesses a join's output from its inputs and its matching pairs.
func joinRows(t plan.JoinType, left, right, pairs float64) float64 {
	switch t {
	case plan.InnerJoin:
		return pairs
	case plan.LeftJoin:
		return max(left, pairs)
	case plan.RightJoin:
		return max(right, pairs)
	case plan.FullJoin:
		return max(left, right, pairs)
	case plan.SemiJoin:
		return min(left, pairs)
	case plan.RightSemiJoin:
		return min(right, pairs)
	case plan.AntiJoin:
		return max(left*leastUnpairedShare, left-pairs)
	case plan.RightAntiJoin:
		return max(right*leastUnpairedShare, right-pairs)
	default:
		return left
	}
}
