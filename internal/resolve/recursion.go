package resolve

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errRecursiveCTE = analysis("INVALID_RECURSIVE_CTE", "42836",
		"A recursive query must be a UNION ALL of two parts, of which only the second reads the query itself.")
	errRecursiveUnion = analysis("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "42836", "A recursive query takes UNION ALL, not UNION.")
	errRecursivePlace = analysis("INVALID_RECURSIVE_REFERENCE.PLACE", "42836",
		"A recursive query cannot read itself under an aggregate, a window or a sort, or on the side of a join that may be missing.")
	errRecursiveLegacy = analysis("RECURSIVE_CTE_IN_LEGACY_MODE", "42836", "WITH RECURSIVE does not work under spark.sql.legacy.ctePrecedencePolicy=LEGACY.")
	errRecursiveTypes  = sqlerr.Define("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "42825", sqlerr.General,
		"A recursive query keeps the types of its first part: it cannot go from <left> to <right>.")
)

// loop is what a table of WITH RECURSIVE means within its own definition.
type loop struct {
	union  ast.Relation // the definition, under any further WITH
	id     int
	fields types.Schema // nil until the first part is resolved
	reads  int
}

// seeingItself returns the resolver for a definition that may be recursive.
func (c *cte) seeingItself(r resolver) *resolver {
	l := &loop{union: c.Query, id: int(r.IDs.New(types.Field{}).ID)}
	for with, ok := l.union.(*ast.With); ok; with, ok = l.union.(*ast.With) {
		l.union = with.Body
	}
	r.ctes = &cte{CTE: c.CTE, previous: r.ctes, resolver: c.resolver, loop: l}
	return &r
}

func (c *cte) lastRound() (*relation, error) {
	if c.loop.fields == nil {
		return nil, errRecursiveCTE.New()
	}
	c.loop.reads++
	rel := leaf(&plan.LastRound{Loop: c.loop.id, Output: mapped(c.loop.fields, c.resolver.IDs.New)})
	if len(c.Columns) > 0 {
		return rel.renamedTo(c.Columns)
	}
	return rel, nil
}

// recursionOf returns the table that a set operation defines, if that may read itself.
func (r *resolver) recursionOf(n *ast.SetOperation) *cte {
	c := r.ctes
	for c != nil && (c.loop == nil || c.loop.union != n || n.Kind != ast.Union) {
		c = c.previous
	}
	return c
}

func (r *resolver) recursiveUnion(n *ast.SetOperation, c *cte) (*relation, error) {
	uses := r.outer.uses()
	anchor, err := r.relation(n.Left)
	if err != nil {
		return nil, err
	}
	c.loop.fields = mapped(anchor.visible, func(a *attribute) types.Field {
		return types.Field{Name: a.name(), Type: a.column.Type().AsNullable(), Nullable: true, Metadata: a.column.Metadata}
	})
	step, err := r.relation(n.Right)
	switch {
	case err != nil:
		return nil, err
	case c.loop.reads == 0:
		return r.combine(n, anchor, step)
	case !n.All:
		return nil, errRecursiveUnion.New()
	case r.outer.uses() > uses:
		return nil, errOuterColumnNotAllowed.New("treeNode", "recursive query")
	case misplacesRound(step.node, plan.RoundReaders(c.loop.id)):
		return nil, errRecursivePlace.New()
	}
	widened, widenedStep, err := r.widen(n, anchor, step)
	if err != nil {
		return nil, err
	}
	kept := mapped(c.loop.fields, func(f types.Field) *types.Type { return f.Type })
	for i, a := range widened.visible {
		if !types.EqualIgnoringNulls(a.column.Type(), kept[i]) {
			return nil, errRecursiveTypes.New("left", types.QuoteType(kept[i]), "right", types.QuoteType(a.column.Type()))
		}
	}
	node := &plan.Recursion{
		Loop: c.loop.id, Anchor: r.exact(r.castColumns(anchor, kept)), Step: r.exact(r.castColumns(step, kept)),
		Output: mapped(c.loop.fields, r.IDs.New), MostLevels: r.settings().RecursionLevels, MostRows: r.settings().RecursionRows,
	}
	for i, column := range node.Output {
		column.Field.Nullable = widened.visible[i].column.Nullable() || widenedStep.visible[i].column.Nullable()
	}
	if c.MostLevels != nil {
		node.MostLevels = int64(*c.MostLevels)
	}
	return leaf(node), nil
}

// misplacesRound reports whether a step's result could depend on how rows are split into rounds.
func misplacesRound(node plan.Node, reads func(plan.Node) bool) bool {
	if !reads(node) {
		return false
	}
	misplaced := false
	switch n := node.(type) {
	case *plan.Replicate: // INTERSECT ALL and EXCEPT ALL, whose counting is allowed
		if counts, ok := n.Input.(*plan.Aggregate); ok {
			node = counts
		}
	case *plan.Sort, *plan.Window:
		misplaced = reads(plan.Inputs(n)[0])
	case *plan.Aggregate: // DISTINCT is allowed
		misplaced = len(n.Aggregates) > 0 && reads(n.Input)
	case *plan.Join:
		if conditions := plan.Conjuncts(n.Condition); (n.Type == plan.SemiJoin || n.Type == plan.AntiJoin) && conditions != nil && !slices.ContainsFunc(conditions, isNoSameness) {
			break // INTERSECT and EXCEPT are allowed
		}
		misplaced = (n.Type == plan.RightJoin || n.Type == plan.FullJoin) && reads(n.Left) ||
			n.Type != plan.InnerJoin && n.Type != plan.RightJoin && reads(n.Right)
	}
	return misplaced || slices.ContainsFunc(slices.Concat(plan.Inputs(node), plan.Subplans(node)), func(n plan.Node) bool { return misplacesRound(n, reads) })
}

func isNoSameness(e plan.Expr) bool {
	compare, ok := e.(*plan.Compare)
	return !ok || compare.Op != plan.NotDistinct
}
