package text

import (
	"encoding/base64"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var ascii = function.Scalar{
	Name:    "ascii",
	Doc:     "Returns the code point of the first character, or 0.",
	Example: function.Example{SQL: "ascii('é')", Want: "233"},
	Args:    function.Args(types.String),
	Result:  types.Int,
	Kernel: function.Unary(func(s string) int32 {
		for _, r := range s {
			return r
		}
		return 0
	}),
}

var chr = function.Scalar{
	Name:    "chr",
	Aliases: []string{"char"},
	Doc:     "Returns the character whose code point is n modulo 256, or nothing if n is negative.",
	Example: function.Example{SQL: "chr(65)", Want: "A"},
	Args:    function.Args(types.Long),
	Result:  types.String,
	Kernel: function.UnaryAppend(func(dst []byte, n int64) []byte {
		if n < 0 {
			return dst
		}
		return utf8.AppendRune(dst, rune(n&0xFF))
	}),
}

var toHex = function.Scalar{
	Name:    "hex",
	Doc:     "Returns a number, or the bytes of a string or binary value, in hexadecimal.",
	Example: function.Example{SQL: "hex(255)", Want: "FF"},
	Args:    function.Args(function.OneOf(types.Long, types.Binary, types.String)),
	Result:  types.String,
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		if call.Args[0].Type().Kind == types.KindLong {
			return function.UnaryAppend(func(dst []byte, n int64) []byte { return upperHex(strconv.AppendUint(dst, uint64(n), 16)) }), nil
		}
		return function.UnaryAppend(func(dst []byte, s string) []byte { return upperHex(hex.AppendEncode(dst, hot.Bytes(s))) }), nil
	}),
}

func upperHex(digits []byte) []byte {
	for i, c := range digits {
		digits[i] = c &^ (c & 0x40 >> 1)
	}
	return digits
}

var unhex = function.Scalar{
	Name:    "unhex",
	Doc:     "Returns the bytes that hexadecimal digits stand for, or NULL.",
	Example: function.Example{SQL: "string(unhex('4869'))", Want: "Hi"},
	Args:    function.Args(types.String),
	Result:  types.Binary,
	Failure: function.Try,
	Kernel:  function.UnaryAppendFallible(appendUnhex),
}

var toBase64 = function.Scalar{
	Name:    "base64",
	Doc:     "Returns bytes in base 64, in lines of 76 characters.",
	Example: function.Example{SQL: "base64('Hi')", Want: "SGk="},
	Args:    function.Args(types.Binary),
	Result:  types.String,
	Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		return function.UnaryAppend(func(dst []byte, s string) []byte {
			const lineBytes = 76 / 4 * 3
			for ; len(s) > lineBytes && !call.Settings.UnbrokenBase64; s = s[lineBytes:] {
				dst = append(base64.StdEncoding.AppendEncode(dst, hot.Bytes(s[:lineBytes])), "\r\n"...)
			}
			return base64.StdEncoding.AppendEncode(dst, hot.Bytes(s))
		}), nil
	}),
}

var errBase64 = sqlerr.Define("CONVERSION_INVALID_INPUT", "22018", sqlerr.IllegalArgument,
	"The value <str> (<fmt>) cannot be converted to <targetType> because it is malformed.")

var unbase64 = function.Scalar{
	Name:    "unbase64",
	Doc:     "Returns the bytes that base 64 stands for. It skips characters outside that alphabet.",
	Example: function.Example{SQL: "string(unbase64('SGk='))", Want: "Hi"},
	Args:    function.Args(types.String),
	Result:  types.Binary,
	Failure: function.Raise,
	Kernel: function.UnaryAppendFallible(func(dst []byte, s string) ([]byte, error) {
		digits, padding, padded := strings.Cut(s, "=")
		digits = strings.Map(base64Digit, digits)
		dst, err := base64.RawStdEncoding.AppendDecode(dst, hot.Bytes(digits))
		if left := len(digits) % 4; err != nil ||
			padded && (left == 0 || left == 2 && !strings.HasPrefix(padding, "=") || strings.Map(base64Digit, padding) != "") {
			return dst, errBase64.New("str", quote(s), "fmt", "'BASE64'", "targetType", `"BINARY"`)
		}
		return dst, nil
	}),
}

func base64Digit(r rune) rune {
	if r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '/' && r <= '9' || r == '+' {
		return r
	}
	return -1
}
