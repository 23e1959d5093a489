package numeric

import (
	"math"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errRoundedRange = sqlerr.Define("NUMERIC_VALUE_OUT_OF_RANGE.WITHOUT_SUGGESTION", "22003", sqlerr.Arithmetic,
	"<originalValue>, once rounded, cannot be represented as Decimal(<precision>, <scale>).")

var (
	round  = rounder("round", "away from zero", "2.3", decimal.HalfUp)
	bround = rounder("bround", "to even", "2.2", decimal.HalfEven)
)

func rounder(name, halves, want string, rounding decimal.Rounding) function.Scalar {
	return function.Scalar{
		Name:     name,
		Doc:      "Rounds a number to so many decimals, by default none, with halves " + halves + ".",
		Example:  function.Example{SQL: name + "(2.25, 1)", Want: want},
		Args:     function.Args(function.Numeric, function.Default(types.Int, int32(0))),
		ResultOf: roundedType,
		Null:     function.Nullable,
		Kernel:   roundingKernel(rounding),
	}
}

// farthestScale is beyond the digits of any number.
const farthestScale = 1000

func scaleOf(args []plan.Expr) int {
	scale, _ := function.Literal[int32](args, 1)
	return int(min(max(scale, -farthestScale), farthestScale))
}

func roundedType(b *function.Binding) (*types.Type, error) {
	value, ok, err := b.Constant(1)
	if err != nil {
		return nil, err
	} else if !ok {
		return nil, b.NotFoldable(1, "scale", `"INT"`)
	}
	b.Args[1] = &plan.Literal{Value: value, Result: types.Int}
	t, scale := b.Args[0].Type(), scaleOf(b.Args)
	if t.Kind != types.KindDecimal {
		return t, nil
	}
	// Rounding up may add a digit. Such a failure is raised whatever the settings.
	whole := t.Precision - t.Scale + 1
	if b.Mode = plan.ANSI; scale < 0 {
		return decimal.Bounded(max(whole, 1-scale), 0), nil
	}
	return decimal.Bounded(whole+min(scale, t.Scale), min(scale, t.Scale)), nil
}

func roundingKernel(rounding decimal.Rounding) function.Implementation {
	return function.PerCallFallible(func(call *plan.Call) (function.Implementation, error) {
		scale := scaleOf(call.Args)
		switch call.Result.Kind {
		case types.KindByte:
			return roundIntegers[int8](scale, rounding, call.Mode), nil
		case types.KindShort:
			return roundIntegers[int16](scale, rounding, call.Mode), nil
		case types.KindInt:
			return roundIntegers[int32](scale, rounding, call.Mode), nil
		case types.KindLong:
			return roundIntegers[int64](scale, rounding, call.Mode), nil
		case types.KindFloat:
			return function.EveryValue(func(dst, src []float32) { roundDoubles(dst, src, scale, rounding) }), nil
		case types.KindDouble:
			return function.EveryValue(func(dst, src []float64) { roundDoubles(dst, src, scale, rounding) }), nil
		}
		from, to := call.Args[0].Type().Scale, call.Result
		careful := function.UnaryFallible(func(x types.Int128) (types.Int128, error) {
			rounded, ok := roundDecimal(x, from, min(from, scale), rounding)
			if !ok || !decimal.Fits(rounded, to.Precision) {
				return x, errRoundedRange.New("originalValue", string(decimal.Append(nil, x, from)),
					"roundedValue", string(decimal.Append(nil, rounded, to.Scale)),
					"precision", strconv.Itoa(to.Precision), "scale", strconv.Itoa(to.Scale))
			}
			return rounded, nil
		})
		if scale < 0 || scale >= from || from-scale > decimal.MaxNarrowDigits {
			return careful, nil
		}
		return function.WithFastPath(careful, func(out *vector.Vector, in *vector.Batch) bool {
			x := in.Columns[0]
			return x.Shape == vector.Flat && !x.Wide &&
				decimal.RoundNarrow(vector.Values[int64](out), vector.Values[int64](x)[:in.Len], from-scale, to.Precision, rounding)
		}), nil
	})
}

// roundDecimal rounds to a scale. If that is negative, the result's scale is 0.
func roundDecimal(x types.Int128, from, to int, rounding decimal.Rounding) (types.Int128, bool) {
	x, ok := decimal.Round(x, from, to, rounding)
	if to >= 0 || !ok {
		return x, ok
	}
	return decimal.Rescale(x, to, 0)
}

func roundIntegers[T int8 | int16 | int32 | int64](scale int, rounding decimal.Rounding, mode plan.FailureMode) function.Implementation {
	return function.UnaryFallible(func(x T) (T, error) {
		rounded, _ := roundDecimal(types.Widen(int64(x)), 0, min(scale, 0), rounding)
		if mode == plan.ANSI && types.Widen(int64(T(rounded.Lo))) != rounded {
			return 0, function.Overflow("Overflow", "")
		}
		return T(rounded.Lo), nil
	})
}

// roundDoubles rounds the digits that each value prints as. They matter only near a half.
func roundDoubles[T float32 | float64](dst, src []T, scale int, rounding decimal.Rounding) {
	const exactPowers = 22
	unit, exact := math.Pow10(scale), scale >= 0 && scale <= exactPowers
	for i, x := range src {
		scaled := float64(float64(x) * unit)
		if nearest := math.RoundToEven(scaled); exact && 0.5-math.Abs(scaled-nearest) > math.Abs(scaled)*1e-15 {
			dst[i] = T(nearest/unit + 0)
		} else {
			dst[i] = T(roundDigits(float64(x), scale, rounding))
		}
	}
}

func roundDigits(x float64, scale int, rounding decimal.Rounding) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return x
	}
	mantissa, exponent, _ := strings.Cut(string(cast.AppendFloat(nil, x, 64)), "E")
	digits, _, decimals, _ := decimal.Parse(mantissa)
	shift, _ := strconv.Atoi(exponent) // 0 if there is none
	scale = min(scale, decimals-shift)
	digits, _ = decimal.Round(digits, decimals-shift, scale, rounding)
	x, _ = strconv.ParseFloat(string(decimal.Append(nil, digits, 0))+"e"+strconv.Itoa(-scale), 64) // infinite on overflow
	return x
}

var (
	ceil  = directed("ceil", []string{"ceiling"}, "up", "-1.2", true)
	floor = directed("floor", nil, "down", "-1.3", false)

	ceilTo  = directedDecimal("ceil", decimal.Ceiling)
	floorTo = directedDecimal("floor", decimal.Floor)
)

func directed(name string, aliases []string, direction, want string, up bool) function.Scalar {
	return function.Scalar{
		Name:    name,
		Aliases: aliases,
		Doc:     "Rounds a number " + direction + " to a whole number, or to a decimal with so many decimals.",
		Example: function.Example{SQL: name + "(-1.25, 1)", Want: want},
		Args:    function.Args(function.Any, function.Optional(function.Any)),
		Result:  types.Long,
		Rewrite: func(b *function.Binding) (plan.Expr, error) { return rewriteDirected(b, name) },
		Null:    function.Nullable,
		Kernel: function.PerCall(func(call *plan.Call) (function.Implementation, error) {
			if call.Args[0].Type().Kind == types.KindLong {
				return function.Unary(func(n int64) int64 { return n }), nil
			}
			return function.EveryValue(func(dst []int64, src []float64) {
				for i, x := range src {
					if up {
						dst[i] = saturate(math.Ceil(x))
					} else {
						dst[i] = saturate(math.Floor(x))
					}
				}
			}), nil
		}),
		Label: func(b *function.Binding) string {
			if len(b.Labels) == 1 && b.Name == name {
				return inCapitals(b)
			}
			return b.Format(b.Name)
		},
	}
}

func rewriteDirected(b *function.Binding, name string) (plan.Expr, error) {
	if len(b.Args) == 2 {
		if value, _, err := b.Constant(1); err != nil {
			return nil, err
		} else if value == nil || b.Args[1].Type().Kind != types.KindInt {
			return nil, function.ErrNotConstant.New("funcName", types.Quote(b.Name), "paramName", "`scale`", "paramType", `"INT"`)
		}
		if t := b.Args[0].Type(); t.IsNumeric() {
			b.Args[0] = coerce.To(b.Settings, b.Args[0], coerce.AsDecimal(t))
		}
		return b.Call(name+"_decimal", b.Args...)
	}
	if err := b.Coerce(0, function.OneOf(types.Double, function.AnyDecimal, types.Long)); err != nil || b.Args[0].Type().Kind != types.KindDecimal {
		return nil, err
	}
	return b.Call(name+"_decimal", b.Args...)
}

func directedDecimal(name string, rounding decimal.Rounding) function.Scalar {
	return function.Scalar{
		Name:     name + "_decimal",
		Internal: true,
		Args:     function.Args(function.AnyDecimal, function.Optional(types.Int)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			t := b.Args[0].Type()
			if len(b.Args) == 2 {
				return roundedType(b)
			}
			return decimal.Bounded(t.Precision-t.Scale+min(t.Scale, 1), 0), nil
		},
		Null:   function.Nullable,
		Kernel: roundingKernel(rounding),
	}
}

// saturate converts as Java does.
func saturate(x float64) int64 {
	switch {
	case x < math.MaxInt64 && x > math.MinInt64:
		return int64(x)
	case math.IsNaN(x):
		return 0
	case x >= math.MaxInt64:
		return math.MaxInt64
	}
	return math.MinInt64
}
