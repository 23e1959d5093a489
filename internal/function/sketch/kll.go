package sketch

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/datasketches-go/common"
	"github.com/apache/datasketches-go/kll"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errInvalidKLL = invalidBuffer("KLL", "22000", "kll_sketch_agg_bigint, _float or _double")
	errQuantile   = sqlerr.Define("KLL_SKETCH_INVALID_QUANTILE_RANGE", "22003", sqlerr.Runtime,
		"The quantile that <functionName> is given must be from 0.0 to 1.0.")
)

const (
	defaultK    = 200
	narrowLevel = 8 // the fewest items of a level, and the least k
	// mostK is where the library's capacities overflow. A larger k is served by this
	// one for as long as the sketch holds every value, and so gives the same answers.
	mostK = math.MaxInt16
)

func registerKLL(r *function.Registry) {
	kllFamily[int64]{"bigint", "Longs", types.Long, exactly(types.Byte, types.Int, types.Long, types.Short), common.ItemSketchLongSerDe{}}.register(r)
	kllFamily[float32]{"float", "Floats", types.Float, exactly(types.Float), common.ItemSketchFloatSerDe{}}.register(r)
	kllFamily[float64]{"double", "Doubles", types.Double, exactly(types.Float, types.Double), common.ItemSketchDoubleSerDe{}}.register(r)
}

// kllFamily is the functions of the KLL sketches whose items are T.
type kllFamily[T int64 | float32 | float64] struct {
	suffix, plural string
	item           *types.Type
	input          function.Param
	serde          common.ItemSketchSerde[T]
}

func (f kllFamily[T]) register(r *function.Registry) {
	sketch, count := "kll_sketch_agg_"+f.suffix+"("+f.suffix+"(x))", "kll_sketch_get_n_"+f.suffix
	counted := function.Example{SQL: count + "(" + sketch + ")" + threeValues, Want: "4"}
	r.AddAggregates(function.Aggregate{
		Name:        "kll_sketch_agg_" + f.suffix,
		Doc:         "Returns a KLL sketch of the values' quantiles. Its size and accuracy grow with k, which is 200 by default.",
		Example:     counted,
		Args:        function.Args(f.input, function.Optional(exactly(types.Int))),
		ResultOf:    checkK,
		Null:        function.NotNull,
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) { return f.accumulator(call, true), nil },
	}, function.Aggregate{
		Name:        "kll_merge_agg_" + f.suffix,
		Doc:         "Merges KLL sketches into one of size k, which by default is that of the first.",
		Example:     function.Example{SQL: count + "(kll_merge_agg_" + f.suffix + "(s)) FROM (SELECT " + sketch + " s" + threeValues + " GROUP BY x)", Want: "4"},
		Args:        function.Args(serialized, function.Optional(exactly(types.Int))),
		ResultOf:    checkK,
		Null:        function.NotNull,
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) { return f.accumulator(call, false), nil },
	})
	addReaders(r,
		f.reader("get_n", "the number of values in a KLL sketch", counted, types.Long,
			func(s *kll.ItemsSketch[T]) (types.Value, error) { return int64(s.GetN()), nil }),
		f.reader("to_string", "a description of a KLL sketch",
			function.Example{SQL: "kll_sketch_to_string_" + f.suffix + "(" + sketch + ") LIKE '%Summary%'" + threeValues, Want: "true"}, types.String, f.describe),
		f.query("quantile", "the value at a rank from 0 to 1", function.Example{SQL: "int(kll_sketch_get_quantile_" + f.suffix + "(" + sketch + ", 0.75))" + threeValues, Want: "2"},
			types.Double, f.item, func(s *kll.ItemsSketch[T], rank types.Value) (types.Value, error) {
				return s.GetQuantile(rank.(float64), true)
			}),
		f.query("rank", "the share of the values that are at most a given one", function.Example{SQL: "kll_sketch_get_rank_" + f.suffix + "(" + sketch + ", 2)" + threeValues, Want: "0.75"},
			f.item, types.Double, func(s *kll.ItemsSketch[T], item types.Value) (types.Value, error) { return s.GetRank(item.(T), true) }),
		function.Scalar{
			Name:    "kll_sketch_merge_" + f.suffix,
			Doc:     "Merges two KLL sketches.",
			Example: function.Example{SQL: count + "(kll_sketch_merge_" + f.suffix + "(" + sketch + ", " + sketch + "))" + threeValues, Want: "8"},
			Args:    function.Args(types.Binary, types.Binary),
			Result:  types.Binary,
			Failure: function.Raise,
			Kernel:  function.BinaryFallible(func(a, b string) (string, error) { return f.merger("kll_sketch_merge_"+f.suffix, 0).of(a, b) }),
		})
}

func checkK(b *function.Binding) (*types.Type, error) {
	if len(b.Args) == 1 {
		return types.Binary, nil
	}
	value, err := aggregate.Required(b, 1, "k")
	if k, _ := value.(int32); err == nil && (k < narrowLevel || k > math.MaxUint16) {
		err = checkFailed(b, fmt.Sprintf("[KLL_SKETCH_K_OUT_OF_RANGE] k must be from %d to %d, but it is %d", narrowLevel, math.MaxUint16, k))
	}
	return types.Binary, err
}

func zeroOf(t *types.Type) types.Value {
	return map[types.Kind]types.Value{types.KindLong: int64(0), types.KindFloat: float32(0), types.KindDouble: 0.0}[t.Kind]
}

func less[T int64 | float32 | float64](a, b T) bool { return a < b }

func (f kllFamily[T]) empty(k int32) *kll.ItemsSketch[T] {
	if k == 0 {
		k = defaultK
	}
	sketch, _ := kll.NewKllItemsSketch(uint16(min(k, mostK)), narrowLevel, less[T], f.serde) // k is checked
	return sketch
}

func (f kllFamily[T]) read(name string, data []byte) (*kll.ItemsSketch[T], error) {
	const familyByte, family, kByte = 2, 15, 4
	if len(data) >= 8 && data[familyByte] == family && binary.LittleEndian.Uint16(data[kByte:]) > mostK {
		return nil, sqlerr.NotImplemented("reading a KLL sketch whose k is above %d", mostK)
	}
	return decoded(errInvalidKLL, name, data, func(data []byte) (*kll.ItemsSketch[T], error) {
		return kll.NewKllItemsSketchFromSlice[T](data, less[T], boundedItems[T]{f.serde})
	})
}

// boundedItems refuses a count of items that the data cannot hold, for which the library would first make room.
type boundedItems[T any] struct{ common.ItemSketchSerde[T] }

func (b boundedItems[T]) DeserializeManyFromSlice(data []byte, offset, n int) ([]T, error) {
	var item T
	if n < 0 || offset+n*b.SizeOf(item) > len(data) {
		return nil, errMalformed
	}
	return b.ItemSketchSerde.DeserializeManyFromSlice(data, offset, n)
}

// merger merges into an empty sketch of size k or, if that is 0, into the first.
func (f kllFamily[T]) merger(name string, k int32) combination {
	var merged *kll.ItemsSketch[T]
	if k > 0 {
		merged = f.empty(k)
	}
	return combination{func(data []byte) error {
		sketch, err := f.read(name, data)
		if err == nil && merged == nil {
			merged = sketch
		} else if err == nil {
			merged.Merge(sketch)
		}
		if err == nil && k > mostK && merged.GetN() > mostK {
			return sqlerr.NotImplemented("a KLL sketch of more than %d values whose k is above that", mostK)
		}
		return err
	}, func() ([]byte, error) {
		if merged == nil {
			return f.empty(0).ToSlice()
		}
		return merged.ToSlice()
	}}
}

func (f kllFamily[T]) accumulator(call *plan.AggregateCall, ofValues bool) function.Accumulator {
	k, given := function.Literal[int32](call.Args, 1)
	if ofValues && !given {
		k = defaultK
	}
	// A sketch takes room for k items at once, and grows to about three times that.
	size := 4 * 8 * int64(max(k, defaultK))
	r := &recipe{rowBytes: size / 4, mostBytes: size, combine: func() combination { return f.merger(call.Name, k) }}
	if ofValues {
		integers := f.item.IsIntegral()
		r.build = func() builder {
			sketch := f.empty(k)
			return builder{result: sketch.ToSlice, add: func(in *aggregate.Input, row int) error {
				if integers {
					sketch.Update(T(in.Longs(0)[row]))
				} else if x := in.Doubles()[row]; !math.IsNaN(x) {
					sketch.Update(T(x))
				}
				return nil
			}}
		}
	}
	return r.accumulator(call, 1)
}

func (f kllFamily[T]) reader(action, doc string, example function.Example, result *types.Type,
	get func(*kll.ItemsSketch[T]) (types.Value, error),
) function.Scalar {
	return function.Scalar{
		Name: "kll_sketch_" + action + "_" + f.suffix, Doc: "Returns " + doc + ".", Example: example,
		Args: function.Args(types.Binary), Result: result,
		Kernel: byRow(func(call *plan.Call, args []*vector.Vector, row int) (types.Value, error) {
			sketch, err := f.read(call.Name, args[0].Bytes(row))
			if err != nil {
				return nil, err
			}
			return get(sketch)
		}),
	}
}

// query declares a function of a sketch and a constant, or a constant array of them.
func (f kllFamily[T]) query(asked, doc string, example function.Example, given, answer *types.Type,
	get func(*kll.ItemsSketch[T], types.Value) (types.Value, error),
) function.Scalar {
	return function.Scalar{
		Name:    "kll_sketch_get_" + asked + "_" + f.suffix,
		Doc:     "Returns from a KLL sketch " + doc + ", or an array of such for an array.",
		Example: example,
		Args:    function.Args(types.Binary, function.Any),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			if err := aggregate.CoerceOneOrMany(b, 1, given); err != nil {
				return nil, err
			}
			_, err := aggregate.Constant(b, 1, map[string]string{"quantile": "rank", "rank": "quantile"}[asked])
			return aggregate.OneOrMany(b.Args[1], answer), err
		},
		Kernel: byRow(func(call *plan.Call, args []*vector.Vector, row int) (types.Value, error) {
			sketch, err := f.read(call.Name, args[0].Bytes(row))
			if err != nil {
				return nil, err
			}
			if sketch.IsEmpty() {
				return nil, errInvalidKLL.New("function", types.Quote(call.Name))
			}
			questions, many := args[1].Value(row).([]types.Value)
			if !many {
				questions = []types.Value{args[1].Value(row)}
			}
			answers := make([]types.Value, len(questions))
			for i, question := range questions {
				if question == nil {
					question = zeroOf(given)
				}
				if answers[i], err = get(sketch, question); err != nil {
					return nil, errQuantile.New("functionName", types.Quote(call.Name))
				}
			}
			if many {
				return answers, nil
			}
			return answers[0], nil
		}),
	}
}
