package resolve

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errAmbiguousCTE = analysis("AMBIGUOUS_ALIAS_IN_NESTED_CTE", "42KD0",
	"An enclosing WITH defines <name> too. Set <config> to CORRECTED to read the inner one, or to LEGACY for the outer.")

// nesting is the innermost definition of a CTE, or subquery expression, around a part of a statement.
type nesting struct {
	query   ast.Relation
	depth   int
	definer int // the depth of the WITH whose table is being defined
}

// cte is a table of a WITH clause, and a link in the list of those in scope.
type cte struct {
	*ast.CTE
	previous  *cte
	resolver  *resolver // the surroundings of its definition
	recursive bool      // it may read itself
	loop      *loop     // set for the link by which it does

	// shared is nil for a correlated one, which is resolved afresh at each use.
	shared *plan.Shared
	height int             // of shared
	shown  []*attribute    // of shared
	uses   []*plan.Project // each over a scan of shared
}

func (r *resolver) with(n *ast.With) (*relation, error) {
	if n.Recursive && r.settings().CTEPrecedence == "LEGACY" {
		return nil, errRecursiveLegacy.New()
	}
	outside := r.ctes
	for i := range n.Tables {
		c := &cte{CTE: &n.Tables[i], previous: r.ctes, resolver: r, recursive: n.Recursive}
		if r.settings().CTEPrecedence == "EXCEPTION" && r.nesting.query == n {
			if other := r.findCTE([]string{c.Name}); other != nil && other.loop == nil {
				return nil, errAmbiguousCTE.New("name", types.Quote(c.Name), "config", `"spark.sql.legacy.ctePrecedencePolicy"`)
			}
		}
		if err := c.share(); err != nil {
			return nil, err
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

// share resolves the table once for all its uses, if it is not correlated. Under
// the legacy policy a table is only ever copied to where it is read.
func (c *cte) share() (err error) {
	r := c.resolver
	if r.settings().CTEPrecedence == "LEGACY" {
		return nil
	}
	uses := r.outer.uses()
	var rel *relation
	c.height = r.effort.heightOf(func() { rel, err = c.resolve() })
	if err == nil && r.outer.uses() == uses {
		c.shared, c.shown = &plan.Shared{Name: c.Name, Query: r.exact(rel)}, rel.visible
	}
	return err
}

func (c *cte) resolve() (*relation, error) {
	r := new(*c.resolver)
	if r.nesting = (nesting{c.Query, r.nesting.depth + 1, r.nesting.depth}); c.recursive {
		r = c.seeingItself(*r)
	}
	rel, err := r.relation(c.Query)
	if err == nil && len(c.Columns) > 0 {
		rel, err = rel.renamedTo(c.Columns)
	}
	return rel, sqlerr.At(err, c.Span())
}

// findCTE returns the nearest table of a name. Under the legacy policy, one that
// is nested less deeply beats it, and a nested definition sees no outer table.
func (r *resolver) findCTE(name []string) (found *cte) {
	for c := r.ctes; c != nil && len(name) == 1; c = c.previous {
		switch depth := c.resolver.nesting.depth; {
		case !r.sameName(c.Name, name[0]):
		case r.settings().CTEPrecedence != "LEGACY":
			return c
		case depth >= r.nesting.definer && (found == nil || depth < found.resolver.nesting.depth):
			found = c
		}
	}
	return found
}

func (c *cte) use() (*relation, error) {
	if c.loop != nil {
		return c.lastRound()
	}
	if c.shared == nil {
		return c.resolve()
	}
	if err := c.resolver.effort.reach(c.height); err != nil {
		return nil, err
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
