package generator

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errColumnTypes = function.Mismatch("STACK_COLUMN_DIFF_TYPES",
	"Column <columnIndex> is <leftType> in argument <leftParamIndex>, but <rightType> in argument <rightParamIndex>.")

// mostEmptyRows bounds the rows of a stack that no argument reaches.
const mostEmptyRows = 1000

var stack = function.Generator{
	Name:    "stack",
	Doc:     "Deals the values after n into n rows, and fills what is left with NULL.",
	Example: function.Example{SQL: "col0 FROM stack(2, 1, 2, 3)", Want: "1\n3"},
	Args:    function.Args(function.Any, function.Any, function.Repeated(function.Any)),
	Rewrite: stackRows,
}

func stackRows(b *function.Binding) (plan.Unnest, error) {
	n, err := b.PositiveInt(0, "n")
	if err != nil {
		return plan.Unnest{}, err
	}
	values := b.Args[1:]
	if n > len(values)+mostEmptyRows {
		return plan.Unnest{}, sqlerr.NotImplemented("stack with more than %d empty rows", mostEmptyRows)
	}
	fields, err := stackFields(b, (len(values)+n-1)/n)
	if err != nil {
		return plan.Unnest{}, err
	}
	rows := make([]plan.Expr, n)
	for r := range rows {
		var args []plan.Expr
		for c, field := range fields {
			value := plan.Expr(plan.Null(field.Type))
			if i := r*len(fields) + c; i < len(values) {
				value = coerce.To(b.Settings, values[i], field.Type)
			}
			args = append(args, &plan.Literal{Value: field.Name, Result: types.String}, value)
		}
		if rows[r], err = b.Call("named_struct", args...); err != nil {
			return plan.Unnest{}, err
		}
	}
	list, err := b.Call("array", rows...)
	return plan.Unnest{List: list, Inline: true, Outer: true}, err // never empty, but every column is nullable
}

// stackFields gives each column the one type of its values that are not a bare NULL.
func stackFields(b *function.Binding, width int) ([]types.Field, error) {
	fields := make([]types.Field, width)
	for c := range fields {
		t := types.Null
		for i := 1 + c; i < len(b.Args); i += width {
			other := b.Args[i].Type()
			if t.Kind == types.KindNull {
				t = other
			} else if other.Kind != types.KindNull && !types.Equal(t, other) {
				return nil, b.Mismatch(errColumnTypes, "columnIndex", strconv.Itoa(c), "leftParamIndex", strconv.Itoa(c+1),
					"leftType", types.QuoteType(t), "rightParamIndex", strconv.Itoa(i), "rightType", types.QuoteType(other))
			}
		}
		fields[c] = types.Field{Name: "col" + strconv.Itoa(c), Type: t}
	}
	return fields, nil
}
