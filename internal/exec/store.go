package exec

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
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
	*vector.Batch // with no columns, once it is on disk
	morsel        int
	first         int64 // the rows of the morsel before it
	block         []spill.Block
}

// overflow writes the chunks of a store to disk. The store has an account of its own.
type overflow func(w *worker, store *rowStore) error

// collector is the sink that fills a rowStore.
type collector struct {
	store    *rowStore
	overflow overflow
	rowBytes int64 // what each row will need later, beside its values
	least    int64 // the bytes that are worth an overflow

	chunks     []chunk
	last       chunk
	held       int64
	full       int64 // the part of held that is for the chunks before the last
	rows       int64 // in chunks
	overflowed bool
}

func (c *collector) push(w *worker, b *vector.Batch) error {
	account, last := c.store.account, c.last
	const leastFull = 1 << 20
	if len(c.chunks) == 0 || last.Size() > max(c.least, leastFull) || last.morsel != w.morsel || last.Partition != b.Partition || last.Len+b.Len > w.morselRows() {
		c.last = chunk{Batch: vector.NewBatch(c.store.types), morsel: w.morsel}
		c.last.Partition = b.Partition
		if last.Batch != nil && last.morsel == w.morsel {
			c.last.first = last.first + int64(last.Len)
		}
		if len(c.chunks) > 0 {
			c.full += last.Size()
			for _, column := range c.last.Columns {
				column.Reserve(last.Len + last.Len/16) // chunks tend to be alike
			}
		}
		c.chunks = append(c.chunks, c.last)
	}
	if err := account.Resize(&c.held, c.held+b.CopiedBytes(0, b.Len)); err != nil {
		return err
	}
	c.last.Append(b)
	c.rows += int64(b.Len)
	if err := account.Resize(&c.held, c.full+c.last.Size()+c.rows*c.rowBytes); err != nil {
		return err
	}
	if c.overflow == nil || c.held < c.least || account.MayKeep(0) {
		return nil
	}
	return c.spill(w)
}

func (c *collector) spill(w *worker) error {
	if len(c.chunks) == 0 {
		return nil
	}
	store := &rowStore{types: c.store.types, chunks: c.chunks, rows: int(c.rows), account: c.store.account.Sibling()}
	defer store.account.Release()
	bytes := c.full + c.last.Size()
	c.last.Batch = &vector.Batch{Len: c.last.Len}
	c.chunks, c.full, c.rows, c.overflowed = nil, 0, 0, true
	if err := cmp.Or(c.store.account.Resize(&c.held, 0), store.account.Grow(bytes)); err != nil {
		return err
	}
	return c.overflow(w, store)
}

// collectOr drains f into memory if it fits, with rowBytes to spare for each row.
// Otherwise all of its rows go to overflow, if that is not nil, and the store is empty.
func (w *worker) collectOr(f *flow, account *memory.Account, rowBytes int64, overflow overflow) (*rowStore, error) {
	store, least := &rowStore{types: typesOf(f.columns), partitions: f.partitions, account: account}, w.part()
	collectors, err := drain(w, f, func() (*collector, error) {
		return &collector{store: store, overflow: overflow, rowBytes: rowBytes, least: least}, nil
	})
	if err == nil && slices.ContainsFunc(collectors, func(c *collector) bool { return c.overflowed }) {
		return store, w.fork(len(collectors), func(w *worker, i int) error { return collectors[i].spill(w) })
	}
	for _, c := range collectors {
		store.chunks = append(store.chunks, c.chunks...)
		_ = account.Grow(-c.rows * rowBytes) // giving back cannot fail
	}
	store.settle()
	return store, err
}

// collect drains f into a store that is only read as a flow, from memory or from disk.
func (w *worker) collect(f *flow, account *memory.Account) (*rowStore, error) {
	var mutex sync.Mutex
	var spilled []chunk
	store, err := w.collectOr(f, account, 0, func(w *worker, store *rowStore) error {
		var buffer spill.Buffer
		for _, c := range store.chunks {
			block, err := w.spillBlock(c.Batch, &buffer)
			if err != nil {
				return err
			}
			c.Columns, c.block = nil, []spill.Block{block}
			mutex.Lock()
			spilled = append(spilled, c)
			mutex.Unlock()
		}
		return nil
	})
	if spilled != nil {
		store.chunks = spilled
		store.settle()
	}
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
		var buffer spill.Buffer
		return func(morsel int) error {
			if c := s.chunks[morsel]; c.block != nil {
				return w.readBlocks(c.block, typesOf(columns), &buffer, func(b *vector.Batch) error {
					b.Partition = c.Partition
					return next(b)
				})
			}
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
		freed := s.moveColumn(w.ctx, c, all.Columns[c], extraNulls)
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
	return all, cmp.Or(err, w.ctx.Err(), cmp.Or(errs...))
}

// moveColumn takes a column out of every chunk, and returns the bytes that this frees.
func (s *rowStore) moveColumn(ctx context.Context, c int, to *vector.Vector, extraNulls int) (freed int64) {
	if s.types[c].IsNested() { // all of it is copied, so each chunk goes as soon as it can
		to.Concat(s.types[c], nil)
		to.Reserve(s.rows + extraNulls)
		for _, chunk := range s.chunks {
			if ctx.Err() != nil {
				return freed
			}
			to.Append(chunk.Columns[c])
			freed, chunk.Columns[c] = freed+chunk.Columns[c].Size(), nil
		}
		to.AppendNulls(extraNulls)
		return freed
	}
	var parts []*vector.Vector
	for _, chunk := range s.chunks {
		parts = append(parts, chunk.Columns[c])
		freed, chunk.Columns[c] = freed+int64(cap(chunk.Columns[c].Data)), nil
	}
	if extraNulls > 0 {
		parts = append(parts, vector.Of(s.types[c], make([]types.Value, extraNulls)...))
	}
	to.ConcatUntil(ctx, s.types[c], parts)
	return freed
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
	byDigest := map[uint64][]int{}
	for i, column := range kept {
		digest := plan.Digest(column, true)
		byDigest[digest] = append(byDigest[digest], i)
	}
	for _, e := range exprs {
		digest := plan.Digest(e, true)
		at := slices.IndexFunc(byDigest[digest], func(i int) bool { return plan.SameExpr(items[i].Expr, e) })
		if at < 0 {
			at, byDigest[digest] = len(byDigest[digest]), append(byDigest[digest], len(items))
			items = append(items, plan.Item{Column: &plan.Column{ID: -1, Field: types.Field{Type: e.Type()}}, Expr: e})
		}
		positions = append(positions, byDigest[digest][at])
	}
	return q.project(f, items), kept, positions
}
