package exec

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func isStreamer(a function.Accumulator) bool {
	_, ok := a.(function.Streamer)
	return ok
}

// maySpill is false for a lone group that disk would not help.
func (t *groupTable) maySpill() bool {
	return t.grouper != nil || slices.ContainsFunc(t.accumulators, isStreamer)
}

// mustSpill reports whether the sink's table has grown too large for memory.
func (s *aggregateSink) mustSpill() bool {
	t := s.table
	if t.held <= t.part || !t.maySpill() {
		return false
	}
	// Where one group's state can be most of the table, it is copied whole on its way to disk.
	if slices.ContainsFunc(t.spilled.types[len(t.keys):], func(t *types.Type) bool { return t.IsNested() || t.Kind == types.KindBinary }) {
		const copies = 6
		return s.scatter != nil || !t.account.MayKeep(copies*t.held)
	}
	return s.scatter != nil && s.table.isLoose() || !t.account.MayKeep(t.held) // with room for its copy in runs
}

// spilledGroups returns the flow of groups whose states are all on disk.
func (a *aggregation) spilledGroups(w *worker) *flow {
	partitions, part := hashPartitions, w.part()
	if len(a.keys) == 0 {
		partitions = 1
	}
	open := func(w *worker, next push) (produce, error) {
		table, err := a.newTable()
		m := &stateMerger{groupTable: table, worker: w, next: next, most: part}
		return func(partition int) error { return m.finish(a.spilled.blocks[partition], 0) }, err
	}
	return &flow{rows: a.spilled.rows(), laborious: true, phases: []phase{{partitions, firstPartition, open}}}
}

// stateMerger is one worker's part in finishing spilled groups.
type stateMerger struct {
	*groupTable
	worker *worker
	next   push
	most   int64 // the bytes of state that it merges in one table
	buffer spill.Buffer
}

// finish pushes the groups of some blocks, which have been split so many times before.
func (m *stateMerger) finish(blocks []spill.Block, splits int) error {
	rows, bytes := sizeOf(blocks)
	large := bytes > m.most
	if large && m.step == plan.PartialAggregate { // the final step merges them anyway
		return m.read(blocks, m.next)
	}
	// With one row in each block, what is left is most likely one key.
	if large && len(m.keys) > 0 && splits < mostSplits && (splits == 0 || rows > len(blocks)) {
		file, err := m.worker.split(blocks, m.spilled.types, splits+1, m.account, func(b *vector.Batch) ([]*vector.Vector, error) {
			return b.Columns[:len(m.keys)], nil
		})
		if err != nil {
			return err
		}
		for _, partitions := range file.inParts(m.most) {
			if err := m.finish(file.of(partitions), splits+1); err != nil {
				return err
			}
		}
		return nil
	}
	m.reset()
	if !large {
		if err := m.read(blocks, m.merge); err != nil {
			return err
		}
		return m.emit(m.worker, m.output, m.next)
	}
	if err := cmp.Or(m.renew(), m.mergeLarge(blocks)); err != nil {
		return err
	}
	if err := m.emit(m.worker, m.results, m.next); err != nil {
		return err
	}
	return m.renew()
}

// renew lets go of the table's memory.
func (m *stateMerger) renew() (err error) {
	_ = m.account.Resize(&m.held, 0) // giving back cannot fail
	m.buffer = spill.Buffer{}
	m.groupTable, err = m.newTable()
	return err
}

func (m *stateMerger) read(blocks []spill.Block, next push) error {
	return m.worker.readBlocks(blocks, m.spilled.types, &m.buffer, next)
}

// mergeLarge merges the states of a few large groups, for one call at a time.
func (m *stateMerger) mergeLarge(blocks []spill.Block) error {
	first := len(m.keys)
	if len(m.accumulators) == 0 {
		return m.read(blocks, m.merge)
	}
	for i, accumulator := range m.accumulators {
		each := func(w *worker, visit func(*function.Groups, []*vector.Vector) error) error {
			return w.readBlocks(blocks, m.spilled.types, &m.buffer, func(b *vector.Batch) error {
				if err := visit(m.assign(b.Columns[:len(m.keys)], b.Len), b.Columns[first:][:m.stateWidths[i]]); err != nil {
					return err
				}
				return m.reserve()
			})
		}
		var err error
		switch a := accumulator.(type) {
		case function.Streamer:
			err = m.stream(a, each)
		case function.Lister:
			if err = m.expect(a, each); err == nil {
				err = each(m.worker, accumulator.Merge)
			}
		default:
			err = each(m.worker, a.Merge)
		}
		if err != nil {
			return err
		}
		first += m.stateWidths[i]
	}
	return nil
}

// eachState passes one call's states to visit.
type eachState = func(w *worker, visit func(*function.Groups, []*vector.Vector) error) error

// expect counts a call's elements, and fails at once if they cannot fit.
func (m *stateMerger) expect(a function.Lister, each eachState) error {
	elements, bytes := 0, int64(0)
	err := each(m.worker, func(_ *function.Groups, state []*vector.Vector) error {
		lists := state[0]
		elements += int(lists.Offsets[lists.Len] - lists.Offsets[0])
		bytes += (&vector.Batch{Columns: state}).CopiedBytes(0, lists.Len)
		return nil
	})
	if err = cmp.Or(err, m.account.Resize(&m.held, m.held+bytes)); err == nil {
		a.Expect(elements)
	}
	return err
}

// stream sorts a call's values, on disk if need be, and adds them in that order.
func (m *stateMerger) stream(a function.Streamer, each eachState) error {
	columns := []*plan.Column{tagColumn, {ID: -1, Field: types.Field{Type: a.ValueType()}}, {ID: -1, Field: types.Field{Type: types.Long}}}
	open := func(w *worker, next push) (produce, error) {
		var out vector.Batch
		return func(int) error {
			return each(w, func(groups *function.Groups, state []*vector.Vector) error {
				values := a.Unpack(groups, state)
				return w.inBatches(0, values.Len, func(from, n int) error {
					out.Slice(values, from, n)
					return next(&out)
				})
			})
		}, nil
	}
	w, account := m.worker, m.account.Sibling()
	defer account.Release()
	by := ordering{[]plan.SortKey{{}, {NullsFirst: true}}, []int{0, 1}}
	sorted, err := w.sorted(&flow{columns: columns, phases: []phase{{1, firstPartition, open}}}, by, account)
	if err != nil {
		return err
	}
	return w.drainSerially(sorted.phases[0], func(b *vector.Batch) error {
		a.AddSorted(b)
		return m.reserve()
	})
}
