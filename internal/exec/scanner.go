package exec

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// scanner is one worker of a scan. It reads a column only when a step or the
// output needs it, and only for the rows that are left by then. It keeps the
// steps in the order that has been dropping rows most cheaply.
type scanner struct {
	*scan
	reader  source.Reader
	tests   []*scanTest
	windows int

	window   vector.Batch // nil for a column that has not been read, or is done with
	rows     []uint32     // the window's rows that it holds; nil for all
	rowSpace []uint32
	gathered [][2]vector.Vector // each column's rows move between these two
	isOutput []bool
	out      vector.Batch
}

// holder is a reader that may hold much memory, which it gives back when it is closed.
type holder interface {
	ChargeTo(open func(operator string) *memory.Account)
}

// scanTest is a worker's copy of a step, and its record.
type scanTest struct {
	scanStep
	predicate    *eval.Predicate
	tester       key.Tester
	seen, passed float64
	cost         float64 // of a row, roughly
	resting      int     // windows for which a filter that does not pay is skipped
}

func (s *scan) open(w *worker, next push) (produce, error) {
	r := &scanner{scan: s, gathered: make([][2]vector.Vector, len(s.columns)), isOutput: make([]bool, len(s.columns))}
	r.window.Columns = make([]*vector.Vector, len(s.columns))
	for _, c := range s.output {
		r.isOutput[c] = true
	}
	compiler := w.compiler(s.columns)
	for _, step := range s.steps {
		test := &scanTest{scanStep: step, tester: key.Tester{Filter: step.keys}, cost: 1}
		if step.condition != nil {
			var err error
			if test.predicate, err = compiler.Predicate(step.condition); err != nil {
				return nil, err
			}
		}
		r.tests = append(r.tests, test)
	}
	if err := s.reserveBuffers(w); err != nil {
		return nil, err
	}
	r.reader = s.table.NewReader(s.positions, w.BatchRows)
	if holder, ok := r.reader.(holder); ok {
		holder.ChargeTo(w.memory.Open)
	}
	w.onExit(func() { _ = r.reader.Close() }) // it only reads: nothing is lost
	return func(morsel int) error { return r.read(w, s.splits[morsel], next) }, nil
}

// bufferBytes guesses what one reader's pages and dictionaries take.
func (s *scan) bufferBytes() int64 {
	const valueBytes, columnBytes = 8, 512 << 10
	if len(s.splits) == 0 {
		return 0
	}
	return int64(len(s.columns)) * min(max(s.splits[0].Rows, 0), columnBytes/valueBytes) * valueBytes
}

// reserveBuffers waits for a reader's memory, and reserves it. Being a guess, it takes only a share of the limit.
func (s *scan) reserveBuffers(w *worker) error {
	const shares, largePages = 4, 4
	bytes := min(s.bufferBytes(), w.Pool.budget.Limit()/int64(shares*w.workersFor(s.bufferBytes())))
	w.awaitMemory(min(largePages*bytes, w.Pool.budget.Limit()/shares))
	account := w.memory.Open("A scan")
	w.onExit(account.Release)
	return account.Grow(bytes)
}

func (r *scanner) read(w *worker, split source.Split, next push) error {
	if err := r.reader.Open(w.ctx, split); err != nil {
		return err
	}
	r.window.Partition = split.Partition
	for {
		n, err := r.reader.Next()
		if err = cmp.Or(err, w.check()); err != nil || n == 0 {
			return err
		}
		clear(r.window.Columns)
		r.window.Len, r.rows = n, nil
		if err := r.filterWindow(); err != nil {
			return err
		}
		if r.window.Len == 0 {
			continue
		}
		if err := r.load(r.output); err != nil {
			return err
		}
		if err := next(pick(&r.out, &r.window, r.output)); err != nil {
			return err
		}
	}
}

// load reads those of columns that the window lacks.
func (r *scanner) load(columns []int) (err error) {
	for _, c := range columns {
		if r.window.Columns[c] == nil {
			if r.window.Columns[c], err = r.reader.Column(c, r.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// filterWindow narrows the window to the rows that pass every test.
func (r *scanner) filterWindow() error {
	r.review()
	var selected []uint32 // of the window's rows as it stands; nil for all
	for i, test := range r.tests {
		if test.resting--; test.resting > 0 {
			continue
		}
		// Reading a column densely is quicker than picking most of its rows.
		if selected != nil && 2*len(selected) < r.window.Len {
			r.narrow(selected, r.tests[i:])
			selected = nil
		}
		if err := r.load(test.columns); err != nil {
			return err
		}
		var err error
		if selected, err = test.apply(&r.window, selected); err != nil {
			return err
		}
		if len(selected) == 0 {
			r.window.Len = 0
			return nil
		}
		if len(selected) == r.window.Len {
			selected = nil
		}
	}
	if selected != nil {
		r.narrow(selected, nil)
	}
	return nil
}

// narrow cuts the window down to the selected rows, in the columns that the
// output or the remaining tests need.
func (r *scanner) narrow(selected []uint32, remaining []*scanTest) {
	for c, column := range r.window.Columns {
		if column == nil {
			continue
		}
		r.window.Columns[c] = nil
		if r.isOutput[c] || slices.ContainsFunc(remaining, func(t *scanTest) bool { return slices.Contains(t.columns, c) }) {
			target := &r.gathered[c][hot.One(column == &r.gathered[c][0])]
			target.Gather(column, selected)
			r.window.Columns[c] = target
		}
	}
	if r.rows == nil {
		r.rowSpace = append(r.rowSpace[:0], selected...)
	} else {
		for i, row := range selected {
			r.rowSpace[i] = r.rows[row]
		}
	}
	r.rows, r.window.Len = r.rowSpace[:len(selected)], len(selected)
}

func (t *scanTest) apply(window *vector.Batch, selected []uint32) (passed []uint32, err error) {
	const textCost = 8
	if t.predicate != nil {
		passed, err = t.predicate.Select(window, selected)
	} else {
		passed = t.tester.Select(window.Columns[t.columns[0]], selected)
	}
	seen := window.Len
	if selected != nil {
		seen = len(selected)
	}
	t.seen, t.passed, t.cost = t.seen+float64(seen), t.passed+float64(len(passed)), 0
	for _, c := range t.columns {
		column := window.Columns[c]
		t.cost += float64(1 + textCost*hot.One(column.Shape == vector.Flat && column.Type.Layout() >= types.LayoutBytes))
	}
	return passed, err
}

func (t *scanTest) dropRate() float64 { return 1 - (t.passed+1)/(t.seen+2) }

// review reorders the tests now and then, and rests the joins' filters that drop too few rows.
func (r *scanner) review() {
	const reviewEvery, rest, minDropRate = 16, 256, 0.25
	if r.windows++; r.windows%reviewEvery != 0 && r.windows != 3 {
		return
	}
	slices.SortStableFunc(r.tests, func(a, b *scanTest) int { return cmp.Compare(a.cost/a.dropRate(), b.cost/b.dropRate()) })
	for _, test := range r.tests {
		if test.keys != nil && test.resting <= 0 && test.dropRate() < minDropRate {
			test.resting = rest
		}
		test.seen, test.passed = test.seen/2, test.passed/2
	}
}
