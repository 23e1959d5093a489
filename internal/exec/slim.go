package exec

import (
	"slices"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// slim returns a push that hands next a batch of long values or very many columns in slices, so that
// what copies rows can spill between them.
func (q *query) slim(next push) push {
	const samples, valueBytes = 4, 8
	mostBytes := min(max(q.Pool.budget.Limit()/64, 256<<10), 4<<20)
	var part vector.Batch
	return func(b *vector.Batch) error {
		fixed := int64(len(b.Columns)) * valueBytes
		sampled := samples * fixed
		for i := range samples {
			sampled += b.CopiedBytes(i*b.Len/samples, min(b.Len, 1))
		}
		if sampled*int64(b.Len)/samples <= mostBytes {
			return next(b)
		}
		for from, n := 0, 0; from < b.Len; from += n {
			n = 0
			for bytes := int64(0); from+n < b.Len && bytes < mostBytes; n++ {
				bytes += fixed + b.CopiedBytes(from+n, 1)
			}
			part.Slice(b, from, n)
			if err := next(&part); err != nil {
				return err
			}
		}
		return nil
	}
}

// startSlowly cuts f's first batches short if exprs compute text, and lets them
// grow for as long as that text takes little memory.
func (q *query) startSlowly(f *flow, exprs []plan.Expr) {
	const firstRows, growth = 16, 2
	if !slices.ContainsFunc(exprs, func(e plan.Expr) bool {
		return plan.Any(e, func(e plan.Expr) bool {
			_, isCall := e.(*plan.Call)
			return isCall && e.Type().Layout() == types.LayoutBytes
		})
	}) {
		return
	}
	var step atomic.Int64
	step.Store(firstRows)
	most := q.computed.Peak() + max(q.part()/2, 1<<20)
	f.stream(f.columns, func(_ *worker, next push) (push, error) {
		var part vector.Batch
		return func(b *vector.Batch) (err error) {
			if int64(b.Len) <= step.Load() {
				return next(b)
			}
			for from, n := 0, 0; from < b.Len && err == nil; from += n {
				rows := step.Load()
				n = min(int(rows), b.Len-from)
				part.Slice(b, from, n)
				if err = next(&part); n == int(rows) && q.computed.Peak() < most {
					step.CompareAndSwap(rows, growth*rows)
				}
			}
			return err
		}, nil
	})
}
