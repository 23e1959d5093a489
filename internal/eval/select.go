package eval

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// test returns those of some rows of its scope, at least one, that pass. The
// result is its own memory, which only its next call changes.
type test func(rows []uint32) ([]uint32, error)

// test compiles the search for rows where e is want, and so not null.
func (u *unit) test(s *scope, e plan.Expr, want bool) test {
	if column := u.factsOf(e).soleColumn(); column != nil && !u.direct {
		return u.testByDictionary(s, e, want, column)
	}
	switch e := e.(type) {
	case *plan.Not:
		return u.test(s, e.Input, !want)
	case *plan.And:
		if want {
			return every(u.conjuncts(s, u.groupByColumn(operands[*plan.And](nil, e))))
		}
		return some(s, u.tests(s, operands[*plan.And](nil, e), false))
	case *plan.Or:
		if want {
			return some(s, u.tests(s, operands[*plan.Or](nil, e), true))
		}
		return every(u.tests(s, operands[*plan.Or](nil, e), false))
	case *plan.Let:
		return u.truthCheck(s.child(), e).test(want)
	case *plan.In:
		if !isLiteralList(e) {
			return u.truthCheck(s.child(), e).test(want)
		}
	}
	return u.check(s.child(), e).test(want)
}

func (u *unit) tests(s *scope, exprs []plan.Expr, want bool) []test {
	tests := make([]test, len(exprs))
	for i, e := range exprs {
		tests[i] = u.test(s, e, want)
	}
	return tests
}

// conjuncts is tests for true, with two neighbouring bounds on one value fused.
func (u *unit) conjuncts(s *scope, exprs []plan.Expr) []test {
	var tests []test
	for i := 0; i < len(exprs); i++ {
		if i+1 < len(exprs) {
			if c := u.rangeCheck(s, exprs[i], exprs[i+1]); c != nil {
				tests = append(tests, c.test(true))
				i++
				continue
			}
		}
		tests = append(tests, u.test(s, exprs[i], true))
	}
	return tests
}

// groupByColumn moves each conjunct that cannot fail up to an earlier one on
// the same column, so that both are one pass over it or its dictionary.
func (u *unit) groupByColumn(exprs []plan.Expr) []plan.Expr {
	if u.direct {
		return exprs
	}
	var groups [][]plan.Expr
	first := map[plan.ColumnID]int{}
	for _, e := range exprs {
		f := u.factsOf(e)
		if f.volatile {
			clear(first)
		}
		if column := f.soleColumn(); column != nil && !f.canFail {
			if at, ok := first[column.ID]; ok {
				groups[at] = append(groups[at], e)
				continue
			}
			first[column.ID] = len(groups)
		}
		groups = append(groups, []plan.Expr{e})
	}
	exprs = exprs[:0]
	for _, group := range groups {
		exprs = append(exprs, plan.Conjoin(group))
	}
	return exprs
}

func every(tests []test) test {
	return func(rows []uint32) (_ []uint32, err error) {
		for i := 0; i < len(tests) && len(rows) > 0 && err == nil; i++ {
			rows, err = tests[i](rows)
		}
		return rows, err
	}
}

// some gives each test the rows that no earlier one passed.
func some(s *scope, tests []test) test {
	var passed, open []uint64
	var result, rest selection
	return func(rows []uint32) ([]uint32, error) {
		// A set of this size at least is the quickest to look rows up in.
		clear(hot.Resize(&passed, max(vector.Words(s.n), simd.RegisterSetWords)))
		mask, remaining := hot.Resize(&open, vector.Words(len(rows))), rows
		for i := 0; i < len(tests) && len(remaining) > 0; i++ {
			found, err := tests[i](remaining)
			if err != nil {
				return nil, err
			}
			for _, row := range found {
				vector.Bitmap(passed).Set(int(row))
			}
			if len(found) > 0 && i < len(tests)-1 {
				simd.MaskMembers(mask, remaining, passed)
				invert(mask)
				remaining = rest.of(remaining, mask)
			}
		}
		simd.MaskMembers(mask, rows, passed)
		return result.of(rows, mask), nil
	}
}
