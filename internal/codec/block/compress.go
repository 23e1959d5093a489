package block

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

// Bound returns the size of a buffer that holds n bytes after any compression.
func Bound(n int) int { return n + n/5 + 64 }

// compressSnappy matches within 64 KiB, as the reference encoder does. Further
// matches take a kind of tag that decoders treat as rare.
func compressSnappy(buffer, src []byte) []byte {
	at := binary.PutUvarint(buffer, uint64(len(src)))
	for block := range slices.Chunk(src, 64<<10) {
		encoded := s2.EncodeSnappy(buffer[at:], block)
		_, header := binary.Uvarint(encoded)
		at += copy(buffer[at:], encoded[header:])
	}
	return buffer[:at]
}

var zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithZeroFrames(true), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false))
})

func compressZstd(buffer, src []byte) []byte {
	encoder, err := zstdEncoder()
	if err != nil {
		codec.Stop(err)
	}
	return encoder.EncodeAll(src, buffer[:0])
}

type streamCompressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	compressGzip    = streamed(func() any { return gzip.NewWriter(nil) })
	compressDeflate = streamed(func() any {
		writer, _ := flate.NewWriter(nil, flate.DefaultCompression) // only the level can be wrong
		return writer
	})
	compressBrotli = streamed(func() any { return brotli.NewWriterLevel(nil, 1) })
)

func streamed(newStream func() any) func(buffer, src []byte) []byte {
	streams := &sync.Pool{New: newStream}
	return func(buffer, src []byte) []byte {
		stream, out := streams.Get().(streamCompressor), bytes.NewBuffer(buffer[:0])
		defer streams.Put(stream)
		stream.Reset(out)
		_, err := stream.Write(src)
		if err := errors.Join(err, stream.Close()); err != nil {
			codec.Stop(err)
		}
		return out.Bytes()
	}
}

func compressLZ4(buffer, src []byte) []byte {
	n, err := lz4.CompressBlock(src, buffer, nil)
	if err != nil {
		codec.Stop(err)
	}
	return buffer[:n]
}
