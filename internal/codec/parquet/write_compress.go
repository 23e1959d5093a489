package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// compressor may use buffer, which is a fifth longer than src, for its result.
type compressor struct {
	codec     format.CompressionCodec
	extension string
	compress  func(buffer, src []byte) []byte
}

var uncompressed = compressor{format.Uncompressed, "", func(_, src []byte) []byte { return src }}

// compressors is by the value of the option compression.
var compressors = map[string]compressor{
	"none":         uncompressed,
	"uncompressed": uncompressed,
	"snappy":       {format.Snappy, ".snappy", compressSnappy},
	"gzip":         {format.Gzip, ".gz", compressGzip},
	"brotli":       {format.Brotli, ".br", compressBrotli},
	"lz4":          {format.Lz4, ".lz4hadoop", compressHadoopLZ4},
	"lz4_raw":      {format.Lz4Raw, ".lz4raw", compressLZ4},
	"zstd":         {format.Zstd, ".zstd", compressZstd},
}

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
	return zstd.NewWriter(nil, zstd.WithZeroFrames(true))
})

func compressZstd(buffer, src []byte) []byte {
	encoder, err := zstdEncoder()
	if err != nil {
		stop(err)
	}
	return encoder.EncodeAll(src, buffer[:0])
}

type streamCompressor interface {
	io.WriteCloser
	Reset(io.Writer)
}

var (
	compressGzip   = streamed(func() any { return gzip.NewWriter(nil) })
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
			stop(err)
		}
		return out.Bytes()
	}
}

func compressLZ4(buffer, src []byte) []byte {
	n, err := lz4.CompressBlock(src, buffer, nil)
	if err != nil {
		stop(err)
	}
	return buffer[:n]
}

// compressHadoopLZ4 writes blocks small enough for Hadoop's buffer.
func compressHadoopLZ4(buffer, src []byte) []byte {
	const blockBytes = 32 << 10
	at := 0
	for block := range slices.Chunk(src, blockBytes) {
		n := len(compressLZ4(buffer[at+8:], block))
		binary.BigEndian.PutUint32(buffer[at:], uint32(len(block)))
		binary.BigEndian.PutUint32(buffer[at+4:], uint32(n))
		at += 8 + n
	}
	return buffer[:at]
}
