package temporal

import (
	"fmt"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func timestampFunctions() []function.Scalar {
	return append(zoneFunctions(), []function.Scalar{
		{
			Name: "date_trunc", Doc: "Returns the start of a timestamp's year, month, hour or other unit, or NULL for an unknown unit.",
			Example: example("date_trunc('HOUR', TIMESTAMP '2024-02-29 12:34:56')", "2024-02-29 12:00:00"),
			Args:    function.Args(types.String, types.Timestamp), Result: types.Timestamp, Null: function.Nullable, Nanos: truncateNanos,
			Kernel: function.PerCall(newTruncation),
		},
		{
			Name: "months_between", Doc: "Returns the months from the second timestamp to the first, taking a part month as 31 days.",
			Example: example("months_between(DATE '2024-02-29', DATE '2023-12-31')", "2.0"),
			Args:    function.Args(types.Timestamp, types.Timestamp, function.Default(types.Boolean, true)), Result: types.Double,
			Kernel: inZone(0, monthsBetween),
		},
		{
			Name: "timestampadd", Doc: "Returns a timestamp some units later.",
			Example: example("timestampadd(HOUR, 12, TIMESTAMP '2024-02-28 18:00:00')", "2024-02-29 06:00:00"),
			Args:    function.Args(types.String, types.Long, function.AnyTimestamp), ResultOf: function.SameAs(2),
			Failure: function.Raise, Kernel: fallible(timestampAdd),
		},
		{
			Name: "timestampdiff", Doc: "Returns the whole units from one timestamp to another.",
			Example: example("timestampdiff(MONTH, DATE '2024-01-31', DATE '2024-03-30')", "1"),
			Args:    function.Args(types.String, types.Timestamp, types.Timestamp), Result: types.Long,
			Failure: function.Raise, Kernel: fallible(timestampDiff),
		},
		{
			Name: "timestamp plus", Internal: true, Failure: function.Raise, ResultOf: function.SameAs(0),
			Args:   function.Args(function.Uncast(function.AnyTimestamp), function.Any),
			Kernel: fallible(timestampPlus),
		},
		{
			Name: "timestamp calendar minus", Internal: true, Result: types.CalendarInterval,
			Args:   function.Args(function.Uncast(function.AnyTimestamp), function.Uncast(function.AnyTimestamp)),
			Kernel: function.Binary(func(end, start int64) types.Calendar { return types.Calendar{Micros: end - start} }),
		},
		{
			Name: "timestamp minus", Internal: true, Failure: function.Raise, Result: types.DayTime,
			Args: function.Args(function.Uncast(function.AnyTimestamp), function.Uncast(function.AnyTimestamp)),
			Kernel: fallible(func(call *plan.Call) implementation {
				zone := zoneOf(call, 0)
				return function.BinaryFallible(func(end, start int64) (int64, error) {
					return fitting(unitsBetween(start, end, unit{micros: 1}, zone))
				})
			}),
		},
	}...)
}

func newTruncation(call *plan.Call) (implementation, error) {
	zone, unitOf := zoneOf(call, 1), remembered(truncationUnit)
	careful := function.BinaryOrNull(func(name string, instant int64) (int64, bool) {
		u, err := unitOf(name)
		instant, ok := truncateInstant(instant, u, zone)
		return instant, ok && err == nil
	})
	name, _ := function.Literal[string](call.Args, 0)
	if u, err := unitOf(name); err == nil && zone.IsUTC() {
		return function.WithFastPath(careful, truncatingInUTC(u)), nil
	}
	return careful, nil
}

func monthsBetween(zone *datetime.Zone) implementation {
	place := func(instant int64) (months, day int, last bool, seconds int64) {
		date, _ := zone.Split(instant)
		midnight, _ := zone.StartOfDay(date)
		year, month, day := datetime.Civil(date)
		return year*12 + month, day, day == datetime.DaysInMonth(year, month), (instant - midnight) / datetime.MicrosPerSecond
	}
	return function.Ternary(func(end, start int64, round bool) float64 {
		endMonths, endDay, endsMonth, endSeconds := place(end)
		startMonths, startDay, startEndsMonth, startSeconds := place(start)
		months := float64(endMonths - startMonths)
		if endDay == startDay || endsMonth && startEndsMonth {
			return months
		}
		months += float64(int64(endDay-startDay)*datetime.SecondsPerDay+endSeconds-startSeconds) / (31 * datetime.SecondsPerDay)
		if round {
			return math.Floor(float64(months*1e8)+0.5) / 1e8
		}
		return months
	})
}

func timestampAdd(call *plan.Call) implementation {
	zone, unitOf := zoneOf(call, 2), unitsOf(call, false)
	return function.TernaryFallible(func(name string, count, instant int64) (int64, error) {
		u, err := unitOf(name)
		if err != nil {
			return 0, err
		}
		if moved, ok := addUnits(instant, count, u, zone); ok {
			return moved, nil
		}
		return 0, datetime.ErrOverflow.New("operation",
			fmt.Sprintf("add %dL %s to %s", count, name, cast.Literal(instant, call.Result, call.Settings)))
	})
}

func timestampDiff(call *plan.Call) implementation {
	zone, unitOf := zoneOf(call, 2), unitsOf(call, false)
	careful := function.TernaryFallible(func(name string, start, end int64) (int64, error) {
		u, err := unitOf(name)
		if err != nil {
			return 0, err
		}
		return fitting(unitsBetween(start, end, u, zone))
	})
	name, _ := function.Literal[string](call.Args, 0)
	if u, err := unitOf(name); err == nil && u.months == 0 && zone.IsUTC() {
		return function.WithFastPath(careful, countingInUTC(u.micros+u.days*datetime.MicrosPerDay))
	}
	return careful
}

func timestampPlus(call *plan.Call) implementation {
	zone := zoneOf(call, 0)
	switch call.Args[1].Type().Kind {
	case types.KindYearMonthInterval:
		return function.BinaryFallible(func(instant int64, months int32) (int64, error) {
			return fitting(zone.Add(instant, months, 0, 0))
		})
	case types.KindDayTimeInterval:
		careful := function.BinaryFallible(func(instant, micros int64) (int64, error) {
			return fitting(zone.Add(instant, 0, int32(micros/datetime.MicrosPerDay), micros%datetime.MicrosPerDay))
		})
		if zone.IsUTC() {
			return function.WithFastPath(careful, shiftingInUTC)
		}
		return careful
	}
	return function.BinaryFallible(func(instant int64, c types.Calendar) (int64, error) {
		return fitting(zone.Add(instant, c.Months, c.Days, c.Micros))
	})
}

func zoneFunctions() []function.Scalar {
	shift := func(name, doc, want string, move func(*datetime.Zone, int64) (int64, bool)) function.Scalar {
		return function.Scalar{
			Name: name, Doc: doc, Example: example(name+"(TIMESTAMP '2024-02-29 12:00:00', 'Asia/Tokyo')", want),
			Args: function.Args(types.Timestamp, types.String), Result: types.Timestamp, Failure: function.Raise,
			Kernel: fallible(func(*plan.Call) implementation {
				zoneNamed := remembered(datetime.NamedZone)
				return function.BinaryFallible(func(micros int64, id string) (int64, error) {
					zone, err := zoneNamed(id)
					if err != nil {
						return 0, err
					}
					return fitting(move(zone, micros))
				})
			}),
		}
	}
	return []function.Scalar{
		shift("from_utc_timestamp", "Returns what a zone's clocks show when UTC's show a timestamp.",
			"2024-02-29 21:00:00", (*datetime.Zone).Local),
		shift("to_utc_timestamp", "Returns what UTC's clocks show when a zone's show a timestamp.",
			"2024-02-29 03:00:00", (*datetime.Zone).Instant),
		{
			Name: "convert_timezone", Doc: "Moves a local timestamp from one zone, by default the session's, to another.",
			Example: example("convert_timezone('Europe/Paris', 'Asia/Tokyo', TIMESTAMP_NTZ '2024-02-29 12:00:00')", "2024-02-29 20:00:00"),
			Failure: function.Raise,
			Overloads: []function.Overload{
				{Args: function.Args(types.String, types.String, types.TimestampNTZ), Result: types.TimestampNTZ, Kernel: fallible(convertZone)},
				{Args: function.Args(types.String, types.TimestampNTZ)},
			},
			Rewrite: func(b *binding) (plan.Expr, error) {
				if len(b.Args) == 3 {
					return nil, nil
				}
				b.Args = slices.Insert(b.Args, 0, plan.Expr(&plan.Literal{Value: b.Settings.TimeZone.String(), Result: types.String}))
				b.Labels = slices.Insert(b.Labels, 0, "current_timezone()")
				return b.Call(b.Name, b.Args...)
			},
		},
	}
}

func convertZone(*plan.Call) implementation {
	sourceNamed, targetNamed := remembered(datetime.NamedZone), remembered(datetime.NamedZone)
	return function.TernaryFallible(func(from, to string, local int64) (int64, error) {
		source, err := sourceNamed(from)
		if err != nil {
			return 0, err
		}
		target, err := targetNamed(to)
		if err != nil {
			return 0, err
		}
		instant, ok := source.Instant(local)
		local, fits := target.Local(instant)
		return fitting(local, ok && fits)
	})
}
