// Package keyfilter says how far down a plan a join may hand the filter of its keys.
//
// Such a filter drops only rows that the join would, but perhaps not all of them. Below an
// aggregate, a window or an outer join that makes rows which the query does not have: a sum
// of part of a group, or a row that has lost its pair. The join drops those too, but an
// expression on the way could fail on them. A filter that has passed one is fragile.
package keyfilter

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// Into returns those of the filters on a node's output that may go on to its input. A fragile
// one must still be kept from the right side of a join, unless that [DropsUnpairedLeft].
func Into[Filter any](n plan.Node, filters []Filter, fragile func(*Filter) *bool) (kept []Filter) {
	if len(filters) == 0 {
		return nil
	}
	_, aggregates := n.(*plan.Aggregate)
	_, windows := n.(*plan.Window)
	fails := slices.ContainsFunc(plan.Exprs(n), func(e plan.Expr) bool { return plan.Any(e, failsOnFewerRows) })
	for _, filter := range filters {
		if was := fragile(&filter); !*was || !aggregates && !windows {
			*was = *was || fails
			kept = append(kept, filter)
		}
	}
	return kept
}

// failsOnFewerRows leaves out what can only overflow, which a part of a group does no sooner than the whole.
func failsOnFewerRows(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Call:
		switch e.Name {
		case "+", "-", "*":
			return false
		case "/":
			if _, ok := e.Args[1].(*plan.Literal); ok {
				return false
			}
		}
		return e.Traits.Has(plan.Fallible)
	case *plan.Cast:
		return e.CanFail && !e.Input.Type().IsNumeric()
	}
	return false
}

// DropsUnpairedLeft reports whether a left row with no pair leaves no trace in a join's output.
func DropsUnpairedLeft(t plan.JoinType) bool {
	switch t {
	case plan.InnerJoin, plan.SemiJoin, plan.RightJoin, plan.RightSemiJoin, plan.RightAntiJoin:
		return true
	}
	return false
}
