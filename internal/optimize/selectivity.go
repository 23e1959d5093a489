package optimize

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// The shares of rows that conditions are guessed to keep, where statistics say nothing.
const (
	equalShare   = 0.02
	rangeShare   = 0.33
	unknownShare = 0.25
	nullShare    = 0.1
	// tailShare is the least for a range, whose column's bounds may be guesses too.
	tailShare = 0.002
)

// filter returns e after conjuncts. Each narrows the column that it alone reads,
// so that two ends of a range are not taken as independent.
func (e *estimate) filter(conjuncts []plan.Expr) *estimate {
	e = e.clone()
	for _, conjunct := range conjuncts {
		share := e.selectivity(conjunct)
		e.rows *= share
		read := plan.ColumnSet{}.Add(conjunct)
		if len(read) != 1 {
			continue
		}
		for id := range read {
			s := e.of(&plan.Column{ID: id})
			if c, ok := conjunct.(*plan.Compare); ok && isColumn(c.Left) {
				s.low, s.high, _ = s.within(c)
			}
			s.domain = max(1, s.domain*share)
			e.columns[id] = s
		}
	}
	return e
}

// within returns the part of s's range that satisfies an inequality with a constant.
func (s spread) within(c *plan.Compare) (low, high float64, ok bool) {
	literal, isConstant := c.Right.(*plan.Literal)
	if !s.bounded || !isConstant {
		return s.low, s.high, false
	}
	at, ok := position(literal.Value)
	if !ok {
		return s.low, s.high, false
	}
	step := stepOf(literal.Result)
	switch c.Op {
	case plan.Less:
		return s.low, min(s.high, at-step), true
	case plan.LessOrEqual:
		return s.low, min(s.high, at), true
	case plan.Greater:
		return max(s.low, at+step), s.high, true
	case plan.GreaterOrEqual:
		return max(s.low, at), s.high, true
	default:
		return s.low, s.high, false
	}
}

// stepOf is the distance between neighbouring values of a type.
func stepOf(t *types.Type) float64 {
	if t.IsFloating() {
		return math.SmallestNonzeroFloat32
	}
	return 1
}

// selectivity guesses the share of e's rows that satisfy a condition.
func (e *estimate) selectivity(condition plan.Expr) float64 {
	switch c := condition.(type) {
	case *plan.And:
		return e.filter(c.Args).rows / max(e.rows, math.SmallestNonzeroFloat32)
	case *plan.Or:
		failing := 1.0
		for _, arg := range c.Args {
			failing *= 1 - e.selectivity(arg)
		}
		return 1 - failing
	case *plan.Not:
		return max(tailShare, 1-e.selectivity(c.Input))
	case *plan.IsNull:
		if c.Negated {
			return 1 - nullShare
		}
		return nullShare
	case *plan.In:
		return min(1, float64(len(c.List))*e.of(c.Input).valueShare())
	case *plan.Compare:
		return e.compareSelectivity(c)
	}
	return unknownShare
}

func (e *estimate) compareSelectivity(c *plan.Compare) float64 {
	s := e.of(c.Left)
	switch c.Op {
	case plan.Equal, plan.NotDistinct:
		return s.valueShare()
	case plan.NotEqual:
		return max(tailShare, 1-s.valueShare())
	default:
		low, high, ok := s.within(c)
		if !ok {
			return rangeShare
		}
		step := stepOf(c.Left.Type())
		if s.high < s.low {
			return 1 // an earlier conjunct has emptied the range, and paid for it
		}
		return max(tailShare, (high-low+step)/(s.high-s.low+step))
	}
}

// valueShare guesses the share of rows that hold one given value.
func (s spread) valueShare() float64 {
	if s.known {
		return 1 / s.domain
	}
	return max(1/s.domain, equalShare)
}

// isPredictable reports whether statistics give a fair guess of a filter's selectivity.
func (e *estimate) isPredictable(filter plan.Expr) bool {
	args := plan.Args(filter)
	if !isTestOfConstants(filter) || !isColumn(args[0]) {
		return false
	}
	s := e.of(args[0])
	if c, ok := filter.(*plan.Compare); ok {
		if _, _, isRange := s.within(c); isRange {
			return true
		}
	}
	return s.bounded && s.known
}
