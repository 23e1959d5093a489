package editor

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/displaywidth"

	"github.com/firesteel-sql/firesteel/internal/termtext"
)

// buffer is the text, and the cursor as an offset in it. Methods that return an
// offset move nothing.
type buffer struct {
	text   string
	cursor int
}

func (b *buffer) insert(text string) { b.replace(b.cursor, text) }

// replace puts text in place of what is from start to the cursor.
func (b *buffer) replace(start int, text string) {
	b.text, b.cursor = b.text[:start]+text+b.text[b.cursor:], start+len(text)
}

// remove takes out what is between the cursor and another offset, and returns it.
func (b *buffer) remove(to int) string {
	start, end := min(to, b.cursor), max(to, b.cursor)
	removed := b.text[start:end]
	b.text, b.cursor = b.text[:start]+b.text[end:], start
	return removed
}

func (b *buffer) lineStart() int { return strings.LastIndexByte(b.text[:b.cursor], '\n') + 1 }

func (b *buffer) lineEnd() int {
	rest, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return b.cursor + len(rest)
}

func (b *buffer) left() int {
	size := min(b.cursor, 1) // of the line break
	for characters := displaywidth.StringGraphemes(b.text[b.lineStart():b.cursor]); characters.Next(); {
		size = len(characters.Value())
	}
	return b.cursor - size
}

func (b *buffer) right() int {
	if characters := displaywidth.StringGraphemes(b.text[b.cursor:]); characters.Next() {
		return b.cursor + len(characters.Value())
	}
	return b.cursor
}

func inWord(r rune) bool   { return r == '_' || unicode.In(r, unicode.L, unicode.N, unicode.M) }
func notSpace(r rune) bool { return !unicode.IsSpace(r) }

func (b *buffer) wordLeft(in func(rune) bool) int {
	toWordEnd := strings.TrimRightFunc(b.text[:b.cursor], func(r rune) bool { return !in(r) })
	return len(strings.TrimRightFunc(toWordEnd, in))
}

func (b *buffer) wordRight() int {
	fromWord := strings.TrimLeftFunc(b.text[b.cursor:], func(r rune) bool { return !inWord(r) })
	return len(b.text) - len(strings.TrimLeftFunc(fromWord, inWord))
}

// lineUp moves to the line above, and reports whether there is one.
func (b *buffer) lineUp() bool { return b.lineStart() > 0 && b.toLineOf(b.lineStart()-1) }

func (b *buffer) lineDown() bool { return b.lineEnd() < len(b.text) && b.toLineOf(b.lineEnd()+1) }

// toLineOf moves to the same column in the line that holds offset.
func (b *buffer) toLineOf(offset int) bool {
	column := termtext.Width(shown(b.text[b.lineStart():b.cursor]))
	b.cursor = offset
	end := b.lineEnd()
	for b.cursor = b.lineStart(); b.cursor < end && column > 0; b.cursor = b.right() {
		column -= termtext.Width(shown(b.text[b.cursor:b.right()]))
	}
	return true
}

// shown returns how text within a line is drawn.
func shown(text string) string { return termtext.PrintableLines(text) }
