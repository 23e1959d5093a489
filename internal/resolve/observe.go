package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const badMetric = "INVALID_OBSERVED_METRICS."

var (
	errMetricColumn   = analysis(badMetric+"NON_AGGREGATE_FUNC_ARG_IS_ATTRIBUTE", "42K0E", "The metric <expr> reads a column outside an aggregate function.")
	errMetricVolatile = analysis(badMetric+"NON_AGGREGATE_FUNC_ARG_IS_NON_DETERMINISTIC", "42K0E", "The metric <expr> is not deterministic.")
	errMetricDistinct = analysis(badMetric+"AGGREGATE_EXPRESSION_WITH_DISTINCT_UNSUPPORTED", "42K0E", "The metric <expr> cannot use DISTINCT.")
	errMetricFilter   = analysis(badMetric+"AGGREGATE_EXPRESSION_WITH_FILTER_UNSUPPORTED", "42K0E", "The metric <expr> cannot use FILTER.")
	errMetricNested   = analysis(badMetric+"NESTED_AGGREGATES_UNSUPPORTED", "42K0E", "The metric <expr> nests aggregate functions.")
	errMetricWindow   = analysis(badMetric+"WINDOW_EXPRESSIONS_UNSUPPORTED", "42K0E", "The metric <expr> cannot use a window.")
	errMetricsName    = analysis("DUPLICATED_METRICS_NAME", "42710", "The name <metricName> is given to different observations.")
)

func (r *resolver) observe(n *ast.Observe, input *relation) (*relation, error) {
	if isObserved(input.node, n.Name) {
		return nil, errMetricsName.New("metricName", n.Name)
	}
	s, node := r.selectScope(input), &plan.Observe{Input: input.node, Name: n.Name}
	for _, metric := range n.Metrics {
		s.list.current = &selected{}
		v, err := s.value(metric)
		if err != nil && sqlerr.Of(err).Name == errNestedAggregate.Name {
			return nil, errMetricNested.New("expr", quoteExpr(sourceText(metric.Span())))
		} else if err != nil {
			return nil, err
		}
		if err := s.checkMetric(v); err != nil {
			return nil, err
		}
		node.Metrics = append(node.Metrics, r.IDs.Define(cmp.Or(v.name, v.label), v.expr))
	}
	node.Aggregates = s.aggregation.node.Aggregates
	return input.wrappedIn(node), nil
}

func isObserved(n plan.Node, name string) bool {
	return plan.AnyNode(n, func(n plan.Node) bool {
		observe, ok := n.(*plan.Observe)
		return ok && observe.Name == name
	})
}

func (s *scope) checkMetric(v value) error {
	anyCall := func(match func(*plan.AggregateCall) bool) bool {
		return slices.ContainsFunc(s.aggregation.calls, func(e plan.Expr) bool { return match(e.(*plan.AggregateCall)) })
	}
	switch label := quoteExpr(v.label); {
	case len(s.windows) > 0:
		return errMetricWindow.New("expr", label)
	case plan.IsVolatile(v.expr):
		return errMetricVolatile.New("expr", label)
	case anyCall(func(c *plan.AggregateCall) bool { return c.Distinct }):
		return errMetricDistinct.New("expr", label)
	case slices.ContainsFunc(s.aggregates, func(label string) bool { return strings.Contains(label, ") FILTER (WHERE ") }):
		return errMetricFilter.New("expr", label)
	case plan.HasSubquery(v.expr), plan.Any(v.expr, plan.IsUDFCall), anyCall(func(c *plan.AggregateCall) bool { return c.UDF != nil }):
		return sqlerr.NotImplemented("subqueries, and Python functions outside a built-in aggregate, in the metric %s", label)
	case !plan.SetOf(s.aggregation.node.Columns()).Covers(v.expr):
		return errMetricColumn.New("expr", label)
	}
	return nil
}
