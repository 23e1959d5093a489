package function

import (
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// ConstantInt makes argument i, an INT that errors call name, a literal. known is false if it is NULL.
func (b *Binding) ConstantInt(i int, name string) (n int32, known bool, err error) {
	if b.Args[i].Type().Kind != types.KindInt {
		return 0, false, b.UnexpectedType(i, types.QuoteType(types.Int))
	}
	value, ok, err := b.Constant(i)
	if err != nil {
		return 0, false, err
	}
	if !ok {
		return 0, false, b.NotFoldable(i, name, types.QuoteType(types.Int))
	}
	b.Args[i] = &plan.Literal{Value: value, Result: types.Int}
	n, known = value.(int32)
	return n, known, nil
}

// PositiveInt is [Binding.ConstantInt] for a count.
func (b *Binding) PositiveInt(i int, name string) (int, error) {
	n, _, err := b.ConstantInt(i, name)
	if err == nil && n <= 0 {
		err = b.Mismatch(ErrValueRange, "exprName", name, "valueRange", "(0, "+strconv.Itoa(math.MaxInt32)+"]", "currentValue", strconv.Itoa(int(n)))
	}
	return int(n), err
}
