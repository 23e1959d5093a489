package pinot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/pinot/cluster"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errWriteRefused = sqlerr.Define("PINOT_UNSUPPORTED_WRITE", "0A000", sqlerr.Analysis, "A write to Pinot cannot <what>. <remedy>")

// mostSegmentBytes is the builder's memory at which a partition goes on in another segment.
const mostSegmentBytes = 2 << 30

// tar is a finished segment that waits for the push.
type tar struct {
	name    string
	content *spill.Bytes
}

// Write is a write in progress. Nothing of it can be seen until Commit.
type Write struct {
	ctx   context.Context
	spec  file.WriteSpec
	shape *shape
	names *nameFormat
	push  *push // nil for none

	target  commit.Request
	stage   commit.Stage // nil without a path
	scratch *spill.File  // has no name, so that even a killed push leaves nothing

	account *memory.Account
	sinks   atomic.Int32 // those that are open
	broken  atomic.Bool

	mutex sync.Mutex
	taken map[string]bool
	tars  []tar
}

// BeginWrite checks a write and starts it. It returns nil if the mode is Ignore and the target exists.
func BeginWrite(ctx context.Context, spec file.WriteSpec) (*Write, error) {
	w, options := &Write{ctx: ctx, spec: spec, taken: map[string]bool{}, scratch: spill.New(spec.SpillFolder)}, codec.NewOptions(spec.Options)
	pushes, err := options.Bool("push", false)
	if err == nil {
		err = checkWriteMode(spec, options, pushes)
	}
	if err == nil && pushes {
		if w.push, err = beginPush(ctx, spec, options); w.push == nil {
			return nil, err
		}
	}
	if err == nil {
		err = w.configure(options)
	}
	if err != nil {
		return nil, err
	}
	if spec.Path != "" {
		if w.stage, err = commit.Begin(ctx, w.target); err != nil {
			return nil, w.labelled(err)
		}
	}
	w.account = cmp.Or(spec.Budget, memory.NewBudget(math.MaxInt64)).Open("Building Pinot segments")
	return w, nil
}

func (w *Write) configure(options codec.Options) (err error) {
	if w.shape, err = newShape(w.spec, options, w.push); err == nil {
		w.names, err = parseNameFormat(options, w.shape.spec)
	}
	if err == nil && w.spec.Path != "" {
		err = w.locate()
	}
	return err
}

func checkWriteMode(spec file.WriteSpec, options codec.Options, pushes bool) error {
	switch {
	case spec.Mode == ast.Overwrite && (spec.Dynamic || len(spec.Static) > 0 || len(spec.PartitionBy) > 0 || options.Get("replaceWhere", "") != "" ||
		strings.EqualFold(options.Get("partitionOverwriteMode", ""), "dynamic")):
		return Refuse("overwrite by predicate or partition", "Append, or overwrite the whole table, with partitionOverwriteMode static.")
	case len(spec.PartitionBy) > 0 || spec.Buckets.Count > 0:
		return Refuse("use partitionBy or bucketBy", "Use repartition: each partition becomes a segment.")
	case spec.Mode == ast.Overwrite && !pushes:
		return Refuse("overwrite without push", "Set the option push to true to replace an offline table's rows, or append to another path.")
	case options.Get("table", "") == "":
		return Refuse("go without the option table", "Set it to the name of the table.")
	case spec.Path == "" && !pushes:
		return Refuse("go without a path", "Give it a folder, or set the option push to true.")
	}
	return nil
}

func (w *Write) locate() (err error) {
	w.target = commit.Request{Mode: w.spec.Mode, NewNames: w.spec.Mode != ast.Overwrite}
	if w.push != nil && w.spec.Mode != ast.Overwrite {
		w.target.Mode = ast.Append // whether the target exists is asked of the table
	}
	w.target.Store, w.target.Target, err = file.Locate(w.spec.Path, w.spec.Options, w.spec.Settings)
	return err
}

// labelled gives an error of the store's its condition.
func (w *Write) labelled(err error) error {
	if err == nil || w.spec.Path == "" {
		return err
	}
	target := w.target.Store.URI(w.target.Target)
	switch {
	case errors.Is(err, commit.ErrExists) && w.spec.Mode == ast.Ignore:
		return nil
	case errors.Is(err, commit.ErrExists):
		exists := file.ErrExists.New("outputPath", target)
		exists.Message = "Path " + target + ` already exists. Set mode as "append" to add segments to it.`
		return exists
	case errors.Is(err, commit.ErrTaken):
		name, _, _ := strings.Cut(err.Error(), segment.Extension)
		return cluster.ErrNameTaken.New("name", name, "whose", "that is in "+target)
	case w.ctx.Err() != nil:
		return err
	}
	return codec.Labelled(err, file.ErrWrite, target)
}

// NamesPartitions reports whether the user's names count on the query's own partitions.
func (w *Write) NamesPartitions() bool { return w.names.given }

// claim reserves a segment's name.
func (w *Write) claim(name string) error {
	w.mutex.Lock()
	again := w.taken[name]
	w.taken[name] = true
	w.mutex.Unlock()
	if again {
		return cluster.ErrNameTaken.New("name", name, "whose", "of another partition")
	} else if err := segment.CheckName(name); err != nil || !w.names.given || !w.target.NewNames {
		return err
	}
	exists, err := store.Exists(w.ctx, w.target.Store, path.Join(w.target.Target, name+segment.Extension))
	if exists {
		return fmt.Errorf("%s%s: %w", name, segment.Extension, commit.ErrTaken)
	}
	return err
}

// save stages a segment's tar for the path, and keeps one for the push.
func (w *Write) save(s *segment.Segment, name string, threads int) (err error) {
	if err := w.claim(name); err != nil {
		return err
	}
	var copies []io.Writer
	if w.push != nil {
		content := w.scratch.NewBytes()
		copies = append(copies, content)
		w.mutex.Lock()
		w.tars = append(w.tars, tar{name, content})
		w.mutex.Unlock()
	}
	if w.spec.Path == "" {
		return s.Write(copies[0], name, threads)
	}
	staged, err := w.stage.Append(name + segment.Extension)
	if err != nil {
		return err
	}
	if err := cmp.Or(s.Write(io.MultiWriter(append(copies, staged)...), name, threads), staged.Close()); err != nil {
		return err
	}
	return w.stage.Finish(name + segment.Extension)
}

// Commit publishes the segments of every sink, all of which must be closed.
func (w *Write) Commit() error {
	if w.push != nil {
		slices.SortFunc(w.tars, func(a, b tar) int { return strings.Compare(a.name, b.name) })
		if err := w.push.publish(w.ctx, w.tars); err != nil || w.spec.Path == "" {
			return err
		}
	}
	err := w.stage.Publish()
	if err != nil && w.push != nil {
		err = fmt.Errorf("the table has the new rows, but the path has no copy of them: %v", err)
	}
	return w.labelled(err)
}

// Abort deletes what has not been published. It may follow Commit.
func (w *Write) Abort() {
	if w.stage != nil {
		w.stage.Close()
	}
	w.scratch.Close()
	w.account.Release()
}

// Sink builds the segment of one partition, or several if it is too large for its share of memory.
type Sink struct {
	write               *Write
	partition, segments int
	builder             *segment.Builder // nil between segments
	arranged            vector.Batch
	charged             int64
}

// Open returns the sink of a partition. It may be called from several goroutines.
func (w *Write) Open(partition int) *Sink {
	w.sinks.Add(1)
	return &Sink{write: w, partition: partition}
}

func (s *Sink) threads() int { return max(1, s.write.spec.Threads/int(s.write.sinks.Load())) }

func (s *Sink) failed(err error) error {
	if err != nil {
		s.write.broken.Store(true)
	}
	return s.write.labelled(err)
}

// Write copies rows.
func (s *Sink) Write(batch *vector.Batch) (err error) {
	w := s.write
	if batch.Len == 0 {
		return nil
	} else if s.builder == nil {
		s.builder, err = segment.NewBuilder(w.shape.spec, w.shape.inputs)
	}
	if err == nil {
		err = s.builder.Add(w.ctx, w.shape.arrange(&s.arranged, batch), s.threads())
	}
	if err != nil {
		return s.failed(err)
	}
	size, share := s.builder.Size(), int64(mostSegmentBytes)
	if w.spec.Budget != nil {
		share = min(share, w.spec.Budget.Limit()/4*3/int64(max(w.spec.Threads, 1)))
	}
	// When other operators need the memory, a segment ends early, unless that would make it tiny.
	if err = w.account.Resize(&s.charged, size); size > share || (err != nil || w.account.Crowded()) && size > share/8 {
		err = s.finish()
	}
	return s.failed(err)
}

func (s *Sink) finish() error {
	w := s.write
	defer w.account.Resize(&s.charged, 0) //nolint:errcheck // giving memory back cannot fail
	built, err := s.builder.Finish(w.ctx, s.threads())
	if s.builder = nil; err != nil {
		return err
	}
	name, err := w.names.name(s.partition, s.segments, built.Time)
	if s.segments++; err != nil {
		return err
	}
	return w.save(built, name, s.threads())
}

// Close ends the sink's last segment.
func (s *Sink) Close() error {
	defer s.write.sinks.Add(-1)
	if s.builder == nil || s.write.broken.Load() { // the sink that broke the write reports why
		return nil
	}
	return s.failed(s.finish())
}
