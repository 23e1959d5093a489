// Package rowtext prints a query's result, for people and for scripts.
package rowtext

import (
	"bytes"
	"io"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Writer prints one result. It prints nothing before its first batch or Close,
// so a query that fails at once leaves no heading behind.
type Writer interface {
	Write(*vector.Batch) error
	Close() error
}

// Format makes a writer.
type Format func(out io.Writer, schema types.Schema, settings *conf.Settings) Writer

// Formats holds the formats by name.
var Formats = map[string]Format{"table": newTable, "tsv": newTSV, "csv": newCSV, "json": newJSONLines}

// Printer appends one row of a vector.
type Printer = func(dst []byte, v *vector.Vector, row int) []byte

// lines prints a line for each row: each cell after its prefix, and then end.
type lines struct {
	out      io.Writer
	pending  []byte
	prefixes []string
	cells    []Printer
	end      string
}

func (l *lines) add(prefix string, cell Printer) {
	l.prefixes, l.cells = append(l.prefixes, prefix), append(l.cells, cell)
}

func (l *lines) Write(b *vector.Batch) error {
	for row := range b.Len {
		for i, cell := range l.cells {
			l.pending = cell(append(l.pending, l.prefixes[i]...), b.Columns[i], row)
		}
		l.pending = append(l.pending, l.end...)
	}
	return l.Close()
}

func (l *lines) Close() error {
	_, err := l.out.Write(l.pending)
	l.pending = l.pending[:0]
	return err
}

// separator returns what goes before the i-th item of a list.
func separator(i int, text string) string {
	if i == 0 {
		return ""
	}
	return text
}

// newTSV prints what spark-sql does: no heading, and no escapes.
func newTSV(out io.Writer, schema types.Schema, settings *conf.Settings) Writer {
	l := &lines{out: out, end: "\n"}
	for i, field := range schema {
		l.add(separator(i, "\t"), cast.Printer(field.Type, cast.StyleHive, settings))
	}
	return l
}

// newCSV prints a heading, and quotes as RFC 4180 says. A null is an empty
// field, and an empty string is "".
func newCSV(out io.Writer, schema types.Schema, settings *conf.Settings) Writer {
	l := &lines{out: out, end: "\n"}
	for i, field := range schema {
		l.pending = appendCSV(append(l.pending, separator(i, ",")...), []byte(field.Name), true)
		show, isText := cast.Printer(field.Type, cast.StyleShow, settings), field.Type.Kind == types.KindString
		if isText || field.Type.IsNested() {
			show = cast.Printer(field.Type, cast.StyleCast, settings)
		}
		var cell []byte
		l.add(separator(i, ","), func(dst []byte, v *vector.Vector, row int) []byte {
			if v.IsNull(row) {
				return dst
			}
			cell = show(cell[:0], v, row)
			return appendCSV(dst, cell, isText)
		})
	}
	l.pending = append(l.pending, '\n')
	return l
}

func appendCSV(dst, cell []byte, isText bool) []byte {
	formula := isText && isFormula(cell)
	if len(cell) > 0 && !formula && !bytes.ContainsAny(cell, ",;\t\"\r\n") {
		return append(dst, cell...)
	}
	if dst = append(dst, '"'); formula {
		dst = append(dst, '\'')
	}
	return append(append(dst, bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...), '"')
}

// isFormula reports whether a spreadsheet would run the text and not show it.
func isFormula(text []byte) bool {
	if text = bytes.TrimLeft(text, " "); len(text) == 0 || !bytes.ContainsAny(text[:1], "=+-@\t\r") {
		return false
	}
	_, err := strconv.ParseFloat(string(text), 64)
	return err != nil
}
