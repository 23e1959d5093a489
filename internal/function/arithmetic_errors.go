package function

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errOverflow = sqlerr.Define("ARITHMETIC_OVERFLOW", "22003", sqlerr.Arithmetic,
		"<message>.<alternative> If necessary set <config> to \"false\" to bypass this error.")
	errOutOfRange = sqlerr.Define("NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003", sqlerr.Arithmetic,
		"<value> cannot be represented as Decimal(<precision>, <scale>). Set <config> to false to get NULL instead.")
	errIntervalOverflow = sqlerr.Define("INTERVAL_ARITHMETIC_OVERFLOW.WITH_SUGGESTION", "22015", sqlerr.Arithmetic,
		"Integer overflow while operating with intervals. Use <functionName> to get NULL instead.")
	errDivideByZero = sqlerr.Define("DIVIDE_BY_ZERO", "22012", sqlerr.Arithmetic,
		"Division by zero. Use `try_divide`, or set <config> to \"false\", to get NULL instead.")
)

// DivideByZero reports a divisor of zero.
func DivideByZero() error { return errDivideByZero.New("config", sqlerr.ANSIConfig) }

// IntervalOverflow reports an interval too large for its type. tolerant names the
// function that yields null instead.
func IntervalOverflow(tolerant string) error {
	return errIntervalOverflow.New("functionName", types.Quote(tolerant))
}

// Overflow reports a number too large for its type. tolerant names the function
// that yields null instead, if there is one.
func Overflow(message, tolerant string) error {
	if tolerant != "" {
		tolerant = " Use '" + tolerant + "' to tolerate overflow and return NULL instead."
	}
	return errOverflow.New("message", message, "alternative", tolerant, "config", sqlerr.ANSIConfig)
}

// OutOfRange reports that the number with this text does not fit a decimal type.
func OutOfRange(value string, t *types.Type) error {
	return errOutOfRange.New("value", value, "precision", strconv.Itoa(t.Precision),
		"scale", strconv.Itoa(t.Scale), "config", sqlerr.ANSIConfig)
}
