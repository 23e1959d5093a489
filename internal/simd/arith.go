package simd

import "math/bits"

//go:generate go run -C gen ./arith -pkg simd -out ../arith_amd64.s -stubs ../arith_amd64.go

// The functions here wrap around, and report whether every result is certainly
// exact. Each operand is as long as dst, or is one value for all of it.

// arithKernel computes groups of 8 values, stepping through each operand by so
// many bytes, and returns the OR of each of two values that it derives from them.
type arithKernel func(dst, a, b *int64, groups, aStep, bStep int) (first, second int64)

// operand is a slice or a constant, read as values[i&mask].
type operand struct {
	values []int64
	mask   int
}

func operandOf(values []int64, n int) operand {
	if len(values) == 1 {
		return operand{values, 0}
	}
	return operand{values[:n], -1}
}

func arithGroups(avx2, avx512 arithKernel, dst []int64, a, b operand) (done int, first, second int64) {
	groups, kernel := len(dst)>>3, avx2
	if groups == 0 || Level == Plain {
		return 0, 0, 0
	}
	if Level == AVX512 {
		kernel = avx512
	}
	first, second = kernel(&dst[0], &a.values[0], &b.values[0], groups, 64&a.mask, 64&b.mask)
	return groups << 3, first, second
}

// CheckedAdd sets dst to a + b.
func CheckedAdd(dst, a, b []int64) bool {
	left, right := operandOf(a, len(dst)), operandOf(b, len(dst))
	i, overflow, _ := arithGroups(checkedAddAVX2, checkedAddAVX512, dst, left, right)
	for ; i < len(dst); i++ {
		x, y := a[i&left.mask], b[i&right.mask]
		dst[i] = x + y
		overflow |= (x ^ (x + y)) & (y ^ (x + y))
	}
	return overflow >= 0
}

// CheckedSub sets dst to a - b.
func CheckedSub(dst, a, b []int64) bool {
	left, right := operandOf(a, len(dst)), operandOf(b, len(dst))
	i, overflow, _ := arithGroups(checkedSubAVX2, checkedSubAVX512, dst, left, right)
	for ; i < len(dst); i++ {
		x, y := a[i&left.mask], b[i&right.mask]
		dst[i] = x - y
		overflow |= (x ^ y) & (x ^ (x - y))
	}
	return overflow >= 0
}

// CheckedMul sets dst to a * b. It judges by the operands' greatest magnitudes,
// so it may doubt results that are exact.
func CheckedMul(dst, a, b []int64) bool {
	left, right := operandOf(a, len(dst)), operandOf(b, len(dst))
	i, aBits, bBits := arithGroups(checkedMulAVX2, checkedMulAVX512, dst, left, right)
	for ; i < len(dst); i++ {
		x, y := a[i&left.mask], b[i&right.mask]
		dst[i] = x * y
		aBits, bBits = aBits|(x^x>>63), bBits|(y^y>>63)
	}
	return bits.Len64(uint64(aBits))+bits.Len64(uint64(bBits)) <= 62
}
