package exec

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// picker describes a call that gives each row the n-th of some values, which may be far away.
// Of the rows outside a piece of a partition, it needs only the n that it would count first.
type picker struct {
	n         int64 // 0 for any other call, and negative for one that counts backwards
	skipNulls bool
	fromRow   bool // it counts from the row, and not from the start of its frame
}

func (m *windowMorsel) pickerOf(call *plan.AggregateCall) (p picker) {
	if f := m.worker.Functions.Window(call.Name); f != nil && f.Picks != nil {
		p.n, p.skipNulls = f.Picks(call)
		p.fromRow = f.Frame != nil
	}
	return p
}

// candidates returns a copy of the rows of args that the call could pick from elsewhere.
func (p picker) candidates(args *vector.Batch) *vector.Batch {
	all := function.NewCandidates(new(vector.Vector).Flatten(args.Columns[0]), p.skipNulls)
	count := int64(all.Before(uint32(args.Len)))
	from, to := int64(0), min(p.n, count)
	if p.n < 0 {
		from, to = max(count+p.n, 0), count
	}
	rows := make([]uint32, to-from)
	for i := range rows {
		rows[i] = all.Row(uint32(from) + uint32(i))
	}
	picked := emptyLike(args)
	picked.AppendRows(args, rows)
	return picked
}

func emptyLike(b *vector.Batch) *vector.Batch {
	like := new(vector.Batch)
	for _, column := range b.Columns {
		like.Columns = append(like.Columns, vector.New(column.Type, 0))
	}
	return like
}

// paddedRows is a piece of a partition, with some outer rows before and after it that each frame has.
type paddedRows struct {
	function.WindowRows
	before, after uint32
}

func (r paddedRows) Len() int { return int(r.before+r.after) + r.WindowRows.Len() }

func (r paddedRows) Partitions() []uint32 { return []uint32{0, uint32(r.Len())} }

func (r paddedRows) Frames() []function.Span {
	frames := make([]function.Span, r.Len())
	for i, inner := range r.WindowRows.Frames() {
		frame := function.Span{To: r.before + inner.To + r.after}
		if r.before == 0 {
			frame.From = inner.From
		}
		frames[int(r.before)+i] = frame
	}
	return frames
}

// computePadded computes a [picker] for the rows in hand, between the candidates that lie beyond them.
func (m *windowMorsel) computePadded(out *vector.Vector, call *plan.AggregateCall, args []*vector.Vector, beyond outerState) {
	own := &vector.Batch{Columns: args, Len: m.Len()}
	padded, rows := emptyLike(own), paddedRows{WindowRows: m}
	if beyond.before != nil {
		padded.Append(beyond.before)
		rows.before = uint32(beyond.before.Len)
	}
	if padded.Append(own); beyond.after != nil {
		padded.Append(beyond.after)
		rows.after = uint32(beyond.after.Len)
	}
	var results vector.Vector
	m.worker.Functions.WindowKernel(call)(&results, call, rows, padded.Columns)
	out.Slice(&results, int(rows.before), own.Len)
}
