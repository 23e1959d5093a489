package file

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	// ErrExists and ErrWrite are what any write to a path may raise.
	ErrExists = sqlerr.Define("PATH_ALREADY_EXISTS", "42K04", sqlerr.Analysis,
		`Path <outputPath> already exists. Set mode as "overwrite" to replace it.`)
	ErrWrite = sqlerr.Define("TASK_WRITE_FAILED", "58030", sqlerr.General,
		"Cannot write to <path>.")
	errNoPartitionColumn = sqlerr.Define("_LEGACY_ERROR_TEMP_1155", "42703", sqlerr.Analysis,
		"Partition column `<col>` not found in schema <schemaCatalog>.")
	errBucketColumn = sqlerr.Define("INVALID_BUCKET_COLUMN", "42601", sqlerr.Analysis,
		"Cannot bucket or sort by <columnName>: it must be a column that can be ordered, and no partition column.")
)

// WriteSpec says what to write, and where.
type WriteSpec struct {
	Format      string
	Path        string
	Mode        ast.SaveMode
	Schema      types.Schema
	PartitionBy []string
	Options     map[string]string
	Settings    *conf.Settings

	// Dynamic makes an overwrite replace only the partitions that get rows, as the
	// option partitionOverwriteMode=dynamic does.
	Dynamic bool
	// Static limits an overwrite to the partitions with these values, by column
	// name; nil is NULL. The rows must still hold those columns, with those values.
	Static  map[string]*string
	Buckets Buckets

	Threads int            // the most that may encode at once; 0 for one
	Budget  *memory.Budget // nil for no limit
	// SpillFolder is for rows that do not fit the budget; "" is the temporary folder.
	SpillFolder string
}

// Buckets spreads each folder's rows over files by Spark's hash of some columns.
type Buckets struct {
	Count      int // 0 for none
	By, SortBy []string
}

// Write is a write in progress. Its files stay hidden until Commit, so the target
// is not touched, and may be read, while they are made.
type Write struct {
	access
	ctx    context.Context
	spec   WriteSpec
	target string // as errors show it
	stage  commit.Stage
	id     string

	writer                     codec.Writer
	dataColumns                []int
	partitionColumns           []int
	bucketColumns, sortColumns []int
	maxFileRows                int // 0 for no limit

	account   *memory.Account
	sinkBytes int64        // what one sink may hold
	sinks     atomic.Int32 // those that are open
	started   atomic.Bool  // whether there is a file
	batches   sync.Pool

	mutex   sync.Mutex
	folders map[string]bool // those that have rows
	failure error           // the first; after it, rows may be missing
}

// BeginWrite checks a write and starts it. It returns nil if the mode is Ignore
// and the target exists.
func BeginWrite(ctx context.Context, spec WriteSpec) (*Write, error) {
	a, err := newAccess(spec.Format, spec.Options, spec.Settings)
	if err != nil {
		return nil, err
	}
	s, target, err := a.locate(spec.Path)
	if err != nil {
		return nil, err
	}
	return a.beginWrite(ctx, spec, s, target)
}

// CheckWrite checks a write's format, options and columns, and touches no file.
func CheckWrite(spec WriteSpec) error {
	a, err := newAccess(spec.Format, spec.Options, spec.Settings)
	if err != nil {
		return err
	}
	return (&Write{access: a, spec: spec}).configure()
}

func (a access) newWrite(ctx context.Context, spec WriteSpec, s store.Store, target string) (*Write, error) {
	w := &Write{access: a, ctx: ctx, spec: spec, target: shown(s, target), id: uuid.NewString(), folders: map[string]bool{}}
	w.batches.New = func() any { return new(vector.Batch) }
	budget := cmp.Or(spec.Budget, memory.NewBudget(math.MaxInt64))
	w.account, w.sinkBytes = budget.Open("A write"), min(maxSinkBytes, budget.Limit()/int64(3*max(spec.Threads, 1)))
	return w, w.configure()
}

func (a access) beginWrite(ctx context.Context, spec WriteSpec, s store.Store, target string) (*Write, error) {
	w, err := a.newWrite(ctx, spec, s, target)
	if err != nil {
		return nil, err
	}
	scope, err := w.scope()
	if err != nil {
		return nil, err
	}
	if w.stage, err = commit.Begin(ctx, commit.Request{Store: s, Target: target, Mode: spec.Mode, Scope: scope}); err != nil {
		return nil, w.failed(err)
	}
	return w, nil
}

func (w *Write) configure() (err error) {
	limit := w.options.Get("maxRecordsPerFile", "0")
	if w.maxFileRows, err = strconv.Atoi(limit); err != nil {
		return codec.ErrOption.New("option", "maxRecordsPerFile", "value", limit, "expected", "a whole number")
	}
	schema := w.spec.Schema
	if err := cmp.Or(w.checkNames(schema), coerce.CheckStoredCollations(w.settings, schema)); err != nil {
		return err
	}
	for _, name := range w.spec.PartitionBy {
		column := w.find(schema, name)
		switch {
		case column < 0:
			return errNoPartitionColumn.New("col", name, "schemaCatalog", types.Struct(schema...).String())
		case slices.Contains(w.partitionColumns, column):
			return types.ErrColumnExists.New("columnName", types.Quote(w.settings.NameKey(name)))
		case schema[column].Type.InMicros().Layout() >= types.LayoutList, schema[column].Type.Kind == types.KindCalendarInterval, schema[column].Type.IsCollated():
			return ErrPartitionType.New("type", types.QuoteType(schema[column].Type))
		}
		w.partitionColumns = append(w.partitionColumns, column)
	}
	var data types.Schema
	for column, field := range schema {
		if !slices.Contains(w.partitionColumns, column) {
			w.dataColumns, data = append(w.dataColumns, column), append(data, field)
		}
	}
	if len(data) == 0 && len(schema) > 0 {
		return ErrAllPartitions.New()
	}
	if w.bucketColumns, err = w.findBucketColumns(w.spec.Buckets.By); err != nil {
		return err
	}
	if w.sortColumns, err = w.findBucketColumns(w.spec.Buckets.SortBy); err != nil {
		return err
	}
	w.writer, err = w.format.NewWriter(data)
	return err
}

func (w *Write) findBucketColumns(names []string) (columns []int, err error) {
	for _, name := range names {
		column := w.find(w.spec.Schema, name)
		if !slices.Contains(w.dataColumns, column) || !coerce.Orderable(w.spec.Schema[column].Type) {
			return nil, errBucketColumn.New("columnName", types.Quote(name))
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// failed labels an error of the store's, and remembers it.
func (w *Write) failed(err error) error {
	switch _, labelled := errors.AsType[*sqlerr.Error](err); {
	case err == nil, errors.Is(err, commit.ErrExists) && w.spec.Mode == ast.Ignore:
		return nil
	case errors.Is(err, commit.ErrExists):
		err = ErrExists.New("outputPath", w.target)
	case !labelled && w.ctx.Err() == nil:
		err = codec.FileError(ErrWrite, w.target, err)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.failure = cmp.Or(w.failure, err)
	return err
}

func (w *Write) firstFailure() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.failure
}

// Commit publishes the files of every sink, all of which must be closed. If it
// fails, a local target is as it was.
func (w *Write) Commit() error {
	defer w.Abort()
	if err := w.firstFailure(); err != nil {
		return err
	}
	if !w.started.Load() && len(w.partitionColumns) == 0 && w.spec.Buckets.Count == 0 { // a file keeps the schema
		empty := w.newOutput(place{bucket: noBucket}, 0)
		empty.start()
		if err := empty.finish(); err != nil {
			return w.failed(err)
		}
	}
	return w.failed(w.stage.Publish())
}

// Abort deletes what has not been published. It may follow Commit.
func (w *Write) Abort() {
	w.stage.Close()
	w.account.Release()
}
