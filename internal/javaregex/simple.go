package javaregex

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

func indexLiteral(literal string) func(string) (start, end int) {
	return func(text string) (start, end int) {
		start = strings.Index(text, literal)
		return start, start + len(literal)
	}
}

// indexClass finds a character of a class or, if it is repeated, a run of them.
func indexClass(class set, repeated bool) func(string) (start, end int) {
	var ascii [utf8.RuneSelf]bool
	for r := range ascii {
		ascii[r] = class.has(rune(r))
	}
	return func(text string) (start, end int) {
		start = -1
		for at, r := range text {
			member := r < utf8.RuneSelf && ascii[r] || r >= utf8.RuneSelf && class.has(r)
			if start >= 0 && (!member || !repeated) {
				return start, at
			} else if start < 0 && member {
				start = at
			}
		}
		return start, len(text)
	}
}

func (s set) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(span [2]rune, r rune) int { return cmp.Compare(span[1], r) })
	return i < len(s) && s[i][0] <= r
}
