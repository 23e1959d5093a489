// Package datetime holds Spark's rules for one date, time, timestamp or interval.
//
// Dates are days since 1970 in the proleptic Gregorian calendar, which has a
// year 0. An instant is microseconds since 1970 in UTC; a local timestamp is the
// same count read on a wall clock, and a [Zone] converts between the two.
package datetime

import "math/bits"

// The lengths of the units.
const (
	NanosPerMicro   = 1000
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	SecondsPerDay   = 24 * 60 * 60
	NanosPerSecond  = NanosPerMicro * MicrosPerSecond
	NanosPerDay     = NanosPerMicro * MicrosPerDay
)

// The calendar repeats every era of 400 years. Counting from a 1 March enough
// eras ago keeps the arithmetic unsigned, and puts each leap day last.
const (
	daysPerEra = 146097
	erasBefore = 2_500_000
	yearShift  = 400 * erasBefore
	dayShift   = daysPerEra*erasBefore + 719468
	januaryDay = 306 // days from 1 March to 1 January

	quartersPerYear = 4*365 + 1
)

// julianQuarters counts quarter days as if no century skipped its leap day, which
// makes every four years equally long. It stands at the end of the day.
func julianQuarters(days int32) uint64 {
	quarters := 4*uint64(int64(days)+dayShift) + 3
	centuries := quarters / daysPerEra
	return quarters + 4*(centuries-centuries/4)
}

// Year returns a date's year, without a branch.
func Year(days int32) int32 {
	return int32((julianQuarters(days)-4*januaryDay)/quartersPerYear) + 1 - yearShift
}

// Civil returns a date's year, month and day.
func Civil(days int32) (year, month, day int) {
	quarters := julianQuarters(days)
	y := quarters / quartersPerYear
	sinceMarch := uint32(quarters-y*quartersPerYear) / 4
	m := (5*sinceMarch + 2) / 153
	nextYear := (januaryDay - 1 - sinceMarch) >> 31
	return int(y) - yearShift + int(nextYear), int(m + 3 - 12*nextYear), int(sinceMarch - (153*m+2)/5 + 1)
}

// Days is the inverse of [Civil], for years of up to nine digits. A day past the
// month's end runs on into the next.
func Days(year, month, day int) int64 {
	early := uint64(month-3) >> 63 // January and February end the year before
	y, sinceMarch := uint64(year+yearShift)-early, uint64(month-3)+12*early
	centuries := y / 100
	return int64(365*y+y/4-centuries+centuries/4+(153*sinceMarch+2)/5) + int64(day) - 1 - dayShift
}

// Date is [Days] for fields that may name no date, or one out of range.
func Date(year, month, day int) (int32, bool) {
	if year < -MaxYear || year > MaxYear || month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month) {
		return 0, false
	}
	return Narrow(Days(year, month, day))
}

// MaxYear is the greatest year that a field may hold, though no date reaches it.
const MaxYear = 999_999_999

// DaysInMonth returns the length of a month.
func DaysInMonth(year, month int) int {
	// Two bits for each month hold its days beyond 28.
	days := 28 + 0b11_10_11_10_11_11_10_11_10_11_00_11_00>>(2*month&31)&3
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return days
}

// Weekday returns 0 for a Monday, up to 6 for a Sunday.
func Weekday(days int32) int32 { return int32(uint64(int64(days)+dayShift+2) % 7) }

// DayOfYear returns 1 for 1 January.
func DayOfYear(days int32) int32 { return int32(int64(days)-Days(int(Year(days)), 1, 1)) + 1 }

// ISOWeek returns the week of a date, and the year that holds that week's Thursday.
func ISOWeek(days int32) (year, week int32) {
	thursday := days - Weekday(days) + 3
	return Year(thursday), (DayOfYear(thursday) + 6) / 7
}

// AddMonths moves a date by months, stopping at the end of a shorter month.
func AddMonths(days, months int32) (int32, bool) {
	year, month, day := Civil(days)
	total := int64(year)*12 + int64(month-1) + int64(months)
	year, month = int(FloorDiv(total, 12)), int(FloorMod(total, 12))+1
	return Narrow(Days(year, month, min(day, DaysInMonth(year, month))))
}

// Split returns the date of a local timestamp, and the microseconds since midnight.
func Split(local int64) (days int32, micros int64) {
	whole := local / MicrosPerDay
	micros = local - whole*MicrosPerDay
	return int32(whole + micros>>63), micros + micros>>63&MicrosPerDay
}

// Join is the inverse of [Split]; it reports whether the result fits.
func Join(days, micros int64) (int64, bool) { return MulAdd(days, MicrosPerDay, micros) }

// Clock returns the fields of the microseconds since midnight.
func Clock(micros int64) (hour, minute, second, fraction int) {
	seconds := int(micros / MicrosPerSecond)
	return seconds / 3600, seconds / 60 % 60, seconds % 60, int(micros % MicrosPerSecond)
}

// ClockMicros is the inverse of [Clock] for fields that may name no time of day.
func ClockMicros(hour, minute, second, fraction int) (int64, bool) {
	return int64((hour*60+minute)*60+second)*MicrosPerSecond + int64(fraction),
		uint(hour) < 24 && uint(minute) < 60 && uint(second) < 60
}

// TruncateTime drops the digits of a TIME that lie beyond precision.
func TruncateTime(nanos int64, precision int) int64 { return nanos - nanos%powersOfTen[9-precision] }

var powersOfTen = [...]int64{1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(x, by int64) int64 { return x/by + x%by>>63 }

// FloorMod is the remainder of [FloorDiv].
func FloorMod(x, by int64) int64 { return x%by + x%by>>63&by }

// Narrow returns x as 32 bits, and whether it fits.
func Narrow(x int64) (int32, bool) { return int32(x), x == int64(int32(x)) }

// Add returns a + b, and whether it fits.
func Add(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// MulAdd returns a*b + c, and whether it fits; the product alone need not.
func MulAdd(a, b, c int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	lo, carry := bits.Add64(lo, uint64(c), 0)
	return int64(lo), int64(hi+carry)-a>>63&b-b>>63&a+c>>63 == int64(lo)>>63
}
