package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// namespace is the attributes of a relation, found by name.
type namespace struct {
	visible []*attribute
	hidden  []*attribute // join keys that * does not show

	// The index of visible is built once it would pay: most relations are asked
	// for a name or two, and a few for thousands.
	searches int
	index    map[string][]*attribute
}

const searchesBeforeIndex = 8

func (r *resolver) sameName(a, b string) bool { return r.settings().SameName(a, b) }

// nameKey is equal for names that are the same.
func (r *resolver) nameKey(name string) string { return r.settings().NameKey(name) }

// called returns the visible attributes of the given name, in order.
func (r *resolver) called(ns *namespace, name string) []*attribute {
	candidates := ns.visible
	if ns.searches++; ns.searches > searchesBeforeIndex && len(ns.visible) > searchesBeforeIndex {
		if ns.index == nil {
			ns.index = make(map[string][]*attribute, len(ns.visible))
			for _, a := range ns.visible {
				key := strings.ToLower(a.name())
				ns.index[key] = append(ns.index[key], a)
			}
		}
		candidates = ns.index[strings.ToLower(name)]
	}
	return r.filterByName(candidates, name)
}

func (r *resolver) filterByName(attributes []*attribute, name string) []*attribute {
	var found []*attribute
	for _, a := range attributes {
		if r.sameName(a.name(), name) {
			found = append(found, a)
		}
	}
	return found
}

// qualifies reports whether qualifier is the end of a's.
func (r *resolver) qualifies(qualifier []string, a *attribute) bool {
	skip := len(a.qualifier) - len(qualifier)
	return skip >= 0 && slices.EqualFunc(a.qualifier[skip:], qualifier, r.sameName)
}

// match is what a dotted name refers to. Its zero value is no match.
type match struct {
	*attribute
	spelling string   // the column's name as the query wrote it
	fields   []string // the parts after it
}

func (m match) found() bool { return m.attribute != nil }

// find reads a dotted name as a qualifier, a column and fields, preferring the
// longest qualifier.
func (r *resolver) find(ns *namespace, parts []string) (match, error) {
	m, err := r.findAmong(parts, func(name string) []*attribute { return r.called(ns, name) })
	if err != nil || m.found() || len(ns.hidden) == 0 {
		return m, err
	}
	return r.findAmong(parts, func(name string) []*attribute { return r.filterByName(ns.hidden, name) })
}

func (r *resolver) findAmong(parts []string, called func(string) []*attribute) (match, error) {
	const longestQualifier = 3 // catalog, database, table
	for at := min(len(parts)-1, longestQualifier); at >= 0; at-- {
		var found []*attribute
		for _, a := range called(parts[at]) {
			repeats := func(b *attribute) bool { return a.identity == b.identity }
			if r.qualifies(parts[:at], a) && (at > 0 || !a.qualifiedOnly) && !slices.ContainsFunc(found, repeats) {
				found = append(found, a)
			}
		}
		if len(found) == 1 {
			return match{found[0], parts[at], parts[at+1:]}, nil
		}
		if len(found) > 1 {
			names := mapped(found, func(a *attribute) string { return types.QuoteName(a.path()...) })
			slices.Sort(names)
			return match{}, errAmbiguousReference.New("name", types.QuoteName(parts...), "referenceNames", "["+strings.Join(names, ", ")+"]")
		}
	}
	return match{}, nil
}

// checkUnique refuses a name that occurs twice.
func (r *resolver) checkUnique(names []string) error {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		key := r.nameKey(name)
		if seen[key] {
			return types.ErrColumnExists.New("columnName", types.Quote(key))
		}
		seen[key] = true
	}
	return nil
}
