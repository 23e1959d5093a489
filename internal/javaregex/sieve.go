package javaregex

import (
	"regexp/syntax"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/swar"
)

// parseRegular returns a translated pattern's tree, or nil if it looks around or refers back.
func parseRegular(translated string) *syntax.Regexp {
	const longest = 1 << 14
	if len(translated) > longest {
		return nil
	}
	// The translation has no $, \b or \B of its own, so those can stand for Java's.
	var t translator
	standIns := strings.NewReplacer(t.lineEnd(false), "(?m:$)", t.assertion('b'), `(?:\b)`, t.assertion('B'), `(?:\B)`)
	tree, _ := syntax.Parse(standIns.Replace(translated), syntax.Perl)
	return tree
}

// sieve passes over the text in which a pattern has no match.
type sieve struct {
	tree     *syntax.Regexp
	required string // is in every match
	hasEnd   bool   // the pattern has a $
	// unread is the bytes to search before an automaton is worth building.
	unread    int
	automaton *automaton
}

func newSieve(tree *syntax.Regexp) *sieve {
	return &sieve{tree: tree, required: requiredText(tree), hasEnd: hasLineEnd(tree), unread: 1 << 14}
}

func requiredText(tree *syntax.Regexp) (longest string) {
	switch {
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		// U+FFFD also matches what is not UTF-8.
		longest, _, _ = strings.Cut(string(tree.Rune), string(utf8.RuneError))
	case isRequired(tree):
		for _, part := range tree.Sub {
			if text := requiredText(part); len(text) > len(longest) {
				longest = text
			}
		}
	}
	return longest
}

// isRequired reports whether tree has parts, which all must match.
func isRequired(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpConcat || tree.Op == syntax.OpCapture || tree.Op == syntax.OpPlus || tree.Op == syntax.OpRepeat && tree.Min > 0
}

func hasLineEnd(tree *syntax.Regexp) bool {
	for _, part := range tree.Sub {
		if hasLineEnd(part) {
			return true
		}
	}
	return tree.Op == syntax.OpEndLine
}

// lacksRequired reports whether text cannot hold a match.
func (s *sieve) lacksRequired(text string) bool {
	return s.required != "" && swar.Index(text, s.required) < 0
}

// skip returns a byte before which no match starts, or -1 if none does. It also
// reports whether there surely is a match.
func (s *sieve) skip(text string, from int) (start int, sure bool) {
	if s.unread >= 0 {
		if s.unread -= len(text) - from + 1; s.unread < 0 {
			s.automaton = newAutomaton(s.tree)
		}
	}
	// The automaton takes $ for the text's very end.
	if s.automaton == nil || s.hasEnd && endsWithLineBreak(text) {
		return from, false
	}
	switch start, verdict := s.automaton.search(text, from); verdict {
	case matched:
		return start, s.automaton.exact
	case hopeless:
		return -1, false
	}
	s.automaton = nil
	return from, false
}

func endsWithLineBreak(text string) bool {
	r, size := utf8.DecodeLastRuneInString(text)
	return size > 0 && (r <= '\r' || r >= utf8.RuneSelf) && endsLastLine(text[len(text)-size:], 0)
}
