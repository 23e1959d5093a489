package exec

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/plan/keyfilter"
)

// keyFilter says that a join above will drop every row whose column is not among
// the keys of its build side. A scan can then drop those rows before it reads
// their other columns.
type keyFilter struct {
	column plan.ColumnID
	index  filterSource
	key    int // which of the index's keys
	rows   int // in the index

	fragile bool // see package keyfilter
}

// filterSource is a join's index, or its keys on disk, which may give a nil filter.
type filterSource interface {
	Filter(key int) (*key.Filter, error)
	HasFilter(key int) bool
}

// keyColumn returns the column that e reads, if e has that column's value.
func keyColumn(e plan.Expr) (plan.ColumnID, bool) {
	switch e := e.(type) {
	case *plan.Column:
		return e.ID, true
	case *plan.Cast:
		if from := e.Input.Type(); from.IsIntegral() && e.To.IsIntegral() && from.Kind <= e.To.Kind {
			return keyColumn(e.Input)
		}
	}
	return 0, false
}

// throughItems restates filters on the columns of items as filters on their input.
func throughItems(filters []keyFilter, items []plan.Item) []keyFilter {
	var below []keyFilter
	for _, filter := range filters {
		i := slices.IndexFunc(items, func(item plan.Item) bool { return item.Column.ID == filter.column })
		if i < 0 {
			continue
		}
		if column, ok := keyColumn(items[i].Expr); ok {
			filter.column = column
			below = append(below, filter)
		}
	}
	return below
}

// splitFilters shares the filters on a join's output between its sides. None goes
// straight into a side that may be missing, where it would add rows of nulls.
// A filter on a left key holds for the equal right key too.
func splitFilters(node *plan.Join, filters []keyFilter) (left, right []keyFilter) {
	if len(filters) == 0 || node.Type == plan.FullJoin {
		return nil, nil
	}
	var equal []plan.Item
	for _, k := range node.Keys {
		if column, ok := keyColumn(k.Left); ok {
			equal = append(equal, plan.Item{Column: &plan.Column{ID: column}, Expr: k.Right})
		}
	}
	leftColumns := plan.SetOf(node.Left.Columns())
	for _, filter := range filters {
		onLeft := leftColumns[filter.column]
		if onLeft && node.Type != plan.RightJoin {
			left = append(left, filter)
		} else if !onLeft && keyfilter.DropsUnpairedLeft(node.Type) && node.Type != plan.SemiJoin {
			right = append(right, filter)
		}
	}
	implied := slices.DeleteFunc(throughItems(left, equal), func(f keyFilter) bool { return f.fragile && !keyfilter.DropsUnpairedLeft(node.Type) })
	return left, append(right, implied...)
}
