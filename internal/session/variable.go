package session

import (
	"context"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func analysis(name, state, template string) sqlerr.Condition {
	return sqlerr.Define(name, state, sqlerr.Analysis, template)
}

var (
	errVariableExists = analysis("VARIABLE_ALREADY_EXISTS", "42723", "The variable <variableName> already exists. Choose another name, or replace it.")
	errVariableAbsent = analysis("VARIABLE_NOT_FOUND", "42883", "The variable <variableName> cannot be found.")
	errDeclaredTwice  = analysis("DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE", "42734", "The statement declares <variableName> twice.")
	errReplaceLocal   = analysis("INVALID_VARIABLE_DECLARATION.REPLACE_LOCAL_VARIABLE", "42K0M", "A block's variable, such as <varName>, cannot be replaced.")
	errQualifiedLocal = analysis("INVALID_VARIABLE_DECLARATION.QUALIFIED_LOCAL_VARIABLE", "42K0M", "A block's variable has a name of one part, unlike <varName>.")
	errDropInScript   = analysis("UNSUPPORTED_FEATURE.SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE", "0A000", "A script drops a variable only through EXECUTE IMMEDIATE.")
	errSetVariable    = analysis("UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET", "0A000", "<variableName> is a variable. Change it with SET VARIABLE.")
	errManyRows       = sqlerr.Define("ROW_SUBQUERY_TOO_MANY_ROWS", "21000", sqlerr.General, "A query that is used as a row returned more than one.")
)

// variableName returns the name under which a session keeps a variable.
func (s *Session) variableName(parts []string) (string, error) {
	if !resolve.IsSessionQualifier(parts[:len(parts)-1]) {
		return "", resolve.ErrNoVariable.New("variableName", types.QuoteName(parts...), "searchPath", "`system`.`session`")
	}
	return s.Settings().NameKey(parts[len(parts)-1]), nil
}

func (s *Session) declare(ctx context.Context, d *ast.Declare) (err error) {
	in, owner := &s.variables, []string{"system", "session"}
	if locals := resolve.Locals(ctx); locals != nil {
		in, owner = locals, []string{locals.Label}
	}
	var names []string
	for _, parts := range d.Names {
		name, err := s.variableName(parts)
		switch _, exists := in.Get(name); {
		case in != &s.variables && d.Replace:
			return errReplaceLocal.New("varName", types.QuoteName(parts...))
		case in != &s.variables && len(parts) > 1:
			return errQualifiedLocal.New("varName", types.QuoteName(parts...))
		case err != nil:
			return err
		case slices.Contains(names, name):
			return errDeclaredTwice.New("variableName", types.QuoteName(append(owner, name)...))
		case exists && !d.Replace:
			return errVariableExists.New("variableName", types.QuoteName(append(owner, name)...))
		}
		names = append(names, name)
	}
	q := s.newStages(ctx)
	if q.resolved, err = resolve.InitialValue(ctx, d, q.env); err != nil {
		return err
	}
	row, err := q.row(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		in.Put(resolve.Variable{Name: name, Type: q.schema()[0].Type, Value: row[0], Default: d.Default})
	}
	return nil
}

func (s *Session) assign(ctx context.Context, a *ast.Assign) (err error) {
	q := s.newStages(ctx)
	var targets []resolve.Held
	if q.resolved, targets, err = resolve.Assignment(ctx, a.Names, a.Query, q.env); err != nil {
		return err
	}
	row, err := q.row(ctx)
	if err != nil {
		return err
	}
	for i, target := range targets {
		target.Value = row[i]
		target.In.Put(target.Variable)
	}
	return nil
}

func (s *Session) dropVariable(ctx context.Context, d *ast.DropVariable) error {
	if resolve.Locals(ctx) != nil {
		return errDropInScript.New()
	}
	name, err := s.variableName(d.Name)
	if err == nil && !s.variables.Drop(name) && !d.IfExists {
		err = errVariableAbsent.New("variableName", types.QuoteName("system", "session", name))
	}
	return err
}

// refuseVariable fails if the key of a setting names a variable.
func (s *Session) refuseVariable(key string) error {
	if name, err := s.variableName(strings.Split(key, ".")); err == nil {
		if _, exists := s.variables.Get(name); exists {
			return errSetVariable.New("variableName", types.QuoteName(strings.Split(key, ".")...))
		}
	}
	return nil
}

// row runs a query of at most one row. Without one, its values are null.
func (q *stages) row(ctx context.Context) ([]types.Value, error) {
	if row, err := q.foldedRow(q.resolved); row != nil || err != nil {
		return row, err
	}
	row, rows := make([]types.Value, len(q.resolved.Columns())), 0
	err := q.run(ctx, func(batch *vector.Batch) error {
		if rows += batch.Len; rows > 1 {
			return errManyRows.New()
		}
		for i, column := range batch.Clone().Columns {
			row[i] = column.Value(0)
		}
		return nil
	})
	return row, err
}

// foldedRow evaluates projections of constants without starting a query, as most
// steps of a loop allow. It returns nil for any other plan.
func (q *stages) foldedRow(n plan.Node) ([]types.Value, error) {
	if values, ok := n.(*plan.Values); ok && len(values.Rows) == 1 && len(values.Output) == 0 {
		return []types.Value{}, nil
	}
	project, ok := n.(*plan.Project)
	if !ok {
		return nil, nil
	}
	below, err := q.foldedRow(project.Input)
	if below == nil {
		return nil, err
	}
	inputs, row := project.Input.Columns(), make([]types.Value, len(project.Items))
	for i, item := range project.Items {
		row[i], ok, err = q.env.Call.Fold(plan.Rewrite(item.Expr, func(e plan.Expr) plan.Expr {
			if column, ok := e.(*plan.Column); ok {
				at := slices.IndexFunc(inputs, func(c *plan.Column) bool { return c.ID == column.ID })
				return &plan.Literal{Value: below[at], Result: column.Type()}
			}
			return e
		}))
		if !ok || err != nil {
			return nil, err
		}
	}
	return row, nil
}
