package exec

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// frameAggregate computes an aggregate call over frames, each distinct one of
// which is a group of its accumulator.
//
// Unless the accumulator has a short cut, a frame's rows are added one by one.
// Where that would read rows too often, a frame is merged from a few aligned
// blocks instead, whose sizes are powers of two.
type frameAggregate struct {
	*worker
	call        *plan.AggregateCall
	accumulator function.Accumulator
	account     *memory.Account
	held        int64
	beyond      outerState

	// levels[0] is the arguments, and levels[l] the state of each block of 1<<l rows.
	levels   []*vector.Batch
	distinct []function.Span
	codes    []uint32

	groups        function.Groups
	ids, blocks   []uint32 // what is waiting to be added
	picked        vector.Batch
	part, results vector.Vector
}

// outerState is the partial state of the rows that every frame has before those in
// hand, and after them. Each is one row, or nil. For a [picker] it is some of those rows' arguments.
type outerState struct{ before, after *vector.Batch }

func newFrameAggregate(w *worker, call *plan.AggregateCall, account *memory.Account) (*frameAggregate, error) {
	accumulator, err := w.Functions.NewAccumulator(call)
	return &frameAggregate{worker: w, call: call, accumulator: accumulator, account: account}, err
}

func (a *frameAggregate) compute(out *vector.Vector, frames []function.Span, args []*vector.Vector) error {
	a.distinct, a.codes = a.distinct[:0], hot.Sized(a.codes, len(frames))
	for i, frame := range frames {
		if i == 0 || frame != frames[i-1] {
			a.distinct = append(a.distinct, frame)
		}
		a.codes[i] = uint32(len(a.distinct) - 1)
	}
	for i, arg := range args {
		args[i] = new(vector.Vector).Flatten(arg)
	}
	a.levels = append(a.levels[:0], &vector.Batch{Columns: args, Len: len(frames)})
	var err error
	if sliding, ok := a.accumulator.(function.Sliding); ok && a.beyond == (outerState{}) && sliding.Slide(a.distinct, args) {
		err = a.accumulator.Result(0, len(a.distinct), &a.results)
	} else {
		err = a.accumulate()
	}
	switch {
	case err != nil:
		return err
	case len(a.distinct) == len(frames):
		out.Alias(&a.results)
	default:
		a.results.ID = vector.NewID()
		spread(out, &a.results, a.codes)
	}
	return a.reserve()
}

func (a *frameAggregate) reserve() error {
	size := a.accumulator.Size() + a.results.Size() + 8*int64(cap(a.distinct)) + 4*int64(cap(a.codes))
	for _, level := range a.levels[1:] {
		size += level.Size()
	}
	return a.account.Resize(&a.held, size)
}

func (a *frameAggregate) accumulate() error {
	if err := a.buildLevels(); err != nil {
		return err
	}
	a.results.Reset(a.call.Result, 0)
	return a.inBatches(0, len(a.distinct), func(from, n int) error {
		a.startGroups(n)
		if err := cmp.Or(a.addToAll(a.beyond.before, n), a.addFrames(a.distinct[from:from+n]), a.addToAll(a.beyond.after, n)); err != nil {
			return err
		}
		if err := a.accumulator.Result(0, n, &a.part); err != nil {
			return err
		}
		a.results.Append(&a.part)
		return a.reserve()
	})
}

func (a *frameAggregate) buildLevels() error {
	mostRereads, reads, widest := 16, 0, 0
	if a.call.Result.IsFloating() {
		mostRereads = function.MostRereads
	}
	for _, frame := range a.distinct {
		reads, widest = reads+int(frame.To-frame.From), max(widest, int(frame.To-frame.From))
	}
	if reads <= mostRereads*a.levels[0].Len {
		return nil
	}
	state := scratchBatch(len(a.accumulator.StateTypes()))
	for below := 0; 2<<below <= widest; below++ {
		level := vector.NewBatch(a.accumulator.StateTypes())
		a.levels = append(a.levels, level)
		err := a.inBatches(0, a.levels[below].Len/2, func(from, n int) error {
			a.startGroups(n)
			for i := range uint32(2 * n) {
				a.ids, a.blocks = append(a.ids, i/2), append(a.blocks, uint32(2*from)+i)
			}
			if err := a.flush(below, n); err != nil {
				return err
			}
			a.accumulator.State(0, n, state.Columns)
			state.Len = n
			level.Append(state)
			return a.reserve()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *frameAggregate) startGroups(n int) {
	a.accumulator.Reset()
	a.accumulator.Grow(n)
}

// addToAll merges one row of state, if there is one, into each of n groups.
func (a *frameAggregate) addToAll(state *vector.Batch, n int) error {
	if state == nil {
		return nil
	}
	a.groups.Set(vector.Identity(n), n)
	a.picked.Gather(state, make([]uint32, n))
	return a.accumulator.Merge(&a.groups, a.picked.Columns)
}

// addFrames adds each frame's blocks from left to right: ever larger ones until
// its start is aligned, and then ever smaller ones.
func (a *frameAggregate) addFrames(frames []function.Span) error {
	rest := slices.Clone(frames)
	for level := range len(a.levels) - 1 {
		size := uint32(1) << level
		for id := range rest {
			if f := &rest[id]; f.From&size != 0 && f.From+size <= f.To {
				a.ids, a.blocks = append(a.ids, uint32(id)), append(a.blocks, f.From>>level)
				f.From += size
			}
		}
		if err := a.flush(level, len(frames)); err != nil {
			return err
		}
	}
	for level := range slices.Backward(a.levels) {
		size := uint32(1) << level
		for id := range rest {
			for f := &rest[id]; f.From+size <= f.To; f.From += size {
				if a.ids, a.blocks = append(a.ids, uint32(id)), append(a.blocks, f.From>>level); len(a.ids) < a.BatchRows {
					continue
				}
				if err := a.flush(level, len(frames)); err != nil {
					return err
				}
			}
		}
		if err := a.flush(level, len(frames)); err != nil {
			return err
		}
	}
	return nil
}

// flush adds the waiting blocks, which are of one level, to their groups.
func (a *frameAggregate) flush(level, groups int) (err error) {
	if len(a.ids) == 0 {
		return nil
	}
	a.groups.Set(a.ids, groups)
	a.picked.Gather(a.levels[level], a.blocks)
	a.ids, a.blocks = a.ids[:0], a.blocks[:0]
	if level == 0 {
		err = a.accumulator.Update(&a.groups, a.picked.Columns)
	} else {
		err = a.accumulator.Merge(&a.groups, a.picked.Columns)
	}
	return cmp.Or(err, a.reserve(), a.check())
}
