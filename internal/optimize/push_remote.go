package optimize

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/plan/pushdown"
)

// pushRemoteFilters hands filters to tables in other databases, and drops those
// that they apply exactly. It precedes pruning, which may then drop their columns.
func (o *optimizer) pushRemoteFilters(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		scan, table := remoteScan(n)
		if table == nil || !all(scan.Filters, isDeterministic) {
			return n
		}
		return plan.Edit(scan, func(n *plan.Scan) { n.Table, n.Filters = table.Where(scan) })
	})
}

// pushRemoteWork hands them their columns and, where no filter is left for us, a
// limit or the first stage of an aggregate.
func (o *optimizer) pushRemoteWork(tree plan.Node) plan.Node {
	return bottomUp(tree, func(n plan.Node) plan.Node {
		selecting := func(scan *plan.Scan, table pushdown.Table, limit int64) plan.Node {
			return plan.Edit(scan, func(n *plan.Scan) { n.Table = table.Select(n.Positions, limit) })
		}
		switch n := n.(type) {
		case *plan.Scan:
			if scan, table := remoteScan(n); table != nil {
				return selecting(scan, table, 0)
			}
		case *plan.Limit:
			if scan, table := remoteScan(n.Input); table != nil && len(scan.Filters) == 0 && !n.FromEnd && n.Count > 0 {
				return withInput(n, selecting(scan, table, n.Offset+n.Count))
			}
		case *plan.Aggregate:
			if pushed := o.aggregateRemotely(n); pushed != nil {
				return pushed
			}
		}
		return n
	})
}

// remoteScan returns a nil table unless n scans another database.
func remoteScan(n plan.Node) (*plan.Scan, pushdown.Table) {
	scan, ok := n.(*plan.Scan)
	if !ok {
		return nil, nil
	}
	table, _ := scan.Table.(pushdown.Table)
	return scan, table
}

// aggregateRemotely returns n over a scan of partial results, or nil.
func (o *optimizer) aggregateRemotely(n *plan.Aggregate) plan.Node {
	input := n.Input
	if project, ok := input.(*plan.Project); ok && all(project.Items, passesThrough) {
		input = project.Input
	}
	scan, table := remoteScan(input)
	if table == nil || len(scan.Filters) > 0 {
		return nil
	}
	position := func(e plan.Expr) int {
		if column, ok := e.(*plan.Column); ok {
			if i := slices.IndexFunc(scan.Output, func(c *plan.Column) bool { return c.ID == column.ID }); i >= 0 {
				return scan.Positions[i]
			}
		}
		return -1
	}
	if !all(n.Groups, func(group plan.Item) bool { return position(group.Expr) >= 0 }) || !all(n.Aggregates, func(item plan.Item) bool {
		call := aggregateCall(item)
		return canSplit(call) && call.Filter == nil && (countsRows(call) || len(call.Args) == 1 && position(call.Args[0]) >= 0)
	}) {
		return nil
	}
	stages := o.newStages(n)
	for _, item := range n.Aggregates {
		stages.split(item.Column, aggregateCall(item), nil)
	}
	partial := table.Aggregate(
		mapped(stages.first.Groups, func(group plan.Item) int { return position(group.Expr) }),
		mapped(stages.first.Aggregates, func(item plan.Item) pushdown.Call {
			call := aggregateCall(item)
			if countsRows(call) {
				return pushdown.Call{Name: call.Name, Column: -1}
			}
			return pushdown.Call{Name: call.Name, Column: position(call.Args[0])}
		}))
	if partial == nil {
		return nil
	}
	result := &plan.Scan{Table: partial, Output: stages.first.Columns()}
	for i := range result.Output {
		result.Positions = append(result.Positions, i)
	}
	return stages.over(result)
}
