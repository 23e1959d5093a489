package resolve

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// laterTableFunctions is Spark's other functions in FROM.
var laterTableFunctions = []string{"python_worker_logs"}

// A range that does not say how many partitions it has gets one for so many rows.
const (
	rangePartitionRows  = 1 << 22
	mostRangePartitions = 64
)

func (r *resolver) tableFunction(n *ast.TableFunction) (*relation, error) {
	if d, err := r.findUDF(n.UDF, n.Name, true); err != nil {
		return nil, err
	} else if d != nil {
		return r.udfTable(d, n)
	}
	if rel, err := r.routineTable(n); rel != nil || err != nil {
		return rel, err
	}
	switch name := lowerName(n.Name); {
	case name == "collations":
		return r.collations(n)
	case name == "range":
		return r.numberRange(n)
	case name == "sql_keywords":
		return r.sqlKeywords(n)
	case r.Functions.IsGenerator(name):
		return r.generatorTable(n)
	case slices.Contains(laterTableFunctions, name):
		return nil, sqlerr.NotImplemented("the table function %s", name)
	}
	return nil, errTableFunction.New("name", types.QuoteName(n.Name...))
}

func (r *resolver) numberRange(n *ast.TableFunction) (*relation, error) {
	if len(n.Args) < 1 || len(n.Args) > 4 {
		return nil, wrongArgumentCount("range", "[1, 2, 3, 4]", len(n.Args))
	}
	args := [4]int64{2: 1}
	for i, arg := range n.Args {
		var err error
		if args[i], err = r.rangeArgument(arg, i); err != nil {
			return nil, sqlerr.At(err, arg.Span())
		}
	}
	if len(n.Args) == 1 {
		args[0], args[1] = 0, args[0]
	}
	node := &plan.Range{Output: r.IDs.New(types.Field{Name: "id", Type: types.Long}), Start: args[0], End: args[1], Step: args[2], Partitions: int(args[3])}
	if node.Step == 0 || len(n.Args) == 4 && (args[3] < 1 || args[3] > math.MaxInt32) {
		return nil, errFunctionCall.New("funcName", "`range`")
	}
	if node.Partitions > maxPartitions {
		return nil, tooComplex(maxPartitions, "partitions")
	} else if node.Partitions == 0 {
		rows := (float64(node.End) - float64(node.Start)) / float64(node.Step)
		node.Partitions = int(min(max(rows/rangePartitionRows, 1), mostRangePartitions))
	}
	return leaf(node), nil
}

func (r *resolver) rangeArgument(e ast.Expr, position int) (int64, error) {
	switch e.(type) {
	case *ast.NamedArgument, *ast.TableArgument:
		return 0, function.ErrNotConstant.New("funcName", "`range`", "paramName", function.Ordinal(position), "paramType", types.QuoteType(types.Long))
	}
	v, err := r.emptyScope().value(e)
	if err != nil {
		return 0, err
	}
	if !isConstant(v.expr) {
		return 0, function.ErrNotConstant.New("funcName", "`range`", "paramName", function.Ordinal(position), "paramType", types.QuoteType(types.Long))
	}
	t := v.expr.Type()
	if t.IsNumeric() || t.Kind == types.KindString {
		folded, err := r.fold(coerce.To(r.settings(), v.expr, types.Long))
		if number, ok := folded.(int64); ok || err != nil {
			return number, err
		}
	}
	return 0, function.ErrInputType.New("paramIndex", function.Ordinal(position), "functionName", "`range`",
		"requiredType", types.QuoteType(types.Long), "inputSql", quoteExpr(v.label), "inputType", types.QuoteType(t))
}
