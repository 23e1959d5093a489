package textfile

import (
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/compress"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Printer appends the rows of a batch as UTF-8, each with its line end.
type Printer func(dst []byte, batch *vector.Batch) ([]byte, error)

// Output is what a format writes into each file.
type Output struct {
	Extension      string            // such as ".csv"
	Encoding       encoding.Encoding // nil for UTF-8
	Header, Footer []byte
	// NewPrinter returns the printer of one file.
	NewPrinter func() Printer
}

const (
	flushBytes     = 256 << 10
	valuesPerPrint = 16 << 10
	// packerBytes is about what a compressor holds.
	packerBytes = 2 << 20
)

type writer struct {
	Output
	packing *compress.Codec
}

// NewWriter returns a writer of files that are compressed as the option compression says.
func NewWriter(options codec.Options, output Output) (codec.Writer, error) {
	packing, err := compress.Named(options.Get("compression", options.Get("codec", "")))
	return &writer{output, packing}, err
}

func (w *writer) Extension() string {
	if w.packing == nil {
		return w.Output.Extension
	}
	return w.Output.Extension + w.packing.Extension
}

func (w *writer) NewEncoder(file io.Writer) codec.Encoder {
	e := &encoder{writer: w, file: file, print: w.NewPrinter(), text: append([]byte(nil), w.Header...)}
	if e.entry = writerFunc(e.pack); w.Encoding != nil {
		e.entry = transform.NewWriter(e.entry, javaEncoder(w.Encoding))
	}
	return e
}

// javaEncoder writes ? for a character that the encoding lacks, and no mark before UTF-32.
func javaEncoder(e encoding.Encoding) transform.Transformer {
	if e == utf32.UTF32(utf32.BigEndian, utf32.UseBOM) {
		e = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	}
	written := map[rune]rune{}
	return transform.Chain(runes.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		if written[r] == 0 {
			written[r] = r
			if _, err := e.NewEncoder().String(string(r)); err != nil {
				written[r] = '?'
			}
		}
		return written[r]
	}), e.NewEncoder())
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// encoder passes text through the encoding and the compressor to the file.
type encoder struct {
	*writer
	print   Printer
	part    vector.Batch
	text    []byte
	entry   io.Writer
	packer  io.WriteCloser // nil until it is needed
	file    io.Writer
	started bool
}

func (e *encoder) Write(batch *vector.Batch) (err error) {
	// Wide rows go a few at a time, so that their text stays in the cache.
	step := max(64, valuesPerPrint/max(1, len(batch.Columns))&^63)
	for from := 0; from < batch.Len && err == nil; from += step {
		e.part.Slice(batch, from, min(step, batch.Len-from))
		if e.text, err = e.print(e.text, &e.part); err == nil && len(e.text) >= flushBytes {
			err = e.drain()
		}
	}
	return err
}

func (e *encoder) drain() (err error) {
	if len(e.text) > 0 {
		_, err = e.entry.Write(e.text)
	}
	e.text = e.text[:0]
	return err
}

func (e *encoder) pack(p []byte) (n int, err error) {
	if e.started = true; e.packing == nil {
		return e.file.Write(p)
	}
	if e.packer == nil {
		if e.packer, err = e.packing.NewWriter(e.file); err != nil {
			return 0, err
		}
	}
	return e.packer.Write(p)
}

func (e *encoder) Buffered() int64 {
	if e.packer != nil {
		return int64(cap(e.text)) + packerBytes
	}
	return int64(cap(e.text))
}

// Flush ends the compressed stream, to free its memory; another may follow it.
func (e *encoder) Flush() error {
	err := e.drain()
	if e.packer != nil {
		err = errors.Join(err, e.packer.Close())
	}
	e.text, e.packer = nil, nil
	return err
}

func (e *encoder) Close() error {
	e.text = append(e.text, e.Footer...)
	err := e.drain()
	if encoded, ok := e.entry.(io.Closer); ok && err == nil {
		err = encoded.Close()
	}
	if !e.started && err == nil { // the file must exist
		if _, err = e.file.Write(nil); err == nil {
			_, err = e.pack(nil)
		}
	}
	return errors.Join(err, e.Flush())
}
