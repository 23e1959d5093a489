// Package window holds the functions that place a row within its partition, or
// read another of its rows.
package window

import (
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddWindows(rowNumber, rank, denseRank, percentRank, cumeDist, ntile, lag, lead, nthValue)
}

var errOutOfRange = function.Mismatch("VALUE_OUT_OF_RANGE", "The <exprName> must be in <valueRange>, but it is <currentValue>.")

// example applies a call to the rows 10, 20, 20 and 30, and lists its results.
func example(call, want string) function.Example {
	return function.Example{
		SQL:  "collect_list(y) FROM (SELECT " + call + " OVER (ORDER BY x) AS y FROM VALUES (10), (20), (20), (30) t(x))",
		Want: want,
	}
}

// foldInt makes argument i, an INT that errors call name, a literal.
func foldInt(b *function.Binding, i int, name string) (n int32, known bool, err error) {
	value, ok, err := b.Constant(i)
	if err != nil {
		return 0, false, err
	}
	if !ok {
		return 0, false, b.NotFoldable(i, name, function.QuoteType(types.Int))
	}
	b.Args[i] = &plan.Literal{Value: value, Result: b.Args[i].Type()}
	n, known = value.(int32)
	return n, known, nil
}

// foldPositive is foldInt for a count.
func foldPositive(b *function.Binding, i int, name string) error {
	n, _, err := foldInt(b, i, name)
	switch {
	case err != nil:
		return err
	case b.Args[i].Type().Kind != types.KindInt:
		return b.UnexpectedType(i, function.QuoteType(types.Int))
	case n <= 0:
		return b.Mismatch(errOutOfRange, "exprName", name, "valueRange", "(0, "+strconv.Itoa(math.MaxInt32)+"]", "currentValue", strconv.Itoa(int(n)))
	}
	return nil
}
