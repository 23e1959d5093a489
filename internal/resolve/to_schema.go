package resolve

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errFieldType     = analysis("INVALID_COLUMN_OR_FIELD_DATA_TYPE", "42000", "The column or field <name> is <type>, but must be <expectedType>.")
	errFieldNullable = analysis("NULLABLE_COLUMN_OR_FIELD", "42000", "The column or field <name> may be null, but the schema says that it is not.")
	errFieldRepeated = analysis("AMBIGUOUS_COLUMN_OR_FIELD", "42702", "The column or field <name> is ambiguous, and has <n> matches.")
	errNullElements  = analysis("NOT_NULL_CONSTRAINT_VIOLATION.ARRAY_ELEMENT", "42000", "The array <columnPath> may hold nulls, but the schema says that it does not.")
	errNullMapValues = analysis("NOT_NULL_CONSTRAINT_VIOLATION.MAP_VALUE", "42000", "The map <columnPath> may hold nulls, but the schema says that it does not.")
)

func (r *resolver) toSchema(n *ast.ToSchema, input *relation) (*relation, error) {
	if err := types.Struct(n.Schema...).RefuseLengths(); err != nil {
		return nil, err
	}
	fields := mapped(input.visible, func(a *attribute) types.Field { return a.column.Field })
	items, err := r.conformFields(fields, n.Schema, nil, func(i int) ast.Expr { return knownColumn(input.visible[i]) })
	if err != nil {
		return nil, err
	}
	return r.project(&ast.Project{Items: items}, input)
}

// conformFields returns a named expression for each of wanted. read gives one of those that there are.
func (r *resolver) conformFields(fields, wanted types.Schema, path []string, read func(int) ast.Expr) ([]ast.Expr, error) {
	positions := map[string][]int{}
	for i, f := range fields {
		positions[r.nameKey(f.Name)] = append(positions[r.nameKey(f.Name)], i)
	}
	items := make([]ast.Expr, len(wanted))
	for i, to := range wanted {
		found, path := positions[r.nameKey(to.Name)], append(slices.Clip(path), to.Name)
		e := constantOf(to.Type, nil)
		switch {
		case len(found) > 1:
			return nil, errFieldRepeated.New("name", types.QuoteName(path...), "n", strconv.Itoa(len(found)))
		case len(found) == 0 && !to.Nullable:
			return nil, unresolvedColumn(path, mapped(fields, func(f types.Field) *attribute { return newAttribute(&plan.Column{Field: f}) }))
		case len(found) == 0:
		case fields[found[0]].Nullable && !to.Nullable:
			return nil, errFieldNullable.New("name", types.QuoteName(path...))
		default:
			var err error
			if e, err = r.conform(read(found[0]), fields[found[0]].Type, to.Type, path); err != nil {
				return nil, err
			}
		}
		if column, whole := e.(*resolved); whole { // it is still that column
			column.value.name, column.value.metadata = to.Name, mergedMetadata(column.value.metadata, to.Metadata)
			items[i] = column
		} else {
			items[i] = &ast.As{Input: e, Names: []string{to.Name}, Metadata: &to.Metadata}
		}
	}
	return items, nil
}

func mergedMetadata(old, added string) string {
	if old == "" || added == "" {
		return old + added
	}
	// Both were checked when they were set.
	var members map[string]json.RawMessage
	_, _ = json.Unmarshal([]byte(old), &members), json.Unmarshal([]byte(added), &members)
	merged, _ := json.Marshal(members)
	return string(merged)
}

func (r *resolver) conform(e ast.Expr, from, to *types.Type, path []string) (_ ast.Expr, err error) {
	switch {
	case types.Equal(from, to) && !from.IsNested():
		return e, nil
	case from.Kind != to.Kind || !from.IsNested():
		if !assignable(from, to) {
			return nil, errFieldType.New("name", types.QuoteName(path...), "type", types.QuoteType(from), "expectedType", types.QuoteType(to))
		}
		return &ast.Cast{Input: e, To: to, Mode: ast.CastANSI}, nil
	case from.Kind == types.KindStruct:
		fields, err := r.conformFields(from.Fields, to.Fields, path, func(i int) ast.Expr {
			return &ast.Extract{Input: e, Key: constantOf(types.String, from.Fields[i].Name)}
		})
		return &derived{from: []ast.Expr{e, ast.CallTo("struct", fields...)}, by: func(both []value) (value, error) {
			return value{expr: unlessNull(both[0].expr, both[1].expr), label: both[1].label}, nil
		}}, err
	case from.ContainsNull && !to.ContainsNull && from.Kind == types.KindArray:
		return nil, errNullElements.New("columnPath", types.QuoteName(path...))
	case from.ContainsNull && !to.ContainsNull:
		return nil, errNullMapValues.New("columnPath", types.QuoteName(path...))
	}
	// A lambda reads only its own parameters, so nested ones may share their names.
	key, element := &ast.Name{Parts: []string{"k"}}, &ast.Name{Parts: []string{"v"}}
	body, err := r.conform(element, from.Elem, to.Elem, append(slices.Clip(path), "element"))
	if err != nil || from.Kind == types.KindArray {
		return ast.CallTo("transform", e, &ast.Lambda{Params: element.Parts, Body: body}), err
	}
	e = ast.CallTo("transform_values", e, &ast.Lambda{Params: []string{"k", "v"}, Body: body})
	body, err = r.conform(key, from.Key, to.Key, append(slices.Clip(path), "key"))
	return ast.CallTo("transform_keys", e, &ast.Lambda{Params: []string{"k", "v"}, Body: body}), err
}
