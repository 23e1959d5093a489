package resolve

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// cte is a table of a WITH clause, and a link in the list of those in scope.
type cte struct {
	*ast.CTE
	previous *cte
	resolver *resolver // the surroundings of its definition
	// shared is nil for a correlated one, which is resolved afresh at each use.
	shared *plan.Shared
	shown  []*attribute    // of shared
	uses   []*plan.Project // each over a scan of shared
}

func (r *resolver) with(n *ast.With) (*relation, error) {
	if n.Recursive {
		return nil, sqlerr.NotImplemented("recursive common table expressions")
	}
	outside := r.ctes
	for i := range n.Tables {
		c := &cte{CTE: &n.Tables[i], previous: r.ctes, resolver: r}
		uses := r.outer.uses()
		rel, err := c.resolve()
		if err != nil {
			return nil, err
		}
		if r.outer.uses() == uses {
			c.shared, c.shown = &plan.Shared{Name: c.Name, Query: r.exact(rel)}, rel.visible
		}
		next := *r
		next.ctes, r = c, &next
	}
	body, err := r.relation(n.Body)
	for c := r.ctes; c != outside; c = c.previous {
		c.inlineIfUsedOnce()
	}
	return body, err
}

func (c *cte) resolve() (*relation, error) {
	rel, err := c.resolver.relation(c.Query)
	if err == nil && len(c.Columns) > 0 {
		rel, err = rel.renamedTo(c.Columns)
	}
	return rel, sqlerr.At(err, c.Span())
}

func (r *resolver) findCTE(name []string) *cte {
	for c := r.ctes; c != nil && len(name) == 1; c = c.previous {
		if r.sameName(c.Name, name[0]) {
			return c
		}
	}
	return nil
}

func (c *cte) use() (*relation, error) {
	if c.shared == nil {
		return c.resolve()
	}
	fresh := func(column *plan.Column) *plan.Column { return c.resolver.IDs.New(column.Field) }
	scan := &plan.SharedScan{Shared: c.shared, Output: mapped(c.shared.Query.Columns(), fresh)}
	use := &plan.Project{Input: scan, Items: plan.PassThrough(scan.Output)}
	c.uses = append(c.uses, use)
	// A column that the query shows twice is still one column.
	rel, first := leaf(use), map[*plan.Column]*plan.Column{}
	for i, a := range c.shown {
		first[a.identity] = cmp.Or(first[a.identity], scan.Output[i])
		rel.visible[i].identity = first[a.identity]
	}
	return rel, nil
}

func (c *cte) inlineIfUsedOnce() {
	if len(c.uses) != 1 {
		return
	}
	use := c.uses[0]
	use.Input = c.shared.Query
	for i, column := range use.Input.Columns() {
		use.Items[i].Expr = column
	}
}
