package cast

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errMalformed = sqlerr.Define("CAST_INVALID_INPUT", "22018", sqlerr.NumberFormat,
		"The value <expression> of the type <sourceType> cannot be cast to <targetType> because it is malformed. "+
			"Use `try_cast` to get NULL instead.")
	errOverflow = sqlerr.Define("CAST_OVERFLOW", "22003", sqlerr.Arithmetic,
		"The value <value> of the type <sourceType> cannot be cast to <targetType> due to an overflow. "+
			"Use `try_cast` to get NULL instead.")
	errTooManyDigits = sqlerr.Define("NUMERIC_OUT_OF_SUPPORTED_RANGE", "22003", sqlerr.Arithmetic,
		"The value <value> has more than 38 digits.")
)

// failure makes the error for a value that cannot be converted.
type failure func(c conversion, value types.Value) error

// failed builds an error only if it will be raised.
func (c conversion) failed(fail failure, in *vector.Vector, i int) error {
	if c.mode != plan.ANSI {
		return function.ErrNull
	}
	return fail(c, in.Value(i))
}

func (c conversion) describe(condition sqlerr.Condition, name string, value types.Value) *sqlerr.Error {
	return condition.New(name, TypedLiteral(value, c.from, c.settings),
		"sourceType", types.QuoteType(c.from), "targetType", types.QuoteType(c.to), "ansiConfig", sqlerr.ANSIConfig)
}

func overflow(c conversion, value types.Value) error { return c.describe(errOverflow, "value", value) }

func malformed(c conversion, value types.Value) error {
	err := c.describe(errMalformed, "expression", value)
	if c.to.Kind == types.KindBoolean {
		err.Class = sqlerr.Runtime
	} else if !c.to.IsNumeric() {
		err.Class = sqlerr.DateTime
	}
	return err
}
