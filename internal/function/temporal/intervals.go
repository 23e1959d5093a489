package temporal

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errIntervalByZero = sqlerr.Define("INTERVAL_DIVIDED_BY_ZERO", "22012", sqlerr.Arithmetic,
		"Division by zero. Use `try_divide` to get NULL instead.")
)

// length is how ANSI intervals are stored: months, or microseconds.
type length interface{ int32 | int64 }

// asLength checks the result of 64-bit arithmetic. instead names the function
// that would not fail, if there is one.
func asLength[T length](x int64, ok bool, instead string) (T, error) {
	switch {
	case ok && x == int64(T(x)):
		return T(x), nil
	case instead == "":
		return 0, datetime.ErrIntervalOverflow.New()
	}
	return 0, function.IntervalOverflow(instead)
}

func intervalFunctions() []function.Scalar {
	yearMonth, dayTime := lengthOperations[int32](types.YearMonth), lengthOperations[int64](types.DayTime)
	all := intervalMakers()
	for name, overload := range yearMonth {
		f := function.Scalar{Name: "interval " + name, Internal: true, Failure: function.Raise, Overloads: []function.Overload{overload, dayTime[name]}}
		if name == "div" {
			f.Failure, f.Null = function.AsSettings, function.Nullable
		}
		all = append(all, f)
	}
	return append(all, calendarOperations()...)
}

func lengthOperations[T length](t *types.Type) map[string]function.Overload {
	one, two, scaled := function.Args(t), function.Args(t, t), function.Args(t, function.Numeric)
	spanning := func(b *binding) (*types.Type, error) {
		left, right := b.Args[0].Type(), b.Args[1].Type()
		return types.Interval(min(left.Start, right.Start), max(left.End, right.End)), nil
	}
	combine := func(a, b T, sign int64, instead string) (T, error) {
		x, ok := datetime.MulAdd(int64(b), sign, int64(a))
		return asLength[T](x, ok, instead)
	}
	return map[string]function.Overload{
		"+":        {Args: two, ResultOf: spanning, Kernel: function.BinaryFallible(func(a, b T) (T, error) { return combine(a, b, 1, "try_add") })},
		"-":        {Args: two, ResultOf: spanning, Kernel: function.BinaryFallible(func(a, b T) (T, error) { return combine(a, b, -1, "try_subtract") })},
		"*":        {Args: scaled, ResultOf: scaledType(t), Kernel: fallible(multiplyLength[T])},
		"/":        {Args: scaled, ResultOf: scaledType(t), Kernel: fallible(divideLength[T])},
		"negative": {Args: one, ResultOf: function.SameAs(0), Kernel: function.UnaryFallible(func(a T) (T, error) { return combine(0, a, -1, "") })},
		"abs": {Args: one, ResultOf: function.SameAs(0),
			Kernel: function.UnaryFallible(func(a T) (T, error) { return combine(0, a, int64(a)>>63|1, "") })},
		"div": {Args: two, Result: types.Long, Kernel: function.BinaryFallible(func(a, b T) (int64, error) {
			if b == 0 {
				return 0, function.DivideByZero()
			}
			return int64(a) / int64(b), nil
		})},
	}
}

// scaledType leaves a factor as a BIGINT, a DOUBLE or a decimal.
func scaledType(t *types.Type) func(*binding) (*types.Type, error) {
	return func(b *binding) (*types.Type, error) {
		if factor := b.Args[1].Type(); factor.IsIntegral() {
			return t, b.Coerce(1, types.Long)
		} else if factor.IsFloating() {
			return t, b.Coerce(1, types.Double)
		}
		return t, nil
	}
}

func roundedLength[T length](x float64) (T, error) {
	x = math.Round(x)
	return asLength[T](int64(x), x >= math.MinInt64 && x < math.MaxInt64, "")
}

func wideLength[T length](x types.Int128, ok bool, instead string) (T, error) {
	narrow, fits := x.Narrow()
	return asLength[T](narrow, ok && fits, instead)
}

func multiplyLength[T length](call *plan.Call) implementation {
	t := call.Args[1].Type()
	switch t.Kind {
	case types.KindLong:
		return function.BinaryFallible(func(a T, by int64) (T, error) {
			x, ok := datetime.MulAdd(int64(a), by, 0)
			return asLength[T](x, ok, "")
		})
	case types.KindDouble:
		return function.BinaryFallible(func(a T, by float64) (T, error) { return roundedLength[T](float64(a) * by) })
	}
	return function.BinaryFallible(func(a T, by types.Int128) (T, error) {
		x, ok := decimal.Product(types.Widen(int64(a)), 0, by, t.Scale, 0)
		return wideLength[T](x, ok, "")
	})
}

func divideLength[T length](call *plan.Call) implementation {
	t := call.Args[1].Type()
	if t.Kind == types.KindDouble {
		return function.BinaryFallible(func(a T, by float64) (T, error) {
			if by == 0 {
				return 0, errIntervalByZero.New()
			}
			return roundedLength[T](float64(a) / by)
		})
	}
	exact := func(a T, by types.Int128) (T, error) {
		if by == (types.Int128{}) {
			return 0, errIntervalByZero.New()
		}
		x, ok := decimal.Quotient(types.Widen(int64(a)), 0, by, t.Scale, 0)
		return wideLength[T](x, ok, "try_divide")
	}
	if t.Kind == types.KindLong {
		return function.BinaryFallible(func(a T, by int64) (T, error) { return exact(a, types.Widen(by)) })
	}
	return function.BinaryFallible(exact)
}

func intervalMakers() []function.Scalar {
	return []function.Scalar{
		{
			Name: "make_ym_interval", Doc: "Returns the interval of some years and months.",
			Example: example("make_ym_interval(1, 14)", "2-2"),
			Args:    slices.Repeat(function.Args(function.Default(types.Int, int32(0))), 2), Result: types.YearMonth, Failure: function.Raise,
			Kernel: function.BinaryFallible(func(years, months int32) (int32, error) {
				return asLength[int32](int64(years)*12+int64(months), true, "")
			}),
		},
		{
			Name: "make_dt_interval", Doc: "Returns the interval of some days, hours, minutes and seconds.",
			Example: example("make_dt_interval(1, 25)", "2 01:00:00.000000000"),
			Args:    amounts(3), ResultOf: withSeconds(3, types.DayTime), Failure: function.Raise,
			Kernel: constructor(func(f *fields) (int64, error) {
				minutes := int64((f.numbers[0]*24+f.numbers[1])*60 + f.numbers[2])
				micros, ok := datetime.MulAdd(minutes, datetime.MicrosPerMinute, f.micros)
				return asLength[int64](micros, ok, "")
			}),
		},
		calendarMaker("make_interval", function.AsSettings),
		calendarMaker("try_make_interval", function.Try),
	}
}

var intervalSeconds = types.Decimal(18, 6)

// amounts is n integers and then seconds, all zero by default.
func amounts(n int) []function.Param {
	return append(slices.Repeat(function.Args(function.Default(types.Int, int32(0))), n), function.Optional(intervalSeconds))
}

// withSeconds supplies the seconds of [amounts].
func withSeconds(n int, t *types.Type) func(*binding) (*types.Type, error) {
	return func(b *binding) (*types.Type, error) {
		if len(b.Args) == n {
			b.Args = append(b.Args, &plan.Literal{Value: types.Int128{}, Result: intervalSeconds})
			b.Labels = append(b.Labels, "0.000000")
		}
		return t, nil
	}
}
