package source

import (
	"cmp"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// MayMatch reports whether a row that stats describes could pass the filter.
// Strings compare by their bytes: a column with another collation gives no bounds.
func MayMatch(filter Filter, stats func(column int) ColumnStatistics) bool {
	switch filter.Op {
	case And:
		return !slices.ContainsFunc(filter.Children, func(child Filter) bool { return !MayMatch(child, stats) })
	case Or:
		return slices.ContainsFunc(filter.Children, func(child Filter) bool { return MayMatch(child, stats) })
	}
	if len(filter.Fields) > 0 {
		return true
	}
	column := stats(filter.Column)
	if filter.Op == IsNull {
		return !column.NoNulls
	}
	if column.AllNulls {
		return false
	}
	// Each is true only if it is certain.
	below := func(a, b types.Value) bool { order, ok := Compare(a, b); return ok && order < 0 }
	atMost := func(a, b types.Value) bool { order, ok := Compare(a, b); return ok && order <= 0 }
	switch filter.Op {
	case In:
		return slices.ContainsFunc(filter.Values, func(value types.Value) bool {
			return !below(value, column.Min) && !below(column.Max, value)
		})
	case Less:
		return !atMost(filter.Values[0], column.Min)
	case LessOrEqual:
		return !below(filter.Values[0], column.Min)
	case Greater:
		return !atMost(column.Max, filter.Values[0])
	case GreaterOrEqual:
		return !below(column.Max, filter.Values[0])
	}
	return true
}

// Compare orders two bounds as Spark does. ok is false if either is nil, or they
// are not of one simple type.
func Compare(a, b types.Value) (order int, ok bool) {
	switch a := a.(type) {
	case bool:
		b, ok := b.(bool)
		return cmp.Compare(hot.One(a), hot.One(b)), ok
	case int8:
		return compareAs(a, b)
	case int16:
		return compareAs(a, b)
	case int32:
		return compareAs(a, b)
	case int64:
		return compareAs(a, b)
	case string:
		return compareAs(a, b)
	case float32:
		b, ok := b.(float32)
		return compareFloats(float64(a), float64(b)), ok
	case float64:
		b, ok := b.(float64)
		return compareFloats(a, b), ok
	case types.Int128:
		b, ok := b.(types.Int128)
		return a.Compare(b), ok
	}
	return 0, false
}

func compareAs[T cmp.Ordered](a T, b types.Value) (int, bool) {
	other, ok := b.(T)
	return cmp.Compare(a, other), ok
}

func compareFloats(a, b float64) int {
	return cmp.Or(hot.One(math.IsNaN(a))-hot.One(math.IsNaN(b)), cmp.Compare(a, b))
}
