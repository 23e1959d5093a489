package aggregate

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// mode's second bound argument says which value wins a tie: -1 the least, 1 the greatest, 0 the first.
var mode = function.Aggregate{
	Name: "mode",
	Doc: "Returns the most frequent value. Of values that tie it returns any; with a second argument of true, the least; " +
		"and as mode() WITHIN GROUP (ORDER BY x), the first in that order.",
	Example:     function.Example{SQL: "mode(x) FROM VALUES (0), (10), (10) t(x)", Want: "10"},
	Args:        function.Args(function.Optional(function.Any), function.Optional(function.Any)),
	ResultOf:    bindMode,
	WithinGroup: true,
	Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
		t := newTally(call.Result)
		if t.tie, _ = function.Literal[int32](call.Args, 1); t.tie != 0 {
			t.compare = key.Comparer(call.Result)
		}
		return t, nil
	},
}

func bindMode(b *function.Binding) (*types.Type, error) {
	if err := checkOrder(b, max(0, 1-len(b.Args))); err != nil {
		return nil, err
	}
	var tie int32
	switch len(b.Args) {
	case 0:
		if b.Args, b.Labels, tie = []plan.Expr{b.Order[0].Expr}, []string{b.Order[0].Label}, -1; b.Order[0].Descending {
			tie = 1
		}
	case 2:
		least, err := modeFlag(b)
		if err != nil {
			return nil, err
		}
		if least {
			tie = -1
		}
	}
	t := b.Args[0].Type()
	b.Args, b.Labels = []plan.Expr{b.Args[0], &plan.Literal{Value: tie, Result: types.Int}}, b.Labels[:1]
	if tie != 0 {
		b.Rename("mode()" + withinGroupLabel(b.Labels[0], tie < 0)) // Spark prints the direction reversed
	}
	return t, nil
}

func modeFlag(b *function.Binding) (bool, error) {
	value, ok, err := b.Constant(1)
	flag, isFlag := value.(bool)
	switch {
	case err != nil:
	case !ok:
		err = function.ErrNotConstant.New("funcName", "`mode`", "paramName", "`deterministic`", "paramType", `"BOOLEAN"`)
	case value == nil:
		_, err = Required(b, 1, "deterministic")
	case !isFlag:
		err = function.ErrInputType.New("functionName", "`mode`", "paramIndex", "second", "requiredType", `"BOOLEAN"`,
			"inputSql", `"`+b.Labels[1]+`"`, "inputType", types.QuoteType(b.Args[1].Type()))
	}
	return flag, err
}

// tally counts each group's distinct values. Its state is an array of them, and one of their counts.
type tally struct {
	*collector
	counts    []int64 // for each entry of the collector
	survivors int     // the entries that [tally.AddSorted] last kept

	tie     int32
	compare key.Compare
	all     bool // the result is an array of all the values that tie

	rows       []uint32
	flatCounts vector.Vector
}

func newTally(t *types.Type) *tally {
	return &tally{collector: newDistinctCollector(types.Array(t, true))}
}

func (t *tally) Size() int64 { return t.collector.Size() + bytesOf(t.counts) }

func (t *tally) StateTypes() []*types.Type {
	return []*types.Type{t.result, types.Array(types.Long, false)}
}

func (t *tally) Reset() {
	t.collector.Reset()
	t.counts, t.survivors = t.counts[:0], 0
}

func (t *tally) Update(groups *function.Groups, args []*vector.Vector) error {
	err := t.collector.Update(groups, args)
	t.counts = grown(t.counts, t.distinct.Len())
	for _, entry := range t.numbers {
		t.counts[entry]++
	}
	return err
}

func (t *tally) Merge(groups *function.Groups, state []*vector.Vector) error {
	err := t.collector.Merge(groups, state)
	t.count(t.countsOf(state[1]))
	return err
}

func (t *tally) countsOf(state *vector.Vector) []int64 {
	lists := t.flatCounts.Flatten(state)
	return vector.Values[int64](lists.Children[0])[lists.Offsets[0]:]
}

// count adds the counts of the values that the collector last took.
func (t *tally) count(counts []int64) {
	t.counts = grown(t.counts, t.distinct.Len())
	for i, entry := range t.numbers {
		t.counts[entry] += counts[i]
	}
}

func (t *tally) State(from, n int, out []*vector.Vector) {
	t.collector.State(from, n, out)
	t.writeLists(from, n, out[1], t.StateTypes()[1], columnOf(types.Long, t.counts))
}

func (t *tally) Result(from, n int, out *vector.Vector) error {
	values := t.sorted()
	if out.Reset(values.Type, 0); t.all {
		out.Reset(t.result, n)
		out.Offsets[0] = 0
	}
	for i := range n {
		switch winners := t.mostFrequent(values, from+i); {
		case t.all:
			out.Children[0].AppendRows(values, winners)
			out.Offsets[i+1] = out.Offsets[i] + int32(len(winners))
		case len(winners) == 0:
			out.AppendNulls(1)
		default:
			out.AppendRows(values, winners[:1])
		}
	}
	return nil
}

// mostFrequent returns the entries of a group that tie for the greatest count, the winner first, borrowed.
func (t *tally) mostFrequent(values *vector.Vector, group int) []uint32 {
	var most int64
	t.rows = t.rows[:0]
	for _, entry := range t.entries(group) {
		if t.counts[entry] > most {
			most, t.rows = t.counts[entry], t.rows[:0]
		}
		if t.counts[entry] < most {
			continue
		}
		if t.rows = append(t.rows, entry); t.tie != 0 && int(t.tie)*t.compare(values, int(entry), values, int(t.rows[0])) > 0 {
			t.rows[0], t.rows[len(t.rows)-1] = entry, t.rows[0]
		}
	}
	return t.rows
}
