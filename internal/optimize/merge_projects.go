package optimize

import "github.com/firesteel-sql/firesteel/internal/plan"

// mostInlinedParts bounds an expression that is moved into another, so that a
// long chain of projections takes linear time and makes no deep expression.
const mostInlinedParts = 64

// mergeProjects turns stacked projections into one, unless that would compute
// something twice or change the rows that a volatile call sees.
func (o *optimizer) mergeProjects(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		upper, ok := n.(*plan.Project)
		if !ok {
			return n
		}
		lower, ok := upper.Input.(*plan.Project)
		if !ok {
			return n
		}
		inner := definitions(lower.Items)
		if !canInline(inner, upper.Items) {
			return n
		}
		return inner.node(&plan.Project{Input: lower.Input, Items: upper.Items})
	})
}

func canInline(inner substitution, into []plan.Item) bool {
	if len(inner) == 0 {
		return true
	}
	used := plan.ColumnSet{}
	obstacle := func(e plan.Expr) bool {
		column, ok := e.(*plan.Column)
		if !ok {
			return isSubquery(e) // it may read the columns any number of times
		}
		definition := inner[column.ID]
		if definition == nil || isColumn(definition) || isLiteral(definition) {
			return false
		}
		again := used[column.ID]
		used[column.ID] = true
		return again || isLarger(definition, mostInlinedParts) || plan.IsVolatile(definition)
	}
	return all(into, func(item plan.Item) bool { return !plan.Any(item.Expr, obstacle) })
}
