package optimize

import (
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// leastSharedReduction is how many times fewer rows than it scans a join must
// output to be worth keeping in memory.
const leastSharedReduction = 4

// shareSubplans computes just once an expensive aggregate or join that a plan
// holds several times, as it does when a view is read twice.
func (o *optimizer) shareSubplans(root plan.Node) plan.Node {
	for {
		twins := o.findTwins(root)
		if twins == nil {
			return root
		}
		shared := &plan.Shared{Query: o.clone(twins[0])}
		var replace func(n plan.Node) plan.Node
		replace = func(n plan.Node) plan.Node {
			if slices.Contains(twins, n) {
				return &plan.SharedScan{Shared: shared, Output: n.Columns()}
			}
			return plan.MapInputs(n, replace)
		}
		root = eachTree(func(_ *optimizer, tree plan.Node) plan.Node { return replace(tree) })(o, root)
		o.flat = false
	}
}

// findTwins returns the copies of a subplan that is worth sharing, or nil. It
// looks at enclosing subplans first.
func (o *optimizer) findTwins(root plan.Node) []plan.Node {
	if o.flat && !plan.AnyNode(root, func(n plan.Node) bool { return len(plan.Inputs(n)) > 1 }) {
		return nil
	}
	var candidates []plan.Node
	underJoin := map[plan.Node]bool{} // sharing such a join would fix the join order
	walkForest(root, func(n plan.Node) {
		if join, ok := n.(*plan.Join); ok {
			underJoin[join.Left], underJoin[join.Right] = true, true
		}
		if is[*plan.Join](n) || is[*plan.Aggregate](n) {
			candidates = append(candidates, n)
		}
	})
	candidates = filtered(candidates, func(n plan.Node) bool { return is[*plan.Aggregate](n) || !underJoin[n] })
	digests, alike := map[plan.Node]uint64{}, map[uint64][]plan.Node{}
	for _, n := range candidates {
		digest := digestOf(n, digests)
		alike[digest] = append(alike[digest], n)
	}
	for _, n := range slices.Backward(candidates) {
		if !slices.Contains(alike[digests[n]], n) {
			continue // its twins were not worth it
		}
		var twins []plan.Node
		others := filtered(alike[digests[n]], func(other plan.Node) bool { return other != n })
		twins, alike[digests[n]] = partition(others, func(other plan.Node) bool { return samePlan(n, other, substitution{}) })
		if len(twins) > 0 && !isProjectionSensitive(n) && o.isWorthSharing(n) {
			return append(twins, n)
		}
	}
	return nil
}

// digestOf is the same for plans that [samePlan] takes as one.
func digestOf(n plan.Node, known map[plan.Node]uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	digest, ok := known[n]
	if ok {
		return digest
	}
	for _, e := range plan.Exprs(n) {
		digest += plan.Digest(e, false)
	}
	for _, input := range plan.Inputs(n) {
		digest = (digest+1)*odd + digestOf(input, known)
	}
	known[n] = digest
	return digest
}

func (o *optimizer) isWorthSharing(n plan.Node) bool {
	e := o.estimate(n)
	return e.scanned >= smallRows && (is[*plan.Aggregate](n) || e.rows*leastSharedReduction <= e.scanned)
}

// samePlan reports whether a and b give the same rows, by being built alike. It
// adds to names the column of a for each of b.
func samePlan(a, b plan.Node, names substitution) bool {
	if !sameOperator(a, b) ||
		!slices.EqualFunc(plan.Inputs(a), plan.Inputs(b), func(a, b plan.Node) bool { return samePlan(a, b, names) }) {
		return false
	}
	ours, theirs := a.Columns(), b.Columns()
	if len(ours) != len(theirs) {
		return false
	}
	sameExprs := func() bool {
		return slices.EqualFunc(plan.Exprs(a), plan.Exprs(b), func(x, y plan.Expr) bool {
			return isDeterministic(x) && plan.SameExpr(x, names.expr(y))
		})
	}
	_, isScan := a.(*plan.Scan) // its filters read its own columns
	if !isScan && !sameExprs() {
		return false
	}
	for i, column := range theirs {
		if !types.Equal(column.Type(), ours[i].Type()) {
			return false
		}
		if names[column.ID] == nil {
			names[column.ID] = ours[i]
		}
	}
	// A column that b passes through has its counterpart already, which a must pass too.
	return slices.EqualFunc(columnExprs(ours), names.exprs(columnExprs(theirs)), plan.SameExpr) && (!isScan || sameExprs())
}

// sameOperator compares what two nodes hold beside inputs, columns and expressions.
func sameOperator(a, b plan.Node) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) {
		return false
	}
	switch a := a.(type) {
	case *plan.Scan:
		b := b.(*plan.Scan)
		return a.Table == b.Table && slices.Equal(a.Positions, b.Positions)
	case *plan.Range:
		b := b.(*plan.Range)
		return a.Start == b.Start && a.End == b.End && a.Step == b.Step && a.Partitions == b.Partitions
	case *plan.SharedScan:
		return a.Shared == b.(*plan.SharedScan).Shared
	case *plan.Values:
		return len(a.Rows) == len(b.(*plan.Values).Rows)
	case *plan.Expand:
		return len(a.Rows) == len(b.(*plan.Expand).Rows)
	case *plan.Aggregate:
		return len(a.Groups) == len(b.(*plan.Aggregate).Groups)
	case *plan.Join:
		b := b.(*plan.Join)
		return a.Type == b.Type && (a.Test == nil) == (b.Test == nil)
	case *plan.Project, *plan.Filter, *plan.Union, *plan.Replicate:
		return true
	}
	return false
}
