package aggregate

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var collectList = function.Aggregate{
	Name:    "collect_list",
	Aliases: []string{"array_agg"},
	Doc:     "Returns an array of the values that are not NULL or, with RESPECT NULLS, of all.",
	Example: function.Example{SQL: "collect_list(x) FROM VALUES (1), (NULL), (1) t(x)", Want: "[1,1]"},
	Args:    function.Args(function.Any),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		return types.Array(b.Args[0].Type(), respectsNulls(b)), nil
	},
	Null:       function.NotNull,
	Traits:     plan.OrderSensitive,
	Label:      collectionLabel("collect_list"),
	SkipsNulls: true,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		c := newCollector(call.Result)
		c.keepsNulls = call.Result.ContainsNull
		return lister{c}, nil
	},
}

var collectSet = function.Aggregate{
	Name:       "collect_set",
	Doc:        "Returns an array of the distinct values that are not NULL or, with RESPECT NULLS, of all.",
	Example:    function.Example{SQL: "collect_set(x) FROM VALUES (1), (NULL), (1) t(x)", Want: "[1]"},
	Args:       function.Args(function.Any),
	ResultOf:   func(b *function.Binding) (*types.Type, error) { return setOf(b, b.Args[0].Type()) },
	Null:       function.NotNull,
	Traits:     plan.Idempotent,
	Label:      collectionLabel("collect_set"),
	SkipsNulls: true,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		c := newDistinctCollector(call.Result)
		c.keepsNulls = call.Result.ContainsNull
		return &distinctCollector{collector: c}, nil
	},
}

var collectUnion = function.Aggregate{
	Name:       "collect_union",
	Doc:        "Returns an array of the arrays' distinct elements that are not NULL or, with RESPECT NULLS, of all.",
	Example:    function.Example{SQL: "collect_union(x) FROM VALUES (array(1, 2)), (array(2, 3)) t(x)", Want: "[1,2,3]"},
	Args:       function.Args(function.AnyArray),
	ResultOf:   func(b *function.Binding) (*types.Type, error) { return setOf(b, b.Args[0].Type().Elem) },
	Null:       function.NotNull,
	Traits:     plan.Idempotent,
	Label:      collectionLabel("collect_union"),
	SkipsNulls: true,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		c := newDistinctCollector(call.Result)
		c.keepsNulls = call.Result.ContainsNull
		return &uniter{collector: c}, nil
	},
}

func respectsNulls(b *function.Binding) bool { return b.IgnoreNulls != nil && !*b.IgnoreNulls }

func collectionLabel(name string) func(*function.Binding) string {
	return func(b *function.Binding) string {
		if respectsNulls(b) {
			return b.Format(name) + " RESPECT NULLS"
		}
		return b.Format(name)
	}
}

func setOf(b *function.Binding, t *types.Type) (*types.Type, error) {
	if t.Contains(func(t *types.Type) bool { return t.Kind == types.KindMap || t.Collation != "" }) {
		return nil, b.Mismatch(function.ErrUnsupportedInput, "functionName", types.Quote(b.Name), "dataType", `"MAP" or "COLLATED STRING"`)
	}
	return types.Array(t, respectsNulls(b)), nil
}

// lister is a [function.Lister].
type lister struct{ *collector }

func (l lister) Expect(elements int) { l.values.Reserve(elements) }

// uniter collects the elements of arrays.
type uniter struct {
	*collector
	arrays withoutNulls
	groups function.Groups
}

func (u *uniter) Update(groups *function.Groups, args []*vector.Vector) error {
	groups, args = u.arrays.of(groups, args)
	elements := u.elementsOf(groups, args[0])
	u.groups.Set(u.ids, groups.Count)
	return u.collector.Update(&u.groups, []*vector.Vector{elements})
}

func newCollector(result *types.Type) *collector {
	return &collector{result: result, values: vector.New(result.Elem, 0)}
}

func newDistinctCollector(result *types.Type) *collector {
	return &collector{result: result, distinct: key.NewSet([]*types.Type{types.Int, result.Elem})}
}

// collector keeps values as they come, each with its group, and sorts them by
// group when they are asked for.
type collector struct {
	result     *types.Type
	groups     int
	keepsNulls bool

	values   *vector.Vector
	owners   []uint32 // it may lack the last, while there is one group
	distinct *key.Set // of groups and values; it stands in for the two above

	starts, order []uint32 // group g's values are order[starts[g]:starts[g+1]]; empty if stale

	present       withoutNulls
	flat, scratch vector.Vector
	ids, numbers  []uint32
}

func (c *collector) Grow(n int)                { c.groups, c.starts = max(c.groups, n), c.starts[:0] }
func (c *collector) StateTypes() []*types.Type { return []*types.Type{c.result} }

func (c *collector) Reset() {
	c.groups, c.owners, c.starts = 0, c.owners[:0], c.starts[:0]
	if c.distinct != nil {
		c.distinct.Reset()
	} else {
		c.values.Reset(c.result.Elem, 0)
	}
}

func (c *collector) Size() int64 {
	size := bytesOf(c.owners) + bytesOf(c.starts) + bytesOf(c.order)
	if c.distinct != nil {
		return size + c.distinct.Size()
	}
	return size + c.values.Size()
}

func (c *collector) Update(groups *function.Groups, args []*vector.Vector) error {
	if !c.keepsNulls {
		groups, args = c.present.of(groups, args[:1])
	}
	c.add(groups.IDs, args[0])
	return nil
}

func (c *collector) Merge(groups *function.Groups, state []*vector.Vector) error {
	elements := c.elementsOf(groups, state[0])
	c.add(c.ids, elements)
	return nil
}

// elementsOf returns the elements of arrays, and leaves the group of each in c.ids.
func (c *collector) elementsOf(groups *function.Groups, arrays *vector.Vector) *vector.Vector {
	lists := c.flat.Flatten(arrays)
	c.ids = c.ids[:0]
	for i, id := range groups.IDs {
		for range lists.Offsets[i+1] - lists.Offsets[i] {
			c.ids = append(c.ids, id)
		}
	}
	c.scratch.Slice(lists.Children[0], int(lists.Offsets[0]), len(c.ids))
	return &c.scratch
}

func (c *collector) add(ids []uint32, values *vector.Vector) {
	if c.numbers = c.numbers[:0]; len(ids) == 0 {
		return
	}
	c.starts = c.starts[:0]
	if c.distinct == nil {
		if c.groups > 1 {
			c.owners = append(grown(c.owners, c.values.Len), ids...)
		}
		c.values.Append(values)
		return
	}
	c.numbers = hot.Sized(c.numbers, len(ids))
	c.distinct.Insert([]*vector.Vector{{Type: types.Int, Len: len(ids), Data: vector.AsBytes(ids)}, values}, c.numbers)
}

func (c *collector) sortByGroup(owners []uint32) {
	starts, order := grown(c.starts, c.groups+2), hot.Sized(c.order, len(owners))
	for _, id := range owners {
		starts[id+2]++
	}
	for g := 2; g < len(starts); g++ {
		starts[g] += starts[g-1]
	}
	for row, id := range owners {
		order[starts[id+1]] = uint32(row)
		starts[id+1]++
	}
	c.starts, c.order = starts, order
}

func (c *collector) State(from, n int, out []*vector.Vector) { _ = c.Result(from, n, out[0]) }

func (c *collector) Result(from, n int, out *vector.Vector) error {
	if c.distinct == nil && c.groups == 1 && n == 1 && c.values.Len <= math.MaxInt32 { // a large one is not copied
		out.Reset(c.result, 1)
		out.Offsets[1] = int32(c.values.Len)
		out.Children[0].Alias(c.values)
		return nil
	}
	c.writeLists(from, n, out, c.result, c.sorted())
	return nil
}

// sorted returns the values of all the groups, which [collector.entries] then points into.
func (c *collector) sorted() *vector.Vector {
	values, owners := c.values, c.owners
	if c.distinct != nil {
		keys := c.distinct.Keys()
		values, owners = keys[1], vector.Values[uint32](keys[0])[:c.distinct.Len()]
	} else {
		c.owners = grown(owners, values.Len)
		owners = c.owners
	}
	if len(c.starts) == 0 {
		c.sortByGroup(owners)
	}
	return values
}

func (c *collector) entries(group int) []uint32 { return c.order[c.starts[group]:c.starts[group+1]] }

// writeLists divides values, one for each entry, into arrays of type t, one for each of n groups.
func (c *collector) writeLists(from, n int, out *vector.Vector, t *types.Type, values *vector.Vector) {
	out.Reset(t, n)
	starts := c.starts[from : from+n+1]
	for i, start := range starts {
		out.Offsets[i] = int32(start - starts[0])
	}
	out.Children[0].Gather(values, c.order[starts[0]:starts[n]])
}
