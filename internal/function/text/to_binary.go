package text

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errBinaryFormat = function.Mismatch("INVALID_ARG_VALUE", "<inputName> must be a <requireType> among <validValues>, but it is <inputValue>.")

var (
	toBinary    = binaryReader("to_binary", "is an error", function.Raise)
	tryToBinary = binaryReader("try_to_binary", "gives NULL", function.Try)
)

func binaryReader(name, otherwise string, failure function.Failure) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Returns the bytes that a string stands for as 'hex' (the default), 'base64' or 'utf-8'. Malformed text " + otherwise + ".",
		Example: function.Example{SQL: "string(" + name + "('SGk=', 'base64'))", Want: "Hi"},
		Args:    function.Args(types.String, function.Optional(types.String)),
		Result:  types.Binary,
		Failure: failure,
		Rewrite: fixBinaryFormat,
		Null: func(b *function.Binding) bool {
			format, _ := function.Literal[string](b.Args, 1)
			return format != "BASE64" || failure == function.Try || function.NullIfArgument(b)
		},
		Kernel: function.PerCallFallible(func(call *plan.Call) (function.Implementation, error) {
			if format, _ := function.Literal[string](call.Args, 1); format == "BASE64" {
				return decoding(call, format, appendStrictBase64), nil
			}
			return decoding(call, "HEX", appendUnhex), nil
		}),
	}
}

// fixBinaryFormat makes the format a literal in capitals, or replaces the call.
func fixBinaryFormat(b *function.Binding) (plan.Expr, error) {
	if b.CatchArguments(); len(b.Args) == 1 {
		return nil, nil
	}
	value, constant, err := b.Constant(1)
	if err != nil {
		return nil, err
	} else if !constant {
		return nil, b.NotFoldable(1, "fmt", types.QuoteType(types.String))
	}
	text, given := value.(string)
	format := strings.ToUpper(text)
	switch {
	case format == "HEX" || format == "BASE64":
		b.Args[1] = &plan.Literal{Value: format, Result: types.String}
		return nil, nil
	case format == "UTF-8" || format == "UTF8":
		return b.Call("encode", b.Args[0], &plan.Literal{Value: "UTF-8", Result: types.String})
	case !given || b.Mode == plan.Try:
		return plan.Null(types.Binary), nil
	}
	return nil, b.Mismatch(errBinaryFormat, "inputName", "fmt", "requireType", `case-insensitive "STRING"`,
		"validValues", "'hex', 'utf-8', 'utf8', or 'base64'", "inputValue", quote(strings.ToLower(text)))
}

func decoding(call *plan.Call, format string, decode func(dst []byte, s string) ([]byte, error)) function.Implementation {
	return function.UnaryAppendFallible(func(dst []byte, s string) ([]byte, error) {
		dst, err := decode(dst, s)
		if err != nil && call.Mode == plan.ANSI {
			err = errBase64.New("str", quote(s), "fmt", "'"+format+"'", "targetType", `"BINARY"`, "suggestion", "`try_to_binary`")
		}
		return dst, err
	})
}

func appendUnhex(dst []byte, digits string) ([]byte, error) {
	if len(digits)%2 == 1 {
		digits = "0" + digits
	}
	return hex.AppendDecode(dst, hot.Bytes(digits))
}

// appendStrictBase64 takes white space before the padding, which is whole or absent.
func appendStrictBase64(dst []byte, s string) ([]byte, error) {
	digits := strings.TrimRight(s, "=")
	padding := len(s) - len(digits)
	out, err := base64.RawStdEncoding.AppendDecode(dst, hot.Bytes(digits))
	if err != nil || strings.ContainsAny(digits, "\r\n") {
		digits = strings.Join(strings.FieldsFunc(digits, javachar.IsWhitespace), "")
		out, err = base64.RawStdEncoding.AppendDecode(dst, hot.Bytes(digits))
	}
	if err == nil && padding > 0 && padding != -len(digits)&3 {
		err = base64.CorruptInputError(len(s) - padding)
	}
	return out, err
}

var toBase32 = function.Scalar{
	Name:    "to_base32",
	Doc:     "Returns bytes in the base 32 of RFC 4648.",
	Example: function.Example{SQL: "to_base32('Hi')", Want: "JBUQ===="},
	Args:    function.Args(types.Binary),
	Result:  types.String,
	Kernel:  function.UnaryAppend(func(dst []byte, s string) []byte { return base32.StdEncoding.AppendEncode(dst, hot.Bytes(s)) }),
}

var fromBase32 = function.Scalar{
	Name:    "from_base32",
	Doc:     "Returns the bytes that base 32 stands for, in either case. It skips characters outside that alphabet.",
	Example: function.Example{SQL: "string(from_base32('JBUQ===='))", Want: "Hi"},
	Args:    function.Args(types.String),
	Result:  types.Binary,
	Kernel:  function.UnaryAppend(appendLenientBase32),
}

func appendLenientBase32(dst []byte, s string) []byte {
	s, _, _ = strings.Cut(s, "=")
	var pending, size uint
	for _, c := range []byte(s) {
		switch {
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			c = c | 0x20 - 'a'
		case c >= '2' && c <= '7':
			c = c - '2' + 26
		default:
			continue
		}
		if pending, size = pending<<5|uint(c), size+5; size >= 8 {
			size -= 8
			dst = append(dst, byte(pending>>size))
		}
	}
	if size == 5 { // Spark makes a byte of a lone last character
		dst = append(dst, byte(pending>>2))
	}
	return dst
}
