package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// inBuckets returns the flow of a window with many partitions, or else nil. It deals
// them into buckets by their hashes, so that a worker sorts and computes each in its cache.
func (x *windowing) inBuckets(w *worker, store *rowStore, columns []*plan.Column, kept int) (*flow, error) {
	const leastMorsels, evenShares = 4, 4
	if len(x.node.Partition) == 0 || store.rows < leastMorsels*w.morselRows() {
		return nil, nil
	}
	runs, err := x.deal(w, store)
	if err != nil {
		return nil, err
	}
	var sizes [hashPartitions]int
	for _, run := range runs {
		for p := range sizes {
			sizes[p] += int(run.starts[p+1] - run.starts[p])
		}
	}
	if slices.Max(sizes[:]) > store.rows/evenShares { // dealing has kept each partition's rows in order
		return nil, nil
	}
	open := func(w *worker, next push) (produce, error) {
		own := *x
		own.all = vector.NewBatch(store.types)
		b := &bucket{ranker: own.newRanker(), morsel: newWindowMorsel(w, &own, kept), loaded: vector.NewBatch(store.types)}
		return func(p int) error {
			if err := b.load(w, runs, p); err != nil {
				return err
			}
			return b.morsel.emitAll(next)
		}, nil
	}
	return &flow{
		columns: columns, rows: int64(store.rows), partitions: 1,
		phases: []phase{{hashPartitions, firstPartition, open}}, accounts: []*memory.Account{x.account},
	}, nil
}

// deal reorders each of the store's chunks by bucket.
func (x *windowing) deal(w *worker, store *rowStore) ([]*stateRun, error) {
	runs, chunks := make([]*stateRun, len(store.chunks)), &tickets{count: len(store.chunks)}
	return runs, w.fork(min(len(runs), w.Pool.threads()), func(w *worker, _ int) error {
		var p partitioner
		var keys vector.Batch
		return w.each(chunks, func(i int) error {
			old := store.chunks[i].Batch
			runs[i] = p.partition(old, pick(&keys, old, x.at[:len(x.node.Partition)]).Columns)
			store.chunks[i].Batch = runs[i].Batch
			return x.account.Grow(runs[i].Size() - old.Size())
		})
	})
}

// bucket is one worker's copy of the bucket in hand.
type bucket struct {
	*ranker
	morsel  *windowMorsel
	loaded  *vector.Batch
	numbers vector.Vector // of each row's partition
	leading vector.Vector
	sorter  key.Sorter
	held    int64
}

// load makes the window's rows those of one bucket, in order.
func (b *bucket) load(w *worker, runs []*stateRun, p int) (err error) {
	b.loaded.Clear()
	var piece vector.Batch
	for _, run := range runs {
		piece.Slice(run.Batch, int(run.starts[p]), int(run.starts[p+1]-run.starts[p]))
		b.loaded.Append(&piece)
	}
	n := b.loaded.Len
	b.grouper.Reset()
	b.numbers.Reset(types.Int, n)
	numbers := vector.Values[uint32](&b.numbers)
	err = w.inBatches(0, n, func(from, n int) error {
		piece.Slice(b.loaded, from, n)
		partitions, _ := b.partitions(&piece)
		copy(numbers[from:], partitions)
		return nil
	})
	if err != nil {
		return err
	}
	keys, size := []key.Order{{Values: &b.numbers}}, b.loaded.Size()+b.grouper.Size()+int64(n)*(key.SortBytesPerRow+4)
	b.all.Slice(b.loaded, 0, n)
	if count := b.grouper.Len(); b.hasTop() && count*b.node.Top < n {
		b.leaders.Reset()
		rows := b.ranker.leading(b.loaded, numbers, count)
		b.all.Gather(b.loaded, rows)
		b.leading.Gather(&b.numbers, rows)
		keys[0].Values = &b.leading
	}
	for i := range b.node.Order {
		keys = append(keys, b.order(b.all, i))
		size += key.SortKeyBytes(keys[i+1].Values)
	}
	if err = b.account.Resize(&b.held, size); err == nil {
		b.rows, err = b.sorter.Sort(w.ctx, keys, b.all.Len, key.InTurn)
	}
	return err
}
