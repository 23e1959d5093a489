package temporal

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func dateField(name, doc, want string, result *types.Type, kernel implementation) function.Scalar {
	return function.Scalar{
		Name: name, Doc: doc, Example: example(name+"(DATE '2024-02-29')", want), Internal: strings.Contains(name, " "),
		Args: function.Args(types.Date), Result: result, Kernel: kernel,
	}
}

func years(dst, dates []int32) {
	dst = dst[:len(dates)]
	for i, date := range dates {
		dst[i] = datetime.Year(date)
	}
}

func monthOf(date int32) int {
	_, month, _ := datetime.Civil(date)
	return month
}

func dayOf(date int32) int32 {
	_, _, day := datetime.Civil(date)
	return int32(day)
}

func fieldFunctions() []function.Scalar {
	day := dateField("day", "Returns the day of the month.", "29", types.Int, byDay(dayOf))
	day.Aliases = []string{"dayofmonth"}
	return []function.Scalar{
		dateField("year", "Returns a date's year.", "2024", types.Int, function.EveryValue(years)),
		dateField("quarter", "Returns a date's quarter, from 1 to 4.", "1", types.Int,
			byDay(func(date int32) int32 { return int32(monthOf(date)+2) / 3 })),
		dateField("month", "Returns a date's month, from 1 to 12.", "2", types.Int, byDay(func(date int32) int32 { return int32(monthOf(date)) })),
		day,
		dateField("dayofyear", "Returns the day of the year, from 1.", "60", types.Int, byDay(datetime.DayOfYear)),
		dateField("dayofweek", "Returns 1 for a Sunday, up to 7 for a Saturday.", "5", types.Int,
			byDay(func(date int32) int32 { return (datetime.Weekday(date)+1)%7 + 1 })),
		dateField("weekday", "Returns 0 for a Monday, up to 6 for a Sunday.", "3", types.Int, byDay(datetime.Weekday)),
		dateField("iso weekday", "", "", types.Int, byDay(func(date int32) int32 { return datetime.Weekday(date) + 1 })),
		dateField("weekofyear", "Returns a date's ISO 8601 week.", "9", types.Int, byDay(func(date int32) int32 {
			_, week := datetime.ISOWeek(date)
			return week
		})),
		dateField("iso year", "", "", types.Int, byDay(func(date int32) int32 {
			year, _ := datetime.ISOWeek(date)
			return year
		})),
		dateField("dayname", "Returns the first three letters of a date's weekday.", "Thu", types.String,
			function.Unary(func(date int32) string { return datetime.DayNames[datetime.Weekday(date)][:3] })),
		dateField("monthname", "Returns the first three letters of a date's month.", "Feb", types.String,
			function.Unary(func(date int32) string { return datetime.MonthNames[monthOf(date)-1][:3] })),
		clockField("hour", "12", types.Int, func(micros int64) int32 { return int32(micros / datetime.MicrosPerHour) }),
		clockField("minute", "34", types.Int, func(micros int64) int32 { return int32(micros / datetime.MicrosPerMinute % 60) }),
		clockField("second", "56", types.Int, func(micros int64) int32 { return int32(micros / datetime.MicrosPerSecond % 60) }),
		clockField("exact second", "", secondsType, func(micros int64) int64 { return micros % datetime.MicrosPerMinute }),
	}
}

// secondsType holds the seconds of a minute. Its unscaled value is microseconds.
var secondsType = types.Decimal(8, 6)

// clockField declares a function of the microseconds since midnight.
func clockField[R any](name, want string, result *types.Type, field func(micros int64) R) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the " + name + " of a time or a timestamp.", Internal: strings.Contains(name, " "),
		Example: example(name+"(TIMESTAMP '2024-02-29 12:34:56')", want),
		Args:    function.Args(function.OneOf(function.AnyTimestamp, function.AnyTime)), Result: result, Nanos: inMicros,
		Null: func(b *binding) bool { return function.NullIfArgument(b) || b.Args[0].Type().Kind == types.KindTime },
		Kernel: function.PerCall(func(call *plan.Call) (implementation, error) {
			if t := call.Args[0].Type(); t.Kind == types.KindTime {
				return function.Unary(func(nanos int64) R {
					return field(datetime.TruncateTime(nanos, t.Precision) / datetime.NanosPerMicro)
				}), nil
			}
			zone := zoneOf(call, 0)
			return function.EveryValue(func(dst []R, instants []int64) {
				for i, instant := range instants {
					_, micros := datetime.Split(instant)
					if !zone.IsUTC() {
						_, micros = zone.Split(instant)
					}
					dst[i] = field(micros)
				}
			}), nil
		}),
	}
}
