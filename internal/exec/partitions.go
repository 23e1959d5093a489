package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// SetsPartitions reports whether a user can count on the number of node's partitions.
func SetsPartitions(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Repartition, *plan.Limit, *plan.Range:
		return true
	case *plan.Scan:
		table, ok := node.Table.(source.Partitioned)
		return ok && table.SetsPartitions()
	case *plan.Aggregate:
		return false
	case *plan.Sort:
		if !node.WithinPartitions {
			return node.Top > 0
		}
	case *plan.SharedScan:
		return SetsPartitions(node.Shared.Query)
	}
	return slices.ContainsFunc(plan.Inputs(node), SetsPartitions)
}

// cut gives a flow of a few large partitions more of them, by its size alone, so
// that several workers can write it. It returns the first morsel of each.
func (w *worker) cut(f *flow) []int {
	const most, leastBatches, usualColumns = 8, 64, 8
	if len(f.phases) != 1 || f.serial {
		return nil
	}
	p := f.phases[0]
	size := f.rows / int64(w.BatchRows) * int64(max(1, len(f.columns)/usualColumns))
	count := int(min(most, int64(p.morsels), size/leastBatches)) &^ 1 // an even number keeps two workers level
	if count <= len(partitionStarts(p)) {
		return nil
	}
	starts := make([]int, count)
	for i := range starts {
		starts[i] = i * p.morsels / count
	}
	return starts
}

func partitionStarts(p phase) (starts []int) {
	for morsel := range p.morsels {
		if morsel == 0 || p.partition(morsel) != p.partition(morsel-1) {
			starts = append(starts, morsel)
		}
	}
	return starts
}

// drainPartitions gives each partition of f to one worker, or all workers to a lone partition.
func (w *worker) drainPartitions(f *flow, mayCut bool, open func(partition int) (Sink, error)) error {
	var cuts []int
	if mayCut {
		cuts = w.cut(f)
	}
	if f.partitions == 1 && cuts == nil {
		out := partitionWriter{open: open}
		defer out.abandon()
		if err := w.drainInOrder(f, out.write); err != nil {
			return err
		}
		return out.close()
	}
	defer f.finish()
	for _, p := range f.phases {
		starts := cuts
		if starts == nil {
			starts = partitionStarts(p)
		}
		partitions := &tickets{count: len(starts)}
		starts = append(starts, p.morsels)
		err := w.fork(w.workers(f, partitions.count), func(w *worker, _ int) error {
			out := partitionWriter{open: open}
			defer out.abandon()
			produce, err := p.open(w, w.slim(out.write))
			if err != nil {
				return err
			}
			return w.each(partitions, func(i int) error {
				if cuts != nil {
					out.open = func(int) (Sink, error) { return open(i) }
				}
				for morsel := starts[i]; morsel < starts[i+1]; morsel++ {
					if err := produce(morsel); err != nil {
						return err
					}
				}
				return out.close()
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partitionWriter opens a partition's sink at its first row.
type partitionWriter struct {
	open func(partition int) (Sink, error)
	sink Sink
}

func (p *partitionWriter) write(b *vector.Batch) error {
	if p.sink == nil {
		sink, err := p.open(b.Partition)
		if err != nil {
			return err
		}
		p.sink = sink
	}
	return p.sink.Write(b)
}

func (p *partitionWriter) close() error {
	sink := p.sink
	if p.sink = nil; sink == nil {
		return nil
	}
	return sink.Close()
}

// abandon closes a sink after an error, which matters more than its own.
func (p *partitionWriter) abandon() { _ = p.close() }
