// Package formatargs binds the schema and options that from_csv and its kin take.
package formatargs

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errSchemaText = sqlerr.Define("INVALID_SCHEMA.NON_STRING_LITERAL", "42K07", sqlerr.Analysis,
		"The schema <inputSchema> must be a constant string that is not null.")
	errSchemaSyntax = sqlerr.Define("PARSE_SYNTAX_ERROR", "42601", sqlerr.Parse, "Syntax error at or near <error><hint>.")
	errSchemaStruct = sqlerr.Define("INVALID_SCHEMA.NON_STRUCT_TYPE", "42K07", sqlerr.Analysis,
		"The schema <inputSchema> must be a struct, but is <dataType>.")
	errOptionsMap = sqlerr.Define("INVALID_OPTIONS.NON_MAP_FUNCTION", "42K06", sqlerr.Analysis,
		"Options must be given with the function `map`, and be constant.")
	errOptionsText = sqlerr.Define("INVALID_OPTIONS.NON_STRING_TYPE", "42K06", sqlerr.Analysis,
		"The keys and values of options must be strings, but they are a <mapType>.")
)

// Type reads argument i, which is a type as JSON or SQL, or a list of columns.
func Type(b *function.Binding, i int) (*types.Type, error) {
	t, err := parseType(b, i)
	if err == nil {
		err = t.RefuseLengths()
	}
	return t, err
}

func parseType(b *function.Binding, i int) (*types.Type, error) {
	value, _, err := b.Constant(i)
	text, ok := value.(string)
	switch {
	case err != nil:
		return nil, err
	case !ok || b.Args[i].Type().Kind != types.KindString:
		return nil, errSchemaText.New("inputSchema", `"`+b.Labels[i]+`"`)
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		return types.ParseJSON(text)
	}
	t, err := parser.DataTypeIn(b.Settings, text)
	if err == nil {
		return t, nil
	}
	schema, notColumns := parser.SchemaIn(b.Settings, text)
	if notColumns == nil {
		return types.Struct(schema...), nil
	} else if cause := sqlerr.Of(notColumns); cause.Name != errSchemaSyntax.Name && cause.Message != sqlerr.Of(err).Message {
		// Spark reports a bad list of columns as the type that it is not.
		return nil, errSchemaSyntax.New("error", "'"+text+"'", "hint", ": "+strings.TrimSuffix(cause.Message, "."))
	}
	return nil, err
}

// Struct is [Type] for a function that takes only a struct.
func Struct(b *function.Binding, i int) (*types.Type, error) {
	t, err := Type(b, i)
	if err == nil && t.Kind != types.KindStruct {
		return nil, errSchemaStruct.New("inputSchema", `"`+b.Labels[i]+`"`, "dataType", types.QuoteType(t))
	}
	return t, err
}

// BindOptions checks argument i, if there is one, and makes it a literal for [Options].
func BindOptions(b *function.Binding, i int) error {
	if i >= len(b.Args) {
		return nil
	}
	t := b.Args[i].Type()
	value, _, err := b.Constant(i)
	_, ok := value.(types.MapValue)
	switch {
	case err != nil:
		return err
	case !ok:
		return errOptionsMap.New()
	case t.Key.Kind != types.KindString || t.Elem.Kind != types.KindString:
		return errOptionsText.New("mapType", types.QuoteType(t))
	}
	b.Args[i] = &plan.Literal{Value: value, Result: t}
	return nil
}

// Options returns what [BindOptions] has bound. An option that is null is not set.
func Options(args []plan.Expr, i int) codec.Options {
	entries, _ := function.Literal[types.MapValue](args, i)
	options := codec.Options{}
	for at, key := range entries.Keys {
		if value, ok := entries.Values[at].(string); ok {
			options[strings.ToLower(key.(string))] = value
		}
	}
	return options
}

// Sample returns the first argument of schema_of_csv and its kin, which errors call name.
// It binds their options first.
func Sample(b *function.Binding, name string) (string, error) {
	if err := BindOptions(b, 1); err != nil {
		return "", err
	}
	value, constant, err := b.Constant(0)
	switch {
	case err != nil:
		return "", err
	case !constant:
		return "", b.NotFoldable(0, name, types.QuoteType(b.Args[0].Type()))
	case value == nil:
		return "", b.Mismatch(function.ErrNullArgument, "exprName", name)
	case b.Args[0].Type().Kind != types.KindString:
		return "", b.UnexpectedType(0, `"STRING"`)
	}
	return value.(string), nil
}

// Label names a call by its first argument alone.
func Label(b *function.Binding) string { return b.Name + "(" + b.Labels[0] + ")" }
