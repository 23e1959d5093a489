package distribute

import (
	"fmt"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// Bound stands for a table that whoever runs a fragment supplies.
type Bound struct {
	source.Table `wire:"-"`
	Count        int // of the partitions that all tasks have between them; 0 if they have all
	Counted      bool
}

// Partitions implements [source.Counted].
func (b *Bound) Partitions() int { return b.Count }

// SetsPartitions implements [source.Partitioned].
func (b *Bound) SetsPartitions() bool { return b.Counted }

// Exchange is the rows of a stage, as one task reads them.
type Exchange struct {
	Bound
	Stage int
	All   bool // those of every target, and not just the task's own
	Merge bool // they all count as one partition
}

// Name implements [source.Table].
func (e *Exchange) Name() string {
	if e.All {
		return fmt.Sprintf("all of stage %d", e.Stage)
	}
	return fmt.Sprintf("its part of stage %d", e.Stage)
}

// Leaf is a table or a list of values that tasks read.
type Leaf struct {
	Bound
	Title string
	// Spread gives each task a share, in order. Otherwise each reads everything.
	Spread bool
	// WholePartitions lets a share end only where a partition does.
	WholePartitions bool

	// Either the tasks read the Listed splits of Portable, or the coordinator sends them the rows of Rows.
	Portable source.Portable `wire:"-"`
	Listed   []source.Split  `wire:"-"`
	Rows     plan.Node       `wire:"-"`
	// Positions are those in the table of the columns of Rows.
	Positions []int
}

// Name implements [source.Table].
func (l *Leaf) Name() string { return l.Title }

// Tables returns the scanned tables of one kind, in the order of [Walk].
func Tables[T interface {
	comparable
	source.Table
}](trees ...plan.Node) (tables []T) {
	plan.Walk(func(n plan.Node) {
		if scan, ok := n.(*plan.Scan); ok {
			if table, ok := scan.Table.(T); ok && !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
	}, trees...)
	return tables
}

func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// leaf returns a scan that tasks can run, or nil if only the coordinator can.
func (c *cutter) leaf(n *plan.Scan, spread, wholePartitions bool) *plan.Scan {
	leaf := &Leaf{Bound: Bound{Table: n.Table}, Title: n.Table.Name(), Spread: spread, WholePartitions: wholePartitions}
	if portable, ok := n.Table.(source.Portable); ok {
		leaf.Portable, leaf.Listed = portable, c.size(n).splits
		if wholePartitions {
			var err error
			leaf.Listed, err = c.Splits(n)
			c.fail(err)
		}
	} else {
		rows := plan.Edit(n, func(rows *plan.Scan) {
			rows.Filters = slices.DeleteFunc(slices.Clone(n.Filters), func(e plan.Expr) bool {
				return plan.CanFail(e) || plan.HasSubquery(e) || slices.ContainsFunc(n.Filters, plan.IsVolatile)
			})
		})
		if c.Rows(rows)*width(rows.Output) > uploadBytes {
			return nil
		}
		leaf.Rows, leaf.Positions = rows, n.Positions
	}
	return plan.Edit(n, func(n *plan.Scan) { n.Table = leaf })
}

// spreadValues returns a scan of a task's share of some rows, or nil unless they are all literals.
func spreadValues(n *plan.Values) *plan.Scan {
	if len(n.Rows) < 2 || slices.ContainsFunc(plan.Exprs(n), func(e plan.Expr) bool { _, ok := e.(*plan.Literal); return !ok }) {
		return nil
	}
	leaf := &Leaf{Title: "values", Spread: true, Rows: n, Positions: positions(len(n.Output))}
	return &plan.Scan{Table: leaf, Output: n.Output, Positions: leaf.Positions}
}
