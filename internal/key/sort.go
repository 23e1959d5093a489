package key

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Order is one key of a sort.
type Order struct {
	Values     *vector.Vector // flat
	Descending bool
	NullsFirst bool
}

// SortBytesPerRow is the memory that [Sort] needs, beside [SortKeyBytes].
const SortBytesPerRow = 2*16 + 4

// Sort returns n rows in the order of keys; ties keep their order.
//
// It is a radix sort from the most significant bits, which loads the next word
// of a key only for the rows that tie on the words before.
func Sort(keys []Order, n int, parallel Parallel) ([]uint32, error) {
	return SortUntil(context.Background(), keys, n, parallel)
}

// SortUntil is [Sort] that soon fails once ctx has ended.
func SortUntil(ctx context.Context, keys []Order, n int, parallel Parallel) ([]uint32, error) {
	keys, err := withSortKeys(keys, n, parallel)
	if err != nil {
		return nil, err
	}
	entries := memory.Make[entry](n)
	for from := 0; from < n && ctx.Err() == nil; from += strideRows {
		for i := from; i < min(from+strideRows, n); i++ {
			entries[i].row = uint32(i)
		}
	}
	// The first levels split the rows into tasks, which then sort in parallel.
	const tasksWanted, minTaskRows = 16, 1 << 12
	top := sorter{ctx: ctx, keys: keys, taskRows: max(n/tasksWanted, minTaskRows)}
	top.sort(piece{entries: entries, spare: memory.Make[entry](n)})
	err = parallel(len(top.tasks), func(i int) {
		s := sorter{ctx: ctx, keys: keys}
		for _, p := range top.tasks[i] {
			s.sort(p)
		}
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	rows := memory.Make[uint32](n)
	for i := range rows {
		rows[i] = entries[i].row
	}
	return rows, nil
}

// piece is rows that tie on all before word depth of column.
type piece struct {
	entries, spare []entry
	column, depth  int
	loaded         bool // the entries hold that word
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
}

func (s *sorter) sort(p piece) {
	const insertionRows = 40
	if len(p.entries) < 2 || p.column == len(s.keys) || len(p.entries) > insertionRows && s.ctx.Err() != nil {
		return
	}
	if len(p.entries) <= s.taskRows {
		s.putOff(p)
		return
	}
	if !p.loaded && !s.load(&p) {
		return
	}
	if len(p.entries) <= insertionRows {
		s.insertionSort(p)
	} else {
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
	for rest := p.entries; len(rest) > 0; {
		loadWords(s.stride(&rest), order.Values, p.depth, order.Descending)
	}
	p.loaded = true
	return len(p.entries) <= strideRows || s.ctx.Err() == nil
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
	compare, sign := Comparer(order.Values.Type), 1-2*one(order.Descending)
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
	order := s.keys[p.column]
	if !hasMoreWords(order.Values, p.entries[0].word, p.depth, order.Descending) {
		s.sort(p.nextColumn())
		return
	}
	p.depth, p.loaded = p.depth+1, false
	s.sort(p)
}

func (s *sorter) radixSort(p piece) {
	low, high := p.entries[0].word, p.entries[0].word
	for _, e := range p.entries {
		low, high = min(low, e.word), max(high, e.word)
	}
	if low == high {
		s.breakTie(p)
		return
	}
	shift := uint(max(bits.Len64(high-low)-8, 0)) & 63
	var ends [256]uint32
	for rest := p.entries; len(rest) > 0; {
		for _, e := range s.stride(&rest) {
			ends[uint8((e.word-low)>>shift)]++
		}
	}
	var total uint32
	for bucket, count := range ends {
		ends[bucket], total = total, total+count
	}
	for rest := p.entries; len(rest) > 0; {
		for _, e := range s.stride(&rest) {
			bucket := uint8((e.word - low) >> shift)
			p.spare[ends[bucket]] = e
			ends[bucket]++
		}
	}
	if len(p.entries) > strideRows && s.ctx.Err() != nil {
		return
	}
	copy(p.entries, p.spare)
	from := 0
	for _, end := range &ends {
		if int(end)-from > 1 {
			s.sort(p.slice(from, int(end)))
		}
		from = int(end)
	}
}

// Cutoff drops rows that are sure to sort after a given one, judging by the
// first word of the first key. Its zero value drops none.
type Cutoff struct {
	set, null bool
	word      uint64
	entries   []entry
	kept      []uint32
	collator  Collator
}

// Set places the cutoff at a row of the first key.
func (c *Cutoff) Set(order Order, row int) {
	c.set, c.null = hasWords(order.Values.Type), order.Values.IsNull(row)
	if c.set && !c.null {
		var value vector.Vector
		value.Slice(order.Values, row, 1)
		at := []entry{{}}
		loadWords(at, c.collator.Keys(&value), 0, order.Descending)
		c.word = at[0].word
	}
}

// Select returns the rows of the first key that are not dropped, borrowed.
func (c *Cutoff) Select(order Order) []uint32 {
	v := order.Values
	if !c.set || c.null && !order.NullsFirst {
		return vector.Identity(v.Len)
	}
	c.entries, c.kept = sized(c.entries, v.Len), sized(c.kept, v.Len)
	for i := range c.entries {
		c.entries[i].row = uint32(i)
	}
	loadWords(c.entries, c.collator.Keys(v), 0, order.Descending)
	n := 0
	for i, e := range c.entries {
		keep := e.word <= c.word && !c.null
		if v.Valid != nil && !v.Valid.Get(i) {
			keep = order.NullsFirst
		}
		c.kept[n] = e.row
		n += one(keep)
	}
	return c.kept[:n]
}

// strideRows is how many entries a pass takes between looks for a cancel.
const strideRows = 1 << 18

// stride takes the next entries of a pass, and none of a long one that is cancelled.
func (s *sorter) stride(rest *[]entry) (next []entry) {
	if len(*rest) <= strideRows {
		next, *rest = *rest, nil
	} else if s.ctx.Err() == nil {
		next, *rest = (*rest)[:strideRows], (*rest)[strideRows:]
	} else {
		*rest = nil
	}
	return next
}
