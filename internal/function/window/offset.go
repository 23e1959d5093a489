package window

import (
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errNullOffset = sqlerr.Define("_LEGACY_ERROR_TEMP_1035", "", sqlerr.Analysis, "The offset of <prettyName> cannot be NULL.")

var (
	lag  = shifted("lag", "before", "[0,10,20,20]", -1)
	lead = shifted("lead", "after", "[20,20,30,0]", 1)
)

func shifted(name, side, want string, sign int64) function.Window {
	distance := func(call *plan.AggregateCall) int64 {
		offset, _ := function.Literal[int32](call.Args, 1)
		return sign * int64(offset)
	}
	return function.Window{
		Name: name,
		Doc: "Returns the value that lies offset rows " + side + " the row, or the default if the partition has none. " +
			"With IGNORE NULLS, rows whose value is NULL do not count.",
		Example:    example(name+"(x, 1, 0)", want),
		Args:       function.Args(function.Any, function.Default(types.Int, int32(1)), function.Optional(function.Any), function.Optional(function.Any)),
		ResultOf:   shiftedType,
		Null:       func(b *function.Binding) bool { return plan.AnyNullable(b.Args[0], b.Args[2]) },
		SkipsNulls: true,
		InPieces:   true,
		Picks: func(call *plan.AggregateCall) (int64, bool) {
			if len(call.Args) == 3 {
				return 0, false
			}
			return distance(call), true
		},
		Frame: func(call *plan.AggregateCall) plan.Frame {
			at := plan.FrameBound{Rows: distance(call)}
			return plan.Frame{Lower: at, Upper: at}
		},
		Kernel: func(out *vector.Vector, call *plan.AggregateCall, rows function.WindowRows, args []*vector.Vector) {
			shift(out, new(vector.Vector).Flatten(args[0]), args[2], rows.Partitions(), distance(call), len(args) > 3)
		},
	}
}

func shiftedType(b *function.Binding) (*types.Type, error) {
	if len(b.Args) == 2 {
		b.Args, b.Labels = append(b.Args, plan.Null(types.Null)), append(b.Labels, "NULL")
	}
	if err := takeIgnoreNulls(b, 3); err != nil {
		return nil, err
	}
	if _, known, err := b.ConstantInt(1, "offset"); err != nil {
		return nil, err
	} else if !known {
		return nil, errNullOffset.New("prettyName", b.Name)
	}
	t := b.Args[0].Type()
	return t, b.Coerce(2, t)
}

// takeIgnoreNulls reads argument i, which is how DataFrames say IGNORE NULLS.
func takeIgnoreNulls(b *function.Binding, i int) error {
	if len(b.Args) <= i {
		return nil
	}
	ignore, ok := function.Literal[bool](b.Args, i)
	if !ok {
		return b.NotFoldable(i, "ignoreNulls", types.QuoteType(types.Boolean))
	}
	if b.Args, b.Labels = b.Args[:i], b.Labels[:i]; ignore {
		b.IgnoreNulls = &ignore
	}
	return nil
}

func shift(out, values, fallback *vector.Vector, starts []uint32, distance int64, skipNulls bool) {
	c := function.NewCandidates(values, skipNulls && distance != 0)
	found, sources := make([]uint32, 0, values.Len), make([]uint32, 0, values.Len)
	var missing []uint32
	for p, end := range starts[1:] {
		from, to := int64(c.Before(starts[p])), int64(c.Before(end))
		for row := starts[p]; row < end; row++ {
			at := int64(c.Before(row)) + distance
			if distance > 0 {
				at = int64(c.Before(row+1)) + distance - 1
			}
			if from <= at && at < to {
				found, sources = append(found, row), append(sources, c.Row(uint32(at)))
			} else {
				missing = append(missing, row)
			}
		}
	}
	var moved, defaults vector.Vector
	moved.Gather(values, sources)
	defaults.Gather(fallback, missing)
	out.Merge(values.Type, values.Len, []vector.Part{{Values: &moved, Rows: found}, {Values: &defaults, Rows: missing}})
}

var nthValue = function.Window{
	Name:    "nth_value",
	Doc:     "Returns the n-th value of the frame, from 1; with IGNORE NULLS, of those that are not NULL.",
	Example: example("nth_value(x, 2)", "[20,20,20]"),
	Args:    function.Args(function.Any, types.Int, function.Optional(function.Any)),
	ResultOf: func(b *function.Binding) (*types.Type, error) {
		if err := takeIgnoreNulls(b, 2); err != nil {
			return nil, err
		}
		_, err := b.PositiveInt(1, "offset")
		return b.Args[0].Type(), err
	},
	SkipsNulls: true,
	Label: func(b *function.Binding) string {
		if b.SkipsNulls() {
			return b.Format(b.Name) + " ignore nulls"
		}
		return b.Format(b.Name)
	},
	InPieces: true,
	Picks:    nthPick,
	Kernel: func(out *vector.Vector, call *plan.AggregateCall, rows function.WindowRows, args []*vector.Vector) {
		n, skipNulls := nthPick(call)
		function.PickInFrames(out, args[0], rows.Frames(), n, skipNulls)
	},
}

func nthPick(call *plan.AggregateCall) (int64, bool) {
	n, _ := function.Literal[int32](call.Args, 1)
	return int64(n), len(call.Args) > 2
}
