// Package vectortest makes random types and vectors for property tests.
package vectortest

import (
	"math"
	"math/rand/v2"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var leaves = []*types.Type{
	types.Boolean, types.Byte, types.Short, types.Int, types.Int, types.Long, types.Long, types.Float, types.Double,
	types.Decimal(38, 2), types.String, types.String, types.CalendarInterval, types.Null,
}

func anyOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// Type returns a type of any layout, nested at most depth times.
func Type(random *rand.Rand, depth int) *types.Type {
	if depth == 0 || random.IntN(4) > 0 {
		return anyOf(random, leaves...)
	}
	inner := Type(random, depth-1)
	return anyOf(random, types.Array(inner, true), types.Map(types.Int, inner, true), types.Struct(
		types.Field{Name: "a", Type: inner, Nullable: true},
		types.Field{Name: "b", Type: Type(random, depth-1), Nullable: true}))
}

// Values returns n values of type t: at times with nulls, at times with extremes.
func Values(random *rand.Rand, t *types.Type, n int) []types.Value {
	nulls, extremes := random.IntN(2) == 0, random.IntN(2) == 0
	values := make([]types.Value, n)
	for i := range values {
		if t.Kind != types.KindNull && (!nulls || random.IntN(5) > 0) {
			values[i] = value(random, t, extremes)
		}
	}
	return values
}

func value(random *rand.Rand, t *types.Type, extremes bool) types.Value {
	x := random.Int64N(200) - 50
	real := float64(x) / 4
	if extremes = extremes && random.IntN(3) == 0; extremes {
		x = anyOf(random, math.MinInt64, math.MaxInt64, int64(random.Uint64()))
		real = anyOf(random, math.NaN(), math.Inf(1), math.Inf(-1), math.Copysign(0, -1), 0)
	}
	switch t.Layout() {
	case types.LayoutDecimal:
		if extremes {
			return types.Int128{Lo: uint64(x), Hi: random.Int64N(5) - 2}
		}
		return types.Widen(x)
	case types.LayoutCalendar:
		return types.Calendar{Months: int32(x % 2), Days: int32(x % 3), Micros: x}
	case types.LayoutBytes:
		return strings.Repeat("ab", random.IntN(10)) + anyOf(random, "", "\x00", "z", "é", "\xff") + anyOf(random, "", "c")
	case types.LayoutList:
		elements := Values(random, t.Elem, random.IntN(4))
		if t.Kind == types.KindArray {
			return elements
		}
		keys := make([]types.Value, len(elements))
		for i, key := range random.Perm(len(keys)) {
			keys[i] = int32(key)
		}
		return types.MapValue{Keys: keys, Values: elements}
	case types.LayoutStruct:
		var fields []types.Value
		for _, part := range t.Parts() {
			fields = append(fields, Values(random, part.Type, 1)...)
		}
		return fields
	}
	return []types.Value{x%2 == 0, int8(x), int16(x), int32(x), x, float32(real), real}[t.Layout()]
}

// Shaped returns a vector of values: flat, dictionary-coded, a slice of a longer
// vector or, if they are all the same, constant.
func Shaped(random *rand.Rand, t *types.Type, values []types.Value) *vector.Vector {
	same := len(values) > 0
	for _, value := range values {
		same = same && types.SameValue(value, values[0])
	}
	before := Values(random, t, random.IntN(70))
	longer, v := vector.Of(t, append(before, values...)...), new(vector.Vector)
	switch shape := random.IntN(4); {
	case shape == 0 && same:
		return vector.NewConst(t, values[0], len(values))
	case shape == 1:
		longer.ID = vector.NewID()
		v.SetDict(longer, vector.Identity(longer.Len)[len(before):])
	case shape == 2:
		v.Slice(longer, len(before), len(values))
	default:
		return vector.Of(t, values...)
	}
	return v
}

// Rows returns every row of v.
func Rows(v *vector.Vector) []types.Value {
	values := make([]types.Value, v.Len)
	for i := range values {
		values[i] = v.Value(i)
	}
	return values
}
