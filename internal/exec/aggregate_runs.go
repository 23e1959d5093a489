package exec

import (
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const hashPartitions = 256

// stateRun is partial state, in which partition p is rows starts[p] to starts[p+1].
type stateRun struct {
	*vector.Batch
	starts [hashPartitions + 1]uint32
}

func rowsIn(runs []*stateRun) int {
	rows := 0
	for _, run := range runs {
		rows += run.Len
	}
	return rows
}

// partitioner cuts tables into runs.
type partitioner struct {
	hashes []uint64
	order  []uint32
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
		run := p.partition(state, len(t.keys))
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

func (p *partitioner) partition(state *vector.Batch, keys int) *stateRun {
	p.hashes, p.order = sized(p.hashes, state.Len), sized(p.order, state.Len)
	hashes, order := p.hashes, p.order
	clear(hashes)
	for _, column := range state.Columns[:keys] {
		key.Combine(column, hashes)
	}
	// Bits that key's tables do not use.
	partitionOf := func(hash uint64) uint8 { return uint8(hash >> 24) }
	var next [hashPartitions]uint32
	for _, hash := range hashes {
		next[partitionOf(hash)]++
	}
	run := &stateRun{Batch: &vector.Batch{}}
	for partition, count := range next {
		next[partition] = run.starts[partition]
		run.starts[partition+1] = run.starts[partition] + count
	}
	for row, hash := range hashes {
		order[next[partitionOf(hash)]] = uint32(row)
		next[partitionOf(hash)]++
	}
	for _, column := range state.Columns {
		run.Columns = append(run.Columns, vector.New(column.Type, 0))
	}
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
