package decimal

import (
	"encoding/binary"
	"math/big"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// The operations here take values of any scales, and round half up to the
// result's. They use math/big only when a step needs more than 128 bits.

// Sum returns x + y.
func Sum(x types.Int128, xScale int, y types.Int128, yScale, scale int) (types.Int128, bool) {
	common := max(xScale, yScale)
	if a, b, ok := align(x, xScale, y, yScale); ok {
		if sum, ok := Add(a, b); ok {
			return Rescale(sum, common, scale)
		}
	}
	sum := shifted(x, common-xScale)
	return FromBig(RescaleBig(sum.Add(sum, shifted(y, common-yScale)), common, scale))
}

// Product returns x * y.
func Product(x types.Int128, xScale int, y types.Int128, yScale, scale int) (types.Int128, bool) {
	if product, ok := Mul(x, y); ok {
		return Rescale(product, xScale+yScale, scale)
	}
	return FromBig(RescaleBig(new(big.Int).Mul(Big(x), Big(y)), xScale+yScale, scale))
}

// Quotient returns x / y, where y is not zero.
func Quotient(x types.Int128, xScale int, y types.Int128, yScale, scale int) (types.Int128, bool) {
	yScale += scale
	if a, b, ok := align(x, xScale, y, yScale); ok {
		return divide(a, b, HalfUp), true
	}
	common := max(xScale, yScale)
	return FromBig(divideBig(shifted(x, common-xScale), shifted(y, common-yScale)))
}

// WholeQuotient returns x / y towards zero, where y is not zero.
func WholeQuotient(x types.Int128, xScale int, y types.Int128, yScale int) (types.Int128, bool) {
	if a, b, ok := align(x, xScale, y, yScale); ok {
		return divide(a, b, Down), true
	}
	common := max(xScale, yScale)
	return FromBig(new(big.Int).Quo(shifted(x, common-xScale), shifted(y, common-yScale)))
}

// Remainder returns x % y at the greater of their scales, where y is not zero.
func Remainder(x types.Int128, xScale int, y types.Int128, yScale int) types.Int128 {
	if a, b, ok := align(x, xScale, y, yScale); ok {
		_, remainder := QuoRem(a, b)
		return remainder
	}
	common := max(xScale, yScale)
	// It is no larger than either, and one of them is already at this scale.
	remainder, _ := FromBig(new(big.Int).Rem(shifted(x, common-xScale), shifted(y, common-yScale)))
	return remainder
}

func align(x types.Int128, xScale int, y types.Int128, yScale int) (a, b types.Int128, ok bool) {
	if xScale < yScale {
		x, ok = Rescale(x, xScale, yScale)
	} else {
		y, ok = Rescale(y, yScale, xScale)
	}
	return x, y, ok
}

// Big returns x as a big integer.
func Big(x types.Int128) *big.Int {
	b := big.NewInt(x.Hi)
	return b.Lsh(b, 64).Add(b, new(big.Int).SetUint64(x.Lo))
}

// FromBig is the inverse of [Big].
func FromBig(b *big.Int) (types.Int128, bool) {
	if b.BitLen() > 127 {
		return types.Int128{}, false
	}
	var bytes [16]byte
	b.FillBytes(bytes[:])
	return magnitude{binary.BigEndian.Uint64(bytes[:]), binary.BigEndian.Uint64(bytes[8:])}.signed(b.Sign() < 0)
}

// RescaleBig is [Rescale] for a value of any size.
func RescaleBig(b *big.Int, from, to int) *big.Int {
	if to >= from {
		return new(big.Int).Mul(b, bigPower(to-from))
	}
	return divideBig(b, bigPower(from-to))
}

func shifted(x types.Int128, digits int) *big.Int { return RescaleBig(Big(x), 0, digits) }

func bigPower(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func divideBig(x, y *big.Int) *big.Int {
	quotient, remainder := new(big.Int).QuoRem(x, y, new(big.Int))
	if remainder.Lsh(remainder, 1).CmpAbs(y) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return quotient
}

// Adjusted returns the type that Spark gives a result of so many digits. Past 38
// it gives up fractional digits, down to six.
func Adjusted(precision, scale int) *types.Type {
	if precision <= types.MaxPrecision {
		return types.Decimal(precision, scale)
	}
	const minScale = 6
	return types.Decimal(types.MaxPrecision, max(types.MaxPrecision-(precision-scale), min(scale, minScale)))
}

// Bounded returns DECIMAL(precision, scale), with each cut to 38.
func Bounded(precision, scale int) *types.Type {
	return types.Decimal(min(precision, types.MaxPrecision), min(scale, types.MaxPrecision))
}
