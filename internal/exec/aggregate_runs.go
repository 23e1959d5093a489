package exec

import (
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// stateRun is partial state or other rows, in which partition p is rows starts[p] to starts[p+1].
type stateRun struct {
	*vector.Batch
	starts hashStarts
}

func rowsIn(runs []*stateRun) int {
	rows := 0
	for _, run := range runs {
		rows += run.Len
	}
	return rows
}

func bytesIn(runs []*stateRun) (bytes int64) {
	for _, run := range runs {
		bytes += run.Size()
	}
	return bytes
}

// runBatches is the size of a run: small enough to be reordered in the cache.
const runBatches = 16

// appendRuns copies all of a table's groups into new runs.
func (p *partitioner) appendRuns(w *worker, runs []*stateRun, t *groupTable) ([]*stateRun, error) {
	for from, size := 0, runBatches*t.BatchRows; from < t.len(); from += size {
		state, err := t.batch(from, min(size, t.len()-from), t.states)
		if err != nil {
			return nil, err
		}
		run := p.partition(state, state.Columns[:len(t.keys)])
		if err := t.account.Grow(run.Size()); err != nil {
			return nil, err
		}
		if err := w.check(); err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (p *partitioner) partition(state *vector.Batch, keys []*vector.Vector) *stateRun {
	run := &stateRun{Batch: emptyLike(state)}
	order := p.sort(keys, state.Len, &run.starts)
	run.AppendRows(state, order)
	return run
}

// loadPartition makes the table one partition of the runs, merged in their order.
func (t *groupTable) loadPartition(w *worker, runs []*stateRun, partition int) error {
	t.reset()
	var piece vector.Batch
	for _, run := range runs {
		err := w.inBatches(int(run.starts[partition]), int(run.starts[partition+1]), func(from, n int) error {
			piece.Slice(run.Batch, from, n)
			return t.merge(&piece)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
