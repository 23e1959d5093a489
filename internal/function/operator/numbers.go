package operator

import (
	"math"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

type (
	integer interface{ int8 | int16 | int32 | int64 }
	float   interface{ float32 | float64 }
)

// checked holds the loops over 64 bits for add, subtract and multiply.
var checked = [...]func(dst, a, b []int64) bool{simd.CheckedAdd, simd.CheckedSub, simd.CheckedMul}

func integerKernel[T integer](op operation, call *plan.Call) (function.Kernel, error) {
	careful := function.BinaryFallible(func(x, y T) (T, error) {
		if op >= divide && y == 0 {
			return 0, op.byZero(call.Mode)
		}
		result, exact := integerResult(op, x, y)
		if !exact {
			return result, op.overflow(call, int64(x), int64(y))
		}
		return result, nil
	})
	return withFastPath(call, careful, func(out, a, b *vector.Vector) bool {
		switch {
		case op >= divide:
			return divideIntegers(op, stored[T](out), column[T](a), column[T](b))
		case call.Result.Kind == types.KindLong:
			return checked[op](stored[int64](out), stored[int64](a), stored[int64](b)) || call.Mode == plan.Legacy
		}
		return smallIntegers(op, stored[T](out), column[T](a), column[T](b)) || call.Mode == plan.Legacy
	})
}

// integerResult returns x op y, wrapped around if it is not exact.
func integerResult[T integer](op operation, x, y T) (result T, exact bool) {
	switch op {
	case add:
		return x + y, (x^(x+y))&(y^(x+y)) >= 0
	case subtract:
		return x - y, (x^y)&(x^(x-y)) >= 0
	case multiply:
		return x * y, x == 0 || x*y/x == y && (x != -1 || !isLeast(y))
	case wholeDivide:
		return x / y, y != -1 || !isLeast(x)
	}
	if result = x % y; op == positiveRemainder && result < 0 {
		if unsafe.Sizeof(x) < 4 {
			// Java adds bytes and shorts as ints.
			return T((int32(result) + int32(y)) % int32(y)), true
		}
		result = (result + y) % y
	}
	return result, true
}

func isLeast[T integer](x T) bool { return x < 0 && -x < 0 }

// smallIntegers computes in 64 bits, where what is lost in narrowing shows.
func smallIntegers[T integer](op operation, dst []T, a, b function.Column[T]) bool {
	var lost int64
	switch op {
	case add:
		for i := range dst {
			wide := int64(a.At(i)) + int64(b.At(i))
			dst[i], lost = T(wide), lost|(wide^int64(T(wide)))
		}
	case subtract:
		for i := range dst {
			wide := int64(a.At(i)) - int64(b.At(i))
			dst[i], lost = T(wide), lost|(wide^int64(T(wide)))
		}
	default:
		for i := range dst {
			wide := int64(a.At(i)) * int64(b.At(i))
			dst[i], lost = T(wide), lost|(wide^int64(T(wide)))
		}
	}
	return lost == 0
}

// divideIntegers gives up at a divisor that is not positive.
func divideIntegers[T integer](op operation, dst []T, a, b function.Column[T]) bool {
	for i := range dst {
		x, y := a.At(i), b.At(i)
		switch {
		case y <= 0:
			return false
		case op == wholeDivide:
			dst[i] = x / y
		default:
			if dst[i] = x % y; op == positiveRemainder && dst[i] < 0 {
				dst[i] += y
			}
		}
	}
	return true
}

func floatKernel[T float](op operation, call *plan.Call) (function.Kernel, error) {
	careful := function.BinaryFallible(func(x, y T) (T, error) {
		switch {
		case y == 0:
			return 0, op.byZero(call.Mode)
		case op == divide:
			return x / y, nil
		}
		result := T(math.Mod(float64(x), float64(y)))
		if op == positiveRemainder && result < 0 {
			result = T(math.Mod(float64(result+y), float64(y)))
		}
		return result, nil
	})
	if op > divide {
		return careful.New(call)
	}
	return withFastPath(call, careful, func(out, a, b *vector.Vector) bool {
		return floats(op, stored[T](out), column[T](a), column[T](b))
	})
}

func floats[T float](op operation, dst []T, a, b function.Column[T]) bool {
	switch op {
	case add:
		for i := range dst {
			dst[i] = a.At(i) + b.At(i)
		}
	case subtract:
		for i := range dst {
			dst[i] = a.At(i) - b.At(i)
		}
	case multiply:
		for i := range dst {
			dst[i] = a.At(i) * b.At(i)
		}
	default:
		for i := range dst {
			if b.At(i) == 0 {
				return false
			}
			dst[i] = a.At(i) / b.At(i)
		}
	}
	return true
}
