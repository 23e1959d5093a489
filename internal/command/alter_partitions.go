package command

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/store"
)

var (
	errPartitionExists = analysis("PARTITIONS_ALREADY_EXIST", "428FT",
		"Cannot ADD or RENAME TO partition(s) <partitionList> in table <tableName> because they already exist.")
	errNoPartitions   = legacy("1251", "<action> is not allowed on <tableName>, which has no partition columns.")
	errNotPartitioned = analysis("NOT_A_PARTITIONED_TABLE", "42809",
		"Operation <operation> is not allowed for <tableIdentWithDB> because it is not a partitioned table.")
	errTruncateExternal  = legacy("1266", "Operation not allowed: TRUNCATE TABLE on external tables: <tableIdentWithDB>.")
	errTruncatePartition = legacy("1267", "Operation not allowed: TRUNCATE TABLE ... PARTITION on <tableIdentWithDB>, which is not partitioned.")
)

func (r *Runner) addPartitions(ctx context.Context, t *catalog.Table, a *ast.AddPartitions) error {
	present, err := r.indexPartitions(ctx, t)
	if err != nil {
		return err
	}
	var added []string
	for i, clause := range a.Partitions {
		p, err := r.wholePartition(ctx, t, clause)
		if err != nil {
			return err
		}
		if present.matching(t, p) != nil {
			if !a.IfNotExists {
				return p.error(errPartitionExists, t)
			}
			continue
		}
		folder := p.folder(t)
		if a.Locations[i] != nil {
			if err := place(t, folder, *a.Locations[i]); err != nil {
				return err
			}
		}
		added, present[folder] = append(added, folder), []string{folder}
	}
	register(t, added...)
	if t.Kind == catalog.Managed {
		return r.makeFolders(ctx, t, slices.DeleteFunc(added, func(folder string) bool { return t.PartitionLocations[folder] != "" }))
	}
	return nil
}

func (r *Runner) dropPartitions(ctx context.Context, t *catalog.Table, a *ast.DropPartitions) error {
	present, err := r.indexPartitions(ctx, t)
	if err != nil {
		return err
	}
	var dropped []partition
	gone := map[string]bool{}
	for _, clause := range a.Partitions {
		p, err := r.partition(ctx, t, clause)
		if err != nil {
			return err
		}
		folders := present.matching(t, p)
		if folders != nil {
			dropped = append(dropped, p)
		} else if !a.IfExists {
			return p.error(errNoPartition, t)
		}
		for _, folder := range folders {
			gone[folder] = true
		}
	}
	forget(t, func(folder string) bool { return gone[folder] })
	for i := 0; t.Kind == catalog.Managed && i < len(dropped) && err == nil; i++ {
		err = r.erase(ctx, t, dropped[i])
	}
	return err
}

// erase deletes the partitions with p's values, or with none all rows, at one stroke.
func (r *Runner) erase(ctx context.Context, t *catalog.Table, p partition) error {
	if err := refuseApart(t, nil, p, true); err != nil {
		return err
	}
	t.Statistics = nil
	spec := r.writeSpec(t, nil, map[string]string{overwriteModeOption: "static"})
	spec.Mode, spec.Static = ast.Overwrite, p
	w, err := file.BeginWrite(ctx, spec)
	if err != nil {
		return err
	}
	return w.Commit()
}

func (r *Runner) truncate(ctx context.Context, t *catalog.Table, a *ast.Truncate) error {
	switch {
	case t.Kind == catalog.External || isPinotLink(t):
		return errTruncateExternal.New("tableIdentWithDB", t.Quoted())
	case t.PartitionBy == nil && a.Partition != nil:
		return errTruncatePartition.New("tableIdentWithDB", t.Quoted())
	case t.PartitionBy == nil:
		return r.erase(ctx, t, nil)
	}
	p, err := r.partition(ctx, t, a.Partition)
	if err != nil {
		return err
	}
	folders, err := r.matchingPartitions(ctx, t, p)
	if err == nil && len(folders) == 0 && len(p) > 0 {
		err = p.error(errNoPartition, t)
	}
	if err == nil {
		err = r.erase(ctx, t, p)
	}
	if err != nil {
		return err
	}
	return entryBehind(t, r.makeFolders(ctx, t, folders))
}

func (r *Runner) renamePartition(ctx context.Context, t *catalog.Table, a *ast.RenamePartition) error {
	from, folder, err := r.existingPartition(ctx, t, a.From)
	if err != nil {
		return err
	}
	to, err := r.wholePartition(ctx, t, a.To)
	if err != nil {
		return err
	}
	if t.Kind == catalog.External || t.PartitionLocations[folder] != "" {
		return r.relabelPartition(ctx, t, folder, to)
	}
	if t.PartitionLocations[to.folder(t)] != "" {
		return to.error(errPartitionExists, t)
	}
	return r.inStore(ctx, t.Location, t.Options, func(s store.Store, root string) error {
		source, target := path.Join(root, from.folder(t)), path.Join(root, to.folder(t))
		if _, err := s.Stat(ctx, source); errors.Is(err, fs.ErrNotExist) {
			return from.error(errNoPartition, t)
		}
		if _, err := s.Stat(ctx, target); err == nil {
			return to.error(errPartitionExists, t)
		}
		if err := s.MakeFolder(ctx, path.Dir(target)); err != nil {
			return err
		}
		return s.Move(ctx, source, target)
	})
}

func (r *Runner) repair(ctx context.Context, t *catalog.Table, a *ast.Repair) error {
	if t.PartitionBy == nil {
		return errNotPartitioned.New("operation", "MSCK REPAIR TABLE", "tableIdentWithDB", t.Quoted())
	}
	folders, err := r.partitionFolders(ctx, t)
	if a.Drop {
		t.Partitions = slices.DeleteFunc(t.Partitions, func(folder string) bool {
			_, there := slices.BinarySearch(folders, folder)
			return !there && t.PartitionLocations[folder] == ""
		})
	}
	if a.Add {
		register(t, folders...)
	}
	return err
}
