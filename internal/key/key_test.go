package key

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func concurrently(tasks int, task func(int)) error {
	var group sync.WaitGroup
	for i := range tasks {
		group.Go(func() { task(i) })
	}
	group.Wait()
	return nil
}

// keyCase is some key columns, whose rows are drawn from a limited set of values.
type keyCase struct {
	random    *rand.Rand
	types     []*types.Type
	pools     []*vector.Vector
	comparers []Compare
}

func eachCase(t *testing.T, rounds int, test func(*testing.T, *keyCase)) {
	for round := range rounds {
		c := &keyCase{random: rand.New(rand.NewPCG(uint64(round), 7))}
		for range 1 + c.random.IntN(2)*c.random.IntN(3) {
			column := vectortest.Type(c.random, 1).MapStrings(func(t *types.Type) *types.Type {
				return t.WithCollation([]string{"", "UTF8_LCASE", "UNICODE_CI_AI"}[round%3])
			})
			pool := vector.Of(column, vectortest.Values(c.random, column, 1+c.random.IntN(300))...)
			pool.ID = vector.NewID()
			c.types, c.pools, c.comparers = append(c.types, column), append(c.pools, pool), append(c.comparers, Comparer(column))
		}
		t.Run(fmt.Sprint(round, c.types), func(t *testing.T) { test(t, c) })
	}
}

// batch returns n rows in any shape, at times with equal keys side by side.
func (c *keyCase) batch(n int) *vector.Batch {
	b, run := &vector.Batch{Len: n}, 1+c.random.IntN(2)*5
	for _, pool := range c.pools {
		v := new(vector.Vector)
		for i, codes := 0, v.ResetDict(pool, n); i < n; i++ {
			if codes[i] = uint32(c.random.IntN(pool.Len)); i%run != 0 {
				codes[i] = codes[i-1]
			}
		}
		if c.random.IntN(2) == 0 {
			v = vectortest.Shaped(c.random, v.Type, vectortest.Rows(v))
		}
		b.Columns = append(b.Columns, v)
	}
	return b
}

func (c *keyCase) equal(a []*vector.Vector, i int, b []*vector.Vector, j int) bool {
	return compareRows(c.comparers, a, i, b, j) == 0
}

func TestComparerOrder(t *testing.T) {
	long := strings.Repeat("x", 20)
	for _, ascending := range []*vector.Vector{
		vector.Of(types.Double, nil, math.Inf(-1), -1.5, 0.0, 5e-324, math.Inf(1), math.NaN()),
		vector.Of(types.String, nil, "", "\x00", "a", "a\x00", long, long+"a", "é"),
		vector.Of(types.Decimal(38, 0), types.Int128{Hi: -5}, types.Widen(-1), types.Widen(3), types.Int128{Lo: 1 << 63}),
		vector.Of(types.Array(types.Long, true), []types.Value{}, []types.Value{nil}, []types.Value{int64(1)}, []types.Value{int64(1), nil}),
	} {
		compare := Comparer(ascending.Type)
		for i := range ascending.Len {
			for j := range ascending.Len {
				if got := compare(ascending, i, ascending, j); (got < 0) != (i < j) || (got == 0) != (i == j) {
					t.Errorf("%v against %v: %d", ascending.Value(i), ascending.Value(j), got)
				}
			}
		}
	}
	zeros := vector.Of(types.Double, 0.0, math.Copysign(0, -1))
	if Comparer(types.Double)(zeros, 0, zeros, 1) != 0 {
		t.Error("-0.0 differs from 0.0")
	}
}

func TestGrouperNumbersEqualKeysAlike(t *testing.T) {
	eachCase(t, 200, func(t *testing.T, c *keyCase) {
		g := NewGrouper(c.types)
		for range 8 {
			b := c.batch(1 + c.random.IntN(400))
			for i, id := range g.Assign(b.Columns, b.Len) {
				if !c.equal(b.Columns, i, g.Keys(), int(id)) {
					t.Fatalf("row %d is in the group of another key", i)
				}
			}
			if c.random.IntN(10) == 0 {
				g.Reset()
			}
		}
		byKey := slices.Clone(vector.Identity(g.Len()))
		slices.SortFunc(byKey, func(i, j uint32) int { return compareRows(c.comparers, g.Keys(), int(i), g.Keys(), int(j)) })
		for i := 1; i < len(byKey); i++ {
			if c.equal(g.Keys(), int(byKey[i-1]), g.Keys(), int(byKey[i])) {
				t.Fatalf("groups %d and %d have one key", byKey[i-1], byKey[i])
			}
		}
	})
}

func TestGrouperMovesBetweenDirectAndHashedKeys(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 9))
		g, numbers := NewGrouper([]*types.Type{types.Long}), map[types.Value]uint32{}
		for range 60 {
			// Mostly close together; at times in runs, drifting, or far apart.
			run, width := 1+random.IntN(8)/7*4, int64(300)<<(random.IntN(8)/6*random.IntN(3)+random.IntN(30)/29*40)
			values := make([]types.Value, 1+random.IntN(200))
			for i := range values {
				if i%run != 0 {
					values[i] = values[i-1]
				} else if run > 1 || random.IntN(50) > 0 {
					values[i] = random.Int64N(width)
				}
			}
			for i, id := range g.Assign([]*vector.Vector{vector.Of(types.Long, values...)}, len(values)) {
				if known, ok := numbers[values[i]]; ok && known != id || g.Keys()[0].Value(int(id)) != values[i] {
					t.Fatalf("seed %d: %v has the wrong number", seed, values[i])
				}
				numbers[values[i]] = id
			}
		}
	}
}

func TestSetTellsCollidingKeysApart(t *testing.T) {
	// So many keys that some share the half of the hash that a slot holds.
	const n = 400_000
	keys := vector.New(types.Double, n)
	for i := range n {
		vector.Values[float64](keys)[i] = math.Sqrt(float64(i))
	}
	set, inserted, found := NewSet([]*types.Type{types.Double}), make([]uint32, n), make([]uint32, n)
	set.Insert([]*vector.Vector{keys}, inserted)
	set.Find([]*vector.Vector{keys}, found)
	if set.Len() != n || !slices.Equal(inserted, found) {
		t.Fatalf("%d keys; found as inserted: %v", set.Len(), slices.Equal(inserted, found))
	}
}

func TestIndexFindsExactlyTheEqualRows(t *testing.T) {
	eachCase(t, 300, func(t *testing.T, c *keyCase) {
		build, probe := c.batch(c.random.IntN(200)).Clone(), c.batch(1+c.random.IntN(100))
		spec := IndexSpec{Keys: build.Columns, Rows: build.Len, Parallel: concurrently, Account: memory.NewBudget(1 << 30).Open("test")}
		for range c.types {
			spec.NullSafe = append(spec.NullSafe, c.random.IntN(4) == 0)
		}
		index, err := NewIndex(spec)
		if err != nil {
			t.Fatal(err)
		}
		filter, err := index.Filter(0)
		if err != nil {
			t.Fatal(err)
		}
		passed := (&Tester{Filter: filter}).Select(probe.Columns[0], nil)
		for i, row := range (&Finder{Index: index}).Find(probe.Columns, probe.Len) {
			var got, want []uint32
			for ; row != None; row = index.After(row) {
				got = append(got, row)
			}
			for j := range build.Len {
				if c.equal(probe.Columns, i, build.Columns, j) && !index.unmatchable(j) {
					want = append(want, uint32(j))
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("row %d pairs with %v, want %v", i, got, want)
			}
			if len(want) > 0 && !probe.Columns[0].IsNull(i) && !slices.Contains(passed, uint32(i)) {
				t.Fatalf("the filter drops row %d, which has a pair", i)
			}
		}
	})
}

func TestSortIsStableAndAgreesWithComparer(t *testing.T) {
	eachCase(t, 200, func(t *testing.T, c *keyCase) {
		n := 1 + c.random.IntN(600)
		if c.random.IntN(40) == 0 {
			n = 70_000
		}
		var keys []Order
		for _, column := range c.batch(n).Clone().Columns {
			keys = append(keys, Order{column, c.random.IntN(2) == 0, c.random.IntN(2) == 0})
		}
		want := slices.Clone(vector.Identity(n))
		slices.SortStableFunc(want, func(i, j uint32) int {
			for k, key := range keys {
				order := c.comparers[k](key.Values, int(i), key.Values, int(j))
				if null := key.Values.IsNull(int(i)) || key.Values.IsNull(int(j)); null && !key.NullsFirst || !null && key.Descending {
					order = -order
				}
				if order != 0 {
					return order
				}
			}
			return 0
		})
		if got, _ := new(Sorter).Sort(t.Context(), keys, n, concurrently); !slices.Equal(got, want) {
			t.Fatal("the orders differ")
		}
		var cutoff Cutoff
		place := c.random.IntN(n)
		cutoff.Set(keys[0], int(want[place]))
		kept := cutoff.Select(keys[0])
		for _, row := range want[:place+1] {
			if _, ok := slices.BinarySearch(kept, row); !ok {
				t.Fatalf("the cutoff drops row %d, which is before it", row)
			}
		}
	})
}

func TestGrouperFactorsLargeDictionaries(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	dictionary := func(distinct int) *vector.Vector {
		values := make([]types.Value, 3000)
		for i := range values {
			if random.IntN(20) > 0 {
				values[i] = fmt.Sprint("a long enough value ", random.IntN(distinct))
			}
		}
		v := vector.Of(types.String, values...)
		v.ID = vector.NewID()
		return v
	}
	g, numbers := NewGrouper([]*types.Type{types.String, types.String, types.String, types.Long}), map[string]uint32{}
	var dictionaries []*vector.Vector
	for round := range 200 {
		if round%50 == 0 {
			dictionaries = []*vector.Vector{dictionary(3), dictionary(4), dictionary(2 + round/10)}
		}
		const n = 100
		keys := []*vector.Vector{{}, {}, {}, vector.New(types.Long, n)}
		first, second := keys[0].ResetDict(dictionaries[0], n), keys[2].ResetDict(dictionaries[2], n)
		keys[1].SetDict(dictionaries[1], first)
		for i := range n {
			first[i], second[i], vector.Values[int64](keys[3])[i] = random.Uint32N(3000), random.Uint32N(3000), random.Int64N(3)
		}
		for i, id := range g.Assign(keys, n) {
			key := fmt.Sprint(keys[0].Value(i), keys[1].Value(i), keys[2].Value(i), keys[3].Value(i))
			if _, ok := numbers[key]; !ok {
				numbers[key] = uint32(len(numbers))
			}
			if numbers[key] != id {
				t.Fatalf("round %d: %s has the wrong number", round, key)
			}
		}
	}
	if len(g.factors.direct.numbers) == 0 {
		t.Error("the keys were not factored")
	}
}
