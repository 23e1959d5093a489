package cast

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// fromInteger is [conversion.checkedInteger] for an input that is stored as one too.
func (c conversion) fromInteger(convert func(int64) (int64, bool)) step {
	byRow := c.checkedInteger(overflow, func(in *vector.Vector, i int) (int64, bool) { return convert(integerAt(in, i)) })
	switch {
	case c.to.Layout() != types.LayoutInt64:
	case c.from.Layout() == types.LayoutInt64:
		return everyInteger[int64](c, convert, byRow)
	case c.from.Layout() == types.LayoutInt32:
		return everyInteger[int32](c, convert, byRow)
	}
	return byRow
}

// everyInteger converts a whole batch, nulls too, and falls back if a value fails.
func everyInteger[A integer](c conversion, convert func(int64) (int64, bool), byRow step) step {
	return func(out, in *vector.Vector) error {
		dst := start[int64](c, out, in)
		for i, x := range vector.Values[A](in)[:in.Len] {
			var ok bool
			if dst[i], ok = convert(int64(x)); !ok {
				return byRow(out, in)
			}
		}
		return nil
	}
}

func (c conversion) toTemporal() step {
	switch from, to := c.from, c.to; {
	case from.Kind == types.KindTime:
		return c.fromInteger(func(x int64) (int64, bool) { return datetime.TruncateTime(x, to.Precision), true })
	case from.IsANSIInterval():
		unit := datetime.FieldSize(to.End)
		return c.fromInteger(func(x int64) (int64, bool) { return x - x%unit, true })
	case to.IsANSIInterval():
		unit := types.Widen(datetime.FieldSize(to.End))
		return c.checkedInteger(overflow, func(in *vector.Vector, i int) (int64, bool) {
			product, ok := decimal.Product(exactAt(in, i), from.Scale, unit, 0, 0)
			x, fits := product.Narrow()
			return x, ok && fits
		})
	case !from.IsDated():
		return c.numberToTimestamp()
	case to.Kind == types.KindDate:
		zone := Zone(from, c.settings)
		return func(out, in *vector.Vector) error {
			zone.Dates(start[int32](c, out, in), vector.Values[int64](in)[:in.Len])
			return nil
		}
	case from.Kind == types.KindDate:
		zone := Zone(to, c.settings)
		return c.fromInteger(func(days int64) (int64, bool) { return zone.StartOfDay(int32(days)) })
	case Zone(from, c.settings).IsUTC() && Zone(to, c.settings).IsUTC():
		return c.alias
	case to.Kind == types.KindTimestamp:
		return c.fromInteger(Zone(to, c.settings).Instant)
	}
	return c.fromInteger(Zone(c.from, c.settings).Local)
}

func (c conversion) numberToTimestamp() step {
	switch {
	case c.from.Kind == types.KindBoolean:
		return c.fromInteger(func(x int64) (int64, bool) { return x, true })
	case c.from.IsIntegral():
		return c.fromInteger(func(seconds int64) (int64, bool) {
			if micros, ok := datetime.MulAdd(seconds, datetime.MicrosPerSecond, 0); ok {
				return micros, true
			}
			return math.MaxInt64 ^ seconds>>63, true
		})
	case c.from.Kind == types.KindDecimal:
		// Spark keeps the low 64 bits, in every mode.
		places := min(c.from.Scale, 6)
		return checked(c, nil, func(in *vector.Vector, i int) (int64, bool) {
			x, _ := decimal.Round(in.Decimal(i), c.from.Scale, places, decimal.Down)
			return int64(x.Lo * decimal.Pow10(6-places).Lo), true
		})
	}
	return checked(c, badSeconds, func(in *vector.Vector, i int) (int64, bool) {
		x := floatAt(in, i)
		micros, ok := Truncate(x*datetime.MicrosPerSecond, math.MaxInt64)
		return micros, ok || c.mode == plan.Legacy && !math.IsNaN(x) && !math.IsInf(x, 0)
	})
}

func badSeconds(c conversion, value types.Value) error {
	x := floatAt(vector.Of(c.from, value), 0)
	if c.from = types.Double; math.IsNaN(x) || math.IsInf(x, 0) {
		return malformed(c, x)
	}
	c.to = types.Long
	return overflow(c, x*datetime.MicrosPerSecond)
}
