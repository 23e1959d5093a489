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

	// Among many files, a small one is not inspected until it is scanned, which
	// opens it once and keeps nothing. Its rows are guessed from its size.
	manyFiles       = 32
	smallFileBytes  = 1 << 20
	bytesPerRow     = 32
	rowsPerOpenFile = minSplitRows / manyFiles

	allBlocks = -1
)

// piece is a block of a file, or all those that may pass the split's filter.
type piece struct {
	File      store.Entry
	Block     int
	Partition []types.Value
}

// location is what a split reads.
type location struct {
	Pieces []piece
	Filter source.Filter
}

func (t *table) PartitionColumns() []int { return t.partitionColumns }

func (t *table) Splits(ctx context.Context, filters []source.Filter) ([]source.Split, error) {
	return t.ChosenSplits(ctx, filters, nil)
}

// partitionRows returns each file's partition values.
func (t *table) partitionRows(files []dataFile) *vector.Batch {
	rows := &vector.Batch{Len: len(files)}
	for c, column := range t.partitionColumns {
		rows.Columns = append(rows.Columns, vector.New(t.schema[column].Type, 0))
		for i := range files {
			rows.Columns[c].AppendValue(files[i].partition[c])
		}
	}
	return rows
}

// ChosenSplits numbers partitions by the place of a block among all the table's
// bytes, so that pruning changes no row's partition.
func (t *table) ChosenSplits(ctx context.Context, filters []source.Filter, choose func(*vector.Batch) []uint32) ([]source.Split, error) {
	return t.splits(ctx, filters, choose, isSmallAmongMany)
}

func isSmallAmongMany(files int, size int64) bool { return files > manyFiles && size <= smallFileBytes }

// splits makes one piece, without a look inside, of each file that waits.
func (t *table) splits(ctx context.Context, filters []source.Filter, choose func(*vector.Batch) []uint32, waits func(files int, size int64) bool) ([]source.Split, error) {
	all, err := t.files(ctx)
	if err != nil {
		return nil, err
	}
	all = t.inReadingOrder(all)
	s := splitter{filter: source.Filter{Op: source.And, Children: filters}, wholeFiles: t.ignoring.corrupt, follows: t.follows}
	var files []*dataFile
	var starts []int64
	var start int64
	chosen := vector.Identity(len(all))
	if choose != nil {
		chosen = choose(t.partitionRows(all))
	}
	for i := range all {
		if _, wanted := slices.BinarySearch(chosen, uint32(i)); wanted && source.MayMatch(s.filter, func(column int) source.ColumnStatistics { return t.partitionBounds(&all[i], column) }) {
			files, starts = append(files, &all[i]), append(starts, start)
		}
		start += all[i].Size + openCostBytes
	}
	deferred := func(file *dataFile) bool {
		return waits(len(files), file.Size) || t.isStreamed(file.Entry)
	}
	layouts := make([]codec.Layout, len(files))
	err = codec.InParallel(ctx, threads(t.store), len(files), func(i int) (err error) {
		if !deferred(files[i]) {
			layouts[i], err = t.inspect(ctx, files[i].Entry)
		}
		return t.ignoring.unlessSkipped(err)
	})
	for i, file := range files {
		if deferred(file) {
			s.add(piece{file.Entry, allBlocks, file.partition}, max(file.Size/bytesPerRow, rowsPerOpenFile), starts[i])
		} else if layouts[i] != nil {
			t.eachBlock(file, layouts[i], s.filter, func(b int, offset int64) {
				s.add(piece{file.Entry, b, file.partition}, layouts[i].Blocks()[b].Rows, starts[i]+offset)
			})
		}
	}
	return s.splits, err
}

// eachBlock visits the blocks of a file that may hold a row which passes a filter.
func (t *table) eachBlock(file *dataFile, layout codec.Layout, filter source.Filter, visit func(block int, offset int64)) {
	bounds, offset := map[int][]source.ColumnStatistics{}, int64(0)
	for b, block := range layout.Blocks() {
		if source.MayMatch(filter, func(column int) source.ColumnStatistics {
			if bounds[column] == nil {
				bounds[column] = t.bounds(file, layout, column)
			}
			return bounds[column][b]
		}) {
			visit(b, offset)
		}
		offset = min(offset+block.Bytes, file.Size)
	}
}

// splitter groups pieces into splits.
type splitter struct {
	filter source.Filter
	// wholeFiles keeps a file's pieces in one split for each partition, so that
	// damage ends them all, as it ends Spark's task.
	wholeFiles bool
	// follows keeps together the files that one decompressor reads, in any partition.
	follows func(entry, other store.Entry) bool
	splits  []source.Split
}

func (s *splitter) add(p piece, rows, offset int64) {
	partition := int(offset / partitionBytes)
	if n := len(s.splits); n > 0 {
		last := &s.splits[n-1]
		at := last.Location.(*location)
		before := at.Pieces[len(at.Pieces)-1].File
		if s.follows(p.File, before) || last.Partition == partition && (last.Rows+rows <= minSplitRows || s.wholeFiles && before.Path == p.File.Path) {
			last.Rows, at.Pieces = last.Rows+rows, append(at.Pieces, p)
			return
		}
	}
	s.splits = append(s.splits, source.Split{Partition: partition, Rows: rows, Location: &location{[]piece{p}, s.filter}})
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
	if column >= len(t.schema) || slices.Contains(t.partitionColumns, column) {
		return slices.Repeat([]source.ColumnStatistics{t.partitionBounds(file, column)}, len(layout.Blocks()))
	}
	if t.defaults[column] != nil { // a file that lacks the column would claim nulls
		return make([]source.ColumnStatistics, len(layout.Blocks()))
	}
	return layout.Bounds(t.schema[column])
}
