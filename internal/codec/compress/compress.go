// Package compress reads and writes whole files in the codecs that Hadoop picks
// by a file's name.
package compress

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"strings"

	bzip2writer "github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

// Codec is one way to compress a file. Streams of it may follow one another in
// a file, and read as one.
type Codec struct {
	Extension string
	name      string
	class     string // Hadoop's, which Spark takes as a name too
	NewReader func(io.Reader) (io.ReadCloser, error)
	NewWriter func(io.Writer) (io.WriteCloser, error)
}

var codecs = []Codec{
	{".gz", "gzip", "GzipCodec",
		func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }},
	{".zst", "zstd", "ZStandardCodec", newZstdReader,
		func(w io.Writer) (io.WriteCloser, error) {
			return zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
		}},
	{".bz2", "bzip2", "BZip2Codec",
		func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(bzip2.NewReader(r)), nil },
		func(w io.Writer) (io.WriteCloser, error) { return bzip2writer.NewWriter(w, nil) }},
	{".deflate", "deflate", "DeflateCodec", newDeflateReader,
		func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }},
	{".snappy", "snappy", "SnappyCodec", snappyBlocks.newReader, snappyBlocks.newWriter},
	{".lz4", "lz4", "Lz4Codec", lz4Blocks.newReader, lz4Blocks.newWriter},
}

// ForFile returns the codec that a file's name ends in, or nil.
func ForFile(path string) *Codec {
	if strings.HasSuffix(path, ".gzip") || strings.HasSuffix(path, ".zstd") {
		codec, _ := Named(path[len(path)-4:])
		return codec
	}
	for i := range codecs {
		if strings.HasSuffix(path, codecs[i].Extension) {
			return &codecs[i]
		}
	}
	return nil
}

// Named returns the codec that the option compression names; nil for none.
func Named(name string) (*Codec, error) {
	if name == "" || strings.EqualFold(name, "none") || strings.EqualFold(name, "uncompressed") {
		return nil, nil
	}
	available := "none, uncompressed"
	for i := range codecs {
		c := &codecs[i]
		if strings.EqualFold(name, c.name) || name == "org.apache.hadoop.io.compress."+c.class {
			return c, nil
		}
		available += ", " + c.name
	}
	return nil, codec.ErrCodec.New("codecName", name, "availableCodecs", available)
}

// maxWindowBytes is the history that a Zstandard file may ask for, as in the zstd command.
const maxWindowBytes = 128 << 20

type zstdReader struct{ io.ReadCloser }

func (r zstdReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded) {
		err = fmt.Errorf("%w: the limit is %d MiB", err, maxWindowBytes>>20)
	}
	return n, err
}

func newZstdReader(r io.Reader) (io.ReadCloser, error) {
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindowBytes))
	if err != nil {
		return nil, err
	}
	return zstdReader{decoder.IOReadCloser()}, nil
}

// deflateReader reads one zlib stream after another.
type deflateReader struct {
	io.ReadCloser
	source *bufio.Reader
}

func newDeflateReader(r io.Reader) (io.ReadCloser, error) {
	source := bufio.NewReader(r)
	stream, err := zlib.NewReader(source)
	return &deflateReader{stream, source}, err
}

func (r *deflateReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if err == io.EOF {
		if _, err = r.source.Peek(1); err == nil {
			err = r.ReadCloser.(zlib.Resetter).Reset(r.source, nil)
		}
	}
	return n, err
}
