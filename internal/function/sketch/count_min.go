package sketch

import (
	"encoding/binary"
	"math"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/javamath"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sparkhash"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// mostCounters keeps a sketch, which is made at once, within 256 MB.
const mostCounters = 1 << 25

func countMinSketch() function.Aggregate {
	return function.Aggregate{
		Name:    "count_min_sketch",
		Doc:     "Returns a count-min sketch of the values' frequencies, for a relative error, a confidence and a seed.",
		Example: function.Example{SQL: "length(count_min_sketch(x, 0.5D, 0.5D, 1))" + threeValues, Want: "60"},
		Args: function.Args(
			function.Keyword("column", exactly(function.Integral, types.String, types.Binary)),
			function.Keyword("epsilon", exactly(types.Double)),
			function.Keyword("confidence", exactly(types.Double)),
			function.Keyword("seed", exactly(types.Int, types.Long)),
		),
		ResultOf:    checkCountMin,
		Null:        function.NotNull,
		Accumulator: newCountMin,
	}
}

func checkCountMin(b *function.Binding) (*types.Type, error) {
	for i, name := range []string{"eps", "confidence", "seed"} {
		if _, err := aggregate.Required(b, i+1, name); err != nil {
			return nil, err
		}
	}
	if eps, _ := function.Literal[float64](b.Args, 1); !(eps > 0) {
		return nil, aggregate.OutOfRange(b, 1, "eps", "(0.0, 1.7976931348623157E308]")
	}
	if confidence, _ := function.Literal[float64](b.Args, 2); !(confidence > 0 && confidence < 1) {
		return nil, aggregate.OutOfRange(b, 2, "confidence", "(0.0, 1.0]")
	}
	return types.Binary, nil
}

func newCountMin(call *plan.AggregateCall) (function.Accumulator, error) {
	eps, _ := function.Literal[float64](call.Args, 1)
	confidence, _ := function.Literal[float64](call.Args, 2)
	seed, isInt := function.Literal[int32](call.Args, 3)
	if long, _ := function.Literal[int64](call.Args, 3); !isInt {
		seed = int32(long)
	}
	width, depth := max(math.Ceil(2/eps), 1), math.Ceil(-math.Log1p(-confidence)/math.Ln2)
	if width*depth > mostCounters {
		return nil, vector.TooManyElements(int(min(width*depth, math.MaxInt32)))
	}
	random, multipliers := javamath.NewRandom(int64(seed)), make([]int64, 0, int(depth))
	for len(multipliers) < int(depth) {
		if m := random.Bits(31); m != math.MaxInt32 {
			multipliers = append(multipliers, int64(m))
		}
	}
	return aggregate.PerGroup(call, 1, func() aggregate.Summary {
		return &countMin{multipliers, int32(width), make([]int64, 1+int(width*depth))}
	}), nil
}

// countMin is the sketch of Cormode and Muthukrishnan, with Spark's hashes and layout.
type countMin struct {
	multipliers []int64 // one for each row of counters
	width       int32
	counts      []int64 // the total, and then the rows
}

func (c *countMin) Size() int64                   { return 8 * int64(len(c.counts)) }
func (c *countMin) AppendState(dst []byte) []byte { return append(dst, vector.AsBytes(c.counts)...) }

func (c *countMin) Add(in *aggregate.Input, from, to int) error {
	c.counts[0] += int64(to - from)
	if in.Args[0].Type.IsIntegral() {
		for row, multiplier := range c.multipliers {
			counters := c.counts[1+row*int(c.width):]
			for _, x := range in.Longs(0)[from:to] {
				hash := multiplier * x
				counters[int32((hash+hash>>32)&math.MaxInt32)%c.width]++
			}
		}
		return nil
	}
	for i := from; i < to; i++ {
		first := sparkhash.Murmur3Bytes(in.Args[0].Bytes(i), 0)
		step := sparkhash.Murmur3Bytes(in.Args[0].Bytes(i), first)
		for row := range int32(len(c.multipliers)) {
			at := (int32(first) + row*int32(step)) % c.width
			c.counts[1+row*c.width+max(at, -at)]++
		}
	}
	return nil
}

func (c *countMin) Merge(state []byte) error {
	for i := range c.counts {
		c.counts[i] += int64(binary.NativeEndian.Uint64(state[8*i:]))
	}
	return nil
}

func (c *countMin) Result() (types.Value, error) {
	const version = int32(1)
	var out []byte
	for _, part := range []any{version, c.counts[0], int32(len(c.multipliers)), c.width, c.multipliers, c.counts[1:]} {
		out, _ = binary.Append(out, binary.BigEndian, part) // each has a fixed size
	}
	return string(out), nil
}
