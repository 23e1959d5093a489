package textfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/compress"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	// Padding is how many bytes past a chunk's end may be read; they are arbitrary.
	Padding = 128

	chunkBytes     = 512 << 10 // with what is decoded from it, it stays in cache
	maxRecordBytes = 1 << 30
)

var (
	errLongRecord = errors.New("a record is longer than 1 GiB")
	buffers       = sync.Pool{New: func() any { return new([chunkBytes + Padding]byte) }}
)

// Reader gives the text of a block in chunks of UTF-8. Its errors name the file.
type Reader struct {
	Framing *Framing

	file     store.File
	from     int64 // where in the file the block starts
	source   io.Reader
	unpacker io.Closer
	drained  bool

	pooled *[chunkBytes + Padding]byte
	buffer []byte // the chunk, and then what has been read beyond it
	chunk  int    // its length
	passed int64  // the block's text before it
}

// Open moves to the start of a block.
func (r *Reader) Open(file store.File, layout codec.Layout, block int) error {
	size, step := file.Entry().Size, layout.Blocks()[0].Bytes
	to := min(size, int64(block+1)*step)
	from, err := r.Framing.lineStart(file, int64(block)*step, to)
	if err == nil && from < to {
		to, err = r.Framing.lineStart(file, to, size)
	}
	if err != nil {
		return codec.FileError(codec.ErrRead, file.URI(), err)
	}
	return r.OpenRange(file, from, to)
}

// OpenRange moves to some bytes of a file, which start a line. A compressed file is read whole.
func (r *Reader) OpenRange(file store.File, from, to int64) error {
	r.closeUnpacker()
	if r.pooled == nil {
		r.pooled = buffers.Get().(*[chunkBytes + Padding]byte)
	}
	r.file, r.from, r.drained, r.buffer, r.chunk, r.passed = file, from, false, r.pooled[:0], 0, 0
	r.source = io.NewSectionReader(file, from, to-from)
	if packing := compress.ForFile(file.Entry().Path); packing != nil && to > from {
		// A cancel shows only at a read of the file, whose bytes may unpack to hundreds of times as many.
		unpacker, err := packing.NewReader(bufio.NewReaderSize(r.source, 32<<10))
		if err != nil {
			return codec.FileError(codec.ErrRead, file.URI(), err)
		}
		r.source, r.unpacker = unpacker, unpacker
	}
	if r.Framing.Encoding != nil {
		r.source = r.Framing.Encoding.NewDecoder().Reader(r.source)
	}
	return nil
}

// Next returns the next chunk, which starts with the last unread bytes of the one
// before and is longer than those unless [Reader.AtEnd]. It is whole lines, or whole
// characters if the framing is Whole; it is empty when nothing is left. The caller
// may change it, and has it until the next call.
func (r *Reader) Next(unread int) ([]byte, error) {
	first := r.from == 0 && r.passed == 0 && r.chunk == 0
	r.drop(r.chunk - unread)
	for r.chunk = unread; !r.drained && r.chunk <= unread; {
		if err := r.fill(); err != nil {
			return nil, codec.FileError(codec.ErrRead, r.file.URI(), err)
		}
		if first && !r.Framing.KeepMark && bytes.HasPrefix(r.buffer, []byte("\ufeff")) {
			r.drop(len("\ufeff"))
		}
		first, r.chunk = false, r.complete()
	}
	if r.Framing.Repair && !utf8.Valid(r.buffer[unread:r.chunk]) {
		repaired, _ := unicode.UTF8.NewDecoder().Bytes(r.buffer[:r.chunk]) // it replaces, and never fails
		whole := append(append(repaired, r.buffer[r.chunk:]...), make([]byte, Padding)...)
		r.buffer, r.chunk = whole[:len(whole)-Padding], len(repaired)
	}
	return r.buffer[:r.chunk], nil
}

func (r *Reader) drop(n int) {
	r.buffer, r.passed = r.buffer[:copy(r.buffer, r.buffer[n:])], r.passed+int64(n)
}

func (r *Reader) fill() error {
	held := len(r.buffer)
	if held > (cap(r.buffer)-Padding)/2 {
		if held > maxRecordBytes {
			return errLongRecord
		}
		r.buffer = append(make([]byte, 0, min(2*held, maxRecordBytes)+chunkBytes+Padding), r.buffer...)
	}
	// Not io.ReadFull, which would hide a compressed file's unexpected end.
	for room := cap(r.buffer) - Padding; len(r.buffer) < room && !r.drained; {
		n, err := r.source.Read(r.buffer[len(r.buffer):room])
		if r.buffer, r.drained = r.buffer[:len(r.buffer)+n], err == io.EOF; err != nil && !r.drained {
			return err
		}
	}
	return nil
}

// complete returns how much of the buffer makes a chunk.
func (r *Reader) complete() int {
	end := len(r.buffer)
	switch {
	case r.drained:
		return end
	case !r.Framing.Whole:
		return r.Framing.wholeLines(r.buffer)
	}
	for end--; end > len(r.buffer)-utf8.UTFMax && !utf8.RuneStart(r.buffer[end]); {
		end--
	}
	if r.buffer[end-1] == '\r' { // it stays with any \n
		end--
	}
	return end
}

// AtEnd reports whether the chunk is the block's last.
func (r *Reader) AtEnd() bool { return r.drained }

// Position returns where in the file a place in the chunk is, if the file is plain UTF-8.
func (r *Reader) Position(offset int) int64 { return r.from + r.passed + int64(offset) }

// All returns the rest of the block as one chunk, the current chunk included.
func (r *Reader) All() (text []byte, err error) {
	for text, err = r.Next(r.chunk); err == nil && !r.drained; {
		text, err = r.Next(r.chunk)
	}
	return text, err
}

// Line returns the number in the file, from 1, of the line at an offset in the
// chunk. It reads the file again up to there, so it is for errors.
func (r *Reader) Line(offset int) int64 {
	again := Reader{Framing: r.Framing}
	defer again.Close()
	count := func(from, to, limit int64) (lines int64) {
		for err := again.OpenRange(r.file, from, to); err == nil && !again.drained && again.passed+int64(again.chunk) < limit; {
			var text []byte
			text, err = again.Next(0)
			lines += r.Framing.countLines(text[:max(0, min(int64(len(text)), limit-again.passed))])
		}
		return lines
	}
	return 1 + count(0, r.from, 1<<62) + count(r.from, r.file.Entry().Size, r.passed+int64(offset))
}

// Fail returns the error of a read that cause stopped at an offset in the chunk.
// As in Spark, its condition is FAILED_READ_FILE; it names the file and the line.
func (r *Reader) Fail(offset int, cause error) *sqlerr.Error {
	err := codec.ErrRead.New("path", r.file.URI()).Because(cause)
	err.Message += fmt.Sprintf(" Line %d: %v", r.Line(offset), cause)
	return err
}

func (r *Reader) closeUnpacker() {
	if r.unpacker != nil {
		_ = r.unpacker.Close() // it was only read
		r.unpacker = nil
	}
}

// Close gives back the reader's memory. It may be opened again.
func (r *Reader) Close() {
	if r.closeUnpacker(); r.pooled != nil {
		buffers.Put(r.pooled)
		r.pooled, r.buffer = nil, nil
	}
}
