package resolve

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/udf"
)

var (
	errUDFInLambda = analysis("UNSUPPORTED_FEATURE.LAMBDA_FUNCTION_WITH_PYTHON_UDF", "0A000",
		"A lambda cannot call the Python UDF <funcName>.")
	errKeywordTwice = analysis("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE", "4274K",
		"The call of <routineName> names <parameterName> twice.")
	errUDFPlace = analysis("INVALID_UDF_EVAL_TYPE", "42883", "<name> was made for applyInPandas, mapInPandas or their kin, and is no column.")
)

// Python is a session's Python, which resolving asks for the schemas that code decides.
type Python interface {
	udf.Runner
	// DataSource returns the one registered under a name, or nil.
	DataSource(name string) *udf.Definition
}

// findUDF returns the Python function that a call carries or names, or nil.
func (r *resolver) findUDF(carried *udf.Definition, name []string, table bool) (*udf.Definition, error) {
	if carried != nil || r.Routines == nil || len(name) != 1 || r.view.stored {
		return carried, nil
	}
	f := r.Routines.TemporaryRoutine(strings.ToLower(name[0]), table)
	switch {
	case f == nil || f.Python == nil:
		return nil, nil
	case r.view.storing != "":
		return nil, r.view.temporaryInStored("FUNCTION", name)
	}
	return f.Python, nil
}

func (s *scope) udfCall(d *udf.Definition, e *ast.Call) (value, error) {
	if d.Form == udf.Aggregate {
		return s.aggregateCall(d.Name, e)
	}
	v, _, err := s.bindUDF(d, e)
	if err == nil && s.lambdaVariables != nil {
		err = errUDFInLambda.New("funcName", quoteExpr(v.label))
	}
	if err != nil {
		return value{}, err
	}
	return v, refuseModifiers(d.Name, e)
}

// bindUDF returns a call of a scalar or an aggregate UDF, and its arguments.
func (s *scope) bindUDF(d *udf.Definition, e *ast.Call) (value, []value, error) {
	switch {
	case d.Form.Replaces():
		return value{}, nil, errUDFPlace.New("name", types.Quote(d.Name))
	case e.Distinct || e.IgnoreNulls != nil || e.WithinGroup != nil:
		return value{}, nil, unsupportedSyntax(d.Name, "DISTINCT, IGNORE NULLS or WITHIN GROUP")
	}
	called, args, err := s.udfArguments(d, e.Args, s.values)
	if err != nil {
		return value{}, nil, err
	}
	labels := mapped(args, value.printed)
	for i, argument := range called.Arguments {
		if argument.Keyword != "" {
			labels[i] = argument.Keyword + " => " + labels[i]
		}
	}
	v := value{label: d.Name + "(" + strings.Join(labels, ", ") + ")"}
	if exprs := mapped(args, value.expression); d.Form == udf.Aggregate {
		v.expr = &plan.AggregateCall{
			Name: d.Name, UDF: called, Args: exprs, Result: d.Result, Null: true, Traits: plan.OrderSensitive | plan.Fallible, Settings: s.settings(),
		}
	} else {
		v.expr = s.scalarUDF(called, exprs)
	}
	return v, args, nil
}

func (r *resolver) scalarUDF(d *udf.Definition, args []plan.Expr) *plan.Call {
	call := &plan.Call{Name: d.Name, UDF: d, Args: args, Result: d.Result, Null: true, Traits: plan.Fallible, Settings: r.settings()}
	if d.Volatile && d.Form != udf.Table { // no two of those are merged, and any may be joined laterally
		call.Traits |= plan.Volatile
	}
	return call
}

// udfArguments resolves a call's arguments, and returns a copy of d that describes them.
func (s *scope) udfArguments(d *udf.Definition, written []ast.Expr, resolve func([]ast.Expr) ([]value, error)) (*udf.Definition, []value, error) {
	called := *d
	keywords, exprs := splitKeywords(written)
	var args []value
	for i, keyword := range keywords {
		if keyword == "" && i > 0 && keywords[i-1] != "" {
			return nil, nil, function.ErrLatePositional.New("routineName", types.Quote(d.Name), "parameterName", types.Quote(keywords[i-1]))
		} else if keyword != "" && slices.Contains(keywords[:i], keyword) {
			return nil, nil, errKeywordTwice.New("routineName", types.Quote(d.Name), "parameterName", types.Quote(keyword))
		}
		values, err := resolve(exprs[i : i+1])
		if err != nil {
			return nil, nil, err
		}
		_, table := exprs[i].(*ast.TableArgument)
		for range values {
			called.Arguments = append(called.Arguments, udf.Argument{Keyword: keyword, Table: table})
		}
		args = append(args, values...)
	}
	return &called, args, nil
}

// rowOf returns values as one struct, by which a UDF learns their names.
func (r *resolver) rowOf(values []value) (plan.Expr, error) {
	var args []plan.Expr
	for i, v := range values {
		name := v.name
		if name == "" {
			name = "col" + strconv.Itoa(i+1)
		}
		args = append(args, &plan.Literal{Value: name, Result: types.String}, v.expr)
	}
	return r.Functions.Call(r.Call, "named_struct", args...)
}

// inGroups returns input a group at a time, and the marker of where each starts.
func (r *resolver) inGroups(input plan.Node, keys []plan.Expr, order []plan.SortKey) (plan.Node, plan.Expr, error) {
	number, err := r.Functions.Call(r.Call, "row_number")
	if err != nil {
		return nil, nil, err
	}
	marker := r.IDs.Define("row_number", number).Column
	calls := []plan.WindowCall{{Column: marker, Call: number.(*plan.AggregateCall)}}
	return &plan.Window{Input: input, Partition: keys, Order: order, Calls: calls}, marker, nil
}
