package simd

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPick(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 500 {
			table, codes := make([]uint64, 1+random.IntN(20)), make([]uint32, random.IntN(50))
			for i := range table {
				table[i] = random.Uint64()
			}
			want, got := make([]uint64, len(codes)+1), make([]uint64, len(codes)+1)
			for i := range codes {
				codes[i] = random.Uint32N(uint32(len(table)))
				want[i] = table[codes[i]]
			}
			if Pick(got, table, codes); !slices.Equal(got, want) {
				t.Fatalf("%v: got %v, want %v", Level, got, want)
			}
		}
	})
}
