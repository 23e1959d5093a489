package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// topSink keeps the first rows in some order among those that one worker sees.
// It cuts its buffer down whenever that is twice too long, and the last row
// kept then turns most later ones away.
type topSink struct {
	by      ordering
	count   int64
	account *memory.Account
	held    int64

	rows, spare *vector.Batch
	cutoff      key.Cutoff
}

// collectTop drains f into a store that holds its first count rows, among others.
// It returns the ordering that finds them, with ties in f's order.
func (w *worker) collectTop(f *flow, by ordering, count int64, account *memory.Account) (*rowStore, ordering, error) {
	f = withTag(f, func(w *worker, _ *vector.Batch) int { return w.morsel })
	store := &rowStore{types: typesOf(f.columns), account: account}
	sinks, err := drain(w, f, func() (*topSink, error) {
		return &topSink{by: by, count: count, account: account, rows: vector.NewBatch(store.types), spare: vector.NewBatch(store.types)}, nil
	})
	for _, s := range sinks {
		store.chunks = append(store.chunks, chunk{Batch: s.rows})
	}
	store.settle()
	return store, ordering{append(slices.Clip(by.keys), plan.SortKey{}), append(slices.Clip(by.positions), len(f.columns)-1)}, err
}

func (s *topSink) push(w *worker, b *vector.Batch) error {
	s.rows.AppendRows(b, s.cutoff.Select(s.by.order(b, 0)))
	if s.rows.Len >= w.BatchRows && int64(s.rows.Len/2) >= s.count {
		rows, err := s.by.sort(w, s.rows, s.account)
		if err != nil {
			return err
		}
		s.spare.Clear()
		s.spare.AppendRows(s.rows, rows[:s.count])
		s.rows, s.spare = s.spare, s.rows
		s.cutoff.Set(s.by.order(s.rows, 0), s.rows.Len-1)
	}
	return s.account.Resize(&s.held, s.rows.Size()+s.spare.Size())
}
