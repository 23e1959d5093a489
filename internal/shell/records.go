package shell

import (
	"bufio"
	"fmt"
	"io"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/rowtext"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/termtext"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// records prints each value whole, on a line of its own after its column's name.
type records struct {
	out      *bufio.Writer
	labels   []string
	printers []rowtext.Printer
	count    int
}

func newRecords(out io.Writer, schema types.Schema, settings *conf.Settings) rowtext.Writer {
	r, width := &records{out: bufio.NewWriter(out)}, 0
	for _, field := range schema {
		width = max(width, termtext.Width(termtext.Printable(field.Name)))
	}
	for _, field := range schema {
		name := termtext.Printable(field.Name)
		r.labels = append(r.labels, termtext.Padding(name, width)+name)
		r.printers = append(r.printers, cast.Printer(field.Type, cast.StyleShow, settings))
	}
	return r
}

func (r *records) Write(b *vector.Batch) error {
	var value []byte
	for row := range b.Len {
		r.count++
		fmt.Fprintf(r.out, "── row %d\n", r.count)
		for i, show := range r.printers {
			value = show(value[:0], b.Columns[i], row)
			fmt.Fprintf(r.out, "%s │ %s\n", r.labels[i], termtext.Printable(string(value)))
		}
	}
	return r.out.Flush()
}

func (r *records) Close() error { return nil }
