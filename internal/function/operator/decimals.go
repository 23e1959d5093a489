package operator

import (
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func decimalKernel(op operation, call *plan.Call) (function.Kernel, error) {
	aScale, bScale := call.Args[0].Type().Scale, call.Args[1].Type().Scale
	if op == wholeDivide {
		return function.BinaryFallible(func(x, y types.Int128) (int64, error) {
			if decimal.Sign(y) == 0 {
				return 0, op.byZero(call.Mode)
			}
			quotient, ok := decimal.WholeQuotient(x, aScale, y, bScale)
			if !ok || !decimal.Fits(quotient, types.MaxPrecision) {
				return 0, op.decimalOverflow(call, x, y)
			}
			return int64(quotient.Lo), nil
		}).New(call)
	}
	careful := function.BinaryFallible(func(x, y types.Int128) (types.Int128, error) {
		if op >= divide && decimal.Sign(y) == 0 {
			return x, op.byZero(call.Mode)
		}
		result, ok := decimalResult(op, x, aScale, y, bScale, call.Result.Scale)
		if !ok || !decimal.Fits(result, call.Result.Precision) {
			return x, op.decimalOverflow(call, x, y)
		}
		return result, nil
	})
	if digits := call.Result.Scale + bScale - aScale; op == divide && digits >= 0 && digits <= decimal.MaxNarrowDigits {
		return withFastPath(call, careful, narrowDivision(digits))
	} else if op >= divide {
		return careful.New(call)
	}
	narrow := &narrowDecimals{op: op}
	_, narrow.scale = op.exactDecimal(call.Args[0].Type(), call.Args[1].Type())
	if op != multiply {
		narrow.shifts = [2]int{narrow.scale - aScale, narrow.scale - bScale}
	}
	if max(narrow.shifts[0], narrow.shifts[1], narrow.scale-call.Result.Scale) > decimal.MaxNarrowDigits {
		return careful.New(call)
	}
	return withFastPath(call, careful, narrow.compute)
}

func decimalResult(op operation, x types.Int128, xScale int, y types.Int128, yScale, scale int) (types.Int128, bool) {
	switch op {
	case add:
		return decimal.Sum(x, xScale, y, yScale, scale)
	case subtract:
		return decimal.Sum(x, xScale, decimal.Neg(y), yScale, scale)
	case multiply:
		return decimal.Product(x, xScale, y, yScale, scale)
	case divide:
		return decimal.Quotient(x, xScale, y, yScale, scale)
	}
	rest := decimal.Remainder(x, xScale, y, yScale)
	if op == positiveRemainder && decimal.Sign(rest) < 0 && decimal.Sign(y) > 0 {
		return decimal.Sum(rest, scale, y, yScale, scale)
	}
	return rest, true
}

// narrowDivision divides in 64 bits, after it gives the dividend more digits. Such
// a result always fits its type, as those of [narrowDecimals] do.
func narrowDivision(digits int) func(out, a, b *vector.Vector) bool {
	return func(out, a, b *vector.Vector) bool {
		if a.Wide || b.Wide {
			return false
		}
		x, y, dst := column[int64](a), column[int64](b), stored[int64](out)
		for i := range dst {
			var ok bool
			if dst[i], ok = decimal.DivideNarrow(x.At(i), y.At(i), digits); !ok && !a.IsNull(i) && !b.IsNull(i) {
				return false
			}
		}
		return true
	}
}

// narrowDecimals adds, subtracts or multiplies in 64 bits. Such a result always
// fits its type, which has either all the digits that it could need, or 38.
type narrowDecimals struct {
	op      operation
	scale   int    // of the exact result
	shifts  [2]int // the digits that bring each operand to that scale
	shifted [2][]int64
	factor  [1]int64
}

func (d *narrowDecimals) compute(out, a, b *vector.Vector) bool {
	if a.Wide || b.Wide {
		return false
	}
	x, xExact := d.operand(0, a)
	y, yExact := d.operand(1, b)
	dst := stored[int64](out)
	if !xExact || !yExact || !checked[d.op](dst, x, y) {
		return false
	}
	if dropped := d.scale - out.Type.Scale; dropped > 0 {
		return decimal.RoundNarrow(dst, dst, dropped, out.Type.Precision, decimal.HalfUp)
	}
	return true
}

func (d *narrowDecimals) operand(i int, v *vector.Vector) ([]int64, bool) {
	values := stored[int64](v)
	if d.shifts[i] == 0 {
		return values, true
	}
	d.shifted[i] = hot.Sized(d.shifted[i], len(values))
	d.factor[0] = int64(decimal.Pow10(d.shifts[i]).Lo)
	return d.shifted[i], simd.CheckedMul(d.shifted[i], values, d.factor[:])
}
