package resolve

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

func badRoutine(subclass, template string) sqlerr.Condition {
	return analysis("USER_DEFINED_FUNCTIONS."+subclass, "42601", template)
}

var (
	errRoutineCycle   = analysis("CYCLIC_FUNCTION_REFERENCE", "42887", "A function calls itself: <path>.")
	errRoutineDepth   = analysis("FUNCTION_EXPANSION_TOO_LARGE", "54001", "The call of <functionName> expands to more than <limit>. Compute its arguments in a subquery.")
	errRoutineComplex = badRoutine("CANNOT_CONTAIN_COMPLEX_FUNCTIONS", "Outside a subquery, a scalar function cannot aggregate: <queryText>.")
	errRoutineNoQuery = badRoutine("SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "The table function <name> must return a query.")
	errRoutineWidth   = badRoutine("RETURN_COLUMN_COUNT_MISMATCH", "The query of <name> has <outputSize> columns, and RETURNS has <returnParamSize>.")
	errRoutineNames   = badRoutine("SQL_TABLE_UDF_MISSING_COLUMN_NAMES", "Name each column of <functionName>, in its query or after RETURNS TABLE.")
	errRoutineDefault = badRoutine("NOT_A_VALID_DEFAULT_EXPRESSION", "The default of <parameterName> in <functionName> cannot hold a subquery.")
)

// Routine is a function whose body is SQL. Each call is replaced by that body,
// resolved under the settings and in the database that it was made with.
type Routine struct {
	Name       []string     // of one part if it is temporary
	Parameters types.Schema // with defaults as metadata
	Returns    types.Schema // one column for a scalar
	Table      bool
	Body       string
	Settings   *conf.Settings
	Database   string
	ReadsData  bool

	// Python, if set, stands in for all but Name and Table.
	Python *udf.Definition
}

// Routines finds SQL functions. Its methods return nil if there is none.
type Routines interface {
	TemporaryRoutine(name string, table bool) *Routine
	// StoredRoutine looks a name up from a database, or if that is "", from the current one.
	StoredRoutine(ctx context.Context, database string, name []string) (*Routine, error)
}

// Define checks a new function, and works out what it returns and whether it
// reads data. It reports whether the function is deterministic.
func (f *Routine) Define(ctx context.Context, env *Env) (deterministic bool, err error) {
	f.Settings, f.Database = env.Call.Settings, env.Call.Database
	r := newResolver(ctx, env)
	if r.view.defining = f; len(f.Name) > 1 {
		r.view.storing = types.QuoteName(f.Name[1:]...)
	}
	inner, err := r.inside(f)
	if err != nil {
		return false, err
	}
	for _, parameter := range f.Parameters {
		if _, err := inner.parameterDefault(f, parameter); err != nil {
			return false, err
		}
	}
	parameters := inner.placeholders(f)
	if !f.Table {
		e, shared, err := inner.scalarBody(f, parameters)
		if err == nil && f.Returns == nil {
			f.Returns = types.Schema{{Name: "result", Type: e.Type().AsNullable(), Nullable: true}}
		}
		return err == nil && len(shared) == 0 && !plan.IsVolatile(e), err
	}
	node, err := inner.tableBody(f, parameters)
	if err == nil && f.Returns == nil {
		f.Returns = plan.SchemaOf(node)
	}
	return err == nil && !isVolatile(node), err
}

func (c viewContext) noteRead() {
	if c.defining != nil {
		c.defining.ReadsData = true
	}
}

// mostExpansions bounds the calls in one statement, which multiply as functions call others.
const mostExpansions = 100_000

// inside returns the resolver for a function's body.
func (r *resolver) inside(f *Routine) (*resolver, error) {
	name := strings.Join(f.Name, ".")
	path := append(slices.Clip(r.view.routines), name)
	if slices.Contains(r.view.routines, name) {
		return nil, errRoutineCycle.New("path", strings.Join(path, " -> "))
	}
	inner := r.apart(r.ctx)
	call := *r.Call
	call.Settings = f.Settings
	inner.Call, inner.files = &call, r.files
	inner.view = viewContext{
		path: r.view.path, routines: path, defining: r.view.defining, storing: r.view.storing, expansions: r.view.expansions,
		database: f.Database, stored: len(f.Name) > 1 && f != r.view.defining,
	}
	if inner.view.expansions == nil {
		inner.view.expansions = new(int)
	}
	if *inner.view.expansions++; *inner.view.expansions > mostExpansions {
		return nil, errRoutineDepth.New("functionName", types.QuoteName(f.Name...), "limit", strconv.Itoa(mostExpansions)+" calls")
	}
	if f.ReadsData {
		r.view.noteRead()
	}
	return inner, nil
}

// placeholders returns columns that stand for a function's arguments in its body.
func (r *resolver) placeholders(f *Routine) []*plan.Column {
	return mapped(f.Parameters, func(p types.Field) *plan.Column {
		return r.IDs.New(types.Field{Name: p.Name, Type: p.Type, Nullable: p.Nullable})
	})
}

func (r *resolver) bodyScope(f *Routine, parameters []*plan.Column) *scope {
	s := r.emptyScope()
	s.input.visible = mapped(parameters, func(c *plan.Column) *attribute {
		return &attribute{column: c, identity: c, qualifier: f.Name[len(f.Name)-1:]}
	})
	return s
}

// parameterDefault returns nil for a parameter that has none.
func (r *resolver) parameterDefault(f *Routine, parameter types.Field) (plan.Expr, error) {
	text, ok := parameter.Meta(types.DefaultKey)
	if !ok {
		return nil, nil
	}
	e, err := parser.Expression(r.settings(), text)
	if err != nil {
		return nil, err
	}
	s := r.emptyScope()
	v, err := s.value(e)
	if err == nil {
		err = s.refuseAggregates()
	}
	if err != nil {
		return nil, err
	}
	if len(s.subqueries) > 0 {
		return nil, errRoutineDefault.New("functionName", types.QuoteName(f.Name...), "parameterName", types.Quote(parameter.Name))
	}
	return r.convert(v.expr, parameter.Type, sqlerr.Span{})
}

func (r *resolver) convert(e plan.Expr, to *types.Type, span sqlerr.Span) (plan.Expr, error) {
	if _, literal := e.(*plan.Literal); !literal && types.Equal(e.Type(), to) {
		return e, nil
	}
	return cast.New(e, to, coerce.Mode(r.settings()), r.settings(), span)
}

// scalarBody resolves a scalar function's body, which may read the shared values too.
func (r *resolver) scalarBody(f *Routine, parameters []*plan.Column) (_ plan.Expr, shared []plan.Item, _ error) {
	e, query, err := parser.FunctionBody(r, r.settings(), f.Body)
	if err != nil {
		return nil, nil, err
	}
	s := r.bodyScope(f, parameters)
	s.shared = &shared
	var v value
	if query == nil {
		v, err = s.value(e)
	} else if item := loneItem(query); item != nil {
		v, err = s.value(item)
	}
	if query != nil && (v.expr == nil || len(s.aggregates) > 0) {
		s.aggregates, shared = nil, nil
		v, err = s.value(&ast.Subquery{Pos: ast.Pos(query.Span()), Kind: ast.ScalarSubquery, Query: query})
	}
	switch {
	case len(s.aggregates) > 0:
		return nil, nil, errRoutineComplex.New("queryText", f.Body)
	case err == nil && f.Returns != nil:
		v.expr, err = r.convert(v.expr, f.Returns[0].Type, sqlerr.Span{})
	}
	return v.expr, shared, err
}

// loneItem returns x for SELECT x, and nil for any other query.
func loneItem(query ast.Relation) ast.Expr {
	if project, ok := query.(*ast.Project); ok && len(project.Items) == 1 {
		if _, alone := project.Input.(*ast.OneRow); alone {
			return project.Items[0]
		}
	}
	return nil
}

func (r *resolver) tableBody(f *Routine, parameters []*plan.Column) (plan.Node, error) {
	_, query, err := parser.FunctionBody(r, r.settings(), f.Body)
	if err != nil {
		return nil, err
	}
	if query == nil {
		return nil, errRoutineNoQuery.New("name", f.Name[len(f.Name)-1])
	}
	rel, err := r.bodyScope(f, parameters).enclose().relation(query)
	if err != nil {
		return nil, err
	}
	returns := f.Returns
	if returns == nil {
		if project, ok := query.(*ast.Project); ok && slices.ContainsFunc(project.Items, isUnnamed) {
			return nil, errRoutineNames.New("functionName", types.Quote(f.Name[len(f.Name)-1]))
		}
		returns = mapped(rel.visible, func(a *attribute) types.Field { return types.Field{Name: a.name(), Type: a.column.Type().AsNullable()} })
	}
	if len(returns) != len(rel.visible) {
		return nil, errRoutineWidth.New("name", types.QuoteName(f.Name...), "outputSize", strconv.Itoa(len(rel.visible)), "returnParamSize", strconv.Itoa(len(returns)))
	}
	node := &plan.Project{Input: rel.node}
	for i, column := range returns {
		e, err := r.convert(rel.visible[i].column, column.Type, sqlerr.Span{})
		if err != nil {
			return nil, err
		}
		node.Items = append(node.Items, r.IDs.Define(column.Name, e))
	}
	return node, nil
}

func isUnnamed(item ast.Expr) bool {
	switch item.(type) {
	case *ast.As, *ast.Name, *ast.Spelled, *ast.Star:
		return false
	}
	return true
}
