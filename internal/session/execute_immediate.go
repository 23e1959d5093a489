package session

import (
	"context"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errTextType = analysis("INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "42K09", "EXECUTE IMMEDIATE takes a string, not <exprType>.")
	errTextNull = analysis("NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "22004", "The statement <varName> of EXECUTE IMMEDIATE is NULL.")
	errIntoKind = analysis("INVALID_STATEMENT_FOR_EXECUTE_INTO", "07501", "INTO takes the row of a query, which <sqlString> is not.")
	errScript   = analysis("SQL_SCRIPT_IN_EXECUTE_IMMEDIATE", "07501", "EXECUTE IMMEDIATE cannot run a script, such as <sqlString>.")
	errArgument = analysis("UNSUPPORTED_EXPR_FOR_PARAMETER", "42K0E", "The value of a parameter cannot hold a subquery: <invalidExprSql>.")
	errAliases  = analysis("EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES", "42701", "Several arguments of USING are called <aliases>.")
	errDepth    = analysis("EXECUTE_IMMEDIATE_TOO_DEEP", "54001", "EXECUTE IMMEDIATE is nested more than <limit> deep.")
)

const maxExecuteDepth = 100

type executeDepthKey struct{}

// prepareImmediate evaluates a statement's text and its parameters, and prepares that statement.
func (s *Session) prepareImmediate(ctx context.Context, e *ast.ExecuteImmediate) (*Prepared, error) {
	depth, _ := ctx.Value(executeDepthKey{}).(int)
	if depth == maxExecuteDepth {
		return nil, errDepth.New("limit", strconv.Itoa(maxExecuteDepth))
	}
	text, err := s.immediateText(ctx, e.Text)
	if err != nil {
		return nil, err
	}
	arguments, err := s.arguments(ctx, e.Using)
	if err != nil {
		return nil, err
	}
	locals := resolve.Locals(ctx)
	// The statement sees no variable of the script around it.
	inner := resolve.WithLocals(context.WithValue(ctx, executeDepthKey{}, depth+1), nil)
	statement, err := s.parse(inner, text, arguments)
	if err != nil {
		return nil, err
	}
	query, isQuery := statement.(*ast.Query)
	switch _, isScript := statement.(*ast.Block); {
	case isScript:
		return nil, errScript.New("sqlString", text)
	case e.Into != nil && !isQuery:
		return nil, errIntoKind.New("sqlString", text)
	case e.Into != nil:
		return action("ExecuteImmediate", func(ctx context.Context) error {
			return s.assign(resolve.WithLocals(ctx, locals), &ast.Assign{Names: e.Into, Query: &ast.Apart{Input: query.Relation}})
		}), nil
	}
	prepared, err := s.prepare(inner, statement)
	if err == nil {
		run := prepared.run
		prepared.run = func(ctx context.Context, consume func(*vector.Batch) error) error {
			return run(resolve.WithLocals(ctx, nil), consume)
		}
	}
	return prepared, err
}

func (s *Session) immediateText(ctx context.Context, e ast.Expr) (string, error) {
	q, err := s.resolve(ctx, selecting(e))
	if err != nil {
		return "", err
	}
	column := q.schema()[0]
	if column.Type.Kind != types.KindString {
		return "", errTextType.New("exprType", types.QuoteType(column.Type))
	}
	row, err := q.row(ctx)
	if err != nil {
		return "", err
	}
	if row[0] == nil {
		return "", errTextNull.New("varName", types.Quote(column.Name))
	}
	return row[0].(string), nil
}

func selecting(e ast.Expr) ast.Relation {
	return &ast.Project{Pos: ast.Pos(e.Span()), Input: &ast.OneRow{}, Items: []ast.Expr{e}}
}

// arguments evaluates USING. Each value has its position, and if it has an alias or is a variable, a name.
func (s *Session) arguments(ctx context.Context, using []ast.Expr) (parser.Context, error) {
	c := parser.Context{Named: map[string]ast.Expr{}}
	for _, e := range using {
		q, err := s.resolve(ctx, selecting(e))
		if err != nil {
			return c, err
		}
		column := q.schema()[0]
		if slices.ContainsFunc(plan.Exprs(q.resolved), plan.HasSubquery) {
			return c, errArgument.New("invalidExprSql", `"`+column.Name+`"`).At(e.Span())
		}
		row, err := q.row(ctx)
		if err != nil {
			return c, err
		}
		value := &ast.Literal{Type: column.Type, Value: row[0]}
		c.Positional = append(c.Positional, value)
		switch e.(type) {
		case *ast.As, *ast.Name:
			if c.Named[column.Name] != nil {
				if _, aliased := e.(*ast.As); aliased {
					return c, errAliases.New("aliases", types.Quote(column.Name))
				}
			}
			c.Named[column.Name] = value
		default:
			c.Unnamed = append(c.Unnamed, `"`+column.Name+`"`)
		}
	}
	return c, nil
}
