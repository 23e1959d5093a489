package aggregate

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The accumulators here are each a [function.Streamer].

func columnOf[T any](t *types.Type, values []T) *vector.Vector {
	return &vector.Vector{Type: t, Len: len(values), Data: vector.AsBytes(values)}
}

// counted returns rows of a group, a value and a count, which is 1 if counts is nil.
func counted(ids []uint32, values *vector.Vector, counts []int64) *vector.Batch {
	b := &vector.Batch{Columns: []*vector.Vector{columnOf(types.Int, ids), values, columnOf(types.Long, counts)}, Len: len(ids)}
	if counts == nil {
		b.Columns[2] = vector.NewConst(types.Long, int64(1), b.Len)
	}
	return b
}

func groupsAndCounts(b *vector.Batch) ([]uint32, []int64) {
	return vector.Values[uint32](b.Columns[0])[:b.Len], vector.Values[int64](b.Columns[2])[:b.Len]
}

// exactPercentiles keeps, of sorted values, just those at the ranks that it needs.
type exactPercentiles struct {
	*perGroup
	spec *exactSpec

	totals  []int64 // of each group
	wanted  []int64 // the ranks still to come, in the current group
	seen    int64
	skipped int64 // since the last value that was kept
}

func (e *exactPercentiles) ValueType() *types.Type { return types.Double }

func (e *exactPercentiles) Reset() {
	e.perGroup.Reset()
	e.totals = e.totals[:0]
}

func (e *exactPercentiles) Unpack(groups *function.Groups, state []*vector.Vector) *vector.Batch {
	var ids []uint32
	var counts []int64
	var all allValues
	e.totals = grown(e.totals, groups.Count)
	states := e.flat[0].Flatten(state[0])
	for i, id := range groups.IDs {
		if states.IsNull(i) {
			continue
		}
		all.weighted = all.weighted[:0]
		_ = all.Merge(states.Bytes(i)) // it cannot fail
		e.totals[id] += int64(len(all.values) - len(ids))
		for _, w := range all.weighted { // a call's values all have counts, or none has
			all.values, counts = append(all.values, w.value), append(counts, w.count)
			e.totals[id] += w.count
		}
		for ids = slices.Grow(ids, len(all.values)-len(ids)); len(ids) < len(all.values); {
			ids = append(ids, id)
		}
	}
	return counted(ids, columnOf(types.Double, all.values), counts)
}

func (e *exactPercentiles) AddSorted(b *vector.Batch) {
	ids, counts := groupsAndCounts(b)
	for i, value := range vector.Values[float64](b.Columns[1])[:b.Len] {
		total := e.totals[ids[i]]
		if e.groups[ids[i]].Summary == nil {
			e.group(ids[i])
			e.wanted, e.seen = append(e.wanted[:0], total-1), 0 // the last makes the counts add up
			e.spec.resultOf(total, func(rank int64) float64 {
				e.wanted = append(e.wanted, min(rank, total-1))
				return 0
			})
			slices.Sort(e.wanted)
		}
		if e.seen, e.skipped = e.seen+counts[i], e.skipped+counts[i]; len(e.wanted) == 0 || e.wanted[0] >= e.seen {
			continue
		}
		for len(e.wanted) > 0 && e.wanted[0] < e.seen {
			e.wanted = e.wanted[1:]
		}
		g := e.group(ids[i])
		kept := g.Summary.(*allValues)
		kept.weighted, e.skipped = append(kept.weighted, weighted{value, e.skipped}), 0
		e.measure(g)
	}
}

func (t *tally) ValueType() *types.Type { return t.result.Elem }

func (t *tally) Unpack(groups *function.Groups, state []*vector.Vector) *vector.Batch {
	values := t.elementsOf(groups, state[0])
	return counted(t.ids, values, t.countsOf(state[1])[:len(t.ids)])
}

// AddSorted forgets, now and then, the values that have lost. Only the last can still gain.
func (t *tally) AddSorted(b *vector.Batch) {
	t.addCounted(b)
	entries := t.distinct.Len()
	if entries < 2*t.survivors+t.groups+b.Len {
		return
	}
	values, last := t.sorted(), uint32(entries-1)
	kept := []uint32{last}
	for group := range t.groups {
		winners := t.mostFrequent(values, group)
		if !t.all {
			winners = winners[:min(len(winners), 1)]
		}
		kept = append(kept, winners...)
	}
	slices.Sort(kept)
	survivors := vector.NewBatch([]*types.Type{types.Int, values.Type, types.Long})
	survivors.AppendRows(&vector.Batch{Columns: []*vector.Vector{t.distinct.Keys()[0], values, columnOf(types.Long, t.counts)}}, slices.Compact(kept))
	groups := t.groups
	t.Reset()
	t.Grow(groups)
	t.addCounted(survivors)
	t.survivors = survivors.Len
}

func (t *tally) addCounted(b *vector.Batch) {
	ids, counts := groupsAndCounts(b)
	t.add(ids, b.Columns[1])
	t.count(counts)
}

// distinctCollector needs no hash table for sorted values, but only the list that it outputs.
type distinctCollector struct {
	*collector
	list *collector // nil until there are sorted values
	last uint32     // the group of the list's last value
}

func (d *distinctCollector) ValueType() *types.Type { return d.result.Elem }

func (d *distinctCollector) Reset() {
	d.collector.Reset()
	d.list = nil
}

func (d *distinctCollector) Size() int64 {
	if d.list != nil {
		return d.collector.Size() + d.list.Size()
	}
	return d.collector.Size()
}

func (d *distinctCollector) Result(from, n int, out *vector.Vector) error {
	if d.list != nil {
		return d.list.Result(from, n, out)
	}
	return d.collector.Result(from, n, out)
}

func (d *distinctCollector) Unpack(groups *function.Groups, state []*vector.Vector) *vector.Batch {
	values := d.elementsOf(groups, state[0])
	return counted(d.ids, values, nil)
}

func (d *distinctCollector) AddSorted(b *vector.Batch) {
	if d.list == nil {
		d.list = newCollector(d.result)
		d.list.Grow(d.groups)
	}
	ids, _ := groupsAndCounts(b)
	values, compare := b.Columns[1], key.Comparer(d.result.Elem)
	previous, row := d.list.values, d.list.values.Len-1
	d.ids, d.numbers = d.ids[:0], d.numbers[:0]
	for i, id := range ids {
		if row < 0 || id != d.last || compare(values, i, previous, row) != 0 {
			d.ids, d.numbers = append(d.ids, id), append(d.numbers, uint32(i))
		}
		previous, row, d.last = values, i, id
	}
	d.scratch.Gather(values, d.numbers)
	d.list.add(d.ids, &d.scratch)
}
