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
	name := types.QuoteName(parts...)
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
		return types.QuoteName(a.path()...)
	})
	names = nearestFirst(name, names)
	err := errUnresolvedColumn.New("objectName", name, "proposal", strings.Join(names[:min(len(names), mostSuggestions)], ", "))
	err.Message += csvHint(parts[len(parts)-1], candidates)
	return err
}

// csvHint says why a column is missing, if the others look like a CSV file that
// was read with the wrong options.
func csvHint(name string, candidates []*attribute) string {
	for _, a := range candidates {
		for _, sep := range []string{";", "\t", "|", ","} {
			pieces := strings.Split(a.name(), sep)
			isName := func(piece string) bool { return strings.EqualFold(strings.Trim(piece, ` "`), name) }
			if len(pieces) > 1 && (slices.ContainsFunc(pieces, isName) || len(candidates) == 1 && sep != ",") {
				return " If this is a CSV file, its header was not split: set the option `sep` to '" + types.EscapeControls(sep) + "'."
			}
		}
	}
	if candidates[0].name() == "_c0" && !strings.HasPrefix(name, "_c") {
		return " If this is a CSV file whose first line names the columns, set the option `header` to true."
	}
	return ""
}

func nearestFirst(name string, candidates []string) []string {
	const mostCompared = 256 // the distance takes quadratic time
	start := func(name string) []rune { return []rune(name[:min(len(name), mostCompared)]) }
	distance := make(map[string]int, len(candidates))
	for _, candidate := range candidates {
		distance[candidate] = editDistance(start(name), start(candidate))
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
