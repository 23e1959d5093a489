package resolve

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) distinct(n *ast.Distinct, input *relation) (*relation, error) {
	keys := input.visible
	if n.Columns != nil {
		keys = nil
		for _, name := range n.Columns {
			found := r.called(input.namespace, name)
			if len(found) == 0 {
				return nil, errColumnAmongFields.New("colName", name, "fieldNames", strings.Join(mapped(input.visible, (*attribute).name), ", "))
			}
			keys = append(keys, found...)
		}
	}
	result, err := r.deduplicate(input, keys)
	if err == nil && fromSQL(n) {
		result.below = nil // ORDER BY may use only what SELECT DISTINCT shows
	}
	return result, err
}

// deduplicate keeps the first row for each value of keys.
func (r *resolver) deduplicate(input *relation, keys []*attribute) (*relation, error) {
	if err := checkSetTypes(keys); err != nil {
		return nil, err
	}
	node := &plan.Aggregate{Input: input.node}
	outputs := make(map[plan.ColumnID]*plan.Column, len(input.visible))
	for _, key := range keys {
		if outputs[key.column.ID] == nil {
			outputs[key.column.ID] = key.column
			node.Groups = append(node.Groups, plan.Item{Column: key.column, Expr: key.column})
		}
	}
	if len(keys) == 0 { // so that no rows still give no rows
		node.Groups = []plan.Item{r.IDs.Define("all", plan.Bool(true))}
	}
	first := func(column *plan.Column) (*plan.Column, error) {
		if outputs[column.ID] == nil {
			call, err := r.apply("first", sqlerr.Span{}, value{expr: column, label: column.Name})
			if err != nil {
				return nil, err
			}
			outputs[column.ID] = r.IDs.New(column.Field)
			node.Aggregates = append(node.Aggregates, plan.Item{Column: outputs[column.ID], Expr: call.expr})
		}
		return relabel(outputs[column.ID], column.Name, column.Metadata), nil
	}
	visible := make([]*attribute, len(input.visible))
	for i, a := range input.visible {
		column, err := first(a.column)
		if err != nil {
			return nil, err
		}
		visible[i] = a.heldIn(column)
	}
	result := input.wrappedIn(node)
	result.namespace, result.passOn = &namespace{visible: visible}, first
	return result, nil
}

// checkSetTypes refuses columns whose values cannot be told apart.
func checkSetTypes(columns []*attribute) error {
	for _, a := range columns {
		switch t := a.column.Type(); {
		case t.Contains(isMap):
			return errSetOnMap.New("colName", types.Quote(a.name()), "dataType", types.QuoteType(t))
		case t.Contains(isVariant):
			return errSetOnVariant.New("colName", types.Quote(a.name()), "dataType", types.QuoteType(t))
		}
	}
	return nil
}
