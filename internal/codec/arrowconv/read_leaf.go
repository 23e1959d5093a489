package arrowconv

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func readText(v *vector.Vector, w window) error {
	if id := w.DataType().ID(); id == arrow.STRING_VIEW || id == arrow.BINARY_VIEW {
		readViews(v, w)
		return nil
	}
	offsets, err := readOffsets(w)
	if err != nil {
		return err
	}
	text := w.bytes(len(w.Buffers()) - 1)[offsets[0]:offsets[w.n]]
	if len(text) > math.MaxInt32 {
		return errTooLarge.New()
	}
	views := make([]vector.View, w.n)
	for i := range views {
		start, end := offsets[i]-offsets[0], offsets[i+1]-offsets[0]
		views[i] = vector.MakeView(text[start:end], 0, int(start))
	}
	v.Data, v.Buffers = vector.AsBytes(views), [][]byte{text}
	return nil
}

// readViews makes each view again, so that its bounds, prefix and padding are right.
func readViews(v *vector.Vector, w window) {
	for i := 2; i < len(w.Buffers()); i++ {
		v.Buffers = append(v.Buffers, w.bytes(i))
	}
	from := values[vector.View](w, 1, 0)
	views := make([]vector.View, w.n)
	for i := range from {
		if view := &from[i]; !v.IsNull(i) {
			views[i] = vector.MakeView(view.Bytes(v.Buffers), int(view.Buffer), int(view.Offset))
		}
	}
	v.Data = vector.AsBytes(views)
}

func readFixed(v *vector.Vector, w window) error {
	switch t := w.DataType().(type) {
	case *arrow.BooleanType:
		packed := w.bits(1)
		bools := make([]bool, w.n)
		for i := range bools {
			bools[i] = w.bit(packed, i)
		}
		v.Data = vector.AsBytes(bools)
	case *arrow.Decimal128Type:
		return readDecimals(v, values[types.Int128](w, 1, 0))
	case *arrow.TimestampType:
		return rescale(v, values[int64](w, 1, 0), t.Unit, arrow.Microsecond)
	case *arrow.DurationType:
		return rescale(v, values[int64](w, 1, 0), t.Unit, arrow.Microsecond)
	case *arrow.Time64Type:
		return rescale(v, values[int64](w, 1, 0), t.Unit, arrow.Nanosecond)
	case *arrow.Time32Type:
		return rescale(v, convert[int64](values[int32](w, 1, 0)), t.Unit, arrow.Nanosecond)
	case *arrow.Date64Type:
		const millisPerDay = 24 * 60 * 60 * 1000
		v.Data = vector.AsBytes(convert[int32](divide(values[int64](w, 1, 0), millisPerDay)))
	case *arrow.MonthDayNanoIntervalType:
		from := values[arrow.MonthDayNanoInterval](w, 1, 0)
		intervals := make([]types.Calendar, w.n)
		for i, x := range from {
			intervals[i] = types.Calendar{Months: x.Months, Days: x.Days, Micros: x.Nanoseconds / 1000}
		}
		v.Data = vector.AsBytes(intervals)
	default:
		v.Data = w.bytes(1)[w.at*v.Width() : (w.at+w.n)*v.Width()]
	}
	return nil
}

func readDecimals(v *vector.Vector, wide []types.Int128) error {
	limit := types.Widen(1)
	for range v.Type.Precision {
		carry, lo := bits.Mul64(limit.Lo, 10)
		limit = types.Int128{Lo: lo, Hi: limit.Hi*10 + int64(carry)}
	}
	lowest := types.Int128{Lo: -limit.Lo, Hi: ^limit.Hi} // a power of ten has a low word
	narrow := make([]int64, len(wide))
	for i, x := range wide {
		if v.IsNull(i) {
			continue
		}
		if x.Compare(limit) >= 0 || x.Compare(lowest) <= 0 {
			return invalid("a value has too many digits for %s", v.Type.SQL())
		}
		var fits bool
		narrow[i], fits = x.Narrow()
		v.Wide = v.Wide || !fits
	}
	if v.Data = vector.AsBytes(narrow); v.Wide {
		v.Data = vector.AsBytes(wide)
	}
	return nil
}

func rescale(v *vector.Vector, from []int64, unit, to arrow.TimeUnit) error {
	switch {
	case unit == to:
		v.Data = vector.AsBytes(from)
	case unit.Multiplier() < to.Multiplier():
		v.Data = vector.AsBytes(divide(from, int64(to.Multiplier()/unit.Multiplier())))
	default:
		factor := int64(unit.Multiplier() / to.Multiplier())
		out := make([]int64, len(from))
		for i, x := range from {
			if out[i] = x * factor; out[i]/factor != x && !v.IsNull(i) {
				return datetime.ErrOverflow.New("operation", fmt.Sprintf("read %d%s as %s", x, unit, v.Type.SQL()))
			}
		}
		v.Data = vector.AsBytes(out)
	}
	return nil
}

// divide rounds down, so that an instant before 1970 stays in its day or microsecond.
func divide(from []int64, by int64) []int64 {
	out := make([]int64, len(from))
	for i, x := range from {
		out[i] = x/by + (x%by)>>63
	}
	return out
}
