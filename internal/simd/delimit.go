package simd

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

//go:generate go run -C gen ./delimit -pkg simd -out ../delimit_amd64.s -stubs ../delimit_amd64.go

// MatchBytes sets bit j of dst[i][k] where byte 64i+j of text is needle k.
func MatchBytes(dst [][5]uint64, text []byte, needles *[5]byte) {
	switch text = text[:64*len(dst)]; {
	case len(dst) == 0:
	case Level == AVX512:
		matchBytesAVX512(&dst[0], &text[0], len(dst), needles)
	case Level == AVX2:
		matchBytesAVX2(&dst[0], &text[0], len(dst), needles)
	default:
		matchBytesPlain(dst, text, needles)
	}
}

func matchBytesPlain(dst [][5]uint64, text []byte, needles *[5]byte) {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	for i := range dst {
		block := (*[64]byte)(text[64*i:])
		for k, needle := range needles {
			var mask uint64
			for at := 0; at < 64; at += 8 {
				x := binary.LittleEndian.Uint64(block[at:]) ^ ones*uint64(needle)
				zeros := ^(x&low + low | x | low)
				mask |= zeros >> 7 * 0x0102040810204080 >> 56 << at
			}
			dst[i][k] = mask
		}
	}
}

// AppendBitPositions appends base plus the position of each bit that is set in mask.
func AppendBitPositions(dst []uint32, mask []uint64, base uint32) []uint32 {
	if Level == AVX512 && len(mask) > 0 {
		n := len(dst)
		dst = slices.Grow(dst, 64*len(mask))
		return dst[:n+bitPositionsAVX512(&dst[:n+1][n], &mask[0], len(mask), base)]
	}
	for _, word := range mask {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, base+uint32(bits.TrailingZeros64(word)))
		}
		base += 64
	}
	return dst
}
