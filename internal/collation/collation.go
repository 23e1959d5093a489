// Package collation orders and searches text under Spark's collations.
//
// UTF8_BINARY compares bytes, and UTF8_LCASE those of the text in lower case. The
// others follow the Unicode Collation Algorithm with CLDR's data, as ICU does, and
// read invalid UTF-8 as U+FFFD. The suffix _RTRIM ignores trailing spaces.
//
// The data is in tables.zip, which gen/Tables.java writes; a table is read when
// it is first used. Numbers in it are varints, and a text follows its length.
//
//	locales     lines of: name, its table, the language of its case rules, language, country, ICU's version
//	characters  each: step in code points, lower case, first and last combining class, role in a cluster, decomposition
//	a table     normalizes, backwards, upper case first, the last primary weight that is ignored,
//	            moves of scripts (first 16 bits of a primary weight, step in its first byte)…, 0,
//	            then each: step in code points, elements, a count of contexts (text before, text after, elements)
//	elements    a count, then each: step in the primary weight (zigzag), the other weights with their bytes reversed
//
// A locale's table holds just the characters that differ from UNICODE's.
package collation

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	encodings "golang.org/x/text/encoding/unicode"
)

var errIndeterminate = sqlerr.Define("INDETERMINATE_COLLATION", "42P22", sqlerr.Runtime,
	"Could not determine which collation to use for string operation. Use the COLLATE clause to set the collation explicitly.")

// Collation is one way to compare text. It is safe for concurrent use.
type Collation struct {
	// TrimsSpaces says that trailing spaces do not count.
	TrimsSpaces bool
	// Language is that of the rules for upper and lower case, or "".
	Language string

	indeterminate, lowercase    bool
	ignoresCase, ignoresAccents bool
	table                       *table // nil for the UTF8_ collations
}

var known sync.Map

// Of returns the collation of a string type. One that is indeterminate panics,
// with Spark's error, once it is asked about some text.
func Of(t *types.Type) *Collation {
	if c, ok := known.Load(t.Collation); ok {
		return c.(*Collation)
	}
	c := &Collation{indeterminate: t.Collation == types.Indeterminate}
	var name string
	name, c.TrimsSpaces = strings.CutSuffix(t.Collation, "_RTRIM")
	name, c.ignoresAccents = strings.CutSuffix(name, "_AI")
	name, c.ignoresCase = strings.CutSuffix(name, "_CI")
	c.lowercase = name == "UTF8_LCASE"
	if name != "" && !c.indeterminate && !strings.HasPrefix(name, "UTF8_") {
		locale := Locales()[slices.IndexFunc(Locales(), func(l Locale) bool { return l.Name == name })]
		c.table, c.Language = locale.table(), locale.caseRules
	}
	known.Store(t.Collation, c)
	return c
}

// ComparesBytes reports whether c is UTF8_BINARY, with or without _RTRIM.
func (c *Collation) ComparesBytes() bool { return c.table == nil && !c.lowercase && !c.indeterminate }

// Trim returns s without the spaces that do not count.
func (c *Collation) Trim(s string) string {
	for c.TrimsSpaces && s != "" && s[len(s)-1] == ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// AppendKey appends bytes that compare as s does. They are not for storing.
func (c *Collation) AppendKey(dst []byte, s string) []byte {
	switch s = c.Trim(s); {
	case c.table != nil:
		return c.appendWeights(dst, s)
	case c.lowercase:
		return appendLowercase(dst, s)
	case c.indeterminate:
		panic(errIndeterminate.New())
	}
	return append(dst, s...)
}

// Compare returns a number below, at or above 0 as a is before, equal to or after b.
func (c *Collation) Compare(a, b string) int {
	if a == b && !c.indeterminate {
		return 0
	}
	if c.table != nil {
		if order := c.table.compareStarts(c.Trim(a), c.Trim(b)); order != 0 {
			return order
		}
	}
	var x, y [96]byte
	return bytes.Compare(c.AppendKey(x[:0], a), c.AppendKey(y[:0], b))
}

const dottedI, combiningDot = 'İ', '\u0307'

// appendLowercase maps each character alone, whatever is around it.
func appendLowercase(dst []byte, s string) []byte {
	for i := 0; i < len(s); {
		if s[i] < utf8.RuneSelf {
			dst = append(dst, lowerASCII(s[i]))
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		if size == 1 {
			return appendLowercase(dst, Valid(s[i:]))
		}
		if dst, i = utf8.AppendRune(dst, characters().lower(r)), i+size; r == dottedI {
			dst = utf8.AppendRune(dst, combiningDot)
		}
	}
	return dst
}

func lowerASCII(b byte) byte {
	var flip byte
	if b-'A' < 26 {
		flip = 0x20
	}
	return b | flip
}

// Valid returns s with U+FFFD for each sequence that is not UTF-8.
func Valid(s string) string {
	if !swar.Valid(s) {
		s, _ = encodings.UTF8.NewDecoder().String(s) // it replaces, and never fails
	}
	return s
}
