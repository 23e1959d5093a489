package exec

import (
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (x *windowing) hasTop() bool {
	return x.node.Top > 0 && key.HasWords(x.node.Order[0].Expr.Type())
}

// ranker numbers the partitions of a window's rows, and finds the rows that may be among their first.
type ranker struct {
	*windowing
	grouper *key.Grouper // nil if there is one partition
	leaders key.Leaders
	words   key.Words
	keys    vector.Batch
	zeros   []uint32
}

func (x *windowing) newRanker() *ranker {
	r := &ranker{windowing: x, leaders: key.Leaders{Count: x.node.Top, Distinct: x.node.DenseTop}}
	if len(x.node.Partition) > 0 {
		r.grouper = key.NewGrouper(typesOf(x.node.Partition))
	}
	return r
}

// partitions returns the number of each row's partition, borrowed, and how many there are so far.
func (r *ranker) partitions(b *vector.Batch) ([]uint32, int) {
	if r.grouper == nil {
		r.zeros = hot.Sized(r.zeros, b.Len)
		return r.zeros, 1
	}
	return r.grouper.Assign(pick(&r.keys, b, r.at[:len(r.node.Partition)]).Columns, b.Len), r.grouper.Len()
}

// order returns key i of the window's order.
func (r *ranker) order(b *vector.Batch, i int) key.Order {
	return ordering{r.node.Order, r.at[len(r.node.Partition):]}.order(b, i)
}

// leading returns the rows of b that are not behind the first of their partitions, borrowed.
func (r *ranker) leading(b *vector.Batch, partitions []uint32, count int) []uint32 {
	words := r.words.Of(r.order(b, 0))
	r.leaders.Add(words, partitions, count)
	return r.leaders.Select(words, partitions)
}

// dropTrailing drops the rows of f that rank behind others that their worker has
// seen. A worker gives up when its partitions outgrow the cache.
func (x *windowing) dropTrailing(f *flow) *flow {
	return f.stream(f.columns, func(w *worker, next push) (push, error) {
		most, held := min(w.part(), 16<<20), int64(0)
		r := x.newRanker()
		var out vector.Batch
		return func(b *vector.Batch) error {
			if r == nil {
				return next(b)
			}
			partitions, count := r.partitions(b)
			size := r.leaders.Size(count)
			if r.grouper != nil {
				size += r.grouper.Size()
			}
			if size > most {
				r, size = nil, 0
			} else {
				out.Gather(b, r.leading(b, partitions, count))
				b = &out
			}
			if err := x.account.Resize(&held, size); err != nil || b.Len == 0 {
				return err
			}
			return next(b)
		}, nil
	})
}
