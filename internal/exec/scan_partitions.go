package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// splits returns a scan's splits, less the files whose partition values fail one of
// its conditions, even one that no [source.Filter] can state.
func (w *worker) splits(node *plan.Scan, filters []source.Filter) ([]source.Split, error) {
	table, ok := node.Table.(source.FileTable)
	if !ok || len(table.PartitionColumns()) == 0 || len(node.Filters) == 0 || slices.ContainsFunc(node.Filters, plan.IsVolatile) {
		return node.Table.Splits(w.ctx, filters)
	}
	var columns []*plan.Column
	var places []int // of columns, among the partition columns
	for i, column := range node.Output {
		if at := slices.Index(table.PartitionColumns(), node.Positions[i]); at >= 0 {
			columns, places = append(columns, column), append(places, at)
		}
	}
	return table.ChosenSplits(w.ctx, filters, func(values *vector.Batch) []uint32 {
		values, rows := pick(new(vector.Batch), values, places), vector.Identity(values.Len)
		for _, condition := range node.Filters {
			read := plan.ColumnSet{}.Add(condition)
			if known, _ := keep(columns, read); len(known) < len(read) {
				continue
			}
			// An error prunes nothing: the scan raises it if a row gets that far.
			if predicate, err := w.compiler(columns).Predicate(condition); err == nil {
				if passed, err := predicate.Select(values, rows); err == nil {
					rows = passed
				}
			}
		}
		return rows
	})
}
