package operator

import (
	"fmt"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func bitwise() []function.Scalar {
	binary := func(symbol, doc, want string) function.Scalar {
		return function.Scalar{
			Name: symbol, Doc: doc, Example: example("6 "+symbol+" 3", want), Args: anyArgs(2),
			Label: function.Infix(symbol), Kernel: bitKernel,
			ResultOf: func(b *function.Binding) (*types.Type, error) {
				err := domain{`"INTEGRAL"`, (*types.Type).IsIntegral, types.Int}.operands(b)
				return b.Args[0].Type(), err
			},
		}
	}
	shift := func(name, symbol, doc, want string) function.Scalar {
		return function.Scalar{
			Name: name, Aliases: []string{symbol}, Doc: doc, Example: example(name+"(-8, 1)", want),
			Args: function.Args(function.OneOf(types.Int, types.Long), types.Int), ResultOf: function.SameAs(0), Kernel: bitKernel,
			Label: func(b *function.Binding) string {
				if b.Name == symbol {
					return function.Infix(symbol)(b)
				}
				return b.Format(name)
			},
		}
	}
	return []function.Scalar{
		binary("&", "Returns the bits set in both integers.", "2"),
		binary("|", "Returns the bits set in either integer.", "7"),
		binary("^", "Returns the bits set in just one of the integers.", "5"),
		shift("shiftleft", "<<", "Shifts bits left.", "-16"),
		shift("shiftright", ">>", "Shifts bits right, keeping the sign.", "-4"),
		shift("shiftrightunsigned", ">>>", "Shifts bits right, filling with zeros.", "2147483644"),
		{
			Name: "~", Doc: "Inverts each bit.", Example: example("~0", "-1"),
			Args: function.Args(function.Integral), ResultOf: function.SameAs(0), Kernel: bitKernel, Label: labelled("~%s"),
		},
		{
			Name: "bit_count", Doc: "Counts the set bits of a value, as a BIGINT has them.", Example: example("bit_count(7)", "3"),
			Args: function.Args(function.Uncast(function.OneOf(function.Integral, types.Boolean))), Result: types.Int, Kernel: bitKernel,
		},
		{
			Name: "bit_get", Aliases: []string{"getbit"}, Doc: "Returns the bit at a position, counted from 0 at the lowest.",
			Example: example("bit_get(4, 2)", "1"), Args: function.Args(function.Integral, types.Int), Result: types.Byte,
			Kernel: bitKernel, Traits: plan.Fallible, Failure: function.Raise,
		},
	}
}

var bitKernel = function.PerCall(func(call *plan.Call) (function.Implementation, error) {
	switch call.Args[0].Type().Kind {
	case types.KindBoolean, types.KindByte:
		return bitOperation[int8](call.Name, 8), nil
	case types.KindShort:
		return bitOperation[int16](call.Name, 16), nil
	case types.KindInt:
		return bitOperation[int32](call.Name, 32), nil
	}
	return bitOperation[int64](call.Name, 64), nil
})

var errBitPosition = sqlerr.Define("INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "22023", sqlerr.IllegalArgument,
	"The <parameter> of <functionName> must be in [0, <upper>), but it is <invalidValue>.")

func bitOperation[T integer](name string, width int32) function.Implementation {
	switch name {
	case "&":
		return function.Binary(func(x, y T) T { return x & y })
	case "|":
		return function.Binary(func(x, y T) T { return x | y })
	case "^":
		return function.Binary(func(x, y T) T { return x ^ y })
	case "~":
		return function.Unary(func(x T) T { return ^x })
	case "shiftleft":
		return function.Binary(func(x T, n int32) T { return x << (n & (width - 1)) })
	case "shiftright":
		return function.Binary(func(x T, n int32) T { return x >> (n & (width - 1)) })
	case "shiftrightunsigned":
		return function.Binary(func(x T, n int32) T { return T(uint64(x) & (1<<width - 1) >> (n & (width - 1))) })
	case "bit_count":
		return function.Unary(func(x T) int32 { return int32(bits.OnesCount64(uint64(x))) })
	}
	return function.BinaryFallible(func(x T, position int32) (int8, error) {
		if position < 0 || position >= width {
			return 0, errBitPosition.New("parameter", "`pos`", "functionName", types.Quote(name),
				"upper", fmt.Sprint(width), "invalidValue", fmt.Sprint(position))
		}
		return int8(x >> position & 1), nil
	})
}
