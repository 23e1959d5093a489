package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestMatchBytesAndTheirPositions(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(1, 2))
		needles := [5]byte{0, 1, 2, 0x80, 0xff}
		for range 200 {
			text, kinds := make([]byte, 64*random.IntN(5)), 1+random.IntN(9)
			for i := range text {
				text[i] = []byte{0, 1, 2, 0x80, 0xff, 0x7f, 0x81, 3, 'a'}[random.IntN(kinds)]
			}
			masks := make([][5]uint64, len(text)/64)
			MatchBytes(masks, text, &needles)
			for k, needle := range needles {
				var mask []uint64
				for _, words := range masks {
					mask = append(mask, words[k])
				}
				want := []uint32{7}
				for i, c := range text {
					if c == needle {
						want = append(want, uint32(1000+i))
					}
				}
				if got := AppendBitPositions([]uint32{7}, mask, 1000); !slices.Equal(got, want) {
					t.Fatalf("%v: %d in %v: got %v", Level, needle, text, got)
				}
			}
		}
	})
}
