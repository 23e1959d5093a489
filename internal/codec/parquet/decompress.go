package parquet

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec/block"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// decompressor fills dst, which has [padding], exactly.
type decompressor struct {
	maxRatio   int // the most that the format can expand
	decompress func(dst, src []byte) error
}

var decompressors = map[format.CompressionCodec]decompressor{
	format.Uncompressed: {1, func(dst, src []byte) error { return filled(dst, copy(dst, src), nil) }},
	format.Snappy:       exactly(block.Snappy),
	format.Gzip:         exactly(block.Gzip),
	format.Brotli:       exactly(block.Brotli),
	format.Lz4:          framedOrBare(block.LZ4),
	format.LZO:          framedOrBare(block.LZO),
	format.Zstd:         exactly(block.Zstd),
	format.Lz4Raw:       exactly(block.LZ4),
}

// decompress returns a pooled buffer of size bytes: the first kept of src as they
// are, and then the rest decompressed.
func decompress(codec format.CompressionCodec, src []byte, kept, size int) []byte {
	d, ok := decompressors[codec]
	if !ok {
		stop(sqlerr.NotImplemented("the Parquet compression codec %v", codec))
	}
	if kept > min(len(src), size) || size > len(src)*d.maxRatio {
		fail("a page of %d bytes claims to hold %d", len(src), size)
	}
	dst := newBuffer(size)
	copy(dst, src[:kept])
	if size > kept {
		if err := d.decompress(dst[kept:], src[kept:]); err != nil {
			fail("a page does not decompress: %w", err)
		}
	}
	return dst
}

var errPageSize = errors.New("its size is not the one in its header")

func filled(dst []byte, n int, err error) error {
	if err == nil && n != len(dst) {
		return errPageSize
	}
	return err
}

// exactly fails unless a page fills its buffer.
func exactly(c block.Codec) decompressor {
	return decompressor{c.MaxRatio, func(dst, src []byte) error {
		n, err := c.Decompress(dst, src)
		return filled(dst, n, err)
	}}
}

// framedOrBare reads a codec that some writers took to mean Hadoop's framing, and
// others a bare block.
func framedOrBare(c block.Codec) decompressor {
	return decompressor{c.MaxRatio, func(dst, src []byte) error { return unframe(c, dst, src) }}
}

func unframe(c block.Codec, dst, src []byte) error {
	out, in := dst, src
	for pending := 0; len(in) >= 8; {
		if pending <= 0 {
			pending, in = int(binary.BigEndian.Uint32(in)), in[4:]
		}
		size := int(binary.BigEndian.Uint32(in))
		if in = in[4:]; size > len(in) {
			break
		}
		n, err := c.Decompress(out, in[:size])
		if err != nil {
			break
		}
		if out, in, pending = out[n:], in[size:], pending-n; len(out) == 0 && pending == 0 {
			return nil
		}
	}
	return exactly(c).decompress(dst, src)
}
