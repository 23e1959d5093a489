package eval_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// world makes random columns, and random expressions over them.
type world struct {
	*rand.Rand
	env     *function.Env
	columns []*plan.Column
	made    map[types.Kind][]plan.Expr // for reuse as common subexpressions
}

func wide(text string) types.Int128 {
	x, _, _, _ := decimal.Parse(text)
	return x
}

var pools = []struct {
	t      *types.Type
	values []types.Value
}{
	{types.Boolean, []types.Value{true, false}},
	{types.Int, []types.Value{int32(0), int32(1), int32(-1), int32(7), int32(9), int32(math.MaxInt32), int32(math.MinInt32)}},
	{types.Long, []types.Value{int64(0), int64(2), int64(-3), int64(40), int64(1 << 40), int64(math.MaxInt64), int64(math.MinInt64)}},
	{types.Double, []types.Value{0.0, math.Copysign(0, -1), 1.5, -2.0, math.NaN(), math.Inf(1)}},
	{types.Decimal(30, 2), []types.Value{wide("0"), wide("150"), wide("-5"), wide("9000000000000000000"), wide("-99999999999999999999999")}},
	{types.String, []types.Value{"", "a", "a\x00", "twelve bytes", "twelve bytes!", "twelve bytes?", "\xff"}},
}

func newWorld(seed uint64) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, 1)), env: &function.Env{Settings: conf.Default()}, made: map[types.Kind][]plan.Expr{}}
	w.env.Settings.ANSI = w.IntN(2) == 0
	var ids plan.IDs
	for i := range 2 * len(pools) {
		w.columns = append(w.columns, ids.New(types.Field{Name: fmt.Sprint("c", i), Type: pools[i/2].t, Nullable: true}))
	}
	return w
}

// values draws from the first few of a pool, which are the tamest.
func (w *world) values(pool, n int) []types.Value {
	values, from, nulls := make([]types.Value, n), pools[pool].values, w.IntN(2) == 0
	from = from[:1+w.IntN(len(from))]
	for i := range values {
		if !nulls || w.IntN(4) > 0 {
			values[i] = from[w.IntN(len(from))]
		}
	}
	return values
}

// batch has columns of every shape. Some keep the dictionaries of previous.
func (w *world) batch(previous *vector.Batch) *vector.Batch {
	b := &vector.Batch{Len: 1 + w.IntN(150)}
	for i, column := range w.columns {
		v := vector.Of(column.Type(), w.values(i/2, b.Len)...)
		switch w.IntN(5) {
		case 0:
			v = vector.NewConst(v.Type, v.Value(0), b.Len)
		case 1, 2:
			dict := vector.Of(v.Type, w.values(i/2, 1+w.IntN(30))...)
			dict.ID = vector.NewID() * w.Uint64N(2)
			if previous != nil && previous.Columns[i].Dict != nil && w.IntN(3) > 0 {
				dict = previous.Columns[i].Dict
			}
			used := 1 + w.Uint32N(uint32(dict.Len))
			for row := range v.ResetDict(dict, b.Len) {
				v.Codes[row] = w.Uint32N(used)
			}
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

func (w *world) call(name string, args ...plan.Expr) plan.Expr {
	e, err := builtin.Registry().Call(w.env, name, args...)
	if err != nil {
		panic(err)
	}
	return e
}

func (w *world) pick(names ...string) string { return names[w.IntN(len(names))] }

func (w *world) literal(pool int) plan.Expr {
	return &plan.Literal{Value: w.values(pool, 1)[0], Result: pools[pool].t}
}

func (w *world) expr(pool, depth int) plan.Expr {
	kind := pools[pool].t.Kind
	switch made := w.made[kind]; {
	case len(made) > 0 && w.IntN(8) == 0:
		return made[w.IntN(len(made))]
	case depth == 0 && w.IntN(3) == 0:
		return w.literal(pool)
	case depth == 0:
		return w.columns[2*pool+w.IntN(2)]
	}
	e := w.compound(pool, func(pool int) plan.Expr { return w.expr(pool, w.IntN(depth)) })
	w.made[kind] = append(w.made[kind], e)
	return e
}

func (w *world) compound(pool int, operand func(pool int) plan.Expr) plan.Expr {
	other := w.IntN(len(pools))
	switch choice := w.IntN(10); {
	case choice == 0:
		return w.call("when", operand(0), operand(pool), operand(0), operand(pool), operand(pool))
	case choice == 1 || pools[pool].t == types.String:
		return w.call("coalesce", operand(pool), operand(pool), operand(pool))
	case pool != 0:
		return w.call(w.pick("+", "-", "*", "%", "try_add"), operand(pool), operand(pool))
	case choice == 2:
		return w.call("not", operand(0))
	case choice == 3:
		return w.call("between", operand(other), w.literal(other), w.literal(other))
	case choice == 4:
		args := []plan.Expr{operand(other)}
		for range 1 + w.IntN(12) {
			args = append(args, w.literal(other))
		}
		return w.call("in", args...)
	case choice == 5:
		return w.call(w.pick("isnull", "isnotnull"), operand(other))
	case choice < 8:
		return w.call(w.pick("and", "or"), operand(0), operand(0))
	}
	return w.call(w.pick("=", "!=", "<", "<=", ">", ">=", "<=>"), operand(other), operand(other))
}
