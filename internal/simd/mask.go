package simd

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

//go:generate go run -C gen ./mask -pkg simd -out ../mask_amd64.s -stubs ../mask_amd64.go

// A mask has one bit for each value; the bits of its last word past them are zero.

// maskKernel sets words of a mask, each from 64 values at a and what lies at b.
type maskKernel func(mask *uint64, words int, a, b *byte, size int)

// maskWords runs the kernel for this processor on the whole words of a mask of n
// values, and returns how many values it covered.
func maskWords(avx2, avx512 maskKernel, mask []uint64, n int, a, b *byte, size int) int {
	words := len(mask[:n>>6])
	switch {
	case words == 0 || Level == Plain:
		return 0
	case Level == AVX2:
		avx2(&mask[0], words, a, b, size)
	default:
		avx512(&mask[0], words, a, b, size)
	}
	return words << 6
}

func address[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// MaskBetween marks the values from bounds[0] to bounds[1], which is no lower.
func MaskBetween[T int32 | int64](mask []uint64, values []T, bounds *[2]T) {
	avx2, avx512 := maskKernel(between32AVX2), maskKernel(between32AVX512)
	if unsafe.Sizeof(bounds[0]) == 8 {
		avx2, avx512 = between64AVX2, between64AVX512
	}
	low, span := int64(bounds[0]), uint64(int64(bounds[1])-int64(bounds[0]))
	for at := maskWords(avx2, avx512, mask, len(values), address(values), address(bounds[:]), 0); at < len(values); at += 64 {
		var word uint64
		for i, x := range values[at:min(at+64, len(values))] {
			word |= bit(uint64(int64(x)-low) <= span) << (i & 63)
		}
		mask[at>>6] = word
	}
}

// MaskLess marks where a is below b.
func MaskLess[T int32 | int64](mask []uint64, a, b []T) {
	avx2, avx512 := maskKernel(less32AVX2), maskKernel(less32AVX512)
	if b = b[:len(a)]; unsafe.Sizeof(a[0]) == 8 {
		avx2, avx512 = less64AVX2, less64AVX512
	}
	for at := maskWords(avx2, avx512, mask, len(a), address(a), address(b), 0); at < len(a); at += 64 {
		var word uint64
		for i, x := range a[at:min(at+64, len(a))] {
			word |= bit(x < b[at+i]) << (i & 63)
		}
		mask[at>>6] = word
	}
}

// MaskEqual marks where a equals b.
func MaskEqual[T int32 | int64](mask []uint64, a, b []T) {
	avx2, avx512 := maskKernel(equal32AVX2), maskKernel(equal32AVX512)
	if b = b[:len(a)]; unsafe.Sizeof(a[0]) == 8 {
		avx2, avx512 = equal64AVX2, equal64AVX512
	}
	for at := maskWords(avx2, avx512, mask, len(a), address(a), address(b), 0); at < len(a); at += 64 {
		var word uint64
		for i, x := range a[at:min(at+64, len(a))] {
			word |= bit(x == b[at+i]) << (i & 63)
		}
		mask[at>>6] = word
	}
}

// RegisterSetWords is the length of a set that [MaskMembers] keeps in registers,
// which is several times faster. Pad a shorter set to it.
const RegisterSetWords = 64

// MaskMembers marks the codes whose bit is set in set, which covers them all.
func MaskMembers(mask []uint64, codes []uint32, set []uint64) {
	avx512 := maskKernel(membersAVX512)
	if len(set) == RegisterSetWords {
		avx512 = registerMembersAVX512
	}
	if len(codes) > 0 {
		_ = set[0]
	}
	for at := maskWords(membersAVX2, avx512, mask, len(codes), address(codes), address(set), 2*len(set)-1); at < len(codes); at += 64 {
		var word uint64
		for i, code := range codes[at:min(at+64, len(codes))] {
			word |= set[code>>6] >> (code & 63) & 1 << (i & 63)
		}
		mask[at>>6] = word
	}
}

// MaskTrue marks the bytes whose lowest bit is set.
func MaskTrue(mask []uint64, flags []byte) {
	for at := 0; at < len(flags); at += 64 {
		var word uint64
		chunk, i := flags[at:min(at+64, len(flags))], 0
		for ; i+8 <= len(chunk); i += 8 {
			// The product gathers the low bit of each byte into its top byte.
			word |= binary.LittleEndian.Uint64(chunk[i:]) & 0x0101010101010101 * 0x0102040810204080 >> 56 << (i & 63)
		}
		for ; i < len(chunk); i++ {
			word |= uint64(chunk[i]&1) << (i & 63)
		}
		mask[at>>6] = word
	}
}

// SelectMasked copies the marked rows to dst, which is at least as long as
// rows, and returns how many they are. It ignores bits past the rows.
func SelectMasked(dst, rows []uint32, mask []uint64) int {
	dst, mask = dst[:len(rows)], mask[:(len(rows)+63)>>6]
	n, words := 0, len(rows)>>6
	switch {
	case words == 0 || Level == Plain:
		words = 0
	case Level == AVX2:
		n = selectMaskedAVX2(&dst[0], &rows[0], &mask[0], words)
	default:
		n = selectMaskedAVX512(&dst[0], &rows[0], &mask[0], words)
	}
	for at := words << 6; at < len(rows); at += 64 {
		for word := mask[at>>6] & (1<<min(64, len(rows)-at) - 1); word != 0; word &= word - 1 {
			dst[n] = rows[at+bits.TrailingZeros64(word)]
			n++
		}
	}
	return n
}

// Spread is the inverse of [SelectMasked]: it sets each marked element of dst to
// the next of values, which are enough, and the others to absent.
func Spread(dst, values []uint32, mask []uint64, absent uint32) {
	const reach = 16 // a kernel loads so many values at once
	words, used := 0, 0
	for ; Level > Plain && words < len(dst)>>6; words++ {
		count := bits.OnesCount64(mask[words])
		if used+count+reach > len(values) {
			break
		}
		used += count
	}
	switch {
	case words == 0:
	case Level == AVX2:
		spreadAVX2(&dst[0], &values[0], &mask[0], words, absent)
	default:
		spreadAVX512(&dst[0], &values[0], &mask[0], words, absent)
	}
	for at := words << 6; at < len(dst); at += 64 {
		word, chunk, i := mask[at>>6], dst[at:min(at+64, len(dst))], 0
		for ; i < len(chunk) && used < len(values); i, word = i+1, word>>1 {
			keep := -uint32(word & 1)
			chunk[i] = values[used]&keep | absent&^keep
			used += int(word & 1)
		}
		for ; i < len(chunk); i++ {
			chunk[i] = absent
		}
	}
}
