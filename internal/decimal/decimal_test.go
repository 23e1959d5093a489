package decimal

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
)

func random(r *rand.Rand) (x types.Int128, scale int, exact *big.Rat) {
	digits := make([]byte, 1+r.IntN(types.MaxPrecision))
	alphabet := []string{"0123456789", "09", "05", "9"}[r.IntN(4)]
	for i := range digits {
		digits[i] = alphabet[r.IntN(len(alphabet))]
	}
	b, _ := new(big.Int).SetString([]string{"", "-"}[r.IntN(2)]+string(digits), 10)
	x, _ = FromBig(b)
	scale = r.IntN(types.MaxPrecision + 1)
	return x, scale, new(big.Rat).SetFrac(b, bigPower(scale))
}

func TestAgreesWithExactArithmetic(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 10000 {
		x, xScale, a := random(r)
		y, yScale, b := random(r)
		scale := r.IntN(types.MaxPrecision + 1)
		check := func(name string, exact *big.Rat, scale int) func(types.Int128, bool) {
			return func(got types.Int128, ok bool) {
				// FloatString rounds halves away from zero too.
				want, _ := new(big.Int).SetString(strings.Replace(exact.FloatString(scale), ".", "", 1), 10)
				fits := want.CmpAbs(bigPower(types.MaxPrecision)) < 0
				if fits != (ok && Fits(got, types.MaxPrecision)) || fits && Big(got).Cmp(want) != 0 {
					t.Fatalf("%s of %v and %v at scale %d = %v, %v; want %v", name, a, b, scale, Big(got), ok, want)
				}
			}
		}
		check("Rescale", a, scale)(Rescale(x, xScale, scale))
		check("Sum", new(big.Rat).Add(a, b), scale)(Sum(x, xScale, y, yScale, scale))
		check("Product", new(big.Rat).Mul(a, b), scale)(Product(x, xScale, y, yScale, scale))
		text := string(Append(nil, x, xScale))
		if text != a.FloatString(xScale) {
			t.Fatalf("%v printed as %s", a, text)
		}
		parsed, _, fits := ParseScaled(text, scale)
		check("ParseScaled", a, scale)(parsed, fits)
		if want, _ := a.Float64(); Float64(x, xScale) != want {
			t.Fatalf("Float64(%s) = %v", text, Float64(x, xScale))
		}
		if b.Sign() == 0 {
			continue
		}
		ratio := new(big.Rat).Quo(a, b)
		whole := new(big.Rat).SetInt(new(big.Int).Quo(ratio.Num(), ratio.Denom()))
		check("Quotient", ratio, scale)(Quotient(x, xScale, y, yScale, scale))
		check("WholeQuotient", whole, 0)(WholeQuotient(x, xScale, y, yScale))
		check("Remainder", new(big.Rat).Sub(a, new(big.Rat).Mul(whole, b)), max(xScale, yScale))(Remainder(x, xScale, y, yScale), true)
	}
}

func TestRound(t *testing.T) {
	for rounding, want := range map[Rounding][4]int64{
		HalfUp: {-3, -2, 3, 4}, HalfEven: {-2, -2, 2, 4}, Floor: {-3, -3, 2, 3}, Ceiling: {-2, -2, 3, 4}, Down: {-2, -2, 2, 3},
	} {
		for i, tenths := range []int64{-25, -21, 25, 35} {
			if got, _ := Round(types.Widen(tenths), 1, 0, rounding); got != types.Widen(want[i]) {
				t.Errorf("rounding %d of %d tenths = %v", rounding, tenths, got)
			}
		}
	}
}

func TestParseTypesLiterals(t *testing.T) {
	for text, want := range map[string]string{
		"1.50": "150 3 2", "-0.001": "-1 3 3", "1e3": "1000 4 0", "0": "0 1 0", "007.": "7 1 0", "1.5E-3": "15 4 4",
	} {
		x, precision, scale, ok := Parse(text)
		if got := fmt.Sprint(Big(x), precision, scale); !ok || got != want {
			t.Errorf("Parse(%s) = %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{"", ".", "1e", "1x", "1e38", "--1"} {
		if _, _, _, ok := Parse(text); ok {
			t.Errorf("Parse accepts %q", text)
		}
	}
}
