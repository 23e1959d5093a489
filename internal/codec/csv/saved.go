package csv

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// saved is CSV as people and spreadsheets save it. Each file's separator and header
// come from its first lines, and the columns' types from all of its values, so that
// no late row can contradict them. What stays ambiguous is an error.
type saved struct {
	*Format
	skipRows int    // above the header; negative to work it out
	ragged   bool   // whether rows may have any number of fields
	totalRow string // KEEP, DROP, or "" to refuse one

	// Once the schema is inferred.
	schema    types.Schema
	spellings []spelling
}

// NewSaved returns the format of a file that is queried by its name alone.
func NewSaved(given codec.Options, settings *conf.Settings) (codec.Format, error) {
	options := codec.Options{
		"header": "true", "multiline": "true", "escape": given.Get("quote", `"`), "unescapedquotehandling": "RAISE_ERROR",
		"ignoreleadingwhitespace": "true", "ignoretrailingwhitespace": "true",
	}
	maps.Copy(options, given)
	options["javacharsets"] = "true"
	f, err := newFormat(options, settings)
	if err != nil {
		return nil, err
	}
	f.options, f.framing.Repair, f.closesQuotes = given, false, f.stray == raiseError
	o := &optionReader{Options: given}
	s := &saved{skipRows: o.integer("skipRows", "-1"), ragged: o.choice("mode", "FAILFAST", "PERMISSIVE") == "PERMISSIVE"}
	o.choice("decimal", ".", ",")
	if given.Get("totalRow", "") != "" {
		s.totalRow = o.choice("totalRow", "KEEP", "DROP")
	}
	if s.Format, err = f.forReading(); err != nil {
		return nil, err
	}
	return s, o.err
}

func (s *saved) ProjectionSensitive() bool { return false }

func (s *saved) Bind(types.Schema) (codec.Format, error) { return s, nil }

// savedRows steps through the records of a block that are rows of the table.
type savedRows struct {
	*records
	saved  *saved
	layout *savedLayout
	kept   []uint32
	above  int // the records yet to be passed before the first row
	cell   []cell
}

func (r *savedRows) open(s *saved, file store.File, l codec.Layout, block int) error {
	if r.records == nil {
		r.records = s.newRecords()
	}
	r.saved, r.layout, r.above = s, l.(*savedLayout), 0
	if r.format = r.layout.format; block == 0 {
		r.above = r.layout.above
	}
	return r.records.open(file, r.layout.layout, block)
}

// next makes kept the next rows, or none at the block's end.
func (r *savedRows) next(most int) error {
	for r.kept = r.kept[:0]; len(r.kept) == 0; {
		if err := r.records.next(most); err != nil || len(r.window.records) == 0 {
			return err
		}
		if err := r.checkEncoding(); err != nil {
			return err
		}
		for row := range r.window.records {
			if r.above > 0 {
				r.above--
			} else if keep, err := r.isRow(row); err != nil {
				return r.fail(row, err)
			} else if keep {
				r.kept = append(r.kept, uint32(row))
			}
		}
	}
	return nil
}

var errNotUTF8 = errors.New("the text is not UTF-8. Name its encoding, as in WITH (encoding = 'windows-1252') or 'UTF-16'")

func (r *records) checkEncoding() error {
	if all := r.records; utf8.Valid(r.text[all[0].start:all[len(all)-1].end]) {
		return nil
	}
	for row := range r.records {
		if !utf8.Valid(r.raw(row)) {
			return r.fail(row, errNotUTF8)
		}
	}
	return nil
}

// firstValue returns the first value of a record, from a field on, or "".
func (r *savedRows) firstValue(row, from int) string {
	for j := from; j < int(r.window.records[row].fields); j++ {
		if r.cell = r.cells(r.cell, j, []uint32{uint32(row)}); r.cell[0].length > 0 {
			return r.value(r.cell[0])
		}
	}
	return ""
}

var totalWords = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "gesamtergebnis", "totaal", "totale"}

func (r *savedRows) isRow(row int) (bool, error) {
	span, width := r.window.records[row], len(r.layout.names)
	if c := r.text[span.start]; (c <= ' ' || c == r.quote || c == r.sep[0]) && r.firstValue(row, 0) == "" {
		return false, nil
	}
	if fields := int(span.fields); fields != width && !r.saved.ragged && (fields < width || r.firstValue(row, width) != "") {
		return false, fmt.Errorf("the row has %d fields, and the table %d columns. Check the option sep, or set the option mode to PERMISSIVE to pad and cut such rows", fields, width)
	}
	if !r.isLast(row) || r.saved.totalRow == "KEEP" || width < 2 {
		return true, nil
	}
	word := r.firstValue(row, 0)
	if isTotal := slices.Contains(totalWords, strings.ToLower(strings.TrimSuffix(word, ":"))); !isTotal || r.saved.totalRow == "DROP" {
		return !isTotal, nil
	}
	return false, fmt.Errorf("the last row, %q, looks like a row of totals. Set the option totalRow to DROP or KEEP", word)
}

// isLast reports whether no value follows a record in its file.
func (r *savedRows) isLast(row int) bool {
	const near = 4096
	rest := r.chunk[r.window.records[row].end:]
	return r.last && len(rest) < near && r.to == r.layout.Size && len(bytes.TrimLeft(rest, "\r\n\t \""+string(r.sep))) == 0
}

type savedDecoder struct {
	converter
	saved      *saved
	rows       savedRows
	windowRows int
	fields     []int
	vectors    []vector.Vector
	picked     []uint32
}

func (s *saved) NewDecoder(columns types.Schema, windowRows int) codec.Decoder {
	d := &savedDecoder{converter: converter{Format: s.Format}, saved: s, windowRows: windowRows, vectors: make([]vector.Vector, len(columns))}
	for _, column := range columns {
		d.fields = append(d.fields, slices.IndexFunc(s.schema, func(f types.Field) bool { return f.Name == column.Name }))
	}
	return d
}

func (d *savedDecoder) Open(file store.File, l codec.Layout, block int) error {
	if err := d.saved.checkNames(file, l.(*savedLayout)); err != nil {
		return err
	}
	err := d.rows.open(d.saved, file, l, block)
	d.window = &d.rows.window
	return err
}

func (d *savedDecoder) Next() (int, error) {
	if err := d.rows.next(d.windowRows); err != nil {
		return 0, err
	}
	return len(d.rows.kept), nil
}

func (d *savedDecoder) Column(i int, rows []uint32) (*vector.Vector, error) {
	picked, field := d.rows.kept, d.fields[i]
	if rows != nil {
		d.picked = d.picked[:0]
		for _, row := range rows {
			d.picked = append(d.picked, picked[row])
		}
		picked = d.picked
	}
	column := d.saved.schema[field]
	d.gather(field, picked)
	if d.convertSpelled(&d.vectors[i], column.Type, d.saved.spellings[field]); len(d.bad) > 0 {
		return nil, d.rows.fail(int(picked[d.bad[0]]), fmt.Errorf("%q is no %s, as the column %s was when the table was opened. Open it again",
			d.textOf(d.cells[d.bad[0]]), column.Type.SQL(), types.Quote(column.Name)))
	}
	return &d.vectors[i], nil
}

func (d *savedDecoder) Close() {
	if d.rows.records != nil {
		d.rows.close()
	}
}
