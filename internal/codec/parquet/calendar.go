package parquet

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	legacyInt96Key = "org.apache.spark.legacyINT96"

	julianDayOfEpoch = 2440588
)

// calendar rebases whole vectors.
type calendar struct{ rebase.Calendar }

func (f *Format) calendar(option string) calendar {
	return calendar{rebase.New("Parquet", option, f.options, f.settings)}
}

func (f *footer) datetimeCalendar() calendar {
	return calendar{f.format.datetimes.OfFile(f.metadata, "3.0.0", rebase.LegacyKey)}
}

func (f *footer) int96Calendar() calendar {
	return calendar{f.format.int96s.OfFile(f.metadata, "3.1.0", legacyInt96Key)}
}

// rebased returns convert, with its timestamps moved to the Gregorian calendar.
func (c calendar) rebased(convert conversion) conversion {
	if c.Mode == rebase.Corrected {
		return convert
	}
	return adjusted(convert, datetime.FirstAgreedInstant, func(micros int64) (int64, bool) { return c.ReadInstant(micros), true })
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
	if out.Reset(v.Type, v.Len); v.Type.Kind == types.KindDate {
		for i, day := range stored[int32](v) {
			stored[int32](out)[i] = c.WriteDay(day)
		}
		return
	}
	for i, micros := range stored[int64](v) {
		stored[int64](out)[i] = c.WriteInstant(micros)
	}
}
