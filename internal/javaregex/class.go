package javaregex

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// set is ranges of characters, each with both its ends. They are in order and
// apart, but in a set that is still being gathered.
type set [][2]rune

// ranges makes a set of pairs of characters.
func ranges(pairs string) set {
	var s set
	for pair := range slices.Chunk([]rune(pairs), 2) {
		s = append(s, [2]rune(pair))
	}
	return s
}

func fromTables(tables ...*unicode.RangeTable) set {
	var s set
	add := func(low, high, stride rune) {
		for ; stride > 1 && low < high; low += stride {
			s = append(s, [2]rune{low, low})
		}
		s = append(s, [2]rune{low, high})
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return s.union(nil)
}

func (s set) union(other set) set {
	all := slices.Concat(s, other)
	slices.SortFunc(all, func(a, b [2]rune) int { return cmp.Compare(a[0], b[0]) })
	out := all[:0]
	for _, r := range all {
		if last := len(out) - 1; last >= 0 && r[0] <= out[last][1]+1 {
			out[last][1] = max(out[last][1], r[1])
		} else {
			out = append(out, r)
		}
	}
	return out
}

func (s set) inverse() set {
	var out set
	next := rune(0)
	for _, r := range append(s.union(nil), [2]rune{unicode.MaxRune + 1}) {
		if r[0] > next {
			out = append(out, [2]rune{next, r[0] - 1})
		}
		next = r[1] + 1
	}
	return out
}

func (s set) intersection(other set) set { return s.inverse().union(other.inverse()).inverse() }

// String returns the set in the engine's syntax.
func (s set) String() string {
	switch {
	case len(s) == 0:
		return "(?!)"
	case len(s) == 1 && s[0][0] == s[0][1]:
		return fmt.Sprintf(`\x{%x}`, s[0][0])
	}
	out := []byte("[")
	if s[0][0] == 0 && len(s) > 1 {
		out, s = append(out, '^'), s.inverse()
	}
	for _, r := range s {
		out = fmt.Appendf(out, `\x{%x}-\x{%x}`, r[0], r[1])
	}
	return string(out) + "]"
}

// cased adds the other cases of s's characters, if the flags say so: those in
// ASCII, or with the flag u all of them.
func (t *translator) cased(s set) set {
	if !t.has('i') {
		return s
	}
	limit := rune(unicode.MaxASCII)
	if t.has('u') {
		limit = rune(unicode.CaseRanges[len(unicode.CaseRanges)-1].Hi)
	}
	var others set
	for _, r := range s {
		for c := r[0]; c <= min(r[1], limit); c++ {
			for other := unicode.SimpleFold(c); other != c; other = unicode.SimpleFold(other) {
				if other <= limit {
					others = append(others, [2]rune{other, other})
				}
			}
		}
	}
	return s.union(others)
}

// class reads what follows a [.
func (t *translator) class() set {
	t.descend()
	defer func() { t.depth-- }()
	negated := len(t.in) > 0 && t.in[0] == '^' && t.take() == '^'
	result := t.operand()
	for t.atIntersection() {
		t.in = t.in[2:]
		if r := t.peek(); r == ']' || r == '&' {
			t.refuse("&& with no operand")
		}
		result = result.intersection(t.operand())
	}
	if t.expect(']'); negated {
		return result.inverse()
	}
	return result
}

func (t *translator) atIntersection() bool { return t.peek() == '&' && len(t.in) > 1 && t.in[1] == '&' }

// operand reads a class's members up to && or its end. The first may be a ].
func (t *translator) operand() set {
	if t.atIntersection() {
		t.refuse("&& with no operand")
	}
	members := slices.Clone(t.member())
	for t.peek() >= 0 && t.peek() != ']' && !t.atIntersection() {
		members = append(members, t.member()...)
	}
	return members.union(nil)
}

func (t *translator) member() set {
	if t.accept('[') {
		return t.class()
	}
	low := t.take()
	if low == '\\' {
		letter := t.take()
		if class, ok := t.namedClass(letter); ok {
			return class
		}
		low = t.escaped(letter)
	}
	high := low
	if t.peek() == '-' && len(t.in) > 1 && t.in[1] != ']' && t.in[1] != '[' {
		t.take()
		if high = t.take(); high == '\\' {
			high = t.escaped(t.take())
		}
		if high < low {
			t.fail(ErrSyntax)
			return nil
		}
	}
	return t.cased(set{{low, high}})
}

var escapeClasses = map[rune]set{
	'd': ranges("09"), 's': ranges("\t\r  "), 'w': ranges("09AZ__az"), 'v': ranges("\n\r\u0085\u0085\u2028\u2029"),
	'h': ranges("\t\t  \u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000"),
}

// namedClass reads an escape such as \d or \P{L}.
func (t *translator) namedClass(letter rune) (set, bool) {
	class, ok := escapeClasses[letter|0x20]
	if letter == 'p' || letter == 'P' {
		name := string(t.take())
		if name == "{" {
			name = t.until('}')
		}
		class, ok = t.property(name), true
	}
	if ok && letter < 'a' {
		class = class.inverse()
	}
	return class, ok
}

func (t *translator) property(name string) set {
	if pairs := asciiProperty(name); pairs != "" {
		return t.cased(ranges(pairs))
	}
	kind, value, keyed := strings.Cut(name, "=")
	if !keyed {
		kind, value = "", strings.TrimPrefix(name, "Is")
	}
	if table := unicode.Categories[value]; table != nil && (kind == "" || kind == "gc" || kind == "general_category") {
		if t.has('i') && (value == "Lu" || value == "Ll" || value == "Lt") {
			return fromTables(unicode.Lu, unicode.Ll, unicode.Lt)
		}
		return fromTables(table)
	}
	if kind == "sc" || kind == "script" || kind == "" && value != name {
		for script, table := range unicode.Scripts {
			if strings.EqualFold(script, value) {
				return fromTables(table)
			}
		}
	}
	switch name {
	case "IsAlphabetic":
		return fromTables(unicode.L, unicode.Nl, unicode.Other_Alphabetic, unicode.Other_Lowercase, unicode.Other_Uppercase)
	case "IsLetter":
		return fromTables(unicode.L)
	case "IsDigit":
		return fromTables(unicode.Nd)
	case "IsPunctuation":
		return fromTables(unicode.P)
	case "IsWhite_Space", "IsWhiteSpace":
		return fromTables(unicode.White_Space)
	case "InCombiningDiacriticalMarks":
		return ranges("\u0300\u036f")
	}
	t.refuse(`\p{` + name + `}`)
	return nil
}

func asciiProperty(name string) string {
	return map[string]string{
		"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "AZaz", "Digit": "09", "Alnum": "09AZaz", "Punct": "!/:@[`{~",
		"Graph": "!~", "Print": " ~", "Blank": "\t\t  ", "Cntrl": "\x00\x1f\x7f\x7f", "XDigit": "09AFaf", "Space": "\t\r  ",
	}[name]
}
