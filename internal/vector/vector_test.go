package vector_test

import (
	"math/rand/v2"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

// Each operation is checked against the same one on plain values. The output
// vectors are reused throughout, as operators reuse theirs.
func TestOperationsAgreeWithPlainValues(t *testing.T) {
	var out, grown vector.Vector
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		typ := vectortest.Type(random, 2)
		values := vectortest.Values(random, typ, 1+random.IntN(2)*random.IntN(150))
		src := vectortest.Shaped(random, typ, values)
		check := func(operation string, got *vector.Vector, want []types.Value) {
			if !types.SameValue(vectortest.Rows(got), want) {
				t.Fatalf("seed %d, %s of %v: got %v, want %v", seed, operation, typ, vectortest.Rows(got), want)
			}
		}
		var rows []uint32
		var picked []types.Value
		for range random.IntN(100) {
			row := random.IntN(len(values))
			rows, picked = append(rows, uint32(row)), append(picked, values[row])
		}
		from := random.IntN(len(values))
		n := random.IntN(len(values) - from + 1)

		check("Flatten", out.Flatten(src), values)
		out.Gather(src, rows)
		check("Gather", &out, picked)
		out.Slice(src, from, n)
		check("Slice", &out, values[from:from+n])

		grown.Reset(typ, 0)
		grown.AppendRows(src, rows)
		data := (&vector.Batch{Columns: []*vector.Vector{&grown}, Len: len(rows)}).Marshal(nil)
		check("Marshal", vector.Unmarshal([]*types.Type{typ}, data).Columns[0], picked)
		grown.AppendRange(src, from, n)
		grown.AppendNulls(1)
		grown.Append(vector.Of(typ, picked...))
		appended := append(append(append(append([]types.Value{}, picked...), values[from:from+n]...), nil), picked...)
		check("Append", &grown, appended)

		out.Concat(typ, []*vector.Vector{vector.Of(typ, values...), &grown})
		check("Concat", &out, append(append([]types.Value{}, values...), appended...))

		merged := make([]types.Value, len(values)+len(picked)+random.IntN(2))
		parts := []vector.Part{{Values: src}, {Values: vectortest.Shaped(random, typ, picked)}}
		places := random.Perm(len(merged))
		for p := range parts {
			for _, value := range vectortest.Rows(parts[p].Values) {
				parts[p].Rows, merged[places[0]], places = append(parts[p].Rows, uint32(places[0])), value, places[1:]
			}
		}
		out.Merge(typ, len(merged), parts)
		check("Merge", &out, merged)
		check("the source, afterwards", src, values)
	}
}

func TestAppendBorrowsNothing(t *testing.T) {
	const text = "longer than an inline view"
	src := vector.Of(types.Array(types.String, true), []types.Value{text})
	kept := vector.New(src.Type, 0)
	kept.Append(src)
	src.Reset(src.Type, 0)
	src.AppendValue([]types.Value{"something else altogether"})
	if got := kept.Children[0].String(0); got != text {
		t.Fatalf("got %q", got)
	}
}
