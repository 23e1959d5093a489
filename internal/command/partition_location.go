package command

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// place records where a partition's files are. A relative location starts at the table's.
func place(t *catalog.Table, folder, location string) error {
	uri, err := absolute(location, t.Location)
	if err != nil {
		return err
	}
	if delete(t.PartitionLocations, folder); uri == t.Location+"/"+folder {
		return nil
	}
	if t.PartitionLocations == nil {
		t.PartitionLocations = map[string]string{}
	}
	t.PartitionLocations[folder] = uri
	return nil
}

// checkPlaces refuses partitions whose files could not be told apart, or read together.
func (r *Runner) checkPlaces(ctx context.Context, t *catalog.Table) error {
	if len(t.PartitionLocations) == 0 {
		return nil
	}
	folders, err := r.matchingPartitions(ctx, t, nil)
	taken := map[string]bool{}
	for _, folder := range folders {
		location := t.PartitionLocation(folder)
		if taken[location] {
			return sqlerr.NotImplemented("two partitions in one folder (%s)", location)
		}
		taken[location] = true
	}
	if err == nil {
		_, err = r.open(ctx, t, nil)
	}
	return err
}

// lent returns the folders under a table's location that hold another partition than their names say.
func lent(t *catalog.Table) func(folder string) bool {
	taken := map[string]bool{}
	for _, location := range t.PartitionLocations {
		taken[location] = true
	}
	return func(folder string) bool { return taken[t.Location+"/"+folder] }
}

// existingPartition returns the folder of the partition that a clause names.
func (r *Runner) existingPartition(ctx context.Context, t *catalog.Table, clause ast.PartitionSpec) (partition, string, error) {
	p, err := r.wholePartition(ctx, t, clause)
	if err != nil {
		return nil, "", err
	}
	folders, err := r.matchingPartitions(ctx, t, p)
	if err != nil {
		return nil, "", err
	} else if len(folders) == 0 {
		return nil, "", p.error(errNoPartition, t)
	}
	return p, folders[0], nil
}

func (r *Runner) movePartition(ctx context.Context, t *catalog.Table, a *ast.MovePartition) error {
	_, folder, err := r.existingPartition(ctx, t, a.Partition)
	if err != nil {
		return err
	}
	return place(t, folder, a.Location)
}

// relabelPartition renames a partition whose files stay where they are.
func (r *Runner) relabelPartition(ctx context.Context, t *catalog.Table, folder string, to partition) error {
	if present, err := r.matchingPartitions(ctx, t, to); err != nil {
		return err
	} else if len(present) > 0 {
		return to.error(errPartitionExists, t)
	}
	location := t.PartitionLocation(folder)
	forget(t, func(other string) bool { return other == folder })
	register(t, to.folder(t))
	return place(t, to.folder(t), location)
}

// forget takes partitions out of the catalog's lists.
func forget(t *catalog.Table, gone func(folder string) bool) {
	t.Partitions = slices.DeleteFunc(t.Partitions, gone)
	maps.DeleteFunc(t.PartitionLocations, func(folder, _ string) bool { return gone(folder) })
	maps.DeleteFunc(t.PartitionStatistics, func(folder string, _ *catalog.Statistics) bool { return gone(folder) })
}

// placedPaths returns the folders to read for a table some of whose partitions lie apart, and sets the options that name them.
func (r *Runner) placedPaths(ctx context.Context, t *catalog.Table, options map[string]string) (paths []string, err error) {
	folders, err := r.matchingPartitions(ctx, t, nil)
	roots := map[string]string{}
	for i := 0; i < len(folders) && err == nil; i++ {
		location := t.PartitionLocation(folders[i])
		err = r.inStore(ctx, location, t.Options, func(s store.Store, root string) error {
			_, err := s.Stat(ctx, root)
			if err == nil {
				paths, roots[root] = append(paths, file.Literally(location)), folders[i]
			} else if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			return err
		})
	}
	text, _ := json.Marshal(roots) // strings always encode
	options[file.PartitionRootsOption] = string(text)
	return paths, err
}

// insertApart writes rows into the one partition that lies in a folder of its own.
func (r *Runner) insertApart(ctx context.Context, t *catalog.Table, folder string, rows plan.Node, spec file.WriteSpec) error {
	width := len(t.Schema) - len(t.PartitionBy)
	rows = &plan.Project{Input: rows, Items: plan.PassThrough(rows.Columns()[:width])}
	spec.Path, spec.Schema, spec.PartitionBy, spec.Static = t.PartitionLocation(folder), spec.Schema[:width], nil, nil
	if spec.Mode == ast.Overwrite && strings.HasPrefix(t.Location+"/", spec.Path+"/") {
		return sqlerr.NotImplemented("overwriting a partition whose LOCATION holds its table")
	}
	return r.Write(ctx, rows, spec, func(w *file.Write) error {
		return r.alterFiles(ctx, t, func(t *catalog.Table) error {
			t.Statistics = nil
			return w.Commit()
		})
	})
}

// refuseApart fails if a change of the table's own folder would have to reach a partition that lies apart.
// It writes the given folders, and may first empty the partitions with p's values.
func refuseApart(t *catalog.Table, written []string, p partition, empties bool) error {
	clash := slices.ContainsFunc(written, lent(t))
	for folder, location := range t.PartitionLocations {
		below, inside := strings.CutPrefix(location, t.Location+"/")
		clash = clash || slices.Contains(written, folder) || empties && (p.covers(t, folder) || inside && p.covers(t, below))
	}
	if clash {
		return sqlerr.NotImplemented("this change of partitions that have a LOCATION of their own; insert into each with PARTITION (…)")
	}
	return nil
}
