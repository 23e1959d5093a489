package datetime

// The hybrid calendar is Java's old one, which Hive and Spark 2 stored: Julian
// before October 1582, and with no history of zones before 1900.
const (
	FirstGregorianDay  = -141427           // 1582-10-15
	FirstAgreedInstant = -2208988800000000 // 1900-01-01
)

// FromHybridDay returns the day with the same year, month and day as a hybrid one.
func FromHybridDay(day int32) int32 {
	if day >= FirstGregorianDay {
		return day
	}
	// Count from a 1 March, so that a leap day ends its four years.
	const julianMarchOfYear0, cycle = -719470, 4*365 + 1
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
	const january2100, july2100 = 4102444800 * MicrosPerSecond, 4118083200 * MicrosPerSecond
	return min(z.Offset(january2100), z.Offset(july2100))
}

// FromHybrid returns the instant that has the same local date and time as a
// hybrid one, and whether it fits.
func (z *Zone) FromHybrid(instant int64) (int64, bool) {
	if instant >= FirstAgreedInstant {
		return instant, true
	}
	local, ok := Add(instant, z.HybridOffset(instant))
	days, micros := Split(local)
	instant, fits := z.Join(int64(FromHybridDay(days)), micros)
	return instant, ok && fits
}
