package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const maxDepth = 500

// translator reads a pattern from left to right. After an error it has no more input.
type translator struct {
	in     []rune
	flags  string // the letters of the flags in force
	groups int
	names  map[string]int
	depth  int
	err    error

	plain   bool // the pattern so far is just the characters in literal
	literal []rune
	latest  set // the last class or character
}

func isDigit(r rune) bool  { return r >= '0' && r <= '9' }
func isLetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }

// unquote turns each character between \Q and \E into an escape.
func unquote(pattern string) []rune {
	var out []rune
	in, quoting := []rune(pattern), false
	for i := 0; i < len(in); i++ {
		escape := in[i] == '\\' && i+1 < len(in)
		switch {
		case escape && (in[i+1] == 'Q' && !quoting || in[i+1] == 'E' && quoting):
			quoting = !quoting
			i++
		case quoting:
			out = append(out, []rune(fmt.Sprintf(`\x{%x}`, in[i]))...)
		case escape:
			out = append(out, in[i:i+2]...)
			i++
		default:
			out = append(out, in[i])
		}
	}
	return out
}

func (t *translator) fail(err error) {
	t.in, t.err = nil, cmp.Or(t.err, err)
}

func (t *translator) refuse(feature string) {
	t.fail(sqlerr.NotImplemented("%s in a regular expression", feature))
}

func (t *translator) has(flag rune) bool { return strings.ContainsRune(t.flags, flag) }

// peek returns the next character that is not part of a comment, or -1.
func (t *translator) peek() rune {
	for t.has('x') && len(t.in) > 0 && strings.ContainsRune(" \t\n\v\f\r#", t.in[0]) {
		for comment := t.in[0] == '#'; comment && len(t.in) > 1 && t.in[0] != '\n' && t.in[0] != '\r'; {
			t.in = t.in[1:]
		}
		t.in = t.in[1:]
	}
	if len(t.in) == 0 {
		return -1
	}
	return t.in[0]
}

// take reads a character, which must be there.
func (t *translator) take() rune {
	if len(t.in) == 0 {
		t.fail(ErrSyntax)
		return 0
	}
	r := t.in[0]
	t.in = t.in[1:]
	return r
}

func (t *translator) accept(r rune) bool { return t.peek() == r && t.take() == r }

func (t *translator) expect(r rune) {
	if !t.accept(r) {
		t.fail(ErrSyntax)
	}
}

// until reads up to a character, and past it.
func (t *translator) until(end rune) string {
	at := slices.Index(t.in, end)
	if at < 0 {
		t.fail(ErrSyntax)
		return ""
	}
	text := string(t.in[:at])
	t.in = t.in[at+1:]
	return text
}

func (t *translator) descend() {
	if t.depth++; t.depth > maxDepth {
		t.refuse(fmt.Sprintf("nesting deeper than %d", maxDepth))
	}
}

func (t *translator) alternatives() string {
	var out strings.Builder
	for r := t.peek(); r >= 0 && r != ')'; r = t.peek() {
		if t.accept('|') {
			t.plain = false
			out.WriteByte('|')
		} else if atom := t.atom(); atom != "" {
			out.WriteString(t.quantified(atom))
		}
	}
	return out.String()
}

func (t *translator) quantified(atom string) string {
	var quantifier string
	switch r := t.peek(); r {
	case '?', '*', '+':
		quantifier = string(t.take())
	case '{':
		t.take()
		bounds := t.until('}')
		least, most, _ := strings.Cut(bounds, ",")
		low, lowErr := strconv.ParseUint(least, 10, 31)
		high, highErr := strconv.ParseUint(cmp.Or(most, least), 10, 31)
		if lowErr != nil || highErr != nil || high < low {
			t.fail(ErrSyntax)
		}
		quantifier = "{" + bounds + "}"
	default:
		return atom
	}
	t.plain = false
	switch {
	case t.accept('?'):
		return atom + quantifier + "?"
	case t.accept('+'):
		return "(?>" + atom + quantifier + ")"
	}
	return atom + quantifier
}

// atom returns something that a quantifier may follow, or nothing for a change of flags.
func (t *translator) atom() string {
	plain := t.plain
	if t.plain = false; t.peek() == '{' {
		return "(?:)" // Java repeats nothing
	}
	r := t.take()
	switch r {
	case '?', '*', '+':
		t.fail(ErrSyntax)
	case '(':
		return t.group()
	case '[':
		return t.emit(t.class())
	case '.':
		if t.has('s') {
			return set{}.inverse().String()
		}
		return t.lineEnds().inverse().String()
	case '^':
		return t.lineStart()
	case '$':
		return t.lineEnd(t.has('m'))
	case '\\':
		letter := t.take()
		if assertion := t.assertion(letter); assertion != "" {
			return assertion
		}
		if class, ok := t.namedClass(letter); ok {
			return t.emit(class)
		}
		r = t.escaped(letter)
	}
	t.plain, t.literal = plain && !t.has('i'), append(t.literal, r)
	return t.emit(t.cased(set{{r, r}}))
}

func (t *translator) emit(s set) string {
	t.latest = s
	return s.String()
}

func (t *translator) group() string {
	t.descend()
	defer func() { t.depth-- }()
	outer, open := t.flags, "("
	switch {
	case !t.accept('?'):
		t.groups++
	case strings.ContainsRune(":=!>", t.peek()):
		open = "(?" + string(t.take())
	case !t.accept('<'):
		if t.readFlags(); t.accept(')') {
			return ""
		}
		t.expect(':')
		open = "(?:"
	case t.peek() == '=' || t.peek() == '!':
		open = "(?<" + string(t.take())
	default:
		name := t.until('>')
		if name == "" || isDigit(rune(name[0])) || t.names[name] != 0 ||
			strings.ContainsFunc(name, func(r rune) bool { return !isLetter(r) && !isDigit(r) }) {
			t.fail(ErrSyntax)
		}
		t.groups++
		t.names[name] = t.groups
	}
	body := t.alternatives()
	t.flags = outer
	t.expect(')')
	return open + body + ")"
}

func (t *translator) readFlags() {
	for on := true; ; t.take() {
		switch r := t.peek(); {
		case r == '-' && on:
			on = false
		case r == 'U' || r == 'c':
			t.refuse("the flag " + string(r))
		case !strings.ContainsRune("idmsux", r):
			return
		case on:
			t.flags += string(r)
		default:
			t.flags = strings.ReplaceAll(t.flags, string(r), "")
		}
	}
}

func (t *translator) lineEnds() set {
	if t.has('d') {
		return ranges("\n\n")
	}
	return ranges("\n\n\r\r\u0085\u0085\u2028\u2029")
}

const notInsideCRLF = `(?!(?<=\r)\n)`

func (t *translator) lineStart() string {
	switch {
	case !t.has('m'):
		return `(?:\A)`
	case t.has('d'):
		return `(?:(?!\z)(?:\A|(?<=\n)))`
	}
	return `(?:(?!\z)(?:\A|(?<=` + t.lineEnds().String() + `)` + notInsideCRLF + `))`
}

func (t *translator) lineEnd(anyLine bool) string {
	last := `\z`
	if anyLine {
		last = ""
	}
	if t.has('d') {
		return `(?:\z|(?=\n` + last + `))`
	}
	return `(?:\z|(?=(?:\r\n|` + t.lineEnds().String() + `)` + last + `)` + notInsideCRLF + `)`
}

// assertion translates an escape that means nothing inside a class, or returns "".
func (t *translator) assertion(letter rune) string {
	const word = `[\p{L}\p{Nd}\p{Mn}_]`
	const boundary = `(?<=` + word + `)(?!` + word + `)|(?<!` + word + `)(?=` + word + `)`
	switch letter {
	case 'A', 'z':
		return `(?:\` + string(letter) + `)`
	case 'Z':
		return t.lineEnd(false)
	case 'b':
		return `(?:` + boundary + `)`
	case 'B':
		return `(?!` + boundary + `)`
	case 'R':
		return `(?:\r\n|` + escapeClasses['v'].String() + `)`
	case 'G', 'X':
		t.refuse(`\` + string(letter))
	case 'k':
		t.expect('<')
		return t.backReference(t.names[t.until('>')])
	}
	if !isDigit(letter) || letter == '0' {
		return ""
	}
	group := int(letter - '0')
	for isDigit(t.peek()) && 10*group+int(t.peek()-'0') <= t.groups {
		group = 10*group + int(t.take()-'0')
	}
	return t.backReference(group)
}

func (t *translator) backReference(group int) string {
	if group == 0 {
		t.fail(ErrSyntax)
	} else if t.has('i') {
		t.refuse("a back reference that ignores case")
	}
	return `\k<` + strconv.Itoa(group) + `>`
}

// escaped returns the character that an escape stands for.
func (t *translator) escaped(letter rune) rune {
	switch letter {
	case 'a', 'e', 'f', 'n', 'r', 't':
		return rune("\a\x1b\f\n\r\t"[strings.IndexRune("aefnrt", letter)])
	case 'c':
		return t.take() ^ 0x40
	case '0':
		digits := ""
		for r := t.peek(); r >= '0' && r <= '7' && (len(digits) < 2 || len(digits) == 2 && digits[0] <= '3'); r = t.peek() {
			digits += string(t.take())
		}
		return t.number(digits, 8)
	case 'x':
		if t.accept('{') {
			return t.number(t.until('}'), 16)
		}
		return t.number(string([]rune{t.take(), t.take()}), 16)
	case 'u':
		r := t.number(string([]rune{t.take(), t.take(), t.take(), t.take()}), 16)
		if utf16.IsSurrogate(r) && len(t.in) >= 6 && string(t.in[:2]) == `\u` {
			if pair := utf16.DecodeRune(r, t.number(string(t.in[2:6]), 16)); pair != utf8.RuneError {
				r, t.in = pair, t.in[6:]
			}
		}
		return r
	case 'N':
		t.refuse(`\N`)
	}
	if isLetter(letter) || isDigit(letter) {
		t.fail(ErrSyntax)
	}
	return letter
}

func (t *translator) number(digits string, base int) rune {
	n, err := strconv.ParseUint(digits, base, 31)
	if err != nil || n > unicode.MaxRune {
		t.fail(ErrSyntax)
		return 0
	}
	return rune(n)
}
