package text

import (
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"golang.org/x/text/cases"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
)

var (
	upper   = recased("upper", []string{"ucase"}, "Returns the string in upper case.", "SPARK SQL", (*caser).upper)
	lower   = recased("lower", []string{"lcase"}, "Returns the string in lower case.", "spark sql", (*caser).lower)
	initcap = recased("initcap", nil, "Returns the string in lower case, but for a capital at its start and after each space.",
		"Spark Sql", (*caser).initcap)
)

func recased(name string, aliases []string, doc, want string, change func(c *caser, dst []byte, s string) []byte) function.Scalar {
	return function.Scalar{
		Name:    name,
		Aliases: aliases,
		Doc:     doc,
		Example: function.Example{SQL: name + "('sPark SQL')", Want: want},
		Args:    function.Args(types.String),
		Result:  types.String,
		Kernel: function.PerCall(func(*plan.Call) (function.Implementation, error) {
			c := &caser{toUpper: cases.Upper(language.Und), toLower: cases.Lower(language.Und), toTitle: cases.Title(language.Und)}
			return function.UnaryAppend(func(dst []byte, s string) []byte { return change(c, dst, s) }), nil
		}),
	}
}

// caser applies Unicode's full case mappings, on one goroutine.
type caser struct {
	toUpper, toLower, toTitle cases.Caser
	lowered                   []byte
}

func (c *caser) upper(dst []byte, s string) []byte { return changeCase(dst, s, 'a', c.toUpper) }
func (c *caser) lower(dst []byte, s string) []byte { return changeCase(dst, s, 'A', c.toLower) }

func (c *caser) initcap(dst []byte, s string) []byte {
	c.lowered = c.lower(c.lowered[:0], s)
	for word := range strings.SplitAfterSeq(asString(c.lowered), " ") {
		if word != "" {
			initial, rest := firstChar(word)
			dst = append(changeCase(dst, initial, 'a', c.toTitle), rest...)
		}
	}
	return dst
}

// changeCase flips the 26 letters from first, or gives a string beyond ASCII to mapping.
func changeCase(dst []byte, s string, first byte, mapping cases.Caser) []byte {
	if !isASCII(s) {
		return append(dst, mapping.String(validText(s))...)
	}
	dst = append(dst, s...)
	changed := dst[len(dst)-len(s):]
	for i, c := range changed {
		var flip byte
		if c-first < 26 {
			flip = 0x20
		}
		changed[i] = c ^ flip
	}
	return dst
}

// validText returns s with U+FFFD for each sequence that is not UTF-8.
func validText(s string) string {
	if !utf8.ValidString(s) {
		s, _ = encodings.UTF8.NewDecoder().String(s) // it replaces, and never fails
	}
	return s
}
