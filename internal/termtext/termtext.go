// Package termtext prepares text for a terminal: it measures it in columns, and
// spells out what a terminal would act on.
package termtext

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

// Printable spells out control characters, the marks that reorder a line, and
// bytes that are not UTF-8.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return text
	}
	var shown strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		shown.WriteString(character)
		text = text[size:]
	}
	return shown.String()
}

// PrintableLines is [Printable] for text whose line breaks are to stay. A tab becomes four spaces.
func PrintableLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Width returns the columns that printable text takes.
func Width(text string) int { return displaywidth.String(text) }

// Padding returns the spaces that fill text out to width.
func Padding(text string, width int) string { return strings.Repeat(" ", max(0, width-Width(text))) }

// Cut shortens printable text to width, and marks the cut.
func Cut(text string, width int) string { return displaywidth.TruncateString(text, width, "…") }

// Wrap breaks a printable line into rows of at most width.
func Wrap(line string, width int) []string {
	var rows []string
	start, end, used := 0, 0, 0
	for characters := displaywidth.StringGraphemes(line); characters.Next(); {
		if used > 0 && used+characters.Width() > width {
			rows, start, used = append(rows, line[start:end]), end, 0
		}
		end, used = end+len(characters.Value()), used+characters.Width()
	}
	return append(rows, line[start:])
}

// Style is the parameters of an SGR sequence. The colours are the terminal's
// own, so they suit light and dark themes alike.
type Style string

// The styles.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Dim     Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Magenta Style = "35"
	Cyan    Style = "36"
)

// Palette applies styles if it is true.
type Palette bool

// Paint returns text in a style.
func (p Palette) Paint(style Style, text string) string {
	if !p || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[m"
}
