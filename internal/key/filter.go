package key

import (
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Parallel calls task once with each number below tasks, perhaps concurrently.
type Parallel func(tasks int, task func(i int)) error

// InTurn is a [Parallel] that stays on the caller's goroutine.
func InTurn(tasks int, task func(i int)) error {
	for i := range tasks {
		task(i)
	}
	return nil
}

// eachBlock calls visit for consecutive blocks of n rows. The blocks of a task,
// which share its scratch, come from the last to the first.
func eachBlock[Scratch any](parallel Parallel, n int, visit func(scratch *Scratch, from, n int)) error {
	const taskRows = 16 * vector.BatchRows
	return parallel((n+taskRows-1)/taskRows, func(task int) {
		var scratch Scratch
		first := task * taskRows
		for from := (min(n, first+taskRows) - 1) &^ (vector.BatchRows - 1); from >= first; from -= vector.BatchRows {
			visit(&scratch, from, min(vector.BatchRows, n-from))
		}
	})
}

// Filter tells which values may be in a column. It is a bitmap: exact if the
// values are integers that lie close together, and otherwise of their hashes.
// Integers of any width may be tested against each other. Null is never in it.
type Filter struct {
	members simd.Members
	span    span    // of integers
	few     []int64 // the integers, if there are at most fewValues
	exact   bool
}

const fewValues = 512

func presentValues(values []int64, valid vector.Bitmap) (present []int64) {
	for i, x := range values {
		if valid == nil || valid.Get(i) {
			present = append(present, x)
		}
	}
	return present
}

// words turns a column into the integers that a filter tests: its own, or its hashes.
type words struct {
	integers
	block  vector.Vector
	hashes []uint64
}

func (w *words) of(v *vector.Vector) ([]int64, vector.Bitmap) {
	if isInteger(v.Type) {
		return w.read(v)
	}
	v = w.flat.Flatten(v)
	w.hashes = hashRows(w.hashes, []*vector.Vector{v}, v.Len)
	return vector.Values[int64](&vector.Vector{Data: vector.AsBytes(w.hashes)}), v.Valid
}

func (w *words) ofBlock(v *vector.Vector, from, n int) ([]int64, vector.Bitmap) {
	w.block.Slice(v, from, n)
	return w.of(&w.block)
}

// planFilter returns a filter for the first n rows of a flat column, with its
// size chosen and no bitmap yet.
func planFilter(column *vector.Vector, n int, parallel Parallel) (*Filter, error) {
	f := &Filter{span: emptySpan}
	if isInteger(column.Type) {
		spans := make([]span, (n+vector.BatchRows-1)/vector.BatchRows)
		err := eachBlock(parallel, n, func(w *words, from, n int) {
			spans[from/vector.BatchRows] = spanOf(w.ofBlock(column, from, n))
		})
		if err != nil {
			return nil, err
		}
		for _, s := range spans {
			f.span = f.span.union(s)
		}
		if n <= fewValues {
			f.few = presentValues(new(words).ofBlock(column, 0, n))
		}
	}
	f.choose(column.Type, n, math.MaxUint64)
	return f, nil
}

// choose sizes the bitmap for n rows within the filter's span, at up to mostBits.
func (f *Filter) choose(t *types.Type, n int, mostBits uint64) {
	const (
		alwaysExact  = 1 << 18 // bits that cost next to nothing
		hashedPerRow = 16      // and rounded up to a power of two: 3 to 6% of strangers pass
	)
	// The further from the core a bitmap lies, the fewer bits a row it is worth.
	rows := uint64(n)
	worth := max(alwaysExact, min(rows<<14, 1<<23), min(rows<<10, 1<<27), min(rows<<6, 1<<31))
	if f.exact = isInteger(t) && f.span.size() <= min(worth, mostBits); f.exact {
		f.members = simd.Members{Base: f.span.low, Multiplier: 1, Limit: f.span.size()}
	} else {
		width := uint64(min(bits.Len(uint(max(n*hashedPerRow, alwaysExact)-1)), bits.Len64(mostBits)-1))
		f.members = simd.Members{Multiplier: golden, Shift: 64 - width, Limit: 1 << width}
	}
}

func (f *Filter) allocate(account *memory.Account) error {
	size := vector.Words(int(f.members.Limit)) + 1
	err := account.Grow(int64(8 * size))
	if err == nil {
		f.members.Bits = memory.Make[uint64](size)
	}
	return err
}

func (f *Filter) fill(column *vector.Vector, n int, parallel Parallel, account *memory.Account) error {
	if err := f.allocate(account); err != nil {
		return err
	}
	return eachBlock(parallel, n, func(w *words, from, n int) { f.add(w.ofBlock(column, from, n)) })
}

func (f *Filter) add(values []int64, valid vector.Bitmap) {
	bitmap := f.members.Bits
	var at, pending uint64 // neighbouring values share one atomic write
	for i, x := range values {
		if valid != nil && !valid.Get(i) {
			continue
		}
		bit := f.members.Position(x)
		if bit>>6 != at {
			setBits(&bitmap[at], pending)
			at, pending = bit>>6, 0
		}
		pending |= 1 << (bit & 63)
	}
	setBits(&bitmap[at], pending)
}

func setBits(word *uint64, mask uint64) {
	if atomic.LoadUint64(word)&mask != mask {
		atomic.OrUint64(word, mask)
	}
}

// Bounds returns the least and greatest value of a filter of integers.
func (f *Filter) Bounds() (low, high int64, ok bool) {
	return f.span.low, f.span.high, f.span.size() > 0
}

// Values returns all the values of a filter of a few integers, and otherwise nil.
func (f *Filter) Values() []int64 { return f.few }

// Tester applies a filter on one goroutine.
type Tester struct {
	Filter *Filter

	words  words
	picked vector.Vector
	passed []uint32
	mask   []uint64
}

// Select returns those of rows, or of all if it is nil, where v may be in the
// filter. The result is borrowed, and never nil.
func (t *Tester) Select(v *vector.Vector, rows []uint32) []uint32 {
	if rows != nil {
		t.picked.Gather(v, rows)
		v = &t.picked
	}
	values, valid := t.words.of(v)
	t.passed = hot.Sized(t.passed, len(values)+1)
	passed := t.passed[:simd.SelectMembers(t.passed, values, &t.Filter.members)]
	if valid != nil {
		t.mask = hot.Sized(t.mask, vector.Words(len(passed)))
		simd.MaskMembers(t.mask, passed, valid)
		passed = passed[:simd.SelectMasked(passed, passed, t.mask)]
	}
	if rows != nil {
		for i, row := range passed {
			passed[i] = rows[row]
		}
	}
	return passed
}
