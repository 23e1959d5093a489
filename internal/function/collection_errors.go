package function

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errIndex = sqlerr.Define("INVALID_ARRAY_INDEX", "22003", sqlerr.ArrayIndexOutOfBounds,
		"The index <indexValue> is out of bounds. The array has <arraySize> elements. Use `get()` to get NULL instead.")
	errIndexOfZero = sqlerr.Define("INVALID_INDEX_OF_ZERO", "22003", sqlerr.Runtime,
		"The index 0 is invalid. The first element has index 1, and the last -1.")
	errTooLong = sqlerr.Define("COLLECTION_SIZE_LIMIT_EXCEEDED.PARAMETER", "54000", sqlerr.Runtime,
		"Can't create array with <numberOfElements> elements which exceeding the array size limit <maxRoundedArrayLength>, the value of parameter(s) <parameter> in the function <functionName> is invalid.")
)

// MaxArrayLength is the most elements that Spark puts in an array.
const MaxArrayLength = 1<<31 - 16

// ArrayTooLong reports a function that was asked for more than [MaxArrayLength] elements.
func ArrayTooLong(name, count string) error {
	return errTooLong.New("numberOfElements", count,
		"maxRoundedArrayLength", strconv.Itoa(MaxArrayLength), "parameter", "`count`", "functionName", types.Quote(name))
}

// InvalidIndex reports an index that is outside an array.
func InvalidIndex(index, size int) error {
	return errIndex.New("indexValue", strconv.Itoa(index), "arraySize", strconv.Itoa(size))
}

// IndexOfZero reports an index of 0 where they count from 1.
func IndexOfZero() error { return errIndexOfZero.New() }

// MixedTypes is [Binding.DifferentTypes] as the functions that build arrays word it.
func (b *Binding) MixedTypes(args []plan.Expr) error {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = types.QuoteType(arg.Type())
	}
	return b.Mismatch(errDifferentTypes, "functionName", types.Quote(b.Name), "dataType", "("+strings.Join(names, " or ")+")")
}
