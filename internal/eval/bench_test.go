package eval_test

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// prices is a batch of decimals: a flat price, then a dictionary-coded discount and tax.
func prices() (*world, eval.Compiler, *vector.Batch) {
	w, b, t := newWorld(0), &vector.Batch{Len: vector.BatchRows}, types.Decimal(15, 2)
	w.env.Settings.ANSI, w.columns = true, nil
	var ids plan.IDs
	for _, distinct := range []int{b.Len, 11, 9} {
		v := vector.New(t, distinct)
		for i := range distinct {
			vector.Values[int64](v)[i] = w.Int64N(int64(distinct))
		}
		if dict := v; distinct < b.Len {
			dict.ID, v = vector.NewID(), new(vector.Vector)
			for row := range v.ResetDict(dict, b.Len) {
				v.Codes[row] = w.Uint32N(uint32(distinct))
			}
		}
		b.Columns, w.columns = append(b.Columns, v), append(w.columns, ids.New(types.Field{Type: t, Nullable: true}))
	}
	return w, eval.Compiler{Functions: builtin.Registry(), Columns: w.columns}, b
}

func charges(w *world) []plan.Expr {
	one := &plan.Literal{Value: int32(1), Result: types.Int}
	net := w.call("*", w.columns[0], w.call("-", one, w.columns[1]))
	return []plan.Expr{net, w.call("*", net, w.call("+", one, w.columns[2]))}
}

func BenchmarkCompile(b *testing.B) {
	w, compiler, _ := prices()
	exprs := charges(w)
	for b.Loop() {
		if _, err := compiler.Projection(exprs); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkDecimalArithmetic(b *testing.B) {
	w, compiler, batch := prices()
	p, err := compiler.Projection(charges(w))
	for b.Loop() && err == nil {
		_, err = p.Eval(batch)
	}
	if err != nil {
		b.Fatal(err)
	}
}

func BenchmarkRanges(b *testing.B) {
	w, compiler, batch := prices()
	between := func(column int, low, high int64) plan.Expr {
		t := w.columns[column].Type()
		return w.call("between", w.columns[column], &plan.Literal{Value: types.Widen(low), Result: t}, &plan.Literal{Value: types.Widen(high), Result: t})
	}
	p, err := compiler.Predicate(w.call("and", between(0, 100, 2000), between(1, 3, 6)))
	for b.Loop() && err == nil {
		_, err = p.Select(batch, nil)
	}
	if err != nil {
		b.Fatal(err)
	}
}
