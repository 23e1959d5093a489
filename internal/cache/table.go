package cache

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// table is a query's rows, in order. Once it is filled, they only move to disk.
type table struct {
	name       string
	schema     types.Schema
	chunks     []*chunk
	partitions int
	pinned     bool // see [source.Partitioned]
	statistics source.Statistics

	held *holding
}

// chunk is some rows of one partition, and a split.
type chunk struct {
	partition, rows int
	columns         []column
}

// column is in memory, or else in the table's file.
type column struct {
	values *vector.Vector
	bytes  int64 // reserved for values
	block  spill.Block
	bounds source.ColumnStatistics
}

func (t *table) Name() string         { return t.name }
func (t *table) Schema() types.Schema { return t.schema }
func (t *table) SetsPartitions() bool { return t.pinned }

func (t *table) Statistics(context.Context) (source.Statistics, error) { return t.statistics, nil }

func (t *table) Splits(_ context.Context, filters []source.Filter) (splits []source.Split, _ error) {
	all := source.Filter{Op: source.And, Children: filters}
	for i, c := range t.chunks {
		if source.MayMatch(all, func(column int) source.ColumnStatistics { return c.columns[column].bounds }) {
			splits = append(splits, source.Split{Partition: c.partition, Rows: int64(c.rows), Location: i})
		}
	}
	// A scan counts its partitions by the last split.
	if last := t.partitions - 1; last > 0 && (len(splits) == 0 || splits[len(splits)-1].Partition < last) {
		splits = append(splits, source.Split{Partition: last})
	}
	return splits, nil
}

func (t *table) NewReader(columns []int, windowRows int) source.Reader {
	t.held.touch()
	r := &reader{table: t, windowRows: windowRows, columns: make([]columnReader, len(columns))}
	for i, position := range columns {
		r.columns[i].position = position
	}
	return r
}

type reader struct {
	table      *table
	columns    []columnReader
	windowRows int

	chunk           *chunk
	at, rows, total int // the window's start and length, and the chunk's length
}

type columnReader struct {
	position         int
	values           *vector.Vector // nil until a window of the chunk needs them
	buffer           spill.Buffer
	window, gathered vector.Vector
}

func (r *reader) Open(_ context.Context, split source.Split) error {
	if r.at, r.rows, r.total = 0, 0, int(split.Rows); r.total > 0 {
		r.chunk = r.table.chunks[split.Location.(int)]
		r.table.held.mutex.RLock()
		defer r.table.held.mutex.RUnlock()
		for i := range r.columns {
			r.columns[i].values = r.chunk.columns[r.columns[i].position].values
		}
	}
	return nil
}

func (r *reader) Next() (int, error) {
	r.at += r.rows
	r.rows = min(r.windowRows, r.total-r.at)
	return r.rows, nil
}

func (r *reader) Column(i int, rows []uint32) (*vector.Vector, error) {
	c := &r.columns[i]
	if c.values == nil {
		b, err := r.table.held.file.Read(r.chunk.columns[c.position].block, []*types.Type{r.table.schema[c.position].Type}, &c.buffer)
		if err != nil {
			return nil, err
		}
		c.values = b.Columns[0]
	}
	c.window.Slice(c.values, r.at, r.rows)
	if rows == nil {
		return &c.window, nil
	}
	c.gathered.Gather(&c.window, rows)
	return &c.gathered, nil
}

func (r *reader) Close() error { return nil }
