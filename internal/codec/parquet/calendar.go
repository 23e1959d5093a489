package parquet

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// rebaseMode says which calendar a file's old dates are in.
type rebaseMode uint8

const (
	corrected rebaseMode = iota // the Gregorian, extended backwards
	legacy                      // the Julian before October 1582, as Spark 2 and Hive wrote
	exception                   // unknown
)

func rebaseOption(options codec.Options, name string) (rebaseMode, error) {
	text := options.Get(name, "CORRECTED")
	mode := slices.Index([]string{corrected: "CORRECTED", legacy: "LEGACY", exception: "EXCEPTION"}, strings.ToUpper(text))
	if mode < 0 {
		return 0, codec.ErrOption.New("option", name, "value", text, "expected", "CORRECTED, LEGACY or EXCEPTION")
	}
	return rebaseMode(mode), nil
}

const (
	datetimeOption  = "datetimeRebaseMode"
	int96Option     = "int96RebaseMode"
	sparkVersionKey = "org.apache.spark.version"

	firstGregorianDay = datetime.FirstGregorianDay
	firstAgreedMicros = datetime.FirstAgreedInstant
	julianDayOfEpoch  = 2440588
	microsPerDay      = 24 * 60 * 60 * 1_000_000
)

var errAncient = sqlerr.Define("INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "42K0B", sqlerr.Upgrade,
	"<format> holds a date before 1582-10-15 or a timestamp before 1900, whose calendar is unknown. Set the option <option> to LEGACY or CORRECTED.")

// calendar is a file's rebase mode for one kind of value, and the option that sets it.
type calendar struct {
	mode   rebaseMode
	option string
}

func (f *footer) datetimeCalendar() calendar {
	return calendar{f.rebaseMode("3.0.0", "org.apache.spark.legacyDateTime", f.format.datetimeMode), datetimeOption}
}

func (f *footer) int96Calendar() calendar {
	return calendar{f.rebaseMode("3.1.0", "org.apache.spark.legacyINT96", f.format.int96Mode), int96Option}
}

// rebaseMode believes the Spark that wrote the file, if one did.
func (f *footer) rebaseMode(correctedSince, legacyKey string, unknown rebaseMode) rebaseMode {
	version, bySpark := f.metadata[sparkVersionKey]
	_, marked := f.metadata[legacyKey]
	switch {
	case !bySpark:
		return unknown
	case marked || version < correctedSince:
		return legacy
	}
	return corrected
}

func (c calendar) refuseUnknown() {
	if c.mode == exception {
		stop(errAncient.New("format", "Parquet", "option", `"`+c.option+`"`))
	}
}

// day returns the Gregorian day with the same year, month and day as the file's.
func (c calendar) day(day int32) int32 {
	if day >= firstGregorianDay || c.mode == corrected {
		return day
	}
	c.refuseUnknown()
	return datetime.FromHybridDay(day)
}

// checked returns convert, refusing the timestamps that would need rebasing.
func (c calendar) checked(convert conversion) conversion {
	if c.mode == corrected {
		return convert
	}
	return func(out *vector.Vector, src *values) {
		convert(out, src)
		for _, micros := range vector.Values[int64](out) {
			if micros < firstAgreedMicros {
				c.refuseUnknown()
				stop(sqlerr.NotImplemented("Parquet timestamps before 1900 in the legacy calendar"))
			}
		}
	}
}
