package aggregate

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	vectorSum = overVectors("vector_sum", "sum", "[4.0,6.0]")
	vectorAvg = overVectors("vector_avg", "mean", "[2.0,3.0]")
)

func overVectors(name, meaning, want string) function.Aggregate {
	floats := types.Array(types.Float, false)
	return function.Aggregate{
		Name:    name,
		Doc:     "Returns the " + meaning + " of arrays of floats, element by element. Arrays that hold a NULL are left out.",
		Example: function.Example{SQL: name + "(x) FROM VALUES (array(1F, 2F)), (array(3F, 4F)) t(x)", Want: want},
		Args:    function.Args(function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if !types.EqualIgnoringNulls(b.Args[0].Type(), floats) {
				return nil, b.UnexpectedType(0, types.QuoteType(floats))
			}
			return floats, nil
		},
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
			return PerGroup(call, 1, func() Summary { return &vectorTotal{name: name, mean: meaning == "mean"} }), nil
		},
	}
}

type vectorTotal struct {
	name     string
	mean     bool
	count    int64
	elements []float32
}

func (t *vectorTotal) Size() int64 { return bytesOf(t.elements) }

func (t *vectorTotal) Add(in *Input, from, to int) error {
	offsets, elements := in.Args[0].Offsets, in.Args[0].Children[0]
rows:
	for i := from; i < to; i++ {
		for at := offsets[i]; elements.Valid != nil && at < offsets[i+1]; at++ {
			if elements.IsNull(int(at)) {
				continue rows
			}
		}
		if err := t.add(vector.Values[float32](elements)[offsets[i]:offsets[i+1]], 1); err != nil {
			return err
		}
	}
	return nil
}

// add takes the sum or the mean of count vectors.
func (t *vectorTotal) add(elements []float32, count int64) error {
	switch t.count += count; {
	case count == 0:
	case t.count == count:
		t.elements = append(t.elements, elements...)
	case len(elements) != len(t.elements):
		return function.ErrDimensions.New("functionName", types.Quote(t.name), "leftDim", strconv.Itoa(len(t.elements)), "rightDim", strconv.Itoa(len(elements)))
	case t.mean:
		share := float32(count) / float32(t.count)
		for i, x := range elements {
			t.elements[i] += float32((x - t.elements[i]) * share)
		}
	default:
		for i, x := range elements {
			t.elements[i] += x
		}
	}
	return nil
}

func (t *vectorTotal) AppendState(dst []byte) []byte {
	return writeSlice(writeSlice(dst, []int64{t.count}), t.elements)
}

func (t *vectorTotal) Merge(state []byte) error {
	count, state := readSlice[int64](nil, state)
	elements, _ := readSlice[float32](nil, state)
	return t.add(elements, count[0])
}

func (t *vectorTotal) Result() (types.Value, error) {
	if t.count == 0 {
		return nil, nil
	}
	values := make([]types.Value, len(t.elements))
	for i, x := range t.elements {
		values[i] = x
	}
	return values, nil
}
