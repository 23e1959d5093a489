package simd

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func checkMask(t *testing.T, name string, n int, fill func(mask []uint64), want func(i int) bool) {
	t.Helper()
	mask := slices.Repeat([]uint64{math.MaxUint64}, (n+63)/64)
	fill(mask)
	for i := range 64 * len(mask) {
		if got := mask[i/64]>>(i%64)&1 == 1; got != (i < n && want(i)) {
			t.Fatalf("%v: %s of %d values: bit %d is %v", Level, name, n, i, got)
		}
	}
}

func checkComparisons[T int32 | int64](t *testing.T, random *rand.Rand, pool ...T) {
	t.Helper()
	pick := func() T { return pool[random.IntN(len(pool))] }
	n, bounds := random.IntN(300), [2]T{pick(), pick()}
	slices.Sort(bounds[:])
	a, b := make([]T, n), make([]T, n)
	for i := range a {
		a[i], b[i] = pick(), pick()
	}
	checkMask(t, "between", n, func(m []uint64) { MaskBetween(m, a, &bounds) }, func(i int) bool { return a[i] >= bounds[0] && a[i] <= bounds[1] })
	checkMask(t, "less", n, func(m []uint64) { MaskLess(m, a, b) }, func(i int) bool { return a[i] < b[i] })
	checkMask(t, "equal", n, func(m []uint64) { MaskEqual(m, a, b) }, func(i int) bool { return a[i] == b[i] })
}

func TestMasks(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(1, 2))
		for range 300 {
			checkComparisons[int32](t, random, math.MinInt32, -2, -1, 0, 1, 7, math.MaxInt32)
			checkComparisons[int64](t, random, math.MinInt64, -1<<32, -1, 0, 1, 1<<31, 1<<32, math.MaxInt64)

			set := make([]uint64, []int{5, RegisterSetWords, 200}[random.IntN(3)])
			for i := range set {
				set[i] = random.Uint64() * uint64(random.IntN(4))
			}
			n := random.IntN(300)
			codes, flags := make([]uint32, n), make([]byte, n)
			var selected []uint32
			for i := range codes {
				codes[i], flags[i] = random.Uint32N(uint32(64*len(set))), byte(random.Uint32())
				if set[i/64]>>(i%64)&1 == 1 {
					selected = append(selected, codes[i])
				}
			}
			checkMask(t, "members", n, func(m []uint64) { MaskMembers(m, codes, set) }, func(i int) bool { return set[codes[i]/64]>>(codes[i]%64)&1 == 1 })
			checkMask(t, "true", n, func(m []uint64) { MaskTrue(m, flags) }, func(i int) bool { return flags[i]&1 == 1 })
			dst := make([]uint32, n+1)
			if got := dst[:SelectMasked(dst[:n], codes, set)]; !slices.Equal(got, selected) || dst[n] != 0 {
				t.Fatalf("%v: selected %v, want %v", Level, got, selected)
			}
		}
	})
}

func TestSpread(t *testing.T) {
	EachLevel(func() {
		random := rand.New(rand.NewPCG(5, 6))
		for range 500 {
			n, absentOneIn := random.IntN(400), 1+random.IntN(20)
			mask, want := make([]uint64, n/64+1), make([]uint32, n)
			var values []uint32
			for i := range want {
				if want[i] = 7; random.IntN(absentOneIn) > 0 {
					want[i], mask[i>>6] = random.Uint32(), mask[i>>6]|1<<(i&63)
					values = append(values, want[i])
				}
			}
			got := make([]uint32, n)
			if Spread(got, values, mask, 7); !slices.Equal(got, want) {
				t.Fatalf("%v: got %v, want %v", Level, got, want)
			}
		}
	})
}
