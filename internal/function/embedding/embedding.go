// Package embedding holds the functions of vectors, which are arrays of floats.
// As in Spark, sums are doubles, and a vector with a null gives null.
package embedding

import (
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(norm, normalize,
		ofPair("vector_inner_product", "inner product of", "12.0", func(a, b []float32) (float64, bool) { return dot(a, b), true }),
		ofPair("vector_l2_distance", "Euclidean distance between", "4.1231055", func(a, b []float32) (float64, bool) { return distance(a, b), true }),
		ofPair("vector_cosine_similarity", "cosine of the angle between", "0.6", func(a, b []float32) (float64, bool) {
			lengths := math.Sqrt(dot(a, a) * dot(b, b))
			return dot(a, b) / lengths, lengths != 0
		}))
}

var errDegree = sqlerr.Define("INVALID_VECTOR_NORM_DEGREE", "22023", sqlerr.IllegalArgument,
	"The degree of <functionName> must be 1.0, 2.0 or infinity, but it is <degree>.")

var (
	floats     = types.Array(types.Float, true)
	withDegree = function.Args(function.Uncast(floats), function.Uncast(function.Optional(types.Float)))
)

// elements returns a row's vector, and whether it has no null.
func elements(v *vector.Vector, row int) ([]float32, bool) {
	v, row = v.Locate(row)
	child, from, to := v.Children[0], int(v.Offsets[row]), int(v.Offsets[row+1])
	values := vector.Values[float32](child)[from:to]
	for i := from; i < to && child.MayHaveNulls(); i++ {
		if child.IsNull(i) {
			return values, false
		}
	}
	return values, true
}

// byRow implements a function whose compute stores one row, in order.
func byRow(compute func(call *plan.Call, out *vector.Vector, args []*vector.Vector, row int) error) function.Implementation {
	return function.Implementation{Traits: plan.Strict | plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		return func(out *vector.Vector, in *vector.Batch) error {
			out.Reset(call.Result, in.Len)
			err := function.EachRow(out, in, plan.ANSI, func(i int) error { return compute(call, out, in.Columns, i) })
			for i := 1; i < len(out.Offsets); i++ {
				out.Offsets[i] = max(out.Offsets[i-1], out.Offsets[i])
			}
			return err
		}, nil
	}}
}

func ofPair(name, meaning, want string, measure func(a, b []float32) (float64, bool)) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Returns the " + meaning + " two arrays of floats.",
		Example: function.Example{SQL: name + "(array(3F, 4F), array(4F, 0F))", Want: want},
		Args:    function.Args(function.Uncast(floats), function.Uncast(floats)),
		Result:  types.Float,
		Null:    function.Nullable,
		Kernel: byRow(func(_ *plan.Call, out *vector.Vector, args []*vector.Vector, row int) error {
			a, wholeA := elements(args[0], row)
			b, wholeB := elements(args[1], row)
			if len(a) != len(b) {
				return function.ErrDimensions.New("functionName", types.Quote(name), "leftDim", strconv.Itoa(len(a)), "rightDim", strconv.Itoa(len(b)))
			}
			x, ok := measure(a, b)
			if vector.Values[float32](out)[row] = float32(x); !ok || !wholeA || !wholeB {
				return function.ErrNull
			}
			return nil
		}),
	}
}

// dot adds in groups of eight, as Spark does. Its products are exact.
func dot(a, b []float32) (sum float64) {
	for ; len(a) >= 8; a, b = a[8:], b[8:] {
		group := 0.0
		for i, y := range b[:8] {
			group += float64(a[i]) * float64(y)
		}
		sum += group
	}
	for i, x := range a {
		sum += float64(x) * float64(b[i])
	}
	return sum
}

func distance(a, b []float32) float64 {
	sum := 0.0
	for i, x := range a {
		gap := float64(x) - float64(b[i])
		sum += float64(gap * gap)
	}
	return math.Sqrt(sum)
}

// measured returns a row's vector and its norm.
func measured(call *plan.Call, args []*vector.Vector, row int) (values []float32, size float64, err error) {
	degree := float32(2)
	if len(args) > 1 {
		stored, at := args[1].Locate(row)
		degree = vector.Values[float32](stored)[at]
	}
	values, whole := elements(args[0], row)
	switch {
	case degree == 1:
		for _, x := range values {
			size += math.Abs(float64(x))
		}
	case degree == 2:
		size = math.Sqrt(dot(values, values))
	case degree > math.MaxFloat32:
		for _, x := range values {
			if x := math.Abs(float64(x)); x > size {
				size = x
			}
		}
	default:
		return nil, 0, errDegree.New("functionName", types.Quote(call.Name), "degree", string(cast.AppendFloat(nil, float64(degree), 32)))
	}
	if !whole {
		err = function.ErrNull
	}
	return values, size, err
}

func labelWithDegree(b *function.Binding) string {
	if len(b.Labels) == 1 {
		return b.Name + "(" + b.Labels[0] + ", 2.0)"
	}
	return b.Format(b.Name)
}

var norm = function.Scalar{
	Name:    "vector_norm",
	Doc:     "Returns the norm of an array of floats, of the degree 2 or else 1 or infinity.",
	Example: function.Example{SQL: "vector_norm(array(3F, 4F))", Want: "5.0"},
	Args:    withDegree,
	Result:  types.Float,
	Null:    function.Nullable,
	Label:   labelWithDegree,
	Kernel: byRow(func(call *plan.Call, out *vector.Vector, args []*vector.Vector, row int) error {
		_, size, err := measured(call, args, row)
		vector.Values[float32](out)[row] = float32(size)
		return err
	}),
}

var normalize = function.Scalar{
	Name:    "vector_normalize",
	Doc:     "Divides an array of floats by its vector_norm; NULL if that is zero.",
	Example: function.Example{SQL: "vector_normalize(array(3F, 4F))", Want: "[0.6,0.8]"},
	Args:    withDegree,
	Result:  floats,
	Null:    function.Nullable,
	Label:   labelWithDegree,
	Kernel: byRow(func(call *plan.Call, out *vector.Vector, args []*vector.Vector, row int) error {
		values, size, err := measured(call, args, row)
		if err != nil {
			return err
		} else if size == 0 && len(values) > 0 {
			return function.ErrNull
		}
		stored, at := args[0].Locate(row)
		child := out.Children[0]
		child.AppendRange(stored.Children[0], int(stored.Offsets[at]), len(values))
		scaled := vector.Values[float32](child)[child.Len-len(values):]
		for i, x := range values {
			scaled[i] = float32(float64(x) / size)
		}
		out.Offsets[row+1] = int32(child.Len)
		return nil
	}),
}
