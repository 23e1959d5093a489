package key

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// factoring makes a key fit a direct map when its dictionaries are too large for
// that, but repeat their values: a join codes brand and category by the row of
// the item, of which there are far more. Columns with the same codes are a factor,
// whose distinct values are numbered first. Those numbers are then the map's digits.
type factoring struct {
	factors []*factor
	digits  []*vector.Vector
	direct  directMap
	failed  bool
}

type factor struct {
	columns []int
	grouper *Grouper // nil for one column of integers, which is a digit as it is
	values  []*vector.Vector
	numbers vector.Vector
}

// encode is [directMap.encode].
func (f *factoring) encode(keys []*vector.Vector, n int) bool {
	const mostValues = 1 << 16 // of a factor that still leaves room for others
	if f.failed || f.factors == nil && !f.divide(keys) {
		return false
	}
	f.digits = f.digits[:0]
	combinations := 1
	for _, part := range f.factors {
		if part.grouper == nil {
			f.digits = append(f.digits, keys[part.columns[0]])
			continue
		}
		for i, c := range part.columns {
			part.values[i] = keys[c]
		}
		part.numbers = vector.Vector{Type: types.Int, Len: n, Data: vector.AsBytes(part.grouper.Assign(part.values, n))}
		f.digits = append(f.digits, &part.numbers)
		if combinations *= part.grouper.Len(); part.grouper.Len() > mostValues || combinations > maxDirectEntries {
			*f = factoring{failed: true}
			return false
		}
	}
	fits := f.direct.encode(f.digits, n)
	if f.direct.emptied = false; f.direct.tooLarge { // the stored keys are not its digits, and cannot refill it
		*f = factoring{failed: true}
	}
	return fits
}

// divide finds the factors, and reports whether there are several and all are coded or integers.
func (f *factoring) divide(keys []*vector.Vector) bool {
	var factors []*factor
	for c, column := range keys {
		at := slices.IndexFunc(factors, func(other *factor) bool { return sameCodes(column, keys[other.columns[0]]) })
		switch {
		case at >= 0:
			factors[at].columns = append(factors[at].columns, c)
		case isCoded(column) || isInteger(column.Type):
			factors = append(factors, &factor{columns: []int{c}})
		default:
			return false
		}
	}
	for _, part := range factors {
		if isCoded(keys[part.columns[0]]) {
			var columns []*types.Type
			for _, c := range part.columns {
				columns = append(columns, keys[c].Type)
			}
			part.grouper, part.values = NewGrouper(columns), make([]*vector.Vector, len(columns))
			part.grouper.factors.failed = true
		}
	}
	f.factors = factors
	f.failed = len(factors) == 1 || !slices.ContainsFunc(factors, func(part *factor) bool { return part.grouper != nil })
	return !f.failed
}

func (f *factoring) size() int64 {
	size := f.direct.size()
	for _, part := range f.factors {
		if part.grouper != nil {
			size += part.grouper.Size()
		}
	}
	return size
}

func isCoded(v *vector.Vector) bool { return v.Shape == vector.Dict && v.Dict.ID != 0 }

func sameCodes(a, b *vector.Vector) bool {
	return isCoded(a) && isCoded(b) && slices.Equal(a.Codes[:a.Len], b.Codes[:b.Len])
}
