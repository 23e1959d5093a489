package datetime

import (
	"fmt"
	"math"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// A nanosecond timestamp is microseconds since 1970, and the nanoseconds within the next one.

// SplitNanos takes nanoseconds since 1970 apart.
func SplitNanos(nanos int64) (micros int64, within int16) {
	return FloorDiv(nanos, NanosPerMicro), int16(FloorMod(nanos, NanosPerMicro))
}

// JoinNanos is the inverse of [SplitNanos]. It fails outside the years 1677 to 2262.
func JoinNanos(micros int64, within int16) (nanos int64, fits bool) {
	const most = math.MaxInt64 / NanosPerMicro
	nanos = micros*NanosPerMicro + int64(within)
	return nanos, micros <= most && micros >= -most-1 && (nanos < 0) == (micros < 0)
}

// ErrOverflow is the condition of a date or a time that its type cannot hold.
var ErrOverflow = sqlerr.Define("DATETIME_OVERFLOW", "22008", sqlerr.Arithmetic, "Datetime operation overflow: <operation>.")

// NanosOverflow is the error of a format that needs what [JoinNanos] could not give.
func NanosOverflow(format string, micros int64, within int16) error {
	return ErrOverflow.New("operation", fmt.Sprintf(
		"write the timestamp %s to %s, whose nanoseconds reach from 1677-09-21 00:12:43.145224192 to 2262-04-11 23:47:16.854775807",
		AppendNanosTimestamp(nil, micros, within, UTC), format))
}

// AppendNanosTimestamp is [AppendTimestamp] with nanoseconds.
func AppendNanosTimestamp(dst []byte, instant int64, within int16, zone *Zone) []byte {
	days, micros := zone.Split(instant)
	return AppendTime(append(AppendDate(dst, days), ' '), micros*NanosPerMicro+int64(within))
}

// FractionDigits returns those after the point, in a timestamp that CAST can read.
func FractionDigits(text string) string {
	_, rest, _ := strings.Cut(text, ".")
	c := cursor{text: rest}
	return c.digits()
}

// NanosWithin returns the nanoseconds that [ParseTimestamp] drops from a text.
func NanosWithin(text string) int16 { return int16(fraction(FractionDigits(text), 9) % NanosPerMicro) }
