// Package javachar classifies characters as Java does where it takes them one
// UTF-16 unit at a time: one that needs two units belongs to no class.
package javachar

import "unicode"

// Max is the last character that takes one unit.
const Max = 0xFFFF

// IsDigit reports whether c is a decimal digit of any script.
func IsDigit(c rune) bool { return c <= Max && unicode.IsDigit(c) }

// Digit returns the value of a character for which [IsDigit] holds.
func Digit(c rune) byte {
	zero := c
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return byte(c-zero) % 10
}

// IsWhitespace reports whether c is a space that may break a line, or a separator.
func IsWhitespace(c rune) bool {
	if c <= unicode.MaxASCII {
		return c >= '\t' && c <= '\r' || c >= 0x1C && c <= ' '
	}
	return c != 0xA0 && c != 0x2007 && c != 0x202F && unicode.Is(unicode.Z, c)
}

// Trim drops spaces and control characters from both ends, as Java's String.trim does.
func Trim(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text
}
