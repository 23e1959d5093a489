package swar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "a", "Z", "A", "z", "@", "[", "`", "{", "\x00", "\x7f", "é", "東", "\xff", "\xc3", "\ufffd"}
	text := func(most int) (s string) {
		kinds := 1 + random.IntN(len(pieces))
		for range random.IntN(most) {
			s += pieces[random.IntN(kinds)]
		}
		return s
	}
	for range 50000 {
		s, part := text(90), text(6)
		if got, want := Index(s, part), strings.Index(s, part); got != want {
			t.Fatalf("Index(%q, %q) = %d, want %d", s, part, got, want)
		}
		if Valid(s) != utf8.ValidString(s) {
			t.Fatalf("Valid(%q) = %t", s, Valid(s))
		}
		ascii := s[:strings.IndexFunc(s+"é", func(r rune) bool { return r >= utf8.RuneSelf })]
		if got := ASCIIPrefix(s); got != len(ascii) {
			t.Fatalf("ASCIIPrefix(%q) = %d", s, got)
		}
		for first, want := range map[byte]string{'a': strings.ToUpper(ascii), 'A': strings.ToLower(ascii)} {
			dst := make([]byte, len(s)+8)
			if got := string(dst[:FlipCase(dst, s, first)]); got != want {
				t.Fatalf("FlipCase(%q) gave %q, want %q", s, got, want)
			}
		}
	}
}
