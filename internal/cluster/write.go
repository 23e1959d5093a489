package cluster

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/source/pinot"
)

type openSink = func(partition int) (exec.Sink, error)

// writer is plain data that lets a task add to the coordinator's write.
type writer interface {
	Path
	// write has feed fill sinks, and reports what they made.
	write(ctx context.Context, t *Task, feed func(openSink) error) error
}

// WriteFiles has the tasks of the last stage make the files of a write, which it leaves to be committed.
func (q *Query) WriteFiles(ctx context.Context, w *file.Write) error {
	writer := &fileWriter{w.Ticket()}
	return q.write(ctx, writer, writer.Spec.Path, reports(func(receipt *commit.Receipt) error { return w.Accept(*receipt) }))
}

// WriteSegments is [Query.WriteFiles] for Pinot.
func (q *Query) WriteSegments(ctx context.Context, w *pinot.Write) error {
	writer := &segmentWriter{w.Ticket()}
	return q.write(ctx, writer, writer.Spec.Path, reports(w.Accept))
}

// Discard has the tasks of the last stage keep nothing.
func (q *Query) Discard(ctx context.Context) error { return q.write(ctx, new(discarder), "", nil) }

func (q *Query) write(ctx context.Context, w writer, path string, receive func([]byte) error) error {
	last, err := q.pack(ctx, q.Last, w)
	if err != nil {
		return err
	}
	written := map[string]Path{}
	if path != "" {
		written[path] = w
	}
	return q.run(ctx, Job{last}, written, receive)
}

type discarder struct{}

func (*discarder) Check(context.Context) error { return nil }

func (*discarder) write(_ context.Context, _ *Task, feed func(openSink) error) error {
	return feed(exec.Discard)
}

// fileWriter is the [writer] of files.
type fileWriter struct{ file.Ticket }

func (f *fileWriter) write(ctx context.Context, t *Task, feed func(openSink) error) error {
	f.Spec.Threads, f.Spec.Budget, f.Spec.SpillFolder = 1, t.Memory, t.SpillFolder
	w, err := f.Join(ctx)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := feed(func(partition int) (exec.Sink, error) { return w.Open(partition) }); err != nil {
		return err
	}
	receipt, err := w.HandOver()
	if err != nil {
		return err
	}
	return t.Report(&receipt)
}

// segmentWriter is the [writer] of Pinot's segments.
type segmentWriter struct{ pinot.Ticket }

func (s *segmentWriter) write(ctx context.Context, t *Task, feed func(openSink) error) error {
	s.Spec.Threads, s.Spec.Budget, s.Spec.SpillFolder = 1, t.Memory, t.SpillFolder
	w, err := s.Join(ctx)
	if err != nil {
		return err
	}
	defer w.Abort()
	if err := feed(func(partition int) (exec.Sink, error) { return w.Open(partition), nil }); err != nil {
		return err
	}
	return w.HandOver(func(receipt *pinot.Receipt) error { return t.Report(receipt) })
}
