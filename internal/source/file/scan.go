package file

import (
	"context"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	// As in Spark, a partition is so many bytes, and each file counts for a few more.
	partitionBytes = 128 << 20
	openCostBytes  = 4 << 20

	minSplitRows = 32 << 10 // smaller blocks share a split
)

// piece is a block of a file. A split's location is some of them.
type piece struct {
	File      store.Entry
	Block     int
	Partition []types.Value
	Filters   []source.Filter
}

// Splits numbers partitions by the place of a block among all the table's bytes,
// so that pruning changes no row's partition.
func (t *table) Splits(ctx context.Context, filters []source.Filter) ([]source.Split, error) {
	all, err := t.files(ctx)
	if err != nil {
		return nil, err
	}
	filter := source.Filter{Op: source.And, Children: filters}
	var files []dataFile
	var starts []int64
	var start int64
	for _, file := range all {
		if source.MayMatch(filter, func(column int) source.ColumnStatistics { return t.partitionBounds(&file, column) }) {
			files, starts = append(files, file), append(starts, start)
		}
		start += file.Size + openCostBytes
	}
	layouts, err := t.inspectAll(ctx, files)
	if err != nil {
		return nil, err
	}
	var splits []source.Split
	for i, file := range files {
		bounds, offset := map[int][]source.ColumnStatistics{}, int64(0)
		for b, block := range layouts[i].Blocks() {
			if source.MayMatch(filter, func(column int) source.ColumnStatistics {
				if bounds[column] == nil {
					bounds[column] = t.bounds(&file, layouts[i], column)
				}
				return bounds[column][b]
			}) {
				splits = addPiece(splits, piece{file.Entry, b, file.partition, filters}, block.Rows, int((starts[i]+offset)/partitionBytes))
			}
			offset = min(offset+block.Bytes, file.Size)
		}
	}
	return splits, nil
}

func addPiece(splits []source.Split, p piece, rows int64, partition int) []source.Split {
	if n := len(splits); n > 0 && splits[n-1].Partition == partition && splits[n-1].Rows+rows <= minSplitRows {
		last := &splits[n-1]
		last.Rows, last.Location = last.Rows+rows, append(last.Location.([]piece), p)
		return splits
	}
	return append(splits, source.Split{Partition: partition, Rows: rows, Location: []piece{p}})
}

// partitionBounds says nothing of a column that is not a partition column.
func (t *table) partitionBounds(file *dataFile, column int) source.ColumnStatistics {
	at := slices.Index(t.partitionColumns, column)
	if at < 0 || t.schema[column].Type.Collation != "" {
		return source.ColumnStatistics{}
	}
	value := file.partition[at]
	return source.ColumnStatistics{Min: value, Max: value, NoNulls: value != nil, AllNulls: value == nil}
}

// bounds describes a column in each block of a file.
func (t *table) bounds(file *dataFile, layout codec.Layout, column int) []source.ColumnStatistics {
	if slices.Contains(t.partitionColumns, column) {
		return slices.Repeat([]source.ColumnStatistics{t.partitionBounds(file, column)}, len(layout.Blocks()))
	}
	return layout.Bounds(t.schema[column])
}

type reader struct {
	table     *table
	decoder   codec.Decoder
	columns   []readerColumn
	positions []int // of columns, in the schema

	ctx    context.Context // of the open split
	pieces []piece         // those after the current one
	file   store.File
	active bool // whether the decoder is in a piece of this split
	window int
}

type readerColumn struct {
	t         *types.Type
	decoded   int // its position among the decoder's columns
	partition int // or among the partition columns; else -1
	constant  vector.Vector
}

func (t *table) NewReader(columns []int, windowRows int) source.Reader {
	return t.newReader(t.schema, columns, windowRows)
}

func (t *table) newReader(schema types.Schema, columns []int, windowRows int) source.Reader {
	r := &reader{positions: columns, table: t, columns: make([]readerColumn, len(columns))}
	var decoded types.Schema
	for i, column := range columns {
		c := &r.columns[i]
		c.t, c.decoded, c.partition = schema[column].Type, len(decoded), slices.Index(t.partitionColumns, column)
		if c.partition < 0 {
			decoded = append(decoded, schema[column])
		}
	}
	r.decoder = t.format.NewDecoder(decoded, windowRows)
	return r
}

func (r *reader) Open(ctx context.Context, split source.Split) error {
	r.ctx, r.pieces, r.active = ctx, split.Location.([]piece), false
	return nil
}

func (r *reader) Next() (int, error) {
	for {
		if r.active {
			var err error
			if r.window, err = r.decoder.Next(); r.window > 0 || err != nil {
				return r.window, err
			}
		}
		if r.active = false; len(r.pieces) == 0 {
			return 0, nil
		}
		if err := r.openPiece(r.pieces[0]); err != nil {
			return 0, err
		}
		r.pieces, r.active = r.pieces[1:], true
	}
}

func (r *reader) openPiece(p piece) error {
	layout, err := r.table.inspect(r.ctx, p.File)
	if err != nil {
		return err
	}
	if r.file == nil || !r.file.Entry().Same(p.File) {
		r.closeFile()
		if r.file, err = r.table.open(r.ctx, p.File); err != nil {
			return err
		}
	}
	for i := range r.columns {
		if c := &r.columns[i]; c.partition >= 0 {
			c.constant.Reset(c.t, 0)
			c.constant.AppendValue(p.Partition[c.partition])
		}
	}
	err = r.decoder.Open(r.file, layout, p.Block)
	if skipper, ok := r.decoder.(codec.Skipper); ok && err == nil && len(p.Filters) > 0 {
		skipper.Skip(source.Filter{Op: source.And, Children: p.Filters}, r.decodedAt)
	}
	return err
}

// decodedAt returns the place among the decoder's columns of one of the schema's, or -1.
func (r *reader) decodedAt(column int) int {
	if i := slices.Index(r.positions, column); i >= 0 && r.columns[i].partition < 0 {
		return r.columns[i].decoded
	}
	return -1
}

func (r *reader) Column(i int, rows []uint32) (*vector.Vector, error) {
	c := &r.columns[i]
	if c.partition < 0 {
		return r.decoder.Column(c.decoded, rows)
	}
	if c.constant.Repeat(r.window); rows != nil {
		c.constant.Repeat(len(rows))
	}
	return &c.constant, nil
}

func (r *reader) closeFile() {
	if r.file != nil {
		_ = r.file.Close() // it was only read
		r.file = nil
	}
}

func (r *reader) Close() error {
	r.decoder.Close()
	r.closeFile()
	return nil
}
