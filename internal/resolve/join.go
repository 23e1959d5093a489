package resolve

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var joinTypes = [...]plan.JoinType{
	ast.InnerJoin: plan.InnerJoin, ast.CrossJoin: plan.InnerJoin, ast.LeftJoin: plan.LeftJoin, ast.RightJoin: plan.RightJoin,
	ast.FullJoin: plan.FullJoin, ast.SemiJoin: plan.SemiJoin, ast.AntiJoin: plan.AntiJoin,
}

func (r *resolver) join(n *ast.Join) (*relation, error) {
	node := &plan.Join{Type: joinTypes[n.Type]}
	node.NoProduct = r.settings().NoImplicitProducts && !n.Lateral && !slices.Contains([]ast.JoinType{ast.CrossJoin, ast.SemiJoin, ast.AntiJoin}, n.Type)
	left, right, err := r.joinInputs(n, node)
	if err != nil {
		return nil, err
	}
	node.Left, node.Right = left.node, right.node
	result := &relation{node: node, namespace: joined(node.Type, left.namespace, right.namespace), inputs: []*relation{left, right}}
	switch {
	case n.Natural:
		return r.joinUsing(result, r.commonNames(left, right))
	case len(n.Using) > 0:
		return r.joinUsing(result, n.Using)
	case n.Condition != nil:
		node.Condition, err = r.joinCondition(n, left, right)
	}
	return result, err
}

func (r *resolver) joinInputs(n *ast.Join, node *plan.Join) (left, right *relation, err error) {
	before := r.outer.uses()
	if left, err = r.relation(n.Left); err != nil {
		return nil, nil, err
	}
	between := r.outer.uses()
	if n.Lateral {
		right, node.Lateral, err = r.lateral(n, left)
	} else {
		right, err = r.relation(n.Right)
	}
	if err != nil {
		return nil, nil, err
	}
	// Spark cannot decorrelate a side whose rows may be padded with nulls or only tested for.
	leftCorrelated, rightCorrelated := between > before, r.outer.uses() > between
	if leftCorrelated && (node.Type == plan.RightJoin || node.Type == plan.FullJoin) ||
		rightCorrelated && node.Type != plan.InnerJoin && node.Type != plan.RightJoin {
		return nil, nil, errOuterColumnNotAllowed.New("treeNode", node.Type.String()+" join")
	}
	return left, right, nil
}

func (r *resolver) lateral(n *ast.Join, left *relation) (right *relation, correlated bool, err error) {
	inner := r.scopeOver(left, otherClause).enclose()
	if right, err = inner.relation(n.Right); err != nil {
		return nil, false, err
	}
	if isVolatile(right.node) && !atMostOneRow(left.node) {
		return nil, false, errVolatileLateral.New("treeNode", "LateralJoin")
	}
	return right, inner.outer.uses() > 0, nil
}

func isVolatile(n plan.Node) bool {
	return plan.AnyNode(n, func(n plan.Node) bool { return slices.ContainsFunc(plan.Exprs(n), plan.IsVolatile) })
}

func atMostOneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) <= 1
	case *plan.Aggregate:
		return len(n.Groups) == 0
	case *plan.Limit:
		return n.Count == 0 || n.Count == 1 || atMostOneRow(n.Input)
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Window:
		return atMostOneRow(plan.Inputs(n)[0])
	}
	return false
}

// joined returns the attributes of a join's output.
func joined(t plan.JoinType, left, right *namespace) *namespace {
	if t == plan.SemiJoin || t == plan.AntiJoin {
		return left
	}
	if t == plan.RightJoin || t == plan.FullJoin {
		left = left.asNullable()
	}
	if t == plan.LeftJoin || t == plan.FullJoin {
		right = right.asNullable()
	}
	return &namespace{visible: slices.Concat(left.visible, right.visible), hidden: slices.Concat(left.hidden, right.hidden)}
}

func (ns *namespace) asNullable() *namespace {
	nullable := func(a *attribute) *attribute { return a.heldIn(a.column.AsNullable()) }
	return &namespace{visible: mapped(ns.visible, nullable), hidden: mapped(ns.hidden, nullable)}
}

func (r *resolver) joinCondition(n *ast.Join, left, right *relation) (plan.Expr, error) {
	s := &scope{resolver: r, clause: joinClause, input: joined(plan.InnerJoin, left.namespace, right.namespace), inputs: []*relation{left, right}}
	condition, err := s.value(n.Condition)
	if err != nil {
		return nil, err
	}
	switch t := condition.expr.Type(); {
	case t.Kind != types.KindBoolean:
		err = errJoinCondition.New("joinCondition", quoteExpr(condition.label), "conditionType", types.QuoteType(t))
	case plan.IsVolatile(condition.expr) && n.Lateral:
		err = errVolatileLateralCondition.New("condition", condition.label)
	case plan.IsVolatile(condition.expr):
		err = errVolatileExpression.New("sqlExprs", quoteExpr(condition.label))
	case slices.ContainsFunc(s.subqueries, func(c *correlation) bool { return c.readsAny(left) && c.readsAny(right) }):
		err = errCorrelatedJoinCondition.New("subqueryExpression", condition.label)
	default:
		err = s.refuseAggregates()
	}
	return condition.expr, sqlerr.At(err, n.Condition.Span())
}

func (r *resolver) commonNames(left, right *relation) []string {
	var names []string
	seen := map[string]bool{}
	for _, a := range left.visible {
		if len(r.called(right.namespace, a.name())) > 0 && !seen[a.name()] {
			names, seen[a.name()] = append(names, a.name()), true
		}
	}
	return names
}

// joinUsing equates the named columns of a join's sides. Each pair is shown once,
// ahead of the other columns.
func (r *resolver) joinUsing(join *relation, names []string) (*relation, error) {
	node := join.node.(*plan.Join)
	var equalities []plan.Expr
	var shown []value
	hidden := slices.Clip(join.hidden)
	isKey := map[*plan.Column]bool{}
	for _, name := range names {
		left, right, equal, err := r.usingKey(join.inputs[0], join.inputs[1], name)
		if err != nil {
			return nil, err
		}
		equalities, isKey[left.identity], isKey[right.identity] = append(equalities, equal), true, true
		switch node.Type {
		case plan.SemiJoin, plan.AntiJoin:
			shown = append(shown, columnValue(left, left.name()))
		case plan.InnerJoin, plan.LeftJoin:
			shown, hidden = append(shown, columnValue(left, left.name())), append(hidden, hide(right, node.Type))
		case plan.RightJoin:
			shown, hidden = append(shown, columnValue(right, right.name())), append(hidden, hide(left, node.Type))
		default:
			left, right = hide(left, node.Type), hide(right, node.Type)
			either, err := r.apply("coalesce", sqlerr.Span{}, columnValue(left, left.name()), columnValue(right, right.name()))
			if err != nil {
				return nil, err
			}
			either.name = left.name()
			shown, hidden = append(shown, either), append(hidden, left, right)
		}
	}
	node.Condition = plan.Conjoin(equalities)
	rest := slices.DeleteFunc(slices.Clone(join.visible), func(a *attribute) bool { return isKey[a.identity] })
	items := mapped(append(shown, attributeValues(rest)...), func(v value) *selected { return &selected{value: v} })
	result := r.compute(node, items, hidden)
	result.inputs = join.inputs
	return result, nil
}

func (r *resolver) usingKey(leftSide, rightSide *relation, name string) (left, right *attribute, equal plan.Expr, err error) {
	key := func(rel *relation, side string) (*attribute, error) {
		if found := r.called(rel.namespace, name); len(found) > 0 {
			return found[0], nil
		}
		names := mapped(rel.visible, func(a *attribute) string { return types.Quote(a.name()) })
		slices.Sort(names)
		return nil, errUsingColumn.New("colName", types.Quote(name), "side", side, "suggestion", strings.Join(names, ", "))
	}
	if left, err = key(leftSide, "left"); err != nil {
		return nil, nil, nil, err
	}
	if right, err = key(rightSide, "right"); err != nil {
		return nil, nil, nil, err
	}
	v, err := r.apply("=", sqlerr.Span{}, columnValue(left, name), columnValue(right, name))
	return left, right, v.expr, err
}

// hide returns a join key that is not shown, as it is above the join.
func hide(key *attribute, t plan.JoinType) *attribute {
	hidden := *key
	hidden.qualifiedOnly = true
	if t != plan.InnerJoin {
		hidden.column = key.column.AsNullable()
	}
	return &hidden
}
