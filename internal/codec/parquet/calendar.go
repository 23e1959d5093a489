package parquet

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// rebaseMode says which calendar a file's old dates are in.
type rebaseMode uint8

const (
	corrected rebaseMode = iota // the Gregorian, extended backwards
	legacy                      // the hybrid one, as Spark 2 and Hive wrote
	exception                   // unknown
)

const (
	sparkVersionKey   = "org.apache.spark.version"
	sparkZoneKey      = "org.apache.spark.timeZone"
	legacyDatetimeKey = "org.apache.spark.legacyDateTime"
	legacyInt96Key    = "org.apache.spark.legacyINT96"

	julianDayOfEpoch = 2440588
)

var (
	errReadAncient = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "42K0B", sqlerr.Upgrade,
		"<format> holds a date before 1582-10-15 or a timestamp before 1900, whose calendar is unknown. Set the option <option> to LEGACY or CORRECTED.")
	errWriteAncient = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME", "42K0B", sqlerr.Upgrade,
		"Readers of <format> disagree on dates before 1582-10-15 and timestamps before 1900. Set <config> to LEGACY for Spark 2 and Hive, or else to CORRECTED.")
)

// calendar is a file's rebase mode for one kind of value, and the option that sets it.
type calendar struct {
	mode   rebaseMode
	option string
	zone   *datetime.Zone // whose wall clock a rebased timestamp keeps
}

func (f *Format) calendar(option string) calendar {
	text := f.options.Get(option, "CORRECTED")
	mode := slices.Index([]string{corrected: "CORRECTED", legacy: "LEGACY", exception: "EXCEPTION"}, strings.ToUpper(text))
	if mode < 0 {
		stop(codec.ErrOption.New("option", option, "value", text, "expected", "CORRECTED, LEGACY or EXCEPTION"))
	}
	return calendar{rebaseMode(mode), option, datetime.ZoneOf(f.settings.TimeZone).ByHybridID()}
}

func (f *footer) datetimeCalendar() calendar {
	return f.calendar(f.format.datetimes, "3.0.0", legacyDatetimeKey)
}

func (f *footer) int96Calendar() calendar {
	return f.calendar(f.format.int96s, "3.1.0", legacyInt96Key)
}

var machineZone = sync.OnceValue(conf.MachineTimeZone)

// calendar believes the Spark that wrote the file, if one did.
func (f *footer) calendar(c calendar, correctedSince, legacyKey string) calendar {
	version, bySpark := f.metadata[sparkVersionKey]
	_, marked := f.metadata[legacyKey]
	switch {
	case !bySpark:
	case marked || version < correctedSince:
		c.mode = legacy
	default:
		c.mode = corrected
	}
	if c.mode == legacy { // as in Spark, a file that names no zone has the machine's, not the session's
		if zone, err := datetime.NamedZone(cmp.Or(f.metadata[sparkZoneKey], machineZone())); err == nil {
			c.zone = zone.ByHybridID()
		}
	}
	return c
}

func (c calendar) refuseUnknown() {
	if c.mode == exception {
		stop(errReadAncient.New("format", "Parquet", "option", `"`+c.option+`"`))
	}
}

// day returns the Gregorian day with the same year, month and day as the file's.
func (c calendar) day(day int32) int32 {
	if day >= datetime.FirstGregorianDay || c.mode == corrected {
		return day
	}
	c.refuseUnknown()
	return datetime.FromHybridDay(day)
}

// rebased returns convert, with its timestamps moved to the Gregorian calendar.
func (c calendar) rebased(convert conversion) conversion {
	if c.mode == corrected {
		return convert
	}
	return adjusted(convert, datetime.FirstAgreedInstant, func(micros int64) (int64, bool) {
		c.refuseUnknown()
		return c.zone.FromHybrid(micros)
	})
}

// adjusted returns convert, with each of its timestamps that is before limit changed.
func adjusted(convert conversion, limit int64, change func(int64) (int64, bool)) conversion {
	return func(out *vector.Vector, src *values) {
		convert(out, src)
		from := stored[int64](out)
		if len(from) == 0 || slices.Min(from) >= limit {
			return
		}
		out.Reset(out.Type, len(from)) // from may be a page's
		to := stored[int64](out)
		for i, micros := range from {
			fits := true
			if to[i] = micros; micros < limit {
				to[i], fits = change(micros)
			}
			if !fits {
				fail("the timestamp %d is out of range", micros)
			}
		}
	}
}

// store makes out the dates or timestamps of the flat vector v, in the file's calendar.
func (c calendar) store(out, v *vector.Vector) {
	ancient := false
	if out.Reset(v.Type, v.Len); v.Type.Kind == types.KindDate {
		for i, day := range stored[int32](v) {
			ancient, stored[int32](out)[i] = ancient || day < datetime.FirstGregorianDay, datetime.ToHybridDay(day)
		}
	} else {
		for i, micros := range stored[int64](v) {
			hybrid, fits := c.zone.ToHybrid(micros)
			if ancient, stored[int64](out)[i] = ancient || micros < datetime.FirstAgreedInstant, hybrid; !fits {
				fail("the timestamp %d is out of the legacy calendar's range", micros)
			}
		}
	}
	if ancient && c.mode == exception {
		stop(errWriteAncient.New("format", "Parquet", "config", `"`+c.option+`"`))
	}
}
