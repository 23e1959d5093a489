package exec

import (
	"math/rand/v2"
	"slices"
	"sort"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// sortedRuns is a sort that has spilled.
//
// Whenever a worker's rows fill its memory, it sorts them and writes them as a run
// of small blocks. The blocks' first rows are then a sample of all, from which the
// order is cut into ranges. A range is a few blocks of each run, so workers load
// and sort ranges independently, and nothing is merged row by row. A last column,
// each row's place in the input, keeps ties in order and lets a range end among them.
type sortedRuns struct {
	by      ordering // with the place as its last key
	types   []*types.Type
	account *memory.Account
	// grouped makes every value of the first key start a block.
	grouped bool

	mutex  sync.Mutex
	blocks []spill.Block
	firsts *vector.Batch // the first row of each block
	ends   []int         // of each run, among blocks
}

// collectSorted drains f. It returns a store if that fits in memory, and otherwise runs.
func (w *worker) collectSorted(f *flow, by ordering, grouped bool, account *memory.Account) (*rowStore, *sortedRuns, error) {
	s := &sortedRuns{
		by:    ordering{append(slices.Clip(by.keys), plan.SortKey{}), append(slices.Clip(by.positions[:len(by.keys)]), len(f.columns))},
		types: append(typesOf(f.columns), types.Long), account: account, grouped: grouped,
	}
	const placeAndCopy = 8 + 16
	store, err := w.collectOr(f, account, key.SortBytesPerRow+placeAndCopy, s.addRun)
	if s.blocks == nil {
		return store, nil, err
	}
	return nil, s, err
}

// sorted returns the rows of f in order, from memory or from disk.
func (w *worker) sorted(f *flow, by ordering, account *memory.Account) (*flow, error) {
	store, runs, err := w.collectSorted(f, by, false, account)
	if err != nil {
		return nil, err
	}
	if runs != nil {
		ranges, err := runs.ranges(w, 0, len(runs.by.keys), w.sortedPart())
		return runs.flow(f.columns, ranges, 1, firstPartition), err
	}
	all, rows, err := w.sortStore(store, by)
	return w.rowsFlow(f.columns, all, rows, []int{0, len(rows)}), err
}

func (s *sortedRuns) addRun(w *worker, store *rowStore) error {
	for _, c := range store.chunks {
		places := vector.New(types.Long, c.Len)
		for i, values := 0, vector.Values[int64](places); i < c.Len; i++ {
			values[i] = int64(c.morsel)<<40 + c.first + int64(i)
		}
		c.Columns = append(c.Columns, places)
	}
	store.types = s.types
	last := len(s.by.keys) - 1 // the rows are in order of place already
	all, rows, err := w.sortStore(store, ordering{s.by.keys[:last], s.by.positions[:last]})
	if err != nil {
		return err
	}
	// Each range reads about a block of every run in vain.
	blockBytes := min(max(w.part()/256, 16<<10), 128<<10)
	rowBytes := (all.Size()+all.CopiedBytes(0, all.Len))/int64(all.Len) + 1
	blockRows := int(min(max(blockBytes/rowBytes, 1), int64(w.BatchRows)))
	var blocks []spill.Block
	var firsts []uint32
	var buffer spill.Buffer
	first := all.Columns[s.by.positions[0]]
	for out, compare := new(vector.Batch), key.Comparer(first.Type); len(rows) > 0; rows = rows[out.Len:] {
		n := min(blockRows, len(rows))
		if blocks == nil { // or else runs that are alike would all be sampled at the same places
			place := vector.Values[int64](all.Columns[len(all.Columns)-1])[0] // the same in each attempt of a cluster's task
			n = 1 + rand.New(rand.NewPCG(uint64(place), 0)).IntN(n)
		}
		if s.grouped {
			n = sort.Search(n, func(i int) bool { return compare(first, int(rows[0]), first, int(rows[i])) != 0 })
		}
		out.Gather(all, rows[:n])
		block, err := w.spillBlock(out, &buffer)
		if err != nil {
			return err
		}
		blocks, firsts = append(blocks, block), append(firsts, rows[0])
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.firsts == nil {
		s.firsts = vector.NewBatch(s.types)
	}
	before := s.firsts.Size()
	for _, position := range slices.Compact(slices.Sorted(slices.Values(s.by.positions))) {
		s.firsts.Columns[position].AppendRows(all.Columns[position], firsts)
	}
	s.blocks = append(s.blocks, blocks...)
	s.firsts.Len, s.ends = len(s.blocks), append(s.ends, len(s.blocks))
	return s.account.Grow(s.firsts.Size() - before)
}

// bound is a place in the order: before the rows that agree with one of firsts in
// some leading keys, or after them.
type bound struct {
	row, keys int
	after     bool
}

// precedes returns a test of whether a row lies before a bound.
func (s *sortedRuns) precedes() func(b *vector.Batch, row int, at bound) bool {
	comparers := make([]key.Compare, len(s.by.keys))
	for i, position := range s.by.positions {
		comparers[i] = key.Comparer(s.types[position])
	}
	return func(b *vector.Batch, row int, at bound) bool {
		for i, position := range s.by.positions[:at.keys] {
			ours, theirs := b.Columns[position], s.firsts.Columns[position]
			order, reversed := comparers[i](ours, row, theirs, at.row), s.by.keys[i].Descending
			if ours.IsNull(row) || theirs.IsNull(at.row) {
				reversed = !s.by.keys[i].NullsFirst
			}
			if order != 0 {
				return order < 0 != reversed
			}
		}
		return at.after
	}
}

// ranges cuts the order where the first outer keys change, into ranges of about
// the given bytes. Each is its two ends. One value that has more, or any if the
// runs are grouped, gets a range of its own, with further bounds between its ends
// where the first inner keys change. So does a value of those that has more, among its rows.
func (s *sortedRuns) ranges(w *worker, outer, inner int, bytes int64) ([][]bound, error) {
	samples, err := s.by.sort(w, s.firsts, s.account)
	if err != nil {
		return nil, err
	}
	// A range reads a block of each run in vain, so it should not be much smaller than those.
	_, all := sizeOf(s.blocks)
	bytes = max(bytes, min(all/int64(len(s.blocks))*int64(len(s.ends))/4, max(2*bytes, 128<<10)))
	precedes := s.precedes()
	// nextValue takes the samples that agree with the first in some keys.
	nextValue := func(samples *[]uint32, keys int) (value []uint32, size int64) {
		n := 0
		for end := (bound{int((*samples)[0]), keys, true}); n < len(*samples) && precedes(s.firsts, int((*samples)[n]), end); n++ {
			size += s.blocks[(*samples)[n]].Bytes
		}
		value, *samples = (*samples)[:n], (*samples)[n:]
		return value, size
	}
	var ranges [][]bound
	from, filled := bound{}, int64(0)
	for len(samples) > 0 {
		value, size := nextValue(&samples, outer)
		start, alone := bound{row: int(value[0]), keys: outer}, s.grouped || size > bytes
		if !s.grouped && (alone || filled+size > bytes) {
			ranges, from, filled = append(ranges, []bound{from, start}), start, 0
		}
		if !alone {
			filled += size
			continue
		}
		own := []bound{start}
		for piece := int64(0); len(value) > 0; {
			peers, size := nextValue(&value, inner)
			first := bound{row: int(peers[0]), keys: inner}
			if outer < inner && len(peers) > 1 && size > bytes {
				own, piece = append(s.cutAmong(append(own, first), peers, bytes), bound{first.row, inner, true}), 0
				continue
			}
			if piece > 0 && piece+size > bytes {
				own, piece = append(own, first), 0
			}
			piece += size
		}
		from = bound{start.row, outer, true}
		ranges = append(ranges, append(own, from))
	}
	if !s.grouped {
		ranges = append(ranges, []bound{from, {after: true}})
	}
	return ranges, nil
}

// cutAmong appends a bound before one of some samples after about every so many bytes.
func (s *sortedRuns) cutAmong(bounds []bound, samples []uint32, bytes int64) []bound {
	var piece int64
	for _, sample := range samples {
		size := s.blocks[sample].Bytes
		if piece > 0 && piece+size > bytes {
			bounds, piece = append(bounds, bound{row: int(sample), keys: len(s.by.keys)}), 0
		}
		piece += size
	}
	return bounds
}

// rangeLoader is one worker's memory for the ranges that it sorts.
type rangeLoader struct {
	*sortedRuns
	worker   *worker
	precedes func(*vector.Batch, int, bound) bool
	all      *vector.Batch
	held     int64
	buffer   spill.Buffer
	slice    vector.Batch
}

func (s *sortedRuns) newLoader(w *worker) *rangeLoader {
	return &rangeLoader{sortedRuns: s, worker: w, precedes: s.precedes(), all: vector.NewBatch(s.types)}
}

// load makes all the rows between two bounds, and returns their order.
func (l *rangeLoader) load(from, to bound) ([]uint32, error) {
	l.all.Clear()
	start, runs := 0, 0
	for _, end := range l.ends {
		blockAt := func(at bound) int {
			return start + sort.Search(end-start, func(i int) bool { return !l.precedes(l.firsts, start+i, at) })
		}
		before := l.all.Len
		for _, block := range l.blocks[max(blockAt(from)-1, start):blockAt(to)] {
			if err := l.add(block, from, to); err != nil {
				return nil, err
			}
		}
		start, runs = end, runs+hot.One(l.all.Len > before)
	}
	if runs <= 1 {
		return vector.Identity(l.all.Len), nil
	}
	return l.by.sort(l.worker, l.all, l.account)
}

func (l *rangeLoader) add(block spill.Block, from, to bound) error {
	b, err := l.worker.scratch.Read(block, l.types, &l.buffer)
	if err != nil {
		return err
	}
	rowAt := func(at bound) int { return sort.Search(b.Len, func(i int) bool { return !l.precedes(b, i, at) }) }
	if first, end := rowAt(from), rowAt(to); first < end {
		l.slice.Slice(b, first, end-first)
		l.all.Append(&l.slice)
	}
	if err := l.account.Resize(&l.held, l.all.Size()); err != nil {
		return err
	}
	return l.worker.check()
}

// flow returns the sorted rows, whose first columns are known as columns. Each of
// ranges belongs to one partition, and each of its pieces is a morsel.
func (s *sortedRuns) flow(columns []*plan.Column, ranges [][]bound, partitions int, partitionOf func(r int) int) *flow {
	type morsel struct {
		from, to  bound
		partition int
	}
	var morsels []morsel
	for r, bounds := range ranges {
		for i, to := range bounds[1:] {
			morsels = append(morsels, morsel{bounds[i], to, partitionOf(r)})
		}
	}
	open := func(w *worker, next push) (produce, error) {
		loader := s.newLoader(w)
		var out vector.Batch
		return func(m int) error {
			rows, err := loader.load(morsels[m].from, morsels[m].to)
			if err != nil {
				return err
			}
			visible := &vector.Batch{Columns: loader.all.Columns[:len(columns)]}
			return w.inBatches(0, len(rows), func(from, n int) error {
				out.Gather(visible, rows[from:from+n])
				out.Partition = morsels[m].partition
				return next(&out)
			})
		}, nil
	}
	rows, _ := sizeOf(s.blocks)
	return &flow{
		columns: columns, rows: int64(rows), partitions: partitions, laborious: true, accounts: []*memory.Account{s.account},
		phases: []phase{{len(morsels), func(m int) int { return morsels[m].partition }, open}},
	}
}
