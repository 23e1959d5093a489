package aggregate

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var frequentItems = function.Aggregate{
	Name: "frequent_items",
	Args: function.Args(function.Any, function.Foldable(types.Int)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		return types.Array(b.Args[0].Type(), b.Args[0].Nullable()), nil
	},
	Null: function.NotNull,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		capacity, _ := function.Literal[int32](call.Args, 1)
		return &frequent{list: call.Result, capacity: int(capacity)}, nil
	},
}

// frequent keeps, for each group, the counters of Misra and Gries, "Finding
// Repeated Elements" (1982). Null is an item too.
type frequent struct {
	list     *types.Type
	capacity int
	groups   []counters
	held     int64

	flat   vector.Vector
	hashes []uint64
}

// counters knows an item by its 64-bit hash.
type counters struct {
	items []itemCount
	at    map[uint64]int
}

type itemCount struct {
	hash  uint64
	value types.Value
	count int64
}

func (f *frequent) Grow(n int) {
	f.groups = append(f.groups, make([]counters, max(0, n-len(f.groups)))...)
}
func (f *frequent) Reset() { f.groups, f.held = nil, 0 }

func (f *frequent) Size() int64 {
	const counterBytes = 128
	return bytesOf(f.groups) + f.held*counterBytes
}

func (f *frequent) StateTypes() []*types.Type {
	return []*types.Type{f.list, types.Array(types.Long, false), types.Array(types.Long, false)}
}

func (f *frequent) Update(groups *function.Groups, args []*vector.Vector) error {
	items := f.flat.Flatten(args[0])
	f.hashes = hot.Sized(f.hashes, items.Len)
	key.Hash(items, f.hashes)
	for row, id := range groups.IDs {
		f.add(&f.groups[id], f.hashes[row], 1, func() types.Value { return items.Value(row) })
	}
	return nil
}

func (f *frequent) add(c *counters, hash uint64, count int64, value func() types.Value) {
	if i, ok := c.at[hash]; ok {
		c.items[i].count += count
		return
	}
	if c.at == nil {
		c.at = map[uint64]int{}
	}
	c.at[hash], c.items = len(c.items), append(c.items, itemCount{hash, value(), count})
	if f.held++; len(c.items) <= f.capacity {
		return
	}
	least := slices.MinFunc(c.items, func(a, b itemCount) int { return cmp.Compare(a.count, b.count) }).count
	c.items = slices.DeleteFunc(c.items, func(item itemCount) bool { return item.count == least })
	f.held -= int64(f.capacity + 1 - len(c.items))
	clear(c.at)
	for i := range c.items {
		c.items[i].count -= least
		c.at[c.items[i].hash] = i
	}
}

func (f *frequent) Merge(groups *function.Groups, state []*vector.Vector) error {
	for row, id := range groups.IDs {
		hashes, counts := state[1].Value(row).([]types.Value), state[2].Value(row).([]types.Value)
		for i, item := range state[0].Value(row).([]types.Value) {
			f.add(&f.groups[id], uint64(hashes[i].(int64)), counts[i].(int64), func() types.Value { return item })
		}
	}
	return nil
}

func (f *frequent) write(from, n int, t *types.Type, out *vector.Vector, part func(itemCount) types.Value) {
	*out = *vector.New(t, 0)
	for _, c := range f.groups[from : from+n] {
		parts := make([]types.Value, len(c.items))
		for i, item := range c.items {
			parts[i] = part(item)
		}
		out.AppendValue(parts)
	}
}

func (f *frequent) State(from, n int, out []*vector.Vector) {
	longs := f.StateTypes()[1]
	f.write(from, n, f.list, out[0], func(c itemCount) types.Value { return c.value })
	f.write(from, n, longs, out[1], func(c itemCount) types.Value { return int64(c.hash) })
	f.write(from, n, longs, out[2], func(c itemCount) types.Value { return c.count })
}

func (f *frequent) Result(from, n int, out *vector.Vector) error {
	f.write(from, n, f.list, out, func(c itemCount) types.Value { return c.value })
	return nil
}
