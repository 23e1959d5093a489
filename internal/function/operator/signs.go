package operator

import (
	"math"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/temporal"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func signs() []function.Scalar {
	operand := function.Args(function.OneOf(function.Numeric, types.DayTime, types.YearMonth, types.CalendarInterval))
	return []function.Scalar{
		{
			Name: "negative", Doc: "Returns -x.", Example: example("negative(1)", "-1"),
			Args: operand, Rewrite: bindSign, Kernel: signKernel(false), Label: negativeLabel,
		},
		{
			Name: "positive", Doc: "Returns x.", Example: example("positive(1)", "1"),
			Args: operand, Label: labelled("(+ %s)"),
			Rewrite: func(b *function.Binding) (plan.Expr, error) { return b.Args[0], nil },
		},
		{
			Name: "abs", Doc: "Returns a number or an interval without its sign.", Example: example("abs(-1)", "1"),
			Args:    function.Args(function.OneOf(function.Numeric, types.DayTime, types.YearMonth)),
			Rewrite: bindSign, Kernel: signKernel(true),
		},
	}
}

// negativeLabel tells the operator from a call by name, as Spark does.
func negativeLabel(b *function.Binding) string {
	if b.Span.Text != nil && strings.HasPrefix((*b.Span.Text)[b.Span.Start:], "-") {
		return "(- " + b.Labels[0] + ")"
	}
	return b.Format(b.Name)
}

func bindSign(b *function.Binding) (plan.Expr, error) {
	if e, handled, err := temporal.BindOperator(b); handled || err != nil {
		return e, err
	}
	call := &plan.Call{Name: b.Name, Args: b.Args, Result: b.Args[0].Type(), Null: b.Args[0].Nullable(),
		Traits: plan.Strict, Mode: b.Mode, Settings: b.Settings, Span: b.Span}
	if b.Mode == plan.ANSI && call.Result.IsIntegral() {
		call.Traits |= plan.Fallible
	}
	return call, nil
}

func signKernel(absolute bool) function.Implementation {
	return function.PerCall(func(call *plan.Call) (function.Implementation, error) {
		switch call.Result.Kind {
		case types.KindByte:
			return integerSign[int8](call, absolute), nil
		case types.KindShort:
			return integerSign[int16](call, absolute), nil
		case types.KindInt:
			return integerSign[int32](call, absolute), nil
		case types.KindLong:
			return integerSign[int64](call, absolute), nil
		case types.KindFloat:
			return floatSign[float32](absolute), nil
		case types.KindDouble:
			return floatSign[float64](absolute), nil
		}
		if absolute {
			return function.Unary(decimal.Abs), nil
		}
		return function.Unary(decimal.Neg), nil
	})
}

func integerSign[T integer](call *plan.Call, absolute bool) function.Implementation {
	careful := function.UnaryFallible(func(x T) (T, error) {
		switch {
		case isLeast(x) && call.Mode == plan.ANSI:
			return 0, function.Overflow(overflowMessage(call.Result), "")
		case absolute:
			return max(x, -x), nil
		}
		return -x, nil
	})
	return function.WithFastPath(careful, func(out *vector.Vector, in *vector.Batch) bool {
		src, dst := column[T](in.Columns[0]), stored[T](out)
		var both T // is negative after the least value, which is its own opposite
		for i := range dst {
			x := src.At(i)
			if dst[i], both = -x, both|x&-x; absolute {
				dst[i] = max(x, -x)
			}
		}
		return both >= 0
	})
}

func floatSign[T float](absolute bool) function.Implementation {
	return function.EveryValue(func(dst, src []T) {
		for i, x := range src {
			if dst[i] = -x; absolute {
				dst[i] = T(math.Abs(float64(x)))
			}
		}
	})
}
