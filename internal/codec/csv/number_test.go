package csv

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func TestQuickReadersAgreeWithStrconv(t *testing.T) {
	random, taken := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		text := make([]byte, random.IntN(23))
		for i := range text {
			text[i] = '0' + byte(random.IntN(10))
		}
		for range min(len(text), random.IntN(3)) {
			text[random.IntN(len(text))] = "....-/:\xb1"[random.IntN(8)]
		}
		word := []string{"", "-"}[random.IntN(2)] + string(text)
		padded := []byte(word + strings.Repeat([]string{",", "7", ".", "-"}[random.IntN(4)], 32))
		if got, ok := quickInteger(padded, uint32(len(word))); ok {
			if want, err := strconv.ParseInt(word, 10, 64); err != nil || got != want {
				t.Fatalf("%q: got %d", word, got)
			}
		}
		if got, ok := quickDouble(padded, uint32(len(word))); ok {
			if want, err := strconv.ParseFloat(word, 64); err != nil || math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("%q: got %v", word, got)
			}
			taken++
		}
	}
	if taken < 50_000 {
		t.Errorf("only %d numbers were read", taken)
	}
}

func TestQuickPrintersAgreeWithGeneralOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	same := func(got, want []byte) {
		if string(got) != string(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	for i := range 100_000 {
		n, scale := int64(random.Uint64())>>random.IntN(64), 1+random.IntN(6)
		same(record.AppendInteger(nil, n), strconv.AppendInt(nil, n, 10))
		same(record.AppendDecimal(nil, types.Widen(n), scale), decimal.Append(nil, types.Widen(n), scale))
		for _, x := range []float64{float64(n) / math.Pow10(scale), math.Ldexp(1, i%40-15)} {
			same(record.AppendDouble(nil, x), cast.AppendFloat(nil, x, 64))
		}
	}
}
