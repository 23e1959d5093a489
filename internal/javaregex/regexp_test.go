package javaregex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// What patterns match is tested against Spark, in tests/sql/text_functions.test.

func TestRefusesWhatItCannotTranslate(t *testing.T) {
	for _, pattern := range []string{`\Ga`, `\X`, `(?U)\w`, `\p{InGreek}`, `(?i)(a)\1`, `[a&&]`, strings.Repeat("(", 5000), strings.Repeat("[", 5000)} {
		if _, err := Compile(pattern); err == nil || sqlerr.Of(err).Name != "NOT_IMPLEMENTED" {
			t.Errorf("%.20s: got %v", pattern, err)
		}
	}
}

// A group keeps a pattern from the shortcuts, and changes none of its matches.
func TestShortcutsAgreeWithTheEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a b é [ ] ^ - && \d \W \Q \E \ + * ? ( ) | (?i) (?x) { 1 } . $`)
	spans := func(m *Matcher) (all []int) {
		for m.Reset("aab-É1 é+]b\n"); m.Find(); {
			start, end := m.Span()
			all = append(all, start, end)
		}
		return all
	}
	for range 20000 {
		pattern := ""
		for range 1 + random.IntN(6) {
			pattern += pieces[random.IntN(len(pieces))]
		}
		m, err := Compile(pattern)
		if err != nil || m.engine != nil {
			continue
		}
		grouped, err := Compile("()" + pattern)
		if err != nil || !slices.Equal(spans(m), spans(grouped)) {
			t.Fatalf("%s: got %v, which the engine does not (%v)", pattern, spans(m), err)
		}
	}
}
