package optimize

import (
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// pruneColumns removes the columns, and the work for them, that nothing reads.
func (o *optimizer) pruneColumns(root plan.Node) plan.Node {
	p := &pruner{}
	if o.flat {
		return p.tree(root)
	}
	var shared []*plan.Shared // each after those that it reads
	walkForest(root, func(n plan.Node) {
		if scan, ok := n.(*plan.SharedScan); ok && !slices.Contains(shared, scan.Shared) {
			shared = append(shared, scan.Shared)
		}
	})
	p.readers = map[*plan.Shared][]*sharedReader{}
	p.subqueries.f = p.tree
	root = p.tree(root)
	for _, s := range slices.Backward(shared) {
		p.finish(s)
	}
	return root
}

type pruner struct {
	subqueries subplanMapper
	readers    map[*plan.Shared][]*sharedReader
}

// sharedReader is a new scan of a shared subplan, which is completed once every
// reader's needs are known.
type sharedReader struct {
	scan *plan.SharedScan
	need plan.ColumnSet
}

func (p *pruner) tree(n plan.Node) plan.Node { return p.exactly(n, n.Columns()) }

func (p *pruner) exactly(n plan.Node, columns []*plan.Column) plan.Node {
	pruned := p.node(n, plan.SetOf(columns))
	if len(p.readers) > 0 && !is[*plan.Project](pruned) && plan.AnyNode(pruned, func(n plan.Node) bool { return is[*plan.SharedScan](n) }) {
		return &plan.Project{Input: pruned, Items: plan.PassThrough(columns)} // its columns are not final yet
	}
	return withColumns(pruned, columns)
}

// finish prunes a shared subplan to the columns that one of its readers needs.
func (p *pruner) finish(shared *plan.Shared) {
	readers := p.readers[shared]
	if len(readers) == 0 {
		return
	}
	columns := shared.Query.Columns()
	var kept []int
	for i := range columns {
		if slices.ContainsFunc(readers, func(r *sharedReader) bool { return r.need[r.scan.Output[i].ID] }) {
			kept = append(kept, i)
		}
	}
	pruned := &plan.Shared{Name: shared.Name, Query: p.exactly(shared.Query, pick(columns, kept))}
	for _, reader := range readers {
		*reader.scan = plan.SharedScan{Shared: pruned, Output: pick(reader.scan.Output, kept)}
	}
}

// node returns n's rows with at least the columns in need, which it may add to.
func (p *pruner) node(n plan.Node, need plan.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.SharedScan:
		reader := &sharedReader{&plan.SharedScan{Shared: n.Shared, Output: n.Output}, maps.Clone(need)}
		p.readers[n.Shared] = append(p.readers[n.Shared], reader)
		return reader.scan
	case *plan.Recursion:
		return plan.MapInputs(n, p.tree)
	case *plan.Union:
		kept := neededPositions(n.Output, need)
		return &plan.Union{Output: pick(n.Output, kept), Inputs: mapped(n.Inputs, func(input plan.Node) plan.Node {
			return p.exactly(input, pick(input.Columns(), kept))
		})}
	case *plan.Join:
		if addsOnlyUnread(n, need) {
			return p.node(n.Left, need)
		}
	case *plan.Apply:
		if !n.Form().Replaces() && len(neededPositions(n.Output, need)) == 0 {
			return p.node(n.Input, need)
		}
	case *plan.Window:
		if !slices.ContainsFunc(n.Calls, func(c plan.WindowCall) bool { return need[c.Column.ID] }) {
			return p.node(n.Input, need)
		}
	}
	n, need = trim(n, need)
	if project, ok := n.(*plan.Project); ok && all(project.Items, passesThrough) {
		return p.node(project.Input, need)
	}
	if p.subqueries.f != nil {
		n = p.subqueries.node(n)
	}
	return plan.MapInputs(n, func(input plan.Node) plan.Node { return p.node(input, need) })
}

// addsOnlyUnread reports whether a join gives each left row once, with columns
// that are not in need. An unread subquery is such a join.
func addsOnlyUnread(n *plan.Join, need plan.ColumnSet) bool {
	unread := func(c *plan.Column) bool { return !need[c.ID] }
	switch n.Type {
	case plan.MarkJoin:
		return unread(n.Mark)
	case plan.SingleJoin:
		return all(n.Right.Columns(), unread)
	case plan.LeftJoin:
		aggregate, ok := n.Right.(*plan.Aggregate)
		if !ok || !all(aggregate.Columns(), unread) {
			return false
		}
		keys, _ := splitKeys(n)
		joined := mapped(keys, func(key plan.JoinKey) plan.Expr { return key.Right })
		return all(aggregate.Groups, func(group plan.Item) bool { return containsExpr(joined, group.Column) })
	default:
		return false
	}
}

// trim drops n's own outputs that are not in need, and returns what it needs in turn.
func trim(n plan.Node, need plan.ColumnSet) (plan.Node, plan.ColumnSet) {
	needed := func(item plan.Item) bool { return need[item.Column.ID] }
	switch original := n.(type) {
	case *plan.Scan:
		kept := neededPositions(original.Output, need.Add(original.Filters...))
		return plan.Edit(original, func(n *plan.Scan) { n.Output, n.Positions = pick(n.Output, kept), pick(n.Positions, kept) }), need
	case *plan.Values:
		output, rows := trimRows(original.Output, original.Rows, need)
		return &plan.Values{Output: output, Rows: rows}, need
	case *plan.Expand:
		output, rows := trimRows(original.Output, original.Rows, need)
		n, need = &plan.Expand{Input: original.Input, Output: output, Rows: rows}, plan.ColumnSet{}
	case *plan.Project:
		items := filtered(original.Items, needed)
		for _, item := range items { // need is kept, as a long chain passes most of it through
			if !passesThrough(item) {
				need.Add(item.Expr)
			}
		}
		return &plan.Project{Input: original.Input, Items: items}, need
	case *plan.Window:
		n = plan.Edit(original, func(n *plan.Window) {
			n.Calls = filtered(n.Calls, func(c plan.WindowCall) bool { return need[c.Column.ID] })
		})
	case *plan.Apply:
		if kept := neededPositions(original.Output, need); !original.Form().Replaces() {
			n = plan.Edit(original, func(n *plan.Apply) { n.Calls, n.Output = pick(n.Calls, kept), pick(n.Output, kept) })
		}
	case *plan.Aggregate:
		aggregates := filtered(original.Aggregates, needed)
		if len(aggregates)+len(original.Groups) == 0 && len(original.Aggregates) > 0 {
			return &plan.Values{Rows: [][]plan.Expr{nil}}, need
		}
		n, need = &plan.Aggregate{Input: original.Input, Groups: original.Groups, Aggregates: aggregates}, plan.ColumnSet{}
	}
	return n, need.Add(plan.Exprs(n)...)
}

func trimRows(output []*plan.Column, rows [][]plan.Expr, need plan.ColumnSet) ([]*plan.Column, [][]plan.Expr) {
	kept := neededPositions(output, need)
	if len(kept) == len(output) {
		return output, rows
	}
	return pick(output, kept), mapped(rows, func(row []plan.Expr) []plan.Expr { return pick(row, kept) })
}

func neededPositions(columns []*plan.Column, need plan.ColumnSet) (positions []int) {
	for i, column := range columns {
		if need[column.ID] {
			positions = append(positions, i)
		}
	}
	return positions
}

func pick[T any](items []T, positions []int) []T {
	return mapped(positions, func(i int) T { return items[i] })
}
