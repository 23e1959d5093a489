package temporal

import (
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func timeBucket() function.Scalar {
	return function.Scalar{
		Name: "time_bucket",
		Doc: "Returns the start of the bucket that holds a timestamp, given the buckets' size and where one of them starts, " +
			"by default 1970-01-01 00:00:00. Days and months are those of the session's zone.",
		Example: example("time_bucket(INTERVAL 15 MINUTES, TIMESTAMP '2024-02-29 11:27:00')", "2024-02-29 11:15:00"),
		Args: function.Args(function.Foldable(function.Uncast(function.OneOf(types.DayTime, types.YearMonth))),
			function.Uncast(function.AnyTimestamp), function.Optional(function.Foldable(function.Uncast(function.AnyTimestamp)))),
		ResultOf: bucketType, Failure: function.Raise, Kernel: fallible(bucketKernel),
	}
}

func bucketType(b *binding) (*types.Type, error) {
	t := b.Args[1].Type()
	if len(b.Args) == 2 {
		origin, _ := cast.Zone(t, b.Settings).StartOfDay(0)
		b.Args = append(b.Args, &plan.Literal{Value: origin, Result: t})
		b.Labels = append(b.Labels, cast.Literal(origin, t, b.Settings))
	}
	if origin := b.Args[2].(*plan.Literal); origin.Value != nil && origin.Result.Kind != t.Kind {
		if value, constant, _ := b.Constant(1); constant && value == nil {
			return origin.Result, nil
		}
		return nil, b.UnexpectedType(2, types.QuoteType(t))
	}
	months, isMonths := function.Literal[int32](b.Args, 0)
	if micros, isMicros := function.Literal[int64](b.Args, 0); isMonths && months <= 0 || isMicros && micros <= 0 {
		return nil, b.Mismatch(function.ErrValueRange, "exprName", "`bucketSize`", "valueRange", "(0, inf)", "currentValue", b.Labels[0])
	}
	return t, nil
}

func bucketKernel(call *plan.Call) implementation {
	const microsPerMonth = 30.436875 * datetime.MicrosPerDay // on average
	zone := zoneOf(call, 1)
	months, _ := function.Literal[int32](call.Args, 0)
	micros, _ := function.Literal[int64](call.Args, 0)
	origin, _ := function.Literal[int64](call.Args, 2)
	start := func(n int64) (int64, bool) {
		wholeMonths, monthsFit := datetime.Narrow(n * int64(months))
		span, spanFits := datetime.MulAdd(n, micros, 0)
		at, ok := zone.Add(origin, wholeMonths, int32(span/datetime.MicrosPerDay), span%datetime.MicrosPerDay)
		return at, ok && monthsFit && spanFits
	}
	bucket := func(instant int64) (int64, error) {
		since, ok := datetime.MulAdd(origin, -1, instant)
		if months == 0 && micros < datetime.MicrosPerDay {
			at, fits := datetime.Add(instant, -datetime.FloorMod(since, micros))
			return fitting(at, ok && fits)
		}
		n := int64(float64(since)/(float64(months)*microsPerMonth+float64(micros))) + 1
		for ; ok; n-- { // from a bucket that starts no earlier than the right one
			var at int64
			if at, ok = start(n); ok && at <= instant {
				return at, nil
			}
		}
		return fitting(int64(0), false)
	}
	if call.Args[0].Type().Kind == types.KindYearMonthInterval {
		return function.BinaryFallible(func(_ int32, instant int64) (int64, error) { return bucket(instant) })
	}
	return function.BinaryFallible(func(_, instant int64) (int64, error) { return bucket(instant) })
}
