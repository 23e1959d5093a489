package sketch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/datasketches-go/theta"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errInvalidTheta = invalidBuffer("THETA", "22000", "theta_sketch_agg")
	errNoSketches   = sqlerr.Define("THETA_INVALID_INPUT_SKETCH_BUFFER", "22000", sqlerr.Runtime,
		"<function> was given no sketch, and the intersection of none is infinite.")
	thetaSize = newSizeOption(26, "THETA_LG_NOM_ENTRIES_MUST_BE_CONSTANT", "THETA_INVALID_LG_NOM_ENTRIES", "22546")

	thetaKey = exactly(types.Array(types.Int, true), types.Array(types.Long, true), types.Binary, types.Double, types.Float,
		types.Int, types.Long, types.String)
)

// thetaEntryBytes allows for a hash table that is half empty, of twice the nominal entries.
const thetaEntryBytes = 32

func registerTheta(r *function.Registry) {
	combined := func(name, want string) function.Example {
		return function.Example{SQL: "theta_sketch_estimate(" + name + "(s)) FROM (SELECT theta_sketch_agg(x) s" + threeValues + " GROUP BY x)", Want: want}
	}
	estimated := function.Example{SQL: "theta_sketch_estimate(theta_sketch_agg(x))" + threeValues, Want: "3"}
	r.AddAggregates(function.Aggregate{
		Name:        "theta_sketch_agg",
		Doc:         "Returns a Theta sketch of the distinct values, with 2 to the power of lgNomEntries entries.",
		Example:     estimated,
		Args:        function.Args(thetaKey, exactDefault(types.Int, defaultLgSize)),
		ResultOf:    binaryAfter(1),
		Null:        function.NotNull,
		Accumulator: newThetaAccumulator,
	}, function.Aggregate{
		Name:     "theta_union_agg",
		Doc:      "Returns the union of Theta sketches, with 2 to the power of lgNomEntries entries.",
		Example:  combined("theta_union_agg", "3"),
		Args:     function.Args(serialized, exactDefault(types.Int, defaultLgSize)),
		ResultOf: binaryAfter(1),
		Null:     function.NotNull,
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
			r, _, err := thetaUnionRecipe(call)
			return r.accumulator(call, 1), err
		},
	}, function.Aggregate{
		Name:    "theta_intersection_agg",
		Doc:     "Returns the intersection of Theta sketches.",
		Example: combined("theta_intersection_agg", "0"),
		Args:    function.Args(serialized),
		Result:  types.Binary,
		Null:    function.NotNull,
		Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) {
			return (&recipe{combine: func() combination { return thetaIntersection(call.Name) }}).accumulator(call, 1), nil
		},
	})
	addReaders(r, function.Scalar{
		Name:    "theta_sketch_estimate",
		Doc:     "Returns the number of distinct values that a Theta sketch estimates.",
		Example: estimated,
		Args:    function.Args(serialized),
		Result:  types.Long,
		Failure: function.Raise,
		Kernel: function.UnaryFallible(func(data string) (int64, error) {
			sketch, err := readTheta("theta_sketch_estimate", hot.Bytes(data))
			if err != nil {
				return 0, err
			}
			return int64(math.Round(sketch.Estimate())), nil
		}),
	}, thetaOperation("union", "4", function.TernaryFallible(func(a, b string, lgK int32) (string, error) {
		if err := thetaSize.check("theta_union", lgK); err != nil {
			return "", err
		}
		return thetaUnion("theta_union", lgK).of(a, b)
	}), exactDefault(types.Int, defaultLgSize)), thetaOperation("intersection", "2", function.BinaryFallible(func(a, b string) (string, error) {
		return thetaIntersection("theta_intersection").of(a, b)
	})), thetaOperation("difference", "1", function.BinaryFallible(thetaDifference)))
}

func thetaOperation(operation, want string, kernel function.Implementation, options ...function.Param) function.Scalar {
	return function.Scalar{
		Name:    "theta_" + operation,
		Doc:     "Returns the " + operation + " of two Theta sketches.",
		Example: function.Example{SQL: "theta_sketch_estimate(theta_" + operation + "(theta_sketch_agg(x), theta_sketch_agg(x + 1)))" + threeValues, Want: want},
		Args:    append(function.Args(serialized, serialized), options...),
		Result:  types.Binary,
		Failure: function.Raise,
		Kernel:  kernel,
	}
}

func thetaUnionRecipe(call *plan.AggregateCall) (*recipe, int32, error) {
	lgK, err := thetaSize.of(call, 1)
	return &recipe{
		rowBytes: thetaEntryBytes, mostBytes: thetaEntryBytes << max(lgK, 0),
		combine: func() combination { return thetaUnion(call.Name, lgK) },
	}, lgK, err
}

func newThetaAccumulator(call *plan.AggregateCall) (function.Accumulator, error) {
	r, lgK, err := thetaUnionRecipe(call)
	var keys keyReader
	r.build = func() builder {
		sketch, _ := theta.NewQuickSelectUpdateSketch(theta.WithUpdateSketchLgK(libraryLgSize(lgK))) // its size is checked
		return builder{
			add: func(in *aggregate.Input, row int) error {
				if key := keys.read(in, row); len(key) > 0 {
					_ = sketch.UpdateBytes(key) // it reports keys that it has or does not need
				}
				return nil
			},
			result: func() ([]byte, error) { return writeTheta(sketch.CompactOrdered(), nil) },
		}
	}
	return r.accumulator(call, 1), err
}

// keyReader gives the bytes that Theta and Tuple sketches hash for a value. Empty ones are not counted.
type keyReader struct {
	word     [1]uint64
	elements []byte
}

func (k *keyReader) read(in *aggregate.Input, row int) []byte {
	switch v := in.Args[0]; {
	case v.Type.IsIntegral():
		k.word[0] = uint64(in.Longs(0)[row])
	case v.Type.IsFloating():
		x := in.Doubles()[row] + 0 // never -0.0
		if k.word[0] = math.Float64bits(x); math.IsNaN(x) {
			k.word[0] = 0x7ff8 << 48
		}
	case v.Type.Kind == types.KindArray:
		elements, from, to := v.Children[0], int(v.Offsets[row]), int(v.Offsets[row+1])
		width := elements.Width()
		k.elements = append(k.elements[:0], elements.Data[from*width:to*width]...)
		for i := from; i < to; i++ {
			if elements.IsNull(i) { // Spark reads it as 0
				clear(k.elements[(i-from)*width:][:width])
			}
		}
		return k.elements
	default:
		return v.Bytes(row)
	}
	return vector.AsBytes(k.word[:])
}

func readTheta(name string, data []byte) (*theta.CompactSketch, error) {
	return decoded(errInvalidTheta, name, data, func(data []byte) (*theta.CompactSketch, error) {
		if version, entryBits := data[1], data[3]; version == theta.CompressedSerialVersion && entryBits == 0 {
			return nil, errMalformed // its count of entries would be unbounded
		}
		return theta.Decode(data, theta.DefaultSeed)
	})
}

// writeTheta serializes a sketch as Java does, whose headers of empty and single-item sketches are its own.
func writeTheta(sketch *theta.CompactSketch, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	exact := !sketch.IsEstimationMode()
	if sketch.IsEmpty() || exact && sketch.NumRetained() == 0 {
		return []byte{1, 3, 3, 0, 0, 0x1e, 0, 0}, nil
	}
	var out bytes.Buffer
	encoder := theta.NewEncoder(&out, true)
	if err = encoder.Encode(sketch); err == nil && exact && sketch.NumRetained() == 1 {
		const flagsByte, singleItem = 5, 0x20
		out.Bytes()[flagsByte] |= singleItem
	}
	return out.Bytes(), err
}

func addingTheta(name string, update func(theta.Sketch) error) func([]byte) error {
	return func(data []byte) error {
		sketch, err := readTheta(name, data)
		if err != nil {
			return err
		}
		return update(sketch)
	}
}

func thetaUnion(name string, lgK int32) combination {
	union, _ := theta.NewUnion(theta.WithUnionLgK(libraryLgSize(lgK))) // its size is checked
	return combination{addingTheta(name, union.Update), func() ([]byte, error) {
		sketch, err := union.OrderedResult()
		if err != nil || sketch.NumRetained() <= 1<<lgK {
			return writeTheta(sketch, err)
		}
		data, err := sketch.MarshalBinary()
		if err != nil {
			return nil, err
		}
		return writeTheta(readTheta(name, keepLeast(data, 1<<lgK, 8)))
	}}
}

// libraryLgSize raises Spark's least size to the library's. [keepLeast] then cuts the result down.
func libraryLgSize(lgK int32) uint8 { return max(uint8(lgK), theta.MinLgK) }

// keepLeast cuts an ordered, uncompressed Theta or Tuple sketch to n of its entries, which have the given width.
func keepLeast(data []byte, n, width int) []byte {
	entries := data[8*data[0]:]
	header := binary.LittleEndian.AppendUint64(append([]byte{3}, data[1:8]...), uint64(n))
	return slices.Concat(header, entries[n*width:][:8], entries[:n*width]) // the next hash becomes theta
}

func thetaIntersection(name string) combination {
	intersection := theta.NewIntersection()
	return combination{addingTheta(name, intersection.Update), func() ([]byte, error) {
		if !intersection.HasResult() {
			return nil, errNoSketches.New("function", types.Quote(name))
		}
		return writeTheta(intersection.OrderedResult())
	}}
}

func thetaDifference(left, right string) (string, error) {
	a, errA := readTheta("theta_difference", hot.Bytes(left))
	b, errB := readTheta("theta_difference", hot.Bytes(right))
	if err := cmp.Or(errA, errB); err != nil {
		return "", err
	}
	difference, err := writeTheta(theta.ANotB(a, b, theta.DefaultSeed, true))
	return string(difference), err
}
