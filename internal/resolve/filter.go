package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) where(n *ast.Filter, input *relation) (*relation, error) {
	input, err := r.reachingTimeWindow(input, filterClause, n.Condition)
	if err != nil {
		return nil, err
	}
	return r.filter(n.Condition, input, preferOutput)
}

// mostFailedRetries keeps an error under nested HAVING clauses from doubling the work at each.
const mostFailedRetries = 32

// having reads a name as the input's wherever that is valid, and otherwise as
// the select list's.
func (r *resolver) having(n *ast.Having, input *relation) (*relation, error) {
	if above := input.above; above != nil {
		groups, err := r.having(n, above.groups)
		if err != nil {
			return nil, err
		}
		*above.input = groups.node
		return input, nil
	}
	condition := &ast.Cast{Pos: ast.Pos(n.Condition.Span()), Input: n.Condition, To: types.Boolean}
	result, err := r.filter(condition, input, preferInput)
	if err != nil && r.effort.failedRetries < mostFailedRetries {
		if result, err = r.filter(condition, input, preferKeys); err != nil {
			r.effort.failedRetries++
		}
	}
	// Spark puts a projection over a HAVING that needs more than the select list
	// shows, and ORDER BY reaches only plain keys through that.
	if a := input.aggregation; err == nil && a != nil && a.sets == nil {
		result.filtered = !a.hides(result.node.(*plan.Filter).Condition)
	}
	return result, err
}

func (r *resolver) filter(e ast.Expr, input *relation, prefers preference) (*relation, error) {
	s := r.reachingScope(input, filterClause, prefers)
	condition, err := s.reaching(e)
	if err != nil {
		return nil, err
	}
	if t := condition.expr.Type(); t.Kind != types.KindBoolean {
		label := quoteExpr(condition.label)
		return nil, errFilterNotBoolean.New("sqlExpr", label, "filter", label, "type", types.QuoteType(t)).At(e.Span())
	}
	if s.aggregation == nil && len(s.aggregates) > 0 {
		return nil, errWhereCondition.New("condition", quoteExpr(condition.label), "expressionList", strings.Join(s.aggregates, ", ")).At(e.Span())
	}
	if c, ok := condition.expr.(*plan.Cast); ok && c.Input.Type().Kind == types.KindBoolean {
		condition.expr = c.Input
	}
	result := input.wrappedIn(&plan.Filter{Input: input.node, Condition: condition.expr})
	result.filtered = true
	return result, nil
}

// hides reports whether e reads a key or an aggregate call that is no item of the select list.
func (a *aggregation) hides(e plan.Expr) bool {
	if slices.ContainsFunc(a.shown, func(item plan.Expr) bool { return equivalent(item, e) }) {
		return false
	}
	if column, ok := e.(*plan.Column); ok {
		return plan.SetOf(a.node.Columns())[column.ID]
	}
	return slices.ContainsFunc(plan.Args(e), a.hides)
}
