package datetime

import "strings"

// cursor reads fields from the front of a text. After a mismatch it stays failed.
type cursor struct {
	text   string
	failed bool
}

func (c *cursor) done() bool { return c.text == "" && !c.failed }

// take consumes b if it comes next.
func (c *cursor) take(b byte) bool {
	if c.text == "" || c.text[0] != b {
		return false
	}
	c.text = c.text[1:]
	return true
}

func (c *cursor) expect(b byte) { c.failed = !c.take(b) || c.failed }

// takeFold consumes word, in either case, if it comes next.
func (c *cursor) takeFold(word string) bool {
	if len(c.text) < len(word) || !strings.EqualFold(c.text[:len(word)], word) {
		return false
	}
	c.text = c.text[len(word):]
	return true
}

// spaces consumes white space, and reports whether there was any.
func (c *cursor) spaces() bool {
	before := len(c.text)
	c.text = strings.TrimLeft(c.text, whiteSpace)
	return len(c.text) < before
}

const whiteSpace = " \t\n\v\f\r"

// sign consumes an optional sign, and returns 1 or -1.
func (c *cursor) sign() int {
	if c.take('-') {
		return -1
	}
	c.take('+')
	return 1
}

// digits consumes all the digits that come next.
func (c *cursor) digits() string {
	n := 0
	for n < len(c.text) && c.text[n]-'0' <= 9 {
		n++
	}
	digits := c.text[:n]
	c.text = c.text[n:]
	return digits
}

// number consumes all the digits that come next, and fails on too few or many.
func (c *cursor) number(fewest, most int) int {
	text, n, value := c.text, 0, 0
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		value = value*10 + int(text[n]-'0')
	}
	c.text, c.failed = text[n:], c.failed || n < fewest || n > most
	return value
}

// fraction returns the digits after a decimal point, cut or padded to places.
func fraction(digits string, places int) int {
	value := 0
	for i := range places {
		if value *= 10; i < len(digits) {
			value += int(digits[i] - '0')
		}
	}
	return value
}

// Trim drops the spaces and control characters that casts ignore around a value.
func Trim(text string) string {
	for text != "" && (text[0] <= ' ' || text[0] == 0x7f) {
		text = text[1:]
	}
	for n := len(text); n > 0 && (text[n-1] <= ' ' || text[n-1] == 0x7f); n-- {
		text = text[:n-1]
	}
	return text
}
