package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// filtersLeft reports whether a filter on a join's left columns may be applied to
// its left input instead.
func filtersLeft(t plan.JoinType) bool {
	switch t {
	case plan.InnerJoin, plan.LeftJoin, plan.SemiJoin, plan.AntiJoin, plan.MarkJoin, plan.SingleJoin:
		return true
	default:
		return false
	}
}

// filtersRight is [filtersLeft] for the right.
func filtersRight(t plan.JoinType) bool {
	return t == plan.InnerJoin || t == plan.RightJoin || t == plan.RightSemiJoin || t == plan.RightAntiJoin
}

// dropsUnpairedLeft reports whether a left row with no pair has no effect.
func dropsUnpairedLeft(t plan.JoinType) bool { return t == plan.SemiJoin || filtersRight(t) }

// dropsUnpairedRight is [dropsUnpairedLeft] for the right.
func dropsUnpairedRight(t plan.JoinType) bool { return t == plan.RightSemiJoin || filtersLeft(t) }

// mirror returns the type that gives the same rows with the sides exchanged.
func mirror(t plan.JoinType) (mirrored plan.JoinType, ok bool) {
	if t == plan.MarkJoin || t == plan.SingleJoin {
		return t, false
	}
	return [...]plan.JoinType{
		plan.InnerJoin: plan.InnerJoin, plan.FullJoin: plan.FullJoin,
		plan.LeftJoin: plan.RightJoin, plan.RightJoin: plan.LeftJoin,
		plan.SemiJoin: plan.RightSemiJoin, plan.RightSemiJoin: plan.SemiJoin,
		plan.AntiJoin: plan.RightAntiJoin, plan.RightAntiJoin: plan.AntiJoin,
	}[t], true
}
