// Package text holds the functions of strings and binary values.
//
// A string may be invalid UTF-8. As in Spark, a character's first byte alone
// says how long it is.
package text

import (
	"encoding/binary"
	"unicode/utf8"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(like, ilike, substring, concat)
}

var stringOrBinary = function.OneOf(types.String, types.Binary)

// charSize returns the length of the character that starts with a byte.
func charSize(first byte) int {
	switch {
	case first < 0xC2 || first > 0xF4:
		return 1
	case first < 0xE0:
		return 2
	case first < 0xF0:
		return 3
	}
	return 4
}

func asBytes(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }
func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// asciiPrefix returns how many bytes at the start of s are ASCII.
func asciiPrefix(s string) int {
	i := 0
	for ; i+8 <= len(s); i += 8 {
		if binary.LittleEndian.Uint64(asBytes(s)[i:])&0x8080808080808080 != 0 {
			break
		}
	}
	for i < len(s) && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

func isASCII(s string) bool { return asciiPrefix(s) == len(s) }

// charCount returns the number of characters in s.
func charCount(s string) int {
	n := asciiPrefix(s)
	for i := n; i < len(s); i += charSize(s[i]) {
		n++
	}
	return n
}

// charOffset returns where character n of s starts, or len(s). n is not negative.
func charOffset(s string, n int) int {
	i := asciiPrefix(s[:min(n, len(s))])
	for n -= i; n > 0 && i < len(s); n-- {
		i += charSize(s[i])
	}
	return min(i, len(s))
}

// firstChar splits a string that is not empty after its first character.
func firstChar(s string) (char, rest string) {
	size := min(charSize(s[0]), len(s))
	return s[:size], s[size:]
}

// plainString is the ResultOf a function that returns its first argument's type,
// without the bound on its length.
func plainString(b *function.Binding) (*types.Type, error) {
	if t := b.Args[0].Type(); t.Bound == types.Unbounded {
		return t, nil
	}
	return types.String.WithCollation(b.Args[0].Type().Collation), nil
}
