package misc

import (
	"encoding/binary"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/javamath"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var seedParam = function.Optional(function.Uncast(function.OneOf(types.Int, types.Long)))

// fold makes a literal of each argument, given their names.
func fold(b *function.Binding, kind string, names ...string) error {
	for i, arg := range b.Args {
		value, constant, err := b.Constant(i)
		if err != nil {
			return err
		} else if !constant {
			return b.NotFoldable(i, names[i], kind)
		}
		b.Args[i] = &plan.Literal{Value: value, Result: arg.Type()}
	}
	return nil
}

// seedAt returns argument i, a literal, as a BIGINT: 0 for NULL, and any number if there is none.
func seedAt(b *function.Binding, i int) plan.Expr {
	if i >= len(b.Args) {
		return b.Seed()
	}
	seed, _ := coerce.IntegerLiteral(b.Args[i])
	return &plan.Literal{Value: seed, Result: types.Long}
}

// textPerPartition is [perPartition] for strings.
func textPerPartition(start func(call *plan.Call, partition int) func(dst []byte) []byte) function.Implementation {
	return function.Implementation{Traits: plan.Volatile, New: func(call *plan.Call) (function.Kernel, error) {
		var next func([]byte) []byte
		var partition int
		var text []byte
		length, _ := function.Literal[int32](call.Args, 0)
		return func(out *vector.Vector, in *vector.Batch) error {
			if length < 0 {
				return function.ErrNegativeLength.New("parameter", "`length`", "functionName", types.Quote(call.Name), "length", strconv.Itoa(int(length)))
			}
			if next == nil || partition != in.Partition {
				next, partition = start(call, in.Partition), in.Partition
			}
			out.Reset(call.Result, in.Len)
			out.ExpectText(int64(length))
			for i := range in.Len {
				text = next(text[:0])
				out.SetBytes(i, text)
			}
			return nil
		}, nil
	}}
}

var randomText = function.Scalar{
	Name:    "randstr",
	Doc:     "Returns a random string of a length, made of digits and letters. With a seed, it is the one that Spark gives.",
	Example: function.Example{SQL: "randstr(5, 1)", Want: "fYxVf"},
	Args:    function.Args(types.Int, seedParam),
	Null:    function.NotNull,
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if err := fold(b, "integer", "length", "seed"); err != nil {
			return nil, err
		}
		b.Args = []plan.Expr{b.Args[0], seedAt(b, 1)}
		return types.String, nil
	},
	Kernel: textPerPartition(func(call *plan.Call, partition int) func([]byte) []byte {
		const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
		length, _ := function.Literal[int32](call.Args, 0)
		seed, _ := function.Literal[int64](call.Args, 1)
		generator := newXORShift(seed + int64(partition))
		return func(dst []byte) []byte {
			for range length {
				n := int32(generator.next(32)) % int32(len(alphabet))
				dst = append(dst, alphabet[max(n, -n)])
			}
			return dst
		}
	}),
}

var uuid = function.Scalar{
	Name:    "uuid",
	Doc:     "Returns a random UUID of version 4. With a seed, it is the one that Spark gives.",
	Example: function.Example{SQL: "uuid(1)", Want: "1ced31d7-59ef-4bbc-aaf6-d506ef49e4d2"},
	Args:    function.Args(function.Optional(function.Any)),
	Null:    function.NotNull,
	Label:   func(*function.Binding) string { return "uuid()" },
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		for _, arg := range b.Args {
			literal, ok := arg.(*plan.Literal)
			if kind := arg.Type().Kind; !ok || literal.Value != nil && kind != types.KindInt && kind != types.KindLong {
				return nil, function.ErrLongSeed.New("parameter", "`seed`", "functionName", "`UUID`", "invalidValue", `"`+b.Labels[0]+`"`)
			}
		}
		if plan.AnyNullable(b.Args...) {
			b.Args = nil // here NULL is no seed
		}
		b.Args = []plan.Expr{seedAt(b, 0)}
		return types.String, nil
	},
	Kernel: textPerPartition(func(call *plan.Call, partition int) func([]byte) []byte {
		seed, _ := function.Literal[int64](call.Args, 0)
		generator := javamath.NewTwister(seed + int64(partition))
		return func(dst []byte) []byte {
			var id [16]byte
			for i := 0; i < len(id); i += 4 {
				binary.BigEndian.PutUint32(id[i:], generator.Next())
			}
			id[6], id[8] = id[6]&0x0F|0x40, id[8]&0x3F|0x80
			const digits = "0123456789abcdef"
			text := [36]byte{8: '-', 13: '-', 18: '-', 23: '-'}
			for i, at := range [...]int{0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34} {
				text[at], text[at+1] = digits[id[i]>>4], digits[id[i]&15]
			}
			return append(dst, text[:]...)
		}
	}),
}

var randomInRange = function.Scalar{
	Name:    "uniform",
	Doc:     "Returns a random number from the first constant up to the second, in their type. With a seed, it is the one that Spark gives.",
	Example: function.Example{SQL: "uniform(0, 10, 1)", Want: "6"},
	Args:    function.Args(function.Uncast(function.Numeric), function.Uncast(function.Numeric), seedParam),
	Rewrite: func(b *function.Binding) (plan.Expr, error) {
		if err := fold(b, "integer or floating-point", "min", "max", "seed"); err != nil {
			return nil, err
		}
		t := rangeType(b.Args[0].Type(), b.Args[1].Type())
		if plan.AnyNullable(b.Args[:2]...) {
			return plan.Null(t), nil
		}
		bounds := coerce.AllTo(b.Settings, b.Args[:2], types.Double)
		var failure error
		call := func(name string, args ...plan.Expr) (e plan.Expr) {
			if failure == nil {
				e, failure = b.Call(name, args...)
			}
			return e
		}
		x := call("+", bounds[0], call("*", call("-", bounds[1], bounds[0]), call("rand", seedAt(b, 2))))
		if failure != nil {
			return nil, failure
		}
		converted := coerce.Cast(x, t, b.Mode, b.Settings, b.Span)
		converted.Null = t.Kind == types.KindDecimal && b.Mode != plan.ANSI
		return converted, nil
	},
}

// rangeType returns the type of one of the bounds, as Spark chooses it.
func rangeType(low, high *types.Type) *types.Type {
	if low.Kind > high.Kind || low.Kind == high.Kind && low.Scale >= high.Scale && low.Precision-low.Scale >= high.Precision-high.Scale {
		return low
	}
	return high
}
