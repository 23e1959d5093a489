package exec

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (w *worker) startUnion(node *plan.Union, d demand) (*flow, error) {
	kept, positions := keep(node.Output, d.need)
	union := &flow{columns: kept}
	for _, input := range node.Inputs {
		all, from, items := input.Columns(), make([]*plan.Column, len(kept)), make([]plan.Item, len(kept))
		for i, position := range positions {
			from[i], items[i] = all[position], plan.Item{Column: kept[i], Expr: all[position]}
		}
		f, err := w.start(input, demand{need: plan.SetOf(from), filters: throughItems(d.filters, items)})
		if err != nil {
			return nil, err
		}
		union.append(f.arrange(from, kept))
	}
	return union, nil
}

// append adds the rows of other after f's, as further partitions.
func (f *flow) append(other *flow) {
	if offset := f.partitions; offset > 0 {
		other.renumber(func(partition int) int { return offset + partition })
	}
	f.phases = append(f.phases, other.phases...)
	f.accounts = append(f.accounts, other.accounts...)
	f.workerBytes = max(f.workerBytes, other.workerBytes)
	f.rows, f.serial, f.partitions = f.rows+other.rows, f.serial || other.serial, f.partitions+other.partitions
}

// renumber moves each partition of f to another.
func (f *flow) renumber(to func(partition int) int) {
	for i := range f.phases {
		from := f.phases[i].partition
		f.phases[i].partition = func(morsel int) int { return to(from(morsel)) }
	}
	f.stream(f.columns, func(_ *worker, next push) (push, error) {
		var out vector.Batch
		return func(b *vector.Batch) error {
			out = vector.Batch{Columns: b.Columns, Len: b.Len, Partition: to(b.Partition)}
			return next(&out)
		}, nil
	})
}
