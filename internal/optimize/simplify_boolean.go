package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

func simplifyAnd(e *plan.And) plan.Expr {
	terms, verdict := liveTerms(plan.Conjuncts(e), false)
	switch {
	case verdict != nil:
		return verdict
	case slices.Equal(terms, e.Args):
		return e
	}
	return plan.Conjoin(terms)
}

func simplifyOr(e *plan.Or) plan.Expr {
	terms, verdict := liveTerms(disjuncts(e), true)
	if verdict != nil {
		return verdict
	}
	if in := asOneList(terms); in != nil {
		return in
	}
	if factored := factorOr(terms); factored != nil {
		return factored
	}
	if slices.Equal(terms, e.Args) {
		return e
	}
	return plan.Disjoin(terms)
}

// liveTerms returns the terms that matter in an AND, which false decides, or an
// OR, which true does; or else the result, if that is known.
func liveTerms(terms []plan.Expr, decisive bool) (live []plan.Expr, verdict plan.Expr) {
	if slices.ContainsFunc(terms, func(e plan.Expr) bool { return isBool(e, decisive) }) {
		return nil, plan.Bool(decisive)
	}
	live = appendNew(nil, filtered(terms, func(e plan.Expr) bool { return !isBool(e, !decisive) })...)
	if len(live) == 0 {
		return nil, plan.Bool(!decisive)
	}
	return live, nil
}

// asOneList turns a = 1 OR a IN (2, 3) into a IN (1, 2, 3), and returns nil for
// terms of any other form.
func asOneList(terms []plan.Expr) plan.Expr {
	in := &plan.In{}
	for _, term := range terms {
		if c, ok := term.(*plan.Compare); ok && c.Op != plan.Equal || !isTestOfConstants(term) {
			return nil
		}
		args := plan.Args(term)
		if in.Input != nil && !plan.SameExpr(in.Input, args[0]) || args[0].Type().IsNested() {
			return nil
		}
		in.Input, in.List = args[0], append(in.List, args[1:]...)
	}
	if len(terms) < 2 {
		return nil
	}
	return in
}

// isTestOfConstants reports whether e compares its first operand with constants.
func isTestOfConstants(e plan.Expr) bool {
	return (is[*plan.Compare](e) || is[*plan.In](e)) && all(plan.Args(e)[1:], isLiteral)
}

// factorOr turns (a AND b) OR (a AND c) into a AND (b OR c), which frees a join
// key that each branch repeats. It returns nil if the branches share nothing.
func factorOr(terms []plan.Expr) plan.Expr {
	if len(terms) < 2 {
		return nil
	}
	common := plan.Conjuncts(terms[0])
	for _, term := range terms[1:] {
		conjuncts := plan.Conjuncts(term)
		if common = filtered(common, func(e plan.Expr) bool { return containsExpr(conjuncts, e) }); len(common) == 0 {
			return nil
		}
	}
	rest := make([]plan.Expr, len(terms))
	for i, term := range terms {
		_, own := partition(plan.Conjuncts(term), func(e plan.Expr) bool { return containsExpr(common, e) })
		if len(own) == 0 {
			return plan.Conjoin(common)
		}
		rest[i] = plan.Conjoin(own)
	}
	return plan.Conjoin(append(common, plan.Disjoin(rest)))
}

// opposites holds the negation of each comparison; Spark's order is total, NaN included.
var opposites = [...]plan.CompareOp{
	plan.Equal: plan.NotEqual, plan.NotEqual: plan.Equal,
	plan.Less: plan.GreaterOrEqual, plan.GreaterOrEqual: plan.Less,
	plan.Greater: plan.LessOrEqual, plan.LessOrEqual: plan.Greater,
}

// negate returns NOT e, with the negation moved as far in as it goes.
func negate(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Not:
		return e.Input
	case *plan.And:
		return &plan.Or{Args: mapped(e.Args, negate)}
	case *plan.Or:
		return &plan.And{Args: mapped(e.Args, negate)}
	case *plan.IsNull:
		return &plan.IsNull{Input: e.Input, Negated: !e.Negated}
	case *plan.Compare:
		if e.Op != plan.NotDistinct {
			return &plan.Compare{Op: opposites[e.Op], Left: e.Left, Right: e.Right}
		}
	}
	return &plan.Not{Input: e}
}
