package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errMaskSize = function.Mismatch("INPUT_SIZE_NOT_ONE", "<exprName> must be one character.")

var mask = function.Scalar{
	Name: "mask",
	Doc: "Replaces capitals, small letters, digits and other characters, by default with X, x, n and themselves. " +
		"NULL for a replacement keeps those characters.",
	Example: function.Example{SQL: "mask('Ab-12')", Want: "Xx-nn"},
	Args: function.Args(function.Keyword("str", function.Uncast(types.String)),
		maskParam("upperChar", "X"), maskParam("lowerChar", "x"), maskParam("digitChar", "n"), maskParam("otherChar", nil)),
	ResultOf: fixMasks,
	Null:     function.Nullable,
	Kernel:   function.PerCall(maskKernel),
}

func maskParam(name string, fallback types.Value) function.Param {
	return function.Keyword(name, function.Uncast(function.Default(types.String, fallback)))
}

// fixMasks makes each replacement a literal, which is empty in place of NULL.
func fixMasks(b *function.Binding) (*types.Type, error) {
	for i, name := range []string{"upperChar", "lowerChar", "digitChar", "otherChar"} {
		value, constant, err := b.Constant(i + 1)
		if err != nil {
			return nil, err
		} else if !constant {
			return nil, b.NotFoldable(i+1, name, types.QuoteType(types.String))
		}
		replacement, given := value.(string)
		if given && charCount(replacement) != 1 {
			return nil, b.Mismatch(errMaskSize, "exprName", name)
		}
		b.Args[i+1] = &plan.Literal{Value: replacement, Result: types.String}
	}
	return b.Args[0].Type(), nil
}

func maskKernel(call *plan.Call) (function.Implementation, error) {
	var masks [4]rune // -1 keeps a character
	for i := range masks {
		masks[i] = -1
		if text, _ := function.Literal[string](call.Args, i+1); text != "" {
			if masks[i], _ = utf8.DecodeRuneInString(text); masks[i] > javachar.Max {
				masks[i] = '?' // Spark takes half of it
			}
		}
	}
	replace := func(c rune) rune {
		replacement := masks[3]
		for i, class := range [...]func(rune) bool{unicode.IsUpper, unicode.IsLower, unicode.IsDigit} {
			if c <= javachar.Max && class(c) {
				replacement = masks[i]
			}
		}
		if replacement < 0 {
			return c
		}
		return replacement
	}
	var ascii [utf8.RuneSelf]rune
	for c := range ascii {
		ascii[c] = replace(rune(c))
	}
	return function.UnaryAppend(func(dst []byte, s string) []byte {
		for _, c := range javachar.Decode(s) {
			if c < utf8.RuneSelf {
				dst = utf8.AppendRune(dst, ascii[c])
			} else if dst = utf8.AppendRune(dst, replace(c)); c > javachar.Max && masks[3] >= 0 {
				dst = utf8.AppendRune(dst, masks[3]) // one for each UTF-16 unit
			}
		}
		return dst
	}), nil
}

var quoteText = function.Scalar{
	Name:    "quote",
	Doc:     "Puts a string in single quotes, with a backslash before each one inside.",
	Example: function.Example{SQL: `quote("it's")`, Want: `'it\'s'`},
	Args:    function.Args(types.String),
	Result:  types.String,
	Null:    function.Nullable,
	Kernel: function.UnaryAppend(func(dst []byte, s string) []byte {
		s = javachar.Decode(s)
		for dst = append(dst, '\''); ; dst = append(dst, `\'`...) {
			before, after, found := strings.Cut(s, "'")
			if dst, s = append(dst, before...), after; !found {
				return append(dst, '\'')
			}
		}
	}),
}
