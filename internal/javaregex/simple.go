package javaregex

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/swar"
)

func indexLiteral(literal string) func(string) (start, end int) {
	return func(text string) (start, end int) {
		start = swar.Index(text, literal)
		return start, start + len(literal)
	}
}

// byteClass is a class of characters, with a table for those of one byte.
type byteClass struct {
	members set
	ascii   [256]bool
}

func newByteClass(members set) *byteClass {
	c := &byteClass{members: members}
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = members.has(r)
	}
	return c
}

// sizeAt returns the bytes of the character at a place if it is a member, and otherwise 0.
func (c *byteClass) sizeAt(text string, at int) int {
	if at < len(text) && c.ascii[text[at]] {
		return 1
	}
	return c.wideSizeAt(text, at)
}

func (c *byteClass) wideSizeAt(text string, at int) int {
	if at < len(text) && text[at] >= utf8.RuneSelf {
		if r, size := utf8.DecodeRuneInString(text[at:]); c.members.has(r) {
			return size
		}
	}
	return 0
}

// skip passes up to limit members, or all if that is -1, and counts them.
func (c *byteClass) skip(text string, at, limit int) (end, count int) {
	for ; count != limit && uint(at) < uint(len(text)); count++ {
		if c.ascii[text[at]] {
			at++
		} else if text[at] < utf8.RuneSelf || c.wideSizeAt(text, at) == 0 {
			break
		} else {
			at += charSize(text, at)
		}
	}
	return at, count
}

// indexClass finds a character of a class or, if it is repeated, a run of them.
func indexClass(members set, repeated bool) func(string) (start, end int) {
	class, others, limit := newByteClass(members), newByteClass(members.inverse()), 1
	if repeated {
		limit = -1
	}
	return func(text string) (start, end int) {
		if start, _ = others.skip(text, 0, -1); start == len(text) {
			return -1, start
		}
		end, _ = class.skip(text, start, limit)
		return start, end
	}
}

func (s set) has(r rune) bool {
	i, _ := slices.BinarySearchFunc(s, r, func(span [2]rune, r rune) int { return cmp.Compare(span[1], r) })
	return i < len(s) && s[i][0] <= r
}
