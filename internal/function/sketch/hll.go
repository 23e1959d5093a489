package sketch

import (
	"cmp"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/apache/datasketches-go/hll"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errInvalidHLL = invalidBuffer("HLL", "22546", "hll_sketch_agg")
	errHLLSizes   = sqlerr.Define("HLL_UNION_DIFFERENT_LG_K", "22000", sqlerr.Runtime,
		"The sketches have the lgConfigK values <left> and <right>. Give <function> a last argument of true to allow that.")
	hllSize = newSizeOption(21, "HLL_K_MUST_BE_CONSTANT", "HLL_INVALID_LG_K", "22546")
)

// The layout of an HLL sketch.
const lgKByte, lgSlotsByte, hllHeaderBytes = 3, 4, 40

const threeValues = " FROM VALUES (1), (1), (2), (3) t(x)"

func registerHLL(r *function.Registry) {
	r.AddAggregates(function.Aggregate{
		Name:        "hll_sketch_agg",
		Doc:         "Returns an HLL sketch of the distinct values, with 2 to the power of lgConfigK buckets.",
		Example:     function.Example{SQL: "hll_sketch_estimate(hll_sketch_agg(x))" + threeValues, Want: "3"},
		Args:        function.Args(exactly(types.Int, types.Long, types.String, types.Binary), exactDefault(types.Int, defaultLgSize)),
		ResultOf:    binaryAfter(1),
		Null:        function.NotNull,
		Accumulator: newHLLAccumulator,
	}, function.Aggregate{
		Name:     "hll_union_agg",
		Doc:      "Returns the union of HLL sketches, whose sizes may differ if the second argument is true.",
		Example:  function.Example{SQL: "hll_sketch_estimate(hll_union_agg(s)) FROM (SELECT hll_sketch_agg(x) s" + threeValues + " GROUP BY x)", Want: "3"},
		Args:     function.Args(serialized, exactDefault(types.Boolean, false)),
		ResultOf: binaryAfter(1),
		Null:     function.NotNull,
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
			if _, ok := call.Args[1].(*plan.Literal); !ok {
				return nil, hllSize.varies.New("function", types.Quote(call.Name))
			}
			mixed, _ := function.Literal[bool](call.Args, 1)
			r := &recipe{combine: func() combination { return hllUnion(call.Name, mixed) }, mostBytes: 1 << defaultLgSize}
			return r.accumulator(call, 1), nil
		},
	})
	addReaders(r, function.Scalar{
		Name:    "hll_sketch_estimate",
		Doc:     "Returns the number of distinct values that an HLL sketch estimates.",
		Example: function.Example{SQL: "hll_sketch_estimate(hll_sketch_agg(x))" + threeValues, Want: "3"},
		Args:    function.Args(serialized),
		Result:  types.Long,
		Failure: function.Raise,
		Kernel: function.UnaryFallible(func(data string) (int64, error) {
			sketch, err := readHLL("hll_sketch_estimate", hot.Bytes(data))
			if err != nil {
				return 0, err
			}
			estimate, err := sketch.GetEstimate()
			return int64(math.Round(estimate)), err
		}),
	}, function.Scalar{
		Name:    "hll_union",
		Doc:     "Returns the union of two HLL sketches, whose sizes may differ if the third argument is true.",
		Example: function.Example{SQL: "hll_sketch_estimate(hll_union(hll_sketch_agg(x), hll_sketch_agg(-x)))" + threeValues, Want: "6"},
		Args:    function.Args(serialized, serialized, exactDefault(types.Boolean, false)),
		Result:  types.Binary,
		Failure: function.Raise,
		Kernel: function.TernaryFallible(func(a, b string, mixed bool) (string, error) {
			if mixed && len(a) > lgKByte && len(b) > lgKByte && b[lgKByte] < a[lgKByte] {
				a, b = b, a // the union takes the size of its first sketch, which must be the smaller
			}
			return hllUnion("hll_union", mixed).of(a, b)
		}),
	})
}

func newHLLAccumulator(call *plan.AggregateCall) (function.Accumulator, error) {
	lgK, err := hllSize.of(call, 1)
	r := &recipe{rowBytes: 16, mostBytes: 1 << max(lgK, 0), combine: func() combination { return hllUnion(call.Name, false) }}
	integers := call.Args[0].Type().IsIntegral()
	r.build = func() builder {
		sketch, _ := hll.NewHllSketch(int(lgK), hll.TgtHllTypeHll8) // its size is checked
		return builder{result: sketch.ToUpdatableSlice, add: func(in *aggregate.Input, row int) error {
			if integers {
				return sketch.UpdateInt64(in.Longs(0)[row])
			}
			return sketch.UpdateSlice(in.Args[0].Bytes(row))
		}}
	}
	return r.accumulator(call, 1), err
}

func readHLL(name string, data []byte) (hll.HllSketch, error) {
	return decoded(errInvalidHLL, name, data, func(data []byte) (hll.HllSketch, error) {
		if hllSize.check(name, int32(data[lgKByte])) != nil || int32(data[lgSlotsByte]) > hllSize.most || claimedValues(data) > len(data)/4 {
			return nil, errMalformed
		}
		return hll.NewHllSketchFromSlice(data, true)
	})
}

// claimedValues returns the count of a set's values, or of those that overflow 4-bit buckets.
func claimedValues(data []byte) int {
	const modeByte, setCountByte, overflowCountByte = 7, 8, 36
	const listMode, bucketsMode = 0, 2
	switch data[modeByte] & 3 {
	case listMode:
		return 0
	case bucketsMode:
		return int(binary.LittleEndian.Uint32(data[overflowCountByte:]))
	}
	return int(binary.LittleEndian.Uint32(data[setCountByte:]))
}

// hasBuckets reports whether a valid sketch has outgrown its list of values.
func hasBuckets(data []byte) bool { return data[0] == hllHeaderBytes/4 }

// addFolded adds a sketch to a union. The library takes none with more buckets than the union's, so those are folded first.
func addFolded(union hll.Union, sketch hll.HllSketch) error {
	const flagsByte, recountFlag = 5, 32
	lgK := union.GetLgConfigK()
	if sketch.GetLgConfigK() <= lgK {
		return union.UpdateSketch(sketch)
	}
	wide, err := sketch.CopyAs(hll.TgtHllTypeHll8)
	if err != nil {
		return err
	}
	data, err := wide.ToUpdatableSlice()
	if err == nil && hasBuckets(data) {
		buckets, n := data[hllHeaderBytes:], 1<<lgK
		for i, x := range buckets {
			buckets[i%n] = max(buckets[i%n], x)
		}
		data[lgKByte], data[flagsByte] = byte(lgK), data[flagsByte]|recountFlag
		sketch, err = hll.NewHllSketchFromSlice(data[:hllHeaderBytes+n], true)
	}
	if err != nil {
		return err
	}
	return union.UpdateSketch(sketch)
}

func hllUnion(name string, mixed bool) combination {
	var union hll.Union
	add := func(data []byte) error {
		sketch, err := readHLL(name, data)
		if err == nil && union == nil {
			union, err = hll.NewUnion(sketch.GetLgConfigK())
		}
		if err != nil {
			return err
		}
		if left, right := union.GetLgConfigK(), sketch.GetLgConfigK(); left != right && !mixed {
			return errHLLSizes.New("function", types.Quote(name), "left", strconv.Itoa(left), "right", strconv.Itoa(right))
		}
		if lgK := sketch.GetLgConfigK(); lgK < union.GetLgConfigK() && hasBuckets(data) {
			earlier, err := union.GetResult(hll.TgtHllTypeHll8)
			if err != nil {
				return err
			}
			union, _ = hll.NewUnion(lgK)
			return cmp.Or(addFolded(union, earlier), union.UpdateSketch(sketch))
		}
		return addFolded(union, sketch)
	}
	return combination{add, func() ([]byte, error) {
		all := union
		if all == nil {
			all, _ = hll.NewUnion(int(defaultLgSize))
		}
		sketch, err := all.GetResult(hll.TgtHllTypeHll8)
		if err != nil {
			return nil, err
		}
		return sketch.ToUpdatableSlice()
	}}
}
