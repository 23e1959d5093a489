package temporal

import (
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func epochFunctions() []function.Scalar {
	integral := function.Uncast(function.Integral)
	widened := func(b *binding) (*types.Type, error) { return types.Timestamp, b.Coerce(0, types.Long) }
	return []function.Scalar{
		{
			Name: "unix_date", Doc: "Returns the days since 1970.", Example: example("unix_date(DATE '1970-02-01')", "31"),
			Args: function.Args(function.Uncast(types.Date)), Result: types.Int, Kernel: retyped,
		},
		{
			Name: "date_from_unix_date", Doc: "Returns the date some days after 1970 began.",
			Example: example("date_from_unix_date(31)", "1970-02-01"),
			Args:    function.Args(types.Int), Result: types.Date, Kernel: retyped,
		},
		sinceEpoch("unix_seconds", "seconds", "1", function.Unary(func(x int64) int64 { return datetime.FloorDiv(x, datetime.MicrosPerSecond) })),
		sinceEpoch("unix_millis", "milliseconds", "1500", function.Unary(func(x int64) int64 { return datetime.FloorDiv(x, datetime.MicrosPerMilli) })),
		sinceEpoch("unix_micros", "microseconds", "1500000", retyped),
		{
			Name: "timestamp_seconds", Doc: "Returns the timestamp some seconds after 1970 began in UTC.",
			Example: example("timestamp_seconds(1.5)", "1970-01-01 00:00:01.5"),
			Args:    function.Args(function.Uncast(function.Numeric)), Result: types.Timestamp, Failure: function.Raise,
			Rewrite: func(b *binding) (plan.Expr, error) {
				if t := b.Args[0].Type(); t.IsFloating() {
					return convert(b, b.Args[0], types.Timestamp, plan.Legacy), nil
				} else if t.IsIntegral() {
					return nil, b.Coerce(0, types.Long)
				}
				return nil, nil
			},
			Kernel: fallible(fromSeconds),
		},
		{
			Name: "timestamp_millis", Doc: "Returns the timestamp some milliseconds after 1970 began in UTC.",
			Example: example("timestamp_millis(1500)", "1970-01-01 00:00:01.5"),
			Args:    function.Args(integral), ResultOf: widened, Failure: function.Raise, Kernel: scaledBy(datetime.MicrosPerMilli),
		},
		{
			Name: "timestamp_micros", Doc: "Returns the timestamp some microseconds after 1970 began in UTC.",
			Example: example("timestamp_micros(1500000)", "1970-01-01 00:00:01.5"),
			Args:    function.Args(integral), ResultOf: widened, Kernel: retyped,
		},
	}
}

// retyped is the kernel of a function that changes no bits.
var retyped = implementation{Traits: plan.Strict, New: func(call *plan.Call) (function.Kernel, error) {
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Alias(in.Columns[0])
		out.Type, out.ID = call.Result, 0
		return nil
	}, nil
}}

func sinceEpoch(name, unit, want string, kernel implementation) function.Scalar {
	return function.Scalar{
		Name: name, Doc: "Returns the " + unit + " since 1970 began in UTC, rounded down.",
		Example: example(name+"(TIMESTAMP '1970-01-01 00:00:01.5Z')", want),
		Args:    function.Args(function.Uncast(types.Timestamp)), Result: types.Long, Kernel: kernel, Nanos: asInstant,
	}
}

func scaledBy(factor int64) implementation {
	return function.UnaryFallible(func(x int64) (int64, error) { return fitting(datetime.MulAdd(x, factor, 0)) })
}

func fromSeconds(call *plan.Call) implementation {
	t := call.Args[0].Type()
	if t.IsIntegral() {
		return scaledBy(datetime.MicrosPerSecond)
	}
	return function.UnaryFallible(func(seconds types.Int128) (int64, error) {
		wide, ok := decimal.Rescale(seconds, t.Scale, 6)
		if back, _ := decimal.Rescale(wide, 6, t.Scale); ok && back != seconds {
			return 0, datetime.ErrOverflow.New("operation", "a timestamp cannot hold a fraction of a microsecond")
		}
		micros, fits := wide.Narrow()
		return fitting(micros, ok && fits)
	})
}
