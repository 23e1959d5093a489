package cluster

import (
	"cmp"
	"sort"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// outbox collects each target's rows into blocks. A block holds rows of one partition.
type outbox struct {
	types      []*types.Type
	blockBytes int64
	emit       func(h header, content []byte) error

	partition, partitions int
	pending               []pending // by target
	content               []byte
}

type pending struct {
	batch *vector.Batch
	bytes int64
	rows  []uint32 // of the batch at hand
}

func newOutbox(columns []*plan.Column, targets int, memory int64, emit func(header, []byte) error) *outbox {
	const least, most = 8 << 10, 1 << 20
	o := &outbox{pending: make([]pending, targets), blockBytes: min(most, max(least, memory/16/int64(targets))), emit: emit}
	for _, column := range columns {
		o.types = append(o.types, column.Type())
	}
	return o
}

// add takes the rows of b, less any columns after the outbox's. A row's target is in targets,
// or is only if that is nil.
func (o *outbox) add(b *vector.Batch, targets []int32, only int) error {
	if b.Partition != o.partition {
		if err := o.flushAll(); err != nil {
			return err
		}
		o.partition = b.Partition
	}
	b = &vector.Batch{Columns: b.Columns[:len(o.types)], Len: b.Len}
	rowBytes := 1 + 16*int64(len(o.types)) + b.CopiedBytes(0, b.Len)/int64(b.Len)
	if targets == nil {
		return o.append(only, b, vector.Identity(b.Len), rowBytes)
	}
	for row, target := range targets {
		o.pending[target].rows = append(o.pending[target].rows, uint32(row))
	}
	for target := range o.pending {
		p := &o.pending[target]
		if err := o.append(target, b, p.rows, rowBytes); err != nil {
			return err
		}
		p.rows = p.rows[:0]
	}
	return nil
}

func (o *outbox) append(target int, b *vector.Batch, rows []uint32, rowBytes int64) error {
	for p := &o.pending[target]; len(rows) > 0; {
		if p.batch == nil {
			p.batch = vector.NewBatch(o.types)
		}
		n := min(len(rows), int(o.blockBytes/rowBytes)+1)
		p.batch.AppendRows(b, rows[:n])
		if rows, p.bytes = rows[n:], p.bytes+int64(n)*rowBytes; p.bytes >= o.blockBytes {
			if err := o.flush(target); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *outbox) header(target, rows int) header {
	return header{Target: int32(target), Partition: int32(o.partition), Partitions: int32(o.partitions), Rows: int32(rows)}
}

func (o *outbox) flush(target int) error {
	p := &o.pending[target]
	if p.bytes == 0 {
		return nil
	}
	h := o.header(target, p.batch.Len)
	o.content = p.batch.Marshal(o.content[:0])
	for _, column := range p.batch.Columns {
		column.Reset(column.Type, 0)
	}
	p.batch.Len, p.bytes = 0, 0
	return o.emit(h, o.content)
}

func (o *outbox) flushAll() (err error) {
	for target := 0; target < len(o.pending) && err == nil; target++ {
		err = o.flush(target)
	}
	return err
}

// announce tells every target, even one that gets no rows, how many partitions there are.
func (o *outbox) announce() (err error) {
	for target := 0; target < len(o.pending) && err == nil && o.partitions > 1; target++ {
		err = o.emit(o.header(target, 0), nil)
	}
	return err
}

// router gives each of some rows of keys a target.
type router func(keys []*vector.Vector, targets []int32)

func byHash(count int) router {
	var hashes []uint64
	return func(keys []*vector.Vector, targets []int32) {
		hashes = append(hashes[:0], make([]uint64, len(targets))...)
		for _, column := range keys {
			key.Combine(column, hashes)
		}
		for i, hash := range hashes {
			// A task's own tables use these hashes too, so none of their bits may follow from the target.
			hash = (hash ^ hash>>31) * 0xD6E8FEB86659FD93 >> 32
			targets[i] = int32(hash * uint64(count) >> 32)
		}
	}
}

// byRange cuts a sorted sample of the keys into equal ranges.
func byRange(order []plan.SortKey, sample *vector.Batch, count int) router {
	compare := make([]key.Compare, len(order))
	for i, k := range order {
		compare[i] = key.Comparer(k.Expr.Type())
	}
	precedes := func(keys []*vector.Vector, row, bound int) bool {
		for i, k := range order {
			sign := compare[i](keys[i], row, sample.Columns[i], bound)
			if sign == 0 {
				continue
			} else if keys[i].IsNull(row) || sample.Columns[i].IsNull(bound) {
				return sign < 0 == k.NullsFirst
			}
			return sign < 0 != k.Descending
		}
		return false
	}
	return func(keys []*vector.Vector, targets []int32) {
		for row := range targets {
			targets[row] = int32(sort.Search(count-1, func(i int) bool {
				return sample.Len == 0 || precedes(keys, row, (i+1)*sample.Len/count)
			}))
		}
	}
}

// byPartition deals partitions to targets in order.
func byPartition(partition, partitions, targets int) int {
	return min(targets-1, partition*targets/cmp.Or(partitions, 1))
}
