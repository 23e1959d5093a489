package resolve

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	incompatible = "INCOMPATIBLE_DATA_FOR_TABLE."
	cannotWrite  = "Cannot write incompatible data for the table <tableName>: "
	badDefault   = "<statement> cannot give the column <colName> the default <defaultValue>, "
)

var (
	errUnsafeCast = analysis(incompatible+"CANNOT_SAFELY_CAST", "KD000",
		cannotWrite+"Cannot safely cast <colName> <srcType> to <targetType>.")
	errNoData        = analysis(incompatible+"CANNOT_FIND_DATA", "KD000", cannotWrite+"Cannot find data for the output column <colName>.")
	errAmbiguousData = analysis(incompatible+"AMBIGUOUS_COLUMN_NAME", "KD000", cannotWrite+"The data has several columns called <colName>.")
	errExtraFields   = analysis(incompatible+"EXTRA_STRUCT_FIELDS", "KD000", cannotWrite+"The struct <colName> has no fields <extraFields>.")
	errMissingFields = analysis(incompatible+"STRUCT_MISSING_FIELDS", "KD000", cannotWrite+"The struct <colName> needs the fields <missingFields>.")

	errDefaultType       = analysis("INVALID_DEFAULT_VALUE.DATA_TYPE", "42623", badDefault+"which is <actualType> and not <expectedType>.")
	errDefaultUnresolved = analysis("INVALID_DEFAULT_VALUE.UNRESOLVED_EXPRESSION", "42623", badDefault+"which cannot be resolved.")
	errDefaultSubquery   = analysis("INVALID_DEFAULT_VALUE.SUBQUERY_EXPRESSION", "42623", badDefault+"which holds a subquery.")
	errDefaultVaries     = analysis("INVALID_DEFAULT_VALUE.NOT_CONSTANT", "42623", badDefault+"which is not deterministic.")
)

// assignment converts values for the columns of a table, by Spark's ANSI policy
// unless the session has another for its inserts.
type assignment struct {
	*resolver
	table  string // as errors show it
	byName bool   // the fields of structs are matched by name
	listed bool   // they are only where their numbers differ, as with a column list
}

func (a assignment) assign(e plan.Expr, column types.Field) (plan.Expr, error) {
	name, to := types.Quote(column.Name), column.Type
	ordered, err := a.arranged(e.Type(), to, name)
	if err != nil {
		return nil, err
	}
	if !types.Equal(ordered, e.Type()) {
		e = a.internalCall("reorder_fields", ordered, e)
	}
	if !types.EqualIgnoringNulls(ordered, to) {
		converted := coerce.Cast(e, to, a.mode(), a.settings(), sqlerr.Span{})
		if converted.CanFail && a.mode() == plan.ANSI && to.Contains((*types.Type).IsNumeric) {
			checked := a.internalCall("store_cast", to, e, textLiteral(name))
			checked.Traits |= plan.Fallible
			e = checked
		} else {
			e = converted
		}
	}
	return a.withinLengths(e, column), nil
}

func (r *resolver) withinLengths(e plan.Expr, column types.Field) plan.Expr {
	if declared := DeclaredType(column); declared != column.Type {
		return r.fitLengths(e, declared, plan.ANSI)
	}
	return e
}

// arranged checks that from can be stored as to, and returns it with its fields in to's order.
func (a assignment) arranged(from, to *types.Type, path string) (*types.Type, error) {
	if !from.IsNested() || from.Kind != to.Kind {
		if a.policy() == "LEGACY" { // any cast will do
			_, err := cast.New(&plan.Column{Field: types.Field{Name: path, Type: from}}, to, plan.Legacy, a.settings(), sqlerr.Span{})
			return from, err
		}
		if !assignable(from, to) || a.policy() == "STRICT" && (from.Kind == types.KindNull || !coerce.IsUpcast(from, to)) {
			return nil, errUnsafeCast.New("tableName", a.table, "colName", path, "srcType", types.QuoteType(from), "targetType", types.QuoteType(to))
		}
		return from, nil
	}
	out := *from
	var err, keyErr error
	switch from.Kind {
	case types.KindArray:
		out.Elem, err = a.arranged(from.Elem, to.Elem, path+".`element`")
	case types.KindMap:
		out.Key, keyErr = a.arranged(from.Key, to.Key, path+".`key`")
		if out.Elem, err = a.arranged(from.Elem, to.Elem, path+".`value`"); keyErr != nil {
			err = keyErr
		}
	default:
		out.Fields, err = a.pairedFields(from.Fields, to.Fields, path)
		for i := 0; i < len(out.Fields) && err == nil; i++ {
			out.Fields[i].Type, err = a.arranged(out.Fields[i].Type, to.Fields[i].Type, path+"."+types.Quote(to.Fields[i].Name))
		}
	}
	return &out, err
}

// pairedFields returns the field of from for each of to.
func (a assignment) pairedFields(from, to types.Schema, path string) (types.Schema, error) {
	paired, rest := slices.Clone(from[:min(len(from), len(to))]), from[min(len(from), len(to)):]
	if a.byName || a.listed && len(from) != len(to) {
		paired, rest = nil, slices.Clone(from)
		for _, field := range to {
			same := func(f types.Field) bool { return a.sameName(f.Name, field.Name) }
			at := slices.IndexFunc(rest, same)
			if at < 0 {
				return nil, errNoData.New("tableName", a.table, "colName", path+"."+types.Quote(field.Name))
			}
			paired = append(paired, rest[at])
			if rest = slices.Delete(rest, at, at+1); slices.ContainsFunc(rest, same) {
				return nil, errAmbiguousData.New("tableName", a.table, "colName", path+"."+types.Quote(field.Name))
			}
		}
	}
	switch {
	case len(rest) > 0:
		return nil, errExtraFields.New("tableName", a.table, "colName", path, "extraFields", quoteNames(rest.Names()))
	case len(paired) < len(to):
		return nil, errMissingFields.New("tableName", a.table, "colName", path, "missingFields", quoteNames(to[len(paired):].Names()))
	}
	return paired, nil
}

func quoteNames(names []string) string { return strings.Join(mapped(names, types.Quote), ", ") }

func (a assignment) policy() string {
	if a.table == "" {
		return "ANSI"
	}
	return a.settings().StorePolicy
}

func (a assignment) mode() plan.FailureMode {
	if a.policy() == "LEGACY" {
		return plan.Legacy
	}
	return plan.ANSI
}

func assignable(from, to *types.Type) bool {
	if (from.IsNanos() || to.IsNanos()) && from.InMicros().IsDated() && to.InMicros().IsDated() {
		return to.Kind == types.KindDate || from.Precision <= to.Precision
	}
	return from.Kind == types.KindNull || from.Kind == to.Kind && from.Start == to.Start && from.End == to.End ||
		from.IsNumeric() && to.IsNumeric() ||
		from.IsDated() && to.IsDated() || to.Kind == types.KindString && !from.IsNested()
}

// defaultOf returns a column's DEFAULT, or else NULL, as a value of its type.
func (r *resolver) defaultOf(column types.Field, statement string) (plan.Expr, error) {
	text, ok := column.Meta(types.DefaultKey)
	if !ok {
		return plan.Null(column.Type), nil
	}
	params := []string{"statement", statement, "colName", types.Quote(column.Name), "defaultValue", text}
	parsed, err := parser.Expression(r.settings(), text)
	if err != nil {
		return nil, err
	}
	s := (&resolver{Env: r.Env, ctx: WithLocals(r.ctx, nil), files: r.files, effort: r.effort}).emptyScope()
	s.Variables, s.Routines = nil, nil // a default outlasts both
	v, err := s.value(parsed)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok && cause.Class != sqlerr.Analysis {
		return nil, err
	}
	switch {
	case err != nil || len(s.aggregates) > 0:
		return nil, errDefaultUnresolved.New(params...).Because(err)
	case plan.IsVolatile(v.expr):
		return nil, errDefaultVaries.New(params...)
	case !isConstant(v.expr):
		return nil, errDefaultSubquery.New(params...)
	}
	mismatch := errDefaultType.New(append(params, "expectedType", types.QuoteType(column.Type), "actualType", types.QuoteType(v.expr.Type()))...)
	e, err := assignment{resolver: r}.assign(v.expr, column)
	if err != nil && v.expr.Type().Kind == types.KindString && !column.Type.IsNested() && column.Type.Kind != types.KindBoolean {
		e, err = cast.New(v.expr, column.Type, plan.ANSI, r.settings(), sqlerr.Span{})
	}
	if err != nil || column.Type.IsNested() && !coerce.IsUpcast(v.expr.Type(), column.Type) {
		return nil, mismatch
	}
	constant, err := r.fold(e)
	if err != nil && column.Type.Kind != types.KindString {
		err = mismatch
	}
	return &plan.Literal{Value: constant, Result: column.Type}, err
}

// CheckDefault checks the DEFAULT that a statement gives a column, if any.
func CheckDefault(ctx context.Context, column types.Field, statement string, env *Env) error {
	_, err := newResolver(ctx, env).defaultOf(column, statement)
	return err
}

// partitionValue reads a constant of a PARTITION clause as a value of its column.
func (r *resolver) partitionValue(e ast.Expr, column types.Field) (plan.Expr, error) {
	v, err := r.emptyScope().value(&ast.Cast{Input: &ast.Cast{Input: e, To: types.String}, To: column.Type, Mode: ast.CastANSI})
	if err != nil {
		return nil, err
	}
	return r.withinLengths(v.expr, column), nil
}

// PartitionText returns a constant of a PARTITION clause as its folder spells it, or nil for NULL.
func PartitionText(ctx context.Context, e ast.Expr, column types.Field, env *Env) (*string, error) {
	r := newResolver(ctx, env)
	typed, err := r.partitionValue(e, column)
	if err != nil {
		return nil, err
	}
	constant, err := r.fold(coerce.To(r.settings(), typed, types.String))
	if text, _ := constant.(string); text != "" {
		return &text, nil
	}
	return nil, err
}
