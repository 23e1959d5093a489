package exec

import (
	"cmp"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// rowStore is a drained flow, held in chunks in the flow's order.
type rowStore struct {
	types      []*types.Type
	chunks     []chunk
	rows       int
	partitions int
	account    *memory.Account
}

// chunk is consecutive rows of one morsel.
type chunk struct {
	*vector.Batch
	morsel int
}

// collector is the sink that fills a rowStore.
type collector struct {
	store  *rowStore
	chunks []chunk
	held   int64 // for the last chunk
}

func (c *collector) push(w *worker, b *vector.Batch) error {
	var last chunk
	if len(c.chunks) > 0 {
		last = c.chunks[len(c.chunks)-1]
	}
	if last.Batch == nil || last.morsel != w.morsel || last.Partition != b.Partition || last.Len+b.Len > w.morselRows() {
		next := chunk{vector.NewBatch(c.store.types), w.morsel}
		next.Partition = b.Partition
		if last.Batch != nil {
			for _, column := range next.Columns {
				column.Reserve(last.Len + last.Len/16) // chunks tend to be alike
			}
		}
		c.chunks, c.held, last = append(c.chunks, next), 0, next
	}
	if err := c.store.account.Resize(&c.held, c.held+b.CopiedBytes(0, b.Len)); err != nil {
		return err
	}
	last.Append(b)
	return c.store.account.Resize(&c.held, last.Size())
}

// collect drains f into memory.
func (w *worker) collect(f *flow, account *memory.Account) (*rowStore, error) {
	store := &rowStore{types: typesOf(f.columns), partitions: f.partitions, account: account}
	collectors, err := drain(w, f, func() (*collector, error) { return &collector{store: store}, nil })
	for _, c := range collectors {
		store.chunks = append(store.chunks, c.chunks...)
	}
	store.settle()
	return store, err
}

// settle orders and counts the chunks.
func (s *rowStore) settle() {
	slices.SortStableFunc(s.chunks, func(a, b chunk) int { return cmp.Compare(a.morsel, b.morsel) })
	for _, c := range s.chunks {
		s.rows += c.Len
	}
}

// flow reads the store, whose columns are known as columns.
func (s *rowStore) flow(columns []*plan.Column) *flow {
	open := func(w *worker, next push) (produce, error) {
		var out vector.Batch
		return func(morsel int) error {
			return w.inBatches(0, s.chunks[morsel].Len, func(from, n int) error {
				out.Slice(s.chunks[morsel].Batch, from, n)
				return next(&out)
			})
		}, nil
	}
	partition := func(morsel int) int { return s.chunks[morsel].Partition }
	return &flow{columns: columns, rows: int64(s.rows), partitions: s.partitions, phases: []phase{{len(s.chunks), partition, open}}}
}

// concat empties the store into one batch, whose rows can be had by number.
// Each column has extraNulls more rows than the batch.
func (w *worker) concat(s *rowStore, extraNulls int) (*vector.Batch, error) {
	if s.rows >= math.MaxInt32 {
		return nil, sqlerr.NotImplemented("holding more than %d rows in one join or sort", math.MaxInt32)
	}
	all := scratchBatch(len(s.types))
	all.Len = s.rows
	errs := make([]error, len(s.types))
	concatColumn := func(c int) {
		var parts []*vector.Vector
		var freed int64
		for _, chunk := range s.chunks {
			parts = append(parts, chunk.Columns[c])
			freed += int64(cap(chunk.Columns[c].Data))
			chunk.Columns[c] = nil
		}
		if extraNulls > 0 {
			parts = append(parts, vector.Of(s.types[c], make([]types.Value, extraNulls)...))
		}
		all.Columns[c].Concat(s.types[c], parts)
		all.Columns[c].ID = vector.NewID()
		errs[c] = s.account.Grow(all.Columns[c].Size() - freed)
	}
	var err error
	if s.rows > w.morselRows() {
		err = w.parallel(len(s.types), concatColumn)
	} else {
		for c := range s.types {
			concatColumn(c)
		}
	}
	s.chunks = nil
	return all, cmp.Or(err, cmp.Or(errs...))
}

// rowsFlow returns the given rows of all, whose first columns are known as
// columns. Partition p is rows[starts[p]:starts[p+1]].
func (q *query) rowsFlow(columns []*plan.Column, all *vector.Batch, rows []uint32, starts []int) *flow {
	type morsel struct{ partition, from, to int }
	var morsels []morsel
	for p := range len(starts) - 1 {
		for from := starts[p]; from < starts[p+1]; from += q.morselRows() {
			morsels = append(morsels, morsel{p, from, min(from+q.morselRows(), starts[p+1])})
		}
	}
	visible := &vector.Batch{Columns: all.Columns[:len(columns)]}
	open := func(w *worker, next push) (produce, error) {
		var out vector.Batch
		return func(m int) error {
			return w.inBatches(morsels[m].from, morsels[m].to, func(from, n int) error {
				out.Gather(visible, rows[from:from+n])
				out.Partition = morsels[m].partition
				return next(&out)
			})
		}, nil
	}
	partition := func(m int) int { return morsels[m].partition }
	return &flow{columns: columns, rows: int64(len(rows)), partitions: len(starts) - 1, phases: []phase{{len(morsels), partition, open}}}
}

// withValues returns f narrowed to need, with the values of exprs as further
// columns. It also returns the columns kept, and where each of exprs is.
func (q *query) withValues(f *flow, need plan.ColumnSet, exprs []plan.Expr) (_ *flow, kept []*plan.Column, positions []int) {
	kept, _ = keep(f.columns, need)
	items := plan.PassThrough(kept)
	for _, e := range exprs {
		position := slices.IndexFunc(items, func(item plan.Item) bool { return plan.SameExpr(item.Expr, e) })
		if position < 0 {
			position = len(items)
			items = append(items, plan.Item{Column: &plan.Column{ID: -1, Field: types.Field{Type: e.Type()}}, Expr: e})
		}
		positions = append(positions, position)
	}
	return q.project(f, items), kept, positions
}
