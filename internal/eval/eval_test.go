package eval_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/function/builtin"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// interpreter is the oracle. It follows Spark's order of evaluation for one row,
// and leaves just a call's own arithmetic to the kernels.
type interpreter struct {
	batch  *vector.Batch
	row    int
	failed bool
}

func (in *interpreter) compare(op plan.CompareOp, t *types.Type, x, y types.Value) types.Value {
	if op != plan.NotDistinct && (x == nil || y == nil) {
		return nil
	}
	order := key.Comparer(t)(vector.Of(t, x), 0, vector.Of(t, y), 0)
	return [...]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0, order == 0}[op]
}

func (in *interpreter) connective(args []plan.Expr, decisive bool) (result types.Value) {
	result = !decisive
	for _, arg := range args {
		if v := in.value(arg); v == decisive {
			return v
		} else if v == nil {
			result = nil
		}
	}
	return result
}

func (in *interpreter) value(e plan.Expr) types.Value {
	switch e := e.(type) {
	case *plan.Literal:
		return e.Value
	case *plan.Column:
		return in.batch.Columns[e.ID-1].Value(in.row)
	case *plan.And:
		return in.connective(e.Args, false)
	case *plan.Or:
		return in.connective(e.Args, true)
	case *plan.IsNull:
		return (in.value(e.Input) == nil) != e.Negated
	case *plan.Compare:
		if x := in.value(e.Left); x != nil || e.Op == plan.NotDistinct {
			return in.compare(e.Op, e.Left.Type(), x, in.value(e.Right))
		}
		return nil
	case *plan.In:
		var equalities []plan.Expr
		for _, item := range e.List {
			equalities = append(equalities, &plan.Compare{Left: e.Input, Right: item})
		}
		return in.connective(equalities, true)
	case *plan.Case:
		for i, condition := range e.Conditions {
			if in.value(condition) == true {
				return in.value(e.Results[i])
			}
		}
		return in.value(e.Else)
	case *plan.Coalesce:
		for _, arg := range e.Args {
			if v := in.value(arg); v != nil {
				return v
			}
		}
		return nil
	}
	return in.strict(e)
}

func (in *interpreter) strict(e plan.Expr) types.Value {
	args := slices.Clone(plan.Args(e))
	for i := range args {
		if call, ok := e.(*plan.Call); ok && call.Traits.Has(plan.DivisorFirst) {
			i = 1 - i
		}
		if args[i] = (&plan.Literal{Value: in.value(args[i]), Result: args[i].Type()}); args[i].Nullable() {
			return nil
		}
	}
	v, _, err := eval.Fold(context.Background(), builtin.Registry(), plan.WithArgs(e, args))
	in.failed = in.failed || err != nil
	return v
}

func TestAgreesWithOneRowAtATime(t *testing.T) {
	for seed := range uint64(600) {
		w := newWorld(seed)
		exprs := []plan.Expr{w.expr(0, 4), w.expr(w.IntN(len(pools)), 4)}
		compiler := eval.Compiler{Functions: builtin.Registry(), Columns: w.columns}
		projection, err := compiler.Projection(exprs)
		if err != nil {
			t.Fatal(err)
		}
		predicate, err := compiler.Predicate(exprs[0])
		if err != nil {
			t.Fatal(err)
		}
		var b *vector.Batch
		for range 3 {
			b = w.batch(b)
			if problem := disagreement(w, b, exprs, projection, predicate); problem != "" {
				t.Fatalf("seed %d: %s\n%s\n%s", seed, problem, plan.Format(exprs[0]), plan.Format(exprs[1]))
			}
		}
	}
}

func disagreement(w *world, b *vector.Batch, exprs []plan.Expr, projection *eval.Projection, predicate *eval.Predicate) string {
	oracle, want := interpreter{batch: b}, make([][]types.Value, len(exprs))
	for i, e := range exprs {
		for oracle.row = range b.Len {
			want[i] = append(want[i], oracle.value(e))
		}
	}
	got, err := projection.Eval(b)
	if oracle.failed {
		// A condition may stop at a null where Spark goes on, and so avoid an error.
		return ""
	}
	if err != nil {
		return err.Error()
	}
	for i, v := range got {
		for row := range b.Len {
			if v.Len != b.Len || !types.SameValue(v.Value(row), want[i][row]) {
				return fmt.Sprintf("expression %d, row %d is %v, want %v", i, row, v.Value(row), want[i][row])
			}
		}
	}
	for _, keep := range []int{100, w.IntN(100)} {
		rows := slices.DeleteFunc(slices.Clone(vector.Identity(b.Len)), func(uint32) bool { return w.IntN(100) >= keep })
		passing := slices.DeleteFunc(slices.Clone(rows), func(row uint32) bool { return want[0][row] != true })
		if selected, err := predicate.Select(b, rows); err != nil || selected == nil || !slices.Equal(selected, passing) {
			return fmt.Sprintf("selected %v, %v; want %v", selected, err, passing)
		}
	}
	return ""
}

func TestDictionaryErrorsComeFromRowsInUse(t *testing.T) {
	w := newWorld(0)
	w.env.Settings.ANSI = true
	column := w.columns[2]
	p, err := eval.Compiler{Functions: builtin.Registry(), Columns: []*plan.Column{column}}.Projection([]plan.Expr{w.call("%", column, column)})
	if err != nil {
		t.Fatal(err)
	}
	dict, v := vector.Of(types.Int, int32(3), int32(0)), new(vector.Vector)
	dict.ID = vector.NewID()
	for code, fails := range []bool{false, true} {
		v.SetDict(dict, []uint32{0, 0, 0, uint32(code)})
		if _, err := p.Eval(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}); (err != nil) != fails {
			t.Errorf("with code %d in use: %v", code, err)
		}
	}
}
