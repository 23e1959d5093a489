package numeric

import (
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var factorial = function.Scalar{
	Name:    "factorial",
	Doc:     "Returns n!, or NULL unless n is between 0 and 20.",
	Example: function.Example{SQL: "factorial(4)", Want: "24"},
	Args:    function.Args(types.Int),
	Result:  types.Long,
	Kernel: function.UnaryOrNull(func(n int32) (int64, bool) {
		product := int64(1)
		for factor := range min(n, 20) {
			product *= int64(factor + 1)
		}
		return product, n >= 0 && n <= 20
	}),
}

var bin = function.Scalar{
	Name:    "bin",
	Doc:     "Returns a number in binary, as two's complement.",
	Example: function.Example{SQL: "bin(13)", Want: "1101"},
	Args:    function.Args(types.Long),
	Result:  types.String,
	Kernel:  function.UnaryAppend(func(dst []byte, n int64) []byte { return strconv.AppendUint(dst, uint64(n), 2) }),
}

var conv = function.Scalar{
	Name:    "conv",
	Doc:     "Converts a number of 64 bits between bases from 2 to 36. The result has a sign only if its base is negative.",
	Example: function.Example{SQL: "conv('255', 10, 16)", Want: "FF"},
	Args:    function.Args(types.String, types.Int, types.Int),
	Result:  types.String,
	Null:    function.Nullable,
	Kernel: function.PerCallFallible(func(call *plan.Call) (function.Implementation, error) {
		return function.TernaryAppendFallible(func(dst []byte, s string, from, to int32) ([]byte, error) {
			return convertBase(dst, strings.Trim(s, " "), int(from), int(to), call.Mode)
		}), nil
	}),
}

func convertBase(dst []byte, s string, from, to int, mode plan.FailureMode) ([]byte, error) {
	base := max(to, -to)
	if s == "" || min(from, base) < 2 || max(from, base) > 36 {
		return dst, function.ErrNull
	}
	s, negative := strings.CutPrefix(s, "-")
	end := strings.IndexFunc(s+" ", func(r rune) bool {
		digit := strings.IndexRune("0123456789abcdefghijklmnopqrstuvwxyz", unicode.ToLower(r))
		return digit < 0 || digit >= from
	})
	n, err := strconv.ParseUint(cmp.Or(s[:end], "0"), from, 64)
	if err != nil && mode == plan.ANSI {
		return dst, function.Overflow("Overflow in function conv()", "")
	}
	switch large := int64(n) < 0; {
	case to > 0 && negative && large:
		n = math.MaxUint64
	case to > 0 && negative:
		n = -n
	case to < 0 && large:
		dst, n = append(dst, '-'), -n
	case to < 0 && negative:
		dst = append(dst, '-')
	}
	return append(dst, strings.ToUpper(strconv.FormatUint(n, base))...), nil
}
