package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec/block"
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
	"snappy":       {format.Snappy, ".snappy", block.Snappy.Compress},
	"gzip":         {format.Gzip, ".gz", block.Gzip.Compress},
	"brotli":       {format.Brotli, ".br", block.Brotli.Compress},
	"lz4":          {format.Lz4, ".lz4hadoop", hadoopFramed(block.LZ4)},
	"lzo":          {format.LZO, ".lzo", hadoopFramed(block.LZO)},
	"lz4_raw":      {format.Lz4Raw, ".lz4raw", block.LZ4.Compress},
	"zstd":         {format.Zstd, ".zstd", block.Zstd.Compress},
}

// hadoopFramed writes blocks small enough for Hadoop's buffer.
func hadoopFramed(c block.Codec) func(buffer, src []byte) []byte {
	const blockBytes = 32 << 10
	return func(buffer, src []byte) []byte {
		at := 0
		for piece := range slices.Chunk(src, blockBytes) {
			n := copy(buffer[at+8:], c.Compress(buffer[at+8:], piece))
			binary.BigEndian.PutUint32(buffer[at:], uint32(len(piece)))
			binary.BigEndian.PutUint32(buffer[at+4:], uint32(n))
			at += 8 + n
		}
		return buffer[:at]
	}
}
