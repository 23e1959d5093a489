package misc

import (
	"math"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javamath"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sparkhash"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errSeed = sqlerr.Define("SEED_EXPRESSION_IS_UNFOLDABLE", "42K08", sqlerr.Analysis,
	"The seed expression <seedExpr> of the expression <exprWithSeed> must be a constant.")

// perPartition implements a function of a row's place. start returns the source
// of a partition's values, in order.
func perPartition[T any](start func(call *plan.Call, partition int) func() T) function.Implementation {
	return function.Implementation{Traits: plan.Volatile, New: func(call *plan.Call) (function.Kernel, error) {
		var next func() T
		var partition int
		return func(out *vector.Vector, in *vector.Batch) error {
			if next == nil || partition != in.Partition {
				next, partition = start(call, in.Partition), in.Partition
			}
			out.Reset(call.Result, in.Len)
			values := vector.Values[T](out)
			for i := range values {
				values[i] = next()
			}
			return nil
		}, nil
	}}
}

var rowID = function.Scalar{
	Name:    "monotonically_increasing_id",
	Doc:     "Returns a number for each row: its partition times 2^33, plus its place there.",
	Example: function.Example{SQL: "monotonically_increasing_id()", Want: "0"},
	Result:  types.Long,
	Kernel: perPartition(func(_ *plan.Call, partition int) func() int64 {
		id := int64(partition)<<33 - 1
		return func() int64 {
			id++
			return id
		}
	}),
}

var partitionID = function.Scalar{
	Name:    "spark_partition_id",
	Doc:     "Returns the number of the row's partition.",
	Example: function.Example{SQL: "spark_partition_id()", Want: "0"},
	Result:  types.Int,
	Label:   function.Named("SPARK_PARTITION_ID"),
	Kernel: perPartition(func(_ *plan.Call, partition int) func() int32 {
		return func() int32 { return int32(partition) }
	}),
}

var (
	uniform  = random("rand", []string{"random"}, "from 0 up to 1", "0.6363787615254752", (*xorShift).uniform)
	gaussian = random("randn", nil, "from the standard normal distribution", "1.6845611254444919", (*xorShift).gaussian)
)

func random(name string, aliases []string, meaning, want string, draw func(*xorShift) float64) function.Scalar {
	return function.Scalar{
		Name:     name,
		Aliases:  aliases,
		Doc:      "Returns a random number " + meaning + ". With a seed, each partition gets the numbers that Spark gives it.",
		Example:  function.Example{SQL: name + "(1)", Want: want},
		Args:     function.Args(function.Optional(function.Any)),
		ResultOf: fixSeed,
		Null:     function.NotNull,
		Label:    function.Named(name),
		Kernel: perPartition(func(call *plan.Call, partition int) func() float64 {
			seed, _ := function.Literal[int64](call.Args, 0)
			generator := newXORShift(seed + int64(partition))
			return func() float64 { return draw(generator) }
		}),
	}
}

// fixSeed leaves the call with one argument, a BIGINT literal.
func fixSeed(b *function.Binding) (*types.Type, error) {
	seed := b.Seed()
	if len(b.Args) == 1 {
		value, ok, err := b.Constant(0)
		if err != nil {
			return nil, err
		} else if !ok {
			return nil, errSeed.New("seedExpr", `"`+b.Labels[0]+`"`, "exprWithSeed", `"`+b.Label()+`"`)
		}
		if err := b.Coerce(0, function.Uncast(function.OneOf(types.Int, types.Long))); err != nil {
			return nil, err
		}
		seed.Drawn = ""
		seed.Value, _ = coerce.IntegerLiteral(&plan.Literal{Value: value, Result: b.Args[0].Type()})
	}
	b.Args = []plan.Expr{seed}
	return types.Double, nil
}

// xorShift is Spark's generator.
type xorShift struct {
	state    uint64
	spare    float64 // the second of a pair of normal values
	hasSpare bool
}

func newXORShift(seed int64) *xorShift {
	const scalaArraySeed = 0x3c074a61
	bigEndian := bits.ReverseBytes64(uint64(seed))
	low := sparkhash.Murmur3Long(bigEndian, scalaArraySeed)
	return &xorShift{state: uint64(sparkhash.Murmur3Long(bigEndian, low))<<32 | uint64(low)}
}

func (x *xorShift) next(size int) uint64 {
	x.state ^= x.state << 21
	x.state ^= x.state >> 35
	x.state ^= x.state << 4
	return x.state & (1<<size - 1)
}

func (x *xorShift) uniform() float64 { return float64(x.next(26)<<27+x.next(27)) * 0x1p-53 }

// gaussian is Marsaglia's polar method.
func (x *xorShift) gaussian() float64 {
	if x.hasSpare = !x.hasSpare; !x.hasSpare {
		return x.spare
	}
	for {
		a, b := 2*x.uniform()-1, 2*x.uniform()-1
		if s := float64(a*a) + float64(b*b); s > 0 && s < 1 {
			scale := math.Sqrt(-2 * javamath.Log(s) / s)
			x.spare = b * scale
			return a * scale
		}
	}
}
