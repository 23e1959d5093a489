package exec

import (
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errTooManyRows = sqlerr.Define("SCALAR_SUBQUERY_TOO_MANY_ROWS", "21000", sqlerr.General,
	"More than one row returned by a subquery used as an expression.")

// withScalars runs the scalar subqueries in node's expressions, and returns it
// with their values in their place.
func (w *worker) withScalars(node plan.Node) (_ plan.Node, err error) {
	replace := func(e plan.Expr) plan.Expr {
		subquery, ok := e.(*plan.Subquery)
		if !ok || err != nil {
			return e
		}
		var value *plan.Literal
		if value, err = w.scalar(subquery); err != nil {
			return e
		}
		return value
	}
	return plan.MapExprs(node, func(e plan.Expr) plan.Expr { return plan.Rewrite(e, replace) }), err
}

func (w *worker) scalar(subquery *plan.Subquery) (*plan.Literal, error) {
	if value, ok := w.scalars[subquery]; ok {
		return value, nil
	}
	if subquery.Kind != plan.ScalarSubquery {
		return nil, sqlerr.Internal("a subquery was not turned into a join")
	}
	f, err := w.startExactly(subquery.Query)
	if err != nil {
		return nil, err
	}
	value, rows := plan.Null(subquery.Type()), 0
	err = w.drainInOrder(f, func(b *vector.Batch) error {
		if rows += b.Len; rows > 1 {
			return errTooManyRows.New().At(subquery.Span)
		}
		value.Value = b.Columns[0].Value(0)
		return nil
	})
	if w.scalars == nil {
		w.scalars = map[*plan.Subquery]*plan.Literal{}
	}
	w.scalars[subquery] = value
	return value, err
}

// startSharedScan computes a shared subplan when it is first read.
func (w *worker) startSharedScan(node *plan.SharedScan, d demand) (*flow, error) {
	store, ok := w.shared[node.Shared]
	if !ok {
		f, err := w.startExactly(node.Shared.Query)
		if err != nil {
			return nil, err
		}
		if store, err = w.collect(f, w.account("A shared subplan")); err != nil {
			return nil, err
		}
		if w.shared == nil {
			w.shared = map[*plan.Shared]*rowStore{}
		}
		w.shared[node.Shared] = store
	}
	return store.flow(node.Output).narrow(d.need), nil
}
