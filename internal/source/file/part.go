package file

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec/archive"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Part is some splits of a table, and all that another process needs to read them.
type Part struct {
	Format   string
	Paths    []string
	Options  map[string]string
	Settings *conf.Settings

	Schema, Narrow   types.Schema // Narrow is nil unless some fields of structs are left out
	PartitionColumns []int
	Defaults         map[int]types.Value

	Splits []partSplit
}

type partSplit struct {
	Partition int
	Rows      int64
	Pieces    []piece
}

// Part implements [source.Portable].
func (t *table) Part(splits []source.Split) source.Part { return t.part(splits, nil) }

func (n *narrowed) Part(splits []source.Split) source.Part { return n.part(splits, n.narrow) }

func (t *table) part(splits []source.Split, narrow types.Schema) *Part {
	p := &Part{
		Format: t.kind, Paths: t.Roots()[:min(1, len(t.patterns))], Options: t.options, Settings: t.settings,
		Schema: t.schema, Narrow: narrow, PartitionColumns: t.partitionColumns, Defaults: t.defaults,
	}
	for _, split := range splits {
		p.Splits = append(p.Splits, partSplit{split.Partition, split.Rows, split.Location.(*location).Pieces})
	}
	return p
}

// coarse is a table that, among many files, looks only into the large ones before it is scanned.
type coarse struct{ *table }

// Coarse implements [source.Portable].
func (t *table) Coarse() source.Table { return coarse{t} }

func (c coarse) Splits(ctx context.Context, filters []source.Filter) ([]source.Split, error) {
	return c.ChosenSplits(ctx, filters, nil)
}

func (c coarse) ChosenSplits(ctx context.Context, filters []source.Filter, choose func(*vector.Batch) []uint32) ([]source.Split, error) {
	return c.splits(ctx, filters, choose, func(files int, size int64) bool {
		return isSmallAmongMany(files, size) || files > maxDescribedFiles && size <= 8*partitionBytes
	})
}

func (p *Part) table() (*table, error) {
	a, err := newAccess(p.Format, p.Options, p.Settings)
	if err != nil {
		return nil, err
	}
	t := &table{
		access: a, name: p.Format, layouts: map[string]inspected{},
		schema: p.Schema, partitionColumns: p.PartitionColumns, defaults: p.Defaults,
	}
	if err := t.configure(p.Paths); err != nil {
		return nil, err
	}
	err = t.bind()
	t.addFileColumns()
	return t, err
}

// Check implements [source.Part].
func (p *Part) Check(ctx context.Context) error {
	t, err := p.table()
	if err != nil {
		return err
	}
	listed := p.Splits[0].Pieces[0].File
	path, _, isMember := strings.Cut(listed.Path, memberMark)
	file, err := t.store.Open(ctx, path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !isMember && !file.Entry().Same(listed) {
		return errors.New("they see another file at " + file.URI())
	}
	return nil
}

// Open implements [source.Part].
func (p *Part) Open(ctx context.Context) (source.Table, error) {
	t, err := p.table()
	if err != nil {
		return nil, err
	}
	lister := &archive.Lister{MaxDepth: t.archiving.depth, MaxExpansion: t.archiving.expansion, Hides: hidden, Check: ctx.Err}
	last := ""
	for _, split := range p.Splits {
		for _, piece := range split.Pieces {
			if outer, _, isMember := strings.Cut(piece.File.Path, memberMark); isMember && outer != last {
				var entry store.Entry
				if entry, err = t.store.Stat(ctx, outer); err != nil {
					return nil, readError(ctx, err, t.store.URI(outer))
				} else if _, err := t.listArchive(ctx, lister, entry); err != nil {
					return nil, err
				}
				last = outer
			}
		}
	}
	return &partTable{t, p}, nil
}

// partTable reads a [Part].
type partTable struct {
	whole *table
	part  *Part
}

func (t *partTable) Name() string { return t.whole.name }

func (t *partTable) Schema() types.Schema {
	if t.part.Narrow != nil {
		return t.part.Narrow
	}
	return t.part.Schema
}

func (t *partTable) NewReader(columns []int, windowRows int) source.Reader {
	return t.whole.newReader(t.Schema(), columns, windowRows)
}

func (t *partTable) Statistics(context.Context) (statistics source.Statistics, _ error) {
	for _, split := range t.part.Splits {
		statistics.Rows += split.Rows
	}
	return statistics, nil
}

// Splits prunes again, since a join's filters are known only now.
func (t *partTable) Splits(ctx context.Context, filters []source.Filter) (splits []source.Split, _ error) {
	filter, passing := source.Filter{Op: source.And, Children: filters}, map[string][]int{}
	skips := func(p piece) bool {
		file := &dataFile{Entry: p.File, partition: p.Partition}
		if !source.MayMatch(filter, func(column int) source.ColumnStatistics { return t.whole.partitionBounds(file, column) }) {
			return true
		} else if p.Block == allBlocks || len(filters) == 0 {
			return false
		}
		if _, ok := passing[p.File.Path]; !ok {
			layout, err := t.whole.inspect(ctx, p.File)
			if err != nil {
				return false // the reader raises it, or ignores the file
			}
			passing[p.File.Path] = nil
			t.whole.eachBlock(file, layout, filter, func(b int, _ int64) { passing[p.File.Path] = append(passing[p.File.Path], b) })
		}
		_, passes := slices.BinarySearch(passing[p.File.Path], p.Block)
		return !passes
	}
	for _, split := range t.part.Splits {
		if pieces := slices.DeleteFunc(slices.Clone(split.Pieces), skips); len(pieces) > 0 {
			splits = append(splits, source.Split{Partition: split.Partition, Rows: split.Rows, Location: &location{pieces, filter}})
		}
	}
	return splits, nil
}
