package collection

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// shortList is the most integers that are quicker to compare in pairs than to hash or sort.
const shortList = 24

// numbering gives the equal elements of each row one number, which no other row has.
type numbering struct {
	set    *key.Set
	owners vector.Vector
	words  [2][]int64
}

func newNumbering(t *types.Type) *numbering {
	return &numbering{set: key.NewSet([]*types.Type{types.Int, t}), owners: vector.Vector{Type: types.Int}}
}

// number fills ids for the elements, or the keys, of one or two sides. It returns a number above them all.
func (n *numbering) number(ids [][]uint32, sides []spread) int {
	short := true
	for i := range sides {
		s := &sides[i]
		ids[i] = hot.Sized(ids[i], len(s.owners))
		if short = short && s.longest() <= shortList; short {
			n.words[i], short = integerWords(n.words[i], s.parts[0])
		}
	}
	if short {
		return n.numberInPairs(ids, sides)
	}
	n.set.Reset()
	for i := range sides {
		if s := &sides[i]; len(s.owners) > 0 {
			n.owners.Data, n.owners.Len = vector.AsBytes(s.owners), len(s.owners)
			n.set.Insert([]*vector.Vector{&n.owners, s.parts[0]}, ids[i])
		}
	}
	return n.set.Len()
}

func (n *numbering) numberInPairs(ids [][]uint32, sides []spread) (count int) {
	var room [2 * shortList]int64
	for row := range len(sides[0].offsets) - 1 {
		seen := room[:0]
		for i := range sides {
			from, to := sides[i].offsets[row], sides[i].offsets[row+1]
			numbers := ids[i][from:to]
			for element, word := range n.words[i][from:to] {
				at := slices.Index(seen, word)
				if at < 0 {
					at, seen = len(seen), append(seen, word)
				}
				numbers[element] = uint32(count + at)
			}
		}
		count += len(seen)
	}
	return count
}

func (s *spread) longest() (elements int) {
	for i := 1; i < len(s.offsets); i++ {
		elements = max(elements, int(s.offsets[i]-s.offsets[i-1]))
	}
	return elements
}

// integerWords copies v's values into the memory of words, if they are integers and none is null.
func integerWords(words []int64, v *vector.Vector) (_ []int64, ok bool) {
	if v.Shape != vector.Flat || v.Valid != nil && v.Valid.Count(v.Len) < v.Len {
		return words, false
	}
	switch v.Type.Layout() {
	case types.LayoutInt64:
		return append(words[:0], vector.Values[int64](v)[:v.Len]...), true
	case types.LayoutInt32:
		words = hot.Sized(words, v.Len)
		for i, x := range vector.Values[int32](v)[:v.Len] {
			words[i] = int64(x)
		}
		return words, true
	default:
		return words, false
	}
}

func hasRepeats(words []int64) bool {
	for i, word := range words {
		if slices.Contains(words[:i], word) {
			return true
		}
	}
	return false
}
