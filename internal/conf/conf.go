// Package conf holds a session's settings.
//
// A [Store] keeps them as text, and checks each value against its row of [Table],
// whose [Effect] says what Firesteel does with it. A setting that would change a
// result is honoured or refused, never ignored. The engine reads the parsed,
// immutable [Settings].
package conf

import (
	"strings"
	"time"
)

// SparkVersion is the release of Spark that Firesteel reports to its clients.
const SparkVersion = "4.3.0"

// Settings is the settings that change what a query means, parsed. It is
// immutable: a session makes a new one when a setting changes, and a resolved
// expression keeps the one that it was resolved under.
type Settings struct {
	ANSI          bool           // spark.sql.ansi.enabled
	CaseSensitive bool           // spark.sql.caseSensitive
	TimeZone      *time.Location // spark.sql.session.timeZone; its String is Java's normal form of the id
	TimeZoneName  string         // that setting as it was written

	KeepDecimalScale bool // the opposite of spark.sql.decimalOperations.allowPrecisionLoss

	CalendarIntervals bool   // spark.sql.legacy.interval.enabled
	EqualSetOperators bool   // spark.sql.legacy.setopsPrecedence.enabled
	HavingAsWhere     bool   // spark.sql.legacy.parser.havingWithoutGroupByAsWhere
	LegacyIdentifiers bool   // spark.sql.legacy.identifierClause
	CTEPrecedence     string // spark.sql.legacy.ctePrecedencePolicy, in upper case
	RecursionLevels   int64  // spark.sql.cteRecursionLevelLimit
	RecursionRows     int64  // spark.sql.cteRecursionRowLimit
	LateOrdinals      bool   // the opposite of spark.sql.prioritizeOrdinalResolutionInSort.enabled
	PivotValues       int64  // spark.sql.pivotMaxValues
	TransposeValues   int64  // spark.sql.transposeMaxValues

	LowerPercentileDisc bool   // spark.sql.legacy.percentileDiscCalculation
	DoubleHistograms    bool   // the opposite of spark.sql.legacy.histogramNumericPropagateInputType
	CorruptRecordName   string // spark.sql.columnNameOfCorruptRecord
	OmitJSONNulls       bool   // spark.sql.jsonGenerator.ignoreNullFields
	JavaCharsets        bool   // spark.sql.legacy.javaCharsets
	ReplaceBadCoding    bool   // spark.sql.legacy.codingErrorAction

	InsertBeforeIndex bool // spark.sql.legacy.negativeIndexInArrayInsert
	VariantDuplicates bool // spark.sql.variant.allowDuplicateKeys

	NanosTimestamps bool // spark.sql.timestampNanosTypes.enabled

	CollatedMapKeys bool // spark.sql.collation.allowInMapKeys

	Modes

	S3 map[string]string // the settings fs.s3a.* and spark.hadoop.fs.s3a.*, by those names; some are secret
}

// Default returns Spark's defaults, in UTC.
func Default() *Settings {
	return &Settings{ANSI: true, TimeZone: time.UTC, TimeZoneName: "UTC", CorruptRecordName: "_corrupt_record", OmitJSONNulls: true,
		CTEPrecedence: "CORRECTED", RecursionLevels: 100, RecursionRows: 1_000_000, TransposeValues: 500, PivotValues: 10_000}
}

// SameName reports whether two names of columns, fields or variables are one.
func (s *Settings) SameName(a, b string) bool {
	return a == b || !s.CaseSensitive && strings.EqualFold(a, b)
}

// NameKey returns the form of a name under which it is kept in a map.
func (s *Settings) NameKey(name string) string {
	if s.CaseSensitive {
		return name
	}
	return strings.ToLower(name)
}
