package parser

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var (
	errSyntax = sqlerr.Define("PARSE_SYNTAX_ERROR", "42601", sqlerr.Parse,
		"Syntax error at or near <error><hint>.")
	errEmpty = sqlerr.Define("PARSE_EMPTY_STATEMENT", "42617", sqlerr.Parse,
		"Syntax error: the statement is empty.")
	errUnclosedComment = sqlerr.Define("UNCLOSED_BRACKETED_COMMENT", "42601", sqlerr.Parse,
		"A comment opens with /* and never closes.")
	errTooComplex = sqlerr.Define("FAILED_TO_PARSE_TOO_COMPLEX", "54001", sqlerr.Parse,
		"The statement has more than <limit>. Split it into smaller ones.")
	errIdentifier = sqlerr.Define("INVALID_IDENTIFIER", "42602", sqlerr.Parse,
		"The name <ident> needs backticks around it.")
	errMixedParameters = sqlerr.Define("INVALID_QUERY_MIXED_QUERY_PARAMETERS", "42613", sqlerr.Analysis,
		"A query may have ? parameters or :name parameters, but not both.")

	errNumberRange = sqlerr.Define("INVALID_NUMERIC_LITERAL_RANGE", "22003", sqlerr.Parse,
		"The number <rawStrippedQualifier> is outside the range of <typeName>, <minValue> to <maxValue>.")
	errScale = sqlerr.Define("_LEGACY_ERROR_TEMP_1228", "42000", sqlerr.Parse,
		"A decimal's scale, <scale>, cannot be greater than its precision, <precision>.")
	errTypedLiteral = sqlerr.Define("INVALID_TYPED_LITERAL", "42604", sqlerr.Parse,
		"<value> is not a valid <valueType> literal.")
	errLiteralType = sqlerr.Define("UNSUPPORTED_TYPED_LITERAL", "0A000", sqlerr.Parse,
		"There are no literals of the type <unsupportedType>, only of <supportedTypes>.")
	errSeveralRanges = sqlerr.Define("_LEGACY_ERROR_TEMP_0024", "42000", sqlerr.Parse,
		"Can only have a single from-to unit in the interval literal syntax.")
	errRangeNotString = sqlerr.Define("_LEGACY_ERROR_TEMP_0027", "42000", sqlerr.Parse,
		"The value of from-to unit must be a string.")
	errEmptyGrouping = sqlerr.Define("_LEGACY_ERROR_TEMP_0051", "42000", sqlerr.Parse,
		"An empty set in <element> is not supported.")
	errNoPatterns = sqlerr.Define("_LEGACY_ERROR_TEMP_0064", "42000", sqlerr.Parse,
		"Expected something between '(' and ')'.")
	errEscape = sqlerr.Define("INVALID_ESC", "42604", sqlerr.Parse,
		"ESCAPE takes one character, not <invalidEscape>.")
	errOnlySyntax = sqlerr.Define("UNRESOLVED_ROUTINE", "42883", sqlerr.Analysis,
		"<routineName> is no function of these arguments: it takes a unit, such as DAY, and two values.")
	errDatetimeUnit = sqlerr.Define("INVALID_PARAMETER_VALUE.DATETIME_UNIT", "22023", sqlerr.Parse,
		"The <parameter> of <functionName> is a word without quotes, such as DAY, not <invalidValue>.")

	errType = sqlerr.Define("UNSUPPORTED_DATATYPE", "0A000", sqlerr.Parse,
		"There is no data type <typeName>.")
	errTypeSize = sqlerr.Define("DATATYPE_MISSING_SIZE", "42K01", sqlerr.Parse,
		"The type <type> needs a length, such as (10).")
	errArrayType = sqlerr.Define("INCOMPLETE_TYPE_DEFINITION.ARRAY", "42K01", sqlerr.Parse,
		"ARRAY needs the type of its elements, as in ARRAY<elementType>.")
	errMapType = sqlerr.Define("INCOMPLETE_TYPE_DEFINITION.MAP", "42K01", sqlerr.Parse,
		"MAP needs the types of its keys and values, as in MAP<STRING, INT>.")
	errStructType = sqlerr.Define("INCOMPLETE_TYPE_DEFINITION.STRUCT", "42K01", sqlerr.Parse,
		"STRUCT needs its fields, as in STRUCT<name: STRING>.")
	errTimePrecision = sqlerr.Define("UNSUPPORTED_TIME_PRECISION", "0A001", sqlerr.General,
		"The precision of TIME is from 0 to 6, not <precision>.")
	errIntervalType = sqlerr.Define("_LEGACY_ERROR_TEMP_0028", "42000", sqlerr.Parse,
		"There is no interval from <from> to <to>.")

	errDuplicateCTE = sqlerr.Define("DUPLICATED_CTE_NAMES", "42602", sqlerr.Parse,
		"WITH defines <duplicateNames> more than once.")
	errResultClauses = sqlerr.Define("UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES", "0A000", sqlerr.Parse,
		"Of ORDER BY, SORT BY, DISTRIBUTE BY and CLUSTER BY, only DISTRIBUTE BY and SORT BY go together.")
	errJoinTypes = sqlerr.Define("INCOMPATIBLE_JOIN_TYPES", "42613", sqlerr.Parse,
		"A join cannot be both <joinType1> and <joinType2>.")
	errLateralUsing = sqlerr.Define("UNSUPPORTED_FEATURE.LATERAL_JOIN_USING", "0A000", sqlerr.Parse,
		"A LATERAL join cannot have USING.")
	errExplainLogical = sqlerr.Define("INVALID_STATEMENT_OR_CLAUSE", "42601", sqlerr.Parse, "There is no <operation>. Use EXPLAIN EXTENDED.")
	errLateralNearest = sqlerr.Define("UNSUPPORTED_FEATURE.LATERAL_JOIN_NEAREST_BY", "0A000", sqlerr.Parse,
		"A LATERAL join cannot have NEAREST BY.")
	errNearestJoinType = sqlerr.Define("NEAREST_BY_JOIN.UNSUPPORTED_JOIN_TYPE", "42604", sqlerr.Parse,
		"A join with NEAREST BY is one of <supported>, not <joinType>.")
	errLateralJoinType = sqlerr.Define("INVALID_LATERAL_JOIN_TYPE", "42613", sqlerr.Parse,
		"A LATERAL join is INNER, CROSS or LEFT OUTER, not <joinType>.")
	errLateralInput = sqlerr.Define("INVALID_SQL_SYNTAX.LATERAL_WITHOUT_SUBQUERY_OR_TABLE_VALUED_FUNC", "42000", sqlerr.Parse,
		"LATERAL applies only to a subquery or a table function.")
	errRepeatedWindow = sqlerr.Define("INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "42000", sqlerr.Parse,
		"The window <windowName> is defined more than once.")
	errUnknownWindow = sqlerr.Define("INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE", "42000", sqlerr.Parse,
		"The window <windowName> is not defined.")
	errWindowReference = sqlerr.Define("INVALID_SQL_SYNTAX.INVALID_WINDOW_REFERENCE", "42000", sqlerr.Parse,
		"The window <windowName> is itself only the name of another.")

	errSetSyntax = sqlerr.Define("INVALID_SET_SYNTAX", "42000", sqlerr.Parse,
		"Write SET, SET key or SET key=value. Put backticks around a key with special characters, or a value with a semicolon.")
	errResetSyntax = sqlerr.Define("INVALID_RESET_COMMAND_FORMAT", "42000", sqlerr.Parse,
		"Write RESET or RESET key. Put backticks around a key with special characters.")
	errZoneSyntax = sqlerr.Define("_LEGACY_ERROR_TEMP_0045", "42000", sqlerr.Parse,
		"Invalid time zone displacement value: SET TIME ZONE takes a string, an interval or LOCAL.")
	errZoneRange = sqlerr.Define("INVALID_INTERVAL_FORMAT.TIMEZONE_INTERVAL_OUT_OF_RANGE", "22006", sqlerr.Parse,
		"A time zone's offset is whole seconds, within 18 hours of UTC, not <input>.")
	errViewName = sqlerr.Define("TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "428EK", sqlerr.Parse,
		"A temporary view's name has one part, unlike <actualName>.")
	errViewIfNotExists = sqlerr.Define("_LEGACY_ERROR_TEMP_0053", "42000", sqlerr.Parse,
		"It is not allowed to define a TEMPORARY view with IF NOT EXISTS.")
	errDuplicateKey = sqlerr.Define("DUPLICATE_KEY", "23505", sqlerr.Parse,
		"The key <keyColumn> is given more than once.")
)

func (p *parser) tooComplex(limit int, what string) {
	p.fail(errTooComplex.New("limit", strconv.Itoa(limit)+" "+what), p.at)
}
