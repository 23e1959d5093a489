package temporal

import (
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func timeFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name: "time_trunc", Doc: "Returns the start of a time's hour, minute, second, millisecond or microsecond.",
			Example: example("time_trunc('MINUTE', TIME '12:34:56')", "12:34:00"),
			Args:    function.Args(types.String, function.Uncast(function.AnyTime)), ResultOf: function.SameAs(1),
			Failure: function.Raise, Null: function.Nullable,
			Kernel: fallible(func(call *plan.Call) implementation {
				unitOf := unitsOf(call, true)
				return function.BinaryFallible(func(name string, nanos int64) (int64, error) {
					u, err := unitOf(name)
					return nanos - nanos%max(1, u.micros*datetime.NanosPerMicro), err
				})
			}),
		},
		{
			Name: "time_diff", Doc: "Returns the whole units from one time to another.",
			Example: example("time_diff('MINUTE', TIME '12:00:00', TIME '12:34:56')", "34"),
			Args:    function.Args(types.String, function.Uncast(function.AnyTime), function.Uncast(function.AnyTime)), Result: types.Long,
			Failure: function.Raise, Null: function.Nullable,
			Kernel: fallible(func(call *plan.Call) implementation {
				unitOf := unitsOf(call, true)
				return function.TernaryFallible(func(name string, start, end int64) (int64, error) {
					u, err := unitOf(name)
					return (end - start) / max(1, u.micros*datetime.NanosPerMicro), err
				})
			}),
		},
		{
			Name: "time plus", Internal: true, Args: function.Args(function.AnyTime, types.DayTime),
			Failure: function.Raise, Null: function.Nullable, Kernel: fallible(timePlus),
			ResultOf: func(b *binding) (*types.Type, error) {
				if b.Args[1].Type().End == types.Second {
					return types.Time(6), nil
				}
				return b.Args[0].Type(), nil
			},
		},
		{
			Name: "time minus", Internal: true, Args: function.Args(function.AnyTime, function.AnyTime),
			Result: types.Interval(types.Hour, types.Second), Null: function.Nullable,
			Kernel: function.Binary(func(end, start int64) int64 { return (end - start) / datetime.NanosPerMicro }),
		},
	}
}

func timePlus(call *plan.Call) implementation {
	return function.BinaryFallible(func(nanos, micros int64) (int64, error) {
		sum, ok := datetime.MulAdd(micros, datetime.NanosPerMicro, nanos)
		if !ok {
			return fitting(sum, false)
		} else if sum < 0 || sum >= datetime.NanosPerDay {
			return 0, datetime.ErrOverflow.New("operation", "add "+cast.Literal(micros, call.Args[1].Type(), call.Settings)+
				" to the time value "+cast.Literal(nanos, call.Result, call.Settings))
		}
		return datetime.TruncateTime(sum, call.Result.Precision), nil
	})
}
