package avro

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	magic     = "Obj\x01"
	syncBytes = 16
	schemaKey = "avro.schema"
	codecKey  = "avro.codec"
)

// stream reads a file's framing, from a position to its end.
type stream struct {
	reader  *bufio.Reader
	at, end int64
}

func (s *stream) open(file store.File, at int64, bufferBytes int) {
	s.at, s.end = at, file.Entry().Size
	if size := max(2*syncBytes, int(min(s.end-at, int64(bufferBytes)))); s.reader == nil || s.reader.Size() < size {
		s.reader = bufio.NewReaderSize(nil, size)
	}
	s.reader.Reset(io.NewSectionReader(file, at, s.end-at))
}

func (s *stream) peek(n int) []byte {
	data, err := s.reader.Peek(n)
	if err != nil && (!errors.Is(err, io.EOF) || s.at+int64(len(data)) < s.end) {
		codec.Stop(err)
	}
	return data
}

func (s *stream) discard(n int) { s.at += int64(must(s.reader.Discard(n))) }

func (s *stream) long() int64 {
	c := cursor{data: s.peek(binary.MaxVarintLen64)}
	x := c.long()
	s.discard(c.at)
	return x
}

func (s *stream) read(buffer []byte, n int64) []byte {
	checkSize(uint64(n), int(s.end-s.at))
	buffer = hot.Sized(buffer, int(n))
	s.at += int64(must(io.ReadFull(s.reader, buffer)))
	return buffer
}

// pass goes past the first marker that starts before limit, if there is one.
func (s *stream) pass(marker []byte, limit int64) bool {
	for s.at < limit && s.at+syncBytes <= s.end {
		data := s.peek(s.reader.Size())
		if i := bytes.Index(data, marker); i >= 0 {
			s.discard(i + syncBytes)
			return s.at-syncBytes < limit
		}
		s.discard(len(data) - syncBytes + 1)
	}
	return false
}

// layout is a file as ranges of bytes. Each owns the blocks that follow the sync
// markers that start in it.
type layout struct {
	format      *Format
	uri         string
	schemaText  string
	schema      *node // nil for a file that is ignored
	compression compression
	calendar    rebase.Calendar
	marker      []byte
	start       int64 // of the header's marker
	ranges      []codec.Block
}

// Inspect reads the header, and estimates the rows from the first block.
func (f *Format) Inspect(file store.File) (codec.Layout, error) {
	l := &layout{format: f, uri: file.URI()}
	if !f.anyExtension && !strings.HasSuffix(file.Entry().Path, ".avro") {
		return l, nil
	}
	err := codec.Attempt(func() {
		var s stream
		s.open(file, 0, 16<<10)
		l.readHeader(&s)
		if s.at == s.end {
			return
		}
		count, size := s.long(), s.long()
		rowsPerByte := float64(min(max(1, count), math.MaxInt32)) / (float64(max(0, size)) + syncBytes)
		step := f.splitBytes
		if codec.IsStreamed(file) {
			step = s.end
		}
		for from := l.start; from < s.end; from += step {
			n := min(step, s.end-from)
			l.ranges = append(l.ranges, codec.Block{Rows: max(1, int64(float64(n)*rowsPerByte)), Bytes: n})
		}
	})
	return l, codec.Labelled(err, codec.ErrRead, l.uri)
}

func (l *layout) readHeader(s *stream) {
	if string(s.peek(len(magic))) != magic {
		codec.Fail("it is not an Avro data file")
	}
	s.discard(len(magic))
	metadata := map[string]string{}
	for n := s.long(); n != 0; n = s.long() {
		if n < 0 {
			n = -n
			s.long()
		}
		for range n {
			key := string(s.read(nil, s.long()))
			metadata[key] = string(s.read(nil, s.long()))
		}
	}
	l.start = s.at
	l.marker = s.read(nil, syncBytes)
	l.schemaText, l.schema = metadata[schemaKey], parseSchema(metadata[schemaKey])
	l.calendar = l.format.calendar.OfFile(metadata, "3.0.0", rebase.LegacyKey)
	var known bool
	if l.compression, known = compressions[cmp.Or(metadata[codecKey], uncompressed)]; !known {
		codec.Fail("its codec, %q, is unknown", metadata[codecKey])
	}
}

func (l *layout) Schema() (schema types.Schema, err error) {
	if l.schema == nil {
		return nil, nil
	}
	err = withSchema(func() {
		t, _ := l.format.walk().sqlType(cmp.Or(l.format.given, l.schema))
		if t.Kind != types.KindStruct {
			codec.Fail("%s holds values of type %s, and not records", l.uri, t.SQL())
		}
		schema = append(types.Schema{}, t.Fields...)
	})
	return schema, err
}

func (l *layout) Blocks() []codec.Block { return l.ranges }

func (l *layout) Bounds(types.Field) []source.ColumnStatistics {
	return make([]source.ColumnStatistics, len(l.ranges))
}

func (l *layout) Distinct(store.File, types.Field, int) int64 { return 0 }
