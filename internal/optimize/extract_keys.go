package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// extractKeys turns the equalities between a join's sides into its keys.
func (o *optimizer) extractKeys(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		join, ok := n.(*plan.Join)
		if !ok {
			return n
		}
		keys, rest := splitKeys(join)
		if len(keys) == 0 {
			keys, rest = oneSidedKeys(join, rest)
		}
		if len(keys) == 0 {
			return n
		}
		return plan.Edit(join, func(n *plan.Join) { n.Keys, n.Condition = keys, plan.Conjoin(rest) })
	})
}

// oneSidedKeys makes a key of each conjunct that reads just one side, which an
// outer join cannot push down. Else it would be tested for every pair of rows.
func oneSidedKeys(n *plan.Join, conjuncts []plan.Expr) (keys []plan.JoinKey, rest []plan.Expr) {
	left, right := columnSet(n.Left), columnSet(n.Right)
	for _, conjunct := range conjuncts {
		switch movable := readsColumns(conjunct) && isHarmless(conjunct); {
		case movable && left.Covers(conjunct):
			keys = append(keys, plan.JoinKey{Left: conjunct, Right: plan.Bool(true)})
		case movable && right.Covers(conjunct):
			keys = append(keys, plan.JoinKey{Left: plan.Bool(true), Right: conjunct})
		default:
			rest = append(rest, conjunct)
		}
	}
	return keys, rest
}

// splitKeys parts a join's condition into keys and other conjuncts.
func splitKeys(n *plan.Join) (keys []plan.JoinKey, rest []plan.Expr) {
	keys = slices.Clip(n.Keys)
	left, right := columnSet(n.Left), columnSet(n.Right)
	for _, conjunct := range plan.Conjuncts(n.Condition) {
		if key, ok := asKey(conjunct, left, right); ok {
			keys = append(keys, key)
		} else {
			rest = append(rest, conjunct)
		}
	}
	return keys, rest
}

// asKey recognizes an equality between an expression over left and one over right.
func asKey(e plan.Expr, left, right plan.ColumnSet) (plan.JoinKey, bool) {
	key, ok := asEquality(e)
	if ok && !left.Covers(key.Left) {
		key.Left, key.Right = key.Right, key.Left
	}
	return key, ok && left.Covers(key.Left) && right.Covers(key.Right)
}

// asEquality recognizes = or <=> between deterministic expressions that read columns.
func asEquality(e plan.Expr) (plan.JoinKey, bool) {
	c, ok := e.(*plan.Compare)
	if !ok || c.Op != plan.Equal && c.Op != plan.NotDistinct || !readsColumns(c.Left) || !readsColumns(c.Right) || plan.IsVolatile(c) {
		return plan.JoinKey{}, false
	}
	nullSafe := c.Op == plan.NotDistinct && c.Left.Nullable() && c.Right.Nullable()
	return plan.JoinKey{Left: c.Left, Right: c.Right, NullSafe: nullSafe}, true
}

func keyCondition(key plan.JoinKey) plan.Expr {
	if key.NullSafe {
		return notDistinct(key.Left, key.Right)
	}
	return equal(key.Left, key.Right)
}
