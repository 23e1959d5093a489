package file

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	stagingPrefix = ".firesteel-staging-"
	successMarker = "_SUCCESS"
)

var (
	errExists = sqlerr.Define("PATH_ALREADY_EXISTS", "42K04", sqlerr.Analysis,
		`Path <outputPath> already exists. Set mode as "overwrite" to replace it.`)
	errWrite = sqlerr.Define("TASK_WRITE_FAILED", "58030", sqlerr.General,
		"Cannot write to <path>.")
	errAllPartitions = sqlerr.Define("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "KD005", sqlerr.Analysis,
		"Cannot use all columns for partition columns.")
	errNoPartitionColumn = sqlerr.Define("_LEGACY_ERROR_TEMP_1155", "42703", sqlerr.Analysis,
		"Partition column `<col>` not found in schema <schemaCatalog>.")
	errPartitionType = sqlerr.Define("INVALID_PARTITION_COLUMN_DATA_TYPE", "0A000", sqlerr.Analysis,
		"Cannot use <type> for a partition column.")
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
}

// Buckets spreads each folder's rows over files by Spark's hash of some columns.
type Buckets struct {
	Count      int // 0 for none
	By, SortBy []string
}

// Write is a write in progress. Its files lie in a hidden folder until Commit,
// so the target is not touched, and may be read, while they are made.
type Write struct {
	access
	ctx             context.Context
	spec            WriteSpec
	store           store.Store
	target, staging string
	id              string

	writer           codec.Writer
	dataColumns      []int
	partitionColumns []int
	maxFileRows      int // 0 for no limit

	mutex sync.Mutex
	files []string // below staging
}

// BeginWrite checks a write and starts it. It returns nil if the mode is Ignore
// and the target exists.
func BeginWrite(ctx context.Context, spec WriteSpec) (*Write, error) {
	a, err := newAccess(spec.Format, spec.Options, spec.Settings)
	if err != nil {
		return nil, err
	}
	w := &Write{access: a, ctx: ctx, spec: spec, id: uuid.NewString()}
	if err := w.configure(); err != nil {
		return nil, err
	}
	if w.store, w.target, err = locate(spec.Path); err != nil {
		return nil, err
	}
	existing, err := w.nearest(w.target)
	if err != nil {
		return nil, w.failed(err)
	}
	home := existing.Path // of the staging folder, which must be on the target's device
	if existing.Path == w.target {
		switch spec.Mode {
		case ast.Ignore:
			return nil, nil
		case ast.ErrorIfExists:
			return nil, errExists.New("outputPath", shown(w.store, w.target))
		case ast.Overwrite:
			if w.target, err = w.store.Resolve(ctx, w.target); err != nil {
				return nil, w.failed(err)
			}
			home = path.Dir(w.target)
		}
	}
	w.staging = path.Join(home, stagingPrefix+w.id)
	if err := w.store.MakeFolder(ctx, w.staging); err != nil {
		return nil, w.failed(err)
	}
	return w, nil
}

func (w *Write) configure() (err error) {
	if err := w.refuse("static", "partitionOverwriteMode"); err != nil {
		return err
	}
	if w.spec.Dynamic || len(w.spec.Static) > 0 || w.spec.Buckets.Count > 0 {
		return sqlerr.NotImplemented("partition overwrites and buckets")
	}
	limit := w.options.Get("maxRecordsPerFile", "0")
	if w.maxFileRows, err = strconv.Atoi(limit); err != nil {
		return codec.ErrOption.New("option", "maxRecordsPerFile", "value", limit, "expected", "a whole number")
	}
	schema := w.spec.Schema
	if err := w.checkNames(schema); err != nil {
		return err
	}
	for _, name := range w.spec.PartitionBy {
		column := w.find(schema, name)
		switch {
		case column < 0:
			return errNoPartitionColumn.New("col", name, "schemaCatalog", types.Struct(schema...).String())
		case slices.Contains(w.partitionColumns, column):
			return errDuplicateColumn.New("columnName", types.Quote(w.fold(name)))
		case schema[column].Type.Layout() >= types.LayoutList, schema[column].Type.Kind == types.KindCalendarInterval:
			return errPartitionType.New("type", `"`+schema[column].Type.SQL()+`"`)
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
		return errAllPartitions.New()
	}
	w.writer, err = w.format.NewWriter(data)
	return err
}

// nearest returns the path, or else the nearest one above it that exists.
func (w *Write) nearest(at string) (store.Entry, error) {
	for {
		entry, err := w.store.Stat(w.ctx, at)
		if !errors.Is(err, fs.ErrNotExist) || at == "/" {
			return entry, err
		}
		at = path.Dir(at)
	}
}

// failed labels an error of the store's.
func (w *Write) failed(err error) error {
	if _, labelled := errors.AsType[*sqlerr.Error](err); labelled || err == nil || w.ctx.Err() != nil {
		return err
	}
	return codec.FileError(errWrite, shown(w.store, w.target), err)
}

// Commit publishes the files of every sink, all of which must be closed. If it
// fails, the target is as it was.
func (w *Write) Commit() error {
	defer w.Abort()
	if len(w.files) == 0 && len(w.partitionColumns) == 0 { // a file keeps the schema
		empty := w.newOutput("", 0)
		empty.start()
		if err := empty.finish(); err != nil {
			return w.failed(err)
		}
	}
	marker, err := w.store.Append(w.ctx, path.Join(w.staging, successMarker))
	if err == nil {
		err = errors.Join(marker.Close(), w.ctx.Err())
	}
	if err == nil {
		err = w.publish()
	}
	return w.failed(err)
}

func (w *Write) publish() error {
	if err := w.store.MakeFolder(w.ctx, path.Dir(w.target)); err != nil {
		return err
	}
	_, err := w.store.Stat(w.ctx, w.target)
	if errors.Is(err, fs.ErrNotExist) {
		// Another writer may yet be first.
		if err = w.store.Move(w.ctx, w.staging, w.target); !errors.Is(err, fs.ErrExist) {
			return err
		}
	} else if err != nil {
		return err
	}
	switch w.spec.Mode {
	case ast.Overwrite:
		return w.store.Swap(w.ctx, w.staging, w.target)
	case ast.Append:
		return w.moveFiles()
	case ast.ErrorIfExists:
		return errExists.New("outputPath", shown(w.store, w.target))
	}
	return nil
}

// moveFiles adds the staged files to the target, or takes them all back.
func (w *Write) moveFiles() error {
	slices.SortFunc(w.files, strings.Compare)
	for moved, name := range append(w.files, successMarker) {
		to := path.Join(w.target, name)
		err := w.store.MakeFolder(w.ctx, path.Dir(to))
		if err == nil {
			err = w.store.Move(w.ctx, path.Join(w.staging, name), to)
		}
		if err != nil {
			for _, name := range w.files[:moved] {
				err = errors.Join(err, w.store.Remove(context.WithoutCancel(w.ctx), path.Join(w.target, name)))
			}
			return err
		}
	}
	return nil
}

// Abort deletes what has not been published. It may follow Commit.
func (w *Write) Abort() {
	// What cannot be deleted stays hidden, and the write's own error matters more.
	_ = w.store.Remove(context.WithoutCancel(w.ctx), w.staging)
}
