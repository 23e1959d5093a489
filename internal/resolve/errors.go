package resolve

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func analysis(name, state, template string) sqlerr.Condition {
	return sqlerr.Define(name, state, sqlerr.Analysis, template)
}

const unsupportedSubquery = "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY."

// Names.
var (
	errUnresolvedColumn = analysis("UNRESOLVED_COLUMN.WITH_SUGGESTION", "42703",
		"The column <objectName> cannot be resolved. Did you mean one of the following? [<proposal>].")
	errUnresolvedColumnAlone = analysis("UNRESOLVED_COLUMN.WITHOUT_SUGGESTION", "42703",
		"The column <objectName> cannot be resolved.")
	errAmbiguousReference = analysis("AMBIGUOUS_REFERENCE", "42704",
		"The name <name> is ambiguous: it could be any of <referenceNames>.")
	errAmbiguousAlias = analysis("AMBIGUOUS_LATERAL_COLUMN_ALIAS", "42702",
		"The select list has <n> earlier aliases called <name>.")
	errAmbiguousDataFrameColumn = analysis("AMBIGUOUS_COLUMN_REFERENCE", "42702",
		"The column <name> is ambiguous, because its DataFrame is on both sides of a join. Give each side an alias, and use qualified names.")
	errDataFrameColumn = analysis("CANNOT_RESOLVE_DATAFRAME_COLUMN", "42704",
		"The column <name> was taken from a DataFrame that this one is not built on.")
	errColumnAmongFields = analysis("_LEGACY_ERROR_TEMP_1201", "42703",
		"Cannot resolve column name \"<colName>\" among (<fieldNames>).")
	errMissingAttributes = analysis("MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT", "XX000",
		"<operator> cannot read <missingAttributes>: its input has <input>.")
	errFieldNotFound = analysis("FIELD_NOT_FOUND", "42704",
		"The struct has no field <fieldName>, only <fields>.")
	errAmbiguousField = analysis("AMBIGUOUS_REFERENCE_TO_FIELDS", "42000",
		"The struct has <count> fields called <field>.")
	errExtractBase = analysis("INVALID_EXTRACT_BASE_FIELD_TYPE", "42000",
		"Nothing can be extracted from <base>: it is <other>, not a struct, an array or a map.")
	errExtractField = analysis("INVALID_EXTRACT_FIELD_TYPE", "42000",
		"A struct's field is named by a string literal, not by <extraction>.")
	errStarExpand = analysis("CANNOT_RESOLVE_STAR_EXPAND", "42704",
		"<targetString>.* names no table or struct. The columns are <columns>.")
	errStarType = analysis("_LEGACY_ERROR_TEMP_1050", "42K09",
		"<attributes>.* cannot be expanded, because it is not a struct.")
	errStarUsage = analysis("INVALID_USAGE_OF_STAR_OR_REGEX", "42000",
		"<elem> cannot be used in <prettyName>.")
	errExceptOverlap = analysis("EXCEPT_OVERLAPPING_COLUMNS", "42702",
		"The columns after EXCEPT overlap: <columns>.")
	errMultiAlias = analysis("MULTI_ALIAS_WITHOUT_GENERATOR", "42K0E",
		"<expr> is no generator, so it cannot have the names (<names>).")
	errArity = analysis("ASSIGNMENT_ARITY_MISMATCH", "42802",
		"<numExpr> names were given for <numTarget> columns.")
	errUnboundParameter = analysis("UNBOUND_SQL_PARAMETER", "42P02",
		"No value was given for the parameter <name>.")
)

// Tables and views.
var (
	errTableNotFound = analysis("TABLE_OR_VIEW_NOT_FOUND", "42P01",
		"The table or view <relationName> cannot be found.")
	errTableFunction = analysis("UNRESOLVABLE_TABLE_VALUED_FUNCTION", "42883",
		"There is no table function called <name>.")
	errTableFunctionAliases = analysis("NUM_TABLE_VALUE_ALIASES_MISMATCH", "42826",
		"<funcName> gives <outColsNum> columns, but <aliasesNum> names were given.")
	errRecursiveView = analysis("RECURSIVE_VIEW", "42K0H",
		"The view <viewIdent> would read itself: <newPath>.")
	errViewTooManyColumns = analysis("CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", "21S01",
		"The view <viewName> names only <viewColumns>, but its query gives <dataColumns>.")
	errViewTooFewColumns = analysis("CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", "21S01",
		"The view <viewName> names <viewColumns>, but its query gives only <dataColumns>.")
	errViewSchemaChange = analysis("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "51024",
		"The query of the view <viewName> no longer gives the column <colName>. Make the view again with <suggestion>.")
	errUpCast = analysis("CANNOT_UP_CAST_DATATYPE", "42846",
		"<expression> is now <sourceType>, which does not safely convert to <targetType>.")
	errInlineTypes = analysis("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE", "42000",
		"The values of the column <colName> have no common type.")
	errInlineExpression = analysis("INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE", "42000",
		"VALUES takes constants, and <expr> is not one.")
	errInlineFailure = analysis("INVALID_INLINE_TABLE.FAILED_SQL_EXPRESSION_EVALUATION", "42000",
		"VALUES cannot evaluate <sqlExpr>. <reason>")
	errInlineWidth = analysis("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH", "42000",
		"Row <rowIndex> of VALUES has <actualNumCols> columns instead of <expectedNumCols>.")
)

// Calls.
var (
	errFunctionCall = analysis("FAILED_FUNCTION_CALL", "38000",
		"<funcName> needs a step other than 0 and a positive number of partitions.")
	errUnsupportedExpr = analysis("UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E",
		"An aggregate function cannot be used here: <invalidExprSqls>.")
	errVolatileExpression = analysis("INVALID_NON_DETERMINISTIC_EXPRESSIONS", "42K0E",
		"<sqlExprs> is not deterministic, so it cannot be used here.")
)

// Aggregation.
var (
	errMissingAggregation = analysis("MISSING_AGGREGATION", "42803",
		"<expression> is neither grouped nor aggregated. Add it to GROUP BY, or use <expressionAnyValue>.")
	errMissingGroupBy = analysis("MISSING_GROUP_BY", "42803",
		"The query mixes aggregates with plain columns, and has no GROUP BY.")
	errSubqueryNotGrouped = analysis("SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION", "0A000",
		"The correlated subquery <sqlExpr> must be in GROUP BY or inside an aggregate function.")
	errNestedAggregate = analysis("NESTED_AGGREGATE_FUNCTION", "42607",
		"An aggregate function cannot be the argument of another. Compute the inner one in a subquery.")
	errVolatileAggregate = analysis("AGGREGATE_FUNCTION_WITH_NONDETERMINISTIC_EXPRESSION", "42845",
		"The arguments of <sqlExpr> must be deterministic.")
	errCountTableStar = analysis("_LEGACY_ERROR_TEMP_1021", "42000",
		"count(<targetString>.*) is not allowed. Use count(*), or list the columns.")
	errFilterType = analysis("INVALID_AGGREGATE_FILTER.NOT_BOOLEAN", "42903",
		"The FILTER condition <filterExpr> is not a boolean.")
	errFilterVolatile = analysis("INVALID_AGGREGATE_FILTER.NON_DETERMINISTIC", "42903",
		"The FILTER condition <filterExpr> is not deterministic.")
	errFilterAggregate = analysis("INVALID_AGGREGATE_FILTER.CONTAINS_AGGREGATE", "42903",
		"The FILTER condition <filterExpr> holds the aggregate <aggExpr>.")
	errGroupByAggregate = analysis("GROUP_BY_AGGREGATE", "42903",
		"GROUP BY cannot hold the aggregate <sqlExpr>.")
	errGroupByPosition = analysis("GROUP_BY_POS_OUT_OF_RANGE", "42805",
		"GROUP BY <index> is outside the select list, which has <size> items.")
	errGroupByPositionAggregate = analysis("GROUP_BY_POS_AGGREGATE", "42903",
		"GROUP BY <index> refers to the aggregate <aggExpr>.")
	errStarGroupByPosition = analysis("STAR_GROUP_BY_POS", "0A000",
		"GROUP BY cannot use positions in a select list that has a star.")
	errGroupByAll = analysis("UNRESOLVED_ALL_IN_GROUP_BY", "42803",
		"GROUP BY ALL cannot tell the keys from this select list. Name them.")
	errGroupByType = analysis("GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE", "42822",
		"Rows cannot be grouped by <sqlExpr>, which is <dataType>.")
	errAliasInGroupBy = analysis("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", "0A000",
		"GROUP BY cannot refer to an item that reads another item's alias.")
	errAliasInAggregate = analysis("UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC", "0A000",
		"The alias <lca> cannot be read inside an aggregate function.")
	errGroupingWithoutSets = analysis("UNSUPPORTED_GROUPING_EXPRESSION", "42K0E",
		"grouping and grouping_id need GROUPING SETS, ROLLUP or CUBE.")
	errGroupingMismatch = analysis("GROUPING_COLUMN_MISMATCH", "42803",
		"The argument of grouping (<grouping>) is not among the keys (<groupingColumns>).")
	errGroupingIDMismatch = analysis("GROUPING_ID_COLUMN_MISMATCH", "42803",
		"The arguments of grouping_id (<groupingIdColumn>) differ from the keys (<groupByColumns>).")
	errGroupingSize = analysis("GROUPING_SIZE_LIMIT_EXCEEDED", "54000",
		"Grouping sets can have at most <maxSize> keys.")
)

// Filters, sorts and limits.
var (
	errFilterNotBoolean = analysis("DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN", "42K09",
		"The condition <filter> is <type>, not a boolean.")
	errWhereCondition = analysis("INVALID_WHERE_CONDITION", "42903",
		"The condition <condition> holds an aggregate: <expressionList>. Use HAVING.")
	errOrderByPosition = analysis("ORDER_BY_POS_OUT_OF_RANGE", "42805",
		"ORDER BY <index> is outside the select list, which has <size> items.")
	errOrderingType = analysis("DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "42K09",
		"<sqlExpr> needs an order, and <dataType> has none.")
	errLimitUnfoldable = analysis("INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "42K0E",
		"The <name> <expr> is not a constant.")
	errLimitType = analysis("INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "42K0E",
		"The <name> <expr> is <dataType>, not an INT.")
	errLimitNull = analysis("INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL", "42K0E",
		"The <name> <expr> is null.")
	errLimitNegative = analysis("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "42K0E",
		"The <name> <expr> is negative: <v>.")
	errLimitAndOffset = analysis("SUM_OF_LIMIT_AND_OFFSET_EXCEEDS_MAX_INT", "22003",
		"LIMIT <limit> and OFFSET <offset> add up to more than an INT holds.")
	errPartitionCount = analysis("INVALID_PARTITION_COUNT", "22003",
		"The number of partitions must be positive, not <count>.")
)

// Joins and set operations.
var (
	errJoinCondition = analysis("JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "42K0E",
		"The join condition <joinCondition> is <conditionType>, not a boolean.")
	errUsingColumn = analysis("UNRESOLVED_USING_COLUMN_FOR_JOIN", "42703",
		"The <side> side of the join has no column <colName>, only [<suggestion>].")
	errColumnCount = analysis("NUM_COLUMNS_MISMATCH", "42826",
		"The inputs of <operator> have <firstNumColumns> and <invalidNumColumns> columns, and must have the same number.")
	errColumnType = analysis("INCOMPATIBLE_COLUMN_TYPE", "42825",
		"The <columnOrdinalNumber> column of <operator> is <dataType2> in one input and <dataType1> in the other, which have no common type.")
	errSetOnMap = analysis("UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "0A000",
		"Rows with a map cannot be compared, and <colName> is <dataType>.")
	errSetOnVariant = analysis("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE", "0A000",
		"Rows with a variant cannot be compared, and <colName> is <dataType>.")
)

// Subqueries.
var (
	errScalarColumns = analysis("INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN", "42823",
		"A scalar subquery must give one column, not <number>.")
	errInLength = analysis("DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "42K09",
		"IN has <leftLength> values (<leftColumns>), but its subquery gives <rightLength> (<rightColumns>).")
	errInType = analysis("DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "42K09",
		"IN cannot compare [<leftType>] with its subquery's [<rightType>].")
	errCorrelatedReference = analysis(unsupportedSubquery+"CORRELATED_REFERENCE", "0A000",
		"A subquery cannot aggregate, group or sort with columns of the outer query: <sqlExprs>.")
	errOuterColumnNotAllowed = analysis(unsupportedSubquery+"ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED", "0A000",
		"Columns of the outer query cannot be read on this side of a <treeNode>.")
	errMixedAggregate = analysis(unsupportedSubquery+"AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES", "0A000",
		"The aggregate <function> reads columns of both the subquery and the outer query.")
	errInExistsPlace = analysis(unsupportedSubquery+"UNSUPPORTED_IN_EXISTS_SUBQUERY", "0A000",
		"IN and EXISTS subqueries can be used only in filters, joins, select lists and aggregations.")
	errCorrelatedScalarPlace = analysis(unsupportedSubquery+"UNSUPPORTED_CORRELATED_SCALAR_SUBQUERY", "0A000",
		"A correlated scalar subquery can be used only in filters, select lists and aggregations.")
	errCorrelatedJoinCondition = analysis(unsupportedSubquery+"UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION", "0A000",
		"A subquery in a join condition cannot read both sides of the join: <subqueryExpression>.")
	errVolatileLateral = analysis(unsupportedSubquery+"NON_DETERMINISTIC_LATERAL_SUBQUERIES", "0A000",
		"A lateral subquery must be deterministic if the left side may have several rows.")
	errVolatileLateralCondition = analysis(unsupportedSubquery+"LATERAL_JOIN_CONDITION_NON_DETERMINISTIC", "0A000",
		"The condition of a lateral join must be deterministic: <condition>.")
	errSubqueryInValues = analysis(unsupportedSubquery+"SCALAR_SUBQUERY_IN_VALUES", "0A000",
		"VALUES cannot hold a subquery.")
)

func wrongArgumentCount(name, expected string, actual int) error {
	return function.ErrArgumentCount.New("functionName", types.Quote(name), "expectedNum", expected, "actualNum", strconv.Itoa(actual))
}

// These print the parameters of errors as Spark does.

func quoteExpr(label string) string { return `"` + label + `"` }

func quoteColumns(attributes []*attribute) string {
	return strings.Join(mapped(attributes, func(a *attribute) string { return types.Quote(a.name()) }), ", ")
}
