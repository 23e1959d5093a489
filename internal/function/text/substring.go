package text

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var substring = function.Scalar{
	Name:     "substring",
	Aliases:  []string{"substr"},
	Doc:      "Returns length characters or bytes from a position, which counts from 1, or from the end if it is negative.",
	Example:  function.Example{SQL: "substring('Spark SQL', -3, 2)", Want: "SQ"},
	Args:     function.Args(stringOrBinary, types.Int, function.Default(types.Int, int32(math.MaxInt32))),
	ResultOf: plainString,
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		if call.Result.Kind == types.KindBinary {
			return function.Ternary(sliceBytes), nil
		}
		return function.Ternary(sliceChars), nil
	}),
}

// span returns the range, from 0, that a position and a length mean in a text of size units.
func span(position, length int32, size int) (from, to int) {
	switch {
	case position > 0:
		from = int(position) - 1
	case position < 0:
		from = size + int(position)
	}
	return max(from, 0), max(from+int(length), from, 0)
}

func sliceBytes(s string, position, length int32) string {
	from, to := span(position, length, len(s))
	return s[min(from, len(s)):min(to, len(s))]
}

func sliceChars(s string, position, length int32) string {
	size := 0
	if position < 0 {
		size = charCount(s)
	}
	from, to := span(position, length, size)
	s = s[charOffset(s, from):]
	if to-from >= len(s) {
		return s
	}
	return s[:charOffset(s, to-from)]
}
