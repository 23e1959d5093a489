package editor

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/termtext"
)

const menuRows = 8

// menu is the candidates of a completion that has several.
type menu struct {
	candidates []string
	start      int // of the text that they replace
	chosen     int // -1 before the second Tab
	before     buffer
}

// complete adds as much as all candidates agree on, and lists them if there are several.
func (e *Editor) complete(ctx context.Context) {
	start, candidates := e.language.Complete(ctx, e.text, e.cursor)
	if len(candidates) == 0 {
		return
	}
	common := candidates[0]
	for _, candidate := range candidates {
		for !strings.HasPrefix(candidate, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	if len(candidates) == 1 || len(common) > e.cursor-start {
		e.replace(start, common)
	}
	if len(candidates) > 1 {
		e.menu = &menu{candidates: candidates, start: start, chosen: -1, before: e.buffer}
	}
}

// menuKey reports whether the menu took the key. Any other key closes it.
func (e *Editor) menuKey(k key) bool {
	m, count := e.menu, len(e.menu.candidates)
	switch k.name {
	case "tab":
		m.chosen = (m.chosen + 1) % count
	case "shift-tab":
		m.chosen = (max(m.chosen, 0) + count - 1) % count
	case "ctrl-g", "ctrl-c":
		e.buffer, e.menu = m.before, nil
		return true
	default:
		e.menu = nil
		return k.name == "enter" && m.chosen >= 0
	}
	e.replace(m.start, m.candidates[m.chosen])
	return true
}

// rows lays out the page of candidates that has the chosen one.
func (m *menu) rows(width, height int, palette termtext.Palette) []string {
	const gap = 2
	cell := 0
	for _, candidate := range m.candidates {
		cell = max(cell, termtext.Width(termtext.Printable(candidate)))
	}
	cell = min(cell, width)
	across := max(1, width/(cell+gap))
	page := across * max(1, height-1)
	first := max(m.chosen, 0) / page * page
	end := min(first+page, len(m.candidates))
	var rows []string
	for i := first; i < end; i++ {
		label, style := termtext.Cut(termtext.Printable(m.candidates[i]), cell), termtext.Plain
		if i == m.chosen {
			style = termtext.Reverse
		}
		if (i-first)%across == 0 {
			rows = append(rows, "")
		}
		rows[len(rows)-1] += palette.Paint(style, label) + termtext.Padding(label, min(cell+gap, width))
	}
	if more := len(m.candidates) - end; more > 0 {
		rows = append(rows, palette.Paint(termtext.Dim, termtext.Cut(fmt.Sprintf("and %d more", more), width)))
	}
	return rows
}
