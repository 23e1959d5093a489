package resolve

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// fields follows the parts of a dotted name that come after its column.
func (s *scope) fields(v value, names []string) (value, error) {
	for _, name := range names {
		var err error
		if v, err = s.extractFrom(v, s.literal(name, types.String), sqlerr.Span{}); err != nil {
			return value{}, err
		}
		v.name = name
	}
	return v, nil
}

func (s *scope) extract(e *ast.Extract) (value, error) {
	input, err := s.value(e.Input)
	if err != nil {
		return value{}, err
	}
	key, err := s.value(e.Key)
	if err != nil {
		return value{}, err
	}
	return s.extractFrom(input, key, e.Span())
}

func (s *scope) extractFrom(input, key value, span sqlerr.Span) (value, error) {
	t := input.expr.Type()
	var name string
	literal, byName := key.expr.(*plan.Literal)
	if byName = byName && literal.Result.Kind == types.KindString && literal.Value != nil; byName {
		name = literal.Value.(string)
	}
	switch {
	case byName && (t.Kind == types.KindStruct || t.Kind == types.KindArray && t.Elem.Kind == types.KindStruct):
		return s.field(input, name)
	case t.Kind == types.KindStruct:
		return value{}, errExtractField.New("extraction", quoteExpr(key.label))
	case t.Kind == types.KindArray || t.Kind == types.KindMap:
		return s.apply("[]", span, input, key)
	}
	return value{}, errExtractBase.New("base", quoteExpr(input.label), "other", types.QuoteType(t))
}

// field reads a field of a struct, or of each struct in an array.
func (s *scope) field(input value, name string) (value, error) {
	t := input.expr.Type()
	record := t
	if t.Kind == types.KindArray {
		record = t.Elem
	}
	index, err := s.fieldIndex(record, name)
	if err != nil {
		return value{}, err
	}
	if t.Kind == types.KindStruct {
		v := fieldValue(input, index)
		v.name, v.label = "", input.label+"."+name
		return v, nil
	}
	f := record.Fields[index]
	each := &plan.Field{Input: input.expr, Index: index, Result: types.Array(f.Type, t.ContainsNull || f.Nullable), Null: input.expr.Nullable()}
	return value{expr: each, label: input.label + "." + name}, nil
}

func fieldValue(record value, index int) value {
	f := record.expr.Type().Fields[index]
	return value{
		expr:  &plan.Field{Input: record.expr, Index: index, Result: f.Type, Null: f.Nullable || record.expr.Nullable()},
		label: record.label + "." + f.Name, name: f.Name, metadata: f.Metadata,
	}
}

// fieldValues returns every field of a struct.
func fieldValues(record value) []value {
	values := make([]value, len(record.expr.Type().Fields))
	for i := range values {
		values[i] = fieldValue(record, i)
	}
	return values
}

func (r *resolver) fieldIndex(record *types.Type, name string) (int, error) {
	index, count := 0, 0
	for i, f := range record.Fields {
		if r.sameName(f.Name, name) {
			index, count = i, count+1
		}
	}
	switch count {
	case 0:
		names := mapped(record.Fields, func(f types.Field) string { return types.Quote(f.Name) })
		return 0, errFieldNotFound.New("fieldName", types.Quote(name), "fields", strings.Join(names, ", "))
	case 1:
		return index, nil
	}
	return 0, errAmbiguousField.New("field", types.Quote(name), "count", strconv.Itoa(count))
}
