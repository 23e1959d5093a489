package function

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Window declares a function that only OVER can apply. Its fields mean what
// those of [Aggregate] do.
type Window struct {
	Name    string
	Doc     string
	Example Example

	Args     []Param
	Result   *types.Type
	ResultOf func(b *Binding) (*types.Type, error)
	Kernel   WindowKernel
	Rewrite  func(b *Binding) (plan.Expr, error)

	// Frame returns the one frame that a call may have, which its kernel does not
	// read. It is nil for a function that takes any.
	Frame func(call *plan.AggregateCall) plan.Frame
	// SkipsNulls lets a call say IGNORE NULLS. It then has a last argument of true.
	SkipsNulls bool
	// InPieces says that the kernel needs only a row's frame if that is bounded,
	// [WindowRows.Outside], and what Picks says. Otherwise it needs whole partitions.
	InPieces bool
	// Picks says which value of its first argument the kernel gives a row, if that may lie any
	// number of rows away: the n-th of the frame or, where Frame is set, the n-th after the row.
	// Otherwise n is 0.
	Picks func(call *plan.AggregateCall) (n int64, skipNulls bool)
	// ReadsPeers says that the kernel reads [WindowRows.Peers], whatever its frame.
	ReadsPeers bool

	Null  func(b *Binding) bool
	Label func(b *Binding) string
}

// WindowKernel computes a call for all of some partitions. It resets out, which
// may borrow from args. Those are flat or, where they are literals, constant.
type WindowKernel func(out *vector.Vector, call *plan.AggregateCall, rows WindowRows, args []*vector.Vector)

// WindowRows describes whole partitions, whose rows are sorted and numbered from 0.
type WindowRows interface {
	Len() int
	// Partitions returns the first row of each partition, and then Len.
	Partitions() []uint32
	// Peers does so for each run of rows that tie in a partition's order.
	Peers() []uint32
	// Frames returns each row's frame.
	Frames() []Span
	// Outside is zero, but where the rows are a piece of one large partition.
	Outside() Outside
}

// Outside counts the rest of a partition.
type Outside struct {
	RowsBefore, RowsAfter uint32
	PeersBefore           uint32 // the runs of peers that end before the piece
	TiedBefore, TiedAfter uint32 // those of the rows that tie with its first row, and with its last
}

// Span is the rows from From up to To, which is no smaller. In a list of frames
// neither ever decreases.
type Span struct{ From, To uint32 }

// Sliding is an [Accumulator] that has a short cut for overlapping frames.
type Sliding interface {
	// Slide drops every group, and makes one of each frame's rows of args, which
	// are flat. It may report false instead, and leave the groups in any state.
	Slide(frames []Span, args []*vector.Vector) bool
}

// MostRereads is how many times, on average, a row is read to give frames that
// overlap a floating-point result in Spark's order of operations. Wider frames
// are merged from parts, which rounds differently.
const MostRereads = 512

// AddWindows registers window functions. It panics if a name is taken.
func (r *Registry) AddWindows(functions ...Window) {
	for i := range functions {
		register(r, r.windows, &functions[i], functions[i].Name, nil)
	}
}

// Window returns the window function called name, or nil.
func (r *Registry) Window(name string) *Window { return r.windows[name] }

// WindowKernel returns the kernel of a call over frames, or nil if that needs its accumulator.
func (r *Registry) WindowKernel(call *plan.AggregateCall) WindowKernel {
	if f := r.windows[call.Name]; f != nil {
		return f.Kernel
	}
	return r.aggregates[call.Name].OverFrames
}

// WorksInPieces reports whether a call can be computed without all of a partition in memory.
func (r *Registry) WorksInPieces(call *plan.AggregateCall) bool {
	if f := r.windows[call.Name]; f != nil {
		return f.InPieces
	}
	return r.aggregates[call.Name].Accumulator != nil
}

// SkipsNulls reports whether the call says IGNORE NULLS.
func (b *Binding) SkipsNulls() bool { return b.IgnoreNulls != nil && *b.IgnoreNulls }

func (f *Window) bind(b *Binding) (plan.Expr, error) {
	switch {
	case b.Distinct:
		return nil, b.UnsupportedSyntax("DISTINCT")
	case len(b.Order) > 0:
		return nil, b.UnsupportedSyntax("WITHIN GROUP (ORDER BY ...)")
	case b.SkipsNulls() && !f.SkipsNulls:
		return nil, b.UnsupportedSyntax("IGNORE NULLS")
	}
	_, rewritten, result, err := resolve(b, []Overload{{Args: f.Args, Result: f.Result, ResultOf: f.ResultOf}}, f.Label, f.Rewrite)
	if rewritten != nil || err != nil {
		return rewritten, err
	}
	call := &plan.AggregateCall{Name: f.Name, Args: b.Args, Result: result, Null: f.Null == nil || f.Null(b), Settings: b.Settings, Span: b.Span}
	if b.SkipsNulls() {
		call.Args = append(call.Args, plan.Bool(true))
	}
	return call, nil
}

// Candidates numbers the rows of a column that a window function may pick: all,
// or those that are not null.
type Candidates struct {
	before, rows []uint32 // nil when every row is one
}

// NewCandidates returns the candidates among the rows of the flat vector v.
func NewCandidates(v *vector.Vector, skipNulls bool) Candidates {
	if !skipNulls || v.Valid == nil {
		return Candidates{}
	}
	c := Candidates{make([]uint32, v.Len+1), make([]uint32, 0, v.Valid.Count(v.Len))}
	for i := range v.Len {
		if v.Valid.Get(i) {
			c.rows = append(c.rows, uint32(i))
		}
		c.before[i+1] = uint32(len(c.rows))
	}
	return c
}

// Before returns how many candidates lie before a row.
func (c *Candidates) Before(row uint32) uint32 {
	if c.before == nil {
		return row
	}
	return c.before[row]
}

// Row returns the row of a candidate.
func (c *Candidates) Row(candidate uint32) uint32 {
	if c.before == nil {
		return candidate
	}
	return c.rows[candidate]
}

// PickInFrames gives each row the n-th value of its frame, counted from 1 or
// back from -1, or null if there is none.
func PickInFrames(out, values *vector.Vector, frames []Span, n int64, skipNulls bool) {
	values = new(vector.Vector).Flatten(values)
	c, picked := NewCandidates(values, skipNulls), make([]uint32, len(frames))
	var missing []uint32
	for i, frame := range frames {
		from, to := int64(c.Before(frame.From)), int64(c.Before(frame.To))
		at := to + n
		if n > 0 {
			at = from + n - 1
		}
		if from <= at && at < to {
			picked[i] = c.Row(uint32(at))
		} else {
			missing = append(missing, uint32(i))
		}
	}
	out.Gather(values, picked)
	for _, row := range missing {
		out.SetNull(int(row))
	}
}
