package cluster

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// parts returns what each task reads of a leaf, or the one part that they all read.
func (q *Query) parts(ctx context.Context, leaf *distribute.Leaf, tasks int) (parts []source.Part, err error) {
	if !leaf.Spread {
		tasks = 1
	}
	splits, part := leaf.Listed, sentPart(leaf)
	if leaf.Portable == nil {
		if splits, err = q.blocks(ctx, leaf, tasks); err != nil {
			return nil, err
		}
	} else if part = leaf.Portable.Part; len(splits) > 0 {
		q.read[leaf.Title] = part(splits[:1])
	}
	if len(splits) > 0 {
		leaf.Count = max(leaf.Count, splits[len(splits)-1].Partition+1)
	}
	for _, share := range deal(splits, tasks, leaf.WholePartitions) {
		parts = append(parts, part(share))
	}
	return parts, nil
}

// deal cuts splits into consecutive shares of about equal rows.
func deal(splits []source.Split, tasks int, wholePartitions bool) [][]source.Split {
	var total, before float64
	for _, split := range splits {
		total += float64(split.Rows + 1)
	}
	shares, task := make([][]source.Split, tasks), 0
	for i, split := range splits {
		if i > 0 && (!wholePartitions || split.Partition != splits[i-1].Partition) {
			task = min(tasks-1, int((before+float64(split.Rows+1)/2)/total*float64(tasks)))
		}
		shares[task], before = append(shares[task], split), before+float64(split.Rows+1)
	}
	return shares
}

// blocks computes a leaf that only the coordinator can, and returns a split for each block of its rows.
func (q *Query) blocks(ctx context.Context, leaf *distribute.Leaf, tasks int) (splits []source.Split, err error) {
	const room = 16 << 20
	out := newOutbox(leaf.Rows.Columns(), 1, room, func(h header, content []byte) error {
		splits = append(splits, source.Split{Partition: int(h.Partition), Rows: int64(h.Rows), Location: appendBlock(nil, h, content)})
		return nil
	})
	options := q.env.Execution
	options.Partitions = &leaf.Count
	var piece vector.Batch
	err = exec.Run(ctx, leaf.Rows, options, func(b *vector.Batch) (err error) {
		step := b.Len
		if len(splits) < tasks { // so that even a few rows go round
			step = (b.Len + tasks - 1) / tasks
		}
		for from := 0; from < b.Len && err == nil; from += step {
			piece.Slice(b, from, min(step, b.Len-from))
			piece.Partition = b.Partition
			if err = out.add(&piece, nil, 0); err == nil && len(splits) < tasks {
				err = out.flushAll()
			}
		}
		return err
	})
	if err == nil {
		err = out.flushAll()
	}
	return splits, err
}

func sentPart(leaf *distribute.Leaf) func([]source.Split) source.Part {
	return func(splits []source.Split) source.Part {
		part := &sentRows{Schema: plan.SchemaOf(leaf.Rows), Positions: leaf.Positions}
		for _, split := range splits {
			part.Blocks = append(part.Blocks, split.Location.([]byte))
		}
		return part
	}
}

// sentRows is a part of a table that comes with its rows.
type sentRows struct {
	Schema    types.Schema
	Positions []int
	Blocks    [][]byte
}

func (s *sentRows) Check(context.Context) error { return nil }

func (s *sentRows) Open(context.Context) (source.Table, error) {
	table := &blockTable{schema: s.Schema, positions: s.Positions}
	for _, block := range s.Blocks {
		h, err := headerOf(block)
		if err != nil {
			return nil, err
		}
		table.add(&kept{header: h, data: block})
	}
	return table, nil
}
