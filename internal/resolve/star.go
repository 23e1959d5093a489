package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/javaregex"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (s *scope) star(e *ast.Star) ([]value, error) {
	values, err := s.expand(e)
	if err == nil && e.Pattern != "" {
		return s.matching(values, e.Pattern)
	}
	if err != nil || len(e.Except) == 0 {
		return values, err
	}
	return s.except(values, e.Except)
}

func attributeValues(attributes []*attribute) []value {
	return mapped(attributes, func(a *attribute) value { return columnValue(a, a.name()) })
}

func (s *scope) expand(e *ast.Star) ([]value, error) {
	switch {
	case e.Plan != nil:
		attributes, err := s.dataFrameColumns(*e.Plan)
		return attributeValues(attributes), err
	case len(e.Qualifier) == 0:
		return attributeValues(s.input.visible), nil
	}
	if attributes := s.qualified(s.input, e.Qualifier); len(attributes) > 0 {
		return attributeValues(attributes), nil
	}
	name := &ast.Name{Pos: e.Pos, Parts: e.Qualifier}
	m, err := s.column(name, s.inAggregate)
	if err == nil && !m.found() {
		m, err = s.metadata(name)
	}
	if err == nil && !m.found() && s.outer != nil {
		if attributes := s.qualified(s.outer.scope.input, e.Qualifier); len(attributes) > 0 {
			return mapped(attributes, func(a *attribute) value { return s.outer.read(a, a.name()) }), nil
		}
		m, err = s.outer.scope.column(name, s.inAggregate)
	}
	if err != nil {
		return nil, err
	}
	if !m.found() {
		return nil, errStarExpand.New("targetString", types.QuoteName(e.Qualifier...), "columns", quoteColumns(s.input.visible))
	}
	record, err := s.name(name)
	if err != nil {
		return nil, err
	}
	if record.expr.Type().Kind != types.KindStruct {
		return nil, errStarType.New("attributes", strings.Join(e.Qualifier, "."))
	}
	return fieldValues(record), nil
}

// qualified returns the columns of a table, with the join keys that USING hid.
func (r *resolver) qualified(ns *namespace, qualifier []string) []*attribute {
	return slices.DeleteFunc(slices.Concat(ns.hidden, ns.visible), func(a *attribute) bool { return !r.qualifies(qualifier, a) })
}

// except removes columns, or fields within them, from a star's expansion.
func (s *scope) except(values []value, names [][]string) ([]value, error) {
	columns := &namespace{visible: mapped(values, func(v value) *attribute {
		if v.source != nil {
			return v.source
		}
		return newAttribute(&plan.Column{Field: types.Field{Name: v.name}})
	})}
	removed := make([][][]string, len(values))
	for _, parts := range names {
		m, err := s.find(columns, parts)
		if err != nil {
			return nil, err
		}
		if !m.found() {
			return nil, unresolvedColumn(parts, columns.visible)
		}
		for i, a := range columns.visible {
			if a.identity == m.identity {
				removed[i] = append(removed[i], m.fields)
			}
		}
	}
	return s.without(values, removed, names)
}

// without drops from each value the field paths that removed holds for it. The
// empty path is the whole value.
func (s *scope) without(values []value, removed [][][]string, all [][]string) ([]value, error) {
	var kept []value
	for i, v := range values {
		whole := slices.ContainsFunc(removed[i], func(path []string) bool { return len(path) == 0 })
		switch {
		case len(removed[i]) == 0:
			kept = append(kept, v)
		case whole && len(removed[i]) > 1:
			names := mapped(all, func(parts []string) string { return strings.Join(parts, ".") })
			return nil, errExceptOverlap.New("columns", strings.Join(names, ", "))
		case !whole:
			rest, err := s.withoutFields(v, removed[i], all)
			if err != nil {
				return nil, err
			}
			kept = append(kept, rest)
		}
	}
	return kept, nil
}

func (s *scope) withoutFields(record value, paths, all [][]string) (value, error) {
	t := record.expr.Type()
	if t.Kind != types.KindStruct {
		return value{}, errExtractBase.New("base", quoteExpr(record.label), "other", types.QuoteType(t))
	}
	removed := make([][][]string, len(t.Fields))
	for _, path := range paths {
		index, err := s.fieldIndex(t, path[0])
		if err != nil {
			return value{}, err
		}
		removed[index] = append(removed[index], path[1:])
	}
	fields, err := s.without(fieldValues(record), removed, all)
	if err != nil {
		return value{}, err
	}
	rest, err := s.apply("struct", sqlerr.Span{}, fields...)
	rest.name = record.name
	return rest, err
}

// matching keeps the values whose whole names match a Java pattern.
func (r *resolver) matching(values []value, pattern string) (kept []value, _ error) {
	if pattern = `\A(?:` + pattern + `)\z`; !r.settings().CaseSensitive {
		pattern = "(?i)" + pattern
	}
	matcher, err := javaregex.Compile(pattern)
	if err != nil {
		return nil, badArgument("The pattern of colRegex is not valid: %v", err)
	}
	for _, v := range values {
		if ok, err := matcher.Matches(v.name); err != nil {
			return nil, err
		} else if ok {
			kept = append(kept, v)
		}
	}
	return kept, nil
}
