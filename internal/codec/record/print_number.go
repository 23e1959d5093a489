package record

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// AppendInteger prints x.
func AppendInteger(dst []byte, x int64) []byte { return appendUnsigned(appendSign(dst, x)) }

// AppendDecimal prints as Java's BigDecimal does: with an exponent if that is below -6.
func AppendDecimal(dst []byte, unscaled types.Int128, scale int) []byte {
	if x, ok := unscaled.Narrow(); ok && scale > 0 && scale <= 6 {
		return appendFixed(dst, x, scale)
	}
	return cast.AppendScientific(dst, unscaled, scale)
}

// spread returns the eight digits of x, which is below 1e8, one to a byte from the first.
func spread(x uint64) uint64 {
	high := x / 10000
	x = high | (x-high*10000)<<32
	high = x * 10486 >> 20 & 0x0000007f0000007f
	x = high | (x-high*100)<<16
	high = x * 103 >> 10 & 0x000f000f000f000f
	return high | (x-high*10)<<8
}

// appendDigits appends the first n digits that spread gave.
func appendDigits(dst []byte, digits uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, digits|0x3030303030303030)[:len(dst)+n]
}

func appendUnsigned(dst []byte, x uint64) []byte {
	if x >= 1e8 {
		return appendDigits(appendUnsigned(dst, x/1e8), spread(x%1e8), 8)
	}
	digits := spread(x)
	leading := bits.TrailingZeros64(digits|1<<56) &^ 7
	return appendDigits(dst, digits>>(leading&63), 8-leading/8)
}

// appendSign appends any minus sign without a branch, and returns x without it.
func appendSign(dst []byte, x int64) ([]byte, uint64) {
	sign := x >> 63
	return append(dst, '-')[:len(dst)-int(sign)], uint64(x ^ sign - sign)
}

// appendFixed appends a decimal whose scale is from 1 to 8.
func appendFixed(dst []byte, unscaled int64, scale int) []byte {
	dst, x := appendSign(dst, unscaled)
	dst = append(appendUnsigned(dst, x/powersOfTen[scale]), '.')
	return appendDigits(dst, spread(x%powersOfTen[scale])>>(64-8*scale), scale)
}

// AppendDouble prints as Java does. Most doubles in files have few places, and a
// decimal of up to 15 digits that reads back as x is the shortest that does.
func AppendDouble(dst []byte, x float64) []byte {
	size := math.Abs(x)
	scaled := int64(size*1e8 + 0.5)
	if !(size >= 1e-3 && size < 1e7) || float64(scaled)/1e8 != size {
		return cast.AppendFloat(dst, x, 64)
	}
	dst, _ = appendSign(dst, int64(math.Float64bits(x)))
	places := spread(uint64(scaled) % 1e8)
	return appendDigits(append(appendUnsigned(dst, uint64(scaled)/1e8), '.'), places, (bits.Len64(places|1)+7)/8)
}
