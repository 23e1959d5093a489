package parquet

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// Row groups are smaller than Spark's, so that one file can be read in parallel.
	rowGroupRows  = 256 << 10
	rowGroupBytes = 64 << 20

	ownWriter = "firesteel"
)

// writer is what all the files of one write share.
type writer struct {
	compressor compressor
	blockBytes int64
	keyValues  []format.KeyValue
	elements   []schemaElement
	columns    []*shredding
	leaves     []*leafPlan
}

// NewWriter implements [codec.Format].
func (f *Format) NewWriter(schema types.Schema) (codec.Writer, error) {
	name := f.options.Get("compression", f.options.Get("parquet.compression", "snappy"))
	w := &writer{compressor: compressors[strings.ToLower(name)]}
	if w.compressor.compress == nil {
		return nil, codec.ErrCodec.New("codecName", name, "availableCodecs", "brotli, uncompressed, lzo, snappy, lz4_raw, none, zstd, lz4, gzip")
	}
	w.keyValues = []format.KeyValue{{Key: rebase.VersionKey, Value: rebase.Version}, {Key: sparkSchemaKey, Value: types.Struct(schema...).JSON()}}
	if err := attempt(func() {
		w.blockBytes = int64(f.positive("parquet.block.size", rowGroupBytes))
		newSchemaPlanner(w, f).plan(schema)
	}); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *writer) Extension() string { return w.compressor.extension + ".parquet" }

// encoder writes one file.
type encoder struct {
	*writer
	out     io.Writer
	pending []byte // pooled; gathers small pieces into one write
	offset  int64

	rows   int // in the row group being built
	chunks []chunkWriter
	arena  arena

	metadata fileMetadata
	indexes  []pageIndexes // by row group, then leaf
}

// fileMetadata is [format.FileMetaData] with our own schema elements.
type fileMetadata struct {
	Version      int32                `thrift:"1,required"`
	Schema       []schemaElement      `thrift:"2,required"`
	NumRows      int64                `thrift:"3,required"`
	RowGroups    []format.RowGroup    `thrift:"4,required"`
	KeyValues    []format.KeyValue    `thrift:"5,optional"`
	CreatedBy    string               `thrift:"6,optional"`
	ColumnOrders []format.ColumnOrder `thrift:"7,optional"`
}

func (w *writer) NewEncoder(out io.Writer) codec.Encoder {
	e := &encoder{writer: w, out: out, chunks: make([]chunkWriter, len(w.leaves))}
	for i, leaf := range w.leaves {
		e.chunks[i].leaf, e.chunks[i].file = leaf, e
	}
	return e
}

func (e *encoder) Write(batch *vector.Batch) error {
	return attempt(func() {
		s := shredders.Get().(*shredder)
		defer shredders.Put(s)
		for from := 0; from < batch.Len; from += vector.BatchRows {
			s.batch.Slice(batch, from, min(vector.BatchRows, batch.Len-from))
			for i, column := range e.columns {
				s.column(column, s.batch.Columns[i], e.chunks)
			}
			if e.rows += s.batch.Len; e.rows >= rowGroupRows || e.size() >= e.blockBytes {
				e.endRowGroup()
			}
		}
	})
}

// size returns about what the row group would take in the file.
func (e *encoder) size() (size int64) {
	for i := range e.chunks {
		size += e.chunks[i].size()
	}
	return size
}

func (e *encoder) Buffered() int64 {
	size := int64(e.arena.size)
	for i := range e.chunks {
		size += e.chunks[i].allocated()
	}
	return size
}

func (e *encoder) Flush() error {
	err := attempt(e.endRowGroup)
	for i := range e.chunks {
		e.chunks[i] = chunkWriter{leaf: e.leaves[i], file: e, plainGroups: e.chunks[i].plainGroups}
	}
	return err
}

// put adds bytes to the file, which has them all after the next drain.
func (e *encoder) put(pieces ...[]byte) {
	const gatheredBytes, largeBytes = 128 << 10, 32 << 10
	for _, piece := range pieces {
		if e.offset += int64(len(piece)); len(piece) >= largeBytes || len(e.pending) >= gatheredBytes {
			e.drain()
			e.write(piece)
		} else {
			e.pending = grown(e.pending, len(e.pending)+len(piece))
			copy(e.pending[len(e.pending)-len(piece):], piece)
		}
	}
}

func (e *encoder) drain() {
	if len(e.pending) > 0 {
		e.write(e.pending)
	}
	release(e.pending)
	e.pending = nil
}

func (e *encoder) write(data []byte) {
	if _, err := e.out.Write(data); err != nil {
		stop(err)
	}
}

func (e *encoder) begin() {
	if e.offset == 0 {
		e.put([]byte(magic))
	}
}

func (e *encoder) endRowGroup() {
	if e.rows == 0 {
		return
	}
	s := shredders.Get().(*shredder)
	defer shredders.Put(s)
	e.begin()
	group := format.RowGroup{NumRows: int64(e.rows), FileOffset: e.offset, Ordinal: int16(len(e.metadata.RowGroups))}
	for i := range e.chunks {
		column, indexes := e.chunks[i].finish(s)
		group.Columns, e.indexes = append(group.Columns, format.ColumnChunk{MetaData: column}), append(e.indexes, indexes)
		group.TotalByteSize += column.TotalUncompressedSize
		group.TotalCompressedSize += column.TotalCompressedSize
	}
	for i := range e.chunks {
		e.chunks[i].putBloomFilter(&group.Columns[i].MetaData)
	}
	e.drain()
	e.arena.release()
	e.metadata.RowGroups = append(e.metadata.RowGroups, group)
	e.metadata.NumRows, e.rows = e.metadata.NumRows+group.NumRows, 0
}

// putPageIndexes puts all of one kind together, so that a reader can fetch them at once.
func (e *encoder) putPageIndexes() {
	chunk := func(i int) *format.ColumnChunk {
		return &e.metadata.RowGroups[i/len(e.leaves)].Columns[i%len(e.leaves)]
	}
	for i, indexes := range e.indexes {
		if indexes.column != nil {
			chunk(i).ColumnIndexOffset, chunk(i).ColumnIndexLength = e.offset, int32(len(indexes.column))
			e.put(indexes.column)
		}
	}
	for i, indexes := range e.indexes {
		chunk(i).OffsetIndexOffset, chunk(i).OffsetIndexLength = e.offset, int32(len(indexes.offsets))
		e.put(indexes.offsets)
	}
}

func (e *encoder) Close() error {
	return attempt(func() {
		e.endRowGroup()
		e.begin()
		e.putPageIndexes()
		m := &e.metadata
		m.Version, m.Schema, m.KeyValues, m.CreatedBy = 1, e.elements, e.keyValues, ownWriter+" version 1.0.0 (build parquet)"
		m.ColumnOrders = slices.Repeat([]format.ColumnOrder{{Value: &format.TypeDefinedOrder{}}}, len(e.leaves))
		footer := marshal(m)
		e.put(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), []byte(magic))
		e.drain()
	})
}

func marshal(value any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	if err != nil {
		stop(err)
	}
	return data
}
