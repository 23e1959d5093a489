package aggregate

import (
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// These are the short cuts of [function.Sliding].

func (c *counter) Slide(frames []function.Span, args []*vector.Vector) bool {
	mask := &c.present.mask
	mask.Reset(types.Boolean, args[0].Len)
	for _, arg := range args {
		mask.AddNulls(arg)
	}
	present := function.NewCandidates(mask, true)
	c.counts = hot.Sized(c.counts, len(frames))
	for i, f := range frames {
		c.counts[i] = int64(present.Before(f.To) - present.Before(f.From))
	}
	return true
}

// Slide subtracts running totals, if no sum can outgrow a cell.
func (s *exactSums) Slide(frames []function.Span, args []*vector.Vector) bool {
	v := args[0]
	if v.Wide {
		return false
	}
	totals := make([]int64, v.Len+1)
	var magnitudes uint64
	for i, x := range vector.Values[int64](s.asLongs(v))[:v.Len] {
		if v.Valid != nil && !v.Valid.Get(i) {
			x = 0
		}
		totals[i+1], magnitudes = totals[i]+x, magnitudes|uint64(x^x>>63)
	}
	if bits.Len64(magnitudes)+bits.Len(uint(v.Len)) > 60 {
		return false
	}
	present := function.NewCandidates(v, true)
	s.cells, s.wide = hot.Sized(s.cells, len(frames)), s.wide[:0]
	for i, f := range frames {
		if s.cells[i] = 0; present.Before(f.To) > present.Before(f.From) {
			s.cells[i] = 2*(totals[f.To]-totals[f.From]) + 1
		}
	}
	return true
}

func (a *average) Slide(frames []function.Span, args []*vector.Vector) bool {
	return a.sums.Slide(frames, args) && a.counter.Slide(frames, args)
}

func (f *fold[T]) Slide(frames []function.Span, args []*vector.Vector) bool {
	v := args[0]
	if f.slide == nil || v.Wide {
		return false
	}
	f.state, f.seen = hot.Sized(f.state, len(frames)), hot.Sized(f.seen, len(frames))
	return f.slide(f.state, f.seen, frames, vector.Values[T](v)[:v.Len], v.Valid)
}

// fewRereads reports whether it is cheap to start afresh wherever a frame's start moves.
func fewRereads(frames []function.Span, rows int) bool {
	var last function.Span
	reads := 0
	for _, f := range frames {
		if f.From != last.From {
			last.To = f.From
		}
		reads, last = reads+int(f.To-last.To), f
	}
	return reads <= function.MostRereads*rows
}

func slideDoubles(sums []float64, seen []bool, frames []function.Span, values []float64, valid vector.Bitmap) bool {
	if !fewRereads(frames, len(values)) {
		return false
	}
	var last function.Span
	total, some := 0.0, false
	for i, f := range frames {
		if f.From != last.From {
			last.To, total, some = f.From, 0, false
		}
		for row := int(last.To); row < int(f.To); row++ {
			if valid == nil || valid.Get(row) {
				total, some = total+values[row], true
			}
		}
		sums[i], seen[i], last = total, some, f
	}
	return true
}

// slideExtreme keeps a queue of the rows that no later one beats, so the first is the best.
func slideExtreme[T number](greatest bool) func([]T, []bool, []function.Span, []T, vector.Bitmap) bool {
	return func(state []T, seen []bool, frames []function.Span, values []T, valid vector.Bitmap) bool {
		queue, head, tail, next := make([]uint32, len(values)), 0, 0, uint32(0)
		for i, f := range frames {
			for ; next < f.To; next++ {
				if valid != nil && !valid.Get(int(next)) {
					continue
				}
				for x := values[next]; tail > head; tail-- {
					if y := values[queue[tail-1]]; greatest && !before(y, x) || !greatest && !before(x, y) {
						break
					}
				}
				queue[tail], tail = next, tail+1
			}
			for head < tail && queue[head] < f.From {
				head++
			}
			if seen[i] = head < tail; seen[i] {
				state[i] = values[queue[head]]
			}
		}
		return true
	}
}

func (m *moments) Slide(frames []function.Span, args []*vector.Vector) bool {
	first, second := args[0], args[m.args-1]
	if !fewRereads(frames, first.Len) {
		return false
	}
	m.Reset()
	m.Grow(len(frames))
	x, y := vector.Values[float64](first), vector.Values[float64](second)
	for i, f := range frames {
		state := m.state(i)
		if i > 0 && f.From == frames[i-1].From {
			copy(state, m.state(i-1))
			f.From = frames[i-1].To
		}
		for row := int(f.From); row < int(f.To); row++ {
			if !first.IsNull(row) && !second.IsNull(row) {
				m.update(state, x[row], y[row])
			}
		}
	}
	return true
}
