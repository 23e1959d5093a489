package function

import "github.com/firesteel-sql/firesteel/internal/sqlerr"

// The mismatches that several families raise, through [Binding.Mismatch].
var (
	ErrUnexpectedType = Mismatch("UNEXPECTED_INPUT_TYPE",
		"The <paramIndex> parameter requires the <requiredType> type, but <inputSql> is <inputType>.")
	ErrNullArgument     = Mismatch("UNEXPECTED_NULL", "The <exprName> must not be null.")
	ErrUnsupportedInput = Mismatch("UNSUPPORTED_INPUT_TYPE", "The input of <functionName> cannot be of type <dataType>.")
	ErrCheckFailed      = Mismatch("TYPE_CHECK_FAILURE_WITH_HINT", "<msg><hint>.")
	ErrValueRange       = Mismatch("VALUE_OUT_OF_RANGE", "The <exprName> must be in <valueRange>, but it is <currentValue>.")
)

// The other conditions of a call that cannot be bound.
var (
	ErrUnknown = sqlerr.Define("UNRESOLVED_ROUTINE", "42883", sqlerr.Analysis,
		"Cannot resolve routine <routineName> on search path <searchPath>.")
	ErrNoRoutine     = sqlerr.Define("ROUTINE_NOT_FOUND", "42883", sqlerr.Analysis, "The routine <routineName> cannot be found.")
	ErrArgumentCount = sqlerr.Define("WRONG_NUM_ARGS.WITHOUT_SUGGESTION", "42605", sqlerr.Analysis,
		"<functionName> takes <expectedNum> arguments, but it was given <actualNum>.")
	ErrSyntax = sqlerr.Define("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "42000", sqlerr.Analysis,
		"The function <prettyName> does not support <syntax>.")
	ErrNoKeywords = sqlerr.Define("NAMED_PARAMETERS_NOT_SUPPORTED", "4274K", sqlerr.Analysis,
		"<functionName> takes its arguments by position only.")
	ErrLatePositional = sqlerr.Define("UNEXPECTED_POSITIONAL_ARGUMENT", "4274K", sqlerr.Analysis,
		"The call of <routineName> has a positional argument after the named one <parameterName>.")
	ErrNotConstant = sqlerr.Define("NON_FOLDABLE_ARGUMENT", "42K08", sqlerr.Analysis,
		"The function <funcName> requires the parameter <paramName> to be a constant of the type <paramType>.")
	ErrInputType = sqlerr.Define("UNEXPECTED_INPUT_TYPE", "42K09", sqlerr.Analysis,
		"Parameter <paramIndex> of function <functionName> requires the <requiredType> type, however <inputSql> has the type <inputType>.")
	ErrLongSeed = sqlerr.Define("INVALID_PARAMETER_VALUE.LONG", "22023", sqlerr.Analysis,
		"The value of parameter(s) <parameter> in <functionName> is invalid: expects a long literal, but got <invalidValue>.")
)

// The conditions that the kernels of several families raise.
var (
	ErrNegativeLength = sqlerr.Define("INVALID_PARAMETER_VALUE.LENGTH", "22023", sqlerr.Runtime,
		"The value of parameter(s) <parameter> in <functionName> is invalid: it cannot be negative, but it is <length>.")
	ErrDimensions = sqlerr.Define("VECTOR_DIMENSION_MISMATCH", "22000", sqlerr.Runtime,
		"The vectors of <functionName> need the same dimension, but they have <leftDim> and <rightDim>.")
)
