package resolve

import (
	"fmt"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Some DataFrame calls are rewritten as ordinary trees, once their input's
// columns are known. This file has the parts of such trees.

func badArgument(format string, args ...any) error {
	return ast.ErrArgument.New("reason", fmt.Sprintf(format, args...))
}

// resolved stands in a tree for a value that is already known.
type resolved struct {
	ast.Parameter // only to be an expression
	value         value
}

// derived stands in a tree for what a function makes of some values, once they are resolved.
type derived struct {
	ast.Parameter // only to be an expression
	from          []ast.Expr
	by            func([]value) (value, error)
}

func (s *scope) derived(e *derived) (value, error) {
	values, err := s.values(e.from)
	if err != nil {
		return value{}, err
	}
	return e.by(values)
}

func known(v value) ast.Expr { return &resolved{value: v} }

func knownColumn(a *attribute) ast.Expr { return known(columnValue(a, a.name())) }

func constantOf(t *types.Type, v types.Value) ast.Expr { return &ast.Literal{Type: t, Value: v} }

func castTo(e ast.Expr, t *types.Type) ast.Expr { return &ast.Cast{Input: e, To: t} }

// as names e, and gives it no metadata.
func as(e ast.Expr, name string) ast.Expr {
	return &ast.As{Input: e, Names: []string{name}, Metadata: new("")}
}

// withoutNaN returns a value with null for NaN.
func withoutNaN(v value) ast.Expr {
	if t := v.expr.Type(); t.IsFloating() {
		return ast.CallTo("nanvl", known(v), constantOf(t, nil))
	}
	return known(v)
}

// columnsOf resolves the columns that a call names, or returns all if it names none.
func (r *resolver) columnsOf(input *relation, names []ast.Expr) ([]value, error) {
	if len(names) == 0 {
		return attributeValues(input.visible), nil
	}
	return r.scopeOver(input, otherClause).values(names)
}

// dataFrameCall resolves the operators that only DataFrames have, and that are rewritten.
func (r *resolver) dataFrameCall(rel ast.Relation) (*relation, error) {
	switch n := rel.(type) {
	case *ast.FillNulls:
		return over(r, n.Input, n, r.fillNulls)
	case *ast.DropNulls:
		return over(r, n.Input, n, r.dropNulls)
	case *ast.Replace:
		return over(r, n.Input, n, r.replace)
	case *ast.Summary:
		return over(r, n.Input, n, r.summary)
	case *ast.Association:
		return over(r, n.Input, n, r.association)
	case *ast.Quantiles:
		return over(r, n.Input, n, r.quantiles)
	case *ast.Transpose:
		return over(r, n.Input, n, r.transpose)
	case *ast.ToSchema:
		return over(r, n.Input, n, r.toSchema)
	case *ast.Observe:
		return over(r, n.Input, n, r.observe)
	case *ast.ParseRecords:
		return over(r, n.Input, n, r.parseRecords)
	case *ast.AsOfJoin:
		return r.asOfJoin(n)
	case *ast.Zip:
		return r.zip(n)
	}
	return nil, sqlerr.Internal("cannot resolve a %T", rel)
}
