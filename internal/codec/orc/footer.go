package orc

import (
	"bytes"
	"io"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	magic = "ORC"

	tailGuessBytes = 16 << 10

	hybridCalendar, gregorianCalendar = 1, 2
)

// footer is what the end of a file says.
type footer struct {
	format *Format
	uri    string
	compression

	root    *node
	columns int
	stripes []stripeLocation
	blocks  []codec.Block

	statistics            [][]message // by stripe and column; nil if there are none
	writer, writerVersion int64
	gregorian             bool
	decimal64             bool // short decimals are runs of integers, as in the draft of version 2
}

type stripeLocation struct{ streams, footer extent }

// tailReader serves a file's last bytes from one read.
type tailReader struct {
	io.ReaderAt
	tail  []byte
	start int64
}

func (r tailReader) ReadAt(dst []byte, offset int64) (int, error) {
	if offset < r.start {
		return r.ReaderAt.ReadAt(dst, offset)
	}
	return bytes.NewReader(r.tail).ReadAt(dst, offset-r.start)
}

// Inspect implements [codec.Format].
func (f *Format) Inspect(file store.File) (codec.Layout, error) {
	layout := &footer{format: f, uri: file.URI(), root: &node{kind: kindStruct}}
	if size := file.Entry().Size; size > 0 { // Hive leaves empty files for empty buckets
		if err := codec.Attempt(func() { layout.read(file, size) }); err != nil {
			return nil, codec.Labelled(err, codec.ErrFooter, layout.uri)
		}
	}
	return layout, nil
}

func (f *footer) read(file io.ReaderAt, size int64) {
	start := max(0, size-tailGuessBytes)
	tail := readMessage(file, compression{}, extent{start, size - start})
	file = tailReader{file, tail, start}
	scriptStart := len(tail) - 1 - int(tail[len(tail)-1])
	if scriptStart < len(magic) {
		codec.Fail("it is not an ORC file")
	}
	script := tail[scriptStart : len(tail)-1]
	// The first writers put the magic only at the start.
	if !bytes.HasSuffix(script, []byte(magic)) && string(readMessage(file, compression{}, extent{0, int64(len(magic))})) != magic {
		codec.Fail("it is not an ORC file")
	}
	f.readPostscript(script)

	footerBytes, statisticsBytes := script.int(scriptFooterLength, 0), script.int(scriptStatisticsLength, 0)
	footerStart := start + int64(scriptStart) - footerBytes
	contentEnd := footerStart - statisticsBytes
	if contentEnd < 0 {
		codec.Fail("its footer claims to be longer than the file")
	}
	m := readMessage(file, f.compression, extent{footerStart, footerBytes})
	f.writer = m.int(footerWriter, javaWriter)
	calendar, named := m.find(footerCalendar)
	f.gregorian = calendar.number == gregorianCalendar || !named && f.format.assumeGregorian
	f.root = f.readType(m.messages(footerTypes), 0)
	if f.root.kind == kindStruct && len(f.root.children) == 0 {
		return
	}
	f.readStripes(m.messages(footerStripes), contentEnd)
	for _, stripe := range readMessage(file, f.compression, extent{contentEnd, statisticsBytes}).messages(statisticsStripes) {
		f.statistics = append(f.statistics, stripe.messages(statisticsColumns))
	}
}

func (f *footer) readPostscript(script message) {
	version := script.list(scriptVersion)
	f.decimal64 = slices.Equal(version, []uint64{1, 9999})
	if len(version) > 0 && version[0] > 0 && !f.decimal64 {
		codec.Fail("it has the later format version %v", version)
	}
	kind, chunkBytes := script.int(scriptCompression, 0), script.int(scriptChunkSize, defaultChunkBytes)
	if kind >= int64(len(codecs)) {
		codec.Fail("it has the unknown compression %d", kind)
	}
	if kind > 0 && chunkBytes > maxChunkBytes+1 {
		codec.Fail("it claims chunks of %d bytes", chunkBytes)
	}
	f.compression = compression{codecs[kind].codec, int(chunkBytes)}
	f.writerVersion = script.int(scriptWriterVersion, 0)
}

func (f *footer) readStripes(stripes []message, contentEnd int64) {
	for _, m := range stripes {
		streams := extent{m.int(stripeOffset, 0), m.int(stripeIndexLength, 0) + m.int(stripeDataLength, 0)}
		own := extent{streams.offset + streams.length, m.int(stripeFooterLength, 0)}
		if own.offset+own.length > contentEnd {
			codec.Fail("a stripe ends outside the file")
		}
		f.stripes = append(f.stripes, stripeLocation{streams, own})
		f.blocks = append(f.blocks, codec.Block{Rows: m.int(stripeRows, 0), Bytes: streams.length + own.length})
	}
}

func (f *footer) Blocks() []codec.Block { return f.blocks }

// streamKind is a stream's job in its column.
type streamKind int

const (
	presentStream streamKind = iota
	dataStream
	lengthStream
	dictionaryStream
	_
	secondaryStream
	streamKinds // those from here on are indexes
)

// The bits of a column's encoding.
const dictionaryEncoding, version2Encoding = 1, 2

// stripe is a stripe's footer.
type stripe struct {
	file io.ReaderAt
	compression
	streams   [][streamKinds]extent // by column; empty for one that is left out
	encodings []message
	zone      string
}

func (f *footer) readStripe(file io.ReaderAt, index int) *stripe {
	location := f.stripes[index]
	m := readMessage(file, f.compression, location.footer)
	s := &stripe{
		file: file, compression: f.compression, streams: make([][streamKinds]extent, f.columns),
		encodings: m.messages(stripeEncodings), zone: string(m.bytes(stripeZone)),
	}
	if len(s.encodings) < f.columns {
		codec.Fail("a stripe has %d of the %d columns", len(s.encodings), f.columns)
	}
	offset := location.streams.offset
	for v := range m.all(stripeStreams) {
		kind, column, length := v.bytes.int(streamKindField, 0), v.bytes.int(streamColumn, 0), v.bytes.int(streamBytes, 0)
		if kind < int64(streamKinds) && column < int64(f.columns) {
			s.streams[column][kind] = extent{offset, length}
		}
		if offset += length; offset > location.footer.offset {
			codec.Fail("a stream ends outside its stripe")
		}
	}
	return s
}

func (s *stripe) encoding(column int) int64 {
	kind := s.encodings[column].int(encodingKind, 0)
	if kind > dictionaryEncoding|version2Encoding {
		codec.Fail("a column has the unknown encoding %d", kind)
	}
	return kind
}

func (s *stripe) open(dst *stream, column int, kind streamKind) {
	dst.open(s.file, s.compression, s.streams[column][kind])
}

func (s *stripe) openBits(dst *bitRuns, column int, kind streamKind) {
	s.open(&dst.stream, column, kind)
	dst.left, dst.unused = 0, 0
}

func (s *stripe) openIntegers(dst *integerRuns, column int, kind streamKind, signed bool) {
	s.open(&dst.stream, column, kind)
	dst.signed, dst.version2, dst.pending = signed, s.encoding(column)&version2Encoding != 0, nil
}
