package temporal

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// unit is a length of time; one of its fields is set.
type unit struct{ months, days, micros int64 }

var units = map[string]unit{
	"YEAR": {months: 12}, "QUARTER": {months: 3}, "MONTH": {months: 1}, "WEEK": {days: 7}, "DAY": {days: 1},
	"HOUR": {micros: datetime.MicrosPerHour}, "MINUTE": {micros: datetime.MicrosPerMinute},
	"SECOND": {micros: datetime.MicrosPerSecond}, "MILLISECOND": {micros: datetime.MicrosPerMilli}, "MICROSECOND": {micros: 1},
}

var (
	errDatetimeUnit = invalidUnit("DATETIME_UNIT", "YEAR, QUARTER, MONTH, WEEK, DAY, ")
	errTimeUnit     = invalidUnit("TIME_UNIT", "")
)

func invalidUnit(subclass, longUnits string) sqlerr.Condition {
	return sqlerr.Define("INVALID_PARAMETER_VALUE."+subclass, "22023", sqlerr.IllegalArgument,
		"The <parameter> of <functionName> is one of "+longUnits+
			"HOUR, MINUTE, SECOND, MILLISECOND and MICROSECOND, not <invalidValue>.")
}

// unitsOf returns the reader of a call's units: all of them, or just those within a day.
func unitsOf(call *plan.Call, withinDay bool) func(string) (unit, error) {
	return remembered(func(name string) (unit, error) {
		u, condition := units[strings.ToUpper(name)], errDatetimeUnit
		if call.Name == "timestampadd" && strings.EqualFold(name, "DAYOFYEAR") {
			u.days = 1
		}
		if withinDay {
			u, condition = unit{micros: u.micros}, errTimeUnit
		}
		if u == (unit{}) {
			return u, condition.New("functionName", types.Quote(call.Name), "parameter", "`unit`", "invalidValue", "'"+name+"'")
		}
		return u, nil
	})
}

// truncationUnit reads the unit of trunc or date_trunc.
func truncationUnit(name string) (unit, error) {
	switch name = strings.ToUpper(name); name {
	case "YYYY", "YY":
		name = "YEAR"
	case "MON", "MM":
		name = "MONTH"
	case "DD":
		name = "DAY"
	}
	if u, ok := units[name]; ok {
		return u, nil
	}
	return unit{}, function.ErrNull
}

func truncateDate(date int32, u unit) int32 {
	switch {
	case u.days == 7:
		return date - datetime.Weekday(date)
	case u.months == 0:
		return date
	}
	year, month, day := datetime.Civil(date)
	if u.months == 1 {
		return date - int32(day-1)
	}
	return int32(datetime.Days(year, month-(month-1)%int(u.months), 1))
}

func truncateInstant(instant int64, u unit, zone *datetime.Zone) (int64, bool) {
	if u.micros > 0 && u.micros <= datetime.MicrosPerSecond {
		return datetime.Add(instant, -datetime.FloorMod(instant, u.micros))
	}
	date, clock := zone.Split(instant)
	switch {
	case u.micros > 0:
		return zone.JoinPreferring(int64(date), clock-clock%u.micros, zone.Offset(instant))
	case u.days == 1:
		return zone.JoinPreferring(int64(date), 0, zone.Offset(instant))
	}
	return zone.StartOfDay(truncateDate(date, u))
}

// addUnits moves an instant. Hours and less are elapsed time; longer units pass on the wall clock.
func addUnits(instant, count int64, u unit, zone *datetime.Zone) (int64, bool) {
	if u.micros > 0 {
		return datetime.MulAdd(count, u.micros, instant)
	}
	months, monthsFit := datetime.Narrow(count * u.months)
	days, daysFit := datetime.Narrow(count * u.days)
	instant, ok := zone.Add(instant, months, days, 0)
	return instant, ok && monthsFit && daysFit && count == int64(int32(count))
}

// unitsBetween counts the whole units on the wall clock between two instants.
func unitsBetween(start, end int64, u unit, zone *datetime.Zone) (int64, bool) {
	startDate, startClock := zone.Split(start)
	endDate, endClock := zone.Split(end)
	clock := endClock - startClock
	if endDate > startDate && clock < 0 {
		endDate, clock = endDate-1, clock+datetime.MicrosPerDay
	} else if endDate < startDate && clock > 0 {
		endDate, clock = endDate+1, clock-datetime.MicrosPerDay
	}
	switch days := int64(endDate - startDate); {
	case u.micros > 0:
		return datetime.MulAdd(days, datetime.MicrosPerDay/u.micros, clock/u.micros)
	case u.days > 0:
		return days / u.days, true
	}
	return wholeMonths(startDate, endDate) / u.months, true
}

func wholeMonths(start, end int32) int64 {
	position := func(date int32) int64 {
		year, month, day := datetime.Civil(date)
		return int64((year*12+month)*32 + day)
	}
	return (position(end) - position(start)) / 32
}
