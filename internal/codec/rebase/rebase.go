// Package rebase moves old dates between the Gregorian calendar and the hybrid one
// that Spark 2 and Hive wrote. Its functions stop with [codec.Stop].
package rebase

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Mode says which calendar a file's old dates are in.
type Mode uint8

// The modes.
const (
	Corrected Mode = iota // the Gregorian, extended backwards
	Legacy                // the hybrid one
	Exception             // unknown
)

// The metadata by which Spark says which calendar it wrote.
const (
	VersionKey = "org.apache.spark.version"
	ZoneKey    = "org.apache.spark.timeZone"
	LegacyKey  = "org.apache.spark.legacyDateTime"

	// Version tells Spark that the dates are Gregorian, whatever its settings.
	Version = "4.1.0"
)

// The refusals of [Exception].
var (
	ErrRead = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "42K0B", sqlerr.Upgrade,
		"<format> holds a date before 1582-10-15 or a timestamp before 1900, whose calendar is unknown. Set the option <option> to LEGACY or CORRECTED.")
	ErrWrite = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME", "42K0B", sqlerr.Upgrade,
		"Readers of <format> disagree on dates before 1582-10-15 and timestamps before 1900. Set <config> to LEGACY for Spark 2 and Hive, or else to CORRECTED.")
)

// Calendar is a file's mode for one kind of value.
type Calendar struct {
	Mode           Mode
	format, option string
	zone           *datetime.Zone // whose wall clock a rebased timestamp keeps
}

// New returns the calendar that an option of a format names.
func New(format, option string, options codec.Options, settings *conf.Settings) Calendar {
	text := options.Get(option, "CORRECTED")
	mode := slices.Index([]string{Corrected: "CORRECTED", Legacy: "LEGACY", Exception: "EXCEPTION"}, strings.ToUpper(text))
	if mode < 0 {
		codec.Stop(codec.ErrOption.New("option", option, "value", text, "expected", "CORRECTED, LEGACY or EXCEPTION"))
	}
	return Calendar{Mode(mode), format, option, datetime.ZoneOf(settings.TimeZone).ByHybridID()}
}

var machineZone = sync.OnceValue(conf.MachineTimeZone)

// OfFile believes the Spark that wrote a file, if one did.
func (c Calendar) OfFile(metadata map[string]string, correctedSince, legacyKey string) Calendar {
	version, bySpark := metadata[VersionKey]
	_, marked := metadata[legacyKey]
	switch {
	case !bySpark:
	case marked || version < correctedSince:
		c.Mode = Legacy
	default:
		c.Mode = Corrected
	}
	if c.Mode == Legacy { // as in Spark, a file that names no zone has the machine's, not the session's
		if zone, err := datetime.NamedZone(cmp.Or(metadata[ZoneKey], machineZone())); err == nil {
			c.zone = zone.ByHybridID()
		}
	}
	return c
}

// ReadDay returns the Gregorian day with the same year, month and day as the file's.
func (c *Calendar) ReadDay(day int32) int32 {
	if day >= datetime.FirstGregorianDay || c.Mode == Corrected {
		return day
	}
	c.refuseUnknown(ErrRead, "option")
	return datetime.FromHybridDay(day)
}

// WriteDay is the inverse of [Calendar.ReadDay].
func (c *Calendar) WriteDay(day int32) int32 {
	if day >= datetime.FirstGregorianDay || c.Mode == Corrected {
		return day
	}
	c.refuseUnknown(ErrWrite, "config")
	return datetime.ToHybridDay(day)
}

// ReadInstant is [Calendar.ReadDay] for microseconds.
func (c *Calendar) ReadInstant(micros int64) int64 {
	if micros >= datetime.FirstAgreedInstant || c.Mode == Corrected {
		return micros
	}
	c.refuseUnknown(ErrRead, "option")
	return inRange(c.zone.FromHybrid(micros))
}

// WriteInstant is the inverse of [Calendar.ReadInstant].
func (c *Calendar) WriteInstant(micros int64) int64 {
	if micros >= datetime.FirstAgreedInstant || c.Mode == Corrected {
		return micros
	}
	c.refuseUnknown(ErrWrite, "config")
	return inRange(c.zone.ToHybrid(micros))
}

func (c *Calendar) refuseUnknown(condition sqlerr.Condition, parameter string) {
	if c.Mode == Exception {
		codec.Stop(condition.New("format", c.format, parameter, `"`+c.option+`"`))
	}
}

func inRange(micros int64, fits bool) int64 {
	if !fits {
		codec.Fail("a timestamp is out of the legacy calendar's range")
	}
	return micros
}
