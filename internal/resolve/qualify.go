package resolve

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errQualifyWindow    = analysis("QUALIFY_REQUIRES_WINDOW_FUNCTION", "42903", "QUALIFY needs a window function, in its condition or in the select list.")
	errQualifyAggregate = analysis("QUALIFY_AGGREGATE_NOT_ALLOWED", "42903", "QUALIFY cannot hold the aggregate <aggregateExpr>. Give it an alias in the select list.")
)

// qualifyCondition resolves the last item of a select list that has QUALIFY.
func (s *scope) qualifyCondition(e *ast.QualifyCondition) (value, error) {
	s.list.current.qualifies = true
	v, err := s.value(e.Condition)
	switch {
	case err != nil:
		return value{}, err
	case len(s.windows) == 0:
		return value{}, errQualifyWindow.New()
	case v.expr.Type().Kind != types.KindBoolean:
		return value{}, errFilterNotBoolean.New("sqlExpr", quoteExpr(v.label), "filter", quoteExpr(v.label), "type", types.QuoteType(v.expr.Type()))
	}
	return value{expr: v.expr, label: v.label}, nil
}

// qualifying reports whether the scope is within QUALIFY.
func (s *scope) qualifying() bool {
	return s.list != nil && s.list.current != nil && s.list.current.qualifies
}

// spelledOut returns an item as an expression over the select list's input, where a window can read it.
func (l *selectList) spelledOut(item *selected) value {
	v := item.value
	v.expr = plan.Rewrite(v.expr, func(e plan.Expr) plan.Expr {
		if i := slices.IndexFunc(l.items, func(other *selected) bool { return other.shared == e }); i >= 0 {
			return l.spelledOut(l.items[i]).expr
		}
		return e
	})
	return v
}

func (r *resolver) qualify(_ *ast.Qualify, input *relation) (*relation, error) {
	last := len(input.visible) - 1
	result := input.wrappedIn(&plan.Filter{Input: input.node, Condition: input.visible[last].column})
	return result.showing(input.visible[:last:last]), nil
}
