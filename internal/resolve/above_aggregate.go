package resolve

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// aboveGroups is the generators and windows in an aggregation's select list.
// HAVING filters the groups before they see them.
type aboveGroups struct {
	groups *relation
	input  *plan.Node // of the lowest
}

// finishAboveAggregate computes an aggregation's select list that has generators
// or windows, in two steps: first the items that need neither. All are lifted already.
func (s *scope) finishAboveAggregate() (*relation, error) {
	a := s.aggregation
	if err := s.liftOperators(); err != nil {
		return nil, err
	}
	plain := slices.DeleteFunc(slices.Clone(s.list.items), func(item *selected) bool { return item.window != "" || item.generated })
	groups := s.compute(a.node, plain, nil)
	groups.inputs, groups.aggregation = s.inputs, a
	for _, column := range a.node.Columns() {
		if _, err := groups.carry(column); err != nil {
			return nil, err
		}
	}
	for i, item := range plain {
		computed := groups.visible[i]
		*item = selected{value: columnValue(computed, computed.name())}
	}
	input := s.windowed(s.generating(groups))
	result := s.compute(input.node, s.list.items, nil)
	result.inputs, result.below = []*relation{input}, input
	if len(s.generators) > 0 {
		result.above = &aboveGroups{groups, &s.generators[0].Input}
	} else {
		result.above = &aboveGroups{groups, &s.windows[0].Input}
	}
	return result, nil
}

// liftOperators makes the generators and windows read the aggregation's output.
func (s *scope) liftOperators() (failure error) {
	lift := func(e plan.Expr) plan.Expr {
		lifted, err := s.aggregation.lift(e)
		failure = cmp.Or(failure, err)
		return cmp.Or(lifted, e)
	}
	for _, node := range s.generators {
		node.List = lift(node.List)
		for _, column := range node.Output { // grouping sets put nulls in array(key), whatever its type says
			column.Field.Nullable = column.Nullable() || s.aggregation.sets != nil
		}
	}
	for _, w := range s.windows {
		*w = *plan.MapExprs(w, lift).(*plan.Window)
		for _, c := range w.Calls { // grouping sets make keys nullable, and lag passes that on
			c.Column.Field.Nullable = c.Column.Nullable() || s.Functions.Window(c.Call.Name) != nil && plan.AnyNullable(c.Call.Args...)
		}
	}
	return s.aggregation.explain(failure)
}
