package text

import (
	"math/rand/v2"
	"testing"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func TestRememberedCasesAgreeWithTheMappings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for first, mapping := range map[byte]cases.Caser{'a': cases.Upper(language.Und), 'A': cases.Lower(language.Und)} {
		forms := new(charForms)
		for range 20000 {
			s := ""
			for range random.IntN(12) {
				s += string(random.Int32N([]rune{0x80, 0x80, 0x400, 0x20000}[random.IntN(4)]))
			}
			s = s[:len(s)-random.IntN(1+min(len(s), 1))]
			if got, want := string(changeCase([]byte("é"), s, first, mapping, forms)), "é"+mapping.String(validText(s)); got != want {
				t.Fatalf("%q: got %q, want %q", s, got, want)
			}
		}
	}
}
