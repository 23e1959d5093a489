package optimize

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// A sample is the first window of a few splits, spread over the table.
const (
	sampleWindow = 1024
	sampleSplits = 3
	// rowsPerSampledSplit keeps the work of sampling a small part of the scan's.
	rowsPerSampledSplit = 4_000_000
)

// sampleKey identifies a list of filters, which keep their addresses from rule to rule.
type sampleKey struct {
	first, last plan.Expr
	table       source.Table
}

func canSample(filter plan.Expr) bool { return isHarmless(filter) && !plan.HasSubquery(filter) }

// sample measures the share of a scan's rows that satisfy filters.
func (o *optimizer) sample(n *plan.Scan, filters []plan.Expr) (share float64, ok bool) {
	if _, remote := remoteScan(n); remote != nil {
		return 0, false // it would send a whole split
	}
	share = memoize(&o.samples, sampleKey{filters[0], filters[len(filters)-1], n.Table}, func() float64 {
		read, passed, err := o.readSample(n, filters)
		if err != nil || read == 0 {
			return 0 // the scan itself reports a damaged file, if it must read that part
		}
		return max(float64(passed), 0.5) / float64(read)
	})
	return share, share > 0
}

func (o *optimizer) readSample(n *plan.Scan, filters []plan.Expr) (read, passed int, err error) {
	used := neededPositions(n.Output, plan.ColumnSet{}.Add(filters...))
	compiler := eval.Compiler{Context: o.ctx, Functions: o.Functions, Columns: pick(n.Output, used)}
	predicate, err := compiler.Predicate(plan.Conjoin(filters))
	if err != nil {
		return 0, 0, err
	}
	splits, err := n.Table.Splits(o.ctx, nil)
	if err != nil {
		return 0, 0, err
	}
	var rows int64
	for _, split := range splits {
		rows += split.Rows
	}
	reader := n.Table.NewReader(pick(n.Positions, used), sampleWindow)
	defer func() { err = cmp.Or(err, reader.Close()) }()
	count := min(len(splits), sampleSplits, 1+int(rows/rowsPerSampledSplit))
	for i := range count {
		batch, err := o.firstWindow(reader, splits[(2*i+1)*len(splits)/(2*count)], len(used))
		if err != nil {
			return 0, 0, err
		}
		if batch.Len == 0 {
			continue
		}
		selected, err := predicate.Select(batch, nil)
		if err != nil {
			return 0, 0, err
		}
		read, passed = read+batch.Len, passed+len(selected)
	}
	return read, passed, nil
}

func (o *optimizer) firstWindow(reader source.Reader, split source.Split, columns int) (*vector.Batch, error) {
	if err := reader.Open(o.ctx, split); err != nil {
		return nil, err
	}
	rows, err := reader.Next()
	batch := &vector.Batch{Len: rows, Columns: make([]*vector.Vector, columns)}
	for i := 0; i < columns && rows > 0 && err == nil; i++ {
		batch.Columns[i], err = reader.Column(i, nil)
	}
	return batch, err
}
