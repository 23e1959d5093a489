package rowtext

import (
	"io"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// measuredRows is how many rows are held back to find the columns' widths.
const measuredRows = 1000

// table prints a grid for a terminal.
type table struct {
	out    io.Writer
	schema types.Schema
	cells  []Printer
	held   [][]string
	widths []int // nil until the heading is printed
}

func newTable(out io.Writer, schema types.Schema, settings *conf.Settings) Writer {
	t := &table{out: out, schema: schema}
	for _, field := range schema {
		t.cells = append(t.cells, cast.Printer(field.Type, cast.StyleShow, settings))
	}
	return t
}

func (t *table) Write(b *vector.Batch) error {
	var cell []byte
	for row := range b.Len {
		cells := make([]string, len(t.cells))
		for i, show := range t.cells {
			cell = show(cell[:0], b.Columns[i], row)
			cells[i] = termtext.Printable(string(cell))
		}
		t.held = append(t.held, cells)
	}
	if len(t.held) < measuredRows {
		return nil
	}
	return t.flush(false)
}

func (t *table) Close() error { return t.flush(true) }

func (t *table) flush(last bool) error {
	var text strings.Builder
	if t.widths == nil {
		names := make([]string, len(t.schema))
		for i, field := range t.schema {
			names[i] = termtext.Printable(field.Name)
			t.widths = append(t.widths, termtext.Width(names[i]))
			for _, row := range t.held {
				t.widths[i] = max(t.widths[i], termtext.Width(row[i]))
			}
		}
		t.rule(&text)
		t.row(&text, names)
		t.rule(&text)
	}
	for _, row := range t.held {
		t.row(&text, row)
	}
	if t.held = t.held[:0]; last {
		t.rule(&text)
	}
	_, err := io.WriteString(t.out, text.String())
	return err
}

func (t *table) rule(text *strings.Builder) {
	for _, width := range t.widths {
		text.WriteString("+" + strings.Repeat("-", width+2))
	}
	text.WriteString("+\n")
}

func (t *table) row(text *strings.Builder, cells []string) {
	for i, cell := range cells {
		padding := termtext.Padding(cell, t.widths[i])
		if t.schema[i].Type.IsNumeric() {
			cell, padding = padding, cell
		}
		text.WriteString("| " + cell + padding + " ")
	}
	text.WriteString("|\n")
}
