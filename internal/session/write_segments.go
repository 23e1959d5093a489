package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/pinot"
)

// writeSegments runs a query into Pinot segments, and publishes them.
func (q *stages) writeSegments(ctx context.Context, rows plan.Node, spec file.WriteSpec) error {
	options := q.session.execution
	spec.Threads, spec.Budget = options.Pool.Limits()
	spec.SpillFolder = options.SpillFolder
	write, err := pinot.BeginWrite(ctx, spec)
	if err != nil || write == nil {
		return err
	}
	defer write.Abort()
	q.resolved = rows
	node, err := q.optimize(ctx)
	if err != nil {
		return err
	}
	options.WholePartitions = write.NamesPartitions()
	err = q.runParts(ctx, node, options.WholePartitions || exec.SetsPartitions(node), func(here plan.Node) error {
		return exec.RunPartitions(ctx, here, options, func(partition int) (exec.Sink, error) { return write.Open(partition), nil })
	}, func(staged *cluster.Query) error { return staged.WriteSegments(ctx, write) })
	if err != nil {
		return err
	}
	return write.Commit()
}
