package javaregex_test

import (
	"testing"

	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/javaregex"
)

func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{
		`(?i)(?<n>a+?)\k<n>|[^\d&&[a-f]]{2,3}+`, `^\Qa.\E(?=b)(?<!c)\p{Lu}\P{IsAlphabetic}$`, `(?x) \x{e9} # c`, `(\w+)@(\w+)\.com`, `\b\R\h\0101\cA\u00e9(?>a|b)\1\z`, `[\s,]+`,
	} {
		f.Add(pattern, "aA é@b.com\r\n", `$1\$${n}`)
	}
	f.Fuzz(func(t *testing.T, pattern, text, replacement string) {
		fuzztest.Check(t, func() error {
			m, err := javaregex.Compile(pattern)
			if err != nil {
				return err
			}
			text = text[:min(len(text), 12)] // backtracking may take time that is exponential in it
			for m.Reset(text); m.Find(); {
				if start, end := m.Span(); m.Group(0) != text[start:end] {
					t.Errorf("the match at %d to %d is %q", start, end, m.Group(0))
				}
				m.Group(m.Groups())
				_, _ = m.Expand(nil, replacement)
			}
			return m.Err()
		})
	})
}
