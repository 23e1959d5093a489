package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const mostSuggestions = 5

// unresolvedColumn reports a name that matches none of candidates, and offers
// the nearest.
func unresolvedColumn(parts []string, candidates []*attribute) *sqlerr.Error {
	name := quoteName(parts)
	if len(candidates) == 0 {
		return errUnresolvedColumnAlone.New("objectName", name)
	}
	bare := len(parts) == 1 && !slices.ContainsFunc(candidates, func(a *attribute) bool {
		return !slices.Equal(a.qualifier, candidates[0].qualifier)
	})
	names := mapped(candidates, func(a *attribute) string {
		if bare || slices.Contains(a.qualifier, anonymous) {
			return types.Quote(a.name())
		}
		return quoteName(a.path())
	})
	names = nearestFirst(name, names)
	return errUnresolvedColumn.New("objectName", name, "proposal", strings.Join(names[:min(len(names), mostSuggestions)], ", "))
}

func nearestFirst(name string, candidates []string) []string {
	distance := make(map[string]int, len(candidates))
	for _, candidate := range candidates {
		distance[candidate] = editDistance([]rune(name), []rune(candidate))
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return distance[a] - distance[b] })
	return candidates
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
