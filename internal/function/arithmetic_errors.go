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
)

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
