package parser

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfInput tokenKind = iota
	word                 // a keyword or a bare identifier
	quotedWord           // `identifier`
	stringToken
	numberToken
	symbol          // punctuation, or any character that is nothing else
	unclosedComment // runs to the end of the text
)

type token struct {
	key        string // a word in upper case, or a symbol; "" for the other kinds
	start, end int
	width      int32 // for "(": how many tokens ahead its ")" is, or 0 if it has none
	kind       tokenKind
}

// tokenize fails only past a limit, because SET takes any text as its value. What
// is wrong shows when the parser reaches it.
func (p *parser) tokenize(text string) {
	p.tokens = make([]token, 0, min(len(text)/4, 1024)+2)
	depth := 0
	for l := (lexer{text: text}); ; {
		t, i := l.next(), len(p.tokens)
		if i == cap(p.tokens) {
			p.tokens = slices.Grow(p.tokens, i) // append would copy a long list more often
		}
		switch p.tokens = append(p.tokens, t); {
		case len(text) > maxTextBytes:
			p.tooComplex(maxTextBytes, "bytes")
		case t.kind == endOfInput:
			pairBrackets(p.tokens)
			return
		case t.key == "(":
			if depth++; depth > maxNesting {
				p.at = i
				p.tooComplex(maxNesting, "levels of nesting")
			}
		case t.key == ")":
			depth--
		}
	}
}

func pairBrackets(tokens []token) {
	var open []int
	for i := range tokens {
		switch key := tokens[i].key; {
		case key == "(":
			open = append(open, i)
		case key == ")" && len(open) > 0:
			partner := open[len(open)-1]
			tokens[partner].width, open = int32(i-partner), open[:len(open)-1]
		}
	}
}

type lexer struct {
	text string
	at   int
	// unclosed holds the quotes known to have no partner, so that the text is
	// searched once for each.
	unclosed string
}

// symbols has each symbol of several characters before its prefixes.
var symbols = []string{"<=>", ">>>", "<=", ">=", "<>", "!=", "!>", "!<", "==", "<<", ">>", "||", "|>", "::", "->", "=>"}

func (l *lexer) next() token {
	closed := l.skipSpace()
	rest := l.text[l.at:]
	kind, length := endOfInput, 0
	switch {
	case !closed:
		kind, length = unclosedComment, len(rest)
	case rest != "":
		kind, length = l.scan(rest)
	}
	t := token{kind: kind, start: l.at, end: l.at + length}
	if kind == word || kind == symbol {
		t.key = strings.ToUpper(rest[:length])
	}
	l.at = t.end
	return t
}

func (l *lexer) scan(s string) (tokenKind, int) {
	if c := s[0]; (c == '\'' || c == '"' || c == '`') && strings.IndexByte(l.unclosed, c) < 0 {
		length := quotedLength(s)
		switch {
		case length == 0:
			l.unclosed += s[:1]
		case c == '`':
			return quotedWord, length
		default:
			return stringToken, length
		}
	}
	if len(s) > 2 && (s[0] == 'r' || s[0] == 'R') && (s[1] == '\'' || s[1] == '"') {
		if end := strings.IndexByte(s[2:], s[1]); end >= 0 {
			return stringToken, end + 3
		}
	}
	// A word may start with digits: 1d is a number, and 1day a word.
	letters, digits := wordLength(s), numberLength(s)
	if letters > digits {
		return word, letters
	}
	if digits > 0 {
		return numberToken, digits
	}
	for _, long := range symbols {
		if strings.HasPrefix(s, long) {
			return symbol, len(long)
		}
	}
	_, size := utf8.DecodeRuneInString(s)
	return symbol, size
}

// skipSpace steps over white space, comments and hints. It stops, and returns
// false, at a comment that never closes.
func (l *lexer) skipSpace() bool {
	for {
		rest := strings.TrimLeftFunc(l.text[l.at:], unicode.IsSpace)
		l.at = len(l.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "--"):
			l.at += lineCommentLength(rest)
		case strings.HasPrefix(rest, "/*"):
			length := blockCommentLength(rest)
			if length == 0 {
				return false
			}
			l.at += length
		default:
			return true
		}
	}
}

// lineCommentLength runs to the end of the line, unless a backslash continues it.
func lineCommentLength(s string) int {
	for i := range len(s) {
		if s[i] == '\r' || s[i] == '\n' && s[i-1] != '\\' {
			return i
		}
	}
	return len(s)
}

// blockCommentLength returns 0 for an unclosed comment. Comments nest, but a
// hint inside one does not.
func blockCommentLength(s string) int {
	depth := 1
	for i := 2; i+1 < len(s); i++ {
		switch {
		case s[i:i+2] == "/*" && !strings.HasPrefix(s[i+2:], "+"):
			depth++
			i++
		case s[i:i+2] == "*/":
			if depth--; depth == 0 {
				return i + 2
			}
			i++
		}
	}
	return 0
}

// quotedLength returns 0 if the quote that starts s never closes.
func quotedLength(s string) int {
	quote := s[0]
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && quote != '`', s[i] == quote && i+1 < len(s) && s[i+1] == quote:
			i++
		case s[i] == quote:
			return i + 1
		}
	}
	return 0
}

func isWordRune(r rune) bool { return r == '_' || r >= '0' && r <= '9' || unicode.IsLetter(r) }

func wordLength(s string) int { return len(s) - len(strings.TrimLeftFunc(s, isWordRune)) }

func skipDigits(s string, i int) int {
	for i < len(s) && s[i] >= '0' && s[i] <= '9' {
		i++
	}
	return i
}

// numberLength measures the number that starts s, with its type's suffix.
func numberLength(s string) int {
	whole := skipDigits(s, 0)
	end := whole
	if end < len(s) && s[end] == '.' {
		end = skipDigits(s, end+1)
	}
	if whole == 0 && end <= 1 {
		return 0
	}
	fraction := end > whole
	if end+1 < len(s) && s[end]|0x20 == 'e' {
		digits := end + 1
		if s[digits] == '+' || s[digits] == '-' {
			digits++
		}
		if after := skipDigits(s, digits); after > digits {
			end = after
		}
	}
	suffix := s[end : end+wordLength(s[end:])]
	switch strings.ToUpper(suffix) {
	case "", "F", "D", "BD":
		return end + len(suffix)
	case "Y", "S", "L":
		if end == whole {
			return end + 1
		}
	}
	if fraction {
		return whole // the dot of t.1st qualifies a name
	}
	return end
}

func unquoteIdentifier(quoted string) string {
	return strings.ReplaceAll(quoted[1:len(quoted)-1], quoted[:1]+quoted[:1], quoted[:1])
}
