package text

import (
	"strings"
	"unicode"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var sentences = function.Scalar{
	Name:    "sentences",
	Doc:     "Splits text into sentences, and each into words, for a language and a country. Thai is not supported.",
	Example: function.Example{SQL: "sentences('It works! Ship it.')", Want: `[["It","works"],["Ship","it"]]`},
	Args:    function.Args(types.String, function.Default(types.String, ""), function.Default(types.String, "")),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		return types.Array(types.Array(b.Args[0].Type(), false), false), nil
	},
	Null: function.Nullable,
	Kernel: function.Implementation{Traits: plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		splitter := newSplitter()
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			for i := range in.Len {
				switch r := (row{in.Columns, i, out}); {
				case r.isNull(0):
					out.SetNull(i)
				case !r.isNull(1) && strings.EqualFold(r.text(1), "th"):
					return sqlerr.NotImplemented("sentences in Thai")
				default:
					splitter.split(out.Children[0], javachar.Decode(r.text(0)))
				}
				out.Offsets[i+1] = int32(out.Children[0].Len)
			}
			return nil
		}, nil
	}},
}

// role is the set of parts that a character can play at the bounds of words and
// sentences, which are those of Java's BreakIterator.
type role uint32

const (
	wordLetter role = 1 << iota
	numeral
	joinsLetters
	joinsDigits
	beforeNumber
	afterNumber
	kanji
	hiragana
	katakana
	combining
	invisible

	anyLetter
	smallLetter
	blank
	opening
	closing
	terminator
	period
	danda
	paragraph
	symbol // may stand before a sentence's first letter
)

func roleOf(c rune) (r role) {
	mark := func(roles role, others string, classes ...*unicode.RangeTable) {
		if strings.ContainsRune(others, c) || unicode.In(c, classes...) {
			r |= roles
		}
	}
	switch {
	case c == '々' || c >= 0x4E00 && c <= 0x9FA5 || c >= 0xF900 && c <= 0xFA2D:
		r = kanji
	case c >= 0x30A1 && c <= 0x30FA || c == 'ヽ' || c == 'ヾ':
		r = katakana
	case c >= 0x3041 && c <= 0x3094 || c == 'ゝ' || c == 'ゞ':
		r = hiragana
	case c >= 0x3099 && c <= 0x309C || c == '・' || c == 'ー':
		r = hiragana | katakana
	default:
		mark(wordLetter, "", unicode.L, unicode.Mc)
	}
	mark(numeral, "", unicode.N)
	mark(joinsLetters, "\u00ad\u2027\"'.", unicode.Pd, unicode.Pc)
	mark(joinsDigits, "\"',\u066b.")
	if c != '¢' {
		mark(beforeNumber, "#.", unicode.Sc)
	}
	mark(afterNumber, "%&¢\u066a‰‱")
	mark(combining, "", unicode.Mn, unicode.Me)
	if r&joinsLetters == 0 {
		mark(invisible, "", unicode.Cf)
	}
	mark(anyLetter, "", unicode.L)
	mark(smallLetter, "", unicode.Ll)
	mark(blank, "\t\r\f\n\u2028", unicode.Zs)
	mark(opening, `"'`, unicode.Ps, unicode.Pi)
	mark(closing, `"'`, unicode.Pe, unicode.Pf)
	mark(terminator, "!?。！？")
	mark(period, ".．")
	mark(danda, "\u0964\u0965")
	mark(paragraph, "\u2029")
	if c != ',' && r&(anyLetter|blank|opening|closing|numeral|terminator|period|paragraph) == 0 {
		r |= symbol
	}
	return r
}

// splitter holds a text as the roles of its characters. A mark or a format
// character counts as part of the one before it.
type splitter struct {
	ascii  [unicode.MaxASCII + 1]role
	roles  []role
	starts []int // of each in the text, and then its length
}

func newSplitter() *splitter {
	s := new(splitter)
	for c := range s.ascii {
		s.ascii[c] = roleOf(rune(c))
	}
	return s
}

// split adds the sentences of text to a vector of lists of words.
func (s *splitter) split(out *vector.Vector, text string) {
	s.roles, s.starts = s.roles[:0], s.starts[:0]
	for at, c := range text {
		r := s.ascii[c&unicode.MaxASCII]
		if c > unicode.MaxASCII {
			r = roleOf(c)
		}
		if at == 0 || r&(combining|invisible) == 0 {
			s.roles, s.starts = append(s.roles, r), append(s.starts, at)
		}
	}
	s.starts = append(s.starts, len(text))
	for at := 0; at < len(s.roles); {
		out.AppendValue([]types.Value{})
		end := at + roles(s.roles[at:]).sentence()
		for at < end {
			size := roles(s.roles[at:end]).word()
			if word := text[s.starts[at]:s.starts[at+size]]; startsWord(word) {
				out.Children[0].AppendString(trimInvisible(word))
				out.Offsets[out.Len] = int32(out.Children[0].Len)
			}
			at += size
		}
	}
}

func startsWord(s string) bool {
	for _, c := range s {
		return c <= javachar.Max && (unicode.IsLetter(c) || unicode.IsDigit(c))
	}
	return false
}

func trimInvisible(word string) string {
	if word[len(word)-1] <= unicode.MaxASCII {
		return word
	}
	return strings.TrimRightFunc(word, func(c rune) bool { return unicode.Is(unicode.Cf, c) })
}

type roles []role

func (r roles) is(i int, wanted role) bool { return i < len(r) && r[i]&wanted != 0 }

func (r roles) skip(i int, wanted role) int {
	for r.is(i, wanted) {
		i++
	}
	return i
}

func (r roles) skipOne(i int, wanted role) int {
	if r.is(i, wanted) {
		i++
	}
	return i
}

// skipJoined passes runs of one role that have single joiners between them.
func (r roles) skipJoined(i int, wanted, joiner role) int {
	for i = r.skip(i, wanted); r.is(i, joiner) && r.is(i+1, wanted); {
		i = r.skip(i+1, wanted)
	}
	return i
}

// sentence returns the length of the first sentence.
func (r roles) sentence() int {
	for i := 0; i < len(r); i++ {
		switch {
		case r.is(i, paragraph):
			return i + 1
		case r.is(i, danda):
			return r.skip(i+1, blank)
		case r.is(i, terminator):
			return r.skipOne(r.skip(r.skip(i, terminator|period|closing), blank), paragraph)
		case r.is(i, period):
			end := r.skip(i, period|closing)
			next := r.skip(end, blank)
			letter := r.skip(next, opening|symbol)
			if letter > next && letter == len(r) { // Java falls back to before the period
				return max(i, 1)
			}
			if r.is(letter, anyLetter) {
				switch {
				case letter > next, next > end+1, next > end && !r.is(letter, smallLetter):
					return next
				case next == end && r.is(end-1, opening): // a quote that opens the next one
					return end - 1
				}
			}
			i = end - 1
		}
	}
	return len(r)
}

// word returns the length of the first word, number or other character.
func (r roles) word() int {
	if r.is(0, kanji|hiragana|katakana) {
		return max(r.skip(0, kanji), r.skip(0, hiragana), r.skip(0, katakana))
	}
	i := 0
	if r.is(0, beforeNumber) && r.is(1, numeral) {
		i = 1
	}
	for {
		switch {
		case r.is(i, wordLetter):
			if i = r.skipJoined(i, wordLetter, joinsLetters); r.is(i, danda) {
				if i++; !r.is(i, numeral) {
					return i
				}
			}
		case r.is(i, numeral):
			if i = r.skipJoined(i, numeral, joinsDigits); r.is(i, afterNumber) {
				return i + 1
			}
		default:
			return max(i, 1)
		}
	}
}
