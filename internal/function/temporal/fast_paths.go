package temporal

import (
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// dayTable remembers a function of dates, because a table's rows share few days.
type dayTable struct {
	compute func(date int32) int32
	entries []dayEntry // by a date's low bits
	seen    int        // dates, until there were enough to pay for the entries
}

type dayEntry struct{ date, value int32 }

const tableDays = 1 << 15 // 89 years

// apply computes each of dates into dst, which may be dates itself.
func (t *dayTable) apply(dst, dates []int32) {
	dst = dst[:len(dates)]
	if t.entries == nil {
		if t.seen += len(dates); t.seen < tableDays {
			for i, date := range dates {
				dst[i] = t.compute(date)
			}
			return
		}
		// Elsewhere, the date 0 marks an entry as empty.
		t.entries = make([]dayEntry, tableDays)
		t.entries[0].value = t.compute(0)
	}
	entries := (*[tableDays]dayEntry)(t.entries)
	for i, date := range dates {
		entry := &entries[date&(tableDays-1)]
		if entry.date != date {
			*entry = dayEntry{date, t.compute(date)}
		}
		dst[i] = entry.value
	}
}

// byDay adapts a function of one date that cannot fail.
func byDay(compute func(date int32) int32) implementation {
	return function.PerCall(func(*plan.Call) (implementation, error) {
		return function.EveryValue((&dayTable{compute: compute}).apply), nil
	})
}

// truncatingInUTC is the fast path of date_trunc to a unit that is known.
func truncatingInUTC(u unit) func(out *vector.Vector, in *vector.Batch) bool {
	table := dayTable{compute: func(date int32) int32 { return truncateDate(date, u) }}
	var dates []int32
	return func(out *vector.Vector, in *vector.Batch) bool {
		if in.Columns[1].Shape != vector.Flat {
			return false
		}
		instants, dst := vector.Values[int64](in.Columns[1])[:in.Len], vector.Values[int64](out)
		if u.micros > 0 {
			for i, instant := range instants {
				dst[i] = instant - datetime.FloorMod(instant, u.micros)
			}
		} else {
			dates = append(dates[:0], make([]int32, in.Len)...)
			datetime.UTC.Dates(dates, instants)
			table.apply(dates, dates)
			for i, date := range dates {
				dst[i] = int64(date) * datetime.MicrosPerDay
			}
		}
		return farFromOverflow(instants)
	}
}

// shiftingInUTC is the fast path of a timestamp plus a day-time interval.
func shiftingInUTC(out *vector.Vector, in *vector.Batch) bool {
	var reader function.Reader[int64]
	instants, micros, dst := reader.Read(in.Columns[0]), reader.Read(in.Columns[1]), vector.Values[int64](out)
	for i := range dst {
		dst[i] = instants.At(i) + micros.At(i)
	}
	return farFromOverflow(instants.Values) && farFromOverflow(micros.Values)
}

func farFromOverflow(micros []int64) bool {
	var sizes int64
	for _, x := range micros {
		sizes |= x ^ x>>63
	}
	return sizes>>61 == 0
}

// printingByDay prints timestamps with a pattern that shows only their date.
func printingByDay(byRow implementation, pattern *datetime.Pattern, zone *datetime.Zone) implementation {
	texts := function.DayTexts{Print: func(dst []byte, date int32) []byte {
		return pattern.Append(dst, int64(date)*datetime.MicrosPerDay, datetime.UTC)
	}}
	var dates []int32
	return implementation{New: func(call *plan.Call) (function.Kernel, error) {
		careful, err := byRow.New(call)
		return func(out *vector.Vector, in *vector.Batch) error {
			if source := in.Columns[0]; source.Shape == vector.Flat {
				instants := vector.Values[int64](source)[:in.Len]
				dates = append(dates[:0], make([]int32, in.Len)...)
				if zone.Dates(dates, instants); farFromOverflow(instants) && texts.Encode(out, call.Result, dates, source) {
					return nil
				}
			}
			return careful(out, in)
		}, err
	}}
}

// countingInUTC is the fast path of timestampdiff in a unit of so many microseconds.
func countingInUTC(micros int64) func(out *vector.Vector, in *vector.Batch) bool {
	return func(out *vector.Vector, in *vector.Batch) bool {
		var reader function.Reader[int64]
		starts, ends, dst := reader.Read(in.Columns[1]), reader.Read(in.Columns[2]), vector.Values[int64](out)
		for i := range dst {
			dst[i] = (ends.At(i) - starts.At(i)) / micros
		}
		return farFromOverflow(starts.Values) && farFromOverflow(ends.Values)
	}
}
