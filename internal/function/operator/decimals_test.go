package operator

import (
	"cmp"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// TestDecimalsAgreeWithExactArithmetic covers the 64-bit path and its fall-back together.
func TestDecimalsAgreeWithExactArithmetic(t *testing.T) {
	registry, random := function.NewRegistry(), rand.New(rand.NewPCG(1, 2))
	Register(registry)
	exact := map[string]func(z, x, y *big.Rat) *big.Rat{
		"try_add": (*big.Rat).Add, "try_subtract": (*big.Rat).Sub, "try_multiply": (*big.Rat).Mul, "try_divide": (*big.Rat).Quo,
	}
	for _, name := range slices.Repeat(slices.Sorted(maps.Keys(exact)), 500) {
		in := &vector.Batch{Len: 20}
		in.Columns = []*vector.Vector{randomDecimals(random, in.Len), randomDecimals(random, in.Len)}
		a, b := in.Columns[0], in.Columns[1]
		e, err := registry.Call(&function.Env{Settings: conf.Default()}, name, plan.Null(a.Type), plan.Null(b.Type))
		if err != nil {
			t.Fatal(err)
		}
		kernel, err := registry.NewKernel(t.Context(), e.(*plan.Call))
		out := new(vector.Vector)
		if err = cmp.Or(err, kernel(out, in)); err != nil {
			t.Fatal(err)
		}
		for row := range in.Len {
			var want *big.Rat
			if y := rational(b, row); name != "try_divide" || y.Sign() != 0 {
				text := exact[name](new(big.Rat), rational(a, row), y).FloatString(out.Type.Scale)
				if len(strings.TrimLeft(strings.Replace(text, ".", "", 1), "-0")) <= out.Type.Precision {
					want, _ = new(big.Rat).SetString(text)
				}
			}
			if out.IsNull(row) != (want == nil) || want != nil && rational(out, row).Cmp(want) != 0 {
				t.Fatalf("%s(%v, %v) as %s = %v, want %v", name, rational(a, row), rational(b, row), out.Type, out.Value(row), want)
			}
		}
	}
}

func randomDecimals(random *rand.Rand, n int) *vector.Vector {
	precision := 1 + random.IntN(types.MaxPrecision)
	v, digits := vector.New(types.Decimal(precision, random.IntN(precision+1)), n), 1+random.IntN(precision)
	for i := range n {
		_, x := decimal.QuoRem(types.Int128{Lo: random.Uint64(), Hi: int64(random.Uint64())}, decimal.Pow10(digits))
		v.SetDecimal(i, x)
	}
	return v
}

func rational(v *vector.Vector, row int) *big.Rat {
	return new(big.Rat).SetFrac(decimal.Big(v.Decimal(row)), decimal.Big(decimal.Pow10(v.Type.Scale)))
}
