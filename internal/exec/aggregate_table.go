package exec

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// groupTable is groups and their accumulators, on one goroutine. Its partial
// state is batches of the keys, then each accumulator's state vectors.
type groupTable struct {
	*aggregation
	grouper      *key.Grouper // nil when there are no keys, and so just one group
	accumulators []function.Accumulator
	stateWidths  []int
	held         int64

	groups          function.Groups
	zeros           []uint32
	keyView, values *vector.Batch
	out             vector.Batch
}

func (a *aggregation) newTable() (*groupTable, error) {
	t := &groupTable{aggregation: a, keyView: scratchBatch(len(a.keys))}
	if len(a.keys) > 0 {
		t.grouper = key.NewGrouper(a.keyTypes)
	}
	width := len(a.calls)
	for _, call := range a.calls {
		accumulator, err := a.Functions.NewAccumulator(call)
		if err != nil {
			return nil, err
		}
		accumulator.Grow(t.len())
		t.accumulators, t.stateWidths = append(t.accumulators, accumulator), append(t.stateWidths, len(accumulator.StateTypes()))
		width += len(accumulator.StateTypes())
	}
	t.values = scratchBatch(width)
	return t, nil
}

func (t *groupTable) len() int {
	if t.grouper == nil {
		return 1
	}
	return t.grouper.Len()
}

func (t *groupTable) isLoose() bool { return t.grouper != nil && t.grouper.Loose }

func (t *groupTable) reset() {
	if t.grouper != nil {
		t.grouper.Reset()
	}
	for _, accumulator := range t.accumulators {
		accumulator.Reset()
		accumulator.Grow(t.len())
	}
}

// assign finds or makes the groups of n rows of keys.
func (t *groupTable) assign(keys []*vector.Vector, n int) *function.Groups {
	if t.grouper == nil {
		t.zeros = hot.Sized(t.zeros, n)
		t.groups.Set(t.zeros, 1)
		return &t.groups
	}
	ids := t.grouper.Assign(keys, n)
	t.groups.Set(ids, t.len())
	for _, accumulator := range t.accumulators {
		accumulator.Grow(t.len())
	}
	return &t.groups
}

// reserve brings the table's reservation up to date.
func (t *groupTable) reserve() error {
	var size int64
	if t.grouper != nil {
		size = t.grouper.Size()
	}
	for _, accumulator := range t.accumulators {
		size += accumulator.Size()
	}
	return t.account.Resize(&t.held, size)
}

// merge adds a batch of partial state.
func (t *groupTable) merge(b *vector.Batch) error {
	groups, state := t.assign(b.Columns[:len(t.keys)], b.Len), b.Columns[len(t.keys):]
	for i, accumulator := range t.accumulators {
		if err := accumulator.Merge(groups, state[:t.stateWidths[i]]); err != nil {
			return err
		}
		state = state[t.stateWidths[i]:]
	}
	return t.reserve()
}

func (t *groupTable) states(from, n int, out []*vector.Vector) ([]*vector.Vector, error) {
	used := 0
	for i, accumulator := range t.accumulators {
		accumulator.State(from, n, out[used:used+t.stateWidths[i]])
		used += t.stateWidths[i]
	}
	return out[:used], nil
}

func (t *groupTable) results(from, n int, out []*vector.Vector) ([]*vector.Vector, error) {
	for i, accumulator := range t.accumulators {
		if err := accumulator.Result(from, n, out[i]); err != nil {
			return nil, err
		}
	}
	return out[:len(t.accumulators)], nil
}

// output is the view that the aggregate's step passes on.
func (t *groupTable) output(from, n int, out []*vector.Vector) ([]*vector.Vector, error) {
	if t.step == plan.PartialAggregate {
		return t.states(from, n, out)
	}
	return t.results(from, n, out)
}

// batch returns n groups' keys and values, borrowed.
func (t *groupTable) batch(from, n int, values view) (*vector.Batch, error) {
	for c, column := range t.keyView.Columns {
		column.Slice(t.grouper.Keys()[c], from, n)
	}
	columns, err := values(from, n, t.values.Columns)
	t.out.Columns, t.out.Len = append(append(t.out.Columns[:0], t.keyView.Columns...), columns...), n
	return &t.out, err
}

// emit pushes every group's keys and values.
func (t *groupTable) emit(w *worker, values view, next push) error {
	return w.inBatches(0, t.len(), func(from, n int) error {
		b, err := t.batch(from, n, values)
		if err != nil {
			return err
		}
		return next(b)
	})
}
