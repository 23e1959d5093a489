package aggregate

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// stagedRows holds rows back, so that each summary gets many at once: visiting a
// summary for each row would miss the cache each time.
type stagedRows struct {
	// word gives the eight bytes that the summaries read of each row. It is nil if they read more.
	word          func(*Input) []uint64
	ids, ends     []uint32
	words, sorted []uint64
}

// perGroupOfWords is [PerGroup] for summaries that cannot fail, and that read only
// [Input.Doubles] or, if hashed, only [Input.Hashes].
func perGroupOfWords(call *plan.AggregateCall, hashed bool, start func() Summary) *perGroup {
	p := &perGroup{call: call, start: start, flat: make([]vector.Vector, 1)}
	if p.staged.word = (*Input).Hashes; !hashed {
		p.staged.word = func(in *Input) []uint64 { return recast[uint64](in.Doubles()) }
	}
	return p
}

func recast[To, From uint64 | float64](words []From) []To {
	return vector.Values[To](&vector.Vector{Data: vector.AsBytes(words)})
}

// size includes the room in which the rows will be sorted.
func (s *stagedRows) size() int64 {
	return bytesOf(s.ids) + bytesOf(s.ends) + bytesOf(s.words) + max(bytesOf(s.sorted), 8*int64(len(s.words)))
}

func (p *perGroup) stage(groups *function.Groups) {
	const rowsPerGroup, mostRows = 32, 1 << 20
	s := &p.staged
	s.ids, s.words = append(s.ids, groups.IDs...), append(s.words, s.word(&p.in)...)
	if len(s.ids) >= min(rowsPerGroup*len(p.groups), mostRows) {
		p.addStaged()
	}
}

// addStaged gives each summary its rows, in the order in which they came.
func (p *perGroup) addStaged() {
	s := &p.staged
	if len(s.ids) == 0 {
		return
	}
	ends, sorted := grown(s.ends[:0], len(p.groups)+1), hot.Sized(s.sorted, len(s.words))
	for _, id := range s.ids {
		ends[id+1]++
	}
	for g := 1; g < len(ends); g++ {
		ends[g] += ends[g-1]
	}
	for i, id := range s.ids {
		sorted[ends[id]] = s.words[i]
		ends[id]++
	}
	in, from := &Input{Args: p.in.Args, doubles: recast[float64](sorted), hashes: sorted}, uint32(0)
	for id, to := range ends[:len(p.groups)] {
		if to > from {
			g := p.group(uint32(id))
			_ = g.Add(in, int(from), int(to)) // it cannot fail
			p.measure(g)
		}
		from = to
	}
	s.ids, s.words, s.ends, s.sorted = s.ids[:0], s.words[:0], ends, sorted
}
