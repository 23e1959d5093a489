package parquet

import (
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// Row groups are smaller than Spark's, so that one file can be read in parallel.
	rowGroupRows  = 256 << 10
	rowGroupBytes = 64 << 20

	// sparkVersion tells Spark that the dates are Gregorian, whatever its settings.
	sparkVersion = "4.1.0"
)

var errCodec = sqlerr.Define("CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION", "56038", sqlerr.IllegalArgument,
	"The codec <codecName> is not available. Available codecs are <availableCodecs>.")

// writer is what all the files of one write share.
type writer struct {
	compressor compressor
	blockBytes int64
	sparkJSON  string
	elements   []format.SchemaElement
	columns    []*shredding
	leaves     []*leafPlan
}

// NewWriter implements [codec.Format].
func (f *Format) NewWriter(schema types.Schema) (codec.Writer, error) {
	name := f.options.Get("compression", f.options.Get("parquet.compression", "snappy"))
	w := &writer{compressor: compressors[strings.ToLower(name)], sparkJSON: types.Struct(schema...).JSON()}
	if strings.EqualFold(name, "lzo") {
		return nil, sqlerr.NotImplemented("the Parquet compression codec LZO")
	} else if w.compressor.compress == nil {
		return nil, errCodec.New("codecName", name, "availableCodecs", "brotli, uncompressed, snappy, lz4_raw, none, zstd, lz4, gzip")
	}
	size := f.options.Get("parquet.block.size", strconv.Itoa(rowGroupBytes))
	var err error
	if w.blockBytes, err = strconv.ParseInt(size, 10, 64); err != nil {
		return nil, codec.ErrOption.New("option", "parquet.block.size", "value", size, "expected", "a number of bytes")
	}
	planner := schemaPlanner{writer: w, timestamps: strings.ToUpper(f.options.Get("spark.sql.parquet.outputTimestampType", "INT96"))}
	if err := attempt(func() { planner.plan(schema) }); err != nil {
		return nil, err
	}
	return w, nil
}

func (w *writer) Extension() string { return w.compressor.extension + ".parquet" }

// encoder writes one file.
type encoder struct {
	*writer
	out      io.Writer
	offset   int64
	rows     int // in the row group being built
	chunks   []chunkWriter
	metadata format.FileMetaData
}

func (w *writer) NewEncoder(out io.Writer) codec.Encoder {
	e := &encoder{writer: w, out: out, chunks: make([]chunkWriter, len(w.leaves))}
	for i, leaf := range w.leaves {
		e.chunks[i].leaf, e.chunks[i].compressor = leaf, w.compressor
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

func (e *encoder) Buffered() (size int64) {
	for i := range e.chunks {
		size += e.chunks[i].allocated()
	}
	return size
}

func (e *encoder) Flush() error {
	err := attempt(e.endRowGroup)
	for i := range e.chunks {
		e.chunks[i] = chunkWriter{leaf: e.leaves[i], compressor: e.compressor}
	}
	return err
}

func (e *encoder) put(data []byte) {
	if _, err := e.out.Write(data); err != nil {
		stop(err)
	}
	e.offset += int64(len(data))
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
	e.begin()
	group := format.RowGroup{NumRows: int64(e.rows), FileOffset: e.offset, Ordinal: int16(len(e.metadata.RowGroups))}
	for i := range e.chunks {
		column := e.chunks[i].finish(e.offset, e.put)
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: column})
		group.TotalByteSize += column.TotalUncompressedSize
		group.TotalCompressedSize += column.TotalCompressedSize
	}
	e.metadata.RowGroups = append(e.metadata.RowGroups, group)
	e.metadata.NumRows, e.rows = e.metadata.NumRows+group.NumRows, 0
}

func (e *encoder) Close() error {
	return attempt(func() {
		e.endRowGroup()
		e.begin()
		m := &e.metadata
		m.Version, m.Schema, m.CreatedBy = 1, e.elements, "firesteel version 1.0.0 (build parquet)"
		m.KeyValueMetadata = []format.KeyValue{{Key: sparkVersionKey, Value: sparkVersion}, {Key: sparkSchemaKey, Value: e.sparkJSON}}
		m.ColumnOrders = slices.Repeat([]format.ColumnOrder{{Value: &format.TypeDefinedOrder{}}}, len(e.leaves))
		footer := marshal(m)
		e.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	})
}

func marshal(value any) []byte {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	if err != nil {
		stop(err)
	}
	return data
}
