package key

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Words gives each row the first word of its sort key. A row with a lower word
// sorts before one with a higher; equal words tell nothing.
type Words struct {
	entries  []entry
	words    []uint64
	collator Collator
	flat     vector.Vector
}

// HasWords reports whether [Words] can order values of t.
func HasWords(t *types.Type) bool { return hasWords(t) && t.Kind != types.KindNull }

// Of returns the words of a key of any shape, borrowed.
func (w *Words) Of(order Order) []uint64 {
	v := w.flat.Flatten(w.collator.Keys(order.Values))
	w.entries, w.words = numbered(hot.Sized(w.entries, v.Len), 0), hot.Sized(w.words, v.Len)
	loadWords(w.entries, v, 0, order.Descending)
	for i, e := range w.entries {
		w.words[i] = e.word
	}
	for i := range v.Valid.Nulls(v.Len) {
		w.words[i] = uint64(hot.One(!order.NullsFirst)) * math.MaxUint64
	}
	return w.words
}

// Leaders keeps the lowest [Words] of each group, to drop rows that rank behind them.
type Leaders struct {
	Count    int  // how many lead a group
	Distinct bool // equal words take one place

	lowest []uint64 // Count for each group, ascending
	kept   []uint32
}

// Size returns the bytes that so many groups need.
func (l *Leaders) Size(groups int) int64 { return 8 * int64(groups) * int64(l.Count) }

// Reset forgets every group.
func (l *Leaders) Reset() { l.lowest = l.lowest[:0] }

// Add enters rows, whose groups are below count.
func (l *Leaders) Add(words []uint64, groups []uint32, count int) {
	for len(l.lowest) < count*l.Count {
		l.lowest = append(l.lowest, math.MaxUint64)
	}
	for i, word := range words {
		lowest := l.lowest[int(groups[i])*l.Count:][:l.Count]
		if word >= lowest[len(lowest)-1] {
			continue
		}
		if at, found := slices.BinarySearch(lowest, word); !found || !l.Distinct {
			copy(lowest[at+1:], lowest[at:])
			lowest[at] = word
		}
	}
}

// Select returns those of some added rows that may still lead their groups, borrowed.
func (l *Leaders) Select(words []uint64, groups []uint32) []uint32 {
	l.kept = hot.Sized(l.kept, len(words))
	n := 0
	for i, word := range words {
		l.kept[n] = uint32(i)
		n += hot.One(word <= l.lowest[(int(groups[i])+1)*l.Count-1])
	}
	return l.kept[:n]
}

// Cutoff drops rows that are sure to sort after a given one. Its zero value drops none.
type Cutoff struct {
	set   bool
	word  uint64
	words Words
	kept  []uint32
}

// Set places the cutoff at a row of the first key.
func (c *Cutoff) Set(order Order, row int) {
	if c.set = HasWords(order.Values.Type); c.set {
		var value vector.Vector
		value.Slice(order.Values, row, 1)
		order.Values = &value
		c.word = c.words.Of(order)[0]
	}
}

// Select returns the rows of the first key that are not dropped, borrowed.
func (c *Cutoff) Select(order Order) []uint32 {
	if !c.set {
		return vector.Identity(order.Values.Len)
	}
	c.kept = hot.Sized(c.kept, order.Values.Len)
	n := 0
	for i, word := range c.words.Of(order) {
		c.kept[n] = uint32(i)
		n += hot.One(word <= c.word)
	}
	return c.kept[:n]
}
