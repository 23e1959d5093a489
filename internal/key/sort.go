package key

import (
	"cmp"
	"context"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Order is one key of a sort.
type Order struct {
	Values     *vector.Vector // flat
	Descending bool
	NullsFirst bool
}

// SortBytesPerRow is the memory that [Sorter.Sort] needs, beside [SortKeyBytes].
const SortBytesPerRow = 2*16 + 4

// Sorter keeps the memory of one sort for the next.
type Sorter struct {
	entries []entry
	rows    []uint32
}

// Sort returns n rows in the order of keys; ties keep their order. They are good until the next call.
//
// It is a radix sort from the most significant bits. The first word packs as many keys
// as fit, and a further word is loaded only for the rows that tie on those before.
func (s *Sorter) Sort(ctx context.Context, keys []Order, n int, parallel Parallel) ([]uint32, error) {
	keys, err := withSortKeys(keys, n, parallel)
	if err != nil {
		return nil, err
	}
	if cap(s.rows) < n {
		s.entries, s.rows = memory.Make[entry](2*n), memory.Make[uint32](n)
	}
	// The first levels split the rows into tasks, which then sort in parallel.
	const tasksWanted, minTaskRows, maxTaskRows = 16, 1 << 12, 1 << 20
	top := sorter{ctx: ctx, keys: keys, taskRows: min(max(n/tasksWanted, minTaskRows), maxTaskRows), parallel: parallel}
	all, rows := piece{entries: s.entries[:n], spare: s.entries[n : 2*n]}, s.rows[:n]
	top.sort(top.pack(all))
	top.each(len(top.tasks), func(i int) {
		s := sorter{ctx: ctx, keys: keys}
		for _, p := range top.tasks[i] {
			s.sort(p)
		}
	})
	top.inParts(all, func(_ int, part piece, from int) {
		for i, e := range part.entries {
			rows[from+i] = e.row
		}
	})
	return rows, cmp.Or(top.err, ctx.Err())
}

// Sort is [Sorter.Sort] on the caller's goroutine, with memory of its own.
func Sort(ctx context.Context, keys []Order, n int) ([]uint32, error) {
	return new(Sorter).Sort(ctx, keys, n, InTurn)
}

// piece is rows that tie on all before word depth of column.
type piece struct {
	entries, spare []entry
	column, depth  int
	loaded         bool // the entries hold that word
	packed         bool // they hold a word of the columns before, which is yet to be sorted by
}

func (p piece) slice(from, to int) piece {
	p.entries, p.spare = p.entries[from:to], p.spare[from:to]
	return p
}

func (p piece) nextColumn() piece {
	return piece{entries: p.entries, spare: p.spare, column: p.column + 1}
}

type sorter struct {
	ctx  context.Context
	keys []Order

	taskRows int // pieces up to this size are put off as tasks
	tasks    [][]piece
	room     int // rows that the last task can still take

	parallel Parallel // for the pieces that are not put off
	err      error
}

func (s *sorter) each(tasks int, task func(int)) {
	if s.err == nil {
		s.err = s.parallel(tasks, task)
	}
}

// partRows is how many rows of a large piece one worker takes at a time.
const partRows = 1 << 16

func (p piece) parts() int { return (len(p.entries) + partRows - 1) / partRows }

// inParts visits each part of p, with its number and its first row in p.
func (s *sorter) inParts(p piece, visit func(i int, part piece, from int)) {
	if len(p.entries) <= partRows {
		visit(0, p, 0)
		return
	}
	s.each(p.parts(), func(i int) { visit(i, p.slice(i*partRows, min((i+1)*partRows, len(p.entries))), i*partRows) })
}

// isShared reports whether several workers should work on p.
func (s *sorter) isShared(p piece) bool { return s.parallel != nil && len(p.entries) > partRows }

func (s *sorter) sort(p piece) {
	const insertionRows = 40
	if len(p.entries) < 2 || p.column == len(s.keys) && !p.packed || s.err != nil || len(p.entries) > insertionRows && s.ctx.Err() != nil {
		return
	}
	if len(p.entries) <= s.taskRows {
		s.putOff(p)
		return
	}
	if !p.loaded && !p.packed && !s.load(&p) {
		return
	}
	switch {
	case len(p.entries) <= insertionRows:
		s.insertionSort(p)
	case s.isShared(p):
		s.sharedRadixSort(p)
	default:
		s.radixSort(p)
	}
}

func (s *sorter) putOff(p piece) {
	if s.room -= len(p.entries); s.room < 0 {
		s.tasks, s.room = append(s.tasks, nil), s.taskRows-len(p.entries)
	}
	s.tasks[len(s.tasks)-1] = append(s.tasks[len(s.tasks)-1], p)
}

// load narrows p to its rows that are not null and loads their words. It
// reports false if it sorted them instead.
func (s *sorter) load(p *piece) bool {
	order := s.keys[p.column]
	if p.depth == 0 && order.Values.Valid != nil {
		var nulls piece
		*p, nulls = splitNulls(*p, order)
		s.sort(nulls.nextColumn())
	}
	if !hasWords(order.Values.Type) {
		s.compareSort(*p)
		return false
	}
	if s.isShared(*p) {
		s.inParts(*p, func(_ int, part piece, _ int) { loadWords(part.entries, order.Values, part.depth, order.Descending) })
	} else {
		loadWords(p.entries, order.Values, p.depth, order.Descending)
	}
	p.loaded = true
	return true
}

func splitNulls(p piece, order Order) (values, nulls piece) {
	front, back := p.entries[:0], p.spare[:0]
	for _, e := range p.entries {
		if order.Values.Valid.Get(int(e.row)) != order.NullsFirst {
			front = append(front, e)
		} else {
			back = append(back, e)
		}
	}
	copy(p.entries[len(front):], back)
	first, last := p.slice(0, len(front)), p.slice(len(front), len(p.entries))
	if order.NullsFirst {
		return last, first
	}
	return first, last
}

func (s *sorter) compareSort(p piece) {
	order := s.keys[p.column]
	compare, sign := Comparer(order.Values.Type), 1-2*hot.One(order.Descending)
	byValue := func(a, b entry) int {
		if s.ctx.Err() != nil { // all tie, which ends the sort soonest
			return 0
		}
		return sign * compare(order.Values, int(a.row), order.Values, int(b.row))
	}
	slices.SortStableFunc(p.entries, byValue)
	for from, to := 0, 1; from < len(p.entries); from, to = to, to+1 {
		for to < len(p.entries) && byValue(p.entries[from], p.entries[to]) == 0 {
			to++
		}
		s.sort(p.slice(from, to).nextColumn())
	}
}

func (s *sorter) insertionSort(p piece) {
	entries := p.entries
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && entries[j-1].word > e.word; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
	for from, to := 0, 1; from < len(entries); from, to = to, to+1 {
		for to < len(entries) && entries[to].word == entries[from].word {
			to++
		}
		if to-from > 1 {
			s.breakTie(p.slice(from, to))
		}
	}
}

// breakTie sorts rows that hold one and the same word.
func (s *sorter) breakTie(p piece) {
	if p.packed {
		p.packed = false
		s.sort(p)
		return
	}
	order := s.keys[p.column]
	if !hasMoreWords(order.Values, p.entries[0].word, p.depth, order.Descending) {
		s.sort(p.nextColumn())
		return
	}
	p.depth, p.loaded = p.depth+1, false
	s.sort(p)
}
