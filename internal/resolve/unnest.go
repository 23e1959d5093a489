package resolve

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errJSONTableColumn = sqlerr.Define("INVALID_SQL_SYNTAX.DUPLICATE_JSON_TABLE_COLUMN", "42000", sqlerr.Parse, "JSON_TABLE has two columns called <columnName>.")

// unnest gives a row for each position of the longest array.
func (r *resolver) unnest(n *ast.Unnest) (*relation, error) {
	s := r.emptyScope()
	s.inGenerator = true
	arrays, err := s.values(n.Arrays)
	if err = cmp.Or(err, s.refuseAggregates()); err != nil {
		return nil, err
	}
	node := &plan.Unnest{Input: &plan.Values{Rows: [][]plan.Expr{{}}}, Numbered: true, Inline: len(arrays) > 1}
	node.Output = []*plan.Column{r.IDs.New(types.Field{Name: "pos", Type: types.Int})}
	for i, v := range arrays {
		t := v.expr.Type()
		if t.Kind != types.KindArray {
			return nil, function.ErrUnexpectedType.New("sqlExpr", quoteExpr(sourceText(n.Span())), "paramIndex", function.Ordinal(i),
				"requiredType", `"ARRAY"`, "inputSql", quoteExpr(v.label), "inputType", types.QuoteType(t))
		}
		field := types.Field{Name: "col", Type: t.Elem, Nullable: t.ContainsNull || node.Inline}
		if node.List = v.expr; node.Inline {
			field.Name += strconv.Itoa(i)
			arrays[i] = value{expr: &plan.Coalesce{Args: []plan.Expr{v.expr, &plan.Literal{Value: []types.Value{}, Result: t}}}}
		}
		node.Output = append(node.Output, r.IDs.New(field))
	}
	if node.Inline {
		zipped, err := r.apply("arrays_zip", n.Span(), arrays...)
		if err != nil {
			return nil, err
		}
		node.List = zipped.expr
	}
	rel := leaf(node)
	shown := attributeValues(rel.visible[1:])
	if n.Ordinality {
		ordinality, err := r.ordinality(node)
		if err != nil {
			return nil, err
		}
		shown = append(shown, value{expr: ordinality, name: "ordinality"})
	}
	return r.computeValues(rel, shown), nil
}

// ordinality numbers a list's elements from 1.
func (r *resolver) ordinality(numbered *plan.Unnest) (plan.Expr, error) {
	return r.Functions.Call(r.Call, "+", coerce.To(r.settings(), numbered.Output[0], types.Long), &plan.Literal{Value: int64(1), Result: types.Long})
}

func (r *resolver) jsonTable(n *ast.JSONTable) (*relation, error) {
	s := r.emptyScope()
	text, err := s.value(n.Text)
	if err = cmp.Or(err, s.refuseAggregates()); err != nil {
		return nil, err
	}
	args, seen := []plan.Expr{text.expr, r.literal(n.RowPath, types.String).expr, plan.Bool(n.Raises)}, map[string]bool{}
	for _, c := range n.Columns {
		if seen[r.nameKey(c.Name)] {
			return nil, errJSONTableColumn.New("columnName", types.Quote(c.Name))
		}
		seen[r.nameKey(c.Name)] = true
		args = append(args, r.literal(cmp.Or(c.Path, "$"), types.String).expr, plan.Bool(c.Exists || c.Type == nil))
	}
	node := &plan.Unnest{Input: &plan.Values{Rows: [][]plan.Expr{{}}}, Numbered: true, Inline: true}
	if node.List, err = r.Functions.Call(r.Call, "json_table_rows", args...); err != nil {
		return nil, err
	}
	node.Output = mapped(slices.Concat([]types.Field{{Name: "pos", Type: types.Int}}, node.List.Type().Elem.Fields), r.IDs.New)
	shown := make([]value, len(n.Columns))
	for i, c := range n.Columns {
		if shown[i].name = c.Name; c.Type == nil {
			shown[i].expr, err = r.ordinality(node)
		} else {
			shown[i].expr, err = cast.New(node.Output[i+1], c.Type.WithoutLengths(), coerce.Mode(r.settings()), r.settings(), n.Span())
		}
		if err != nil {
			return nil, err
		}
	}
	return r.computeValues(leaf(node), shown), nil
}
