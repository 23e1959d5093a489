package exec

import (
	"slices"
	"sort"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// windowing is what the workers of one window operator share.
//
// It sorts its input, and cuts that into morsels of whole partitions. A worker
// computes every call for all of a morsel's rows, and then emits them. So only a
// morsel's rows need be in memory at once, wherever the sorted rows come from.
// Many partitions are first dealt into buckets, and aggregates of whole partitions are hashed instead.
type windowing struct {
	node    *plan.Window
	exprs   []plan.Expr // what it reads, but for the literals among arguments
	all     *vector.Batch
	at      []int    // the column of all that holds each of exprs
	rows    []uint32 // of all, in order
	account *memory.Account
}

func (w *worker) startWindow(node *plan.Window, d demand) (*flow, error) {
	calls := slices.DeleteFunc(slices.Clone(node.Calls), func(c plan.WindowCall) bool { return !d.need[c.Column.ID] })
	needed := *node
	node, needed.Calls = &needed, calls
	x := &windowing{node: node, exprs: windowInputs(node)}
	below := d.reading(x.exprs...).unfiltered()
	if !slices.ContainsFunc(x.exprs, plan.IsVolatile) {
		below.filters = throughItems(d.filters, partitionColumns(node))
	}
	f, err := w.start(node.Input, below)
	if err != nil {
		return nil, err
	}
	f, kept, positions := w.withValues(f, d.need, x.exprs)
	x.at, x.account = positions, w.account("A window function")
	keys := make([]plan.SortKey, len(node.Partition))
	for i := range keys {
		keys[i].NullsFirst = true
	}
	by := ordering{append(keys, node.Order...), positions}
	if x.hasTop() {
		f = x.dropTrailing(f)
	}
	store, runs, err := w.collectSorted(f, by, false, x.account)
	if err != nil {
		return nil, err
	}
	columns := slices.Clone(kept)
	for _, call := range calls {
		columns = append(columns, call.Column)
	}
	if runs != nil {
		return x.spilled(w, runs, columns, len(kept))
	}
	if store.rows > w.morselRows() && x.needsNoSort(w) { // few rows are sorted anyway, as Spark shows them
		return x.hashed(w, store, columns, len(kept))
	}
	if f, err := x.inBuckets(w, store, columns, len(kept)); f != nil || err != nil {
		return f, err
	}
	if x.all, x.rows, err = w.sortStore(store, by); err != nil {
		return nil, err
	}
	size := w.morselRows()
	if d.costly {
		const morsels = 16
		size = min(size, len(x.rows)/morsels+1)
	}
	cuts := x.cut(size)
	open := func(w *worker, next push) (produce, error) {
		m := newWindowMorsel(w, x, len(kept))
		return func(i int) error { return m.emit(x.rows[cuts[i]:cuts[i+1]], next) }, nil
	}
	return &flow{
		columns: columns, rows: int64(len(x.rows)), partitions: 1,
		phases: []phase{{len(cuts) - 1, firstPartition, open}}, accounts: []*memory.Account{x.account},
	}, nil
}

// windowInputs returns the partition keys, then the order keys, then the rest.
func windowInputs(node *plan.Window) []plan.Expr {
	exprs := slices.Clone(node.Partition)
	for _, order := range node.Order {
		exprs = append(exprs, order.Expr)
	}
	for _, c := range node.Calls {
		exprs = append(exprs, slices.DeleteFunc(slices.Clone(c.Call.Args), isLiteral)...)
		exprs = append(exprs, c.Frame.Lower.Value, c.Frame.Upper.Value)
	}
	return slices.DeleteFunc(exprs, func(e plan.Expr) bool { return e == nil })
}

func isLiteral(e plan.Expr) bool {
	_, ok := e.(*plan.Literal)
	return ok
}

func partitionColumns(node *plan.Window) (items []plan.Item) {
	for _, e := range node.Partition {
		if column, ok := e.(*plan.Column); ok {
			items = append(items, plan.Item{Column: column, Expr: column})
		}
	}
	return items
}

// column returns where one of exprs is stored.
func (x *windowing) column(e plan.Expr) int { return x.at[slices.Index(x.exprs, e)] }

// arguments returns n rows of a call's arguments; stored gives those that are not literals.
func arguments(call *plan.AggregateCall, n int, stored func(plan.Expr) *vector.Vector) []*vector.Vector {
	args := make([]*vector.Vector, len(call.Args))
	for i, arg := range call.Args {
		if literal, ok := arg.(*plan.Literal); ok {
			args[i] = vector.NewConst(literal.Result, literal.Value, n)
		} else {
			args[i] = stored(arg)
		}
	}
	return args
}

// cut returns where each morsel starts, and then the number of rows.
func (x *windowing) cut(morselRows int) []int {
	cuts, n := []int{0}, len(x.rows)
	for from := 0; from < n; cuts = append(cuts, from) {
		last, end := min(from+morselRows, n)-1, n
		for _, position := range x.at[:len(x.node.Partition)] {
			v := x.all.Columns[position]
			compare := key.Comparer(v.Type)
			end = last + sort.Search(end-last, func(i int) bool { return compare(v, int(x.rows[last]), v, int(x.rows[last+i])) != 0 })
		}
		from = end
	}
	return cuts
}

// windowBytesPerRow covers the frames, marks and row numbers that a call works with.
const windowBytesPerRow = 48

// windowMorsel is one worker's state. It is the [function.WindowRows] of the call in hand.
type windowMorsel struct {
	*windowing
	worker *worker
	held   int64

	rows     []uint32
	sorted   *vector.Batch // the morsel's rows of the columns of all that are gathered
	gathered []bool
	frameFinder

	// These are set while the rows are a part of one partition.
	outside function.Outside
	beyond  []outerState // for each call

	aggregates   []*frameAggregate // nil until a call needs its own
	results, out *vector.Batch
}

func newWindowMorsel(w *worker, x *windowing, kept int) *windowMorsel {
	calls, width := len(x.node.Calls), len(x.all.Columns)
	return &windowMorsel{
		windowing: x, worker: w, sorted: scratchBatch(width), gathered: make([]bool, width),
		aggregates: make([]*frameAggregate, calls), results: scratchBatch(calls), out: scratchBatch(kept + calls),
	}
}

// values returns the morsel's values of one of exprs, in order.
func (m *windowMorsel) values(e plan.Expr) *vector.Vector {
	c := m.column(e)
	if !m.gathered[c] {
		m.sorted.Columns[c].Gather(m.all.Columns[c], m.rows)
		m.gathered[c] = true
	}
	return m.sorted.Columns[c]
}

func (m *windowMorsel) emit(rows []uint32, next push) error {
	m.take(rows)
	if err := m.computeAll(); err != nil {
		return err
	}
	return m.send(0, len(rows), next)
}

// emitAll emits the window's rows, a morsel at a time.
func (m *windowMorsel) emitAll(next push) (err error) {
	cuts := m.cut(m.worker.morselRows())
	for i := 1; i < len(cuts) && err == nil; i++ {
		err = m.emit(m.windowing.rows[cuts[i-1]:cuts[i]], next)
	}
	return err
}

func (m *windowMorsel) take(rows []uint32) {
	m.rows = rows
	clear(m.gathered)
	m.forgetLayout()
}

func (m *windowMorsel) Outside() function.Outside { return m.outside }

func (m *windowMorsel) computeAll() error {
	for i, call := range m.node.Calls {
		if err := m.reserve(); err != nil {
			return err
		}
		if err := m.compute(i, call); err != nil {
			return err
		}
	}
	return m.reserve()
}

// send pushes some of the rows, with their results.
func (m *windowMorsel) send(first, end int, next push) error {
	kept := len(m.out.Columns) - len(m.results.Columns)
	return m.worker.inBatches(first, end, func(from, n int) error {
		for c, column := range m.out.Columns {
			switch {
			case c >= kept:
				column.Slice(m.results.Columns[c-kept], from, n)
			case m.gathered[c]:
				column.Slice(m.sorted.Columns[c], from, n)
			default:
				column.Gather(m.all.Columns[c], m.rows[from:from+n])
			}
		}
		m.out.Len = n
		return next(m.out)
	})
}

func (m *windowMorsel) reserve() error {
	size := int64(len(m.rows))*windowBytesPerRow + m.sorted.Size() + m.results.Size()
	if err := m.account.Resize(&m.held, size); err != nil {
		return err
	}
	return m.worker.check()
}

func (m *windowMorsel) compute(i int, c plan.WindowCall) (err error) {
	m.frame = c.Frame
	args := arguments(c.Call, m.Len(), m.values)
	var beyond outerState
	if m.beyond != nil {
		beyond = m.beyond[i]
	}
	if kernel := m.worker.Functions.WindowKernel(c.Call); kernel != nil && beyond == (outerState{}) {
		kernel(m.results.Columns[i], c.Call, m, args)
		return nil
	} else if m.worker.Functions.Window(c.Call.Name) != nil {
		m.computePadded(m.results.Columns[i], c.Call, args, beyond)
		return nil
	}
	if m.aggregates[i] == nil {
		if m.aggregates[i], err = newFrameAggregate(m.worker, c.Call, m.account); err != nil {
			return err
		}
	}
	m.aggregates[i].beyond = beyond
	return m.aggregates[i].compute(m.results.Columns[i], m.Frames(), args)
}
