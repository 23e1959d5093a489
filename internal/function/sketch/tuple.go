package sketch

import (
	"cmp"
	"math"
	"strings"

	"github.com/apache/datasketches-go/theta"
	"github.com/apache/datasketches-go/tuple"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/function/aggregate"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func registerTuples(r *function.Registry) {
	tupleFamily[float64, float64]{"double", types.Double, types.Double, math.Inf(-1), math.Inf(1)}.register(r)
	tupleFamily[int32, int64]{"integer", types.Int, types.Long, math.MinInt64, math.MaxInt64}.register(r)
}

// tupleFamily is the functions of the Tuple sketches whose summaries are T, and add up to a Total.
type tupleFamily[T measure, Total int64 | float64] struct {
	suffix          string
	value, total    *types.Type
	least, greatest Total
}

const tupleEntryBytes = 96

var (
	lgSizeParam = function.Default(types.Int, defaultLgSize)
	modeParam   = function.Default(types.String, "sum")
)

// example estimates the keys of a sketch. In it, @ stands for a Tuple sketch of 1, 2 and 3, and # for the suffix.
func (f tupleFamily[T, Total]) example(sketch, from, want string) function.Example {
	return f.query("int(tuple_sketch_estimate_#("+sketch+"))"+from, want)
}

func (f tupleFamily[T, Total]) query(text, want string) function.Example {
	text = strings.ReplaceAll(text, "@", "tuple_sketch_agg_#(x, x)")
	return function.Example{SQL: strings.ReplaceAll(text, "#", f.suffix), Want: want}
}

func (f tupleFamily[T, Total]) register(r *function.Registry) {
	const each = " FROM (SELECT @ s" + threeValues + " GROUP BY x)"
	const modes = " The mode is sum, min, max or alwaysone."
	declare := func(name, doc string, example function.Example, inputs int, args ...any) function.Aggregate {
		return function.Aggregate{
			Name: name + f.suffix, Doc: doc + modes, Example: example, Args: function.Args(args...),
			ResultOf: binaryAfter(inputs), Null: function.NotNull,
			Accumulator: func(call *plan.AggregateCall) (function.Accumulator, error) { return f.accumulator(call, inputs) },
		}
	}
	r.AddAggregates(
		declare("tuple_sketch_agg_", "Returns a Tuple sketch of the distinct keys, each with a summary of its values.",
			f.example("@", threeValues, "3"), 2, thetaKey, f.value, lgSizeParam, modeParam),
		declare("tuple_union_agg_", "Returns the union of Tuple sketches.",
			f.example("tuple_union_agg_#(s)", each, "3"), 1, serialized, lgSizeParam, modeParam),
		declare("tuple_intersection_agg_", "Returns the intersection of Tuple sketches.",
			f.example("tuple_intersection_agg_#(s)", each, "0"), 1, serialized, modeParam))
	addReaders(r,
		f.property("estimate", "the number of distinct keys that a Tuple sketch estimates", "3.0", (*tuple.CompactSketch[*keySummary[T]]).Estimate),
		f.property("theta", "the share of its keys that a Tuple sketch holds", "1.0", (*tuple.CompactSketch[*keySummary[T]]).Theta),
		function.Scalar{
			Name:    "tuple_sketch_summary_" + f.suffix,
			Doc:     "Combines the summaries that a Tuple sketch holds." + modes,
			Example: f.query("int(tuple_sketch_summary_#(@))"+threeValues, "7"),
			Args:    function.Args(serialized, modeParam),
			Result:  f.total,
			Failure: function.Raise,
			Kernel:  function.BinaryFallible(f.summarize),
		})
	for _, isTheta := range []bool{false, true} {
		addReaders(r, f.operation("union", "4", isTheta, lgSizeParam, modeParam),
			f.operation("intersection", "2", isTheta, modeParam), f.operation("difference", "1", isTheta))
	}
}

// accumulator serves the three aggregates, whose last argument is the mode, after a size unless they intersect.
func (f tupleFamily[T, Total]) accumulator(call *plan.AggregateCall, inputs int) (function.Accumulator, error) {
	text, _ := function.Literal[string](call.Args, len(call.Args)-1)
	mode, err := parseMode(call.Name, text)
	if err != nil {
		return nil, err
	}
	t := tuples[T]{call.Name, mode}
	if len(call.Args) == inputs+1 {
		return (&recipe{combine: func() combination { return t.combine(t.intersection(), false) }}).accumulator(call, 1), nil
	}
	lgK, err := tupleSize.of(call, inputs)
	r := &recipe{rowBytes: tupleEntryBytes, mostBytes: tupleEntryBytes << max(lgK, 0)}
	r.combine = func() combination { return t.combine(t.union(lgK), false) }
	if inputs == 1 {
		return r.accumulator(call, 1), err
	}
	var keys keyReader
	r.build = func() builder {
		sketch, _ := tuple.NewUpdateSketch[*keySummary[T], T](func() *keySummary[T] { return neutral[T](mode) },
			tuple.WithUpdateSketchLgK(libraryLgSize(lgK))) // its size is checked
		return builder{
			add: func(in *aggregate.Input, row int) error {
				if key := keys.read(in, row); len(key) > 0 {
					_ = sketch.UpdateBytes(key, vector.Values[T](in.Args[1])[row]) // it reports keys that it does not need
				}
				return nil
			},
			result: func() ([]byte, error) { return t.write(sketch.Compact(true)) },
		}
	}
	return r.accumulator(call, 2), err
}

func (f tupleFamily[T, Total]) property(property, doc, want string, get func(*tuple.CompactSketch[*keySummary[T]]) float64) function.Scalar {
	name := "tuple_sketch_" + property + "_" + f.suffix
	return function.Scalar{
		Name:    name,
		Doc:     "Returns " + doc + ".",
		Example: f.query(name+"(@)"+threeValues, want),
		Args:    function.Args(serialized),
		Result:  types.Double,
		Failure: function.Raise,
		Kernel: function.UnaryFallible(func(data string) (float64, error) {
			sketch, err := tuples[T]{name: name}.read(hot.Bytes(data))
			if err != nil {
				return 0, err
			}
			return get(sketch), nil
		}),
	}
}

func (f tupleFamily[T, Total]) summarize(data, modeName string) (Total, error) {
	name := "tuple_sketch_summary_" + f.suffix
	mode, errMode := parseMode(name, modeName)
	sketch, err := tuples[T]{name: name}.read(hot.Bytes(data))
	if err = cmp.Or(errMode, err); err != nil {
		return 0, err
	}
	total := [...]Total{modeMin: f.greatest, modeMax: f.least, modeAlwaysOne: 0}[mode]
	for _, s := range sketch.All() {
		switch x := Total(s.value); mode {
		case modeSum:
			total += x
		case modeMin:
			total = min(total, x)
		case modeMax:
			total = max(total, x)
		default:
			total++
		}
	}
	return total, nil
}

// operation declares a function of two sketches. Its options, if it has them, end with the mode.
func (f tupleFamily[T, Total]) operation(operation, want string, isTheta bool, options ...function.Param) function.Scalar {
	name, others, other := "tuple_"+operation+"_"+f.suffix, "two Tuple sketches", "tuple_sketch_agg_#(x + 1, x)"
	if isTheta {
		name, others, other = "tuple_"+operation+"_theta_"+f.suffix, "a Tuple sketch and a Theta sketch", "theta_sketch_agg(x + 1)"
	}
	compute := func(args []*vector.Vector, row int) (result string, err error) {
		t, a, b := tuples[T]{name: name}, args[0].String(row), args[1].String(row)
		if len(options) == 0 {
			return t.difference(a, b, isTheta)
		}
		if t.mode, err = parseMode(name, args[len(args)-1].String(row)); err != nil {
			return "", err
		}
		if len(options) == 1 {
			return t.combine(t.intersection(), isTheta).of(a, b)
		}
		lgK := vector.Values[int32](args[2])[row]
		if err := tupleSize.check(name, lgK); err != nil {
			return "", err
		}
		return t.combine(t.union(lgK), isTheta).of(a, b)
	}
	return function.Scalar{
		Name:    name,
		Doc:     "Returns the " + operation + " of " + others + ".",
		Example: f.example(name+"(@, "+other+")", threeValues, want),
		Args:    append(function.Args(serialized, serialized), options...),
		Result:  types.Binary,
		Kernel: byRow(func(_ *plan.Call, args []*vector.Vector, row int) (types.Value, error) {
			return compute(args, row)
		}),
	}
}

func (t tuples[T]) difference(left, right string, isTheta bool) (string, error) {
	a, errA := t.read(hot.Bytes(left))
	b, errB := t.readOther(hot.Bytes(right), isTheta)
	if err := cmp.Or(errA, errB); err != nil {
		return "", err
	}
	difference, err := t.write(tuple.ANotB[*keySummary[T]](a, b, theta.DefaultSeed, true))
	return string(difference), err
}
