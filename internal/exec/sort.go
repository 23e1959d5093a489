package exec

import (
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// ordering sorts batches by some of their columns.
type ordering struct {
	keys      []plan.SortKey
	positions []int
}

func (o ordering) order(b *vector.Batch, i int) key.Order {
	return key.Order{Values: b.Columns[o.positions[i]], Descending: o.keys[i].Descending, NullsFirst: o.keys[i].NullsFirst}
}

// sort returns the rows of b, which is flat, in order.
func (o ordering) sort(w *worker, b *vector.Batch, account *memory.Account) ([]uint32, error) {
	needed := int64(b.Len) * key.SortBytesPerRow
	for _, position := range o.positions {
		needed += key.SortKeyBytes(b.Columns[position])
	}
	if err := account.Grow(needed); err != nil {
		return nil, err
	}
	orders := make([]key.Order, len(o.keys))
	for i := range orders {
		orders[i] = o.order(b, i)
	}
	rows, err := new(key.Sorter).Sort(w.ctx, orders, b.Len, w.parallel)
	if err != nil {
		return nil, err
	}
	return rows, account.Grow(-needed)
}

func (w *worker) startSort(node *plan.Sort, d demand) (*flow, error) {
	exprs := plan.Exprs(node)
	below := d.reading(exprs...)
	if node.Top > 0 {
		below = below.unfiltered()
	}
	f, err := w.start(node.Input, below)
	if err != nil {
		return nil, err
	}
	f, kept, positions := w.withValues(f, d.need, exprs)
	by, account := ordering{node.Keys, positions}, w.account("A sort")
	if node.WithinPartitions && f.partitions > 1 {
		f = withTag(f, func(_ *worker, b *vector.Batch) int { return b.Partition })
		return w.sortIntoPartitions(f, kept, by, f.partitions, account)
	}
	const usualRowBytes = 256
	var store *rowStore
	var runs *sortedRuns
	if node.Top > 0 && account.MayKeep(node.Top*usualRowBytes*int64(w.Pool.threads())) {
		store, by, err = w.collectTop(f, by, node.Top, account)
	} else {
		store, runs, err = w.collectSorted(f, by, false, account)
	}
	if err != nil {
		return nil, err
	}
	if runs != nil {
		ranges, err := runs.ranges(w, 0, len(runs.by.keys), w.sortedPart())
		if f = runs.flow(kept, ranges, 1, firstPartition); node.Top > 0 {
			f = oneMorsel(f, 0, node.Top)
		}
		return f, err
	}
	all, rows, err := w.sortStore(store, by)
	if err != nil {
		return nil, err
	}
	if node.Top > 0 {
		rows = rows[:min(int64(len(rows)), node.Top)]
	}
	sorted := w.rowsFlow(kept, all, rows, []int{0, len(rows)})
	sorted.accounts = append(sorted.accounts, account)
	return sorted, nil
}

// sortedPart is the size of a spilled range. Small ones sort in the cache, and let
// workers read ahead of a consumer that wants rows in order.
func (q *query) sortedPart() int64 { return min(q.part()/2, 16<<20) }

func (w *worker) sortStore(store *rowStore, by ordering) (all *vector.Batch, rows []uint32, err error) {
	if all, err = w.concat(store, 0); err == nil {
		rows, err = by.sort(w, all, store.account)
	}
	return all, rows, err
}

var tagColumn = &plan.Column{ID: -1, Field: types.Field{Type: types.Int}}

// withTag gives f a last column, which holds one number for each batch.
func withTag(f *flow, tag func(*worker, *vector.Batch) int) *flow {
	return appendInts(f, func(w *worker) func(*vector.Batch, []int32) {
		return func(b *vector.Batch, values []int32) {
			value := int32(tag(w, b))
			for i := range values {
				values[i] = value
			}
		}
	})
}

// appendInts gives f a last column, which a function that open returns fills for each batch.
func appendInts(f *flow, open func(*worker) func(b *vector.Batch, values []int32)) *flow {
	return f.stream(append(f.columns[:len(f.columns):len(f.columns)], tagColumn), func(w *worker, next push) (push, error) {
		var out vector.Batch
		var column vector.Vector
		fill := open(w)
		return func(b *vector.Batch) error {
			column.Reset(types.Int, b.Len)
			fill(b, vector.Values[int32](&column))
			out = vector.Batch{Columns: append(append(out.Columns[:0], b.Columns...), &column), Len: b.Len, Partition: b.Partition}
			return next(&out)
		}, nil
	})
}

// sortIntoPartitions moves each row of f to the partition in its last column,
// and orders each partition by by.
func (w *worker) sortIntoPartitions(f *flow, kept []*plan.Column, by ordering, partitions int, account *memory.Account) (*flow, error) {
	last := len(f.columns) - 1
	by = ordering{append([]plan.SortKey{{}}, by.keys...), append([]int{last}, by.positions...)}
	store, runs, err := w.collectSorted(f, by, true, account)
	if err != nil {
		return nil, err
	}
	if runs != nil {
		ranges, err := runs.ranges(w, 1, len(runs.by.keys), w.sortedPart())
		numbers := vector.Values[int32](runs.firsts.Columns[last])
		return runs.flow(kept, ranges, partitions, func(r int) int { return int(numbers[ranges[r][0].row]) }), err
	}
	all, rows, err := w.sortStore(store, by)
	if err != nil {
		return nil, err
	}
	starts := make([]int, partitions+1)
	for _, partition := range vector.Values[int32](all.Columns[last]) {
		starts[partition+1]++
	}
	for p := range partitions {
		starts[p+1] += starts[p]
	}
	sorted := w.rowsFlow(kept, all, rows, starts)
	sorted.accounts = append(sorted.accounts, account)
	return sorted, nil
}
