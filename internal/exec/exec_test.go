package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/memtable"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

// These tests check operators against plain loops over rows of BIGINTs, with
// batches so small that every path for large inputs is taken.

type row = []types.Value

// relation is a plan and the rows that it must give.
type relation struct {
	plan.Node
	rows []row
}

type world struct {
	*testing.T
	random  *rand.Rand
	ids     plan.IDs
	options Options
	spills  bool
}

func eachWorld(t *testing.T, rounds int, test func(*world)) {
	for seed := range uint64(rounds) {
		w := &world{T: t, random: rand.New(rand.NewPCG(seed, 3))}
		budget := memory.NewBudget(1 << 30)
		w.options = Options{Pool: NewPool(1+w.random.IntN(4), budget), Functions: builtin.Registry(), BatchRows: 1 << w.random.IntN(8)}
		if w.random.IntN(4) == 0 {
			w.options.Profile = new(activity.Profile)
		}
		if w.spills = seed%3 == 2; w.spills {
			budget.SpillAll(64 << w.random.IntN(7))
			w.options.BatchRows = min(w.options.BatchRows, 8)
		}
		if test(w); t.Failed() || budget.Used() != 0 {
			t.Fatalf("seed %d; %d bytes still reserved", seed, budget.Used())
		}
	}
}

// table returns up to maxRows rows of a key, a small number, and the row's position.
func (w *world) table(maxRows, keys int) relation {
	spread := []int64{1, 1 << 40}[w.random.IntN(2)]
	nulls, rows := w.random.IntN(2) == 0, make([]row, w.random.IntN(maxRows+1))
	for i := range rows {
		rows[i] = row{w.random.Int64N(int64(keys)) * spread, w.random.Int64N(5), int64(i)}
		if nulls && w.random.IntN(6) == 0 {
			rows[i][w.random.IntN(2)] = nil
		}
	}
	// A union of scans, so that there are several morsels and phases.
	union := &plan.Union{Output: w.columns(3)}
	for part := range slices.Chunk(rows, 1+len(rows)/3) {
		union.Inputs = append(union.Inputs, w.scan(part))
	}
	union.Inputs = append(union.Inputs, w.scan(nil))
	if w.random.IntN(2) == 0 {
		return relation{&plan.SharedScan{Shared: &plan.Shared{Query: union}, Output: w.columns(3)}, rows}
	}
	return relation{union, rows}
}

func (w *world) columns(n int) (columns []*plan.Column) {
	for range n {
		columns = append(columns, w.ids.New(types.Field{Type: types.Long, Nullable: true}))
	}
	return columns
}

func (w *world) scan(rows []row) plan.Node {
	scan, b := &plan.Scan{Output: w.columns(3), Positions: []int{0, 1, 2}}, &vector.Batch{Len: len(rows)}
	for c := range 3 {
		var values []types.Value
		for _, r := range rows {
			values = append(values, r[c])
		}
		b.Columns = append(b.Columns, vectortest.Shaped(w.random, types.Long, values))
	}
	scan.Table = memtable.New(plan.SchemaOf(scan), []*vector.Batch{b.Clone()})
	return scan
}

func rowsOf(b *vector.Batch) []row {
	rows := make([]row, b.Len)
	for i := range rows {
		for _, column := range b.Columns {
			rows[i] = append(rows[i], column.Value(i))
		}
	}
	return rows
}

func (w *world) check(r relation, ordered bool) {
	var got, want []string
	err := Run(w.Context(), r.Node, w.options, func(b *vector.Batch) error {
		for _, row := range rowsOf(b) {
			got = append(got, fmt.Sprint(row))
		}
		return nil
	})
	for _, row := range r.rows {
		want = append(want, fmt.Sprint(row))
	}
	if !ordered {
		slices.Sort(got)
		slices.Sort(want)
	}
	if err != nil || !slices.Equal(got, want) {
		w.Errorf("%s\nerror %v (%v)\ngot  %.600s\nwant %.600s", plan.Explain(r.Node, nil), err, errors.Unwrap(err), fmt.Sprint(got), fmt.Sprint(want))
	}
}

func (w *world) join(left, right relation) relation {
	l, r := left.Columns(), right.Columns()
	j := &plan.Join{Type: plan.JoinType(w.random.IntN(int(plan.SingleJoin))), Left: left.Node, Right: right.Node}
	for k := range []int{0, 1, 1, 1, 2}[w.random.IntN(5)] {
		j.Keys = append(j.Keys, plan.JoinKey{Left: l[k], Right: r[k], NullSafe: w.random.IntN(5) == 0})
	}
	if w.random.IntN(3) == 0 {
		j.Condition = &plan.Compare{Op: plan.LessOrEqual, Left: l[1], Right: r[1]}
	}
	if j.Type == plan.MarkJoin {
		j.Mark = w.ids.New(types.Field{Type: types.Boolean, Nullable: true})
		if w.random.IntN(3) > 0 {
			j.Test = &plan.Compare{Op: plan.Equal, Left: r[0], Right: l[0]}
		}
	}
	return relation{j, joinRows(j, left.rows, right.rows)}
}

func isPair(j *plan.Join, a, b row) bool {
	for k, key := range j.Keys {
		if a[k] != b[k] || a[k] == nil && !key.NullSafe {
			return false
		}
	}
	return j.Condition == nil || a[1] != nil && b[1] != nil && a[1].(int64) <= b[1].(int64)
}

func joinRows(node *plan.Join, left, right []row) (rows []row) {
	j, paired := &join{Join: node}, make([]bool, len(right))
	for _, a := range left {
		var mark types.Value = false
		for i, b := range right {
			if !isPair(node, a, b) {
				continue
			}
			if paired[i] = true; j.Type <= plan.FullJoin {
				rows = append(rows, slices.Concat(a, b))
			}
			if j.Test == nil || a[0] != nil && a[0] == b[0] {
				mark = true
			} else if mark == false && (a[0] == nil || b[0] == nil) {
				mark = nil
			}
		}
		switch {
		case j.is(plan.MarkJoin):
			rows = append(rows, append(slices.Clone(a), mark))
		case j.is(plan.SemiJoin) && mark == true, j.is(plan.AntiJoin) && mark == false:
			rows = append(rows, a)
		case j.is(plan.LeftJoin, plan.FullJoin) && mark == false:
			rows = append(rows, slices.Concat(a, make(row, len(j.Right.Columns()))))
		}
	}
	for i, b := range right {
		if j.is(plan.RightSemiJoin) && paired[i] || j.is(plan.RightAntiJoin) && !paired[i] {
			rows = append(rows, b)
		} else if j.is(plan.RightJoin, plan.FullJoin) && !paired[i] {
			rows = append(rows, slices.Concat(make(row, len(j.Left.Columns())), b))
		}
	}
	return rows
}

func TestJoins(t *testing.T) {
	eachWorld(t, 1500, func(w *world) {
		keys := 1 + w.random.IntN(60)
		joined := w.join(w.table(60, keys), w.table(25, keys))
		j := joined.Node.(*plan.Join)
		w.check(joined, j.Type <= plan.LeftJoin && !w.spills && j.Condition == nil) // an inequality may sort the right rows
		// The filters of a second join pass through the first.
		w.check(w.join(joined, w.table(6, keys)), false)
	})
}

func (w *world) aggregate(name string, arg plan.Expr) plan.Item {
	return w.ids.Define(name, w.call(name, arg))
}

func TestAggregates(t *testing.T) {
	eachWorld(t, 60, func(w *world) {
		w.options.BatchRows = 1 << (3 * w.random.IntN(3))
		input := w.table(12_000, 1<<w.random.IntN(20))
		in, width, ordered := input.Columns(), 1+w.random.IntN(2), w.random.IntN(3) == 0
		node := &plan.Aggregate{Input: input.Node, Groups: plan.PassThrough(in[:width])}
		earliest := map[bool]string{true: "first", false: "min"}[ordered]
		node.Aggregates = []plan.Item{w.aggregate("sum", in[2]), w.aggregate(earliest, in[2])}
		var rows []row
		groups := map[string]row{}
		for _, r := range input.rows {
			if group, ok := groups[fmt.Sprint(r[:width])]; ok {
				group[width] = group[width].(int64) + r[2].(int64)
				continue
			}
			rows = append(rows, slices.Concat(r[:width], row{r[2], r[2]}))
			groups[fmt.Sprint(r[:width])] = rows[len(rows)-1]
		}
		w.check(relation{node, rows}, false)
	})
}

func TestSortsAndLimits(t *testing.T) {
	eachWorld(t, 200, func(w *world) {
		input := w.table(1000, 40)
		rows := slices.Clone(input.rows)
		slices.SortStableFunc(rows, func(a, b row) int {
			x, hasX := a[0].(int64)
			y, hasY := b[0].(int64)
			return cmp.Or(hot.One(hasY)-hot.One(hasX), cmp.Compare(y, x))
		})
		sort := &plan.Sort{Input: input.Node, Keys: []plan.SortKey{{Expr: input.Columns()[0], Descending: true}}}
		if w.random.IntN(2) == 0 {
			sort.Top = 1 + w.random.Int64N(30)
			rows = rows[:min(len(rows), int(sort.Top))]
		}
		w.check(relation{sort, rows}, true)

		offset, count, n := w.random.IntN(300), w.random.IntN(300), len(input.rows)
		limit := &plan.Limit{Input: input.Node, Offset: int64(offset), Count: int64(count)}
		w.check(relation{limit, input.rows[min(n, offset):min(n, offset+count)]}, true)
		w.check(relation{&plan.Limit{Input: input.Node, Count: int64(count), FromEnd: true}, input.rows[max(0, n-count):]}, true)
	})
}

type countingSink struct{ rows *int }

func (s countingSink) Write(b *vector.Batch) error { *s.rows += b.Len; return nil }
func (s countingSink) Close() error                { return nil }

func TestEachPartitionIsOpenedOnce(t *testing.T) {
	eachWorld(t, 100, func(w *world) {
		input := w.table(500, 40)
		node := &plan.Repartition{Input: input.Node, Partitions: 1 + w.random.IntN(6), Coalesce: w.random.IntN(2) == 0}
		var opened sync.Map
		rows := make([]int, node.Partitions)
		err := RunPartitions(w.Context(), node, w.options, func(partition int) (Sink, error) {
			if _, again := opened.LoadOrStore(partition, true); again {
				w.Errorf("partition %d was opened twice", partition)
			}
			return countingSink{&rows[partition]}, nil
		})
		total := 0
		for _, n := range rows {
			total += n
		}
		if err != nil || total != len(input.rows) {
			w.Errorf("%d rows of %d: %v", total, len(input.rows), err)
		}
	})
}

func (w *world) endless() plan.Node {
	return &plan.Range{Output: w.columns(1)[0], End: 1 << 60, Step: 1, Partitions: 4}
}

func TestCancelEndsAQuery(t *testing.T) {
	eachWorld(t, 20, func(w *world) {
		ctx, cancel := context.WithCancel(w.Context())
		defer cancel()
		err := Run(ctx, w.endless(), w.options, func(*vector.Batch) error {
			cancel()
			return nil
		})
		if !errors.Is(err, context.Canceled) || len(w.options.Pool.cores) != 0 {
			w.Errorf("%v, with %d cores still held", err, len(w.options.Pool.cores))
		}
	})
}

func TestOperatorsFinishInLittleMemory(t *testing.T) {
	const rows, limit = 1 << 20, 8 << 20
	eachWorld(t, 1, func(w *world) {
		budget := memory.NewBudget(limit)
		w.options = Options{Pool: NewPool(2, budget), Functions: w.options.Functions}
		numbers := func() (plan.Node, *plan.Column, plan.Expr) {
			id := w.ids.New(types.Field{Type: types.Long})
			half := &plan.Literal{Value: int64(rows / 2), Result: types.Long}
			return &plan.Range{Output: id, End: rows, Step: 1, Partitions: 1}, id, w.call("least", id, half)
		}
		input, id, skewed := numbers()
		other, otherID, _ := numbers()
		number := w.call("row_number").(*plan.AggregateCall)
		for _, node := range []plan.Node{
			&plan.Sort{Input: input, Keys: []plan.SortKey{{Expr: skewed, Descending: true}}},
			&plan.Aggregate{Input: input, Groups: plan.PassThrough(input.Columns()), Aggregates: []plan.Item{w.aggregate("max", id)}},
			&plan.Join{Type: plan.RightJoin, Left: other, Right: input, Keys: []plan.JoinKey{{Left: otherID, Right: skewed}}},
			&plan.Window{Input: input, Partition: []plan.Expr{skewed}, Order: []plan.SortKey{{Expr: id}},
				Calls: []plan.WindowCall{{Column: w.ids.Define("n", number).Column, Call: number}}},
		} {
			got := 0
			err := Run(w.Context(), node, w.options, func(b *vector.Batch) error {
				got += b.Len
				return nil
			})
			if err != nil || got != rows || budget.Used() != 0 {
				w.Errorf("%T: %d rows and %v, with %d bytes still reserved", node, got, err, budget.Used())
			}
		}
		giant := &plan.Aggregate{Input: w.endless()}
		giant.Aggregates = []plan.Item{w.aggregate("collect_list", giant.Input.Columns()[0])}
		if err := Run(w.Context(), giant, w.options, nil); sqlerr.Of(err).Name != "MEMORY_LIMIT_EXCEEDED" || budget.Used() != 0 {
			w.Errorf("one giant value: %v, with %d bytes still reserved", err, budget.Used())
		}
	})
}
