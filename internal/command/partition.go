package command

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNoPartition = analysis("PARTITIONS_NOT_FOUND", "428FT", "The partition(s) <partitionList> cannot be found in table <tableName>.")
	errPartial     = legacy("1232", "Partition spec is invalid. The spec (<specKeys>) must match "+
		"the partition spec (<partitionColumnNames>) defined in table '<tableName>'.")
	errStorage = sqlerr.Define("TABLE_LOCATION_ACCESS_FAILED", "58030", sqlerr.General, "Cannot use the folder <location>: <reason>.")
)

// partition holds the values of some partition columns, as their folders spell them. nil is NULL.
type partition map[string]*string

// partition reads the constants of a PARTITION clause.
func (r *Runner) partition(ctx context.Context, t *catalog.Table, clause ast.PartitionSpec) (partition, error) {
	p, columns, seen := partition{}, t.PartitionColumns(), map[int]bool{}
	for _, item := range clause {
		at := r.column(columns, item.Column)
		switch {
		case at < 0:
			return nil, errNoPartition.New("tableName", t.Quoted(), "partitionList", types.Quote(item.Column))
		case seen[at]:
			return nil, types.ErrColumnExists.New("columnName", types.Quote(r.fold(item.Column)))
		case item.Value != nil:
			var err error
			if p[columns[at].Name], err = resolve.PartitionText(ctx, item.Value, columns[at], r.Env); err != nil {
				return nil, err
			}
		}
		seen[at] = true
	}
	return p, nil
}

// wholePartition is [Runner.partition] for a clause that must name each partition column.
func (r *Runner) wholePartition(ctx context.Context, t *catalog.Table, clause ast.PartitionSpec) (partition, error) {
	p, err := r.partition(ctx, t, clause)
	if err == nil && len(p) < len(t.PartitionBy) {
		err = errPartial.New("specKeys", strings.Join(p.columns(t), ", "), "partitionColumnNames", strings.Join(t.PartitionBy, ", "), "tableName", t.Quoted())
	}
	return p, err
}

func (p partition) columns(t *catalog.Table) []string {
	return slices.DeleteFunc(slices.Clone(t.PartitionBy), func(name string) bool {
		_, ok := p[name]
		return !ok
	})
}

// folder returns a whole partition's path below its table.
func (p partition) folder(t *catalog.Table) string {
	parts := make([]string, len(t.PartitionBy))
	for i, name := range t.PartitionBy {
		parts[i] = file.PartitionFolder(name, p[name])
	}
	return strings.Join(parts, "/")
}

// partitionOf is the inverse of [partition.folder]. It reads month=01 as month=1 in a column of integers.
func partitionOf(t *catalog.Table, folder string) partition {
	p, columns := partition{}, t.PartitionColumns()
	for i, part := range strings.SplitN(folder, "/", len(columns)) {
		_, value, _ := file.ParsePartitionFolder(part)
		if value != nil && columns[i].Type.IsIntegral() {
			if n, err := strconv.ParseInt(*value, 10, 64); err == nil {
				value = new(strconv.FormatInt(n, 10))
			}
		}
		p[columns[i].Name] = value
	}
	return p
}

// covers reports whether a partition's folder has all of p's values.
func (p partition) covers(t *catalog.Table, folder string) bool {
	values := partitionOf(t, folder)
	for name, value := range p {
		if own := values[name]; (own == nil) != (value == nil) || own != nil && *own != *value {
			return false
		}
	}
	return true
}

// partitionIndex holds the folders of a table's partitions, by [partition.folder].
type partitionIndex map[string][]string

func (r *Runner) indexPartitions(ctx context.Context, t *catalog.Table) (partitionIndex, error) {
	folders, err := r.matchingPartitions(ctx, t, nil)
	index := make(partitionIndex, len(folders))
	for _, folder := range folders {
		key := partitionOf(t, folder).folder(t)
		index[key] = append(index[key], folder)
	}
	return index, err
}

// matching returns the folders that have p's values.
func (index partitionIndex) matching(t *catalog.Table, p partition) (folders []string) {
	if len(p) == len(t.PartitionBy) {
		return index[p.folder(t)]
	}
	for key, own := range index {
		if p.covers(t, key) {
			folders = append(folders, own...)
		}
	}
	return folders
}

// text returns p's values as name=value, with the given format.
func (p partition) text(t *catalog.Table, pair func(name, value string) string) string {
	var pairs []string
	for _, name := range p.columns(t) {
		value := "null"
		if p[name] != nil {
			value = *p[name]
		}
		pairs = append(pairs, pair(name, value))
	}
	return strings.Join(pairs, ", ")
}

// error reports a partition that is missing, or is in the way.
func (p partition) error(condition sqlerr.Condition, t *catalog.Table) error {
	list := p.text(t, func(name, value string) string { return types.Quote(name) + " = " + value })
	return condition.New("tableName", quoted(t.Parts()[1:], "."), "partitionList", "PARTITION ("+list+")")
}

func registered(t *catalog.Table, folder string) bool {
	_, ok := slices.BinarySearch(t.Partitions, folder)
	return ok
}

// register adds partitions to an external table's list.
func register(t *catalog.Table, folders ...string) {
	if t.Kind == catalog.External {
		t.Partitions = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Partitions, folders))))
	}
}

// matchingPartitions returns the folders of a table's partitions that have p's values, sorted.
func (r *Runner) matchingPartitions(ctx context.Context, t *catalog.Table, p partition) (folders []string, err error) {
	if folders = slices.Clone(t.Partitions); t.Kind == catalog.Managed {
		folders, err = r.partitionFolders(ctx, t)
		folders = slices.AppendSeq(folders, maps.Keys(t.PartitionLocations))
		slices.Sort(folders)
		folders = slices.Compact(folders)
	}
	return slices.DeleteFunc(folders, func(folder string) bool { return !p.covers(t, folder) }), err
}

// inStore runs do on the path of a location, and labels its errors.
func (r *Runner) inStore(ctx context.Context, location string, options map[string]string, do func(s store.Store, root string) error) error {
	s, root, err := file.Locate(location, merged(options), r.Env.Call.Settings)
	if err == nil {
		err = do(s, root)
	}
	if _, labelled := errors.AsType[*sqlerr.Error](err); labelled || err == nil || ctx.Err() != nil {
		return err
	}
	return errStorage.New("location", location, "reason", err.Error()).Because(err)
}

// partitionFolders lists the folders under a table's location that could be its partitions, sorted.
func (r *Runner) partitionFolders(ctx context.Context, t *catalog.Table) (folders []string, err error) {
	err = r.inStore(ctx, t.Location, t.Options, func(s store.Store, root string) error {
		return commit.Read(ctx, s, func(w *commit.Watch) error {
			if err = w.Enter(ctx, root); err == nil {
				folders, err = listPartitions(ctx, s, root, t.PartitionBy)
			}
			return err
		})
	})
	slices.Sort(folders)
	return slices.DeleteFunc(folders, lent(t)), err
}

func listPartitions(ctx context.Context, s store.Store, root string, columns []string) ([]string, error) {
	folders := []string{""}
	for _, column := range columns {
		var below []string
		for _, folder := range folders {
			entries, err := s.List(ctx, path.Join(root, folder))
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return nil, err
			}
			for _, entry := range entries {
				if name, _, ok := file.ParsePartitionFolder(path.Base(entry.Path)); ok && entry.Folder && strings.EqualFold(name, column) {
					below = append(below, path.Join(folder, path.Base(entry.Path)))
				}
			}
		}
		folders = below
	}
	return folders, nil
}

func (r *Runner) makeFolders(ctx context.Context, t *catalog.Table, folders []string) error {
	return r.inStore(ctx, t.Location, t.Options, func(s store.Store, root string) (err error) {
		for i := 0; i < len(folders) && err == nil; i++ {
			err = s.MakeFolder(ctx, path.Join(root, folders[i]))
		}
		return err
	})
}

// occupied reports whether anything is at a location, other than an empty folder.
func (r *Runner) occupied(ctx context.Context, location string, options map[string]string) (found bool, err error) {
	err = r.inStore(ctx, location, options, func(s store.Store, root string) error {
		entry, err := s.Stat(ctx, root)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		if found = err == nil && !entry.Folder; err != nil || found {
			return err
		}
		entries, err := s.List(ctx, root)
		found = len(entries) > 0
		return err
	})
	return found, err
}
