package sqlerr

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Span is a range of bytes in a statement. The zero Span is nowhere.
type Span struct {
	Text       *string
	Start, End int
	Call       *CallSite // stands in for Text
}

// CallSite is the DataFrame function that made an expression, and where the user's code called it.
type CallSite struct{ Function, Place string }

// Known reports whether the span is anywhere.
func (s Span) Known() bool { return s.Text != nil || s.Call != nil }

// Position returns the line and the character in it where the span starts,
// both from 1.
func (s Span) Position() (line, column int) {
	before := (*s.Text)[:s.Start]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[lineStart:]) + 1
}

// Excerpt shows the span's first line, underlined, or its call site.
func (s Span) Excerpt() string {
	if s.Call != nil {
		return "== DataFrame ==\n\"" + s.Call.Function + "\" was called from\n" + s.Call.Place + "\n"
	}
	const context = 60 // bytes kept either side on a long line
	text := *s.Text
	lineStart := strings.LastIndexByte(text[:s.Start], '\n') + 1
	rest, _, _ := strings.Cut(text[s.Start:], "\n")
	marked := rest[:min(max(s.End-s.Start, 0), len(rest), 2*context)]
	before := strings.ToValidUTF8(text[max(lineStart, s.Start-context):s.Start], "")
	shown := strings.ToValidUTF8(rest[:min(len(rest), len(marked)+context)], "")
	line, column := s.Position()
	return fmt.Sprintf("== SQL (line %d, position %d) ==\n%s%s\n%s%s", line, column,
		strings.ReplaceAll(before, "\t", " "), shown,
		strings.Repeat(" ", utf8.RuneCountInString(before)),
		strings.Repeat("^", max(1, utf8.RuneCountInString(marked))))
}
