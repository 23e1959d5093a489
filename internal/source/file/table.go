package file

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNoSchema = sqlerr.Define("UNABLE_TO_INFER_SCHEMA", "42KD9", sqlerr.Analysis,
		"Unable to infer schema for <format>, because there is no file to read. Give a schema.")
	errMerge = sqlerr.Define("CANNOT_MERGE_SCHEMAS", "42KD9", sqlerr.General,
		"Cannot merge the schemas <left> and <right>.")
	errModified = sqlerr.Define("_LEGACY_ERROR_TEMP_1294", "22007", sqlerr.Analysis,
		"The option <strategy> is '<timeString>', but must be a timestamp such as 2026-03-31T13:00:00.")
	errRepartitioned = sqlerr.Define("PARTITION_COLUMNS_CHANGED", "KD009", sqlerr.Runtime,
		"The partition folders of <table> have changed since it was opened. Read it again.")
)

// PartitionCountOption says how many of a given schema's last columns are partition
// columns, for when there are no folders to tell by.
const PartitionCountOption = "__partition_count"

// PartitionRootsOption is a JSON object that gives each path the partition folders,
// such as a=1/b=2, that it stands for whatever its own name.
const PartitionRootsOption = "__partition_roots"

// table is the files under some paths. Its schema is fixed when it is opened, and
// each statement reads the files that are there when it starts.
type table struct {
	access
	lister
	name      string
	basePath  string
	roots     map[string]string // see [PartitionRootsOption]
	recursive bool
	ignoring  ignoring
	archiving archiving
	archives  sync.Map // a listedArchive for each path

	schema           types.Schema
	columns          types.Schema        // schema, and then the file columns
	partitionColumns []int               // positions in schema, from the outermost folder
	defaults         map[int]types.Value // by position in schema

	mutex      sync.Mutex
	layouts    map[string]inspected // by path
	statistics *source.Statistics
	described  []dataFile // the files that statistics describes
}

// Open returns the table in the given files, folders and globs. A nil schema is
// taken from the files.
func Open(ctx context.Context, format string, paths []string, schema types.Schema, options map[string]string, settings *conf.Settings) (source.Table, error) {
	return new(Inferences).Open(ctx, format, paths, schema, options, settings)
}

// Open is [Open], but infers no schema again while the files are unchanged.
func (s *Inferences) Open(ctx context.Context, format string, paths []string, schema types.Schema, options map[string]string, settings *conf.Settings) (source.Table, error) {
	if format == ast.FormatByName {
		return s.openByName(ctx, paths[0], options, settings)
	}
	a, err := newAccess(format, options, settings)
	if err != nil {
		return nil, err
	}
	if path, ok := a.options["path"]; ok && len(paths) == 0 {
		paths = []string{path}
	}
	t := &table{access: a, name: strings.ToLower(format) + " " + strings.Join(paths, ", "), layouts: map[string]inspected{}}
	if err := t.configure(paths); err != nil {
		return nil, err
	}
	files, names, texts, err := t.discover(ctx)
	if err != nil {
		return nil, err
	}
	given := len(schema) > 0
	if !given {
		members, err := t.withMembers(ctx, files)
		if err != nil {
			return nil, err
		}
		if schema, err = s.infer(ctx, t, settings, members); err != nil {
			return nil, err
		}
	}
	if n, _ := strconv.Atoi(t.options[PartitionCountOption]); len(files) == 0 && n > 0 && n < len(schema) {
		names, texts = schema[len(schema)-n:].Names(), make([][]string, n)
	}
	if err := t.checkNames(schema); err != nil {
		return nil, err
	}
	t.setSchema(schema.AsNullable(), given, names, texts)
	if err := t.bind(); err != nil {
		return nil, err
	}
	t.addFileColumns()
	_, err = source.Remember(ctx, t, func() ([]dataFile, error) { return t.withPartitions(ctx, files, names, texts) })
	return t, err
}

func (t *table) configure(paths []string) (err error) {
	if t.ignoring.corrupt, err = t.options.Bool("ignoreCorruptFiles", false); err != nil {
		return err
	}
	if t.ignoring.missing, err = t.options.Bool("ignoreMissingFiles", false); err != nil {
		return err
	}
	if t.after, err = t.timeOption("modifiedafter"); err != nil {
		return err
	}
	if t.before, err = t.timeOption("modifiedbefore"); err != nil {
		return err
	}
	t.patterns = make([]string, len(paths))
	for i, path := range paths {
		s, pattern, err := t.locate(path)
		if err != nil {
			return err
		} else if i > 0 && s.URI("/") != t.store.URI("/") {
			return sqlerr.NotImplemented("one read of paths with different schemes")
		}
		t.store, t.patterns[i] = s, pattern
	}
	if filter := t.options.Get("pathGlobFilter", ""); filter != "" {
		if t.nameFilter, err = alternatives(filter); err != nil {
			return err
		}
	}
	if base := t.options.Get("basePath", ""); base != "" {
		if _, t.basePath, err = t.locate(base); err != nil {
			return err
		}
	}
	if roots, ok := t.options[PartitionRootsOption]; ok && json.Unmarshal([]byte(roots), &t.roots) != nil {
		return codec.ErrOption.New("option", PartitionRootsOption, "value", roots, "expected", "a JSON object")
	}
	if pattern := t.options.Get("ignoredPathSegmentRegex", "^[._]"); pattern != "^[._]" {
		return sqlerr.NotImplemented("the option ignoredPathSegmentRegex")
	}
	if err := t.configureArchives(); err != nil {
		return err
	}
	t.recursive, err = t.options.Bool("recursiveFileLookup", false)
	return err
}

func (t *table) timeOption(name string) (time.Time, error) {
	text, given := t.options[name]
	if !given {
		return time.Time{}, nil
	}
	micros, ok := datetime.ParseTimestamp(text, datetime.ZoneOf(t.settings.TimeZone))
	if !ok {
		return time.Time{}, errModified.New("strategy", name, "timeString", text)
	}
	return time.UnixMicro(micros), nil
}

// discover returns what [partitioned] does, for the files that are there now.
func (t *table) discover(ctx context.Context) (files []dataFile, names []string, texts [][]string, err error) {
	if files, err = t.list(ctx); err != nil || t.recursive {
		return files, nil, nil, err
	}
	for _, file := range files {
		if t.basePath != "" && !strings.HasPrefix(file.root+"/", strings.TrimSuffix(t.basePath, "/")+"/") {
			return nil, nil, nil, codec.ErrOption.New("option", "basePath", "value", t.basePath, "expected", "a folder above "+file.Path)
		}
	}
	return partitioned(files, t.basePath, t.roots)
}

// files returns the statement's files, with their partition values. They are shared.
func (t *table) files(ctx context.Context) ([]dataFile, error) {
	return source.Remember(ctx, t, func() ([]dataFile, error) {
		files, names, texts, err := t.discover(ctx)
		if err != nil {
			return nil, err
		}
		t.mutex.Lock()
		if len(t.layouts) > 2*len(files) { // mostly of files that are gone
			clear(t.layouts)
		}
		t.mutex.Unlock()
		return t.withPartitions(ctx, files, names, texts)
	})
}

// withPartitions gives the files their partition values, drops the empty ones, and looks into archives.
func (t *table) withPartitions(ctx context.Context, files []dataFile, names []string, texts [][]string) ([]dataFile, error) {
	if len(files) > 0 && !slices.EqualFunc(names, t.partitionColumns, func(name string, column int) bool {
		return strings.EqualFold(name, t.schema[column].Name)
	}) {
		return nil, errRepartitioned.New("table", t.name)
	}
	all := make([]types.Value, len(files)*len(names))
	for c := range names {
		values, err := partitionValues(texts[c], t.schema[t.partitionColumns[c]], t.settings)
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			files[i].partition = all[i*len(names):][:len(names)]
			files[i].partition[c] = value
		}
	}
	return t.withMembers(ctx, slices.DeleteFunc(files, func(file dataFile) bool { return file.Size == 0 }))
}

func (t *table) Name() string         { return t.name }
func (t *table) Schema() types.Schema { return t.schema }
