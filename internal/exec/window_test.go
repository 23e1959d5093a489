package exec

import (
	"cmp"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// place is a row of a sorted partition, whose columns are a key, a small number and a position.
type place struct {
	rows           []row
	at             int
	before, upTo   int // the rows that sort before it, and those that do not sort after it
	distinctBefore int // the values that sort before it
	frame          []row
}

// present returns the small numbers in the frame that are not null.
func (p place) present() (values []types.Value) {
	for _, r := range p.frame {
		if r[1] != nil {
			values = append(values, r[1])
		}
	}
	return values
}

func (p place) fold(f func(x, y int64) int64) (result types.Value) {
	for _, x := range p.present() {
		if result != nil {
			x = f(result.(int64), x.(int64))
		}
		result = x
	}
	return result
}

func nth(values []types.Value, i int) types.Value {
	if i < 0 || i >= len(values) {
		return nil
	}
	return values[i]
}

func plus(x, y int64) int64 { return x + y }

func intLiteral(n int32) plan.Expr { return &plan.Literal{Value: n, Result: types.Int} }

// windowCase is a function, its arguments given the input's columns, and its value for a row.
type windowCase struct {
	name  string
	args  func(in []plan.Expr) []plan.Expr
	value func(place) types.Value
}

const firstAggregate = 7

var windowCases = []windowCase{
	{"row_number", nil, func(p place) types.Value { return p.at + 1 }},
	{"rank", nil, func(p place) types.Value { return p.before + 1 }},
	{"cume_dist", nil, func(p place) types.Value { return float64(p.upTo) / float64(len(p.rows)) }},
	{"lag", smallAnd(intLiteral(2), plan.Null(types.Long), plan.Bool(true)), func(p place) types.Value {
		earlier := place{frame: p.rows[:p.at]}.present()
		return nth(earlier, len(earlier)-2)
	}},
	{"lead", smallAnd(intLiteral(5), plan.Null(types.Long), plan.Bool(true)), func(p place) types.Value {
		return nth(place{frame: p.rows[p.at+1:]}.present(), 4)
	}},
	{"dense_rank", nil, func(p place) types.Value { return p.distinctBefore + 1 }},
	{"nth_value", smallAnd(intLiteral(3), plan.Bool(true)), func(p place) types.Value { return nth(p.present(), 2) }},
	{"last", smallAnd(plan.Bool(true)), func(p place) types.Value { return nth(p.present(), len(p.present())-1) }},
	{"count", smallAnd(), func(p place) types.Value { return len(p.present()) }},
	{"sum", smallAnd(), func(p place) types.Value { return p.fold(plus) }},
	{"min", smallAnd(), func(p place) types.Value { return p.fold(func(x, y int64) int64 { return min(x, y) }) }},
	{"max", smallAnd(), func(p place) types.Value { return p.fold(func(x, y int64) int64 { return max(x, y) }) }},
	{"bit_xor", smallAnd(), func(p place) types.Value { return p.fold(func(x, y int64) int64 { return x ^ y }) }},
	{"collect_list", smallAnd(), func(p place) types.Value { return p.present() }},
	{"avg", smallAnd(), func(p place) types.Value {
		if total, ok := p.fold(plus).(int64); ok {
			return float64(total) / float64(len(p.present()))
		}
		return nil
	}},
	{"max_by", func(in []plan.Expr) []plan.Expr { return []plan.Expr{in[2], in[1]} }, func(p place) (position types.Value) {
		best := int64(-1)
		for _, r := range p.frame {
			if x, ok := r[1].(int64); ok && x >= best {
				best, position = x, r[2]
			}
		}
		return position
	}},
}

func smallAnd(more ...plan.Expr) func([]plan.Expr) []plan.Expr {
	return func(in []plan.Expr) []plan.Expr { return append([]plan.Expr{in[1]}, more...) }
}

func (w *world) call(name string, args ...plan.Expr) plan.Expr {
	call, err := w.options.Functions.Call(&function.Env{Settings: conf.Default()}, name, args...)
	if err != nil {
		w.Fatal(err)
	}
	return call
}

// windowModel is a window in terms that a plain loop can follow.
type windowModel struct {
	order   plan.SortKey
	column  int // of the order key
	frame   plan.Frame
	offsets [2]int64
}

// compare places a against b moved offset along the order.
func (m windowModel) compare(a, b row, offset int64) int {
	x, hasX := a[m.column].(int64)
	y, hasY := b[m.column].(int64)
	switch {
	case !hasX || !hasY:
		return (hot.One(hasX) - hot.One(hasY)) * (2*hot.One(m.order.NullsFirst) - 1)
	case m.order.Descending:
		return cmp.Compare(y-offset, x)
	}
	return cmp.Compare(x, y+offset)
}

func (m windowModel) place(rows []row, at int) place {
	p := place{rows: rows, at: at}
	for i, r := range rows {
		p.before, p.upTo = p.before+hot.One(m.compare(r, rows[at], 0) < 0), p.upTo+hot.One(m.compare(r, rows[at], 0) <= 0)
		p.distinctBefore += hot.One(i > 0 && i <= at && m.compare(rows[i-1], r, 0) != 0)
		side := func(offset int64) int {
			if m.frame.Range {
				return m.compare(r, rows[at], offset)
			}
			return cmp.Compare(int64(i), int64(at)+offset)
		}
		if (m.frame.Lower.Unbounded || side(m.offsets[0]) >= 0) && (m.frame.Upper.Unbounded || side(m.offsets[1]) <= 0) {
			p.frame = append(p.frame, r)
		}
	}
	return p
}

func (w *world) windowModel(in []plan.Expr) windowModel {
	coin := func() bool { return w.random.IntN(2) == 0 }
	m := windowModel{column: 1 + hot.One(coin()), frame: plan.Frame{Range: coin()}}
	m.order = plan.SortKey{Expr: in[m.column], Descending: coin(), NullsFirst: coin()}
	reach := int64(1) << w.random.IntN(8)
	m.offsets = [2]int64{w.random.Int64N(reach+2) - reach, w.random.Int64N(reach+2) - 1}
	for i, bound := range []*plan.FrameBound{&m.frame.Lower, &m.frame.Upper} {
		bound.Unbounded, bound.Rows = w.random.IntN(3) == 0, m.offsets[i]
		if m.frame.Range && !bound.Unbounded && m.offsets[i] != 0 {
			offset := m.offsets[i] * int64(1-2*hot.One(m.order.Descending))
			bound.Value = w.call("+", m.order.Expr, &plan.Literal{Value: offset, Result: types.Long})
		}
	}
	return m
}

func TestWindowsOverWholePartitions(t *testing.T) {
	eachWorld(t, 100, func(w *world) {
		input := w.table(150, 1<<w.random.IntN(8))
		all := plan.FrameBound{Unbounded: true}
		w.checkWindow(input, nil, windowModel{column: 2, frame: plan.Frame{Lower: all, Upper: all}}, windowCases[firstAggregate:])
	})
}

func TestWindows(t *testing.T) {
	eachWorld(t, 300, func(w *world) {
		input := w.table(150, 1<<w.random.IntN(5))
		model := w.windowModel(asExprs(input.Columns()))
		w.checkWindow(input, []plan.SortKey{model.order}, model, windowCases)
	})
}

func (w *world) checkWindow(input relation, order []plan.SortKey, model windowModel, cases []windowCase) {
	in := asExprs(input.Columns())
	node := &plan.Window{Input: input.Node, Partition: in[:hot.One(w.random.IntN(4) > 0)], Order: order}
	for _, c := range cases {
		var args []plan.Expr
		if c.args != nil {
			args = c.args(in)
		}
		call := w.call(c.name, args...).(*plan.AggregateCall)
		node.Calls = append(node.Calls, plan.WindowCall{Column: w.ids.Define(c.name, call).Column, Call: call, Frame: model.frame})
	}
	partitions := map[types.Value][]row{}
	for _, r := range input.rows {
		key := nth(r[:len(node.Partition)], 0)
		partitions[key] = append(partitions[key], r)
	}
	var rows []row
	for _, partition := range partitions {
		slices.SortStableFunc(partition, func(a, b row) int { return model.compare(a, b, 0) })
		for at, r := range partition {
			p := model.place(partition, at)
			for _, c := range cases {
				r = append(slices.Clip(r), c.value(p))
			}
			rows = append(rows, r)
		}
	}
	w.check(relation{node, rows}, false)
}
