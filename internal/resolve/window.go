package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

var (
	errWindowWithoutOver = analysis("WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE", "42601", "The window function <funcName> needs an OVER clause.")
	errNoWindowFunction  = analysis("UNSUPPORTED_EXPR_FOR_WINDOW", "42P20", "<sqlExpr> is neither an aggregate nor a window function.")
	errMissingWindow     = analysis("MISSING_WINDOW_SPECIFICATION", "42P20", "No WINDOW clause defines <windowName>.")
	errDistinctWindow    = analysis("DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "0A000", "A window function cannot be DISTINCT: <windowExpr>.")
	errPartitionType     = analysis("EXPRESSION_TYPE_IS_NOT_ORDERABLE", "42822", "Rows cannot be partitioned by <expr>, which is <exprType>.")
	errAliasInWindow     = analysis("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW", "0A000",
		"A window function cannot read the alias <lca> of its own select list: <windowExpr>.")
	errFilterWindow = analysis("INVALID_AGGREGATE_FILTER.CONTAINS_WINDOW_FUNCTION", "42903",
		"The filter <filterExpr> cannot hold the window function <windowExpr>.")
	errWindowFilter      = analysis("_LEGACY_ERROR_TEMP_1030", "", "A window function cannot have a FILTER clause.")
	errWindowInAggregate = analysis("_LEGACY_ERROR_TEMP_1031", "", "An aggregate cannot hold a window function. Compute that in a subquery.")
	errWindowInFilter    = analysis("_LEGACY_ERROR_TEMP_1034", "", "It is not allowed to use window functions inside <clauseName> clause.")
	errRequiredFrame     = analysis("_LEGACY_ERROR_TEMP_1036", "", "The function cannot have the frame <wf>, only <required>.")
	errUnorderedWindow   = analysis("_LEGACY_ERROR_TEMP_1037", "", "Window function <wf> requires window to be ordered: add ORDER BY.")
)

// over adds a call to the select list's windows, and returns the column that
// will hold its result.
func (s *scope) over(e *ast.Over) (value, error) {
	switch {
	case e.Window.Name != "":
		return value{}, errMissingWindow.New("windowName", e.Window.Name, "docroot", "https://spark.apache.org/docs/latest")
	case s.inAggregate:
		return value{}, errWindowInAggregate.New()
	case s.clause == filterClause:
		return value{}, errWindowInFilter.New("clauseName", "WHERE or HAVING")
	}
	defer func(was bool) { s.inWindow = was }(s.inWindow)
	s.inWindow = true
	call, err := s.windowFunction(e.Function)
	if err != nil {
		return value{}, err
	}
	spec, err := s.windowKeys(e.Window)
	if err != nil {
		return value{}, err
	}
	frame, err := s.frameOf(call, spec, e.Window.Frame)
	if err != nil {
		return value{}, err
	}
	label := call.label + " OVER " + spec.label(frame.label)
	switch {
	case e.Function.(*ast.Call).Distinct:
		return value{}, errDistinctWindow.New("windowExpr", quoteExpr(label))
	case s.clause != selectClause:
		return value{}, errUnsupportedExpr.New("invalidExprSqls", quoteExpr(label))
	}
	// Spark computes any other expression below the window, where it may read the outer query.
	if slices.ContainsFunc(append(mapped(call.args, value.expression), plan.Exprs(spec.Window)...), s.isOuterColumn) {
		return value{}, errCorrelatedReference.New("sqlExprs", quoteExpr(label))
	}
	s.list.current.window = label
	result := plan.Rewrite(call.expr, func(e plan.Expr) plan.Expr {
		if call, ok := e.(*plan.AggregateCall); ok {
			return s.addWindow(spec.Window, call, frame.Frame)
		}
		return e
	})
	return value{expr: result, label: label}, nil
}

func (s *scope) isOuterColumn(e plan.Expr) bool {
	_, ok := e.(*plan.Column)
	return ok && s.outer.readBy(e)
}

// windowFunction is what stands before OVER.
type windowFunction struct {
	value
	args     []value
	declared *function.Window // nil for an aggregate
	whole    bool             // it takes no order and no frame
}

func (s *scope) windowFunction(e ast.Expr) (f windowFunction, err error) {
	call, ok := e.(*ast.Call)
	var name string
	if ok && len(call.Name) == 1 {
		name = strings.ToLower(call.Name[0])
		if d, _ := s.findUDF(call.UDF, call.Name, false); d != nil && d.Form == udf.Aggregate && call.Filter == nil {
			f.value, f.args, err = s.bindUDF(d, call)
			return f, err
		} else if d != nil {
			name = ""
		}
	}
	if f.declared = s.Functions.Window(name); f.declared == nil && !s.Functions.IsAggregate(name) {
		if f.value, err = s.value(e); err == nil {
			err = errNoWindowFunction.New("sqlExpr", quoteExpr(f.label))
		}
		return f, err
	}
	if call.Filter != nil {
		return f, errWindowFilter.New()
	}
	if f.args, err = s.aggregateArgs(name, call); err != nil {
		return f, err
	}
	b := s.binding(name, call.Span(), f.args)
	b.Distinct, b.IgnoreNulls = call.Distinct, call.IgnoreNulls
	if b.Order, err = s.withinGroup(call); err != nil {
		return f, err
	}
	f.whole = s.Functions.NeedsWholePartition(b)
	f.expr, f.label, err = s.Functions.Bind(b)
	return f, err
}

// withoutOver words the error for a window function that is called like any other.
func (s *scope) withoutOver(e *ast.Call) error {
	v, err := s.windowFunction(e)
	return cmp.Or[error](err, errWindowWithoutOver.New("funcName", quoteExpr(v.label)))
}

// windowSpec is a window's keys, and the clauses that print them.
type windowSpec struct {
	*plan.Window
	clauses []string
}

func (w windowSpec) label(frame string) string {
	return "(" + strings.Join(append(slices.Clip(w.clauses), frame), " ") + ")"
}

func (s *scope) windowKeys(w ast.Window) (windowSpec, error) {
	spec := windowSpec{Window: &plan.Window{}}
	partition, err := s.values(w.PartitionBy)
	if err != nil {
		return spec, err
	}
	for _, v := range partition {
		if t := v.expr.Type(); !coerce.Orderable(t) && t.Kind != types.KindCalendarInterval {
			return spec, errPartitionType.New("expr", quoteExpr(v.label), "exprType", types.QuoteType(t))
		}
		spec.Partition = append(spec.Partition, v.expr)
	}
	var order []string
	for _, key := range w.OrderBy {
		v, err := s.value(key.Expr)
		if err != nil {
			return spec, err
		}
		resolved, err := sortKey(key, v)
		if err != nil {
			return spec, err
		}
		spec.Order, order = append(spec.Order, resolved), append(order, v.label+direction(key))
	}
	if len(partition) > 0 {
		spec.clauses = append(spec.clauses, "PARTITION BY "+strings.Join(mapped(partition, value.printed), ", "))
	}
	if len(order) > 0 {
		spec.clauses = append(spec.clauses, "ORDER BY "+strings.Join(order, ", "))
	}
	return spec, nil
}

// addWindow puts a call in the first window that sorts as spec does, and lies
// above every window whose results it reads.
func (s *scope) addWindow(spec *plan.Window, call *plan.AggregateCall, frame plan.Frame) *plan.Column {
	added := plan.WindowCall{Column: s.IDs.Define(call.Name, call).Column, Call: call, Frame: frame}
	reads := plan.ColumnSet{}.Add(call).Add(plan.Exprs(spec)...)
	var home *plan.Window
	for _, w := range slices.Backward(s.windows) {
		if slices.ContainsFunc(w.Calls, func(c plan.WindowCall) bool { return reads[c.Column.ID] }) {
			break
		}
		if w.SortsLike(spec) {
			home = w
		}
	}
	if home == nil {
		home = &plan.Window{Partition: spec.Partition, Order: spec.Order}
		s.windows = append(s.windows, home)
	}
	home.Calls = append(home.Calls, added)
	return added.Column
}

// windowed returns input under the scope's windows.
func (s *scope) windowed(input *relation) *relation {
	for _, w := range s.windows {
		w.Input = input.node
		input = input.wrappedIn(w)
	}
	return input
}
