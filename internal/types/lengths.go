package types

import "github.com/firesteel-sql/firesteel/internal/sqlerr"

var errBounded = sqlerr.Define("UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING", "0A000", sqlerr.Analysis,
	"CHAR and VARCHAR are only for the columns of tables. Use STRING.")

// RefuseLengths fails if t holds a CHAR or a VARCHAR, which only a table's columns may.
func (t *Type) RefuseLengths() error {
	if t.Contains(func(t *Type) bool { return t.Bound != Unbounded }) {
		return errBounded.New()
	}
	return nil
}
