package collection

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javamath"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func shuffle() function.Scalar {
	return function.Scalar{
		Name: "shuffle", Doc: "Returns an array's elements in a random order. With a seed, each partition gets the orders that Spark gives it.",
		Example: function.Example{SQL: "shuffle(array(1, 2, 3, 4, 5, 6, 7, 8), 7)", Want: "[7,2,5,8,4,3,1,6]"},
		Args:    function.Args(function.AnyArray, function.Optional(function.Any)),
		Label:   func(b *function.Binding) string { return "shuffle(" + b.Labels[0] + ")" },
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			seed := b.Seed()
			if len(b.Args) == 2 {
				var ok bool
				seed.Drawn = ""
				if seed.Value, ok = coerce.IntegerLiteral(b.Args[1]); !ok {
					return nil, function.ErrLongSeed.New("parameter", "`seed`", "functionName", "`shuffle`", "invalidValue", `"`+b.Labels[1]+`"`)
				}
			}
			b.Args = append(b.Args[:1], seed)
			return b.Args[0].Type(), nil
		},
		Kernel: function.Implementation{Traits: plan.Strict | plan.Volatile, New: newShuffleKernel},
	}
}

func newShuffleKernel(call *plan.Call) (function.Kernel, error) {
	seed, _ := function.Literal[int64](call.Args, 1)
	var random *javamath.Twister
	var partition int
	kernel, err := function.Rearrange(func(_ *vector.Vector, elements []uint32) []uint32 {
		for i := range elements {
			j := below(random, i+1)
			elements[i], elements[j] = elements[j], elements[i]
		}
		return elements
	}).New(call)
	return func(out *vector.Vector, in *vector.Batch) error {
		if random == nil || partition != in.Partition {
			random, partition = javamath.NewTwister(seed+int64(in.Partition)), in.Partition
		}
		return kernel(out, in)
	}, err
}

// below draws from 0 up to n as Java's nextInt does.
func below(random *javamath.Twister, n int) int {
	if n&(n-1) == 0 {
		return n * int(random.Next()>>1) >> 31
	}
	for {
		if x := int(random.Next() >> 1); x-x%n+n-1 <= math.MaxInt32 {
			return x % n
		}
	}
}
