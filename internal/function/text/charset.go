package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

var (
	errCharset = sqlerr.Define("INVALID_PARAMETER_VALUE.CHARSET", "22023", sqlerr.IllegalArgument,
		"The value of <parameter> in <functionName> is invalid: expects one of the <charsets>, but got <charset>.")
	errCoding = sqlerr.Define("MALFORMED_CHARACTER_CODING", "22000", sqlerr.Runtime,
		"Invalid value found when performing <function> with <charset>")
)

var encode = function.Scalar{
	Name:    "encode",
	Doc:     "Returns a string's bytes in a character set.",
	Example: function.Example{SQL: "hex(encode('é', 'utf-16be'))", Want: "00E9"},
	Args:    function.Args(types.String, types.String),
	Result:  types.Binary,
	Null:    function.Nullable,
	Failure: function.Raise,
	Kernel: function.BinaryFallible(func(s, name string) (string, error) {
		coding, err := charsetOf("`encode`", name)
		if err != nil || s == "" || coding == encodings.UTF8 {
			return s, err
		}
		encoded, err := coding.NewEncoder().String(validText(s))
		if err != nil || coding == encoding.Nop && !isASCII(s) {
			return "", errCoding.New("function", "`encode`", "charset", strings.Clone(name))
		}
		return encoded, nil
	}),
}

// charsetOf returns a character set. That of ASCII is encoding.Nop, which checks nothing.
func charsetOf(caller, name string) (encoding.Encoding, error) {
	switch strings.ToLower(name) {
	case "utf-8":
		return encodings.UTF8, nil
	case "us-ascii":
		return encoding.Nop, nil
	case "iso-8859-1":
		return charmap.ISO8859_1, nil
	case "utf-16":
		return encodings.UTF16(encodings.BigEndian, encodings.UseBOM), nil
	case "utf-16be":
		return encodings.UTF16(encodings.BigEndian, encodings.IgnoreBOM), nil
	case "utf-16le":
		return encodings.UTF16(encodings.LittleEndian, encodings.IgnoreBOM), nil
	case "utf-32":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM), nil
	}
	return nil, errCharset.New("functionName", caller, "parameter", "`charset`", "charset", strings.Clone(name),
		"charsets", "iso-8859-1, us-ascii, utf-16, utf-16be, utf-16le, utf-32, utf-8")
}

var decode = function.Scalar{
	Name: "decode",
	Doc: "With two arguments, returns the string that bytes stand for in a character set. With more, " +
		"returns the result that follows the first value equal to the first argument, or else a last, odd one.",
	Example: function.Example{SQL: "decode(2, 1, 'one', 2, 'two', 'many')", Want: "two"},
	Args:    function.Args(function.Repeated(function.Any)),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		if len(b.Args) < 2 {
			return nil, b.WrongCount("2")
		} else if len(b.Args) == 2 {
			return b.Call("decode_text", b.Args...)
		}
		branches := slices.Clone(b.Args[1:])
		for i := 0; i+1 < len(branches); i += 2 {
			var err error
			if branches[i], err = b.Call("<=>", b.Args[0], branches[i]); err != nil {
				return nil, err
			}
		}
		if len(branches)%2 == 0 {
			branches = append(branches, plan.Null(types.String))
		}
		return b.Call("when", branches...)
	},
}

var decodeText = function.Scalar{
	Name:     "decode_text",
	Internal: true,
	Args:     function.Args(types.Binary, types.String),
	Result:   types.String,
	Null:     function.Nullable,
	Failure:  function.Raise,
	Kernel: function.BinaryFallible(func(s, name string) (string, error) {
		coding, err := charsetOf("`decode`", name)
		if err != nil || coding == encodings.UTF8 && utf8.ValidString(s) {
			return s, err
		}
		if strings.EqualFold(name, "utf-32") {
			coding = utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
		}
		// A decoder writes U+FFFD for what is malformed, so more of those than the input has.
		decoded, err := coding.NewDecoder().String(s)
		if err != nil || coding == encodings.UTF8 || coding == encoding.Nop && !isASCII(s) ||
			strings.Count(decoded, "\uFFFD") > strings.Count(s, "\xff\xfd")+strings.Count(s, "\xfd\xff") {
			return "", errCoding.New("function", "`decode`", "charset", strings.Clone(name))
		}
		return decoded, nil
	}),
}
