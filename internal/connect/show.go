package connect

import (
	"context"
	"fmt"
	"html"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	minColumnWidth = 3
	cellBytes      = 32 // what a cell or a row takes beside its text
)

// preview is the first rows of a DataFrame as text, for show and notebooks.
type preview struct {
	header []string
	rows   [][]string
	more   bool
}

func (c *clientSession) preview(ctx context.Context, r *pb.Relation, rows int32, truncate int) (*preview, error) {
	input, err := c.decoder().Relation(r)
	if err != nil {
		return nil, err
	}
	rows = min(max(rows, 0), math.MaxInt32-1)
	prepared, err := c.Prepare(ctx, &ast.Query{Relation: &ast.Limit{Input: input, Count: &ast.Literal{Type: types.Int, Value: rows + 1}}})
	if err != nil {
		return nil, err
	}
	p := &preview{}
	var printers []func([]byte, *vector.Vector, int) []byte
	for _, f := range prepared.Schema {
		p.header = append(p.header, types.EscapeControls(f.Name))
		printers = append(printers, cast.Printer(f.Type, cast.StyleShow, c.Settings()))
	}
	account := c.memory.Open("A table for show")
	defer account.Release()
	var text []byte
	err = prepared.Run(ctx, func(b *vector.Batch) error {
		for row := range b.Len {
			size := cellBytes
			cells := make([]string, len(printers))
			for i, printer := range printers {
				text = printer(text[:0], b.Columns[i], row)
				// Through runes, so that each invalid byte becomes one replacement character.
				cells[i] = shorten(types.EscapeControls(string([]rune(string(text)))), truncate)
				size += cellBytes + len(cells[i])
			}
			if err := account.Grow(int64(size)); err != nil {
				return err
			}
			p.rows = append(p.rows, cells)
		}
		return nil
	})
	if p.more = len(p.rows) > int(rows); p.more {
		p.rows = p.rows[:rows]
	}
	return p, err
}

// shorten cuts a cell to limit UTF-16 units, if that is positive.
func shorten(cell string, limit int) string {
	if limit <= 0 || javaLength(cell) <= limit {
		return cell
	}
	ellipsis := "..."
	if limit <= len(ellipsis) {
		ellipsis = ""
	}
	units := utf16.Encode([]rune(cell))[:limit-len(ellipsis)]
	if last := &units[len(units)-1]; *last >= 0xd800 && *last < 0xdc00 {
		*last = '?' // half a surrogate pair, as Java encodes it
	}
	return string(utf16.Decode(units)) + ellipsis
}

// fullWidth is the characters that Spark counts as two columns.
var fullWidth = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x1100, Hi: 0x115f, Stride: 1}, {Lo: 0x2e80, Hi: 0xa4cf, Stride: 1},
	{Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	{Lo: 0xfe10, Hi: 0xfe19, Stride: 1}, {Lo: 0xfe30, Hi: 0xfe6f, Stride: 1},
	{Lo: 0xff00, Hi: 0xff60, Stride: 1}, {Lo: 0xffe0, Hi: 0xffe6, Stride: 1},
}}

func displayWidth(cell string) int {
	width := javaLength(cell)
	for _, r := range cell {
		if unicode.Is(fullWidth, r) {
			width++
		}
	}
	return width
}

func pad(cell string, width int, alignRight bool) string {
	padding := strings.Repeat(" ", width-displayWidth(cell))
	if alignRight {
		return padding + cell
	}
	return cell + padding
}

func widest(width int, cells []string) int {
	for _, cell := range cells {
		width = max(width, displayWidth(cell))
	}
	return width
}

func (p *preview) footer() string {
	switch {
	case !p.more:
		return ""
	case len(p.rows) == 1:
		return "only showing top 1 row"
	}
	return fmt.Sprintf("only showing top %d rows", len(p.rows))
}

func (p *preview) table(alignRight bool) string {
	widths, dashes := make([]int, len(p.header)), make([]string, len(p.header))
	for i, name := range p.header {
		widths[i] = max(minColumnWidth, displayWidth(name))
		for _, row := range p.rows {
			widths[i] = max(widths[i], displayWidth(row[i]))
		}
		dashes[i] = strings.Repeat("-", widths[i])
	}
	var out strings.Builder
	line := func(cells []string, separator string) {
		padded := make([]string, len(cells))
		for i, cell := range cells {
			padded[i] = pad(cell, widths[i], alignRight)
		}
		out.WriteString(separator + strings.Join(padded, separator) + separator + "\n")
	}
	line(dashes, "+")
	line(p.header, "|")
	line(dashes, "+")
	for _, row := range p.rows {
		line(row, "|")
	}
	line(dashes, "+")
	return out.String() + p.footer()
}

func (p *preview) vertical() string {
	if len(p.rows) == 0 {
		return "(0 rows)"
	}
	nameWidth, valueWidth := widest(minColumnWidth, p.header), minColumnWidth
	for _, row := range p.rows {
		valueWidth = widest(valueWidth, row)
	}
	var out strings.Builder
	for n, row := range p.rows {
		title := fmt.Sprintf("-RECORD %d", n)
		out.WriteString(title + strings.Repeat("-", max(0, nameWidth+valueWidth+len("  |  ")-len(title))) + "\n")
		for i, cell := range row {
			fmt.Fprintf(&out, " %s | %s \n", pad(p.header[i], nameWidth, false), pad(cell, valueWidth, false))
		}
	}
	return out.String() + p.footer()
}

func (p *preview) html() string {
	var out strings.Builder
	line := func(cells []string, tag string) {
		out.WriteString("<tr>")
		for _, cell := range cells {
			fmt.Fprintf(&out, "<%s>%s</%s>", tag, html.EscapeString(cell), tag)
		}
		out.WriteString("</tr>\n")
	}
	out.WriteString("<table border='1'>\n")
	line(p.header, "th")
	for _, row := range p.rows {
		line(row, "td")
	}
	out.WriteString("</table>\n")
	if p.more {
		out.WriteString(p.footer() + "\n")
	}
	return out.String()
}
