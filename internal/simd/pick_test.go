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

func TestPickFromALargeTable(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(7, 8))
		for range 500 {
			table, codes := make([]uint64, 17+random.IntN(200)), make([]uint32, random.IntN(300))
			for i := range table {
				table[i] = random.Uint64()
			}
			for i, code, jumpOneIn := 0, 0, 1+random.IntN(200); i < len(codes); i++ {
				if code += random.IntN(3); random.IntN(jumpOneIn) == 0 {
					code = random.IntN(len(table))
				}
				codes[i] = uint32(code % len(table))
			}
			got := make([]uint64, len(codes))
			Pick(got, table, codes)
			for i, code := range codes {
				if got[i] != table[code] {
					t.Fatalf("%v: value %d of the codes %v is wrong", Level, i, codes)
				}
			}
		}
	})
}
