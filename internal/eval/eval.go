// Package eval computes expressions over batches. It is the only evaluator:
// constants are folded by the same kernels, on one row.
//
// An expression compiles to nodes, which yield a vector, and tests, which yield
// the rows where a condition holds. Each belongs to a scope: the rows that Spark
// would evaluate it for. A branch of CASE, AND, OR or coalesce opens a narrower
// scope, and gathers the columns that it reads, so kernels see only dense rows
// and raise no error for a row that the branch does not take. A repeated
// expression is computed once, if its scope or an enclosing one already has it.
//
// A subtree that reads one dictionary-coded column is computed on the
// dictionary's entries instead, when they are few beside the rows.
//
// What is compiled belongs to one goroutine, and allocates as batches need.
package eval

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Compiler compiles expressions over batches that hold Columns, in that order.
// Columns that an expression does not read may be nil in its batches.
type Compiler struct {
	Functions *function.Registry
	Columns   []*plan.Column
	// Memory is charged for long computed text and lists. It may be nil.
	Memory vector.Meter
	// Context, if not nil, stops what takes long within one batch.
	Context context.Context
}

// Projection computes a list of expressions.
type Projection struct {
	root    *scope
	nodes   []*node
	results []*vector.Vector
}

// Projection compiles exprs, which share their common parts.
func (c Compiler) Projection(exprs []plan.Expr) (*Projection, error) {
	u := newUnit(c)
	p := &Projection{root: newRoot(), nodes: make([]*node, len(exprs)), results: make([]*vector.Vector, len(exprs))}
	for i, e := range fuseExtractions(exprs) {
		p.nodes[i] = u.value(p.root, e)
	}
	return p, u.err
}

// Eval returns a vector for each expression, borrowed until the next call. A
// bare column is returned as it is.
func (p *Projection) Eval(b *vector.Batch) ([]*vector.Vector, error) {
	p.root.start(b)
	for i, n := range p.nodes {
		var err error
		if b.Len == 0 {
			p.results[i] = vector.New(n.expr.Type(), 0)
		} else if p.results[i], err = n.eval(); err != nil {
			return nil, err
		}
	}
	return p.results, nil
}

// Predicate finds the rows for which a condition is true.
type Predicate struct {
	root *scope
	test test
}

// Predicate compiles a condition.
func (c Compiler) Predicate(e plan.Expr) (*Predicate, error) {
	u := newUnit(c)
	p := &Predicate{root: newRoot()}
	p.test = u.test(p.root, e, true)
	return p, u.err
}

// Select returns those of rows for which the condition is true: ascending, never
// nil, and borrowed until the next call. Nil rows are all of b's.
func (p *Predicate) Select(b *vector.Batch, rows []uint32) ([]uint32, error) {
	if b.Len == 0 || rows != nil && len(rows) == 0 {
		return noRows, nil
	}
	if rows == nil {
		rows = vector.Identity(b.Len)
	}
	p.root.start(b)
	return p.test(rows)
}

// mostFoldedBytes bounds the text of a constant, which no query's budget covers.
const mostFoldedBytes = 64 << 20

// Fold returns the value of an expression that is the same for every row; ok is
// false for any other.
func Fold(ctx context.Context, functions *function.Registry, e plan.Expr) (value types.Value, ok bool, err error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, true, nil
	}
	if plan.Any(e, varies) || plan.NeedsLambda(e) {
		return nil, false, nil
	}
	p, err := Compiler{Context: ctx, Functions: functions, Memory: memory.NewBudget(mostFoldedBytes).Open("A constant")}.Projection([]plan.Expr{e})
	if err != nil {
		return nil, false, err
	}
	results, err := p.Eval(&vector.Batch{Len: 1})
	if err != nil {
		return nil, false, err
	}
	return results[0].Value(0), true, nil
}

func varies(e plan.Expr) bool {
	switch e := e.(type) {
	case *plan.Column, *plan.Subquery, *plan.AggregateCall:
		return true
	case *plan.Call:
		return e.Traits.Has(plan.Volatile) || e.UDF != nil
	}
	return false
}
