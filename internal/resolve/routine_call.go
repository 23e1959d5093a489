package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errRoutineIsTable  = analysis("NOT_A_SCALAR_FUNCTION", "42887", "<functionName> is a table function. Call it in FROM.")
	errRoutineIsScalar = analysis("NOT_A_TABLE_FUNCTION", "42887", "<functionName> is a scalar function. Call it outside FROM.")
	errRoutinePlace    = analysis("UNSUPPORTED_SQL_UDF_USAGE", "0A000", "The SQL function <functionName> cannot be called in <nodeName>.")
)

// findRoutine tries temporary functions, then built-in ones, for which it returns nil, then stored ones.
func (r *resolver) findRoutine(name []string, table bool) (*Routine, error) {
	if r.Routines == nil {
		return nil, nil
	}
	if short := strings.ToLower(name[0]); len(name) == 1 {
		if f := r.Routines.TemporaryRoutine(short, table); f != nil && !r.view.stored {
			if r.view.storing != "" {
				return nil, r.view.temporaryInStored("FUNCTION", name)
			}
			return f, nil
		}
		if !table && r.Functions.Has(short) || table && (short == "range" || r.Functions.IsGenerator(short)) {
			return nil, nil
		}
	}
	f, err := r.Routines.StoredRoutine(r.ctx, r.view.database, name)
	if f == nil && err == nil && len(name) == 1 && !r.view.stored {
		f = r.Routines.TemporaryRoutine(strings.ToLower(name[0]), !table)
	}
	switch {
	case f == nil || f.Table == table:
		return f, err
	case table:
		return nil, errRoutineIsScalar.New("functionName", types.QuoteName(f.Name...))
	}
	return nil, errRoutineIsTable.New("functionName", types.QuoteName(f.Name...))
}

// routineArgument is the value of a parameter in one call.
type routineArgument struct {
	plan.Item                           // the column stands for it in the body
	again     func() (plan.Expr, error) // resolves it afresh, as a plan may hold a subquery only once
}

// routineArguments returns a value for each parameter, and the labels of those that the call gives.
func (s *scope) routineArguments(f *Routine, inner *resolver, written []ast.Expr, span sqlerr.Span) (args []routineArgument, labels []string, err error) {
	given, err := s.arrangeRoutineArguments(f, written)
	if err != nil {
		return nil, nil, err
	}
	for i, parameter := range f.Parameters {
		var label string
		arg := routineArgument{again: func() (plan.Expr, error) {
			if given[i] == nil {
				return inner.parameterDefault(f, parameter)
			}
			v, err := s.value(given[i])
			if label = v.label; err != nil {
				return nil, err
			}
			return s.convert(v.expr, parameter.Type, span)
		}}
		if arg.Expr, err = arg.again(); err != nil {
			return nil, nil, err
		}
		arg.Column = s.IDs.New(types.Field{Name: parameter.Name, Type: parameter.Type, Nullable: arg.Expr.Nullable()})
		if args = append(args, arg); given[i] != nil {
			labels = append(labels, label)
		}
	}
	return args, labels, nil
}

// arrangeRoutineArguments returns each parameter's argument, or nil for its default.
func (s *scope) arrangeRoutineArguments(f *Routine, written []ast.Expr) ([]ast.Expr, error) {
	slots := mapped(f.Parameters, func(p types.Field) function.Slot {
		_, optional := p.Meta(types.DefaultKey)
		return function.Slot{Name: p.Name, Optional: optional}
	})
	keywords, values := make([]string, len(written)), slices.Clone(written)
	for i, e := range written {
		if named, ok := e.(*ast.NamedArgument); ok {
			keywords[i], values[i] = named.Name, named.Value
		}
	}
	positional := strings.Join(keywords, "") == ""
	if positional && (len(written) > len(slots) || len(written) < len(slots) && !slots[len(written)].Optional) {
		return nil, function.ErrArgumentCount.New("functionName", types.QuoteName(f.Name...), "expectedNum", strconv.Itoa(len(slots)), "actualNum", strconv.Itoa(len(written)))
	}
	positions, err := function.Arrange(strings.Join(f.Name, "."), slots, keywords, s.sameName)
	return mapped(positions, func(at int) ast.Expr {
		if at < 0 {
			return nil
		}
		return values[at]
	}), err
}

func placeholdersOf(args []routineArgument) []*plan.Column {
	return mapped(args, func(a routineArgument) *plan.Column { return a.Column })
}

// routineCall replaces the call of a scalar SQL function with its body.
func (s *scope) routineCall(e *ast.Call) (v value, ok bool, err error) {
	f, err := s.findRoutine(e.Name, false)
	if f == nil {
		return value{}, false, err
	}
	if s.clause == otherClause && s.inputs != nil || s.clause == sortClause && s.aggregation == nil || s.inGenerator {
		return value{}, true, errRoutinePlace.New("functionName", types.QuoteName(f.Name...), "nodeName", "this clause")
	}
	inner, err := s.inside(f)
	if err != nil {
		return value{}, true, err
	}
	args, labels, err := s.routineArguments(f, inner, e.Args, e.Span())
	if err != nil {
		return value{}, true, err
	}
	body, shared, err := inner.scalarBody(f, placeholdersOf(args))
	if err != nil {
		return value{}, true, err
	}
	for _, item := range shared {
		args = append(args, routineArgument{Item: item})
	}
	name := strings.Join(f.Name, ".")
	v.label = name + "(" + strings.Join(labels, ", ") + ")"
	if v.expr, err = s.inline(f, body, args, e.Span()); err != nil {
		return value{}, true, err
	}
	return v, true, refuseModifiers(name, e)
}

// mostInlinedParts bounds an expression in which nested calls repeat their arguments.
const mostInlinedParts = 1 << 18

// inline puts arguments in the place of their columns in a scalar function's body.
func (s *scope) inline(f *Routine, body plan.Expr, args []routineArgument, span sqlerr.Span) (plan.Expr, error) {
	uses, correlated := map[plan.ColumnID]int{}, plan.ColumnSet{}
	count := replacer{func(c *plan.Column, inSubquery bool) plan.Expr {
		uses[c.ID]++
		correlated[c.ID] = correlated[c.ID] || inSubquery
		return c
	}, span}
	count.expr(body, false)
	for _, arg := range args {
		if arg.again == nil {
			count.expr(arg.Expr, false)
		}
	}
	values := &substitution{values: map[plan.ColumnID]*routineArgument{}, used: plan.ColumnSet{}}
	reads := &correlation{scope: s, columns: plan.ColumnSet{}}
	for i := range args {
		arg := &args[i]
		if arg.again == nil {
			arg.Expr = replacer{values.of, span}.expr(arg.Expr, false)
		}
		repeated := uses[arg.Column.ID] > 1 || correlated[arg.Column.ID] // a subquery reads it for each of its rows
		volatile := plan.IsVolatile(arg.Expr)
		nested := correlated[arg.Column.ID] && (plan.HasSubquery(arg.Expr) || s.outer.readBy(arg.Expr))
		if correlated[arg.Column.ID] && plan.NeedsLambda(arg.Expr) {
			return nil, sqlerr.NotImplemented("a lambda's variable as an argument of %s, which has a subquery", types.QuoteName(f.Name...))
		}
		if volatile && (repeated || s.inAggregate) || nested || arg.again == nil {
			if column := s.computeOnce(arg.Item); column != nil {
				arg.Expr = column
			} else if volatile && repeated {
				return nil, sqlerr.NotImplemented("a nondeterministic argument of %s here; compute it in a subquery", types.QuoteName(f.Name...))
			}
		}
		if values.values[arg.Column.ID] = arg; correlated[arg.Column.ID] && !isConstant(arg.Expr) {
			reads.columns.Add(arg.Expr)
			reads.reads = append(reads.reads, arg.Column.Name)
		}
	}
	body = replacer{values.of, span}.expr(body, false)
	if parts := 0; plan.Any(body, func(plan.Expr) bool { parts++; return parts > mostInlinedParts }) {
		return nil, errRoutineDepth.New("functionName", types.QuoteName(f.Name...), "limit", strconv.Itoa(mostInlinedParts)+" parts")
	}
	if s.aggregation != nil {
		s.aggregation.inlined = append(s.aggregation.inlined, span)
	}
	if reads.uses() > 0 {
		if s.subqueries = append(s.subqueries, reads); s.clause == joinClause && plan.Any(body, isScalarSubquery) {
			return nil, errCorrelatedScalarPlace.New("treeNode", sourceText(span))
		}
	}
	return body, values.err
}

func isScalarSubquery(e plan.Expr) bool {
	subquery, ok := e.(*plan.Subquery)
	return ok && subquery.Kind == plan.ScalarSubquery
}

// computeOnce has a value computed below the scope's operator, and returns its column, or nil if it cannot be.
func (s *scope) computeOnce(item plan.Item) *plan.Column {
	if s.shared != nil && !plan.NeedsLambda(item.Expr) {
		*s.shared = append(*s.shared, item)
		return item.Column
	}
	a := s.aggregation
	if len(s.inputs) != 1 || plan.NeedsLambda(item.Expr) || s.clause != selectClause && (s.clause != filterClause || a != nil) || a != nil && a.sets != nil {
		return nil
	}
	input := s.inputs[0]
	known := plan.SetOf(input.node.Columns())
	if plan.Any(item.Expr, func(e plan.Expr) bool {
		column, ok := e.(*plan.Column)
		return ok && !known[column.ID] && !s.outer.readBy(column)
	}) {
		return nil
	}
	project := &plan.Project{Input: input.node, Items: append(plan.PassThrough(input.node.Columns()), item)}
	below := *input
	input.node, input.below, input.project, input.passOn = project, &below, openProject{}, passThrough([]*plan.Project{project})
	if a != nil {
		a.node.Input, a.inputColumns = project, nil
	}
	return item.Column
}

// substitution gives the columns of a function's body their values.
type substitution struct {
	values map[plan.ColumnID]*routineArgument
	used   plan.ColumnSet
	err    error
}

func (s *substitution) of(c *plan.Column, _ bool) plan.Expr {
	arg := s.values[c.ID]
	if arg == nil {
		return c
	}
	if s.used[c.ID] && arg.again != nil && s.err == nil && plan.HasSubquery(arg.Expr) {
		var e plan.Expr
		if e, s.err = arg.again(); s.err == nil {
			return e
		}
	}
	s.used[c.ID] = true
	return arg.Expr
}

// replacer replaces the columns that expressions read, within subqueries too, and places those at span.
type replacer struct {
	replace func(c *plan.Column, inSubquery bool) plan.Expr
	span    sqlerr.Span
}

func (r replacer) expr(e plan.Expr, inSubquery bool) plan.Expr {
	return plan.Rewrite(e, func(e plan.Expr) plan.Expr {
		switch e := e.(type) {
		case *plan.Column:
			return r.replace(e, inSubquery)
		case *plan.Subquery:
			return &plan.Subquery{Kind: e.Kind, Query: r.node(e.Query), Values: e.Values, Span: r.span}
		}
		return e
	})
}

func (r replacer) node(n plan.Node) plan.Node {
	return plan.MapExprs(plan.MapInputs(n, r.node), func(e plan.Expr) plan.Expr { return r.expr(e, true) })
}

// routineTable replaces the call of a SQL table function with its body. It returns nil for any other function.
func (r *resolver) routineTable(n *ast.TableFunction) (*relation, error) {
	f, err := r.findRoutine(n.Name, true)
	if f == nil {
		return nil, err
	}
	inner, err := r.inside(f)
	if err != nil {
		return nil, err
	}
	s := r.emptyScope()
	args, _, err := s.routineArguments(f, inner, n.Args, n.Span())
	if err == nil {
		err = s.refuseAggregates()
	}
	if err != nil {
		return nil, err
	}
	body, err := inner.tableBody(f, placeholdersOf(args))
	if err != nil {
		return nil, err
	}
	values := &substitution{values: map[plan.ColumnID]*routineArgument{}, used: plan.ColumnSet{}}
	var once []plan.Item
	for i, arg := range args {
		if plan.IsVolatile(arg.Expr) || plan.HasSubquery(arg.Expr) {
			once = append(once, arg.Item)
		} else {
			values.values[arg.Column.ID] = &args[i]
		}
	}
	rel := leaf(replacer{values.of, n.Span()}.node(body))
	if once != nil {
		rel.node = &plan.Join{Type: plan.InnerJoin, Left: r.oneRow(once...), Right: rel.node, Lateral: true}
	}
	return rel.qualifiedBy(f.Name[len(f.Name)-1]), nil
}
