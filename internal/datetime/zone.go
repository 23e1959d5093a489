package datetime

import (
	"math"
	"time"
)

// Zone converts between instants and local timestamps as java.time does. It is
// immutable.
type Zone struct {
	location *time.Location
	region   bool // it is named in the zone database
	family   *zoneFamily
	fixed    int64 // the offset in microseconds, if there are no periods
	periods  []period
	// index gives, for each stretch of 1<<indexShift seconds from the first
	// period's end, the period in which it starts.
	index []uint16
}

// period is a time with one offset. Both fields are in seconds.
type period struct{ end, offset int64 }

const (
	indexShift = 23
	// The table of periods ends in the year 2500. By 2100 every zone follows
	// yearly rules, so its last era stands for all later ones.
	tableEnd      = 16_725_225_600
	secondsPerEra = daysPerEra * SecondsPerDay
)

// UTC is the zone in which instants and local timestamps agree.
var UTC = &Zone{location: time.UTC, family: &zoneFamilies[len(zoneFamilies)-1]}

func fixedZone(id string, seconds int) *Zone {
	return &Zone{location: time.FixedZone(id, seconds), fixed: int64(seconds) * MicrosPerSecond}
}

func newZone(location *time.Location) *Zone {
	z := &Zone{location: location, region: true, family: familyOf(location)}
	for at := int64(-secondsPerEra); at < math.MaxInt64; {
		t := time.Unix(at, 0).In(location)
		_, offset := t.Zone()
		if _, end := t.ZoneBounds(); end.IsZero() || at > tableEnd {
			at = math.MaxInt64
		} else if end.Unix() > at {
			at = end.Unix()
		} else {
			at += SecondsPerDay // ZoneBounds ends a leap year a day early
		}
		if n := len(z.periods); n > 0 && z.periods[n-1].offset == int64(offset) {
			z.periods[n-1].end = at
		} else {
			z.periods = append(z.periods, period{at, int64(offset)})
		}
	}
	if len(z.periods) == 1 {
		z.fixed, z.periods = z.periods[0].offset*MicrosPerSecond, nil
		return z
	}
	for at, i := z.periods[0].end, 0; at < tableEnd; at += 1 << indexShift {
		for z.periods[i].end <= at {
			i++
		}
		z.index = append(z.index, uint16(i))
	}
	return z
}

// Location returns the zone for the standard library; its name is Java's id.
func (z *Zone) Location() *time.Location { return z.location }

// find returns the period that holds a second, and that second's stand-in
// within the table.
func (z *Zone) find(second int64) (int, int64) {
	if second < z.periods[0].end {
		return 0, second
	}
	if limit := int64(tableEnd - 7*SecondsPerDay); second >= limit {
		second -= ((second-limit)/secondsPerEra + 1) * secondsPerEra
	}
	i := int(z.index[(second-z.periods[0].end)>>indexShift])
	for z.periods[i].end <= second {
		i++
	}
	return i, second
}

// IsFixed reports whether the zone has always had one offset.
func (z *Zone) IsFixed() bool { return z.periods == nil }

// IsUTC reports whether the zone's local timestamps are their instants.
func (z *Zone) IsUTC() bool { return z.periods == nil && z.fixed == 0 }

// Offset returns the microseconds by which the wall clock is ahead at an instant.
func (z *Zone) Offset(instant int64) int64 {
	if z.periods == nil {
		return z.fixed
	}
	i, _ := z.find(FloorDiv(instant, MicrosPerSecond))
	return z.periods[i].offset * MicrosPerSecond
}

// Local returns an instant as a local timestamp, and whether that fits.
func (z *Zone) Local(instant int64) (int64, bool) { return Add(instant, z.Offset(instant)) }

// Split returns the local date of an instant, and the microseconds on its clock.
func (z *Zone) Split(instant int64) (days int32, micros int64) {
	days, micros = Split(instant)
	if z.IsUTC() {
		return days, micros
	}
	carry, micros := Split(micros + z.Offset(instant))
	return days + carry, micros
}

// Dates stores the local date of each instant.
func (z *Zone) Dates(dst []int32, instants []int64) {
	if dst = dst[:len(instants)]; z.IsUTC() {
		for i, instant := range instants {
			dst[i], _ = Split(instant)
		}
		return
	}
	for i, instant := range instants {
		dst[i], _ = z.Split(instant)
	}
}

// Join returns the instant of a local date and time, and whether it fits. A time
// that occurs twice is the earlier; one that is skipped moves on by the gap.
func (z *Zone) Join(days, micros int64) (int64, bool) {
	return z.JoinPreferring(days, micros, math.MinInt64)
}

// JoinPreferring is [Zone.Join] that keeps the given offset if the time can have it.
func (z *Zone) JoinPreferring(days, micros, offset int64) (int64, bool) {
	if z.periods == nil {
		return Join(days, micros-z.fixed)
	}
	// No offset reaches a day, so the search starts a day early.
	i, second := z.find((days-1)*SecondsPerDay + FloorDiv(micros, MicrosPerSecond))
	second += SecondsPerDay
	for second-z.periods[i].offset >= z.periods[i].end {
		if second-z.periods[i+1].offset < z.periods[i].end {
			return Join(days, micros-z.periods[i].offset*MicrosPerSecond)
		}
		i++
	}
	if next := i + 1; next < len(z.periods) && z.periods[next].offset*MicrosPerSecond == offset &&
		second-z.periods[next].offset >= z.periods[i].end {
		i = next
	}
	return Join(days, micros-z.periods[i].offset*MicrosPerSecond)
}

// Instant is [Zone.Join] for a local timestamp.
func (z *Zone) Instant(local int64) (int64, bool) {
	days, micros := Split(local)
	return z.Join(int64(days), micros)
}

// StartOfDay returns the first instant of a date, and whether it fits.
func (z *Zone) StartOfDay(days int32) (int64, bool) { return z.Join(int64(days), 0) }

// Add moves an instant by months and then days on the wall clock, and then by
// microseconds of elapsed time. It reports whether the result fits.
func (z *Zone) Add(instant int64, months, days int32, micros int64) (int64, bool) {
	ok := true
	if months != 0 {
		date, clock := z.Split(instant)
		if date, ok = AddMonths(date, months); ok {
			instant, ok = z.JoinPreferring(int64(date), clock, z.Offset(instant))
		}
	}
	if days != 0 && ok {
		date, clock := z.Split(instant)
		instant, ok = z.JoinPreferring(int64(date)+int64(days), clock, z.Offset(instant))
	}
	instant, fits := Add(instant, micros)
	return instant, ok && fits
}
