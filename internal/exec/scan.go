package exec

import (
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// scan is what the workers of one scan share.
type scan struct {
	table     source.Table
	splits    []source.Split
	columns   []*plan.Column // those read
	positions []int          // of columns, in the table
	output    []int          // indexes into columns
	steps     []scanStep
}

// scanStep is a test that a scan applies before it reads the remaining columns:
// a condition of the query's, or a join's filter on one column.
type scanStep struct {
	columns   []int // indexes into the scan's
	condition plan.Expr
	keys      *key.Filter
}

func (w *worker) startScan(node *plan.Scan, d demand) (*flow, error) {
	// Only conditions that cannot fail may be reordered. The rest follow the scan.
	var free, guarded []plan.Expr
	for _, condition := range node.Filters {
		if plan.CanFail(condition) || plan.IsVolatile(condition) {
			guarded = append(guarded, condition)
		} else {
			free = append(free, condition)
		}
	}
	if slices.ContainsFunc(node.Filters, plan.IsVolatile) {
		free, guarded, d = nil, node.Filters, d.unfiltered()
	}
	output := d.reading(guarded...)
	read := output.reading(free...).need
	for _, filter := range d.filters {
		read[filter.column] = true
	}

	s := &scan{table: node.Table}
	var indexes []int
	s.columns, indexes = keep(node.Output, read)
	for _, i := range indexes {
		s.positions = append(s.positions, node.Positions[i])
	}
	s.addConditions(free)
	if err := s.addKeyFilters(w, d.filters); err != nil {
		return nil, err
	}
	var err error
	if s.splits, err = w.splits(node, s.sourceFilters()); err != nil {
		return nil, err
	}

	f := &flow{workerBytes: s.bufferBytes(), partitions: 1, phases: []phase{{len(s.splits), s.partition, s.open}}}
	f.columns, s.output = keep(s.columns, output.need)
	for _, split := range s.splits {
		f.rows, f.partitions = f.rows+split.Rows, split.Partition+1
	}
	if part, ok := node.Table.(source.Counted); ok {
		f.partitions = max(f.partitions, part.Partitions())
	}
	if len(guarded) > 0 {
		f = w.filter(f, plan.Conjoin(guarded), d.need)
	}
	return f, nil
}

func (s *scan) partition(morsel int) int { return s.splits[morsel].Partition }

// addConditions makes one step of the conditions that read the same columns.
func (s *scan) addConditions(conditions []plan.Expr) {
	var reads []plan.ColumnSet
	for _, condition := range conditions {
		read := plan.ColumnSet{}.Add(condition)
		if i := slices.IndexFunc(reads, func(other plan.ColumnSet) bool { return maps.Equal(read, other) }); i >= 0 {
			s.steps[i].condition = plan.Conjoin(append(plan.Conjuncts(s.steps[i].condition), condition))
			continue
		}
		_, columns := keep(s.columns, read)
		reads, s.steps = append(reads, read), append(s.steps, scanStep{columns: columns, condition: condition})
	}
}

// addKeyFilters adds the filters that are built already, or that cost little beside the scan.
func (s *scan) addKeyFilters(w *worker, filters []keyFilter) error {
	const scannedPerKey = 4
	if len(filters) == 0 {
		return nil
	}
	statistics, err := s.table.Statistics(w.ctx)
	if err != nil {
		return err
	}
	for _, filter := range filters {
		_, columns := keep(s.columns, plan.ColumnSet{filter.column: true})
		worthBuilding := statistics.Rows > int64(max(scannedPerKey*filter.rows, w.BatchRows))
		if len(columns) == 0 || !worthBuilding && !filter.index.HasFilter(filter.key) {
			continue
		}
		keys, err := filter.index.Filter(filter.key)
		if err != nil {
			return err
		}
		if keys != nil {
			s.steps = append(s.steps, scanStep{columns: columns, keys: keys})
		}
	}
	return nil
}
