// Package decimal is arithmetic on the unscaled values of Spark's decimals.
//
// An operation that returns false has a result too large for 127 bits. Whether
// a result fits its type is a separate question, for [Fits].
package decimal

import (
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// magnitude is an unsigned 128-bit integer.
type magnitude struct{ hi, lo uint64 }

var powers = func() (table [types.MaxPrecision + 1]magnitude) {
	table[0].lo = 1
	for i := 1; i < len(table); i++ {
		table[i], _ = table[i-1].mul(magnitude{lo: 10})
	}
	return table
}()

// MaxNarrowDigits is the most digits that always fit an int64.
const MaxNarrowDigits = 18

// Pow10 returns 10 to the power n, for n from 0 to 38.
func Pow10(n int) types.Int128 { return types.Int128{Lo: powers[n].lo, Hi: int64(powers[n].hi)} }

func magnitudeOf(x types.Int128) magnitude {
	x = Abs(x)
	return magnitude{uint64(x.Hi), x.Lo}
}

func (m magnitude) signed(negative bool) (types.Int128, bool) {
	x := types.Int128{Lo: m.lo, Hi: int64(m.hi)}
	if negative {
		x = Neg(x)
	}
	return x, int64(m.hi) >= 0
}

func (m magnitude) less(n magnitude) bool { return m.hi < n.hi || m.hi == n.hi && m.lo < n.lo }

func (m magnitude) sub(n magnitude) magnitude {
	lo, borrow := bits.Sub64(m.lo, n.lo, 0)
	return magnitude{m.hi - n.hi - borrow, lo}
}

func (m magnitude) mul(n magnitude) (magnitude, bool) {
	if m.hi == 0 {
		m, n = n, m
	}
	hi, lo := bits.Mul64(m.lo, n.lo)
	over, cross := bits.Mul64(m.hi, n.lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return magnitude{hi, lo}, n.hi|over|carry == 0
}

func (m magnitude) quoRem(n magnitude) (quotient, remainder magnitude) {
	if n.hi == 0 {
		var rest uint64
		if rest = m.hi; rest >= n.lo {
			quotient.hi, rest = m.hi/n.lo, m.hi%n.lo
		}
		quotient.lo, remainder.lo = bits.Div64(rest, m.lo, n.lo)
		return quotient, remainder
	}
	// Dividing by the divisor's top 64 bits is at most one too high.
	shift := bits.LeadingZeros64(n.hi)
	estimate, _ := bits.Div64(m.hi>>1, m.hi<<63|m.lo>>1, n.hi<<shift|n.lo>>(64-shift))
	quotient.lo = max(estimate>>(63-shift), 1) - 1
	product, _ := n.mul(quotient)
	if remainder = m.sub(product); !remainder.less(n) {
		quotient.lo, remainder = quotient.lo+1, remainder.sub(n)
	}
	return quotient, remainder
}

// Sign returns -1, 0 or 1.
func Sign(x types.Int128) int { return x.Compare(types.Int128{}) }

// Neg returns -x.
func Neg(x types.Int128) types.Int128 {
	lo, borrow := bits.Sub64(0, x.Lo, 0)
	return types.Int128{Lo: lo, Hi: -x.Hi - int64(borrow)}
}

// Abs returns x without its sign.
func Abs(x types.Int128) types.Int128 {
	if x.Hi < 0 {
		return Neg(x)
	}
	return x
}

// Add returns x + y.
func Add(x, y types.Int128) (types.Int128, bool) {
	lo, carry := bits.Add64(x.Lo, y.Lo, 0)
	hi := x.Hi + y.Hi + int64(carry)
	return types.Int128{Lo: lo, Hi: hi}, (x.Hi^hi)&(y.Hi^hi) >= 0
}

// Mul returns x * y.
func Mul(x, y types.Int128) (types.Int128, bool) {
	m, ok := magnitudeOf(x).mul(magnitudeOf(y))
	product, fits := m.signed(x.Hi^y.Hi < 0)
	return product, ok && fits
}

// QuoRem returns x / y towards zero, and what remains, with x's sign. y is not zero.
func QuoRem(x, y types.Int128) (quotient, remainder types.Int128) {
	q, r := magnitudeOf(x).quoRem(magnitudeOf(y))
	quotient, _ = q.signed(x.Hi^y.Hi < 0)
	remainder, _ = r.signed(x.Hi < 0)
	return quotient, remainder
}

// Fits reports whether x has at most precision digits.
func Fits(x types.Int128, precision int) bool { return magnitudeOf(x).less(powers[precision]) }

// Rounding says where a value between two results goes.
type Rounding uint8

// The roundings.
const (
	HalfUp Rounding = iota // halves away from zero
	HalfEven
	Floor
	Ceiling
	Down // towards zero
)

// Rescale changes x's scale, rounding half up.
func Rescale(x types.Int128, from, to int) (types.Int128, bool) { return Round(x, from, to, HalfUp) }

// Round changes x's scale, which may become negative.
func Round(x types.Int128, from, to int, rounding Rounding) (types.Int128, bool) {
	switch {
	case from == to || x == types.Int128{}:
		return x, true
	case to-from > types.MaxPrecision:
		return x, false
	case to > from:
		return Mul(x, Pow10(to-from))
	case from-to > types.MaxPrecision:
		// Far less than a half remains, and only its sign matters.
		return divide(types.Widen(int64(Sign(x))), Pow10(1), rounding), true
	}
	return divide(x, Pow10(from-to), rounding), true
}

func divide(x, y types.Int128, rounding Rounding) types.Int128 {
	divisor, negative := magnitudeOf(y), x.Hi^y.Hi < 0
	q, r := magnitudeOf(x).quoRem(divisor)
	var away bool
	switch rest := divisor.sub(r); rounding {
	case HalfUp:
		away = !r.less(rest)
	case HalfEven:
		away = rest.less(r) || rest == r && q.lo&1 != 0
	case Floor, Ceiling:
		away = r != magnitude{} && negative == (rounding == Floor)
	}
	if away {
		if q.lo++; q.lo == 0 {
			q.hi++
		}
	}
	quotient, _ := q.signed(negative)
	return quotient
}
