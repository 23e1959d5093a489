package text

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/collation"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	"golang.org/x/text/cases"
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
		Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
			order, rules := collation.Of(call.Args[0].Type()), language.Und
			if order.Language != "" {
				rules = language.Make(order.Language)
			}
			c := &caser{toUpper: cases.Upper(rules), toLower: cases.Lower(rules), toTitle: cases.Title(rules),
				byWords: !order.ComparesBytes(), localized: order.Language != ""}
			if !c.localized {
				c.uppers, c.lowers, c.titles = new(charForms), new(charForms), new(charForms)
			}
			return function.UnaryAppend(func(dst []byte, s string) []byte { return change(c, dst, s) }), nil
		}),
	}
}

// caser applies Unicode's full case mappings, on one goroutine.
type caser struct {
	toUpper, toLower, toTitle cases.Caser
	uppers, lowers, titles    *charForms
	lowered                   []byte
	byWords, localized        bool
}

func (c *caser) upper(dst []byte, s string) []byte {
	return changeCase(dst, s, 'a', c.toUpper, c.uppers)
}
func (c *caser) lower(dst []byte, s string) []byte {
	return changeCase(dst, s, 'A', c.toLower, c.lowers)
}

func (c *caser) initcap(dst []byte, s string) []byte {
	if c.byWords {
		return c.titleWords(dst, s)
	}
	if !c.localized && isASCII(s) {
		dst = c.lower(dst, s)
		lowered, previous := dst[len(dst)-len(s):], byte(' ')
		for i, char := range lowered {
			if previous == ' ' && char-'a' < 26 {
				lowered[i] = char - 0x20
			}
			previous = char
		}
		return dst
	}
	for word := range strings.SplitAfterSeq(validText(s), " ") {
		if word != "" {
			dst = c.title(dst, word)
		}
	}
	return dst
}

// title gives a word a capital. It lowers the whole, as a sigma's form depends on the letter before it.
func (c *caser) title(dst []byte, word string) []byte {
	initial, _ := firstChar(word)
	if c.localized { // unlike upper and lower, it follows the language in ASCII too
		lowered := c.toLower.String(word)
		return append(append(dst, c.toTitle.String(initial)...), lowered[min(len(c.toLower.String(initial)), len(lowered)):]...)
	}
	skipped := len(c.lower(c.lowered[:0], initial))
	c.lowered = c.lower(c.lowered[:0], word)
	return append(changeCase(dst, initial, 'a', c.toTitle, c.titles), c.lowered[skipped:]...)
}

// charForms remembers what a mapping made of characters beyond ASCII.
type charForms struct{ known []charForm }

type charForm struct {
	char rune
	form string
}

func (f *charForms) of(char rune, mapping cases.Caser) string {
	if f.known == nil {
		f.known = make([]charForm, 512)
	}
	entry := &f.known[int(char)%512]
	if entry.char != char {
		entry.char, entry.form = char, mapping.String(string(char))
	}
	return entry.form
}

// changeCase flips the 26 letters from first, and finds other characters in forms.
// It gives the whole string to mapping if a character's neighbours may matter: in
// a language, for which forms is nil, and for a capital sigma.
func changeCase(dst []byte, s string, first byte, mapping cases.Caser, forms *charForms) []byte {
	start := len(dst)
	for rest := s; rest != ""; {
		dst = slices.Grow(dst, len(rest)+8)
		plain := swar.FlipCase(dst[len(dst):cap(dst)], rest, first)
		for dst, rest = dst[:len(dst)+plain], rest[plain:]; rest != "" && rest[0] >= utf8.RuneSelf; {
			char, size := utf8.DecodeRuneInString(rest)
			if forms == nil || char == 'Σ' || size == 1 {
				return append(dst[:start], mapping.String(validText(s))...)
			}
			dst, rest = append(dst, forms.of(char, mapping)...), rest[size:]
		}
	}
	return dst
}

// validText returns s with U+FFFD for each sequence that is not UTF-8.
func validText(s string) string { return collation.Valid(s) }
