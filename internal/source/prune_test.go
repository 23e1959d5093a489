package source

import (
	"math"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/types"
)

func TestMayMatch(t *testing.T) {
	test := func(op Op, values ...types.Value) Filter { return Filter{Op: op, Values: values} }
	oneToFive := ColumnStatistics{Min: 1.0, Max: 5.0, NoNulls: true}
	for i, c := range []struct {
		filter Filter
		stats  ColumnStatistics
		want   bool
	}{
		{test(Less, 1.0), oneToFive, false},
		{test(LessOrEqual, 1.0), oneToFive, true},
		{test(Greater, 5.0), oneToFive, false},
		{test(GreaterOrEqual, 5.0), oneToFive, true},
		{test(Less, math.NaN()), oneToFive, true},
		{test(In, 0.0, 6.0), oneToFive, false},
		{test(In, 0.0, 3.0), oneToFive, true},
		{test(In, math.Copysign(0, -1)), ColumnStatistics{Min: 0.0, Max: 0.0}, true},
		{test(Greater, 9.0), ColumnStatistics{Min: 1.0}, true},
		{test(In, "a"), oneToFive, true},
		{test(IsNull), oneToFive, false},
		{test(IsNull), ColumnStatistics{}, true},
		{test(IsNotNull), ColumnStatistics{AllNulls: true}, false},
		{Filter{Op: Or, Children: []Filter{test(IsNull), test(In, 2.0)}}, oneToFive, true},
		{Filter{Op: And, Children: []Filter{test(IsNull), test(In, 2.0)}}, oneToFive, false},
	} {
		if got := MayMatch(c.filter, func(int) ColumnStatistics { return c.stats }); got != c.want {
			t.Errorf("case %d: %+v within %+v: got %v", i, c.filter, c.stats, got)
		}
	}
}
