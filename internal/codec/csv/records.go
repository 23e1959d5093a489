package csv

import (
	"sync"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// layout is a file in blocks. Those of a multi-line file start at records, which
// only reading from its start can tell; that is done once, as far as is needed.
type layout struct {
	*textfile.Layout

	mutex   sync.Mutex
	starts  []int64 // of the first blocks
	newline []byte
}

// Inspect divides a file into blocks.
func (f *Format) Inspect(file store.File) (codec.Layout, error) { return f.inspect(file, 1, nil) }

// inspect keeps so many leading records in the first block.
func (f *Format) inspect(file store.File, leading int, newline []byte) (*layout, error) {
	blocks, err := f.framing.Inspect(file)
	if err != nil {
		return nil, err
	}
	l := &layout{Layout: blocks.(*textfile.Layout), starts: []int64{0}, newline: newline}
	if len(l.Blocks()) < 2 || !f.header && !f.multiLine {
		return l, nil
	}
	// The header must be the first block's, and a place in the text one in the file.
	r := f.newRecords()
	defer r.close()
	if err = r.openRange(file, 0, l.Size, newline); err == nil {
		err = r.next(leading)
	}
	if err != nil || len(r.records) < leading || r.reader.Position(r.at) > l.Blocks()[0].Bytes || f.multiLine && f.framing.Encoding != nil {
		l.Layout = textfile.OneBlock(l.Size, l.Blocks()[0].Rows*int64(len(l.Blocks())))
	}
	return l, nil
}

// span returns the bytes of a block of a multi-line file, and the file's line end.
func (l *layout) span(f *Format, file store.File, block int) (from, to int64, newline []byte, err error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for blocks := l.Blocks(); len(l.starts) <= block+1 && err == nil; {
		next := l.Size
		if len(l.starts) < len(blocks) {
			next, err = l.skim(f, file, l.starts[len(l.starts)-1], int64(len(l.starts))*blocks[0].Bytes)
		}
		if err != nil {
			return 0, 0, nil, err
		}
		l.starts = append(l.starts, next)
	}
	return l.starts[block], l.starts[block+1], l.newline, nil
}

// skim returns the start of the first record at or after target, from that of an earlier one.
func (l *layout) skim(f *Format, file store.File, from, target int64) (int64, error) {
	r := f.newRecords()
	defer r.close()
	r.framing.Repair = false
	err := r.openRange(file, from, l.Size, l.newline)
	for from < target && err == nil {
		if err = r.next(skimRecords); len(r.records) == 0 {
			return l.Size, err
		}
		l.newline, from = r.splitter.newline, r.reader.Position(r.at)
		for i := len(r.records) - 1; i >= 0 && r.reader.Position(int(r.records[i].start)) >= target; i-- {
			from = r.reader.Position(int(r.records[i].start))
		}
	}
	return from, err
}

const skimRecords = 1024

// records steps through the records of a block.
type records struct {
	tokenizer
	format  *Format
	framing textfile.Framing
	reader  textfile.Reader
	to      int64 // where in a multi-line file the block ends
}

func (f *Format) newRecords() *records {
	r := &records{format: f, framing: f.framing}
	r.framing.Whole, r.reader.Framing = f.multiLine, &r.framing
	return r
}

func (r *records) open(file store.File, l codec.Layout, block int) error {
	if !r.format.multiLine {
		r.configure(&r.format.dialect, &r.framing, nil)
		return r.reader.Open(file, l, block)
	}
	from, to, newline, err := l.(*layout).span(r.format, file, block)
	if err != nil {
		return err
	}
	return r.openRange(file, from, to, newline)
}

func (r *records) openRange(file store.File, from, to int64, newline []byte) error {
	r.configure(&r.format.dialect, &r.framing, newline)
	r.to = to
	return r.reader.OpenRange(file, from, to)
}

// next makes the window the next records, or none at the block's end.
func (r *records) next(most int) error {
	for {
		if r.chunk != nil {
			if err := r.fill(most); err != nil {
				return r.reader.Fail(r.at, err)
			}
			if len(r.records) > 0 || r.last {
				return nil
			}
		}
		chunk, err := r.reader.Next(len(r.chunk) - r.at)
		if err != nil {
			return err
		}
		r.load(chunk, r.reader.AtEnd())
	}
}

// fail returns the error of a read that stops at a record of the window.
func (r *records) fail(row int, cause error) error {
	return r.reader.Fail(int(r.records[row].start), cause)
}

func (r *records) close() { r.reader.Close() }
