package file

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

var errGlob = sqlerr.Define("INVALID_PATH_PATTERN", "42K05", sqlerr.IllegalArgument,
	"The pattern <pattern> is malformed, or has more than <limit> alternatives.")

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // alternatives has checked the pattern
	return matched
}

const wildcards = `*?[\`

// glob returns what a pattern names. No wildcard reaches into a write in progress.
func (l *listing) glob(pattern string) ([]store.Entry, error) {
	patterns, err := alternatives(pattern)
	var found []store.Entry
	for i := 0; i < len(patterns) && err == nil; i++ {
		found, err = l.match(found, "/", patterns[i])
	}
	slices.SortFunc(found, func(a, b store.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(found, store.Entry.Same), err
}

func (l *listing) match(found []store.Entry, folder, pattern string) ([]store.Entry, error) {
	wild := strings.IndexAny(pattern, wildcards)
	start := len(pattern)
	if wild >= 0 {
		start = strings.LastIndexByte(pattern[:wild], '/') + 1
	}
	folder = path.Join(folder, pattern[:start])
	if err := l.watch.Enter(l.ctx, folder); err != nil {
		return nil, err
	}
	if wild < 0 {
		entry, err := l.store.Stat(l.ctx, folder)
		if err != nil {
			return found, store.UnlessMissing(err)
		}
		return append(found, entry), nil
	}
	part, rest, _ := strings.Cut(pattern[start:], "/")
	entries, err := l.store.List(l.ctx, folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := path.Base(entries[i].Path)
		switch {
		case !matches(part, name) || commit.Private(name):
		case rest == "" && !entries[i].Folder:
			found = append(found, entries[i])
		case entries[i].Folder:
			found, err = l.match(found, entries[i].Path, rest)
		}
	}
	return found, store.UnlessMissing(err)
}

const maxAlternatives = 100_000

var negations = strings.NewReplacer(`\\`, `\\`, `\[`, `\[`, "[!", "[^")

// alternatives expands Hadoop's {a,b} into patterns that [path.Match] takes.
func alternatives(pattern string) ([]string, error) {
	var done []string
	for todo := []string{negations.Replace(pattern)}; len(todo) > 0; todo = todo[1:] {
		before, choices, after, closed := cutBraces(todo[0])
		for _, choice := range choices {
			todo = append(todo, before+choice+after)
		}
		if _, err := path.Match(todo[0], ""); err != nil || !closed || len(todo)+len(done) > maxAlternatives {
			return nil, errGlob.New("pattern", pattern, "limit", strconv.Itoa(maxAlternatives))
		}
		if choices == nil {
			done = append(done, todo[0])
		}
	}
	return done, nil
}

// cutBraces splits a pattern around its first braces, if it has any.
func cutBraces(pattern string) (before string, choices []string, after string, closed bool) {
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				before, start = pattern[:i], i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, pattern[start:i]), i+1
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return before, append(choices, pattern[start:i]), pattern[i+1:], true
			}
		}
	}
	return "", nil, "", depth == 0
}
