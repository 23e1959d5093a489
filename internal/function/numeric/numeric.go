// Package numeric holds the functions of numbers, other than operators.
package numeric

import (
	"cmp"
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) {
	r.AddScalars(elementary...)
	r.AddScalars(round, bround, ceil, floor, ceilTo, floorTo, logarithm, sign, greatest, least, isNaN, nanvl, factorial, conv, bin, widthBucket)
}

var (
	greatest = extreme("greatest", "3", 1)
	least    = extreme("least", "1", -1)
)

func extreme(name, want string, direction int) function.Scalar {
	return function.Scalar{
		Name:    name,
		Doc:     "Returns the " + name + " of the arguments that are not NULL.",
		Example: function.Example{SQL: name + "(1, NULL, 3)", Want: want},
		Args:    function.Args(function.Any, function.Any, function.Repeated(function.Any)),
		ResultOf: func(b *function.Binding) (*types.Type, error) {
			t, ok := coerce.WiderWithoutStrings(b.Settings, coerce.Types(b.Args)...)
			if !ok {
				return nil, b.DifferentTypes(b.Args)
			}
			b.Args = coerce.AllTo(b.Settings, b.Args, t)
			return t, b.CheckOrderable(t)
		},
		Null: func(b *function.Binding) bool { return (&plan.Coalesce{Args: b.Args}).Nullable() },
		Kernel: function.Implementation{New: func(call *plan.Call) (function.Kernel, error) {
			careful := pickExtreme(call, direction)
			switch call.Result.Layout() {
			case types.LayoutInt32:
				return extremeNumbers[int32](call, direction > 0, careful), nil
			case types.LayoutInt64, types.LayoutDecimal:
				return extremeNumbers[int64](call, direction > 0, careful), nil
			case types.LayoutFloat64:
				return extremeNumbers[float64](call, direction > 0, careful), nil
			}
			return careful, nil
		}},
	}
}

// extremeNumbers goes column by column. It leaves wide decimals to careful.
func extremeNumbers[T int32 | int64 | float64](call *plan.Call, greatest bool, careful function.Kernel) function.Kernel {
	var reader function.Reader[T]
	var present function.Present
	var nulls vector.Vector
	return func(out *vector.Vector, in *vector.Batch) error {
		if slices.ContainsFunc(in.Columns, func(v *vector.Vector) bool { return v.Wide }) {
			return careful(out, in)
		}
		out.Reset(call.Result, in.Len)
		out.SetAllNull()
		best, seen := vector.Values[T](out), out.Valid
		for _, arg := range in.Columns {
			nulls.Reset(types.Boolean, in.Len)
			nulls.AddNulls(arg)
			values := reader.Read(arg)
			for _, row := range present.Of(&nulls) {
				x, y := values.At(int(row)), best[row]
				if !seen.Get(int(row)) {
					y = x
				}
				best[row] = extremeOf(y, x, greatest)
			}
			for w, word := range nulls.MutableValid() {
				seen[w] |= word
			}
		}
		if seen.Count(in.Len) == in.Len {
			out.Valid = nil
		}
		return nil
	}
}

// extremeOf returns first if the two tie. NaN is the greatest.
func extremeOf[T int32 | int64 | float64](first, second T, greatest bool) T {
	low, high := first, second
	if !greatest {
		low, high = second, first
	}
	if low < high || high != high && low == low { //nolint:gocritic,staticcheck // false of NaN alone
		return second
	}
	return first
}

func pickExtreme(call *plan.Call, direction int) function.Kernel {
	compare, parts := key.Comparer(call.Result), make([]vector.Part, len(call.Args))
	for p := range parts {
		parts[p].Values = new(vector.Vector)
	}
	return func(out *vector.Vector, in *vector.Batch) error {
		for p := range parts {
			parts[p].Rows = parts[p].Rows[:0]
		}
		for i := range in.Len {
			best := -1
			for p, arg := range in.Columns {
				if !arg.IsNull(i) && (best < 0 || direction*compare(arg, i, in.Columns[best], i) > 0) {
					best = p
				}
			}
			if best >= 0 {
				parts[best].Rows = append(parts[best].Rows, uint32(i))
			}
		}
		for p, part := range parts {
			part.Values.Gather(in.Columns[p], part.Rows)
		}
		out.Merge(call.Result, in.Len, parts)
		return nil
	}
}

var floating = function.OneOf(types.Double, types.Float)

var isNaN = function.Scalar{
	Name:    "isnan",
	Doc:     "Returns whether a number is NaN; false for NULL.",
	Example: function.Example{SQL: "isnan(double('NaN'))", Want: "true"},
	Args:    function.Args(floating),
	Rewrite: func(b *function.Binding) (plan.Expr, error) { return testNaN(b.Args[0]), nil },
}

func testNaN(e plan.Expr) plan.Expr {
	nan := &plan.Literal{Value: math.NaN(), Result: e.Type()}
	if e.Type().Kind == types.KindFloat {
		nan.Value = float32(math.NaN())
	}
	return &plan.Compare{Op: plan.NotDistinct, Left: e, Right: nan}
}

var nanvl = function.Scalar{
	Name:    "nanvl",
	Doc:     "Returns the first number unless it is NaN, and then the second.",
	Example: function.Example{SQL: "nanvl(double('NaN'), 1)", Want: "1.0"},
	Args:    function.Args(function.Any, function.Any),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		t, second := types.Double, b.Args[1].Type().Kind
		if b.Args[0].Type().Kind == types.KindFloat && (second == types.KindFloat || second == types.KindNull) {
			t = types.Float
		}
		if err := cmp.Or(b.Coerce(0, floating), b.Coerce(1, floating)); err != nil {
			return nil, err
		}
		args := coerce.AllTo(b.Settings, b.Args, t)
		return plan.Share(args[0], func(x plan.Expr) (plan.Expr, error) {
			return &plan.Case{Conditions: []plan.Expr{testNaN(x)}, Results: args[1:], Else: x}, nil
		})
	},
}
