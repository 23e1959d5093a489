package resolve

import (
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) limit(n *ast.Limit, input *relation) (*relation, error) {
	if n.Count == nil {
		return input.wrappedIn(&plan.Limit{Input: input.node, Count: -1}), nil
	}
	count, err := r.rowCount("limit", n.Count, input)
	if err != nil {
		return nil, err
	}
	node := &plan.Limit{Input: input.node, Count: count}
	if offset, ok := input.node.(*plan.Limit); ok && offset.Count < 0 && !r.KeepSteps {
		if offset.Offset+count > math.MaxInt32 {
			return nil, errLimitAndOffset.New("limit", strconv.FormatInt(count, 10), "offset", strconv.FormatInt(offset.Offset, 10))
		}
		node.Input, node.Offset = offset.Input, offset.Offset
	}
	return input.wrappedIn(node), nil
}

func (r *resolver) offset(n *ast.Offset, input *relation) (*relation, error) {
	count, err := r.rowCount("offset", n.Count, input)
	if err != nil {
		return nil, err
	}
	return input.wrappedIn(&plan.Limit{Input: input.node, Offset: count, Count: -1}), nil
}

func (r *resolver) tail(n *ast.Tail, input *relation) (*relation, error) {
	if n.Count < 0 {
		count := strconv.FormatInt(n.Count, 10)
		return nil, errLimitNegative.New("name", "tail", "expr", quoteExpr(count), "v", count)
	}
	return input.wrappedIn(&plan.Limit{Input: input.node, Count: n.Count, FromEnd: true}), nil
}

func (r *resolver) rowCount(name string, e ast.Expr, input *relation) (int64, error) {
	v, err := r.scopeOver(input, otherClause).value(e)
	if err != nil {
		return 0, err
	}
	fail := func(c sqlerr.Condition, params ...string) (int64, error) {
		return 0, c.New(append(params, "name", name, "expr", quoteExpr(v.label))...).At(e.Span())
	}
	if !isConstant(v.expr) {
		return fail(errLimitUnfoldable)
	}
	if t := v.expr.Type(); t.Kind != types.KindInt {
		return fail(errLimitType, "dataType", types.QuoteType(t))
	}
	folded, err := r.fold(v.expr)
	if err != nil {
		return 0, err
	}
	count, ok := folded.(int32)
	switch {
	case !ok:
		return fail(errLimitNull)
	case count < 0:
		return fail(errLimitNegative, "v", strconv.Itoa(int(count)))
	}
	return int64(count), nil
}

// fold evaluates an expression that is constant.
func (r *resolver) fold(e plan.Expr) (types.Value, error) {
	if literal, ok := e.(*plan.Literal); ok {
		return literal.Value, nil
	}
	folded, ok, err := r.Call.Fold(e)
	if err == nil && !ok {
		err = sqlerr.Internal("cannot evaluate %s", plan.Format(e))
	}
	return folded, err
}
