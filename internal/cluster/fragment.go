package cluster

import (
	"cmp"
	"context"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/pyworker"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// fragment is the work of a stage of a plan. A task's share is a part of each leaf that is spread.
type fragment struct {
	*distribute.Stage
	Unspread  []source.Part // one for each other leaf
	Writer    writer        // takes the rows, if not nil
	Python    *python       // nil without UDFs
	BatchRows int
}

// python is what a session's UDFs depend on.
type python struct {
	Conf  map[string]string
	Files pyworker.Bundle
}

func (f *fragment) Do(ctx context.Context, t *Task) error {
	if err := f.bind(ctx, t); err != nil {
		return err
	}
	options := exec.Options{
		Pool: exec.NewPool(1, t.Memory), Functions: builtin.Registry(), BatchRows: f.BatchRows, SpillFolder: t.SpillFolder, IsTask: f.Tasks > 1,
	}
	if f.Python != nil {
		settings, err := conf.NewStore(f.Python.Conf)
		if err != nil {
			return err
		}
		pool := pyworker.NewPool(new(pyworker.Launcher), settings, 1)
		defer pool.Close()
		if err := pool.Restore(f.Python.Files); err != nil {
			return err
		}
		options.UDFs = pool
	}
	if f.Writer != nil {
		return f.Writer.write(ctx, t, func(open openSink) error { return f.write(ctx, t, options, open) })
	}
	return f.route(ctx, t, options)
}

// bind gives the leaves and exchanges their rows.
func (f *fragment) bind(ctx context.Context, t *Task) (err error) {
	var spread []source.Part
	if err := t.Share(&spread); err != nil {
		return err
	}
	for _, leaf := range distribute.Tables[*distribute.Leaf](f.Plan) {
		parts := &f.Unspread
		if leaf.Spread {
			parts = &spread
		}
		if leaf.Table, err = (*parts)[0].Open(ctx); err != nil {
			return err
		}
		*parts = (*parts)[1:]
	}
	plan.Walk(func(n plan.Node) {
		if numbers, ok := n.(*plan.Range); ok {
			numbers.Task = t.Number
		}
	}, f.Plan)
	t.inbox.bind(t.Number, f.Plan, f.Sample)
	return nil
}

func (f *fragment) router(ctx context.Context, options exec.Options) (router, error) {
	switch f.Route {
	case distribute.ByHash:
		return byHash(f.Targets), nil
	case distribute.ByRange:
		sample := new(vector.Batch)
		for _, column := range f.Sample.Columns() {
			sample.Columns = append(sample.Columns, vector.New(column.Type(), 0))
		}
		err := exec.Run(ctx, f.Sample, options, func(b *vector.Batch) error { sample.Append(b); return nil })
		return byRange(f.Keys, sample, f.Targets), err
	}
	return nil, nil
}

// route sends the fragment's rows on their way.
func (f *fragment) route(ctx context.Context, t *Task, options exec.Options) error {
	byKeys, err := f.router(ctx, options)
	if err != nil {
		return err
	}
	out := newOutbox(f.Columns(), f.Targets, t.Memory.Limit(), t.emit)
	if out.partitions = f.Tasks; !f.OwnPartitions {
		options.Partitions = &out.partitions
	}
	var targets []int32
	err = exec.Run(ctx, f.Plan, options, func(b *vector.Batch) error {
		switch {
		case f.OwnPartitions:
			b = &vector.Batch{Columns: b.Columns, Len: b.Len, Partition: t.Number}
		case byKeys != nil:
			targets = hot.Sized(targets, b.Len)
			byKeys(b.Columns[len(out.types):], targets)
			return out.add(b, targets, 0)
		case f.Route == distribute.ByPartition:
			return out.add(b, nil, byPartition(b.Partition, out.partitions, f.Targets))
		}
		return out.add(b, nil, t.Number)
	})
	if err != nil && (!f.Lazy || ctx.Err() != nil) {
		return err
	}
	if flushErr := out.flushAll(); flushErr != nil || err != nil {
		return cmp.Or(flushErr, t.emit(out.header(t.Number, failedRows), MarshalError(err)))
	}
	if t.Number > 0 || byKeys != nil {
		return nil
	}
	return out.announce()
}

// write gives each whole partition a sink, or else the task just one.
func (f *fragment) write(ctx context.Context, t *Task, options exec.Options, open openSink) error {
	if f.WholePartitions {
		options.WholePartitions = true
		return exec.RunPartitions(ctx, f.Plan, options, open)
	}
	return exec.RunPartitions(ctx, &plan.Repartition{Input: f.Plan, Partitions: 1}, options, func(int) (exec.Sink, error) { return open(t.Number) })
}
