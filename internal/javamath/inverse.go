package javamath

import "math"

// restOfHalfPi is what π/2 has beyond the nearest double.
const restOfHalfPi = 6.12323399573676603587e-17

// upperHalf clears the low 32 bits of x, so that its square is exact.
func upperHalf(x float64) float64 { return math.Float64frombits(math.Float64bits(x) &^ (1<<32 - 1)) }

// arcTerm returns asin(s)/s - 1, given the square of an s up to a half.
func arcTerm(z float64) float64 {
	return z * cubic(z, 1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02+float64(z*(7.91534994289814532176e-04+float64(z*3.47933107596021167570e-05)))) /
		cubic(z, 1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01+float64(z*7.70381505559019352791e-02))
}

// halfAngle returns the sine s of half the angle whose cosine is x, as two
// parts too, and what asin(s) has beyond s.
func halfAngle(x float64) (s float64, parts pair, excess float64) {
	z := (1 - x) / 2
	s = math.Sqrt(z)
	head := upperHalf(s)
	return s, pair{head, (z - float64(head*head)) / (s + head)}, float64(s * arcTerm(z))
}

// Asin returns the inverse sine of x.
func Asin(x float64) float64 {
	size := math.Abs(x)
	if size < 0.5 {
		return x + float64(x*arcTerm(x*x))
	}
	s, parts, excess := halfAngle(size)
	if math.Float64bits(size)>>32 >= 0x3FEF3333 { // 0.975
		return math.Copysign(math.Pi/2-(2*(s+excess)-restOfHalfPi), x)
	}
	return math.Copysign(math.Pi/4-((2*excess-(restOfHalfPi-2*parts.lo))-(math.Pi/4-2*parts.hi)), x)
}

// Acos returns the inverse cosine of x.
func Acos(x float64) float64 {
	switch {
	case x == 1:
		return 0
	case math.Abs(x) < 0.5:
		return math.Pi/2 - (x - (restOfHalfPi - float64(x*arcTerm(x*x))))
	}
	s, parts, excess := halfAngle(math.Abs(x))
	if x < 0 {
		return math.Pi - 2*(s+(excess-restOfHalfPi))
	}
	return 2 * (parts.hi + (excess + parts.lo))
}

// Atan returns the inverse tangent of x. It turns back by a known angle first.
func Atan(x float64) float64 {
	var known pair
	t := math.Abs(x)
	switch {
	case t < 7.0/16:
	case t < 11.0/16:
		known, t = pair{4.63647609000806093515e-01, 2.26987774529616870924e-17}, (2*t-1)/(2+t)
	case t < 19.0/16:
		known, t = pair{math.Pi / 4, restOfHalfPi / 2}, (t-1)/(t+1)
	case t < 39.0/16:
		known, t = pair{9.82793723247329054082e-01, 1.39033110312309984516e-17}, (t-1.5)/(1+float64(1.5*t))
	default:
		known, t = pair{math.Pi / 2, restOfHalfPi}, -1/t
	}
	z := float64(t * t)
	w := float64(z * z)
	series := float64(z*polynomial(w, 3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02)) +
		float64(w*polynomial(w, -1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
			-5.83357013379057348645e-02, -3.65315727442169155270e-02))
	return math.Copysign(known.hi-((float64(t*series)-known.lo)-t), x)
}

// Atan2 returns the angle of the point (x, y).
// Like Java's, it rounds the slope first.
func Atan2(y, x float64) float64 {
	if x == 0 || y == 0 || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.Atan2(y, x)
	}
	turn := Atan(math.Abs(y / x))
	if x < 0 {
		turn = math.Pi - (turn - 2*restOfHalfPi)
	}
	return math.Copysign(turn, y)
}

// Cbrt returns the cube root of x: a third of the exponent, a rational step to
// 23 bits, and one step of Newton's method.
func Cbrt(x float64) float64 {
	size := math.Abs(x)
	if !(size > 0) || math.IsInf(x, 0) {
		return x
	}
	third := math.Float64bits(size)>>32/3 + 715094163
	if size < 0x1p-1022 {
		third = math.Float64bits(size*0x1p54)>>32/3 + 715094163 - 18<<20
	}
	t := math.Float64frombits(third << 32)
	s := 19.0/35 + float64(t*t/size*t)
	t *= 5.0/14 + 45.0/28/(s+99.0/70-864.0/1225/s)
	t = math.Float64frombits((math.Float64bits(t)>>32 + 1) << 32)
	quotient := size / (t * t)
	return math.Copysign(t+float64(t*((quotient-t)/(2*t+quotient))), x)
}

// Hypot returns the distance of the point (x, y) from the origin.
func Hypot(x, y float64) float64 {
	a, b := max(math.Abs(x), math.Abs(y)), min(math.Abs(x), math.Abs(y))
	switch {
	case !(b > 0 && a <= math.MaxFloat64):
		return math.Hypot(x, y)
	case a > b*0x1p60:
		return a
	case a > 0x1p500:
		return Hypot(a*0x1p-600, b*0x1p-600) * 0x1p600
	case b < 0x1p-500:
		return Hypot(a*0x1p600, b*0x1p600) * 0x1p-600
	}
	gap := a - b
	if head := upperHalf(a); gap > b {
		return math.Sqrt(float64(head*head) + (float64(b*b) + float64((a-head)*(a+head))))
	}
	// 2ab + (a-b)²
	twice, head := upperHalf(2*a), upperHalf(b)
	return math.Sqrt(float64(twice*head) + (float64(gap*gap) + (float64(twice*(b-head)) + float64((2*a-twice)*b))))
}
