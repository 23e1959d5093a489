// Package resolve turns an unresolved tree into a plan, in one pass from the
// leaves up.
//
// Each step yields a relation: a plan node, and the attributes by which later
// steps may name its columns. The two are kept apart. A node may output more
// columns than its relation shows, and in another order, so that renaming,
// dropping and reordering columns cost no node. Where positions matter (the
// result, a union, a subquery) the relation is made exact.
//
// Expressions are resolved in a scope, which tries a name against the input's
// attributes, then the select list's earlier aliases, then the enclosing query.
package resolve

import (
	"cmp"
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Env is what a statement is resolved under.
type Env struct {
	Functions *function.Registry
	Call      *function.Env
	IDs       *plan.IDs
	Catalog   Catalog
	Warehouse Warehouse // may be nil
	// Run gives the rows of a plan that resolving needs, such as a pivot's values.
	Run func(ctx context.Context, node plan.Node, consume func(*vector.Batch) error) error
	// Parse reads the one column of strings that run gives as records.
	Parse     func(ctx context.Context, n *ast.ParseRecords, run func(consume func(*vector.Batch) error) error) (source.Table, error)
	Routines  Routines   // may be nil
	Variables *Variables // the session's; may be nil
	Python    Python     // may be nil
	// KeepSteps leaves the plan of each step of a query whole within the next, where
	// its [plan.Fingerprint] can be found.
	KeepSteps bool
}

// Catalog finds the views and files that a query names.
type Catalog interface {
	View(name []string) (*View, bool)
	// Open lists and describes files. A nil schema is inferred.
	Open(ctx context.Context, format string, paths []string, schema types.Schema, options map[string]string) (source.Table, error)
}

// Query resolves rel. The plan's columns are the result's, names included.
func Query(ctx context.Context, rel ast.Relation, env *Env) (plan.Node, error) {
	r := newResolver(ctx, env)
	result, err := r.relation(rel)
	if err != nil {
		return nil, err
	}
	return r.exact(result), nil
}

// resolver is the surroundings of one part of a statement. A part that changes
// them, such as a subquery or a view, gets a copy.
type resolver struct {
	Env
	ctx     context.Context
	files   map[string]source.Table // what the statement has opened
	outer   *correlation            // nil outside a subquery
	ctes    *cte
	nesting nesting
	view    viewContext
	standIn standIn
	effort  *effort
}

func newResolver(ctx context.Context, env *Env) *resolver {
	return &resolver{Env: *env, ctx: ctx, files: map[string]source.Table{}, effort: new(effort)}
}

// apart returns a resolver for a part of the statement that sees nothing around it.
func (r *resolver) apart(ctx context.Context) *resolver {
	inner := newResolver(ctx, &r.Env)
	inner.effort = r.effort
	return inner
}

func (r *resolver) settings() *conf.Settings { return r.Call.Settings }

func (r *resolver) relation(rel ast.Relation) (*relation, error) {
	if err := cmp.Or(r.ctx.Err(), r.effort.addOperator()); err != nil {
		return nil, err
	}
	if rel == r.standIn.part {
		return r.standIn.as, nil
	}
	r.effort.depth++
	result, err := r.dispatch(rel)
	r.effort.depth--
	if err != nil {
		return nil, sqlerr.At(err, rel.Span())
	}
	return result, nil
}

func (r *resolver) dispatch(rel ast.Relation) (*relation, error) {
	switch n := rel.(type) {
	case *ast.OneRow:
		return leaf(&plan.Values{Rows: [][]plan.Expr{{}}}), nil
	case *ast.Table:
		return r.table(n)
	case *ast.Read:
		return r.read(n)
	case *ast.MapRows:
		return r.mapRows(n)
	case *ast.Local:
		return r.local(n)
	case *ast.Values:
		return r.values(n)
	case *ast.TableFunction:
		return r.tableFunction(n)
	case *ast.With:
		return r.with(n)
	case *ast.Apart:
		return r.apart(WithLocals(r.ctx, nil)).relation(n.Input)
	case *ast.Deferred:
		return r.deferred(n)
	case *ast.Join:
		return r.join(n)
	case *ast.NearestJoin:
		return r.nearestJoin(n)
	case *ast.JSONTable:
		return r.jsonTable(n)
	case *ast.Unnest:
		return r.unnest(n)
	case *ast.SetOperation:
		return r.setOperation(n)
	case *ast.Alias:
		return over(r, n.Input, n, r.alias)
	case *ast.LateralView:
		return over(r, n.Input, n, r.lateralView)
	case *ast.Project:
		return over(r, n.Input, n, r.project)
	case *ast.Filter:
		return over(r, n.Input, n, r.where)
	case *ast.Aggregate:
		return over(r, n.Input, n, r.aggregate)
	case *ast.Having:
		return over(r, n.Input, n, r.having)
	case *ast.Sort:
		return over(r, n.Input, n, r.sort)
	case *ast.Limit:
		return over(r, n.Input, n, r.limit)
	case *ast.Offset:
		return over(r, n.Input, n, r.offset)
	case *ast.Tail:
		return over(r, n.Input, n, r.tail)
	case *ast.Distinct:
		return over(r, n.Input, n, r.distinct)
	case *ast.Repartition:
		return over(r, n.Input, n, r.repartition)
	case *ast.Pivot:
		return over(r, n.Input, n, r.pivot)
	case *ast.Unpivot:
		return over(r, n.Input, n, r.unpivot)
	case *ast.Sample:
		return over(r, n.Input, n, r.sample)
	case *ast.Hint:
		return over(r, n.Input, n, r.hint)
	case *ast.Qualify:
		return over(r, n.Input, n, r.qualify)
	case *ast.Pipe:
		return over(r, n.Input, n, r.pipe)
	case *ast.PipeSelect:
		return over(r, n.Input, n, r.pipeSelect)
	case *ast.PipeAggregate:
		return over(r, n.Input, n, r.pipeAggregate)
	case *ast.DataFrame:
		return over(r.ownedBy(n.Plan), n.Input, n, r.dataFrame)
	case *ast.WithColumns:
		return over(r, n.Input, n, r.withColumns)
	case *ast.Rename:
		return over(r, n.Input, n, r.rename)
	case *ast.ToDF:
		return over(r, n.Input, n, r.toDF)
	case *ast.Drop:
		return over(r, n.Input, n, r.drop)
	}
	return r.dataFrameCall(rel)
}

// over resolves an operator's input, and then the operator.
func over[N any](r *resolver, input ast.Relation, n N, operator func(N, *relation) (*relation, error)) (*relation, error) {
	resolved, err := r.relation(input)
	if err != nil {
		return nil, err
	}
	return operator(n, resolved)
}

// fromSQL tells a node that was parsed from one that a DataFrame call made.
func fromSQL(n ast.Node) bool { return n.Span().Text != nil }

// mapped applies f to each item.
func mapped[T, U any](items []T, f func(T) U) []U {
	results := make([]U, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
