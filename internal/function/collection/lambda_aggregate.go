package collection

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func aggregateFunction() function.Scalar {
	return function.Scalar{
		Name: "aggregate", Aliases: []string{"reduce"},
		Doc:     "Folds an array's elements into a start value with a lambda. Another lambda may finish the result.",
		Example: function.Example{SQL: "aggregate(array(1, 2), 0, (sum, x) -> sum + x, sum -> sum * 10)", Want: "30"},
		Args:    function.Args(function.Any, function.Any, function.Any, function.Optional(function.Any)),
		// The start is a lambda of nothing, as it is not computed for a null array.
		HigherOrder: &function.HigherOrder{First: 1, Kernel: foldKernel},
		ResultOf:    foldType,
		Traits:      plan.Strict,
		Null:        func(b *function.Binding) bool { return len(b.Args) == 3 || plan.AnyNullable(b.Args[0], b.Args[3]) },
	}
}

func foldType(b *function.Binding) (*types.Type, error) {
	start, err := b.BindLambda(1)
	if err != nil {
		return nil, err
	}
	b.Labels[1] = strings.TrimSuffix(strings.TrimPrefix(b.Labels[1], "lambdafunction("), ")")
	if len(b.Args) == 3 {
		b.Labels = append(b.Labels, "lambdafunction(namedlambdavariable(), namedlambdavariable())")
	}
	if err := requireKind(b, types.KindArray, 1); err != nil {
		return nil, err
	}
	// The lambda may put nulls where the start has none.
	state := start.Type().AsNullable()
	merge, err := b.BindLambda(2, nullable(state), b.Args[0].Type().Parts()[0])
	if err != nil {
		return nil, err
	}
	result := state
	if len(b.Args) == 4 {
		finish, err := b.BindLambda(3, nullable(state))
		if err != nil {
			return nil, err
		}
		result = finish.Type()
	}
	if !coerce.SameStructure(merge.Type(), state) {
		return nil, b.UnexpectedType(2, types.QuoteType(state))
	}
	start.Body, merge.Body = coerce.To(b.Settings, start.Body, state), coerce.To(b.Settings, merge.Body, state)
	return result, nil
}

// fold merges the nth element of every row in one step.
type fold struct {
	spread
	call    *plan.Call
	lambdas []function.Lambda // the start, the merge, and perhaps the finish

	open, places, ended, picked []uint32
	states                      [2]vector.Vector
	elements, final             vector.Vector
	finalRows                   []uint32
}

func foldKernel(call *plan.Call, lambdas []function.Lambda) function.Kernel {
	return (&fold{call: call, lambdas: lambdas}).compute
}

func (f *fold) compute(out *vector.Vector, in *vector.Batch) error {
	f.load(in.Columns[0], in.Columns[0])
	f.open, f.finalRows = f.open[:0], f.finalRows[:0]
	for i := range in.Len {
		if !in.Columns[0].IsNull(i) {
			f.open = append(f.open, uint32(i))
		}
	}
	stateType := f.call.Args[1].Type()
	f.final.Reset(stateType, 0)
	state, err := f.lambdas[0](f.open)
	for turn := int32(0); err == nil && len(f.open) > 0; turn++ {
		f.advance(turn, state)
		// A copy, as the lambda's result borrows from its last arguments.
		kept := &f.states[turn&1]
		if kept.Reset(stateType, 0); len(f.places) == state.Len {
			kept.Append(state)
		} else {
			kept.AppendRows(state, f.places)
		}
		f.elements.Gather(f.parts[0], f.picked)
		state, err = f.lambdas[1](f.open, kept, &f.elements)
	}
	results := &f.final
	if err == nil && len(f.lambdas) == 3 {
		results, err = f.lambdas[2](f.finalRows, results)
	}
	if err == nil {
		out.Merge(f.call.Result, in.Len, []vector.Part{{Values: results, Rows: f.finalRows}})
	}
	return err
}

// advance sets aside the state of the rows that have no element for this turn,
// and finds the place in state and the element of each of the others.
func (f *fold) advance(turn int32, state *vector.Vector) {
	open := f.open
	f.open, f.places, f.ended, f.picked = open[:0], f.places[:0], f.ended[:0], f.picked[:0]
	for place, row := range open {
		if element := f.offsets[row] + turn; element < f.offsets[row+1] {
			f.open, f.places, f.picked = append(f.open, row), append(f.places, uint32(place)), append(f.picked, uint32(element))
		} else {
			f.ended, f.finalRows = append(f.ended, uint32(place)), append(f.finalRows, row)
		}
	}
	if len(f.ended) > 0 {
		f.final.AppendRows(state, f.ended)
	}
}
