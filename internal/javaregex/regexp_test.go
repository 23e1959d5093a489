package javaregex

import (
	"fmt"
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

func TestDirectMatchingAgreesWithTheEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	atoms := strings.Fields(`a b ab é k . \d \W [ab] [^a] [aA] \s ^ $ \z \R \b \B (?i) (?iu) (?s) | |`)
	repeats := append(strings.Fields(`? * + ?? *? +? {2} {0,2} {1,}? {1,2}?`), make([]string, 12)...)
	var generate func(depth int) string
	generate = func(depth int) (pattern string) {
		for range 1 + random.IntN(4) {
			atom := atoms[random.IntN(len(atoms))]
			if depth > 0 && random.IntN(3) == 0 {
				atom = []string{"(", "(?:"}[random.IntN(2)] + generate(depth-1) + ")"
			}
			pattern += atom + repeats[random.IntN(len(repeats))]
		}
		return pattern
	}
	matches := func(m *Matcher, text string) (all []string) {
		for m.Reset(text); m.Find(); {
			all = append(all, fmt.Sprint(m.Span()))
			for group := range m.Groups() {
				all = append(all, m.Group(group+1))
			}
		}
		return all
	}
	compared := 0
	for range 15000 {
		pattern := generate(2)
		m, err := Compile(pattern)
		if err != nil || m.sieve == nil {
			continue
		}
		compared++
		engine := *m
		engine.direct, engine.sieve, engine.spans = nil, nil, make([]int, 2)
		m.sieve.unread = random.IntN(20)
		for _, text := range []string{"", "aabab", "ab ab_ é\u0301k 1bbaé", "Ab-É1 éK\u212a\n", "b\r\n", "a\xffé\xc3b22\u2028"} {
			if got, want := matches(m, text), matches(&engine, text); !slices.Equal(got, want) {
				t.Fatalf("%s in %q: got %q, want %q", pattern, text, got, want)
			}
			if got, _ := m.Matches(text); got != (matches(&engine, text) != nil) {
				t.Fatalf("%s in %q: Matches gave %t", pattern, text, got)
			}
		}
	}
	if compared < 2000 {
		t.Errorf("only %d patterns were matched directly", compared)
	}
}

func TestEngineTakesOverALongSearch(t *testing.T) {
	m, err := Compile(`(a+)(b)|(c)`)
	if err != nil {
		t.Fatal(err)
	}
	var groups []string
	for m.Reset("ab" + strings.Repeat("a", 3000) + "éc"); m.Find(); {
		groups = append(groups, m.Group(2)+"/"+m.Group(3))
	}
	if want := []string{"b/", "/c"}; !slices.Equal(groups, want) || m.direct.steps > 0 {
		t.Errorf("got %q with %d steps left, want %q", groups, m.direct.steps, want)
	}
}

func TestLargeAutomataAndDeepLoopsGiveWay(t *testing.T) {
	random, text := rand.New(rand.NewPCG(5, 6)), ""
	for range 5000 {
		text += string("ab"[random.IntN(2)])
	}
	for _, pattern := range []string{`a[ab]{12}c`, `^(ab|a|b)+c`} {
		m, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		if m.Reset(text + "abbbbbbbbbbbbc"); !m.Find() || !strings.HasSuffix(m.Group(0), "abbbbbbbbbbbbc") {
			t.Errorf("%s found nothing", pattern)
		}
	}
}
