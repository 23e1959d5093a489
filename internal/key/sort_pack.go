package key

import (
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// numbered gives entries the rows from first on, and returns them.
func numbered(entries []entry, first int) []entry {
	for i := range entries {
		entries[i] = entry{row: uint32(first + i)}
	}
	return entries
}

// pack numbers the rows of p, and gives each a word of the leading keys, in just the
// bits that their ranges need. The key that does not fit gives its highest bits.
// That reads each key in order, where breaking ties would read it at random.
func (s *sorter) pack(p piece) piece {
	const leastRows = 64
	s.inParts(p, func(_ int, part piece, from int) { numbered(part.entries, from) })
	if len(p.entries) < leastRows || len(s.keys) < 2 || !isOneWord(s.keys[0]) {
		return p
	}
	for room := 64; room > 0 && p.column < len(s.keys) && HasWords(s.keys[p.column].Values.Type); p.column++ {
		order := s.keys[p.column]
		r := s.loadSpare(p, order)
		nullable := order.Values.Valid != nil
		// Halving a range that has no room for null loses only its last bit.
		dropped := hot.One(nullable && r.high-r.low+1 == 0)
		width := bits.Len64((r.high-r.low)>>dropped + uint64(hot.One(nullable)))
		lost := max(width-room, 0)
		s.inParts(p, func(_ int, part piece, from int) {
			first, null := uint64(hot.One(nullable && order.NullsFirst)), (r.high-r.low)>>dropped+1
			for i, e := range part.spare {
				part.spare[i].word = (e.word-r.low)>>dropped + first
			}
			for i := range order.Values.Valid[min(from>>6, len(order.Values.Valid)):].Nulls(len(part.spare)) {
				part.spare[i].word = null * (1 - first)
			}
			for i, e := range part.spare {
				part.entries[i].word = part.entries[i].word<<(width-lost) | e.word>>lost
			}
		})
		if room, p.packed = room-width, true; dropped+lost > 0 || !isOneWord(order) {
			break
		}
	}
	return p
}

func isOneWord(order Order) bool {
	v := order.Values
	return HasWords(v.Type) && v.Type.Layout() != types.LayoutBytes && !v.Wide
}

// loadSpare gives p's spare entries the first words of a key, and returns the range of those that are not null.
func (s *sorter) loadSpare(p piece, order Order) wordRange {
	ranges, valid := make([]wordRange, p.parts()), order.Values.Valid
	s.inParts(p, func(i int, part piece, from int) {
		loadWords(numbered(part.spare, from), order.Values, 0, order.Descending)
		ranges[i] = noWords
		present := 0
		for null := range valid[min(from>>6, len(valid)):].Nulls(len(part.spare)) {
			ranges[i], present = union([]wordRange{ranges[i], rangeOf(part.spare[present:null])}), null+1
		}
		ranges[i] = union([]wordRange{ranges[i], rangeOf(part.spare[present:])})
	})
	if r := union(ranges); r != noWords {
		return r
	}
	return wordRange{}
}
