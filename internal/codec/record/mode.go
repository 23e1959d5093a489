// Package record holds the rules that CSV, JSON and XML share for one record:
// what becomes of a malformed one, and how dates, times and decimals are spelled.
package record

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Mode says what becomes of a malformed record.
type Mode uint8

// The parse modes.
const (
	Permissive    Mode = iota // its bad values are null, and its text goes to the corrupt-record column
	DropMalformed             // it is left out
	FailFast                  // it fails the query
)

var modeNames = []string{"PERMISSIVE", "DROPMALFORMED", "FAILFAST"}

func (m Mode) String() string { return modeNames[m] }

// Policy is the options about malformed records.
type Policy struct {
	Mode        Mode
	CorruptName string
	// VariantName, from the option singleVariantColumn, is the column that takes each record whole.
	VariantName string
}

// NewPolicy reads the options mode and columnNameOfCorruptRecord. As in Spark, an
// unknown mode is permissive.
func NewPolicy(options codec.Options) Policy {
	mode := max(0, slices.Index(modeNames, strings.ToUpper(options.Get("mode", ""))))
	return Policy{Mode(mode), options.Get("columnNameOfCorruptRecord", "_corrupt_record"), options.Get("singleVariantColumn", "")}
}

var (
	errCorruptType = sqlerr.Define("INVALID_CORRUPT_RECORD_TYPE", "42804", sqlerr.Analysis,
		"The column <columnName> for corrupt records must have the nullable STRING type, but got <actualType>.")
	// ErrMalformed is the error of a record that must parse and does not.
	ErrMalformed = sqlerr.Define("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "22023", sqlerr.General,
		"Malformed records are detected in record parsing: <badRecord>. Parse Mode: <failFastMode>. To read them as nulls, set the option 'mode' to 'PERMISSIVE'.")
	errOnlyCorrupt = sqlerr.Define("UNSUPPORTED_FEATURE.QUERY_ONLY_CORRUPT_RECORD_COLUMN", "0A000", sqlerr.Analysis,
		"A query of raw files cannot read only the corrupt-record column, because a record is corrupt only in the columns that are read. Read other columns too, or cache or save the parsed rows first.")
	errSingleVariant = sqlerr.Define("INVALID_SINGLE_VARIANT_COLUMN", "42613", sqlerr.Analysis,
		"With the option singleVariantColumn, a schema is that VARIANT column and perhaps the one for corrupt records, unlike <schema>.")
	errMode = sqlerr.Define("PARSE_MODE_UNSUPPORTED", "42601", sqlerr.Analysis,
		"The function <funcName> doesn't support the <mode> mode. Acceptable modes are PERMISSIVE and FAILFAST.")
)

// CorruptColumn returns the position of the corrupt-record column, or -1.
func (p Policy) CorruptColumn(schema types.Schema) int {
	return slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == p.CorruptName })
}

// VariantSchema returns the schema that the option singleVariantColumn gives, or nil.
func (p Policy) VariantSchema() types.Schema {
	if p.VariantName == "" {
		return nil
	}
	return types.Schema{{Name: p.VariantName, Type: types.Variant, Nullable: true}}
}

// CheckSchema refuses a corrupt-record column that is no string, and columns that
// singleVariantColumn does not allow.
func (p Policy) CheckSchema(schema types.Schema) error {
	if p.VariantName != "" && slices.ContainsFunc(schema, func(f types.Field) bool {
		return f.Name != p.CorruptName && (f.Name != p.VariantName || f.Type.Kind != types.KindVariant)
	}) {
		return errSingleVariant.New("schema", types.QuoteType(types.Struct(schema...)))
	}
	if at := p.CorruptColumn(schema); at >= 0 && schema[at].Type.Kind != types.KindString {
		return errCorruptType.New("columnName", types.Quote(p.CorruptName), "actualType", types.QuoteType(schema[at].Type))
	}
	return nil
}

// CheckColumns refuses a scan of the corrupt-record column alone.
func (p Policy) CheckColumns(columns types.Schema) error {
	if len(columns) == 1 && p.CorruptColumn(columns) == 0 {
		return errOnlyCorrupt.New()
	}
	return nil
}

// CheckFunction refuses the mode that a function such as from_csv cannot have.
func (p Policy) CheckFunction(name string) error {
	if p.Mode == DropMalformed {
		return errMode.New("funcName", types.Quote(name), "mode", p.Mode.String())
	}
	return nil
}

// Malformed returns the error of FAILFAST for a record.
func Malformed(badRecord string) *sqlerr.Error {
	const shown = 1000
	if len(badRecord) > shown {
		badRecord = strings.ToValidUTF8(badRecord[:shown], "") + "..."
	}
	return ErrMalformed.New("badRecord", strings.Clone(badRecord), "failFastMode", FailFast.String())
}
