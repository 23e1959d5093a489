package resolve

import (
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errTransposeIndex = analysis("TRANSPOSE_INVALID_INDEX_COLUMN", "42804", "Invalid index column for TRANSPOSE because: <reason>.")
	errTransposeTypes = analysis("TRANSPOSE_NO_LEAST_COMMON_TYPE", "42K09", "The columns to transpose have no common type: <dt1> and <dt2>.")
	errTransposeRows  = analysis("TRANSPOSE_EXCEED_ROW_LIMIT", "54006",
		"There are more than <maxValues> rows to transpose. If that is intended, raise <config>.")
)

// transpose runs its input, whose rows name the columns.
func (r *resolver) transpose(n *ast.Transpose, input *relation) (*relation, error) {
	index, err := r.transposeIndex(n, input)
	if err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(slices.Clone(input.visible), func(a *attribute) bool { return a.identity == index.identity })
	t := types.String
	for i, a := range others {
		if i == 0 {
			t = a.column.Type()
		}
		common, ok := coerce.Tightest(r.settings(), t, a.column.Type())
		if !ok {
			return nil, errTransposeTypes.New("dt1", types.QuoteType(t), "dt2", types.QuoteType(a.column.Type()))
		}
		t = common
	}
	named := &plan.Filter{Input: input.node, Condition: &plan.IsNull{Input: index.column, Negated: true}}
	sorted, most := &plan.Sort{Input: named, Keys: []plan.SortKey{{Expr: index.column}}}, r.settings().TransposeValues
	source := &plan.Project{Input: &plan.Limit{Input: sorted, Count: most + 1}}
	source.Items = []plan.Item{r.IDs.Define("name", coerce.To(r.settings(), index.column, types.String))}
	result := &plan.Values{Output: []*plan.Column{r.IDs.New(types.Field{Name: "key", Type: types.String})}}
	for _, a := range others {
		source.Items = append(source.Items, r.IDs.Define(a.name(), coerce.To(r.settings(), a.column, t)))
		result.Rows = append(result.Rows, []plan.Expr{textLiteral(a.name())})
	}
	err = r.Run(r.ctx, source, func(b *vector.Batch) error {
		for row := range b.Len {
			name, _ := b.Columns[0].Value(row).(string)
			result.Output = append(result.Output, r.IDs.New(types.Field{Name: name, Type: t, Nullable: true}))
			for i, column := range b.Columns[1:] {
				result.Rows[i] = append(result.Rows[i], &plan.Literal{Value: column.Value(row), Result: t})
			}
		}
		return nil
	})
	if int64(len(result.Output)-1) > most {
		return nil, errTransposeRows.New("maxValues", strconv.FormatInt(most, 10), "config", "spark.sql.transposeMaxValues")
	}
	return leaf(result), err
}

func (r *resolver) transposeIndex(n *ast.Transpose, input *relation) (*attribute, error) {
	var given []ast.Expr
	if n.Index != nil {
		given = append(given, n.Index)
	}
	columns, err := r.columnsOf(input, given)
	switch {
	case err != nil:
		return nil, err
	case len(columns) == 0 || columns[0].source == nil:
		return nil, errTransposeIndex.New("reason", "it must be a column")
	case columns[0].expr.Type().IsNested() || !coerce.Orderable(columns[0].expr.Type()):
		return nil, errTransposeIndex.New("reason", "it must have an atomic type, and not "+types.QuoteType(columns[0].expr.Type()))
	}
	return columns[0].source, nil
}
