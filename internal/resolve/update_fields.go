package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errNoFieldLeft = function.Mismatch("CANNOT_DROP_ALL_FIELDS", "Cannot drop all fields in struct.")

func wrongInput(call string, input value, required string) error {
	return function.ErrUnexpectedType.New("sqlExpr", quoteExpr(call), "paramIndex", "first", "requiredType", quoteExpr(required),
		"inputSql", quoteExpr(input.label), "inputType", types.QuoteType(input.expr.Type()))
}

// draft is a value whose fields may be changed. A whole chain of withField calls
// changes one draft, so that the struct is built once.
type draft struct {
	value
	fields []*draft // nil until one is changed
}

func (s *scope) updateFields(e *ast.UpdateField) (value, error) {
	var updates []*ast.UpdateField
	for next := e; next != nil; next, _ = next.Input.(*ast.UpdateField) {
		updates = append(updates, next)
	}
	slices.Reverse(updates)
	record, err := s.value(updates[0].Input)
	if err != nil {
		return value{}, err
	}
	labels := []string{record.label}
	built, err := plan.Share(record.expr, func(shared plan.Expr) (plan.Expr, error) {
		root := &draft{value: value{expr: shared, label: record.label}}
		for _, update := range updates {
			var v *value
			if update.Value != nil {
				given, err := s.value(update.Value)
				if err != nil {
					return nil, err
				}
				v = &given
			}
			if err := s.change(root, update.Path, v); err != nil {
				return nil, err
			}
			labels = append(labels, updateLabel(labels, update.Path, v))
		}
		return s.build(root)
	})
	return value{expr: built, label: updatesLabel(labels)}, err
}

func updatesLabel(labels []string) string {
	if len(labels) == 1 {
		return labels[0]
	}
	return "update_fields(" + strings.Join(labels, ", ") + ")"
}

// updateLabel follows Spark, where a nested update repeats all those before it,
// until that doubling makes the name absurd.
func updateLabel(before, path []string, v *value) string {
	const longestRepeated = 1000
	switch {
	case len(path) > 1:
		outer := updatesLabel(before)
		if len(outer) > longestRepeated {
			outer = before[0]
		}
		inner := []string{outer + "." + path[0]}
		return "WithField(" + updatesLabel(append(inner, updateLabel(inner, path[1:], v))) + ")"
	case v == nil:
		return "dropfield()"
	}
	return "WithField(" + v.label + ")"
}

// change sets the field at path, or drops it if v is nil.
func (r *resolver) change(d *draft, path []string, v *value) error {
	if t := d.expr.Type(); t.Kind != types.KindStruct {
		return wrongInput("update_fields("+d.label+")", d.value, "STRUCT")
	} else if d.fields == nil {
		d.fields = make([]*draft, len(t.Fields))
		for i, f := range t.Fields {
			field := fieldValue(d.value, i)
			field.expr.(*plan.Field).Null = f.Nullable // it is read only where the struct is not null
			d.fields[i] = &draft{value: field}
		}
	}
	called := func(field *draft) bool { return r.sameName(field.name, path[0]) }
	switch {
	case len(path) > 1:
		names := mapped(d.fields, func(field *draft) types.Field { return types.Field{Name: field.name} })
		i, err := r.fieldIndex(types.Struct(names...), path[0])
		if err != nil {
			return err
		}
		inner := d.fields[i]
		if field, ok := inner.expr.(*plan.Field); ok && d.expr.Nullable() && field.Input == d.expr {
			field.Null = true
		}
		inner.name = path[0]
		return r.change(inner, path[1:], v)
	case v == nil:
		if d.fields = slices.DeleteFunc(d.fields, called); len(d.fields) == 0 {
			return errNoFieldLeft.New("sqlExpr", quoteExpr("update_fields("+d.label+", dropfield())"))
		}
		return nil
	case !slices.ContainsFunc(d.fields, called):
		d.fields = append(d.fields, &draft{value: value{name: path[0]}})
	}
	for _, field := range d.fields {
		if called(field) {
			*field = draft{value: value{expr: v.expr, label: v.label, name: path[0]}}
		}
	}
	return nil
}

func (r *resolver) build(d *draft) (_ plan.Expr, err error) {
	if d.fields == nil {
		return d.expr, nil
	}
	fields := make([]value, len(d.fields))
	for i, field := range d.fields {
		fields[i] = field.value
		if fields[i].expr, err = r.build(field); err != nil {
			return nil, err
		}
	}
	built, err := r.apply("struct", sqlerr.Span{}, fields...)
	if err != nil {
		return nil, err
	}
	return unlessNull(d.expr, built.expr), nil
}
