package javamath

import "math"

// reducible reports whether three doubles of π are enough to reduce x.
func reducible(x float64) bool { return ordinary(x) && math.Abs(x) < 1e12 }

// sincos returns the sine and cosine of a reducible x, from their Taylor series.
func sincos(x float64) (sin, cos pair) {
	turns := math.Round(x * (2 / math.Pi))
	r := pair{hi: x}
	if turns != 0 {
		r = r.plus(product(-turns, math.Pi/2)).plus(product(-turns, 6.123233995736766e-17)).plus(pair{hi: turns * 1.4973849048591698e-33})
	}
	z := r.times(r)
	sinTail := float64(z.hi * polynomial(z.hi, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800, 1.0/6227020800,
		-1.0/1307674368000, 1.0/355687428096000, -1.0/121645100408832000))
	cosTail := float64(z.hi * polynomial(z.hi, -1.0/720, 1.0/40320, -1.0/3628800, 1.0/479001600, -1.0/87178291200,
		1.0/20922789888000, -1.0/6402373705728000))
	sin = r.plus(r.times(z).times(pair{-1.0 / 6, -9.25185853854297e-18}.plus(pair{hi: sinTail})))
	cos = pair{hi: 1}.plus(z.times(pair{hi: -0.5}.plus(z.times(pair{1.0 / 24, 2.3129646346357427e-18}.plus(pair{hi: cosTail})))))
	for range int64(turns) & 3 {
		sin, cos = cos, sin.negated()
	}
	return sin, cos
}

// Sin returns the sine of x.
func Sin(x float64) float64 {
	if !reducible(x) {
		return math.Sin(x)
	}
	sin, _ := sincos(x)
	return sin.hi
}

// Cos returns the cosine of x.
func Cos(x float64) float64 {
	if !reducible(x) {
		return math.Cos(x)
	}
	_, cos := sincos(x)
	return cos.hi
}

// Tan returns the tangent of x.
func Tan(x float64) float64 {
	if !reducible(x) {
		return math.Tan(x)
	}
	sin, cos := sincos(x)
	return sin.over(cos).hi
}

// angle corrects Go's estimate of a point's angle by one step of Newton's method.
func angle(y, x pair) float64 {
	estimate := math.Atan2(y.hi, x.hi)
	if !ordinary(y.hi) || !ordinary(x.hi) || !ordinary(estimate) {
		return estimate
	}
	sin, cos := sincos(estimate)
	return estimate + y.times(cos).plus(x.times(sin).negated()).hi/math.FMA(x.hi, cos.hi, y.hi*sin.hi)
}

// otherSide returns the root of 1 - x².
func otherSide(x float64) pair { return sum(1, -x).times(sum(1, x)).sqrt() }

// Atan2 returns the angle of the point (x, y).
// Like Java's, it rounds the slope first.
func Atan2(y, x float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Atan2(y, x)
	}
	const restOfPi = 1.2246467991473532e-16
	turn := Atan(math.Abs(y / x))
	if x < 0 {
		turn = math.Pi - (turn - restOfPi)
	}
	return math.Copysign(turn, y)
}

// Atan returns the inverse tangent of x.
func Atan(x float64) float64 { return angle(pair{hi: x}, pair{hi: 1}) }

// Asin returns the inverse sine of x.
func Asin(x float64) float64 { return angle(pair{hi: x}, otherSide(x)) }

// Acos returns the inverse cosine of x.
func Acos(x float64) float64 { return angle(otherSide(x), pair{hi: x}) }

// Hypot returns the distance of the point (x, y) from the origin.
func Hypot(x, y float64) float64 {
	if !ordinary(x) || !ordinary(y) {
		return math.Hypot(x, y)
	}
	return math.Sqrt(product(x, x).plus(product(y, y)).hi)
}
