package temporal

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// timeUnitFunctions convert between times and the units since midnight.
func timeUnitFunctions() []function.Scalar {
	return []function.Scalar{
		timeFrom("time_from_seconds", "seconds", "61.5", function.Numeric, datetime.MicrosPerSecond),
		timeFrom("time_from_millis", "milliseconds", "61500", function.Integral, datetime.MicrosPerMilli),
		timeFrom("time_from_micros", "microseconds", "61500000", function.Integral, 1),
		timeTo("time_to_seconds", "seconds", "61.500000", types.Decimal(14, 6), 1),
		timeTo("time_to_millis", "milliseconds", "61500", types.Long, datetime.MicrosPerMilli),
		timeTo("time_to_micros", "microseconds", "61500000", types.Long, 1),
	}
}

func timeTo(name, unit, want string, result *types.Type, micros int64) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the " + unit + " from midnight to a time.", Example: example(name+"(TIME '00:01:01.5')", want),
		Args: function.Args(function.AnyTime), Result: result, Null: function.Nullable,
		Kernel: function.Unary(func(nanos int64) int64 { return nanos / datetime.NanosPerMicro / micros }),
	}
}

func timeFrom(name, unit, amount string, param function.Param, micros int64) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the time some " + unit + " after midnight.", Example: example(name+"("+amount+")", "00:01:01.5"),
		Args: function.Args(param), Null: function.Nullable, Failure: function.Raise,
		ResultOf: func(b *binding) (*types.Type, error) {
			if t := b.Args[0].Type(); t.IsIntegral() {
				return types.Time(6), b.Coerce(0, types.Long)
			} else if t.IsFloating() {
				return types.Time(6), b.Coerce(0, types.Double)
			}
			return types.Time(6), nil
		},
		Kernel: fallible(func(call *plan.Call) implementation {
			switch t := call.Args[0].Type(); t.Kind {
			case types.KindDouble:
				return function.UnaryFallible(func(x float64) (int64, error) {
					return timeOfDay(int64(x*1e9)/datetime.NanosPerMicro, x >= 0 && x <= math.MaxInt32)
				})
			case types.KindDecimal:
				return function.UnaryFallible(func(x types.Int128) (int64, error) {
					wide, ok := decimal.Round(x, t.Scale, 6, decimal.Floor)
					narrow, fits := wide.Narrow()
					return timeOfDay(narrow, ok && fits)
				})
			}
			return function.UnaryFallible(func(x int64) (int64, error) { return timeOfDay(datetime.MulAdd(x, micros, 0)) })
		}),
	}
}

func timeOfDay(micros int64, ok bool) (int64, error) {
	if !ok || micros < 0 || micros >= datetime.MicrosPerDay {
		return 0, errTimeField.New("rangeMessage", "A time must be from 00:00:00 to 23:59:59.999999")
	}
	return micros * datetime.NanosPerMicro, nil
}
