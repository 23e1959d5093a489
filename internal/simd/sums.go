package simd

import "math/bits"

//go:generate go run -C gen ./sums -pkg simd -out ../sums_amd64.s -stubs ../sums_amd64.go

// FewGroups is the most groups that [SumByGroup] takes.
const FewGroups = 16

// SumByGroup adds up values by their ids, which are below groups. It reports
// false if some value is so large that a sum might pass 62 bits.
func SumByGroup(values []int64, ids []uint32, groups int) (sums [FewGroups]int64, ok bool) {
	ids = ids[:len(values)]
	bias := int64(1) << (61 - bits.Len(uint(len(values))))
	done, seen := 0, int64(0)
	if len(values) >= 8 && (Level == AVX512 || Level == AVX2 && groups <= 8) {
		done = len(values) &^ 7
		for first := 0; first < groups; first += 4 {
			var lanes [5][8]int64
			if Level == AVX512 {
				sumFourAVX512(&lanes, &values[0], &ids[0], done, int64(first), bias)
			} else {
				sumFourAVX2(&lanes, &values[0], &ids[0], done, int64(first), bias)
			}
			for lane := range 8 {
				for g := range 4 {
					sums[first+g] += lanes[g][lane]
				}
				seen |= lanes[4][lane]
			}
		}
	}
	seen |= sumByGroupPlain(&sums, values[done:], ids[done:], bias)
	return sums, uint64(seen) < uint64(2*bias)
}

// sumByGroupPlain keeps four sums for each group, so that an addition seldom
// waits for the one before it.
func sumByGroupPlain(sums *[FewGroups]int64, values []int64, ids []uint32, bias int64) (seen int64) {
	var stripes [4][FewGroups]int64
	ids = ids[:len(values)]
	for i, x := range values {
		stripes[i&3][ids[i]%FewGroups] += x
		seen |= x + bias
	}
	for g := range sums {
		sums[g] += stripes[0][g] + stripes[1][g] + stripes[2][g] + stripes[3][g]
	}
	return seen
}
