package aggregate

import (
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var sum = function.Aggregate{
	Name:        "sum",
	Doc:         "Returns the sum of the numbers or intervals.",
	Example:     function.Example{SQL: "sum(x) FROM VALUES (1), (NULL), (3) t(x)", Want: "4"},
	Args:        function.Args(function.Any),
	ResultOf:    sumType,
	Traits:      plan.Strict,
	Accumulator: newSum,
}

var avg = function.Aggregate{
	Name:        "avg",
	Aliases:     []string{"mean"},
	Doc:         "Returns the mean of the numbers or intervals.",
	Example:     function.Example{SQL: "avg(x) FROM VALUES (1), (NULL), (4) t(x)", Want: "2.5"},
	Args:        function.Args(function.Any),
	ResultOf:    averageType,
	Traits:      plan.Strict,
	Accumulator: newAverage,
}

var trySum, tryAvg = tolerant(sum), tolerant(avg)

func tolerant(f function.Aggregate) function.Aggregate {
	f.Doc = "Is " + f.Name + ", but returns NULL on overflow."
	f.Name, f.Aliases, f.Example.SQL, f.Failure = "try_"+f.Name, nil, "try_"+f.Example.SQL, function.Try
	return f
}

// coerceAddend makes the argument a number other than a FLOAT, or an interval.
func coerceAddend(b *function.Binding) (*types.Type, error) {
	if b.Args[0].Type().Kind == types.KindTimestamp { // as seconds
		b.Args[0] = coerce.To(b.Settings, b.Args[0], types.Double)
	}
	if t := b.Args[0].Type(); t.Kind == types.KindFloat || !t.IsNumeric() && !t.IsANSIInterval() {
		if b.Coerce(0, types.Double) != nil {
			return nil, b.UnexpectedType(0, `"NUMERIC" or "ANSI INTERVAL"`)
		}
	}
	return b.Args[0].Type(), nil
}

func sumType(b *function.Binding) (*types.Type, error) {
	t, err := coerceAddend(b)
	switch {
	case err != nil:
		return nil, err
	case t.IsIntegral():
		return types.Long, nil
	case t.Kind == types.KindDecimal:
		return decimal.Bounded(t.Precision+10, t.Scale), nil
	}
	return t, nil
}

func averageType(b *function.Binding) (*types.Type, error) {
	t, err := coerceAddend(b)
	if err != nil {
		return nil, err
	}
	switch t.Kind {
	case types.KindDecimal:
		return decimal.Bounded(t.Precision+4, t.Scale+4), nil
	case types.KindYearMonthInterval:
		return types.YearMonth, nil
	case types.KindDayTimeInterval:
		return types.DayTime, nil
	case types.KindLong:
		// Spark adds these as doubles, which rounds them.
		return types.Double, b.Coerce(0, types.Double)
	}
	return types.Double, nil
}

func newSum(call *plan.AggregateCall) (function.Accumulator, error) {
	if call.Result.Kind == types.KindDouble {
		return newDoubleSum(), nil
	}
	return &exactSum{call: call}, nil
}

func newDoubleSum() *fold[float64] {
	return &fold[float64]{result: types.Double, step: addDoubles, slide: slideDoubles}
}

func addDoubles(sums []float64, seen []bool, ids []uint32, values []float64) {
	if len(sums) == 1 {
		total := sums[0]
		for _, x := range values {
			total += x
		}
		sums[0], seen[0] = total, true
		return
	}
	for i, id := range ids {
		sums[id] += values[i]
		seen[id] = true
	}
}

type exactSum struct {
	exactSums
	call *plan.AggregateCall
}

func (s *exactSum) Result(from, n int, out *vector.Vector) error {
	t := s.call.Result
	if len(s.wide) == 0 && (t.Layout() == types.LayoutInt64 || t.Precision > decimal.MaxNarrowDigits) {
		s.writeCells(from, n, t, out)
		return nil
	}
	return s.finish(s.call, from, n, out, func(i int, total types.Int128) error {
		if t.Kind == types.KindDecimal {
			return storeDecimal(out, i, total)
		}
		x, fits := total.Narrow()
		if t.IsANSIInterval() {
			return storeInterval(out, i, total, total)
		}
		if !fits && s.call.Mode != plan.Legacy {
			return function.Overflow("long overflow", "try_add")
		}
		vector.Values[int64](out)[i] = x
		return nil
	})
}

func storeDecimal(out *vector.Vector, i int, x types.Int128) error {
	if x == overflowed {
		return function.Overflow("Overflow in sum of decimals", "try_sum")
	}
	if !decimal.Fits(x, out.Type.Precision) {
		return function.OutOfRange(string(decimal.Append(nil, x, out.Type.Scale)), out.Type)
	}
	out.SetDecimal(i, x)
	return nil
}

// storeInterval stores x, if the total that it comes from fits the type too.
func storeInterval(out *vector.Vector, i int, total, x types.Int128) error {
	narrow, fits := total.Narrow()
	switch months := out.Type.Kind == types.KindYearMonthInterval; {
	case !fits || months && narrow != int64(int32(narrow)):
		return function.IntervalOverflow("try_add")
	case months:
		vector.Values[int32](out)[i] = int32(x.Lo)
	default:
		vector.Values[int64](out)[i] = int64(x.Lo)
	}
	return nil
}
