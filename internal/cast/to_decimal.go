package cast

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javachar"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (c conversion) toDecimal() step {
	if c.from.IsFloating() {
		return c.floatToDecimal()
	}
	byRow := c.exactToDecimal()
	shift := c.to.Scale - c.from.Scale
	if c.from.Kind == types.KindDecimal && shift < 0 && -shift <= decimal.MaxNarrowDigits {
		return func(out, in *vector.Vector) error {
			if !in.Wide && decimal.RoundNarrow(start[int64](c, out, in), vector.Values[int64](in)[:in.Len], -shift, c.to.Precision, decimal.HalfUp) {
				return nil
			}
			return byRow(out, in)
		}
	}
	if shift < 0 || shift > decimal.MaxNarrowDigits {
		return byRow
	}
	switch c.from.Kind {
	case types.KindByte:
		return scaleUp[int8](c, shift, byRow)
	case types.KindShort:
		return scaleUp[int16](c, shift, byRow)
	case types.KindInt:
		return scaleUp[int32](c, shift, byRow)
	case types.KindLong, types.KindDecimal:
		return scaleUp[int64](c, shift, byRow)
	}
	return byRow
}

// scaleUp multiplies a whole batch in 64 bits, and falls back if a value is too large.
func scaleUp[A integer](c conversion, shift int, byRow step) step {
	factor, limit := int64(decimal.Pow10(shift).Lo), int64(math.MaxInt64)
	if c.to.Precision <= decimal.MaxNarrowDigits {
		limit = int64(decimal.Pow10(c.to.Precision).Lo) - 1
	}
	limit /= factor
	return func(out, in *vector.Vector) error {
		if in.Wide {
			return byRow(out, in)
		}
		src := vector.Values[A](in)[:in.Len]
		dst := start[int64](c, out, in)[:len(src)]
		factor, limit := factor, uint64(limit)
		for i, x := range src {
			if uint64(x)+limit > 2*limit {
				return byRow(out, in)
			}
			dst[i] = int64(x) * factor
		}
		return nil
	}
}

// exactAt returns a stored integer or decimal, unscaled.
func exactAt(v *vector.Vector, i int) types.Int128 {
	if v.Wide {
		return v.Decimal(i)
	}
	return types.Widen(integerAt(v, i))
}

func (c conversion) exactToDecimal() step {
	scale, unit := c.from.Scale, int64(1)
	switch {
	case c.from.Kind == types.KindTime:
		scale = 9
	case c.from.Kind == types.KindTimestamp, c.from.IsANSIInterval() && c.from.End == types.Second:
		scale = 6
	case c.from.IsANSIInterval():
		unit = datetime.FieldSize(c.from.End)
	}
	return c.eachRow(func(out, in *vector.Vector, i int) error {
		x := exactAt(in, i)
		if unit > 1 {
			x = types.Widen(int64(x.Lo) / unit)
		}
		y, ok := decimal.Rescale(x, scale, c.to.Scale)
		switch {
		case ok && decimal.Fits(y, c.to.Precision):
			out.SetDecimal(i, y)
			return nil
		case c.mode != plan.ANSI:
			return function.ErrNull
		}
		return function.OutOfRange(string(decimal.Append(nil, x, scale)), c.to)
	})
}

// floatToDecimal rounds the digits that Java prints, not the exact binary value.
func (c conversion) floatToDecimal() step {
	var text []byte
	power, limit := math.Pow10(c.to.Scale), math.Pow10(min(c.to.Precision, 13))-1
	return c.eachRow(func(out, in *vector.Vector, i int) error {
		x := floatAt(in, i)
		// Well away from a half, the error of multiplying cannot change the rounding.
		if scaled := x * power; math.Abs(scaled) < limit {
			if nearest := math.RoundToEven(scaled); math.Abs(scaled-nearest) < 0.49 {
				out.SetDecimal(i, types.Widen(int64(nearest)))
				return nil
			}
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return function.ErrNull
		}
		text = AppendFloat(text[:0], x, 64)
		y, _, fits := decimal.ParseScaled(unsafe.String(&text[0], len(text)), c.to.Scale)
		switch {
		case fits && decimal.Fits(y, c.to.Precision):
			out.SetDecimal(i, y)
			return nil
		case c.mode != plan.ANSI:
			return function.ErrNull
		case x < 1e7 && x > -1e7:
			return function.OutOfRange(string(text), c.to)
		}
		return function.OutOfRange(strconv.FormatFloat(x, 'f', -1, 64), c.to)
	})
}

func (c conversion) textToDecimal() step {
	return c.eachRow(func(out, in *vector.Vector, i int) error {
		text := javachar.Trim(in.String(i))
		x, valid, fits := decimal.ParseScaled(text, c.to.Scale)
		if !valid {
			text = strings.Map(asciiDigit, text)
			x, valid, fits = decimal.ParseScaled(text, c.to.Scale)
		}
		switch {
		case fits && decimal.Fits(x, c.to.Precision):
			out.SetDecimal(i, x)
			return nil
		case !valid || c.mode != plan.ANSI:
			return c.failed(malformed, in, i)
		}
		unscaled, precision, scale, ok := decimal.Parse(text)
		switch {
		case ok:
			return function.OutOfRange(string(decimal.Append(nil, unscaled, scale)), c.to)
		case precision-scale > types.MaxPrecision:
			return errTooManyDigits.New("value", strings.Clone(text))
		}
		return function.OutOfRange(strings.Clone(text), c.to)
	})
}

// asciiDigit replaces a digit of another script, which Java's BigDecimal reads too.
func asciiDigit(r rune) rune {
	for _, digits := range unicode.Digit.R16 { // each is 0 to 9
		if r >= rune(digits.Lo) && r <= rune(digits.Hi) {
			return '0' + r - rune(digits.Lo)
		}
	}
	return r
}
