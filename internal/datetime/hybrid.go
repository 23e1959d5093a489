package datetime

import "strings"

// The hybrid calendar is Java's old one, which Hive and Spark 2 stored: Julian
// before October 1582, and with no history of zones before 1900.
const (
	FirstGregorianDay  = -141427           // 1582-10-15
	FirstAgreedInstant = -2208988800000000 // 1900-01-01
)

// Julian years are counted from a 1 March, so that a leap day ends its four years.
const julianMarchOfYear0 = -719470

// ToHybridDay is the inverse of [FromHybridDay]. The ten days that the hybrid
// calendar skips become 15 October 1582.
func ToHybridDay(day int32) int32 {
	if day >= FirstGregorianDay {
		return day
	}
	year, month, _ := Civil(day)
	if month < 3 {
		year--
	}
	march := julianMarchOfYear0 + 365*int64(year) + FloorDiv(int64(year), 4)
	return int32(min(march+int64(day)-Days(year, 3, 1), FirstGregorianDay))
}

// FromHybridDay returns the day with the same year, month and day as a hybrid one.
func FromHybridDay(day int32) int32 {
	if day >= FirstGregorianDay {
		return day
	}
	const cycle = 4*365 + 1
	days := int64(day) - julianMarchOfYear0
	inCycle := FloorMod(days, cycle)
	yearInCycle := min(inCycle/365, 3)
	return int32(Days(int(FloorDiv(days, cycle)*4+yearInCycle), 3, 1) + inCycle - 365*yearInCycle)
}

// HybridOffset is [Zone.Offset] in the hybrid calendar, which takes today's
// standard offset for all times before 1900.
func (z *Zone) HybridOffset(instant int64) int64 {
	if instant >= FirstAgreedInstant {
		return z.Offset(instant)
	}
	if z.periods == nil {
		return z.fixed
	}
	const year2037 = 2_114_380_800
	i, _ := z.find(year2037)
	return min(z.periods[i].offset, z.periods[min(i+1, len(z.periods)-1)].offset) * MicrosPerSecond
}

// ByHybridID returns the zone that Java's old classes take z's id for: they know
// an offset only after "GMT".
func (z *Zone) ByHybridID() *Zone {
	if z.region || strings.HasPrefix(z.location.String(), "GMT") {
		return z
	}
	return UTC
}

// ToHybrid is the inverse of [Zone.FromHybrid].
func (z *Zone) ToHybrid(instant int64) (int64, bool) {
	if instant >= FirstAgreedInstant {
		return instant, true
	}
	day, clock := z.Split(instant)
	hybrid, fits := Join(int64(ToHybridDay(day)), clock-z.HybridOffset(instant))
	if hybrid >= FirstAgreedInstant {
		return instant, true
	}
	return hybrid, fits
}

// FromHybrid returns the instant that has the same local date and time as a
// hybrid one, and whether it fits.
func (z *Zone) FromHybrid(instant int64) (int64, bool) {
	if instant >= FirstAgreedInstant {
		return instant, true
	}
	local, ok := Add(instant, z.HybridOffset(instant))
	days, micros := Split(local)
	instant, fits := z.JoinPreferring(int64(FromHybridDay(days)), micros, z.HybridOffset(instant))
	return instant, ok && fits
}
