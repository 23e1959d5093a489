package exec

import (
	"math"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (w *worker) startValues(node *plan.Values) (*flow, error) {
	rows := vector.NewBatch(typesOf(node.Output))
	rows.Len = len(node.Rows)
	compiler := w.compiler(nil)
	for _, row := range node.Rows {
		for c, e := range row {
			if literal, ok := e.(*plan.Literal); ok {
				rows.Columns[c].AppendValue(literal.Value)
				continue
			}
			projection, err := compiler.Projection(row[c : c+1])
			if err != nil {
				return nil, err
			}
			value, err := projection.Eval(&vector.Batch{Len: 1})
			if err != nil {
				return nil, err
			}
			rows.Columns[c].Append(value[0])
		}
	}
	store := rowStore{chunks: []chunk{{Batch: rows}}, rows: rows.Len, partitions: 1}
	return store.flow(node.Output), nil
}

func (w *worker) startRange(node *plan.Range) *flow {
	const maxMorsels = 1 << 16
	count, partitions := rangeLength(node), max(node.Partitions, 1)
	// Every partition is cut into the same number of morsels, so that a morsel's
	// rows follow from its number.
	perPartition := int(min(count/uint64(partitions)/uint64(w.morselRows()), uint64(maxMorsels/partitions))) + 1
	from, to := 0, partitions
	if node.Tasks > 0 {
		from, to = node.Task*partitions/node.Tasks, (node.Task+1)*partitions/node.Tasks
	}
	partition := func(morsel int) int { return from + morsel/perPartition }
	open := func(w *worker, next push) (produce, error) {
		out := scratchBatch(1)
		return func(morsel int) error {
			out.Partition = partition(morsel)
			first, rows := share(count, out.Partition, partitions)
			offset, rows := share(rows, morsel%perPartition, perPartition)
			value, step := node.Start+int64(first+offset)*node.Step, node.Step
			return w.inBatches(0, int(min(rows, math.MaxInt/2)), func(_, n int) error {
				out.Len = n
				out.Columns[0].Reset(node.Output.Type(), n)
				values, start := vector.Values[int64](out.Columns[0]), value
				for i := range values {
					values[i] = start + int64(i)*step
				}
				value += int64(n) * step
				return next(out)
			})
		}, nil
	}
	return &flow{
		columns: node.Columns(), rows: int64(min(count, math.MaxInt32)), partitions: partitions,
		phases: []phase{{(to - from) * perPartition, partition, open}},
	}
}

func rangeLength(node *plan.Range) uint64 {
	switch {
	case node.Step > 0 && node.End > node.Start:
		return (uint64(node.End-node.Start)-1)/uint64(node.Step) + 1
	case node.Step < 0 && node.End < node.Start:
		return (uint64(node.Start-node.End)-1)/uint64(-node.Step) + 1
	}
	return 0
}

// share returns the start and size of part i when total is cut into equal parts, as Spark cuts it.
func share(total uint64, i, parts int) (start, size uint64) {
	boundary := func(i int) uint64 {
		hi, lo := bits.Mul64(total, uint64(i))
		quotient, _ := bits.Div64(hi, lo, uint64(parts))
		return quotient
	}
	return boundary(i), boundary(i+1) - boundary(i)
}
