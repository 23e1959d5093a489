package cast

import (
	"bytes"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/javachar"
)

// AppendFloat appends x, which has 32 or 64 bits, as Java 17 prints it.
func AppendFloat(dst []byte, x float64, bitSize int) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.Signbit(x):
		dst, x = append(dst, '-'), -x
	}
	switch {
	case math.IsInf(x, 1):
		return append(dst, "Infinity"...)
	case x == 0:
		return append(dst, "0.0"...)
	}
	var buffer [32]byte
	digits, exponent := floatDigits(buffer[:0], x, bitSize)
	switch {
	case exponent < -3 || exponent >= 7:
		dst = appendPlaces(append(dst, digits[0]), digits[1:])
		return strconv.AppendInt(append(dst, 'E'), int64(exponent), 10)
	case exponent < 0:
		return append(append(dst, "0.00"[:1-exponent]...), digits...)
	}
	for len(digits) <= exponent {
		digits = append(digits, '0')
	}
	return appendPlaces(append(dst, digits[:exponent+1]...), digits[exponent+1:])
}

func appendPlaces(dst, places []byte) []byte {
	if len(places) == 0 {
		return append(dst, ".0"...)
	}
	return append(append(dst, '.'), places...)
}

// floatDigits returns the digits of a positive, finite x, and the power of ten
// of the first. They are the fewest that identify x, except where Java 17 gives
// more: for large numbers, subnormal ones and powers of two.
func floatDigits(buffer []byte, x float64, bitSize int) (digits []byte, exponent int) {
	precision, leastPower := 53, -1021
	if bitSize == 32 {
		precision, leastPower = 24, -125
	}
	mantissa, power := math.Frexp(x)
	switch {
	case x < 1<<63 && x == math.Trunc(x):
		return integerDigits(buffer, uint64(x), power-precision-2)
	case power > precision || power < leastPower || mantissa == 0.5 && power < -6:
		return generateDigits(buffer, x, max(power, leastPower)-precision, mantissa == 0.5)
	}
	digits = strconv.AppendFloat(buffer, x, 'e', -1, bitSize)
	mark := bytes.LastIndexByte(digits, 'e')
	for _, digit := range digits[mark+2:] {
		exponent = exponent*10 + int(digit-'0')
	}
	if digits[mark+1] == '-' {
		exponent = -exponent
	}
	if mark == 1 {
		return digits[:1], exponent
	}
	digits[1] = digits[0]
	return digits[1:mark], exponent
}

// integerDigits rounds away the digits of x that lie within its lowest noiseBits.
func integerDigits(buffer []byte, x uint64, noiseBits int) (digits []byte, exponent int) {
	unit := uint64(1)
	for bits.Len64(unit*10) <= noiseBits {
		unit *= 10
	}
	digits = strconv.AppendUint(buffer, (x+unit/2)/unit*unit, 10)
	return bytes.TrimRight(digits, "0"), len(digits) - 1
}

// ParseFloat reads a number of 32 or 64 bits as CAST does: Java's syntax, or a
// word for infinity or NaN in any case.
func ParseFloat(text string, bitSize int) (float64, bool) {
	text = javachar.Trim(text)
	if text == "+NaN" || text == "-NaN" {
		return math.NaN(), true
	}
	if n := len(text); n > 1 && (text[n-1]|0x20 == 'd' || text[n-1]|0x20 == 'f') && text[n-2] <= '9' {
		text = text[:n-1]
	}
	x, err := strconv.ParseFloat(text, bitSize)
	return x, (err == nil || errors.Is(err, strconv.ErrRange)) && strings.IndexByte(text, '_') < 0
}
