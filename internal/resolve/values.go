package resolve

import (
	"errors"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/memtable"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (r *resolver) values(n *ast.Values) (*relation, error) {
	width := len(n.Rows[0])
	columns := make([][]plan.Expr, width)
	s := r.emptyScope()
	for i, row := range n.Rows {
		if len(row) != width {
			return nil, inlineWidthError(width, len(row), i)
		}
		for j, cell := range row {
			e, err := s.cell(cell)
			if err != nil {
				return nil, err
			}
			columns[j] = append(columns[j], e)
		}
	}
	schema := make(types.Schema, width)
	batch := &vector.Batch{Len: len(n.Rows), Columns: make([]*vector.Vector, width)}
	for j, cells := range columns {
		var err error
		if schema[j], batch.Columns[j], err = r.inlineColumn("col"+strconv.Itoa(j+1), cells); err != nil {
			return nil, err
		}
	}
	return r.scan(memtable.New(schema, []*vector.Batch{batch})), nil
}

func inlineWidthError(expected, actual, row int) error {
	return errInlineWidth.New("expectedNumCols", strconv.Itoa(expected), "actualNumCols", strconv.Itoa(actual), "rowIndex", strconv.Itoa(row))
}

func (s *scope) cell(e ast.Expr) (plan.Expr, error) {
	switch e := e.(type) {
	case *ast.Literal: // most are, and need no label
		return &plan.Literal{Value: e.Value, Result: e.Type}, nil
	case *ast.Subquery:
		return nil, errSubqueryInValues.New().At(e.Span())
	}
	v, err := s.value(e)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok && cause.Name == errUnresolvedColumnAlone.Name {
		v.label = sourceText(e.Span())
	} else if err != nil || isConstant(v.expr) {
		return v.expr, err
	}
	return nil, errInlineExpression.New("expr", quoteExpr(v.label)).At(e.Span())
}

func (r *resolver) inlineColumn(name string, cells []plan.Expr) (types.Field, *vector.Vector, error) {
	legacy := *r.settings()
	legacy.ANSI = false // VALUES widens by the older rules in either mode
	t, ok := coerce.WiderWithoutStrings(&legacy, coerce.Types(cells)...)
	if !ok {
		return types.Field{}, nil, errInlineTypes.New("colName", types.Quote(name))
	}
	field := types.Field{Name: name, Type: t, Nullable: plan.AnyNullable(cells...)}
	values := make([]types.Value, len(cells))
	for i, cell := range cells {
		var err error
		if values[i], err = r.fold(coerce.To(r.settings(), cell, t)); err != nil {
			return types.Field{}, nil, errInlineFailure.New("sqlExpr", quoteExpr(plan.Format(cell)), "reason", sqlerr.Of(err).Message).Because(err)
		}
		field.Nullable = field.Nullable || values[i] == nil
	}
	return field, vector.Of(t, values...), nil
}
