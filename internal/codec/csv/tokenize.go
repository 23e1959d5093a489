package csv

import (
	"bytes"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
)

// tokenizer makes windows of a chunk.
type tokenizer struct {
	window
	framing  *textfile.Framing
	scanner  scanner
	splitter splitter
	scanning bool // whether the scanner suits the dialect

	last bool // whether no chunk follows
	at   int  // where the next record starts

	line, field int   // the next of the scanner's
	split       []int // the window's records that the splitter took
}

// configure starts a file. newline is what ends its records, if that is known.
func (t *tokenizer) configure(d *dialect, framing *textfile.Framing, newline []byte) {
	t.dialect, t.framing, t.splitter.dialect, t.splitter.newline = d, framing, d, nil
	if d.lineSep != nil {
		newline = d.lineSep
	}
	if d.multiLine {
		t.splitter.newline = newline
	}
	t.scanning = t.scanner.configure(d, newline)
	t.crlf = t.scanner.allowCR
	t.chunk, t.at, t.last, t.records = nil, 0, false, t.records[:0]
}

// load moves to a chunk, which is padded.
func (t *tokenizer) load(chunk []byte, last bool) {
	if t.multiLine && t.splitter.newline == nil {
		// As in Spark, the first line end decides.
		if at := bytes.IndexAny(chunk, "\r\n"); at >= 0 && bytes.HasPrefix(chunk[at:], []byte("\r\n")) {
			t.configure(t.dialect, t.framing, []byte("\r\n"))
		} else if at >= 0 {
			t.configure(t.dialect, t.framing, []byte{chunk[at]})
		}
	}
	t.chunk, t.last, t.at, t.copied, t.scanner.escapes = chunk, last, 0, false, false
	t.scanner.fields, t.scanner.lines, t.line, t.field = t.scanner.fields[:0], t.scanner.lines[:0], 0, 0
	t.rescan()
}

// rescan drops what the scanner found past the records that were taken, and resumes at the next.
func (t *tokenizer) rescan() {
	s := &t.scanner
	s.fields, s.lines = append(s.fields[:min(len(s.fields), t.field+1)], uint32(t.at-1)), s.lines[:t.line]
	t.field = len(s.fields) - 1
	s.restart(t.chunk, t.at)
	s.stopped = s.stopped || !t.scanning
}

// fill makes the window the next records, up to so many. If there are none, the
// chunk has no whole one left. After an error, at is where the bad record starts.
func (t *tokenizer) fill(most int) (err error) {
	s := &t.scanner
	// The scanner's own positions are the window's bounds, so those of the last window go.
	s.fields, s.lines = s.fields[:copy(s.fields, s.fields[t.field:])], s.lines[:copy(s.lines, s.lines[t.line:])]
	t.field, t.line, t.records, t.split = 0, 0, t.records[:0], t.split[:0]
	t.splitter.out, t.splitter.ends = t.splitter.out[:0], t.splitter.ends[:0]
	for more := true; more && len(t.records) < most && t.at < len(t.chunk); {
		switch {
		case t.line < len(s.lines) && t.takePlain(most):
		case t.line == len(s.lines) && !s.stopped:
			s.advance()
		default:
			if more, err = t.takeOne(); more {
				t.rescan()
			}
		}
	}
	t.text, t.bounds, t.escaped = t.chunk, s.fields, s.escapes
	if t.copied {
		t.joined = t.joined[:len(t.chunk)]
		t.text = t.joined
	}
	if len(t.split) > 0 {
		t.join()
	}
	if len(t.records) > 0 {
		return nil // an error waits until the records before it have been read
	}
	return err
}

// takePlain takes the records that the scanner has found. It reports false if it
// stopped at one that it must leave to takeOne.
func (t *tokenizer) takePlain(most int) bool {
	lines, fields, chunk := t.scanner.lines, t.scanner.fields, t.chunk
	at, field, line, width, taken := uint32(t.at), t.field, t.line, 1, true
	lines = lines[:min(len(lines), line+most-len(t.records))]
	for ; line < len(lines); line++ {
		end := lines[line]
		if field+width >= len(fields) || fields[field+width] != end {
			width, _ = slices.BinarySearch(fields[field+1:], end)
			width++
		}
		if c := chunk[at]; width > t.maxColumns || (c <= ' ' || t.comment != nil && c == t.comment[0]) && t.skips(chunk[at:end]) {
			taken = false
			break
		}
		t.records = append(t.records, recordSpan{uint32(field), uint32(width), at, end})
		at, field = end+1, field+width
	}
	t.at, t.field, t.line = int(at), field, line
	return taken
}

// skips reports whether a line is blank or a comment.
func (t *tokenizer) skips(line []byte) bool {
	switch {
	case t.comment != nil && bytes.HasPrefix(line, t.comment):
		return true
	case t.multiLine && !t.trimLeft:
		return len(line) == 0 || t.crlf && string(line) == "\r"
	}
	return !slices.ContainsFunc(line, func(c byte) bool { return c > ' ' || t.multiLine && c == t.sep[0] })
}

// takeOne passes the next line, or gives its record to the splitter. It reports
// false if the chunk may hold only the start of that.
func (t *tokenizer) takeOne() (bool, error) {
	s, text := &t.splitter, t.chunk[t.at:]
	line, rest := t.cutLine(text)
	open := t.multiLine && !t.last
	if t.skips(line) {
		if open && len(line) == len(text) {
			return false, nil
		}
		t.at = len(t.chunk) - len(rest)
		return true, nil
	}
	if !t.multiLine {
		text = line
	}
	first := len(s.ends)
	s.ends = append(s.ends, uint32(len(s.out)-1))
	length, next, err := s.split(text)
	if open && s.at == len(text) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	t.split = append(t.split, len(t.records))
	t.records = append(t.records, recordSpan{uint32(first), uint32(len(s.ends) - first - 1), uint32(t.at), uint32(t.at + length)})
	if t.at += next; !t.multiLine {
		t.at = len(t.chunk) - len(rest)
	}
	return true, nil
}

func (t *tokenizer) cutLine(text []byte) (line, rest []byte) {
	if !t.multiLine {
		return t.framing.CutLine(text)
	}
	// Of a line that is not skipped, the start is enough.
	t.splitter.text = text
	comment := t.comment != nil && bytes.HasPrefix(text, t.comment)
	for i, c := range text {
		if n := t.splitter.newlineAt(i); n > 0 {
			return text[:i], text[i+n:]
		} else if c > ' ' && !comment {
			return text[:i+1], nil
		}
	}
	return text, nil
}

// join puts the splitter's fields after the chunk, so that a window has one text.
func (t *tokenizer) join() {
	t.extend(len(t.splitter.out))
	t.joined = append(t.joined, t.splitter.out...)
	// These bounds lie in the spare room of the scanner's, which it does not mind.
	scanned := len(t.bounds)
	t.bounds = slices.Grow(t.bounds, len(t.splitter.ends))
	t.text, t.scanner.fields = t.joined, t.bounds
	for _, end := range t.splitter.ends {
		t.bounds = append(t.bounds, end+uint32(len(t.chunk)))
	}
	for _, row := range t.split {
		t.records[row].first += uint32(scanned)
	}
}

// splitOnly makes the window one record for each text, whatever it holds.
func (t *tokenizer) splitOnly(texts [][]byte) error {
	s := &t.splitter
	s.newline, s.out, s.ends, t.records, t.crlf = nil, s.out[:0], s.ends[:0], t.records[:0], false
	for _, text := range texts {
		start, first := len(s.out), len(s.ends)
		s.out = append(s.out, text...)
		s.ends = append(s.ends, uint32(len(s.out)-1))
		if len(text) > 0 && (t.comment == nil || !bytes.HasPrefix(text, t.comment)) {
			if _, _, err := s.split(text); err != nil {
				return err
			}
		}
		t.records = append(t.records, recordSpan{uint32(first), uint32(len(s.ends) - first - 1), uint32(start), uint32(start + len(text))})
	}
	s.out = slices.Grow(s.out, textfile.Padding)
	t.text, t.bounds = s.out, s.ends
	return nil
}
