package function

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Groups assigns each row of a batch to a group. All the accumulators of an
// operator get the same one, so it keeps the work that they share.
type Groups struct {
	IDs   []uint32 // one for each row
	Count int      // the groups that exist; every id is below it

	totals []total
	flat   vector.Vector
	ones   []int64
}

// total is the sums of a vector by group or, with no vector, the groups' sizes.
type total struct {
	of   *vector.Vector
	sums [simd.FewGroups]int64
	ok   bool
}

// Set starts a new batch.
func (g *Groups) Set(ids []uint32, count int) { g.IDs, g.Count, g.totals = ids, count, g.totals[:0] }

// Few reports whether the groups are so few, and the rows so many, that it pays
// to reduce the batch by [Groups.Sizes] and [Groups.Sums].
func (g *Groups) Few() bool { return g.Count <= simd.FewGroups && len(g.IDs) >= 32 }

// Sizes returns the number of rows in each of few groups, borrowed.
func (g *Groups) Sizes() []int64 {
	sizes, _ := g.Sums(nil)
	return sizes
}

// Sums returns, for each of few groups, the sum of a vector of int64 that has no
// null row, borrowed. It reports false if a sum might pass 62 bits.
func (g *Groups) Sums(v *vector.Vector) ([]int64, bool) {
	at := slices.IndexFunc(g.totals, func(t total) bool { return t.of == v })
	if at < 0 {
		at, g.totals = len(g.totals), append(g.totals, g.add(v))
	}
	return g.totals[at].sums[:g.Count], g.totals[at].ok
}

func (g *Groups) add(v *vector.Vector) total {
	t, n := total{of: v, ok: true}, len(g.IDs)
	switch {
	case v != nil:
		t.sums, t.ok = simd.SumByGroup(vector.Values[int64](g.flat.Flatten(v))[:n], g.IDs, g.Count)
	case g.Count == 1:
		t.sums[0] = int64(n)
	default:
		for len(g.ones) < n {
			g.ones = append(g.ones, 1)
		}
		t.sums, _ = simd.SumByGroup(g.ones[:n], g.IDs, g.Count)
	}
	return t
}
