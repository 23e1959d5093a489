package temporal

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errDayOfWeek = sqlerr.Define("ILLEGAL_DAY_OF_WEEK", "22009", sqlerr.IllegalArgument, "<string> is not a day of the week.")
	errDayCount  = sqlerr.Define("SECOND_FUNCTION_ARGUMENT_NOT_INTEGER", "22023", sqlerr.Analysis,
		"The second argument of <functionName> must be an integer.")
	errTimeOnDate = sqlerr.Define("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION", "22006", sqlerr.IllegalArgument,
		"Cannot add hours, minutes or seconds to a date. Cast it to a timestamp first.")

	dayCount = function.Uncast(function.OneOf(types.Int, types.Short, types.Byte))
)

func dateFunctions() []function.Scalar {
	return []function.Scalar{
		{
			Name: "date_add", Aliases: []string{"dateadd"}, Doc: "Returns the date some days later.",
			Example: example("date_add(DATE '2024-02-28', 2)", "2024-03-01"), Label: function.Named("date_add"),
			Args: function.Args(types.Date, function.Any), ResultOf: shiftedDate, Nanos: onlyDates,
			Kernel: function.EveryPair(addDays),
		},
		{
			Name: "date_sub", Doc: "Returns the date some days earlier.",
			Example: example("date_sub(DATE '2024-03-01', 2)", "2024-02-28"),
			Args:    function.Args(types.Date, function.Any), ResultOf: shiftedDate, Nanos: onlyDates,
			Kernel: function.EveryPair(subtractDays),
		},
		{
			Name: "datediff", Aliases: []string{"date_diff"}, Doc: "Returns the days from the second date to the first.",
			Example: example("datediff(DATE '2024-03-01', DATE '2024-02-01')", "29"),
			Args:    function.Args(types.Date, types.Date), Result: types.Int,
			Kernel: function.EveryPair(subtractDays),
		},
		{
			Name: "add_months", Doc: "Returns the date some months later, or the last day of that month.",
			Example: example("add_months(DATE '2024-01-31', 1)", "2024-02-29"),
			Args:    function.Args(types.Date, types.Int), Result: types.Date, Failure: function.Raise,
			Kernel: function.BinaryFallible(addMonths),
		},
		dateField("last_day", "Returns the last day of a date's month.", "2024-02-29", types.Date, byDay(lastDay)),
		{
			Name: "next_day", Doc: "Returns the first later date that falls on the named weekday.",
			Example: example("next_day(DATE '2024-02-29', 'Mon')", "2024-03-04"),
			Args:    function.Args(types.Date, types.String), Result: types.Date, Null: function.Nullable,
			Kernel: fallible(nextDay),
		},
		{
			Name: "trunc", Doc: "Returns the first day of a date's week, month, quarter or year, or NULL for another unit.",
			Example: example("trunc(DATE '2024-02-29', 'MM')", "2024-02-01"),
			Args:    function.Args(types.Date, types.String), Result: types.Date, Null: function.Nullable,
			Kernel: function.PerCall(func(call *plan.Call) (implementation, error) {
				unitOf := remembered(truncationUnit)
				name, _ := function.Literal[string](call.Args, 1)
				if u, _ := unitOf(name); u.days == 7 || u.months > 0 {
					return byDay(func(date int32) int32 { return truncateDate(date, u) }), nil
				}
				return function.BinaryOrNull(func(date int32, name string) (int32, bool) {
					u, _ := unitOf(name)
					return truncateDate(date, u), u.days == 7 || u.months > 0
				}), nil
			}),
		},
		{Name: "date plus", Internal: true, Failure: function.Raise, Overloads: []function.Overload{
			{Args: function.Args(types.Date, types.YearMonth), Result: types.Date, Kernel: function.BinaryFallible(addMonths)},
			{Args: function.Args(types.Date, types.CalendarInterval), Result: types.Date, Kernel: fallible(datePlusCalendar)},
		}},
		{
			Name: "date calendar minus", Internal: true,
			Args: function.Args(types.Date, types.Date), Result: types.CalendarInterval, Kernel: function.Binary(calendarBetween),
		},
		{
			Name: "date minus", Internal: true, Failure: function.Raise,
			Args: function.Args(types.Date, types.Date), Result: types.Interval(types.Day, types.Day),
			Kernel: function.BinaryFallible(func(end, start int32) (int64, error) {
				return fitting(datetime.Join(int64(end)-int64(start), 0))
			}),
		},
	}
}

func addDays(dst []int32, a, b function.Column[int32]) {
	for i := range dst {
		dst[i] = a.At(i) + b.At(i)
	}
}

func subtractDays(dst []int32, a, b function.Column[int32]) {
	for i := range dst {
		dst[i] = a.At(i) - b.At(i)
	}
}

// calendarBetween returns the whole months from start to end, and the days left over.
func calendarBetween(end, start int32) types.Calendar {
	endYear, endMonth, endDay := datetime.Civil(end)
	startYear, startMonth, startDay := datetime.Civil(start)
	months, days := int32((endYear-startYear)*12+endMonth-startMonth), int32(endDay-startDay)
	switch {
	case months > 0 && days < 0:
		reached, _ := datetime.AddMonths(start, months-1) // it lies between the two
		months, days = months-1, end-reached
	case months < 0 && days > 0:
		months, days = months+1, days-int32(datetime.DaysInMonth(endYear, endMonth))
	}
	return types.Calendar{Months: months, Days: days}
}

// shiftedDate checks the days of date_add, which may be a string only under
// ANSI, or as a constant.
func shiftedDate(b *binding) (*types.Type, error) {
	isText := b.Args[1].Type().Kind == types.KindString
	if isText && !b.Settings.ANSI {
		if _, isText, _ = b.Constant(1); isText {
			b.Args[1] = convert(b, b.Args[1], types.Int, plan.ANSI)
			if _, _, err := b.Constant(1); err != nil {
				return nil, errDayCount.New("functionName", b.Name)
			}
		}
	}
	if !isText {
		if err := b.Coerce(1, dayCount); err != nil {
			return nil, err
		}
	}
	return types.Date, b.Coerce(1, types.Int)
}

func addMonths(date, months int32) (int32, error) { return fitting(datetime.AddMonths(date, months)) }

func lastDay(date int32) int32 {
	year, month, day := datetime.Civil(date)
	return date + int32(datetime.DaysInMonth(year, month)-day)
}

func nextDay(*plan.Call) implementation {
	weekdayOf := remembered(func(text string) (int32, error) {
		for i, name := range datetime.DayNames {
			if strings.EqualFold(text, name) || strings.EqualFold(text, name[:2]) || strings.EqualFold(text, name[:3]) {
				return int32(i), nil
			}
		}
		return 0, errDayOfWeek.New("string", text)
	})
	return function.BinaryFallible(func(date int32, name string) (int32, error) {
		weekday, err := weekdayOf(name)
		return date + 1 + (weekday-datetime.Weekday(date)+6)%7, err
	})
}

func datePlusCalendar(call *plan.Call) implementation {
	zone := sessionZone(call.Settings)
	return function.BinaryFallible(func(date int32, c types.Calendar) (int32, error) {
		switch {
		case c.Micros == 0:
			date, ok := datetime.AddMonths(date, c.Months)
			date, fits := datetime.Narrow(int64(date) + int64(c.Days))
			return fitting(date, ok && fits)
		case call.Settings.ANSI || call.Mode == plan.Try:
			return 0, errTimeOnDate.New()
		}
		instant, ok := zone.StartOfDay(date)
		instant, fits := zone.Add(instant, c.Months, c.Days, c.Micros)
		date, _ = zone.Split(instant)
		return fitting(date, ok && fits)
	})
}
