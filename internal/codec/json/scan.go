package json

import (
	"bytes"
	"math/bits"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/hot"
)

// slack is the capacity that a scanner needs past the end of a record.
const slack = assemble.Slack

// dialect is the departures from standard JSON that are allowed.
type dialect struct {
	comments, bareNames, singleQuotes, leadingZeros, nonNumeric, anyEscape, controls bool

	maxDepth, maxDigits int
}

// scanner reads the tokens of one record.
//
// Its methods take a position and return the one after what they read. While it
// reads, a zero byte stands at the record's end, where every loop stops: none
// checks its bounds. A syntax error sets broken and returns that position, so
// callers unwind without a test at each step.
type scanner struct {
	text       []byte
	end        int
	depth      int
	broken     bool
	tooDeep    bool
	keepDigits bool // copy prints numbers as they are written
	covered    byte // by the zero
	number     number
	dialect
	scratch []byte
}

// start begins on the record that ends at text[end]; stop must follow.
func (s *scanner) start(text []byte, end int) {
	s.text = text[:end+slack]
	s.end, s.depth, s.broken, s.tooDeep = end, 0, false, false
	s.covered, s.text[end] = s.text[end], 0
}

func (s *scanner) stop() { s.text[s.end] = s.covered }

// startCopy begins on a copy of text, in buffer. Like Java, it repairs bad UTF-8.
func (s *scanner) startCopy(buffer *[]byte, text []byte) {
	*buffer = assemble.AppendInput((*buffer)[:0], text)
	s.start(*buffer, len(*buffer))
}

func (s *scanner) at(i int) byte {
	return *(*byte)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.text)), i))
}

func (s *scanner) word(i int) uint64 {
	return *(*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(s.text)), i))
}

func (s *scanner) fail() int {
	s.broken = true
	return s.end
}

// space skips white space and comments.
func (s *scanner) space(i int) int {
	if c := s.at(i); c > ' ' && c != '/' {
		return i
	}
	return s.spaceSlowly(i)
}

func (s *scanner) spaceSlowly(i int) int {
	for {
		switch c := s.at(i); {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			i++
		case c != '/' || !s.comments:
			return i
		case s.at(i+1) == '/':
			length := bytes.IndexAny(s.text[i:s.end], "\r\n")
			if length < 0 {
				return s.end
			}
			i += length
		case s.at(i+1) == '*':
			length := bytes.Index(s.text[i+2:s.end], []byte("*/"))
			if length < 0 {
				return s.fail()
			}
			i += length + 4
		default:
			return s.fail()
		}
	}
}

const (
	ones  = 0x0101010101010101
	highs = 0x8080808080808080
)

// unusual flags the bytes of w that end a run of plain text: quotes, backslashes,
// control characters and all beyond ASCII. Only its lowest flag is sure.
func unusual(w uint64) uint64 {
	return (((w ^ '"'*ones) - ones) | ((w ^ '\\'*ones) - ones) | (w - ' '*ones) | w) & highs
}

// plain skips ASCII text that needs no escape.
func (s *scanner) plain(i int) int {
	for ; ; i += 8 {
		if flags := unusual(s.word(i)); flags != 0 {
			return i + bits.TrailingZeros64(flags)>>3
		}
	}
}

func (s *scanner) isQuote(c byte) bool { return c == '"' || c == '\'' && s.singleQuotes }

// quoted reads the string whose quote is at i. If it has escapes, its text is in
// scratch until the next call; otherwise it is what lies between the quotes.
func (s *scanner) quoted(i int) (text []byte, next int, escaped bool) {
	quote, from := s.at(i), i+1
	for i++; ; {
		if quote == '"' {
			i = s.plain(i)
		}
		switch c := s.at(i); {
		case c == quote && !escaped:
			return s.text[from:i], i + 1, false
		case c == quote:
			s.scratch = append(s.scratch, s.text[from:i]...)
			return s.scratch, i + 1, true
		case c == '\\':
			if !escaped {
				s.scratch, escaped = s.scratch[:0], true
			}
			s.scratch = append(s.scratch, s.text[from:i]...)
			i = s.escape(i + 1)
			from = i
		case c >= utf8.RuneSelf:
			for size := 0; s.at(i) >= utf8.RuneSelf; i += size {
				if _, size = utf8.DecodeRune(s.text[i:s.end]); size == 1 {
					return nil, s.fail(), true
				}
			}
		case c < ' ' && (!s.controls || i == s.end):
			return nil, s.fail(), true
		default:
			i++
		}
	}
}

// escape appends what follows a backslash to scratch.
func (s *scanner) escape(i int) int {
	c := s.at(i)
	for k := range len(cast.JSONEscapeLetters) {
		if c == cast.JSONEscapeLetters[k] {
			s.scratch = append(s.scratch, cast.JSONEscapedCharacters[k])
			return i + 1
		}
	}
	switch {
	case c == 'u':
		return s.codePoint(i + 1)
	case i == s.end || !s.anyEscape && !s.isQuote(c):
		return s.fail()
	case c >= utf8.RuneSelf:
		return i
	}
	s.scratch = append(s.scratch, c)
	return i + 1
}

func (s *scanner) codePoint(i int) int {
	r := s.hex(i)
	if r < 0 {
		return s.fail()
	}
	if i += 4; utf16.IsSurrogate(r) {
		if r = utf16.DecodeRune(r, s.hex(i+2)); r != unicode.ReplacementChar && s.at(i) == '\\' && s.at(i+1) == 'u' {
			i += 6
		} else {
			r = '?' // as Java encodes half a pair
		}
	}
	s.scratch = utf8.AppendRune(s.scratch, r)
	return i
}

// hex returns the value of four hexadecimal digits, or -1.
func (s *scanner) hex(i int) rune {
	x, err := strconv.ParseUint(hot.String(s.text[i:i+4]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(x)
}

// name reads a member's name and its colon, and returns the start of its value.
func (s *scanner) name(i int) (name []byte, next int) {
	from := i
	if s.at(i) == '"' {
		if end := s.plain(i + 1); uint16(s.word(end)) == '"'|':'<<8 {
			return s.text[i+1 : end], s.space(end + 2)
		}
	}
	if s.isQuote(s.at(i)) {
		name, i, _ = s.quoted(i)
	} else {
		for s.bareNames && isNameByte(s.at(i)) {
			i++
		}
		name = s.text[from:i]
	}
	if next = s.space(i); i == from || s.at(next) != ':' {
		return nil, s.fail()
	}
	return name, s.space(next + 1)
}

func isNameByte(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c >= utf8.RuneSelf || bytes.IndexByte([]byte("_$@#*+-"), c) >= 0
}

// open enters the object or array at i, and reports whether it has a first item,
// which is then at next. Otherwise next is past its end.
func (s *scanner) open(i int) (next int, more bool) {
	if s.depth++; s.depth > s.maxDepth {
		s.tooDeep = true
		return s.fail(), false
	}
	closer := s.at(i) + 2 // in ASCII, for both kinds of bracket
	if i = s.space(i + 1); s.at(i) != closer {
		return i, true
	}
	s.depth--
	return i + 1, false
}

// more is open for the place after an item.
func (s *scanner) more(i int, closer byte) (next int, more bool) {
	if c := s.at(i); c != ',' && c != closer {
		i = s.space(i)
	}
	switch s.at(i) {
	case ',':
		return s.space(i + 1), true
	case closer:
		s.depth--
		return i + 1, false
	}
	return s.fail(), false
}

// literal reads true, false or null.
func (s *scanner) literal(i int) int {
	switch w := s.word(i); {
	case uint32(w) == 'n'|'u'<<8|'l'<<16|'l'<<24, uint32(w) == 't'|'r'<<8|'u'<<16|'e'<<24:
		return i + 4
	case w<<24>>24 == 'f'|'a'<<8|'l'<<16|'s'<<24|'e'<<32:
		return i + 5
	}
	return s.fail()
}

// skip checks the value at i.
func (s *scanner) skip(i int) int {
	var more bool
	switch c := s.at(i); {
	case s.isQuote(c):
		if end := s.plain(i + 1); c == '"' && s.at(end) == '"' {
			return end + 1
		}
		_, i, _ = s.quoted(i)
	case c == '{':
		for i, more = s.open(i); more; i, more = s.more(s.skip(i), '}') {
			_, i = s.name(i)
		}
	case c == '[':
		for i, more = s.open(i); more; {
			i, more = s.more(s.skip(i), ']')
		}
	case c >= 'a':
		return s.literal(i)
	default:
		return s.skipNumber(i)
	}
	return i
}
