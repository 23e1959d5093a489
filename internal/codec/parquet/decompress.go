package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// decompressor fills dst, which has [padding], exactly.
type decompressor struct {
	maxRatio   int // the most that the format can expand
	decompress func(dst, src []byte) error
}

var decompressors = map[format.CompressionCodec]decompressor{
	format.Uncompressed: {1, func(dst, src []byte) error { return filled(dst, copy(dst, src), nil) }},
	format.Snappy:       {32, decompressSnappy},
	format.Gzip:         {1100, decompressGzip},
	format.Brotli:       {1 << 24, decompressBrotli},
	format.Lz4:          {256, decompressHadoopLZ4},
	format.Zstd:         {1 << 15, decompressZstd},
	format.Lz4Raw:       {256, decompressLZ4},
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

func decompressSnappy(dst, src []byte) error {
	size, n := binary.Uvarint(src)
	if n <= 0 || size != uint64(len(dst)) {
		return errPageSize
	}
	if simd.Unsnappy(dst, src[n:]) {
		return nil
	}
	_, err := snappy.Decode(dst, src)
	return err
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

func decompressZstd(dst, src []byte) error {
	decoder, err := zstdDecoder()
	if err != nil {
		return err
	}
	out, err := decoder.DecodeAll(src, dst[:0])
	if len(out) > 0 && &out[0] != &dst[0] {
		copy(dst, out)
	}
	return filled(dst, len(out), err)
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func decompressGzip(dst, src []byte) error {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return err
	}
	return readExactly(dst, reader)
}

func decompressBrotli(dst, src []byte) error {
	return readExactly(dst, brotli.NewReader(bytes.NewReader(src)))
}

// readExactly reads to the stream's end, which is where its checksum is tested.
func readExactly(dst []byte, stream io.Reader) error {
	if _, err := io.ReadFull(stream, dst); err != nil {
		return err
	}
	extra, err := io.Copy(io.Discard, io.LimitReader(stream, 1))
	return filled(dst, len(dst)+int(extra), err)
}

func decompressLZ4(dst, src []byte) error {
	n, err := lz4.UncompressBlock(src, dst)
	return filled(dst, n, err)
}

// decompressHadoopLZ4 reads the codec LZ4, which some writers took to mean
// Hadoop's framing and others a bare block.
func decompressHadoopLZ4(dst, src []byte) error {
	out, in := dst, src
	for pending := 0; len(in) >= 8; {
		if pending <= 0 {
			pending, in = int(binary.BigEndian.Uint32(in)), in[4:]
		}
		size := int(binary.BigEndian.Uint32(in))
		if in = in[4:]; size > len(in) {
			break
		}
		n, err := lz4.UncompressBlock(in[:size], out)
		if err != nil {
			break
		}
		if out, in, pending = out[n:], in[size:], pending-n; len(out) == 0 && pending == 0 {
			return nil
		}
	}
	return decompressLZ4(dst, src)
}
