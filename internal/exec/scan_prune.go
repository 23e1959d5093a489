package exec

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// sourceFilters restates the scan's steps, as far as it can, for its source to skip data by.
func (s *scan) sourceFilters() []source.Filter {
	var filters []source.Filter
	for _, step := range s.steps {
		if step.keys == nil {
			filters = append(filters, s.restateEach(plan.Conjuncts(step.condition))...)
		} else if low, high, ok := step.keys.Bounds(); ok {
			filters = append(filters, s.bounds(step.columns[0], low, high)...)
		}
	}
	return filters
}

func (s *scan) bounds(column int, low, high int64) []source.Filter {
	var values [2]types.Value
	switch layout := s.columns[column].Type().Layout(); {
	case layout == types.LayoutInt64:
		values = [2]types.Value{low, high}
	case layout == types.LayoutInt32 && low >= math.MinInt32 && high <= math.MaxInt32:
		values = [2]types.Value{int32(low), int32(high)}
	default:
		return nil
	}
	return []source.Filter{
		{Op: source.GreaterOrEqual, Column: s.positions[column], Values: values[:1]},
		{Op: source.LessOrEqual, Column: s.positions[column], Values: values[1:]},
	}
}

// restateEach returns filters for those conditions that have one.
func (s *scan) restateEach(conditions []plan.Expr) []source.Filter {
	var filters []source.Filter
	for _, condition := range conditions {
		if filter, ok := s.restate(condition); ok {
			filters = append(filters, filter)
		}
	}
	return filters
}

var sourceOps = map[plan.CompareOp]source.Op{
	plan.Equal: source.In, plan.NotDistinct: source.In,
	plan.Less: source.Less, plan.LessOrEqual: source.LessOrEqual,
	plan.Greater: source.Greater, plan.GreaterOrEqual: source.GreaterOrEqual,
}

// restate returns a filter that every row passes for which condition is true.
func (s *scan) restate(condition plan.Expr) (source.Filter, bool) {
	switch e := condition.(type) {
	case *plan.And:
		children := s.restateEach(e.Args)
		return source.Filter{Op: source.And, Children: children}, len(children) > 0
	case *plan.Or:
		children := s.restateEach(e.Args)
		return source.Filter{Op: source.Or, Children: children}, len(children) == len(e.Args)
	case *plan.IsNull:
		if e.Negated {
			return s.test(source.IsNotNull, e.Input)
		}
		return s.test(source.IsNull, e.Input)
	case *plan.In:
		return s.test(source.In, e.Input, e.List...)
	case *plan.Compare:
		if _, ok := e.Left.(*plan.Literal); ok {
			e = &plan.Compare{Op: e.Op.Flip(), Left: e.Right, Right: e.Left}
		}
		if op, ok := sourceOps[e.Op]; ok {
			return s.test(op, e.Left, e.Right)
		}
	}
	return source.Filter{}, false
}

// test returns a filter if input is a column and operands are constants that are not null.
func (s *scan) test(op source.Op, input plan.Expr, operands ...plan.Expr) (source.Filter, bool) {
	column, ok := input.(*plan.Column)
	if !ok {
		return source.Filter{}, false
	}
	index := slices.IndexFunc(s.columns, func(c *plan.Column) bool { return c.ID == column.ID })
	filter := source.Filter{Op: op, Column: s.positions[index]}
	for _, operand := range operands {
		literal, ok := operand.(*plan.Literal)
		if !ok || literal.Value == nil {
			return source.Filter{}, false
		}
		filter.Values = append(filter.Values, literal.Value)
	}
	return filter, true
}
