package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"
)

// splitter takes one record apart under all of Spark's rules.
//
// It writes each field as the scanner would have found it in the plainest of files:
// nothing for a missing value, or else the value between two quotes.
type splitter struct {
	*dialect
	// newline ends a record of a multi-line file, as \n does too unless the option
	// lineSep is given. It is nil if the text is just one record.
	newline []byte

	out  []byte   // the fields, each with a byte after it
	ends []uint32 // where in out those bytes are

	text  []byte
	at    int
	start int // in out, of the current value
}

var (
	errStrayQuote = errors.New("a quoted value holds a quote that is not escaped. See the options escape and unescapedQuoteHandling")
	errOpenQuote  = errors.New("a quote is never closed. If quotes are plain text here, set the option quote to ''")
)

// split appends the fields of the record that starts text. It returns the
// record's length without and with its line end.
func (s *splitter) split(text []byte) (length, next int, err error) {
	s.text, s.at = text, 0
	for fields := 1; ; fields++ {
		if fields > s.maxColumns {
			return 0, 0, fmt.Errorf("the record has more than %d fields, which is the option maxColumns", s.maxColumns)
		}
		if err := s.field(); err != nil {
			return 0, 0, err
		}
		s.ends, s.out = append(s.ends, uint32(len(s.out))), append(s.out, ',')
		if !s.sepAt(s.at) {
			return s.at, s.at + s.newlineAt(s.at), nil
		}
		s.at += len(s.sep)
	}
}

func (s *splitter) sepAt(i int) bool {
	return i < len(s.text) && s.text[i] == s.sep[0] && (len(s.sep) == 1 || bytes.HasPrefix(s.text[i:], s.sep))
}

// newlineAt returns the length of any line end at i.
func (s *splitter) newlineAt(i int) int {
	switch {
	case s.newline == nil || i >= len(s.text):
	case s.text[i] == s.newline[0] && bytes.HasPrefix(s.text[i:], s.newline):
		return len(s.newline)
	case s.text[i] == '\n' && s.lineSep == nil:
		return 1
	}
	return 0
}

func (s *splitter) fieldEndsAt(i int) bool {
	return i >= len(s.text) || s.sepAt(i) || s.newlineAt(i) > 0
}

func (s *splitter) fieldEnd(i int) int {
	sep, newline := s.sep[0], byte('\n')
	if s.newline != nil {
		newline = s.newline[0]
	}
	for ; i < len(s.text); i++ {
		if c := s.text[i]; (c == sep || c == newline || c == '\n') && s.fieldEndsAt(i) {
			break
		}
	}
	return i
}

func (s *splitter) skipBlanks(i int) int {
	for !s.fieldEndsAt(i) && s.text[i] <= ' ' && s.text[i] != s.quote {
		i++
	}
	return i
}

func (s *splitter) field() (err error) {
	if s.trimLeft {
		s.at = s.skipBlanks(s.at)
	}
	s.out = append(s.out, s.quote)
	s.start = len(s.out)
	var present bool
	if s.at < len(s.text) && s.text[s.at] == s.quote {
		present, err = s.quoted()
	} else {
		s.takeRest()
		present = len(s.out) > s.start
		if present && len(s.sep) > 1 && s.at == len(s.text) && s.text[s.at-1] == s.quote {
			s.out = append(s.out, s.quote) // as Spark does with a long separator
		}
	}
	if s.maxChars >= 0 && utf8.RuneCount(s.out[s.start:]) > s.maxChars {
		return fmt.Errorf("a value has more than %d characters, which is the option maxCharsPerColumn", s.maxChars)
	}
	if s.out = append(s.out, s.quote); !present {
		s.out = s.out[:s.start-1]
	}
	return err
}

// takeRest adds what is left of the field, as it is.
func (s *splitter) takeRest() {
	end := s.fieldEnd(s.at)
	rest := s.text[s.at:end]
	for s.trimRight && len(rest) > 0 && rest[len(rest)-1] <= ' ' {
		rest = rest[:len(rest)-1]
	}
	s.out, s.at = append(s.out, rest...), end
}

// takePlain adds the text up to the next quote or escape, with each line end as \n.
func (s *splitter) takePlain() {
	text, at, newline := s.text, s.at, s.quote
	if s.newline != nil && s.lineSep == nil {
		newline = s.newline[0]
	}
	for quote, escape, escapeEscape := s.quote, s.escape, s.escapeEscape; at < len(text); at++ {
		if c := text[at]; c == quote || c == escape || c == escapeEscape {
			break
		} else if c == newline && s.newlineAt(at) > 0 {
			s.out = append(append(s.out, text[s.at:at]...), '\n')
			s.at = at + s.newlineAt(at)
			at = s.at - 1
		}
	}
	s.out, s.at = append(s.out, text[s.at:at]...), at
}

func (s *splitter) follows(c byte) bool { return s.at < len(s.text) && s.text[s.at] == c }

// takeEscaped adds what c and the next byte stand for, if they are an escape.
func (s *splitter) takeEscaped(c byte) bool {
	if c == s.escapeEscape && c != 0 && s.follows(s.escape) || c == s.escape && s.follows(s.quote) {
		s.out, s.at = append(s.out, s.text[s.at]), s.at+1
		return true
	}
	return false
}

// quoted reads a field that starts with a quote.
func (s *splitter) quoted() (present bool, err error) {
	if s.at++; s.at == len(s.text) {
		s.out = append(s.out, s.quote)
	}
	// To Spark, the lack of an escape comes before any quotes here, unless they are just "".
	if s.escape == 0 && (s.at+1 >= len(s.text) || !s.fieldEndsAt(s.at+1)) {
		for ; s.follows(s.quote); s.at++ {
			s.out = append(s.out, s.quote)
		}
	}
	strayed := false
	for s.takePlain(); s.at < len(s.text); s.takePlain() {
		c := s.text[s.at]
		if s.at++; s.takeEscaped(c) {
			if strayed && s.fieldEndsAt(s.at) {
				return true, nil
			}
			continue
		} else if c != s.quote {
			if c == s.escape && s.at < len(s.text) || c == 0 && c != s.escape { // 0 is also the lack of an escapeEscape
				s.out = append(s.out, c)
			}
			continue
		}
		switch after := s.skipBlanks(s.at); {
		case s.fieldEndsAt(after):
			s.at = after
			return true, nil
		case s.follows(s.quote):
			s.out = append(s.out, c)
		case s.stray == raiseError:
			return false, errStrayQuote
		case s.stray == skipValue:
			s.at = s.fieldEnd(s.at)
			return false, nil
		case s.follows(s.escape):
			s.takeEscapedRun()
		case s.stray == backToDelimiter && after == s.at:
			s.splitValue()
			strayed = true
		case s.stray == stopAtClosingQuote:
			s.out, strayed = append(s.out, c), strayed || after == s.at
		default: // the quotes were text after all
			s.out = slices.Insert(append(s.out, c), s.start, c)
			s.takeRest()
			return true, nil
		}
	}
	if s.closesQuotes {
		return false, errOpenQuote
	}
	return true, nil
}

// splitValue makes fields of the value so far, wherever it holds a separator.
func (s *splitter) splitValue() {
	pieces := bytes.Split(bytes.Clone(s.out[s.start:]), s.sep)
	s.out = append(s.out[:s.start], pieces[0]...)
	for _, piece := range pieces[1:] {
		s.ends = append(s.ends, uint32(len(s.out)+1))
		s.out = append(s.out, s.quote, ',', s.quote)
		s.start, s.out = len(s.out), append(s.out, piece...)
	}
}

// takeEscapedRun follows a quote and then an escape. Spark keeps both, drops later
// lone escapes, and then swallows the field's end and goes on within quotes.
func (s *splitter) takeEscapedRun() {
	for s.at--; !s.fieldEndsAt(s.at); {
		c := s.text[s.at]
		switch s.at++; {
		case s.takeEscaped(c):
		case c == s.quote && s.follows(s.escape):
			s.out, s.at = append(s.out, c, s.escape), s.at+1
		case c != s.escape && (c != s.quote || !s.fieldEndsAt(s.at)):
			s.out = append(s.out, c)
		}
	}
	s.at = min(len(s.text), s.at+max(1, s.newlineAt(s.at)))
}
