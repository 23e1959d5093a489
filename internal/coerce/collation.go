package coerce

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errExplicit = sqlerr.Define("COLLATION_MISMATCH.EXPLICIT", "42P21", sqlerr.Analysis,
		"Could not determine which collation to use, as COLLATE names both <explicitTypes>. Choose one.")
	// ErrIndeterminate is the condition of an operation that needs a collation, and has two.
	ErrIndeterminate = sqlerr.Define("INDETERMINATE_COLLATION_IN_EXPRESSION", "42P22", sqlerr.Analysis,
		"The strings of <expr> have different collations, and none takes precedence. Choose one with COLLATE.")
	errIndeterminateColumn = sqlerr.Define("INDETERMINATE_COLLATION_IN_SCHEMA", "42P22", sqlerr.Analysis,
		"The collation of [<columnPaths>] is indeterminate. Choose one with COLLATE.")
	errCollatedKeys = sqlerr.Define("UNSUPPORTED_FEATURE.COLLATIONS_IN_MAP_KEYS", "0A000", sqlerr.Analysis,
		"A map with collated strings as keys is stored only if spark.sql.collation.allowInMapKeys is true.")
)

// precedence is how strongly an expression holds to its collation.
type precedence uint8

const (
	byDefault     precedence = iota // a literal, or text made from no text
	implicit                        // a column, a subquery or a variable
	indeterminate                   // two collations have met
	explicit                        // COLLATE
)

func hasStrings(t *types.Type) bool {
	return t.Contains(func(t *types.Type) bool { return t.Kind == types.KindString })
}

// collations lists those of the strings in t.
func collations(t *types.Type) (names []string) {
	t.MapStrings(func(t *types.Type) *types.Type {
		names = append(names, t.Collation)
		return t
	})
	return names
}

// precedenceOf returns the highest precedence with which a collation comes into e.
func precedenceOf(e plan.Expr, collation string) (highest precedence) {
	if collation == types.Indeterminate {
		return indeterminate
	}
	var own precedence
	switch e := e.(type) {
	case *plan.Literal:
	case *plan.Column, *plan.Subquery, *plan.Variable, *plan.LambdaVariable:
		own = implicit
	case *plan.Cast:
		if hasStrings(e.Input.Type()) {
			own = implicit
		}
	default:
		if call, ok := e.(*plan.Call); ok && call.Name == "collate" {
			own = explicit
			break
		}
		for _, arg := range plan.Args(e) {
			if hasStrings(arg.Type()) {
				highest = max(highest, precedenceOf(arg, collation))
			}
		}
		return highest
	}
	if slices.Contains(collations(e.Type()), collation) {
		return own
	}
	return byDefault
}

// UnifyCollations gives the strings of exprs, at any depth, the collation that
// takes precedence among them. Two of equal precedence give [types.Indeterminate].
// It leaves alone expressions with different numbers of strings, which have no common type.
func UnifyCollations(settings *conf.Settings, exprs []plan.Expr) ([]plan.Expr, error) {
	var winners []string
	var ranks []precedence
	for _, e := range exprs {
		names := collations(e.Type())
		if winners == nil {
			winners, ranks = names, make([]precedence, len(names))
		}
		if names != nil && len(names) != len(winners) {
			return exprs, nil
		}
		for i, name := range names {
			switch rank := precedenceOf(e, name); {
			case rank > ranks[i]:
				winners[i], ranks[i] = name, rank
			case rank < ranks[i] || name == winners[i]:
			case rank == explicit:
				quoted := func(name string) string { return types.QuoteType(types.String.WithCollation(name)) }
				return nil, errExplicit.New("explicitTypes", quoted(winners[i])+", "+quoted(name))
			default:
				winners[i], ranks[i] = types.Indeterminate, indeterminate
			}
		}
	}
	exprs = slices.Clone(exprs)
	for i, e := range exprs {
		next := -1
		exprs[i] = Recollate(settings, e, e.Type().MapStrings(func(t *types.Type) *types.Type {
			next++
			return t.WithCollation(winners[next])
		}))
	}
	return exprs, nil
}

// Recollate gives e a type that differs from its own in collations alone. A literal stays one.
func Recollate(settings *conf.Settings, e plan.Expr, t *types.Type) plan.Expr {
	if literal, ok := e.(*plan.Literal); ok && !types.Equal(e.Type(), t) {
		return &plan.Literal{Value: literal.Value, Result: t}
	}
	return To(settings, e, t)
}

// ByBytes returns e with its strings compared as bytes.
func ByBytes(settings *conf.Settings, e plan.Expr) plan.Expr {
	return Recollate(settings, e, e.Type().MapStrings(func(t *types.Type) *types.Type { return t.WithCollation("") }))
}

// IsIndeterminate reports whether t has a string of no known collation.
func IsIndeterminate(t *types.Type) bool {
	return t.Contains(func(t *types.Type) bool { return t.Collation == types.Indeterminate })
}

// TextLabel returns how a string literal shows in the name of a column.
func TextLabel(text string, t *types.Type) string {
	if t.Collation == "" {
		return text
	}
	return "'" + strings.ReplaceAll(strings.ReplaceAll(text, `\`, `\\`), "'", `\'`) + "' collate " + t.Collation
}

// CheckDeterminate fails for columns that a view or a table cannot have.
func CheckDeterminate(schema types.Schema) error {
	var names []string
	for _, column := range schema {
		if IsIndeterminate(column.Type) {
			names = append(names, column.Name)
		}
	}
	if names != nil {
		return errIndeterminateColumn.New("columnPaths", strings.Join(names, ", "))
	}
	return nil
}

// CheckStoredCollations fails for columns whose collations cannot be stored.
func CheckStoredCollations(settings *conf.Settings, schema types.Schema) error {
	if !settings.CollatedMapKeys && types.Struct(schema...).Contains(func(t *types.Type) bool { return t.Key != nil && t.Key.IsCollated() }) {
		return errCollatedKeys.New()
	}
	return CheckDeterminate(schema)
}
