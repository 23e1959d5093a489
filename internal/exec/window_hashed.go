package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// needsNoSort reports whether every call aggregates whole partitions, in any order.
func (x *windowing) needsNoSort(w *worker) bool {
	return len(x.node.Order) == 0 && !slices.ContainsFunc(x.node.Calls, func(c plan.WindowCall) bool {
		return !c.Frame.Lower.Unbounded || !c.Frame.Upper.Unbounded || w.Functions.Window(c.Call.Name) != nil
	})
}

// hashed groups the stored rows by partition, and returns them in their own
// order, each with the results of its group. The first kept columns are passed on.
func (x *windowing) hashed(w *worker, store *rowStore, columns []*plan.Column, kept int) (*flow, error) {
	a := &aggregation{query: w.query, keys: x.node.Partition, keyTypes: typesOf(x.node.Partition), account: x.account}
	for _, c := range x.node.Calls {
		a.calls = append(a.calls, c.Call)
	}
	table, err := a.newTable()
	if err != nil {
		return nil, err
	}
	for _, c := range store.chunks {
		groups, err := x.group(w, table, c.Batch)
		if err != nil {
			return nil, err
		}
		c.Columns = append(c.Columns[:kept], groups)
	}
	results := scratchBatch(len(a.calls))
	if _, err := table.results(0, table.len(), results.Columns); err != nil {
		return nil, err
	}
	for _, result := range results.Columns {
		result.ID = vector.NewID()
	}
	f := store.flow(nil).stream(columns, func(_ *worker, next push) (push, error) {
		out, own := new(vector.Batch), scratchBatch(len(a.calls))
		return func(b *vector.Batch) error {
			for c, result := range results.Columns {
				spread(own.Columns[c], result, vector.Values[uint32](b.Columns[kept])[:b.Len])
			}
			*out = vector.Batch{Columns: append(append(out.Columns[:0], b.Columns[:kept]...), own.Columns...), Len: b.Len, Partition: b.Partition}
			return next(out)
		}, nil
	})
	f.accounts = append(f.accounts, x.account)
	return f, x.account.Grow(4*int64(store.rows) + results.Size())
}

// group adds the rows of a chunk to the table, and returns the group of each.
func (x *windowing) group(w *worker, table *groupTable, chunk *vector.Batch) (*vector.Vector, error) {
	ids := vector.New(types.Int, chunk.Len)
	var b, keys vector.Batch
	return ids, w.inBatches(0, chunk.Len, func(from, n int) error {
		b.Slice(chunk, from, n)
		groups := table.assign(pick(&keys, &b, x.at[:len(table.keys)]).Columns, n)
		copy(vector.Values[uint32](ids)[from:], groups.IDs)
		for i, call := range table.calls {
			args := arguments(call, n, func(e plan.Expr) *vector.Vector { return b.Columns[x.column(e)] })
			if err := table.accumulators[i].Update(groups, args); err != nil {
				return err
			}
		}
		return table.reserve()
	})
}
