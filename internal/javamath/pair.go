// Package javamath computes elementary functions to the digits that Spark prints.
//
// Go's own are often one or more units off in the last place: its Log10(1000) is
// not 3. Most functions follow the formulas that Java's StrictMath specifies.
// Sin, Cos, Tan and Pow are rounded from about 65 bits, so they agree with Java's
// in nearly all cases, and otherwise differ in the last place.
//
// float64(…) around a product keeps it from being fused with a sum, so that
// every processor gives the same result.
package javamath

import "math"

// pair is the unevaluated sum of a double and a much smaller one.
type pair struct{ hi, lo float64 }

func sum(a, b float64) pair {
	s := a + b
	part := s - a
	return pair{s, (a - (s - part)) + (b - part)}
}

func product(a, b float64) pair {
	p := float64(a * b)
	return pair{p, math.FMA(a, b, -p)}
}

func (a pair) plus(b pair) pair {
	s := sum(a.hi, b.hi)
	return sum(s.hi, s.lo+a.lo+b.lo)
}

func (a pair) times(b pair) pair {
	p := product(a.hi, b.hi)
	return pair{p.hi, math.FMA(a.hi, b.lo, math.FMA(a.lo, b.hi, p.lo))}
}

func (a pair) over(b pair) pair {
	q := a.hi / b.hi
	return sum(q, math.FMA(-q, b.lo, math.FMA(-q, b.hi, a.hi)+a.lo)/b.hi)
}

func (a pair) negated() pair { return pair{-a.hi, -a.lo} }

// polynomial returns c[0] + x*(c[1] + x*(…)).
func polynomial(x float64, c ...float64) float64 {
	y := c[len(c)-1]
	for i := len(c) - 2; i >= 0; i-- {
		y = c[i] + float64(x*y)
	}
	return y
}

// cubic is [polynomial] without its loop, for the functions that are used most.
func cubic(x, c0, c1, c2, c3 float64) float64 {
	return c0 + float64(x*(c1+float64(x*(c2+float64(x*c3)))))
}

// scaled returns x * 2^k, for an x near 1.
func scaled(x float64, k int) float64 {
	if k < -1000 || k > 1000 {
		return math.Ldexp(x, k)
	}
	return x * math.Float64frombits(uint64(1023+k)<<52)
}

// fractionOf is [math.Frexp] for a positive, finite x, except that it stays below
// the root of 2 rather than 1. It also returns the first 20 bits after x's first.
func fractionOf(x float64) (m float64, exponent int, leading uint64) {
	if x < 0x1p-1022 {
		x, exponent = x*0x1p54, -54
	}
	bits := math.Float64bits(x)
	leading = bits >> 32 & 0xfffff
	power := bits>>52 - 1023 + (leading+0x100000-0x6a09c)>>20
	return math.Float64frombits(bits - power<<52), exponent + int(power), leading
}

// ordinary reports whether x is far from zero and from infinity.
func ordinary(x float64) bool { return math.Abs(x) > 1e-150 && math.Abs(x) < 1e150 }
