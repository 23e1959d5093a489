// Package cast converts values between types, and prints them, as Spark does.
//
// Package coerce says which casts are allowed, and whether one may fail or give null;
// this one runs them. Each pair of types has one kernel for all modes: a value that
// does not fit raises its condition in ANSI mode and is null in TRY_CAST, while the
// legacy mode wraps, clamps or gives null where Spark's does.
package cast

import (
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// New returns input as the type to, or the error of a cast that mode forbids.
func New(input plan.Expr, to *types.Type, mode plan.FailureMode, settings *conf.Settings, span sqlerr.Span) (plan.Expr, error) {
	from := input.Type()
	if !coerce.CanCast(from, to, mode) {
		return nil, forbidden(input, to, mode, settings).At(span)
	}
	return coerce.Cast(input, to, mode, settings, span), nil
}

const cannotCast = "Cannot resolve <sqlExpr> due to data type mismatch: cannot cast <srcType> to <targetType>"

var (
	errForbidden = sqlerr.Define("DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION", "42K09", sqlerr.Analysis,
		cannotCast+".")
	errUseFunction = sqlerr.Define("DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION", "42K09", sqlerr.Analysis,
		cannotCast+". Use <functionNames>.")
	errUseSetting = sqlerr.Define("DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION", "42K09", sqlerr.Analysis,
		cannotCast+" unless <config> is <configVal>.")
)

func forbidden(input plan.Expr, to *types.Type, mode plan.FailureMode, settings *conf.Settings) *sqlerr.Error {
	from, keyword, label := input.Type(), "CAST", "..."
	switch input := input.(type) {
	case *plan.Column:
		label = input.Name
	case *plan.Literal:
		label = Literal(input.Value, from, settings)
	}
	if mode == plan.Try {
		keyword = "TRY_CAST"
	}
	params := []string{
		"sqlExpr", `"` + keyword + "(" + label + " AS " + to.SQL() + `)"`, "srcType", types.QuoteType(from), "targetType", types.QuoteType(to),
	}
	switch {
	case from.IsNumeric() && to.Kind == types.KindDate && mode != plan.Legacy:
		return errUseFunction.New(append(params, "functionNames", "`DATE_FROM_UNIX_DATE`")...)
	case from.Kind == types.KindDate && to.IsNumeric():
		return errUseFunction.New(append(params, "functionNames", "`UNIX_DATE`")...)
	case mode == plan.ANSI && coerce.CanCast(from, to, plan.Legacy):
		return errUseSetting.New(append(params, "config", sqlerr.ANSIConfig, "configVal", "'false'")...)
	case mode == plan.Legacy && coerce.CanCast(from, to, plan.ANSI):
		return errUseSetting.New(append(params, "config", sqlerr.ANSIConfig, "configVal", "'true'")...)
	}
	return errForbidden.New(params...)
}
