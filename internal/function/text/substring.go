package text

import (
	"math"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var substring = function.Scalar{
	Name:     "substring",
	Aliases:  []string{"substr"},
	Doc:      "Returns length characters or bytes from a position, which counts from 1, or from the end if it is negative.",
	Example:  function.Example{SQL: "substring('Spark SQL', -3, 2)", Want: "SQ"},
	Args:     function.Args(stringOrBinary, types.Int, function.Default(types.Int, int32(math.MaxInt32))),
	ResultOf: plainString,
	Kernel:   byUnit(function.Ternary(sliceChars), function.Ternary(sliceBytes)),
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

var left = function.Scalar{
	Name:    "left",
	Doc:     "Returns the first n characters or bytes.",
	Example: function.Example{SQL: "left('Spark', 2)", Want: "Sp"},
	Args:    function.Args(stringOrBinary, types.Int),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		return b.Call("substring", b.Args[0], intLiteral(1), b.Args[1])
	},
}

var right = function.Scalar{
	Name:    "right",
	Doc:     "Returns the last n characters.",
	Example: function.Example{SQL: "right('Spark', 2)", Want: "rk"},
	Args:    function.Args(types.String, types.Int),
	Result:  types.String,
	Null:    function.Nullable,
	Kernel: function.Binary(func(s string, n int32) string {
		return s[charOffset(s, max(0, charCount(s)-int(n))):]
	}),
}

var substringIndex = function.Scalar{
	Name:    "substring_index",
	Doc:     "Returns what is before the nth delimiter or, if n is negative, after the nth from the end.",
	Example: function.Example{SQL: "substring_index('a.b.c', '.', 2)", Want: "a.b"},
	Args:    function.Args(types.String, types.String, types.Int),
	Result:  types.String,
	Kernel: orCollated(function.Ternary(upToDelimiter), func(f *finder, _ *plan.Call) function.Implementation {
		return function.Ternary(f.upToDelimiter)
	}),
}

// upToDelimiter counts delimiters that overlap, as Spark does.
func upToDelimiter(s, delimiter string, n int32) string {
	if delimiter == "" || n == 0 {
		return ""
	}
	if n > 0 {
		at := -1
		for range n {
			next := swar.Index(s[at+1:], delimiter)
			if next < 0 {
				return s
			}
			at += next + 1
		}
		return s[:at]
	}
	end := len(s) + 1
	for ; n < 0; n++ {
		at := strings.LastIndex(s[:end-1], delimiter)
		if at < 0 {
			return s
		}
		end = at + len(delimiter)
	}
	return s[end:]
}

var splitPart = function.Scalar{
	Name:    "split_part",
	Doc:     "Returns the nth part between delimiters, counting from 1, or from the end if n is negative.",
	Example: function.Example{SQL: "split_part('a.b.c', '.', -1)", Want: "c"},
	Args:    function.Args(types.String, types.String, types.Int),
	Result:  types.String,
	Null:    function.Nullable,
	Failure: function.Raise,
	Kernel: orCollated(function.TernaryFallible(nthPart), func(f *finder, _ *plan.Call) function.Implementation {
		return function.TernaryFallible(f.nthPart)
	}),
}

func nthPart(s, delimiter string, n int32) (string, error) {
	switch {
	case n == 0:
		return "", function.IndexOfZero()
	case delimiter == "" && (n == 1 || n == -1):
		return s, nil
	case delimiter == "":
		return "", nil
	case n < 0:
		n += int32(strings.Count(s, delimiter)) + 2
	}
	for ; n > 0; n-- {
		at := swar.Index(s, delimiter)
		switch {
		case at < 0 && n == 1:
			return s, nil
		case at < 0:
			return "", nil
		case n == 1:
			return s[:at], nil
		}
		s = s[at+len(delimiter):]
	}
	return "", nil
}

var overlay = function.Scalar{
	Name:    "overlay",
	Doc:     "Replaces length characters or bytes from a position; by default, as many as the replacement has.",
	Example: function.Example{SQL: "overlay('Spark SQL' PLACING '_' FROM 6)", Want: "Spark_SQL"},
	Args:    function.Args(stringOrBinary, stringOrBinary, types.Int, function.Default(types.Int, int32(-1))),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if b.Args[0].Type().Kind != b.Args[1].Type().Kind {
			return nil, b.MixedTypes(b.Args[:2])
		}
		return plainString(b)
	},
	Kernel: byRow(plan.Strict, func(call *plan.Call) appendRow {
		slice, size := sliceChars, charCount
		if call.Result.Kind == types.KindBinary {
			slice, size = sliceBytes, func(s string) int { return len(s) }
		}
		return func(dst []byte, r row) ([]byte, error) {
			s, replacement, position, length := r.text(0), r.text(1), r.int(2), r.int(3)
			if length < 0 {
				length = int32(size(replacement))
			}
			dst = append(append(dst, slice(s, 1, position-1)...), replacement...)
			return append(dst, slice(s, position+length, math.MaxInt32)...), nil
		}
	}),
}
