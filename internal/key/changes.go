package key

import (
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// MarkChanges marks each row of the flat vector v that is not equal to the row
// before it. It clears no mark.
func MarkChanges(v *vector.Vector, marks []bool) {
	compare := Comparer(v.Type)
	if !hasWords(v.Type) || v.Type.Kind == types.KindNull {
		for i := 1; i < v.Len; i++ {
			marks[i] = marks[i] || compare(v, i-1, v, i) != 0
		}
		return
	}
	if !v.Type.IsFloating() && v.Type.Layout() != types.LayoutBytes {
		compare = nil
	}
	switch v.Width() {
	case 1:
		markUnequal[uint8](v, marks, compare)
	case 2:
		markUnequal[uint16](v, marks, compare)
	case 4:
		markUnequal[uint32](v, marks, compare)
	case 8:
		markUnequal[uint64](v, marks, compare)
	default:
		markUnequal[[2]uint64](v, marks, compare)
	}
}

// markUnequal asks compare about the values whose bits differ, unless it is nil.
func markUnequal[T comparable](v *vector.Vector, marks []bool, compare Compare) {
	values, valid := vector.Values[T](v)[:v.Len], v.Valid
	for i := 1; i < len(values); i++ {
		switch {
		case marks[i]:
		case valid != nil && (!valid.Get(i) || !valid.Get(i-1)):
			marks[i] = valid.Get(i) != valid.Get(i-1)
		case values[i] != values[i-1]:
			marks[i] = compare == nil || compare(v, i-1, v, i) != 0
		}
	}
}
