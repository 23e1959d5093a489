package cluster

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// inbox keeps the blocks that come to a process: the first in memory, and the rest on disk.
type inbox struct {
	blocks []*kept
	room   int64
	file   *spill.File
}

type kept struct {
	header
	data   []byte
	stored *spill.Bytes // stands in for data
}

func newInbox(spillFolder string, room int64) *inbox {
	return &inbox{room: room, file: spill.New(spillFolder)}
}

func (in *inbox) close() { in.file.Close() }

// add copies a block.
func (in *inbox) add(block []byte) (err error) {
	k := new(kept)
	if k.header, err = headerOf(block); err != nil {
		return err
	}
	if in.blocks, in.room = append(in.blocks, k), in.room-int64(len(block)); in.room >= 0 {
		k.data = slices.Clone(block)
		return nil
	}
	k.stored = in.file.NewBytes()
	_, err = k.stored.Write(block)
	return err
}

// bind gives each scan of an exchange in some trees its rows, as a task reads them.
func (in *inbox) bind(task int, trees ...plan.Node) {
	slices.SortFunc(in.blocks, func(a, b *kept) int {
		return cmp.Or(cmp.Compare(a.Partition, b.Partition), cmp.Compare(a.Sender, b.Sender), cmp.Compare(a.Serial, b.Serial))
	})
	plan.Walk(func(n plan.Node) {
		scan, ok := n.(*plan.Scan)
		if !ok {
			return
		} else if exchange, ok := scan.Table.(*distribute.Exchange); ok {
			table := &blockTable{schema: plan.SchemaOf(scan), merge: exchange.Merge}
			for _, k := range in.blocks {
				if int(k.Stage) == exchange.Stage && (exchange.All || int(k.Target) == task) {
					table.add(k)
				}
			}
			exchange.Table, exchange.Count = table, table.partitions
		}
	}, trees...)
}

// blockTable is a table with a split for each block.
type blockTable struct {
	schema    types.Schema // of the blocks
	positions []int        // of their columns in the table; nil if those are their own
	merge     bool

	splits     []source.Split
	rows       int64
	partitions int
}

func (t *blockTable) add(k *kept) {
	split := source.Split{Rows: int64(max(k.Rows, 0)), Location: k}
	if !t.merge {
		split.Partition, t.partitions = int(k.Partition), max(t.partitions, int(k.Partitions))
	}
	if k.Rows != 0 {
		t.splits, t.rows = append(t.splits, split), t.rows+split.Rows
	}
}

func (t *blockTable) Name() string         { return "blocks" }
func (t *blockTable) Schema() types.Schema { return t.schema }

func (t *blockTable) Statistics(context.Context) (source.Statistics, error) {
	return source.Statistics{Rows: t.rows}, nil
}

func (t *blockTable) Splits(context.Context, []source.Filter) ([]source.Split, error) {
	return t.splits, nil
}

func (t *blockTable) NewReader(columns []int, windowRows int) source.Reader {
	r := &blockReader{windowRows: windowRows, windows: make([]vector.Vector, len(columns)), gathered: make([]vector.Vector, len(columns))}
	for _, field := range t.schema {
		r.types = append(r.types, field.Type)
	}
	for _, column := range columns {
		if t.positions != nil {
			column = slices.Index(t.positions, column)
		}
		r.columns = append(r.columns, column)
	}
	return r
}

type blockReader struct {
	types      []*types.Type
	columns    []int
	windowRows int

	packed, plain     []byte
	batch             *vector.Batch
	from, rows        int // the window
	windows, gathered []vector.Vector
}

func (r *blockReader) Open(_ context.Context, split source.Split) (err error) {
	k := split.Location.(*kept)
	block := k.data
	if k.stored != nil {
		r.packed = hot.Sized(r.packed, int(k.stored.Size()))
		if _, err := io.ReadFull(k.stored.Reader(), r.packed); err != nil {
			return errDamaged.New().Because(err)
		} else if _, err := headerOf(r.packed); err != nil {
			return err
		}
		block = r.packed
	}
	if r.plain, err = contentOf(block, r.plain); err != nil {
		return err
	} else if k.Rows == failedRows {
		return UnmarshalError(r.plain)
	}
	r.batch, r.from, r.rows = vector.Unmarshal(r.types, r.plain), 0, 0
	return nil
}

func (r *blockReader) Next() (int, error) {
	r.from += r.rows
	r.rows = min(r.windowRows, r.batch.Len-r.from)
	return r.rows, nil
}

func (r *blockReader) Column(i int, rows []uint32) (*vector.Vector, error) {
	window := &r.windows[i]
	if window.Slice(r.batch.Columns[r.columns[i]], r.from, r.rows); rows == nil {
		return window, nil
	}
	r.gathered[i].Gather(window, rows)
	return &r.gathered[i], nil
}

func (r *blockReader) Close() error { return nil }
