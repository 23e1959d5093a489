package orc

import (
	"encoding/binary"
	"math/bits"
)

const (
	maxShortRepeat = 10
	maxByteRun     = 130
	maxByteLiteral = 128

	// minSteady is the least run of equal steps that is worth ending a packed run for.
	minSteady = 8
)

func zigzag(x int64) uint64 { return uint64(x<<1 ^ x>>63) }

// appendByteRuns is the inverse of [byteRuns].
func appendByteRuns(dst, src []byte) []byte {
	startsRun := func(at int) bool { return at+2 < len(src) && src[at] == src[at+1] && src[at] == src[at+2] }
	for len(src) > 0 {
		n := 1
		if startsRun(0) {
			for n < min(len(src), maxByteRun) && src[n] == src[0] {
				n++
			}
			dst = append(dst, byte(n-minRun), src[0])
		} else {
			for n < min(len(src), maxByteLiteral) && !startsRun(n) {
				n++
			}
			dst = append(append(dst, byte(-n)), src[:n]...)
		}
		src = src[n:]
	}
	return dst
}

// appendIntegerRuns writes version 2, without patched runs.
func appendIntegerRuns(dst []byte, values []int64, signed bool) []byte {
	for len(values) > 0 {
		window := values[:min(len(values), maxRun)]
		start, n := findSteady(window)
		if start > 0 {
			dst = appendVarying(dst, window[:start], signed)
		}
		if start == 0 {
			dst = appendSteady(dst, window[:n], signed)
			start = n
		}
		values = values[start:]
	}
	return dst
}

// findSteady returns where equal steps first last long enough, or else the end.
// The length is known only if they start at once.
func findSteady(values []int64) (start, n int) {
	for i := 2; i < len(values); i++ {
		if values[i]-values[i-1] != values[i-1]-values[i-2] {
			if i-start >= minSteady {
				return start, i - start
			}
			start = i - 1
		} else if start > 0 && i-start >= minSteady {
			return start, 0
		}
	}
	if len(values)-start >= minSteady {
		return start, len(values) - start
	}
	return len(values), 0
}

func coded(x int64, signed bool) uint64 {
	if signed {
		return zigzag(x)
	}
	return uint64(x)
}

func appendHeader(dst []byte, kind, code, n int) []byte {
	return append(dst, byte(kind<<6|code<<1|(n-1)>>8), byte(n-1))
}

func appendDeltaHeader(dst []byte, code int, values []int64, signed bool) []byte {
	dst = binary.AppendUvarint(appendHeader(dst, delta, code, len(values)), coded(values[0], signed))
	return binary.AppendUvarint(dst, zigzag(values[1]-values[0]))
}

func appendSteady(dst []byte, values []int64, signed bool) []byte {
	if len(values) > maxShortRepeat || values[0] != values[1] {
		return appendDeltaHeader(dst, 0, values, signed)
	}
	x := coded(values[0], signed)
	bytes := (bits.Len64(x|1) + 7) / 8
	dst = append(dst, byte((bytes-1)<<3|(len(values)-minRun)))
	return binary.BigEndian.AppendUint64(dst, x<<(64-8*bytes))[:len(dst)+bytes]
}

func appendVarying(dst []byte, values []int64, signed bool) []byte {
	var packed [maxRun]uint64
	var all uint64
	for i, x := range values {
		packed[i] = coded(x, signed)
		all |= packed[i]
	}
	if len(values) >= minSteady && all>>62 == 0 && values[0] != values[1] {
		if steps := stepBits(values); steps < all>>1 {
			sign := (values[1]-values[0])>>63 | 1
			for i, x := range values[2:] {
				packed[i] = uint64(sign * (x - values[i+1]))
			}
			code := alignedCode(steps | 2) // the code of one bit means equal steps
			return appendPacked(appendDeltaHeader(dst, code, values, signed), packed[:len(values)-2], widths[code])
		}
	}
	code := alignedCode(all)
	return appendPacked(appendHeader(dst, direct, code, len(values)), packed[:len(values)], widths[code])
}

// stepBits returns the bits of the steps' sizes, with the top one set if they
// change direction.
func stepBits(values []int64) uint64 {
	sign, all := (values[1]-values[0])>>63|1, int64(0)
	for i := 2; i < len(values) && all >= 0; i++ {
		all |= sign * (values[i] - values[i-1])
	}
	return uint64(all)
}

// alignedCode takes a width that divides or fills bytes, which compress better.
func alignedCode(all uint64) int {
	width := bits.Len64(all | 1)
	if width > 4 {
		width = (width + 7) &^ 7
	} else if width == 3 {
		width = 4
	}
	return widthCode(width)
}

func appendPacked(dst []byte, values []uint64, width int) []byte {
	if width >= 8 {
		for _, x := range values {
			dst = binary.BigEndian.AppendUint64(dst, x<<(64-width))[:len(dst)+width/8]
		}
		return dst
	}
	for i, x := range values {
		if bit := i * width & 7; bit == 0 {
			dst = append(dst, byte(x)<<(8-width))
		} else {
			dst[len(dst)-1] |= byte(x) << (8 - width - bit)
		}
	}
	return dst
}

// bitBuffer collects bits, the highest of a byte first.
type bitBuffer struct {
	bytes []byte
	n     int
}

func (b *bitBuffer) add(bit byte) {
	if b.n&7 == 0 {
		b.bytes = append(b.bytes, 0)
	}
	b.bytes[b.n>>3] |= bit << (7 - b.n&7)
	b.n++
}

func (b *bitBuffer) addOnes(n int) {
	for ; n > 0 && b.n&7 != 0; n-- {
		b.add(1)
	}
	for ; n >= 8; n -= 8 {
		b.bytes, b.n = append(b.bytes, 0xff), b.n+8
	}
	for range n {
		b.add(1)
	}
}
