package csv

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/hot"
)

// window is some records, taken apart. Field j of a record lies between the bytes
// of text at bounds[first+j] and bounds[first+j+1]; the one before the text's start is -1.
type window struct {
	*dialect
	text    []byte // [textfile.Padding] bytes past it are readable
	bounds  []uint32
	records []recordSpan
	crlf    bool // whether a \r before a line's end is part of that end

	emptyQuotes bool // whether one of the last cells is ""

	chunk   []byte
	escaped bool // whether a quoted field in the chunk may hold an escaped quote
	// joined is a copy of the chunk, if copied, and then the values that are not in it as they stand.
	joined []byte
	copied bool
}

// extend makes the text the window's own, with room for so many more bytes.
func (w *window) extend(room int) {
	if !w.copied {
		w.joined, w.copied = append(w.joined[:0], w.chunk...), true
	}
	w.joined = slices.Grow(w.joined, room+textfile.Padding)
	w.text = w.joined
}

// unescape moves the quoted cells that hold escaped quotes to the text's end, without the escapes.
func (w *window) unescape(cells []cell) {
	for i, c := range cells {
		// An unquoted field follows a separator, and the splitter's are past the chunk.
		if c.length < 2 || c.start < 2 || int(c.start) > len(w.chunk) || w.chunk[c.start-2] != w.quote {
			continue
		}
		value := w.chunk[c.start-1:][:c.length]
		at := bytes.IndexByte(value, w.quote)
		if at < 0 {
			continue
		}
		w.extend(len(value))
		text := w.joined
		for ; at >= 0; at = bytes.IndexByte(value, w.quote) {
			if w.escape == w.quote {
				at++
			}
			text, value = append(append(text, value[:at-1]...), w.quote), value[at+1:]
		}
		text = append(text, value...)
		cells[i] = cell{uint32(len(w.joined) + 1), uint32(len(text) - len(w.joined))}
		w.joined, w.text = text, text
	}
}

// recordSpan is a record of a window.
type recordSpan struct {
	first, fields uint32 // in bounds
	start, end    uint32 // in text, as it was written; it may end in the \r of a line end
}

// cell is a value's place in a window's text. start is 1 past its offset.
type cell struct{ start, length uint32 }

// missing is the start of a cell that has no value, as opposed to an empty one.
const missing = 0

// cells returns a field of the given records.
func (w *window) cells(dst []cell, field int, rows []uint32) []cell {
	dst = hot.Sized(dst, len(rows))
	text, bounds, records, quote, j := w.text[:cap(w.text)], w.bounds, w.records, w.quote, uint32(field)
	trim := w.trimLeft || w.trimRight
	w.emptyQuotes = false
	for i, row := range rows {
		r := &records[row]
		if j >= r.fields {
			dst[i] = cell{}
			continue
		}
		start, end := bounds[r.first+j]+1, bounds[r.first+j+1]
		if j+1 == r.fields && w.crlf && end > start && text[end-1] == '\r' {
			end--
		}
		if trim && text[start] != quote {
			start, end = w.trimmed(start, end)
		}
		switch {
		case start == end:
			dst[i] = cell{}
		case text[start] == quote:
			dst[i] = cell{start + 2, end - start - 2}
			w.emptyQuotes = w.emptyQuotes || end-start == 2
		default:
			dst[i] = cell{start + 1, end - start}
		}
	}
	if w.escaped {
		w.unescape(dst)
	}
	return dst
}

func (w *window) trimmed(start, end uint32) (uint32, uint32) {
	for w.trimLeft && start < end && w.text[start] <= ' ' {
		start++
	}
	for w.trimRight && start < end && w.text[end-1] <= ' ' {
		end--
	}
	return start, end
}

// value returns a cell's text, borrowed.
func (w *window) value(c cell) string {
	if c.length == 0 {
		return ""
	}
	return unsafe.String(&w.text[c.start-1], c.length)
}

// values returns a copy of a record's fields.
func (w *window) values(row int) []string {
	values := make([]string, w.records[row].fields)
	for j := range values {
		values[j] = string([]byte(w.value(w.cells(nil, j, []uint32{uint32(row)})[0])))
	}
	return values
}

// raw returns a record as it was written.
func (w *window) raw(row int) []byte {
	r := w.records[row]
	if w.crlf {
		return bytes.TrimSuffix(w.text[r.start:r.end], []byte{'\r'})
	}
	return w.text[r.start:r.end]
}
