package decimal

import (
	"math/rand/v2"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
)

func TestNarrowAgreesWithWide(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	number := func() int64 {
		x := int64(random.Uint64()) >> random.IntN(64)
		half := 5 * int64(Pow10(random.IntN(18)).Lo)
		return []int64{x, x/half*half + random.Int64N(3) - 1}[random.IntN(2)]
	}
	for range 300000 {
		x, y, digits, precision, rounding := number(), number(), 1+random.IntN(18), 1+random.IntN(38), Rounding(random.IntN(5))
		want, _ := Round(types.Widen(x), digits, 0, rounding)
		got := []int64{x}
		ok := RoundNarrow(got, got, digits, precision, rounding)
		if ok != (Fits(want, precision) && x < 1<<62 && x > -1<<62) || ok && types.Widen(got[0]) != want {
			t.Fatalf("%d less %d digits, rounding %d: got %d (%t), want %v", x, digits, rounding, got[0], ok, want)
		}
		if quotient, ok := DivideNarrow(x, y, digits); ok {
			if want, _ := Quotient(types.Widen(x), 0, types.Widen(y), 0, digits); types.Widen(quotient) != want {
				t.Fatalf("%d / %d to %d digits: got %d, want %v", x, y, digits, quotient, want)
			}
		}
	}
}
