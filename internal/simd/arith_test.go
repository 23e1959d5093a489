package simd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestCheckedArithmetic(t *testing.T) {
	operations := []struct {
		checked func(dst, a, b []int64) bool
		exact   func(z, x, y *big.Int) *big.Int
	}{{CheckedAdd, (*big.Int).Add}, {CheckedSub, (*big.Int).Sub}, {CheckedMul, (*big.Int).Mul}}
	EachLevel(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for round := range 3000 {
			op, dst := operations[round%3], make([]int64, 1+random.IntN(40))
			values := func(bits int) []int64 {
				all := make([]int64, []int{1, len(dst)}[random.IntN(2)])
				for i := range all {
					all[i] = int64(random.Uint64()) >> (64 - bits)
				}
				return all
			}
			aBits, bBits := min(64, 1+random.IntN(90)), min(64, 1+random.IntN(90))
			a, b := values(aBits), values(bBits)
			ok := op.checked(dst, a, b)
			if !ok && aBits+bBits <= 62 {
				t.Fatalf("%v: operation %d doubts %v and %v", Level, round%3, a, b)
			}
			for i, got := range dst {
				want := op.exact(new(big.Int), big.NewInt(a[i%len(a)]), big.NewInt(b[i%len(b)]))
				if low := new(big.Int).And(want, new(big.Int).SetUint64(math.MaxUint64)); uint64(got) != low.Uint64() || ok && !want.IsInt64() {
					t.Fatalf("%v: operation %d, value %d of %v and %v = %d, %v", Level, round%3, i, a, b, got, ok)
				}
			}
		}
	})
}
