package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
)

func (r *resolver) withColumns(n *ast.WithColumns, input *relation) (*relation, error) {
	if err := r.checkUnique(mapped(n.Columns, func(c *ast.As) string { return c.Names[0] })); err != nil {
		return nil, err
	}
	s := r.selectScope(input)
	uses := r.outer.uses()
	replacements := map[*attribute]*selected{}
	var added []*selected
	for _, column := range n.Columns {
		if err := s.selectItem(column); err != nil {
			return nil, err
		}
		item := s.list.items[len(s.list.items)-1]
		if column.Metadata == nil {
			item.metadata = ""
		}
		replaced := r.called(input.namespace, item.name)
		for _, a := range replaced {
			replacements[a] = item
		}
		if len(replaced) == 0 {
			added = append(added, item)
		}
	}
	kept := make([]selected, len(input.visible))
	items := make([]*selected, len(kept), len(kept)+len(added))
	for i, a := range input.visible {
		if items[i] = replacements[a]; items[i] == nil {
			kept[i].value, items[i] = columnValue(a, a.name()), &kept[i]
		}
	}
	s.list.items = append(items, added...)
	return s.finishProject(input, uses)
}

func (r *resolver) rename(n *ast.Rename, input *relation) (*relation, error) {
	return input.showing(mapped(input.visible, func(a *attribute) *attribute {
		for i, from := range n.From {
			if r.sameName(a.name(), from) {
				a = a.renamed(n.To[i])
			}
		}
		return a
	})), nil
}

func (r *resolver) toDF(n *ast.ToDF, input *relation) (*relation, error) {
	return input.renamedTo(n.Names)
}

// drop ignores a name that matches nothing.
func (r *resolver) drop(n *ast.Drop, input *relation) (*relation, error) {
	s := r.scopeOver(input, otherClause)
	dropped := map[*plan.Column]bool{}
	for _, name := range n.Names {
		for _, a := range r.called(input.namespace, name) {
			dropped[a.identity] = true
		}
	}
	for _, e := range n.Columns {
		name, ok := e.(*ast.Name)
		if !ok {
			continue
		}
		m, err := s.column(name, false)
		switch {
		case err != nil:
			return nil, err
		case m.found() && len(m.fields) == 0:
			dropped[m.identity] = true
		case name.Plan != nil && !s.knowsDataFrame(*name.Plan):
			return nil, errDataFrameColumn.New("name", quoteExpr(strings.Join(name.Parts, ".")))
		}
	}
	return input.showing(slices.DeleteFunc(slices.Clone(input.visible), func(a *attribute) bool { return dropped[a.identity] })), nil
}
