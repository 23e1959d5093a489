package shell

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// keptBytes of a value are more than a screen shows.
	keptBytes = 16 << 10
	// narrowest is how far a column of text is cut before columns are left out.
	narrowest = 20
	// margins is what a column takes besides its text.
	margins  = len("|  ")
	ellipsis = "…"
)

// box prints a result to fit a terminal. It keeps only the rows that it will show.
type box struct {
	out     io.Writer
	palette termtext.Palette
	width   int
	maxRows int

	schema     types.Schema
	printers   []rowtext.Printer
	head, tail [][]cell
	count      int
	scratch    []byte
}

type cell struct {
	text  string
	style termtext.Style
}

func (b box) format(out io.Writer, schema types.Schema, settings *conf.Settings) rowtext.Writer {
	b.out, b.schema = out, schema
	for _, field := range schema {
		b.printers = append(b.printers, cast.Printer(field.Type, cast.StyleShow, settings))
	}
	return &b
}

func (b *box) Write(batch *vector.Batch) error {
	row, tailRows := 0, b.maxRows/2
	for ; row < batch.Len && len(b.head) < b.maxRows-tailRows; row++ {
		b.head = append(b.head, b.cells(batch, row))
	}
	for row = max(row, batch.Len-tailRows); row < batch.Len; row++ {
		b.tail = append(b.tail, b.cells(batch, row))
	}
	b.tail = slices.Delete(b.tail, 0, max(0, len(b.tail)-tailRows))
	b.count += batch.Len
	return nil
}

func (b *box) cells(batch *vector.Batch, row int) []cell {
	cells := make([]cell, len(b.printers))
	for i, show := range b.printers {
		b.scratch = show(b.scratch[:0], batch.Columns[i], row)
		if len(b.scratch) > keptBytes {
			cells[i].text = strings.ToValidUTF8(string(b.scratch[:keptBytes]), "") + ellipsis
		} else {
			cells[i].text = string(b.scratch)
		}
		if batch.Columns[i].IsNull(row) {
			cells[i].style = termtext.Dim
		}
	}
	return cells
}

// column has a cell for its name, one for its type, and one for each row of the box.
type column struct {
	cells   []cell
	width   int
	least   int // how far it may be cut
	numeric bool
}

func (b *box) Close() error {
	rows, notes := b.head, []string{count(b.count, "row")}
	if shown := len(b.head) + len(b.tail); shown < b.count {
		rows = append(rows, slices.Repeat([]cell{{"⋮", termtext.Dim}}, len(b.schema)))
		notes[0] += fmt.Sprintf(" (%d shown)", shown)
	}
	rows = append(rows, b.tail...)
	if b.count == 1 && len(b.schema) == 1 {
		rows = b.wrapped(rows[0][0])
	}
	columns := make([]column, len(b.schema))
	for i, field := range b.schema {
		columns[i] = newColumn(field, rows, i)
	}
	columns, hidden := fit(columns, b.width)
	if hidden > 0 {
		notes = append(notes, fmt.Sprintf("%s (%d shown; .mode line shows all)", count(len(b.schema), "column"), len(b.schema)-hidden))
	}

	var text strings.Builder
	text.WriteString(b.rule(columns, "┌", "┬", "┐") + b.line(columns, 0) + b.line(columns, 1))
	if len(rows) > 0 {
		text.WriteString(b.rule(columns, "├", "┼", "┤"))
	}
	for i := range rows {
		text.WriteString(b.line(columns, 2+i))
	}
	text.WriteString(b.rule(columns, "└", "┴", "┘"))
	if b.count != 1 || hidden > 0 {
		text.WriteString(b.palette.Paint(termtext.Dim, strings.Join(notes, ", ")) + "\n")
	}
	_, err := io.WriteString(b.out, text.String())
	return err
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(int64(n)) + " " + noun
}

// wrapped gives a result's only value as many rows as it needs.
func (b *box) wrapped(only cell) (rows [][]cell) {
	for line := range strings.SplitSeq(strings.TrimSuffix(only.text, "\n"), "\n") {
		for _, part := range termtext.Wrap(termtext.Printable(line), b.width-margins-1) {
			rows = append(rows, []cell{{part, only.style}})
		}
	}
	return rows
}

func newColumn(field types.Field, rows [][]cell, index int) column {
	c := column{
		cells:   []cell{{field.Name, termtext.Bold}, {field.Type.String(), termtext.Dim}},
		numeric: field.Type.IsNumeric(),
	}
	for _, row := range rows {
		c.cells = append(c.cells, row[index])
	}
	if kind := field.Type.Kind; kind == types.KindFloat || kind == types.KindDouble {
		alignPoints(c.cells[2:])
	}
	mayCut := field.Type.Kind == types.KindString || field.Type.Kind == types.KindBinary ||
		field.Type.Kind == types.KindVariant || field.Type.IsNested()
	for i := range c.cells {
		c.cells[i].text = termtext.Printable(c.cells[i].text)
		width := termtext.Width(c.cells[i].text)
		if c.width = max(c.width, width); i < 2 || mayCut {
			width = min(width, narrowest)
		}
		c.least = max(c.least, width)
	}
	return c
}

// alignPoints pads numbers on the right, so that their decimal points line up.
func alignPoints(numbers []cell) {
	longest := 0
	for _, number := range numbers {
		_, fraction, _ := strings.Cut(number.text, ".")
		longest = max(longest, len(fraction))
	}
	for i, number := range numbers {
		if _, fraction, ok := strings.Cut(number.text, "."); ok {
			numbers[i].text += termtext.Padding(fraction, longest)
		}
	}
}

// fit cuts the widest text. If that is not enough, it leaves out the middle columns.
func fit(columns []column, width int) (_ []column, hidden int) {
	spare := width - 1
	for _, c := range columns {
		spare -= c.least + margins
	}
	if spare < 0 && len(columns) > 1 {
		gap := column{cells: slices.Repeat([]cell{{ellipsis, termtext.Dim}}, len(columns[0].cells)), width: 1, least: 1}
		spare = width - 1 - (gap.width + margins) - (columns[0].least + margins)
		left, right := 1, len(columns) // those between are hidden
		for taken := true; taken; {
			taken = false
			if need := columns[right-1].least + margins; left < right && need <= spare {
				right, spare, taken = right-1, spare-need, true
			}
			if need := columns[left].least + margins; left < right && need <= spare {
				left, spare, taken = left+1, spare-need, true
			}
		}
		columns, hidden = slices.Concat(columns[:left], []column{gap}, columns[right:]), right-left
	}
	if spare < 0 {
		columns[0].least = max(1, columns[0].least+spare)
	}
	for grew := true; grew; {
		grew = false
		for i := range columns {
			if c := &columns[i]; spare > 0 && c.least < c.width {
				c.least, spare, grew = c.least+1, spare-1, true
			}
		}
	}
	for i := range columns {
		columns[i].width = columns[i].least
	}
	return columns, hidden
}

func (b *box) rule(columns []column, left, middle, right string) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = strings.Repeat("─", c.width+2)
	}
	return b.palette.Paint(termtext.Dim, left+strings.Join(parts, middle)+right) + "\n"
}

func (b *box) line(columns []column, row int) string {
	bar := b.palette.Paint(termtext.Dim, "│")
	var line strings.Builder
	for _, c := range columns {
		text := termtext.Cut(c.cells[row].text, c.width)
		left, right := b.palette.Paint(c.cells[row].style, text), termtext.Padding(text, c.width)
		if c.numeric {
			left, right = right, left
		}
		line.WriteString(bar + " " + left + right + " ")
	}
	return line.String() + bar + "\n"
}
