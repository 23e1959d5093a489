package compress

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// blockCodec is a codec in Hadoop's framing, whose sizes are big-endian:
//
//	block = plain size | (packed size | packed bytes)...
type blockCodec struct {
	pack   func(scratch, plain []byte) ([]byte, error)
	unpack func(plain, packed []byte) (int, error)
}

const (
	writtenBlockBytes = 128 << 10 // Hadoop's reader has room for 256 KiB, packed or plain
	maxBlockBytes     = 64 << 20
)

var errFraming = errors.New("the bytes are not in Hadoop's block format")

var snappyBlocks = blockCodec{
	func(scratch, plain []byte) ([]byte, error) { return snappy.Encode(scratch, plain), nil },
	func(plain, packed []byte) (int, error) {
		if n, err := snappy.DecodedLen(packed); err != nil || n > len(plain) {
			return 0, errFraming
		}
		plain, err := snappy.Decode(plain, packed)
		return len(plain), err
	},
}

var lz4Blocks = blockCodec{
	func(scratch, plain []byte) ([]byte, error) {
		n, err := lz4.CompressBlock(plain, scratch, nil)
		return scratch[:n], err
	},
	func(plain, packed []byte) (int, error) { return lz4.UncompressBlock(packed, plain) },
}

type blockReader struct {
	blockCodec
	source                io.Reader
	plain, packed, unread []byte
}

func (c blockCodec) newReader(r io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(&blockReader{blockCodec: c, source: r}), nil
}

func (r *blockReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if err := r.sized(&r.plain); err != nil {
			return 0, err
		}
		if err := r.fill(); err == io.EOF {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
		r.unread = r.plain
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *blockReader) fill() error {
	for rest := r.plain; len(rest) > 0; {
		if err := r.sized(&r.packed); err != nil {
			return err
		}
		if _, err := io.ReadFull(r.source, r.packed); err != nil {
			return err
		}
		n, err := r.unpack(rest, r.packed)
		if err != nil {
			return err
		}
		rest = rest[n:]
	}
	return nil
}

// sized reads a size, and gives it to buffer.
func (r *blockReader) sized(buffer *[]byte) error {
	var size uint32
	if err := binary.Read(r.source, binary.BigEndian, &size); err != nil {
		return err
	}
	if size > maxBlockBytes {
		return fmt.Errorf("%w, or a block is over the limit of %d MiB", errFraming, maxBlockBytes>>20)
	}
	*buffer = slices.Grow((*buffer)[:0], int(size))[:size]
	return nil
}

type blockWriter struct {
	blockCodec
	sink    io.Writer
	scratch []byte
}

func (c blockCodec) newWriter(w io.Writer) (io.WriteCloser, error) {
	return &blockWriter{c, w, make([]byte, 8+2*writtenBlockBytes)}, nil
}

func (w *blockWriter) Write(p []byte) (int, error) {
	for plain := range slices.Chunk(p, writtenBlockBytes) {
		packed, err := w.pack(w.scratch[8:], plain)
		if err != nil {
			return 0, err
		}
		block := binary.BigEndian.AppendUint32(w.scratch[:0], uint32(len(plain)))
		block = binary.BigEndian.AppendUint32(block, uint32(len(packed)))
		if _, err := w.sink.Write(append(block, packed...)); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (w *blockWriter) Close() error { return nil }
