// Package exec runs an optimized plan.
//
// A plan node becomes a flow: morsels of rows that any worker can produce, each
// pushed a batch at a time through the streaming operators above it. An
// operator that accumulates drains its input's flow into a sink, which keeps
// state for each worker, and then starts a flow of its own. So pipelines run one
// after another, in the order in which the plan is walked, each on all workers.
// A join drains its right side first, and can hand filters on its keys to the
// scans of its left side before those start.
//
// An operator that may not keep its rows in memory writes them to the query's
// scratch file, by hash or in sorted runs, and works through them a part at a time.
//
// Scans, filters, projections, unions, limits and the left side of a join in memory
// keep their order. A small input runs on one worker, so its result is the same every time.
package exec

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/udf"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Options says how to run a plan.
type Options struct {
	Pool      *Pool
	Functions *function.Registry
	UDFs      udf.Runner
	// BatchRows is for tests: it shrinks batches, and with them every threshold
	// between a small input and a large one. 0 means vector.BatchRows.
	BatchRows int
	// SpillFolder is where what does not fit in memory goes; "" is the temporary folder.
	SpillFolder string
	Profile     *activity.Profile // filled in, if not nil
	// IsTask says that other runs have the plan's other partitions, so a join that spills,
	// and so merges this run's, must number the result as one of those.
	IsTask bool
	// WholePartitions stops [RunPartitions] from cutting any.
	WholePartitions bool
	// Partitions, if not nil, is set before the first row to how many the plan has, with rows or not.
	Partitions *int
}

// Run passes the rows of a plan to consume, in order, on the caller's goroutine.
// Batches are borrowed, and never empty.
func Run(ctx context.Context, node plan.Node, options Options, consume func(*vector.Batch) error) error {
	defer options.follow(ctx, node, false)()
	return run(ctx, node, options, func(w *worker, f *flow) error {
		if options.Partitions != nil {
			*options.Partitions = f.partitions
		}
		return w.drainInOrder(f, func(b *vector.Batch) (err error) {
			w.idle(func() { w.memory.Deliver(func() { err = consume(b) }) }) // a slow client holds no core
			return err
		})
	})
}

// Sink takes the rows of one partition, in order.
type Sink interface {
	Write(*vector.Batch) error
	Close() error
}

// Discard opens a sink that keeps nothing.
func Discard(int) (Sink, error) { return discard{}, nil }

type discard struct{}

func (discard) Write(*vector.Batch) error { return nil }
func (discard) Close() error              { return nil }

// RunPartitions writes each partition that has rows to a sink of its own,
// several at a time. Unless the plan sets their number, a few large partitions
// are cut into more, in order. It closes every sink that it opened.
func RunPartitions(ctx context.Context, node plan.Node, options Options, open func(partition int) (Sink, error)) error {
	defer options.follow(ctx, node, true)()
	return run(ctx, node, options, func(w *worker, f *flow) error {
		if w.Profile != nil {
			w.charge(w.Profile.Writer)
		}
		if options.Partitions != nil {
			*options.Partitions = f.partitions
		}
		return w.drainPartitions(f, !options.WholePartitions && !SetsPartitions(node), open)
	})
}

// query is the state of one run.
type query struct {
	Options
	memory    *memory.Query
	statement context.Context // a worker's own may end sooner
	accounts  []*memory.Account
	scratch   *spill.File
	computed  *memory.Account // long text that expressions make
	shared    map[*plan.Shared]*rowStore
	rounds    map[int]*rowStore // the last of each recursion that is running
	scalars   map[*plan.Subquery]*plan.Literal

	watch     *Watch
	observers []*observer
}

func run(ctx context.Context, node plan.Node, options Options, drain func(*worker, *flow) error) (err error) {
	if options.BatchRows == 0 {
		options.BatchRows = vector.BatchRows
	}
	w := &worker{query: &query{Options: options, statement: ctx, watch: watchOf(ctx), scratch: spill.New(options.SpillFolder)}, thread: new(thread), ctx: ctx}
	w.memory = w.Pool.budget.Begin(w.Pool.threads())
	w.computed = w.account("A computed string or array")
	w.acquire()
	defer func() {
		w.release()
		w.scratch.Close()
		for _, account := range w.accounts {
			account.Release()
		}
		w.memory.End()
	}()
	defer recoverInto(&err)
	f, err := w.startExactly(node)
	if err != nil {
		return err
	}
	if err := drain(w, f); err != nil {
		return err
	}
	return w.report()
}

// recoverInto turns a panic into the query's error.
func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = sqlerr.OfPanic(cause)
	}
}

// account opens the account of an operator. It is released when the query ends,
// if no flow has released it before.
func (w *worker) account(operator string) *memory.Account {
	account := w.memory.Open(operator)
	w.accounts = append(w.accounts, account)
	if w.timed != nil {
		w.timed.Holds(account)
	}
	return account
}
