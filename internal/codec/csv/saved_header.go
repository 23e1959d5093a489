package csv

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// savedLayout is what the first lines of a saved file say.
type savedLayout struct {
	*layout
	format *Format  // with the file's separator
	names  []string // as they are written
	above  int      // the records before the first row
}

const sampleRecords = 100

// sample is a file's first records under one separator.
type sample struct {
	format  *Format
	rows    [][]string
	starts  []int // in the first chunk
	width   int   // of most of the rows that hold anything
	matches int   // how many those are
}

func (s *saved) Inspect(file store.File) (codec.Layout, error) {
	r := s.newRecords()
	defer r.close()
	if err := r.openRange(file, 0, file.Entry().Size, nil); err != nil {
		return nil, err
	}
	chunk, err := r.reader.Next(0)
	for err == nil && !r.reader.AtEnd() && bytes.Count(chunk, []byte{'\n'})+bytes.Count(chunk, []byte{'\r'}) < 8 {
		chunk, err = r.reader.Next(len(chunk))
	}
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(chunk, []byte{0xff, 0xfe}) || bytes.HasPrefix(chunk, []byte{0xfe, 0xff}) {
		return nil, r.reader.Fail(0, errNotUTF8)
	}
	newline := []byte("\r\n") // which lets a lone \n end a line too
	if at := bytes.IndexAny(chunk, "\r\n"); at >= 0 && chunk[at] == '\r' && !bytes.HasPrefix(chunk[at:], newline) {
		newline = newline[:1]
	}
	best := s.bestSample(r, chunk, newline)
	l := &savedLayout{format: best.format}
	if row, err := s.findHeader(best, l); err != nil {
		return nil, r.reader.Fail(best.starts[row], err)
	}
	l.layout, err = l.format.inspect(file, l.above+1, newline)
	return l, err
}

// bestSample tries each separator, and takes the one that gives most rows one width.
func (s *saved) bestSample(r *records, chunk, newline []byte) (best *sample) {
	separators := [][]byte{{','}, {';'}, {'\t'}, {'|'}}
	if s.options.Get("sep", s.options.Get("delimiter", "")) != "" {
		separators = [][]byte{s.sep}
	} else if line, _ := s.framing.CutLine(chunk); len(line) == len("sep=;") && bytes.HasPrefix(line, []byte("sep=")) {
		separators = [][]byte{{line[4]}}
	}
	for _, sep := range separators {
		f := *s.Format
		f.sep = sep
		next, counts, filled := &sample{format: &f, width: 1}, map[int]int{}, 0
		r.configure(&f.dialect, &r.framing, newline)
		r.load(chunk, r.reader.AtEnd())
		_ = r.fill(sampleRecords) // the records before an error are sample enough, and the scan reports it
		for row, span := range r.records {
			values := r.values(row)
			next.rows, next.starts = append(next.rows, values), append(next.starts, int(span.start))
			if n := len(values); named(values) > 0 {
				if filled, counts[n] = filled+1, counts[n]+1; n > 1 && counts[n] >= next.matches {
					next.width, next.matches = n, counts[n]
				}
			}
		}
		if len(next.rows) > 0 && len(next.rows[0]) == 1 && 3*next.matches < filled {
			next.width, next.matches = 1, 0
		}
		if best == nil || cmp.Or(next.matches-best.matches, next.width-best.width) > 0 {
			best = next
		}
	}
	return best
}

func named(values []string) (n int) {
	for _, value := range values {
		if value != "" {
			n++
		}
	}
	return n
}

// isData reports whether a value is a number, a date or a boolean, other than a year.
func (s *saved) isData(value string) bool {
	year, _ := strconv.Atoi(value)
	return value != "" && (year < 1900 || year > 2100) && s.evidenceOf(value, anySpelling).possible != 0
}

var errHeaderless = errors.New("this would be the header, but it holds numbers or dates. Set the option header to true or false, or skipRows to the number of rows above the header")

// findHeader fills in the layout, or returns the row that it cannot decide on.
func (s *saved) findHeader(found *sample, l *savedLayout) (int, error) {
	rows, used := found.rows, 0 // columns up to the last that holds anything
	for _, values := range rows {
		for j := used; j < min(len(values), found.width); j++ {
			if values[j] != "" {
				used = j + 1
			}
		}
	}
	at := s.skipRows
	if at < 0 {
		at = s.headerRow(rows, used)
	}
	if at < 0 || at >= len(rows) {
		l.above = max(0, at)
		return 0, nil
	}
	l.names = make([]string, used)
	if l.above = at; !s.header {
		return 0, nil
	}
	data := 0
	for j, name := range rows[at] {
		if name = strings.TrimSpace(name); j >= used && name != "" {
			l.names = append(l.names, make([]string, j+1-len(l.names))...)
		}
		if j < len(l.names) {
			l.names[j] = name
		}
		if s.isData(name) {
			data++
		}
	}
	if l.above++; data > 0 && s.skipRows < 0 && s.options.Get("header", "") == "" {
		return at, errHeaderless
	}
	return 0, nil
}

// headerRow passes titles and notes, which leave columns empty.
func (s *saved) headerRow(rows [][]string, used int) int {
	isFull := func(values []string) bool { // an index column may have no name
		return named(values) >= used || named(values) == used-1 && values[0] == "" && used > 1
	}
	isData := func(values []string) bool { return slices.ContainsFunc(values, s.isData) }
	full := slices.IndexFunc(rows, isFull)
	if full >= 0 && full+1 < len(rows) && !isData(rows[full]) && isData(rows[full+1]) {
		return full
	}
	// Notes of a name and a value fill a narrow table's columns, but a gap sets them off.
	for i := 1; i+1 < len(rows) && (full < 0 || i < full+10); i++ {
		if named(rows[i-1]) == 0 && isFull(rows[i]) && !isData(rows[i]) && isData(rows[i+1]) && used <= 2 {
			return i
		}
	}
	if most := slices.IndexFunc(rows, func(values []string) bool { return 2*named(values) > used || isFull(values) }); most >= 0 {
		return most
	}
	return slices.IndexFunc(rows, func(values []string) bool { return named(values) > 0 })
}

// checkNames refuses a file whose columns are not the table's.
func (s *saved) checkNames(file store.File, l *savedLayout) error {
	own := s.schemaOf(l.names, slices.Repeat([]*types.Type{types.Null}, len(l.names)))
	if len(own) == 0 || slices.EqualFunc(own, s.schema, func(a, b types.Field) bool { return strings.EqualFold(a.Name, b.Name) }) {
		return nil
	}
	return codec.FileError(codec.ErrRead, file.URI(), fmt.Errorf("its columns %q are not those of the first file", l.names))
}
