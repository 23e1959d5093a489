package exec

import (
	"errors"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (w *worker) startLimit(node *plan.Limit, d demand) (*flow, error) {
	if node.Count == 0 {
		return noRows(node, d), nil
	}
	input, err := w.start(node.Input, d.unfiltered())
	if err != nil {
		return nil, err
	}
	if node.FromEnd {
		return w.tail(input, node.Count)
	}
	return oneMorsel(input, node.Offset, node.Count), nil
}

// oneMorsel returns count rows of input, or of all if count is negative,
// after offset. The input is produced in parallel and in order, for as long as
// more rows are wanted.
func oneMorsel(input *flow, offset, count int64) *flow {
	open := func(w *worker, next push) (produce, error) {
		skip, left, enough := offset, count, false
		var out vector.Batch
		take := func(b *vector.Batch) error {
			from := min(skip, int64(b.Len))
			n := int64(b.Len) - from
			if skip -= from; n == 0 {
				return nil
			}
			if left >= 0 {
				n = min(n, left)
				left -= n
			}
			out.Slice(b, int(from), int(n))
			out.Partition = 0
			if err := next(&out); err != nil || left != 0 {
				return err
			}
			enough = true
			return errEnough
		}
		return func(int) error {
			if err := w.drainInOrder(input, take); !enough || !errors.Is(err, errEnough) {
				return err
			}
			return nil
		}, nil
	}
	return &flow{columns: input.columns, partitions: 1, phases: []phase{{1, firstPartition, open}}}
}

func noRows(node plan.Node, d demand) *flow {
	kept, _ := keep(node.Columns(), d.need)
	return &flow{columns: kept, partitions: 1}
}

// tail keeps the last count rows of f.
func (w *worker) tail(f *flow, count int64) (*flow, error) {
	account, store := w.account("A tail"), rowStore{partitions: 1}
	err := w.drainInOrder(f, func(b *vector.Batch) error {
		kept := b.Clone()
		kept.Partition = 0
		store.chunks, store.rows = append(store.chunks, chunk{Batch: kept}), store.rows+b.Len
		change := kept.Size()
		for first := store.chunks[0]; int64(store.rows-first.Len) >= count; first = store.chunks[0] {
			store.chunks[0] = chunk{}
			store.chunks, store.rows, change = store.chunks[1:], store.rows-first.Len, change-first.Size()
		}
		return account.Grow(change)
	})
	if extra := int64(store.rows) - count; extra > 0 {
		first := store.chunks[0].Batch
		store.chunks[0].Batch = new(vector.Batch)
		store.chunks[0].Slice(first, int(extra), first.Len-int(extra))
	}
	return store.flow(f.columns), err
}
