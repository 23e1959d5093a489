package orc

import (
	"encoding/binary"
	"io"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/block"
)

// compression is how a file's streams are stored.
type compression struct {
	codec      *block.Codec // nil if they are not in chunks
	chunkBytes int          // the most that a chunk holds
}

// codecs is by the postscript's number.
var codecs = []namedCodec{
	{"none", nil}, {"zlib", &block.Deflate}, {"snappy", &block.Snappy}, {"lzo", &block.LZO},
	{"lz4", &block.LZ4}, {"zstd", &block.Zstd}, {"brotli", &block.Brotli},
}

type namedCodec struct {
	name  string
	codec *block.Codec
}

const (
	chunkHeaderBytes  = 3
	defaultChunkBytes = 256 << 10
	maxChunkBytes     = 1<<23 - 1 // what a header can say
	readAheadBytes    = 240 << 10

	// maxBytes bounds what is held of one stream at once: a string view's offset must reach it.
	maxBytes         = 1<<31 - 1
	maxMetadataBytes = 256 << 20
)

// extent is a range of a file.
type extent struct{ offset, length int64 }

// buffer is pooled bytes, of which those before at are used up.
type buffer struct {
	data []byte
	at   int
}

func (b *buffer) len() int { return len(b.data) - b.at }

// extend drops what is used up, and returns room for n more bytes.
func (b *buffer) extend(n int) []byte {
	kept := b.len()
	if b.at > 0 {
		copy(b.data, b.data[b.at:])
	}
	b.data, b.at = block.Grown(b.data[:kept], kept+n), 0
	return b.data[kept:]
}

// stream decompresses an extent as it is read.
type stream struct {
	compression
	file          io.ReaderAt
	unread        extent
	stored, plain buffer
}

func (s *stream) open(file io.ReaderAt, c compression, e extent) {
	s.compression, s.file, s.unread = c, file, e
	s.stored.at, s.plain.at = len(s.stored.data), len(s.plain.data)
}

func (s *stream) close() {
	block.Release(s.stored.data)
	block.Release(s.plain.data)
	*s = stream{}
}

// fetch reads from the file until b holds n bytes, or the extent ends.
func (s *stream) fetch(b *buffer, n int) {
	if b.len() >= n || s.unread.length == 0 {
		return
	}
	room := b.extend(int(min(int64(max(n, readAheadBytes)-b.len()), s.unread.length)))
	if got, err := s.file.ReadAt(room, s.unread.offset); got < len(room) {
		codec.Stop(err)
	}
	s.unread = extent{s.unread.offset + int64(len(room)), s.unread.length - int64(len(room))}
}

func (s *stream) takeStored(n int) []byte {
	if s.fetch(&s.stored, n); s.stored.len() < n {
		codec.Fail("a compressed chunk is cut short")
	}
	s.stored.at += n
	return s.stored.data[s.stored.at-n : s.stored.at]
}

func (s *stream) nextChunk() {
	h := s.takeStored(chunkHeaderBytes)
	header := int(h[0]) | int(h[1])<<8 | int(h[2])<<16
	chunk := s.takeStored(header >> 1)
	if header&1 != 0 {
		copy(s.plain.extend(len(chunk)), chunk)
		return
	}
	room := s.plain.extend(min(s.chunkBytes, len(chunk)*s.codec.MaxRatio))
	n, err := s.codec.Decompress(room, chunk)
	if err != nil {
		codec.Fail("a chunk does not decompress: %w", err)
	}
	s.plain.data = s.plain.data[:len(s.plain.data)-len(room)+n]
}

// peek returns at least the next n bytes, or all that are left, until the stream's
// next call. [block.Padding] follows them.
func (s *stream) peek(n int) []byte {
	if s.plain.len() < n {
		s.fill(n)
	}
	return s.plain.data[s.plain.at:]
}

func (s *stream) fill(n int) {
	if s.codec == nil {
		s.fetch(&s.plain, n)
		return
	}
	for s.plain.len() < n && (s.stored.len() > 0 || s.unread.length > 0) {
		s.nextChunk()
	}
}

// skip passes bytes that peek returned.
func (s *stream) skip(n int) {
	if n > s.plain.len() {
		failShort()
	}
	s.plain.at += n
}

func failShort() { codec.Fail("a column has fewer values than rows") }

func (s *stream) take(n int) []byte {
	data := s.peek(n)
	s.skip(n)
	return data[:n]
}

func (s *stream) byte() byte { return s.take(1)[0] }

func (s *stream) varint() uint64 {
	x, n := binary.Uvarint(s.peek(binary.MaxVarintLen64))
	if n <= 0 {
		codec.Fail("a number is cut short or too long")
	}
	s.plain.at += n
	return x
}

// readMessage returns the whole of an extent.
func readMessage(file io.ReaderAt, c compression, e extent) message {
	var s stream
	defer s.close()
	s.open(file, c, e)
	data := s.peek(maxMetadataBytes)
	if len(data) >= maxMetadataBytes {
		codec.Fail("its metadata is over %d MiB", maxMetadataBytes>>20)
	}
	return slices.Clone(data)
}
