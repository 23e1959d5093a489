package aggregate

import (
	"errors"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// orderedRows collects each group's rows, and gives their first column as an
// array in the order of the others. Its state is an array for each column.
type orderedRows struct {
	columns []*collector
	args    []int // the argument that each column takes
	keys    []orderKey
	needed  int // the column whose nulls drop a row
	limit   int // the rows that a group keeps, or 0 for all

	rows, ids []uint32
	picked    vector.Vector
}

type orderKey struct {
	compare                key.Compare
	descending, nullsFirst bool
}

// newOrderedRows takes the positions among a call's arguments of the value, and then of each key.
func newOrderedRows(call *plan.AggregateCall, args ...int) *orderedRows {
	o := &orderedRows{args: args}
	for i, arg := range args {
		t := call.Args[arg].Type()
		if o.columns = append(o.columns, newCollector(types.Array(t, true))); i > 0 {
			o.keys = append(o.keys, orderKey{compare: key.Comparer(t)})
		}
	}
	return o
}

func (o *orderedRows) Grow(n int) {
	for _, c := range o.columns {
		c.Grow(n)
	}
}

func (o *orderedRows) Reset() {
	for _, c := range o.columns {
		c.Reset()
	}
}

func (o *orderedRows) Size() (size int64) {
	for _, c := range o.columns {
		size += c.Size()
	}
	return size + bytesOf(o.rows)
}

func (o *orderedRows) StateTypes() (list []*types.Type) {
	for _, c := range o.columns {
		list = append(list, c.result)
	}
	return list
}

func (o *orderedRows) Update(groups *function.Groups, args []*vector.Vector) error {
	o.rows, o.ids = o.rows[:0], o.ids[:0]
	for i, id := range groups.IDs {
		if !args[o.args[o.needed]].IsNull(i) {
			o.rows, o.ids = append(o.rows, uint32(i)), append(o.ids, id)
		}
	}
	for i, c := range o.columns {
		o.picked.Gather(args[o.args[i]], o.rows)
		c.add(o.ids, &o.picked)
	}
	return o.prune()
}

func (o *orderedRows) Merge(groups *function.Groups, state []*vector.Vector) error {
	return errors.Join(o.merge(groups, state), o.prune())
}

func (o *orderedRows) merge(groups *function.Groups, state []*vector.Vector) (err error) {
	for i, c := range o.columns {
		err = errors.Join(err, c.Merge(groups, state[i:]))
	}
	return err
}

// prune drops the rows past each group's limit, once they are most of the rows.
func (o *orderedRows) prune() error {
	n := o.columns[0].groups
	if o.limit == 0 || o.columns[0].values.Len < 2*o.limit*n+vector.BatchRows {
		return nil
	}
	state := vector.NewBatch(o.StateTypes())
	o.State(0, n, state.Columns)
	state.Len = n
	state = state.Clone()
	o.Reset()
	o.Grow(n)
	ids := make([]uint32, n)
	for i := range ids {
		ids[i] = uint32(i)
	}
	return o.merge(&function.Groups{IDs: ids, Count: n}, state.Columns)
}

func (o *orderedRows) State(from, n int, out []*vector.Vector) {
	first := o.columns[0]
	first.sorted()
	for i := range out {
		out[i].Reset(o.columns[i].result, n)
		out[i].Offsets[0] = 0
	}
	o.rows = o.rows[:0]
	for g := range n {
		o.rows = append(o.rows, o.arrange(first.entries(from+g))...)
		for _, lists := range out {
			lists.Offsets[g+1] = int32(len(o.rows))
		}
	}
	for i, lists := range out {
		lists.Children[0].Gather(o.columns[i].values, o.rows)
	}
}

// arrange sorts a group's rows, and returns those within the limit.
func (o *orderedRows) arrange(rows []uint32) []uint32 {
	if len(o.keys) > 0 {
		slices.SortFunc(rows, o.compare)
	}
	if o.limit > 0 {
		return rows[:min(len(rows), o.limit)]
	}
	return rows
}

// compare keeps rows that tie in the order in which they came.
func (o *orderedRows) compare(a, b uint32) int {
	for i, k := range o.keys {
		v := o.columns[i+1].values
		switch aNull, bNull := v.IsNull(int(a)), v.IsNull(int(b)); {
		case aNull && bNull:
		case aNull || bNull:
			if aNull == k.nullsFirst {
				return -1
			}
			return 1
		default:
			if order := k.compare(v, int(a), v, int(b)); order != 0 && k.descending {
				return -order
			} else if order != 0 {
				return order
			}
		}
	}
	return int(a) - int(b)
}

// topRows gives the arrays of [orderedRows] as a call's result.
type topRows struct {
	*orderedRows
	call *plan.AggregateCall
}

// newTopRows keeps, for each group, the first argument of the limit rows in which argument by is greatest or least.
func newTopRows(call *plan.AggregateCall, by int, limit int32, greatest bool) function.Accumulator {
	o := newOrderedRows(call, 0, by)
	o.needed, o.limit, o.keys[0].descending = 1, int(limit), greatest
	return topRows{o, call}
}

func (t topRows) Result(from, n int, out *vector.Vector) error {
	t.State(from, n, []*vector.Vector{out})
	out.Type = t.call.Result
	for i := range n {
		if t.call.Null && out.Offsets[i] == out.Offsets[i+1] {
			out.SetNull(i)
		}
	}
	return nil
}
