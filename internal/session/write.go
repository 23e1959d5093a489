package session

import (
	"context"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/pinot"
)

func (s *Session) prepareWrite(ctx context.Context, write *ast.Write) (*Prepared, error) {
	if source := s.names.DataSource(write.Format); source != nil {
		return s.preparePythonWrite(source, write)
	}
	q, err := s.resolve(ctx, write.Input)
	if err != nil {
		return nil, err
	}
	format := s.formatOrDefault(write.Format)
	spec := file.WriteSpec{
		Format: format, Path: write.Path, Mode: write.Mode, Schema: q.schema(),
		PartitionBy: write.PartitionBy, Options: s.Conf.WriteOptions(format, write.Options), Settings: q.env.Call.Settings,
	}
	prepared := action("Write", func(ctx context.Context) error { return q.write(ctx, q.resolved, spec, (*file.Write).Commit) })
	prepared.explain = q.describe
	return prepared, nil
}

// write runs a query into the staged files of a write, and then calls commit.
// A write to Pinot commits itself.
func (q *stages) write(ctx context.Context, rows plan.Node, spec file.WriteSpec, commit func(*file.Write) error) error {
	if pinot.Handles(spec.Format) {
		defer q.session.engine.cached.RefreshRemote()
		defer q.wrote(spec)
		return q.writeSegments(ctx, rows, spec)
	}
	q.resolved = rows
	node, err := q.optimize(ctx)
	if err != nil {
		return err
	}
	if strings.EqualFold(spec.Format, "noop") {
		return q.runParts(ctx, node, false, func(here plan.Node) error {
			return exec.RunPartitions(ctx, here, q.session.execution, exec.Discard)
		}, func(staged *cluster.Query) error { return staged.Discard(ctx) })
	}
	spec.Threads, spec.Budget = q.session.execution.Pool.Limits()
	spec.SpillFolder = q.session.execution.SpillFolder
	write, err := file.BeginWrite(ctx, spec)
	if err != nil || write == nil {
		return err
	}
	defer write.Abort()
	options := q.session.execution
	// Such a sink has threads of its own, and each further one would add a file to every folder.
	options.WholePartitions = len(spec.PartitionBy) > 0 || spec.Buckets.Count > 0
	err = q.runParts(ctx, node, exec.SetsPartitions(node), func(here plan.Node) error {
		return exec.RunPartitions(ctx, here, options, func(partition int) (exec.Sink, error) { return write.Open(partition) })
	}, func(staged *cluster.Query) error { return staged.WriteFiles(ctx, write) })
	if err != nil {
		return err
	}
	defer q.wrote(spec)
	return commit(write)
}

func (q *stages) wrote(spec file.WriteSpec) {
	_ = q.session.refreshPath(spec.Path, spec.Options) // nothing was read from what is no path
}
