package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestUnpack(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 2000 {
			width, n := random.IntN(33), 1+random.IntN(200)
			src := make([]byte, (n*width+7)/8+random.IntN(80))
			for i := range src {
				src[i] = byte(random.Uint32())
			}
			want, got := make([]uint32, n), make([]uint32, n+1)
			for bit := range n * width {
				want[bit/width] |= uint32(src[bit/8]>>(bit%8)&1) << (bit % width)
			}
			greatest := Unpack(got[:n], src, width)
			if !slices.Equal(got, append(want, 0)) || greatest != slices.Max(want) {
				t.Fatalf("%v: %d values of %d bits: got %v up to %d, want %v", Level, n, width, got, greatest, want)
			}
		}
	})
}
