package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Watch collects the observations of the plans that run under a context. Its zero value is ready.
type Watch struct {
	mutex    sync.Mutex
	observed []Observation
}

// Observation is the metrics of a [plan.Observe].
type Observation struct {
	Name   string
	Schema types.Schema
	Values []types.Value
}

type watchKey struct{}

// In returns a context whose runs report to the watch.
func (w *Watch) In(ctx context.Context) context.Context { return context.WithValue(ctx, watchKey{}, w) }

func watchOf(ctx context.Context) *Watch {
	if watch, ok := ctx.Value(watchKey{}).(*Watch); ok {
		return watch
	}
	return new(Watch)
}

// Observations returns those of the runs that have succeeded, in order.
func (w *Watch) Observations() []Observation {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.observed)
}

// observer aggregates the rows of a [plan.Observe], for one worker at a time.
type observer struct {
	node *plan.Observe

	mutex        sync.Mutex
	calls        []*filteredCall
	accumulators []function.Accumulator
	groups       function.Groups
	ids          []uint32 // all zero
}

func (w *worker) startObserve(node *plan.Observe, d demand) (*flow, error) {
	if slices.ContainsFunc(w.observers, func(o *observer) bool { return o.node.Name == node.Name }) {
		return w.start(node.Input, d) // a DataFrame that is used twice is observed once
	}
	o := &observer{node: node}
	w.observers = append(w.observers, o)
	f, err := w.start(node.Input, d.reading(plan.Exprs(node)...).unfiltered())
	if err != nil {
		return nil, err
	}
	for _, item := range node.Aggregates {
		call := *item.Expr.(*plan.AggregateCall)
		accumulator, err := w.Functions.NewAccumulator(&call)
		if err != nil {
			return nil, err
		}
		accumulator.Grow(1)
		if call.Filter == nil {
			call.Filter = plan.Bool(true)
		}
		filtered, err := newFilteredCall(w.compiler(f.columns), &call)
		if err != nil {
			return nil, err
		}
		o.calls, o.accumulators = append(o.calls, filtered), append(o.accumulators, accumulator)
	}
	account, held := w.account("An observation"), int64(0)
	return f.stream(f.columns, func(_ *worker, next push) (push, error) {
		return func(b *vector.Batch) error {
			if err := o.add(b, func(size int64) error { return account.Resize(&held, size) }); err != nil {
				return err
			}
			return next(b)
		}, nil
	}).narrow(d.need), nil
}

func (o *observer) add(b *vector.Batch, reserve func(int64) error) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	o.ids = hot.Sized(o.ids, b.Len)
	o.groups.Set(o.ids, 1)
	var size int64
	for i, accumulator := range o.accumulators {
		if err := o.calls[i].update(accumulator, &o.groups, b); err != nil {
			return err
		}
		size += accumulator.Size()
	}
	return reserve(size)
}

// report hands each observer's metrics to the watch.
func (q *query) report() error {
	for _, o := range q.observers {
		totals := scratchBatch(len(o.accumulators))
		totals.Len = 1
		for i, accumulator := range o.accumulators {
			if err := accumulator.Result(0, 1, totals.Columns[i]); err != nil {
				return err
			}
		}
		observation, err := o.metrics(q.compiler(plan.ItemColumns(o.node.Aggregates)), totals)
		if err != nil {
			return err
		}
		q.watch.mutex.Lock()
		q.watch.observed = append(q.watch.observed, observation)
		q.watch.mutex.Unlock()
	}
	return nil
}

func (o *observer) metrics(compiler eval.Compiler, totals *vector.Batch) (Observation, error) {
	observation := Observation{Name: o.node.Name}
	var exprs []plan.Expr
	for _, item := range o.node.Metrics {
		observation.Schema, exprs = append(observation.Schema, item.Column.Field), append(exprs, item.Expr)
	}
	projection, err := compiler.Projection(exprs)
	if err != nil {
		return observation, err
	}
	columns, err := projection.Eval(totals)
	for _, column := range columns {
		observation.Values = append(observation.Values, column.Value(0))
	}
	return observation, err
}
