package exec

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
)

// frameFinder holds the layout of a morsel, each part of which is found when first asked for.
type frameFinder struct {
	frame             plan.Frame // of the call in hand
	marks             []bool
	partitions, peers []uint32
	frames            []function.Span
	framed            plan.Frame // what frames holds, unless it is empty
}

func (f *frameFinder) forgetLayout() {
	f.partitions, f.peers, f.frames = f.partitions[:0], f.peers[:0], f.frames[:0]
}

func (m *windowMorsel) Len() int { return len(m.rows) }

func (m *windowMorsel) Partitions() []uint32 {
	if len(m.partitions) == 0 {
		m.marks = hot.Sized(m.marks, m.Len())
		clear(m.marks)
		m.partitions = m.runs(m.partitions, m.exprs[:len(m.node.Partition)])
	}
	return m.partitions
}

func (m *windowMorsel) Peers() []uint32 {
	if len(m.peers) == 0 {
		m.Partitions()
		m.peers = m.runs(m.peers, m.exprs[len(m.node.Partition):][:len(m.node.Order)])
	}
	return m.peers
}

// runs marks the rows at which one of keys changes, and returns all the marked rows.
func (m *windowMorsel) runs(starts []uint32, keys []plan.Expr) []uint32 {
	m.marks[0] = true
	for _, e := range keys {
		key.MarkChanges(m.values(e), m.marks)
	}
	starts, n := hot.Sized(starts, len(m.marks)+1), 0
	for i, marked := range m.marks {
		starts[n] = uint32(i)
		n += hot.One(marked)
	}
	starts[n] = uint32(len(m.marks))
	return starts[:n+1]
}

func (m *windowMorsel) Frames() []function.Span {
	if len(m.frames) > 0 && m.framed == m.frame {
		return m.frames
	}
	m.frames, m.framed = hot.Sized(m.frames, m.Len()), m.frame
	ends := make([]uint32, m.Len())
	m.findEnds(ends, m.frame.Lower, false)
	for i, end := range ends {
		m.frames[i].From = end
	}
	m.findEnds(ends, m.frame.Upper, true)
	for i, end := range ends {
		m.frames[i].To = max(end, m.frames[i].From)
	}
	return m.frames
}

// findEnds finds each frame's first row or, if upper, the row after its last.
func (m *windowMorsel) findEnds(ends []uint32, bound plan.FrameBound, upper bool) {
	switch {
	case bound.Unbounded:
		endsOfRuns(ends, m.Partitions(), upper)
	case bound.Value != nil:
		m.endsByValue(ends, bound.Value, upper)
	case m.frame.Range:
		endsOfRuns(ends, m.Peers(), upper)
	default:
		starts, shift := m.Partitions(), bound.Rows+int64(hot.One(upper))
		for p, end := range starts[1:] {
			from, to := int64(starts[p]), int64(end)
			for row := from; row < to; row++ {
				ends[row] = uint32(min(max(row+shift, from), to))
			}
		}
	}
}

func endsOfRuns(ends, starts []uint32, upper bool) {
	for r, to := range starts[1:] {
		run, end := ends[starts[r]:to], starts[r+hot.One(upper)]
		for i := range run {
			run[i] = end
		}
	}
}

// endsByValue only ever moves forward, as Spark does, though adding months to
// timestamps can reverse their order.
func (m *windowMorsel) endsByValue(ends []uint32, value plan.Expr, upper bool) {
	order := m.node.Order[0]
	keys, limits := m.values(order.Expr), m.values(value)
	compare, sign, nullSign := key.Comparer(keys.Type), 1-2*hot.One(order.Descending), 2*hot.One(order.NullsFirst)-1
	nulls, past := keys.Valid != nil || limits.Valid != nil, hot.One(upper)
	starts := m.Partitions()
	for p, to := range starts[1:] {
		end := int(starts[p])
		for row := end; row < int(to); row++ {
			for ; end < int(to); end++ {
				direction := sign
				if nulls && (keys.IsNull(end) || limits.IsNull(row)) {
					direction = nullSign
				}
				if direction*compare(keys, end, limits, row) >= past {
					break
				}
			}
			ends[row] = uint32(end)
		}
	}
}
