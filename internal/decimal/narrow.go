package decimal

import "math/bits"

// RoundNarrow drops from 1 to 18 digits of each of src, and stores them in dst,
// which may be src. It reports false if a value passes 62 bits, or a result has
// more digits than precision; dst is then arbitrary.
func RoundNarrow(dst, src []int64, digits, precision int, rounding Rounding) bool {
	unit := powers[digits].lo
	// Multiplying by this and shifting divides any 63 bits exactly, and sooner.
	shift := uint(bits.Len64(unit)-1) & 63
	inverse, _ := bits.Div64(1<<shift, 0, unit)
	inverse++

	var bias [2]uint64 // added to the magnitude of a positive value, and of a negative one
	switch rounding {
	case HalfUp, HalfEven:
		bias = [2]uint64{unit / 2, unit / 2}
	case Floor:
		bias[1] = unit - 1
	case Ceiling:
		bias[0] = unit - 1
	}
	var sizes, largest uint64
	dst = dst[:len(src)]
	for i, x := range src {
		sign := x >> 63
		size := uint64(x ^ sign - sign)
		biased := size + bias[sign&1]
		quotient, _ := bits.Mul64(biased, inverse)
		if quotient >>= shift; rounding == HalfEven && quotient*unit == biased {
			quotient &^= 1
		}
		dst[i], sizes, largest = int64(quotient)^sign-sign, sizes|size, max(largest, quotient)
	}
	return sizes>>62 == 0 && magnitude{lo: largest}.less(powers[precision])
}

// DivideNarrow returns x * 10^digits / y, rounded half up, for up to 19 digits. It
// reports false if y is zero, or the result passes 62 bits.
func DivideNarrow(x, y int64, digits int) (int64, bool) {
	xSign, ySign := x>>63, y>>63
	divisor := uint64(y ^ ySign - ySign)
	hi, lo := bits.Mul64(uint64(x^xSign-xSign), powers[digits].lo)
	lo, carry := bits.Add64(lo, divisor/2, 0)
	if hi += carry; hi >= divisor {
		return 0, false
	}
	quotient, _ := bits.Div64(hi, lo, divisor)
	return int64(quotient) ^ (xSign ^ ySign) - (xSign ^ ySign), quotient>>62 == 0
}
