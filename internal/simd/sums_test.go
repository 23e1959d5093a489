package simd

import (
	"math/rand/v2"
	"testing"
)

func TestSumByGroupMatchesPlainSums(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 600 {
		groups, n := 1+random.IntN(FewGroups), 1+random.IntN(200)
		values, ids := make([]int64, n), make([]uint32, n)
		var want [FewGroups]int64
		for i := range values {
			values[i], ids[i] = int64(random.Uint64())>>16, uint32(random.IntN(groups))
			want[ids[i]] += values[i]
		}
		small := round%3 != 0
		if !small {
			values[random.IntN(n)] = 1<<62 - random.Int64N(2)<<63
		}
		EachLevel(func() {
			if got, ok := SumByGroup(values, ids, groups); ok != small || ok && got != want {
				t.Fatalf("%v, round %d: got %v, %t; want %v, %t", Level, round, got, ok, want, small)
			}
		})
	}
}
