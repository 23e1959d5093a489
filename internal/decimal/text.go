package decimal

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// maxExponent bounds an exponent, as Java's BigDecimal does.
const maxExponent = math.MaxInt32

// scan splits a number into its sign, its digits without leading zeros (in two
// pieces, as they lie either side of the point), and its scale.
func scan(text string) (negative bool, whole, fraction string, scale int, ok bool) {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		negative, text = text[0] == '-', text[1:]
	}
	whole, text = CutDigits(text)
	if text != "" && text[0] == '.' {
		fraction, text = CutDigits(text[1:])
	}
	scale, ok = len(fraction), whole != "" || fraction != ""
	if text != "" {
		exponent, err := strconv.Atoi(text[1:])
		ok = ok && text[0]|0x20 == 'e' && err == nil && exponent >= -maxExponent && exponent <= maxExponent
		scale -= exponent
	}
	if whole = strings.TrimLeft(whole, "0"); whole == "" {
		fraction = strings.TrimLeft(fraction, "0")
	}
	return negative, whole, fraction, scale, ok
}

// CutDigits cuts text after the ASCII digits that it starts with.
func CutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// accumulate appends digits to x, which then has at most 38.
func accumulate(x types.Int128, digits string) types.Int128 {
	for digits != "" {
		n := min(len(digits), MaxNarrowDigits)
		var chunk int64
		for _, c := range []byte(digits[:n]) {
			chunk = chunk*10 + int64(c-'0')
		}
		x, _ = Mul(x, Pow10(n))
		x, _ = Add(x, types.Widen(chunk))
		digits = digits[n:]
	}
	return x
}

// Parse reads a literal, such as -1.50 or 1e3, and gives it Spark's type. If it
// is a number of more than 38 digits, ok is false and precision says how many.
func Parse(text string) (unscaled types.Int128, precision, scale int, ok bool) {
	_, whole, fraction, scale, ok := scan(text)
	if !ok {
		return unscaled, 0, 0, false
	}
	precision = max(1, len(whole)+len(fraction))
	precision, scale = max(precision-min(scale, 0), scale), max(scale, 0)
	if precision > types.MaxPrecision {
		return unscaled, precision, scale, false
	}
	unscaled, _, _ = ParseScaled(text, scale)
	return unscaled, precision, scale, true
}

// ParseScaled reads a number of any length at the given scale, rounding half
// up. valid says that it is a number, and fits that it has at most 38 digits.
func ParseScaled(text string, scale int) (unscaled types.Int128, valid, fits bool) {
	negative, whole, fraction, written, valid := scan(text)
	digits := len(whole) + len(fraction)
	kept := digits + scale - written
	switch {
	case !valid || digits == 0 || kept < 0:
		return unscaled, valid, valid
	case kept > types.MaxPrecision:
		return unscaled, true, false
	}
	inWhole := min(kept, len(whole))
	unscaled = accumulate(accumulate(unscaled, whole[:inWhole]), fraction[:min(kept-inWhole, len(fraction))])
	switch {
	case kept >= digits:
		unscaled, _ = Mul(unscaled, Pow10(kept-digits))
	case kept < len(whole) && whole[kept] >= '5', kept >= len(whole) && fraction[kept-len(whole)] >= '5':
		unscaled, _ = Add(unscaled, types.Widen(1))
	}
	if negative {
		unscaled = Neg(unscaled)
	}
	return unscaled, true, Fits(unscaled, types.MaxPrecision)
}

// Append prints x with scale fractional digits, and no exponent.
func Append(dst []byte, x types.Int128, scale int) []byte {
	if x.Hi < 0 {
		dst = append(dst, '-')
	}
	var buffer [40]byte
	digits, m := buffer[:0], magnitudeOf(x)
	if m.hi != 0 {
		const lowDigits = 19
		high, low := m.quoRem(powers[lowDigits])
		digits = strconv.AppendUint(digits, high.lo, 10)
		for n := lowDigits - 1; n > 0 && low.less(powers[n]); n-- {
			digits = append(digits, '0')
		}
		m = low
	}
	digits = strconv.AppendUint(digits, m.lo, 10)
	point := max(0, len(digits)-scale)
	if dst = append(dst, digits[:point]...); point == 0 {
		dst = append(dst, '0')
	}
	if scale > 0 {
		dst = append(dst, '.')
	}
	for range scale - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits[point:]...)
}

// Float64 returns the DOUBLE nearest to x.
func Float64(x types.Int128, scale int) float64 {
	// One division is correctly rounded while both its operands are exact.
	const exactInteger, exactPower = 1 << 53, 22
	if narrow, ok := x.Narrow(); ok && narrow < exactInteger && narrow > -exactInteger && scale <= exactPower {
		return float64(narrow) / math.Pow10(scale)
	}
	return parseFloat(x, scale, 64)
}

// Float32 returns the FLOAT nearest to x.
func Float32(x types.Int128, scale int) float32 { return float32(parseFloat(x, scale, 32)) }

func parseFloat(x types.Int128, scale, size int) float64 {
	var buffer [48]byte
	f, _ := strconv.ParseFloat(string(Append(buffer[:0], x, scale)), size)
	return f
}

// ShortestBytes returns x in two's complement, from its most significant byte.
func ShortestBytes(x types.Int128) []byte {
	b := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 16), uint64(x.Hi)), x.Lo)
	for len(b) > 1 && int8(b[0]) == int8(b[1])>>7 {
		b = b[1:]
	}
	return b
}
