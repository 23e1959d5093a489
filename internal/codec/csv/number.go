package csv

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/javachar"
)

// The readers here take the usual spelling of a number, eight bytes at a time, from
// the first n bytes of text, which is padded. What they refuse may yet be a number.

const (
	eachByte = 0x0101010101010101
	zeros    = '0' * eachByte
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// nonDigits sets the top bit of each byte of x that is above 9.
func nonDigits(x uint64) uint64 { return (x&(0x7f*eachByte) + 0x76*eachByte | x) & (0x80 * eachByte) }

// combine returns the number whose eight digits, from the first, are the bytes of x.
func combine(x uint64) uint64 {
	x = (x * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	x = (x * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return x * (10000<<32 + 1) >> 32
}

// eightDigits reads up to eight digits.
func eightDigits(text []byte, n uint32) (uint64, bool) {
	x := (binary.LittleEndian.Uint64(text) ^ zeros) << (64 - 8*n)
	return combine(x), nonDigits(x) == 0
}

// digits reads up to 19 digits.
func digits(text []byte, n uint32) (uint64, bool) {
	lead := n % 8
	value, ok := eightDigits(text, lead)
	for ; lead < n; lead += 8 {
		next, good := eightDigits(text[lead:], 8)
		value, ok = value*1e8+next, ok && good
	}
	return value, ok
}

// minus returns 1 if text starts with a minus sign, without a branch.
func minus(text []byte) uint32 { return (uint32(text[0]^'-') - 1) >> 31 }

func signed(magnitude uint64, sign uint32) int64 {
	return int64(magnitude) ^ -int64(sign) + int64(sign)
}

// quickInteger reads a whole number of up to 18 digits.
func quickInteger(text []byte, n uint32) (int64, bool) {
	sign := minus(text)
	var value uint64
	var ok bool
	if n -= sign; n-1 < 8 {
		value, ok = eightDigits(text[sign:], n)
	} else if n-1 < 18 {
		value, ok = digits(text[sign:], n)
	}
	return signed(value, sign), ok
}

// quickFixed reads up to 19 digits, perhaps with a point among them, and no sign.
func quickFixed(text []byte, n uint32) (mantissa uint64, scale uint32, ok bool) {
	x := binary.LittleEndian.Uint64(text) ^ zeros
	whole := uint32(bits.TrailingZeros64(nonDigits(x))) / 8
	if whole == 8 {
		whole += uint32(bits.TrailingZeros64(nonDigits(binary.LittleEndian.Uint64(text[8:])^zeros))) / 8
	}
	switch {
	case whole == 0 || n-1 > 19:
		return 0, 0, false
	case whole >= n:
		mantissa, ok = digits(text, n)
		return mantissa, 0, ok
	case text[whole] != '.':
		return 0, 0, false
	case n <= 8: // close the gap, and read all the digits at once
		before := uint64(1)<<(8*whole&63) - 1
		x = (x&before | x>>8&^before) << ((72 - 8*n) & 63)
		return combine(x), n - whole - 1, nonDigits(x) == 0
	}
	scale = n - whole - 1
	mantissa, _ = digits(text, whole)
	fraction, ok := digits(text[whole+1:], scale)
	return mantissa*powersOfTen[scale] + fraction, scale, ok
}

// quickDouble reads what quickFixed does, with any minus sign, correctly rounded.
func quickDouble(text []byte, n uint32) (float64, bool) {
	sign := minus(text)
	mantissa, scale, ok := quickFixed(text[sign:], n-sign)
	var x float64
	if mantissa < 1<<53 { // both operands are exact
		x = float64(int64(mantissa)) / float64(int64(powersOfTen[scale]))
	} else {
		x = record.Quotient(mantissa, powersOfTen[scale])
	}
	return math.Float64frombits(math.Float64bits(x) | uint64(sign)<<63), ok
}

// parseFloat reads a number as Java does, or one of the options' words.
func (f *Format) parseFloat(text string, bitSize int) (float64, bool) {
	switch text {
	case f.nan:
		return math.NaN(), true
	case f.positiveInf:
		return math.Inf(1), true
	case f.negativeInf:
		return math.Inf(-1), true
	}
	word := strings.TrimLeft(javachar.Trim(text), "+-")
	if word == "" || word[0] > '9' && word != "NaN" && word != "Infinity" {
		return 0, false
	}
	return cast.ParseFloat(text, bitSize)
}

// parseInteger reads a whole number as Java does.
func parseInteger(text string) (int64, bool) {
	if text == "" || text[len(text)-1]-'0' > 9 { // spares strconv's allocation for an error
		return 0, false
	}
	value, err := strconv.ParseInt(text, 10, 64)
	return value, err == nil
}

func parseBoolean(text string) (value, ok bool) {
	if text == "true" || text == "false" {
		return len(text) == 4, true
	}
	return len(text) == 4, strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}
