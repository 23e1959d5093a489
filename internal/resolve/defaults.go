package resolve

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// ExistsDefault returns what a column holds in files that lack it.
func ExistsDefault(ctx context.Context, column types.Field, env *Env) (types.Value, error) {
	text, ok := column.Meta(types.ExistsDefaultKey)
	if !ok {
		return nil, nil
	}
	e, err := newResolver(ctx, env).defaultOf(column.WithMeta(types.DefaultKey, &text), "")
	if err != nil {
		return nil, err
	}
	return e.(*plan.Literal).Value, nil
}

// WithExistsDefault checks a new column's DEFAULT, and records its present value
// for [ExistsDefault], in text that no clock or setting changes.
func WithExistsDefault(ctx context.Context, column types.Field, statement string, env *Env) (types.Field, error) {
	text, ok := column.Meta(types.DefaultKey)
	if !ok {
		return column, nil
	}
	r := newResolver(ctx, env)
	e, err := r.defaultOf(column, statement)
	if err != nil {
		return column, err
	}
	parsed, _ := parser.Expression(r.settings(), text) // defaultOf has parsed it
	if _, plain := parsed.(*ast.Literal); !plain || !column.Type.IsNumeric() && column.Type.Kind != types.KindBoolean {
		text, err = r.constantSQL(e.(*plan.Literal).Value, column.Type)
	}
	return column.WithMeta(types.ExistsDefaultKey, &text), err
}

var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func stringSQL(text string) string { return "'" + stringEscapes.Replace(text) + "'" }

func (r *resolver) constantSQL(value types.Value, t *types.Type) (string, error) {
	switch {
	case value == nil:
		return "CAST(NULL AS " + t.SQL() + ")", nil
	case t.Kind == types.KindArray, t.Kind == types.KindMap, t.Kind == types.KindStruct:
		return r.nestedSQL(value, t)
	case t.Kind == types.KindBinary:
		return fmt.Sprintf("X'%X'", value), nil
	}
	inUTC := *r.settings()
	inUTC.TimeZone = time.UTC
	e, err := cast.New(&plan.Literal{Value: value, Result: t}, types.String, plan.ANSI, &inUTC, sqlerr.Span{})
	if err == nil {
		value, err = r.fold(e)
	}
	switch text, _ := value.(string); t.Kind {
	case types.KindString:
		return stringSQL(text), err
	case types.KindTimestamp:
		return "TIMESTAMP_LTZ " + stringSQL(text+"Z"), err
	case types.KindDate:
		return "DATE " + stringSQL(text), err
	default:
		return "CAST(" + stringSQL(text) + " AS " + t.SQL() + ")", err
	}
}

func (r *resolver) nestedSQL(value types.Value, t *types.Type) (_ string, err error) {
	var args []string
	add := func(part types.Value, of *types.Type) {
		text, failure := r.constantSQL(part, of)
		if args = append(args, text); failure != nil {
			err = failure
		}
	}
	function := "MAP"
	switch parts, _ := value.([]types.Value); t.Kind {
	case types.KindArray:
		function = "ARRAY"
		for _, part := range parts {
			add(part, t.Elem)
		}
	case types.KindMap:
		entries := value.(types.MapValue)
		for i, key := range entries.Keys {
			add(key, t.Key)
			add(entries.Values[i], t.Elem)
		}
	default:
		function = "NAMED_STRUCT"
		for i, field := range t.Fields {
			add(field.Name, types.String)
			add(parts[i], field.Type)
		}
	}
	return function + "(" + strings.Join(args, ", ") + ")", err
}
