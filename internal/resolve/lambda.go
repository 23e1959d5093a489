package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errLambdaFunction = analysis("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "42K0D",
		"Invalid lambda function call. Only a higher-order function takes a lambda, and <class> is not one.")
	errLambdaPlace = analysis("INVALID_LAMBDA_FUNCTION_CALL.PARAMETER_DOES_NOT_ACCEPT_LAMBDA_FUNCTION", "42K0D",
		"Invalid lambda function call. A lambda stands where a value is needed.")
	errLambdaNames = analysis("INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "42K0D",
		"Invalid lambda function call. The lambda has the duplicate arguments <args>. Rename one, or set <caseSensitiveConfig>.")
	errLambdaSubquery = analysis("UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION", "0A000",
		"Subquery expressions are not supported within higher-order functions.")
)

const variableLabel = "namedlambdavariable()"

func isLambda(e ast.Expr) bool {
	_, ok := e.(*ast.Lambda)
	return ok
}

// callArguments resolves the arguments of a scalar function, but for its
// lambdas, which wait for the function to type their parameters.
func (s *scope) callArguments(name string, exprs []ast.Expr) ([]value, error) {
	f := s.Functions.HigherOrder(name)
	if f == nil {
		if slices.ContainsFunc(exprs, isLambda) {
			return nil, errLambdaFunction.New("class", name)
		}
		return s.arguments(name, exprs)
	}
	args := make([]value, len(exprs))
	for i, e := range exprs {
		if i >= f.First {
			args[i] = s.pendingLambda(e)
			continue
		}
		var err error
		if args[i], err = s.value(e); err != nil {
			return nil, err
		}
		if plan.HasSubquery(args[i].expr) {
			return nil, errLambdaSubquery.New()
		}
	}
	return args, nil
}

func (s *scope) pendingLambda(e ast.Expr) value {
	lambda, ok := e.(*ast.Lambda)
	if !ok {
		lambda = &ast.Lambda{Body: e}
	}
	resolve := func(params []types.Field) (*plan.Lambda, string, error) { return s.lambda(lambda, params) }
	written := append([]string{sourceText(lambda.Body.Span())}, lambda.Params...)
	return value{
		expr:  &function.PendingLambda{Arity: len(lambda.Params), Resolve: resolve},
		label: "lambdafunction(" + strings.Join(written, ", ") + ")",
	}
}

func (s *scope) lambda(e *ast.Lambda, params []types.Field) (*plan.Lambda, string, error) {
	lambda, around := new(plan.Lambda), s.lambdaVariables
	defer func() { s.lambdaVariables = around }()
	for i, name := range e.Params {
		if slices.ContainsFunc(e.Params[:i], func(other string) bool { return s.sameName(name, other) }) {
			return nil, "", errLambdaNames.New("args", strings.Join(mapped(e.Params, types.Quote), ", "),
				"caseSensitiveConfig", `"spark.sql.caseSensitive"`)
		}
		field := types.Field{Name: name, Type: params[i].Type, Nullable: params[i].Nullable}
		lambda.Params = append(lambda.Params, &plan.LambdaVariable{ID: s.IDs.New(field).ID, Field: field})
	}
	s.lambdaVariables = slices.Concat(lambda.Params, around)
	body, err := s.value(e.Body)
	if err != nil {
		return nil, "", err
	}
	if lambda.Body = body.expr; plan.HasSubquery(body.expr) {
		return nil, "", errLambdaSubquery.New()
	}
	return lambda, "lambdafunction(" + body.label + strings.Repeat(", "+variableLabel, len(params)) + ")", nil
}

// lambdaVariable looks for a name among the parameters in view, which hide columns.
func (s *scope) lambdaVariable(n *ast.Name) (v value, found bool, err error) {
	if n.Plan != nil {
		return value{}, false, nil
	}
	for _, variable := range s.lambdaVariables {
		if s.sameName(variable.Name, n.Parts[0]) {
			v, err = s.fields(value{expr: variable, label: variableLabel, name: variable.Name}, n.Parts[1:])
			return v, true, err
		}
	}
	return value{}, false, nil
}
