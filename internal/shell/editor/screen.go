package editor

import (
	"fmt"
	"os"
	"strings"

	"github.com/clipperhouse/displaywidth"
	"golang.org/x/term"

	"github.com/firesteel-sql/firesteel/internal/termtext"
)

const (
	markPastes   = "\x1b[?2004h"
	unmarkPastes = "\x1b[?2004l"
	hideCursor   = "\x1b[?25l"
	showCursor   = "\x1b[?25h"
	eraseRow     = "\x1b[K"
	eraseBelow   = "\x1b[J"
	eraseScreen  = "\x1b[H\x1b[2J"
)

// screen draws the input. It breaks rows itself, short of the last column, where
// terminals differ.
type screen struct {
	file    *os.File
	palette termtext.Palette
	prompt  string

	top    int   // the first row in view, of an input taller than the screen
	above  []row // those drawn above the cursor's
	column int   // the cursor's
}

type row struct {
	painted string
	width   int
}

// write ignores failure: if the terminal is gone, the next read says so.
func (s *screen) write(text string) { _, _ = s.file.WriteString(text) }

// Size returns a terminal's columns and rows, or the customary ones if it states none.
func Size(terminal *os.File) (width, height int) {
	width, height, err := term.GetSize(int(terminal.Fd()))
	if err != nil || width == 0 || height == 0 {
		return 80, 24
	}
	return width, height
}

func (s *screen) size() (width, height int) { return Size(s.file) }

func (s *screen) begin(prompt string) { s.prompt, s.top = prompt, 0 }

func (s *screen) clear() {
	s.write(eraseScreen)
	s.above, s.column = nil, 0
}

// draw shows the part of the text around the cursor, and a footer below it.
func (s *screen) draw(b buffer, spans []Span, footer []string) {
	width, height := s.size()
	rows, cursorRow, column := s.layOut(b, spans, width)
	room := max(1, height-len(footer))
	s.top = max(0, min(max(s.top, cursorRow-room+1), cursorRow, len(rows)-room))
	rows, cursorRow = rows[s.top:min(len(rows), s.top+room)], cursorRow-s.top
	for _, line := range footer {
		rows = append(rows, row{painted: line})
	}
	s.write(hideCursor + s.repaint(rows, width) + "\r" + move(len(rows)-1-cursorRow, 'A') + move(column, 'C') + showCursor)
	s.above, s.column = rows[:cursorRow], column
}

// finish leaves all of the text on the terminal, and the cursor below it.
func (s *screen) finish(text string, spans []Span) {
	width, _ := s.size()
	rows, _, _ := s.layOut(buffer{text: text}, spans, width)
	s.write(s.repaint(rows, width) + "\r\n")
	s.above, s.column = nil, 0
}

// repaint returns what replaces the last drawing with rows.
func (s *screen) repaint(rows []row, width int) string {
	up := s.column / width
	for _, r := range s.above {
		up += 1 + max(0, r.width-1)/width // a terminal that has narrowed has wrapped them
	}
	var frame strings.Builder
	frame.WriteString("\r" + move(up, 'A'))
	for i, r := range rows {
		if i > 0 {
			frame.WriteString(eraseRow + "\r\n")
		}
		frame.WriteString(r.painted)
	}
	return frame.String() + eraseBelow
}

func move(n int, direction byte) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}

// layOut breaks the text into rows, and finds the cursor in them.
func (s *screen) layOut(b buffer, spans []Span, width int) (rows []row, cursorRow, column int) {
	prompt := termtext.Cut(s.prompt, width/2)
	indent := termtext.Width(prompt)
	line := painter{palette: s.palette}
	line.add(termtext.Bold, prompt)
	endRow := func(margin string) {
		rows = append(rows, line.take())
		line.add(termtext.Dim, termtext.Padding(margin, indent)+margin)
	}
	offset := 0
	for characters := displaywidth.StringGraphemes(b.text); characters.Next(); offset += len(characters.Value()) {
		character := shown(characters.Value())
		if line.width+termtext.Width(character) >= width && line.width > indent {
			endRow("")
		}
		if offset <= b.cursor {
			cursorRow, column = len(rows), line.width
		}
		for len(spans) > 0 && spans[0].End <= offset {
			spans = spans[1:]
		}
		switch {
		case strings.HasSuffix(character, "\n"):
			endRow("· ")
		case len(spans) > 0 && spans[0].Start <= offset:
			line.add(spans[0].Style, character)
		default:
			line.add(termtext.Plain, character)
		}
	}
	if b.cursor == len(b.text) {
		cursorRow, column = len(rows), line.width
	}
	return append(rows, line.take()), cursorRow, column
}

// painter builds a row, with one escape sequence for each run of a style.
type painter struct {
	palette      termtext.Palette
	painted, run []byte
	style        termtext.Style
	width        int
}

func (p *painter) add(style termtext.Style, text string) {
	if style != p.style {
		p.endRun()
	}
	p.style, p.run, p.width = style, append(p.run, text...), p.width+termtext.Width(text)
}

func (p *painter) endRun() {
	p.painted, p.run = append(p.painted, p.palette.Paint(p.style, string(p.run))...), p.run[:0]
}

func (p *painter) take() row {
	p.endRun()
	taken := row{string(p.painted), p.width}
	p.painted, p.width = p.painted[:0], 0
	return taken
}
