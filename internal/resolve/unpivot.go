package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errUnpivotColumns = analysis("UNPIVOT_REQUIRES_ATTRIBUTES", "42K0A", "With no <empty> given, each <given> of UNPIVOT must be a column, unlike [<expressions>].")
	errUnpivotNothing = analysis("UNPIVOT_REQUIRES_VALUE_COLUMNS", "42K0A", "UNPIVOT needs at least one column that is no id.")
	errUnpivotTypes   = analysis("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "42K09", "The columns to unpivot have no common type: [<types>].")
	errUnpivotWidth   = analysis("UNPIVOT_VALUE_SIZE_MISMATCH", "428C4", "Each set of UNPIVOT needs as many columns as there are names (<names>).")
)

// unpivot unnests a list of the sets, which keeps each input row's sets together.
func (r *resolver) unpivot(n *ast.Unpivot, input *relation) (*relation, error) {
	s := r.scopeOver(input, otherClause)
	ids, sets, err := s.unpivotColumns(n)
	if err = cmp.Or(err, s.refuseAggregates()); err != nil {
		return nil, err
	}
	node := &plan.Unnest{Input: input.node, Inline: true, Output: []*plan.Column{r.IDs.New(types.Field{Name: n.NameColumn, Type: types.String})}}
	var present []plan.Expr
	for i, name := range n.ValueColumns {
		field, err := r.unifyUnpivoted(sets, i)
		if err != nil {
			return nil, err
		}
		field.Name = name
		node.Output = append(node.Output, r.IDs.New(field))
		present = append(present, &plan.IsNull{Input: node.Output[i+1], Negated: true})
	}
	rows := make([]value, len(sets))
	for i, set := range sets {
		name := strings.Join(mapped(set, func(v value) string { return cmp.Or(v.name, v.title, v.label) }), "_")
		if fromSQL(n) && n.Sets[i].Name != nil {
			name = *n.Sets[i].Name
		}
		fields := mapped(set, func(v value) value { return value{expr: v.expr} })
		if rows[i], err = r.apply("struct", n.Span(), slices.Insert(fields, 0, r.literal(name, types.String))...); err != nil {
			return nil, err
		}
	}
	list, err := r.apply("array", n.Span(), rows...)
	if err != nil {
		return nil, err
	}
	node.List = list.expr
	rel := leaf(node)
	shown := append(ids, attributeValues(rel.visible[len(rel.visible)-len(node.Output):])...)
	if n.DropNulls {
		rel.node = &plan.Filter{Input: node, Condition: plan.Disjoin(present)}
	}
	result := r.computeValues(rel, shown)
	result.inputs = s.inputs
	return result, nil
}

func (s *scope) unpivotColumns(n *ast.Unpivot) (ids []value, sets [][]value, err error) {
	if ids, err = s.values(n.IDs); err != nil {
		return nil, nil, err
	}
	for _, set := range n.Sets {
		columns, err := s.values(set.Columns)
		switch {
		case err != nil:
			return nil, nil, err
		case !fromSQL(n): // a star stands for several sets
			sets = slices.AppendSeq(sets, slices.Chunk(columns, 1))
		case len(columns) != len(n.ValueColumns):
			return nil, nil, errUnpivotWidth.New("names", strconv.Itoa(len(n.ValueColumns)))
		default:
			sets = append(sets, columns)
		}
	}
	if n.AllOthers {
		others, err := s.otherColumns(ids, "id", "value")
		if err != nil {
			return nil, nil, err
		}
		sets = slices.Collect(slices.Chunk(others, 1))
	} else if fromSQL(n) {
		ids, err = s.otherColumns(slices.Concat(sets...), "value", "id")
	}
	if len(sets) == 0 {
		err = errUnpivotNothing.New()
	}
	return ids, sets, err
}

// otherColumns returns the input's columns but those given.
func (s *scope) otherColumns(given []value, role, otherRole string) ([]value, error) {
	taken := map[*plan.Column]bool{}
	for _, v := range given {
		if v.source == nil {
			return nil, errUnpivotColumns.New("given", role, "empty", otherRole, "expressions", quoteExpr(v.label))
		}
		taken[v.source.identity] = true
	}
	return slices.DeleteFunc(attributeValues(s.input.visible), func(v value) bool { return taken[v.source.identity] }), nil
}

// unifyUnpivoted casts the i-th column of every set to their common type.
func (r *resolver) unifyUnpivoted(sets [][]value, i int) (types.Field, error) {
	exprs := mapped(sets, func(set []value) plan.Expr { return set[i].expr })
	legacy := *r.settings()
	legacy.ANSI = legacy.ANSI && !slices.ContainsFunc(exprs, func(e plan.Expr) bool { return e.Type().Kind == types.KindString })
	t, ok := coerce.WiderWithoutStrings(&legacy, coerce.Types(exprs)...)
	if !ok {
		listed := mapped(sets, func(set []value) string {
			return types.QuoteType(set[i].expr.Type()) + " (" + types.Quote(set[i].label) + ")"
		})
		return types.Field{}, errUnpivotTypes.New("types", strings.Join(listed, ", "))
	}
	field := types.Field{Type: t}
	for _, set := range sets {
		set[i].expr = coerce.To(r.settings(), set[i].expr, t)
		field.Nullable = field.Nullable || set[i].expr.Nullable()
	}
	return field, nil
}
