package types

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// ErrColumnExists is the condition of a schema that has one name twice.
var ErrColumnExists = sqlerr.Define("COLUMN_ALREADY_EXISTS", "42711", sqlerr.Analysis,
	"The column <columnName> already exists. Choose another name, or rename the other column.")

var errPrecision = sqlerr.Define("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "22003", sqlerr.Arithmetic,
	"Decimal precision <precision> exceeds max precision <maxPrecision>.")

// TooPrecise reports a decimal of more than [MaxPrecision] digits.
func TooPrecise(precision int) *sqlerr.Error {
	return errPrecision.New("precision", strconv.Itoa(precision), "maxPrecision", strconv.Itoa(MaxPrecision))
}

var errBounded = sqlerr.Define("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "0A000", sqlerr.Analysis,
	"CHAR and VARCHAR are only for the columns of tables. Use STRING.")

// RefuseLengths fails if t holds a CHAR or a VARCHAR, which only a table's columns may.
func (t *Type) RefuseLengths() error {
	if t.Contains(func(t *Type) bool { return t.Bound != Unbounded }) {
		return errBounded.New()
	}
	return nil
}
