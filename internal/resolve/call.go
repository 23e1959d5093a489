package resolve

import (
	"errors"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const searchPath = "[`system`.`builtin`, `system`.`session`, `spark_catalog`.`default`]"

func (s *scope) call(e *ast.Call) (value, error) {
	if d, err := s.findUDF(e.UDF, e.Name, false); err != nil {
		return value{}, err
	} else if d != nil {
		return s.udfCall(d, e)
	}
	if v, ok, err := s.routineCall(e); ok || err != nil {
		return v, err
	}
	name, err := functionName(e.Name)
	if err != nil {
		return value{}, err
	}
	switch {
	case name == "range" || name == "sql_keywords": // they stand only in FROM
		return value{}, function.ErrUnknown.New("routineName", types.QuoteName(e.Name...), "searchPath", searchPath)
	case name == "grouping" || name == "grouping_id":
		return s.grouping(name, e)
	case isTimeWindow(name):
		return s.timeWindowColumn(name, e)
	case name == "window_time":
		return s.windowTime(e)
	case fileFunctions[name].absent.Result != nil:
		return s.fileFunction(name, e)
	case s.Functions.Window(name) != nil:
		return value{}, s.withoutOver(e)
	case s.Functions.IsGenerator(name):
		return value{}, s.misplacedGenerator(name)
	case s.Functions.IsAggregate(name):
		return s.aggregateCall(name, e)
	case !s.Functions.Has(name): // reported before any fault in its arguments
		return s.apply(name, e.Span())
	}
	args, err := s.callArguments(name, e.Args)
	if err != nil {
		return value{}, err
	}
	v, err := s.apply(name, e.Span(), args...)
	if err != nil {
		return value{}, err
	}
	if e.Row {
		v.label = rowLabel(v.expr.Type(), args)
	}
	if _, converts := v.expr.(*plan.Cast); converts && len(args) == 1 && args[0].named && v.label == args[0].label {
		v.title = args[0].name // as for CAST
	}
	return v, refuseModifiers(name, e)
}

// refuseModifiers fails for the clauses of a call that only aggregates take.
func refuseModifiers(name string, e *ast.Call) error {
	switch {
	case e.Distinct:
		return unsupportedSyntax(name, "DISTINCT")
	case len(e.WithinGroup) > 0:
		return unsupportedSyntax(name, withinGroupSyntax)
	case e.Filter != nil:
		return unsupportedSyntax(name, "FILTER CLAUSE")
	case e.IgnoreNulls != nil && *e.IgnoreNulls:
		return unsupportedSyntax(name, "IGNORE NULLS")
	}
	return nil
}

func rowLabel(t *types.Type, fields []value) string {
	parts := make([]string, len(fields))
	for i, v := range fields {
		parts[i] = t.Fields[i].Name + ", " + v.label
	}
	return "named_struct(" + strings.Join(parts, ", ") + ")"
}

func unsupportedSyntax(name, syntax string) error {
	return function.ErrSyntax.New("prettyName", types.Quote(name), "syntax", syntax)
}

func functionName(parts []string) (string, error) {
	if len(parts) > 1 {
		return "", function.ErrUnknown.New("routineName", types.QuoteName(parts...),
			"searchPath", searchPath)
	}
	return strings.ToLower(parts[0]), nil
}

func (r *resolver) binding(name string, span sqlerr.Span, args []value) *function.Binding {
	return &function.Binding{
		Env: r.Call, Name: name, Span: span,
		Args:   mapped(args, value.expression),
		Labels: mapped(args, value.printed),
		Names:  mapped(args, func(v value) string { return v.name }),
	}
}

// apply binds a function or an operator to resolved arguments.
func (r *resolver) apply(name string, span sqlerr.Span, args ...value) (value, error) {
	e, label, err := r.Functions.Bind(r.binding(name, span, r.padChars(name, args)))
	return value{expr: e, label: label}, err
}

// aggregateCall hands the call to the aggregation that it belongs to, and
// returns the column that will hold its result.
func (s *scope) aggregateCall(name string, e *ast.Call) (value, error) {
	if s.inAggregate {
		return value{}, errNestedAggregate.New()
	}
	if s.qualifying() && !s.inWindow {
		return value{}, errQualifyAggregate.New("aggregateExpr", quoteExpr(sourceText(e.Span())))
	}
	s.inAggregate = true
	v, err := s.bindAggregate(name, e)
	s.inAggregate = false
	if err != nil {
		return value{}, err
	}
	if s.outer.readBy(v.expr) {
		return s.outerAggregate(v)
	}
	return s.collect(v)
}

func (s *scope) collect(v value) (value, error) {
	s.aggregates = append(s.aggregates, v.label)
	a := s.aggregation
	if a == nil {
		// The clause will fail once it can quote the whole expression.
		return value{expr: s.IDs.Define(v.label, v.expr).Column, label: v.label}, nil
	}
	if s.reach != nil {
		if err := a.checkReadsInput(v); err != nil {
			return value{}, err
		}
	}
	v.expr = plan.Rewrite(v.expr, func(e plan.Expr) plan.Expr {
		if call, ok := e.(*plan.AggregateCall); ok {
			return a.add(call, v.label)
		}
		return e
	})
	return v, nil
}

func (s *scope) bindAggregate(name string, e *ast.Call) (value, error) {
	if d, _ := s.findUDF(e.UDF, e.Name, false); d != nil {
		v, _, err := s.bindUDF(d, e)
		if err == nil && e.Filter != nil {
			err = unsupportedSyntax(name, "FILTER CLAUSE")
		}
		return v, err
	}
	args, err := s.aggregateArgs(name, e)
	if err != nil {
		return value{}, err
	}
	b := s.binding(name, e.Span(), args)
	b.Distinct, b.IgnoreNulls = e.Distinct, e.IgnoreNulls
	if b.Order, err = s.withinGroup(e); err != nil {
		return value{}, err
	}
	bound, label, err := s.Functions.Bind(b)
	if err != nil {
		return value{}, err
	}
	if slices.ContainsFunc(b.Args, plan.IsVolatile) || slices.ContainsFunc(b.Order, func(k function.OrderKey) bool { return plan.IsVolatile(k.Expr) }) {
		return value{}, errVolatileAggregate.New("sqlExpr", quoteExpr(label))
	}
	if e.Filter == nil {
		return value{expr: bound, label: label}, nil
	}
	filter, err := s.aggregateFilter(e.Filter)
	if err != nil {
		return value{}, err
	}
	bound = plan.Rewrite(bound, func(e plan.Expr) plan.Expr {
		call, ok := e.(*plan.AggregateCall)
		if !ok {
			return e
		}
		filtered := *call
		filtered.Filter = plan.Conjoin(append([]plan.Expr{filter.expr}, plan.Conjuncts(call.Filter)...))
		return &filtered
	})
	return value{expr: bound, label: label + " FILTER (WHERE " + filter.label + ")"}, nil
}

func (s *scope) aggregateArgs(name string, e *ast.Call) ([]value, error) {
	if name != "count" || len(e.Args) != 1 {
		return s.arguments(name, e.Args)
	}
	star, ok := e.Args[0].(*ast.Star)
	if !ok || star.Plan != nil || len(star.Except) > 0 || star.Pattern != "" {
		return s.arguments(name, e.Args)
	}
	if len(star.Qualifier) == 0 && !e.Distinct {
		return []value{s.literal(int32(1), types.Int)}, nil
	}
	if len(star.Qualifier) > 0 && len(s.qualified(s.input, star.Qualifier)) > 0 && !s.settings().CountTableStar {
		return nil, errCountTableStar.New("targetString", strings.Join(star.Qualifier, "."))
	}
	return s.arguments(name, e.Args)
}

func (s *scope) aggregateFilter(e ast.Expr) (value, error) {
	filter, err := s.value(e)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok && cause.Name == errNestedAggregate.Name {
		return value{}, errFilterAggregate.New("filterExpr", quoteExpr(sourceText(e.Span())), "aggExpr", quoteExpr(sourceText(cause.Span)))
	}
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok && cause.Name == errWindowInAggregate.Name {
		return value{}, errFilterWindow.New("filterExpr", quoteExpr(sourceText(e.Span())), "windowExpr", quoteExpr(sourceText(cause.Span)))
	}
	switch {
	case err != nil:
		return value{}, err
	case plan.IsVolatile(filter.expr):
		return value{}, errFilterVolatile.New("filterExpr", quoteExpr(filter.label))
	case filter.expr.Type().Kind != types.KindBoolean:
		return value{}, errFilterType.New("filterExpr", quoteExpr(filter.label))
	}
	return filter, nil
}

func sourceText(span sqlerr.Span) string {
	if span.Text == nil {
		return ""
	}
	return (*span.Text)[span.Start:span.End]
}
