package temporal

import (
	"cmp"
	"math"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errDuration = sqlerr.Define("CANNOT_PARSE_INTERVAL", "22006", sqlerr.Analysis,
		"Unable to parse <intervalString> as a duration, such as '10 minutes'.")
	errDurationMonths = sqlerr.Define("_LEGACY_ERROR_TEMP_3231", "", sqlerr.IllegalArgument,
		"A window cannot be measured in months or years: <interval>.")
	errDurationType = sqlerr.Define("_LEGACY_ERROR_TEMP_1207", "", sqlerr.Analysis,
		"A window's durations must be literal strings, or integers of microseconds.")
	errGapType = sqlerr.Define("_LEGACY_ERROR_TEMP_1040", "", sqlerr.Analysis,
		"A session's gap must be a string or a calendar interval, but it is <dt>.")
	errConstraint = function.Mismatch("PARAMETER_CONSTRAINT_VIOLATION",
		"<leftExprName> (<leftExprValue>) must be <constraint> <rightExprName> (<rightExprValue>).")
)

// mostOverlaps bounds the windows that hold one instant, as a batch holds all of its rows' at once.
const mostOverlaps = 100_000

// windowFunctions give each row its time window, or an array of them, or null for
// none. The resolver makes rows of those, and merges sessions.
func windowFunctions() []function.Scalar {
	const rows = " FROM VALUES (TIMESTAMP '2024-02-29 11:27:00'), (TIMESTAMP '2024-02-29 11:29:00') t(at) GROUP BY "
	duration := function.Optional(function.Any)
	return []function.Scalar{
		{
			Name: "window",
			Doc: "Puts a row in each window that holds its timestamp, as a struct named window with a start and an end. " +
				"Windows have a duration, a slide between their starts (by default the duration), and an offset from 1970 in UTC.",
			Example:  example("window.start"+rows+"window(at, '10 minutes')", "2024-02-29 11:20:00"),
			Args:     function.Args(function.Any, function.Any, duration, duration),
			ResultOf: windowType, Kernel: implementation{Traits: plan.Strict, New: windowKernel},
		},
		{
			Name: "session_window",
			Doc: "In GROUP BY, joins the rows of a group that follow each other within a gap into a session: " +
				"a struct named session_window with a start and an end.",
			Example: example("session_window.end"+rows+"session_window(at, '5 minutes')", "2024-02-29 11:34:00"),
			Args:    function.Args(function.Any, function.Any), Rewrite: sessionWindow,
		},
		{
			Name: "window_time", Doc: "Returns the last instant of a window or a session.",
			Example: example("window_time(window) FROM (SELECT window"+rows+"window(at, '1 hour'))", "2024-02-29 11:59:59.999999"),
			Args:    function.Args(function.AnyStruct), Rewrite: func(b *binding) (plan.Expr, error) { return lastInstant(b, b.Args[0]) },
		},
		{
			Name: "instant before", Internal: true, Args: function.Args(function.AnyTimestamp), ResultOf: function.SameAs(0),
			Kernel: function.Unary(func(micros int64) int64 { return micros - 1 }),
		},
		{
			Name: "time span", Internal: true, Args: function.Args(function.AnyTimestamp, function.AnyTimestamp), Null: function.Nullable,
			ResultOf: func(b *binding) (*types.Type, error) { return spanType(b.Args[0].Type()), nil },
			Kernel:   implementation{Traits: plan.Strict, New: spanKernel},
		},
	}
}

func spanType(t *types.Type) *types.Type {
	return types.Struct(types.Field{Name: "start", Type: t, Nullable: true}, types.Field{Name: "end", Type: t, Nullable: true})
}

func isSpan(t *types.Type) bool {
	return types.EqualIgnoringNulls(t, spanType(types.Timestamp)) || types.EqualIgnoringNulls(t, spanType(types.TimestampNTZ))
}

func lastInstant(b *binding, span plan.Expr) (plan.Expr, error) {
	if !isSpan(span.Type()) {
		return nil, b.UnexpectedType(0, types.QuoteType(spanType(types.Timestamp)))
	}
	return b.Call("instant before", &plan.Field{Input: span, Index: 1, Result: span.Type().Fields[1].Type, Null: true})
}

// takeEventTime makes the first argument a timestamp. An earlier window stands for its last instant.
func takeEventTime(b *binding) (err error) {
	if isSpan(b.Args[0].Type()) {
		b.Args[0], err = lastInstant(b, b.Args[0])
		return err
	}
	return b.Coerce(0, function.AnyTimestamp)
}

func durationOf(e plan.Expr) (int64, error) {
	if micros, ok := coerce.IntegerLiteral(e); ok {
		return micros, nil
	}
	text, ok := function.Literal[string]([]plan.Expr{e}, 0)
	if !ok {
		return 0, errDurationType.New()
	}
	c, err := datetime.ParseCalendar(text)
	if err != nil {
		return 0, errDuration.New("intervalString", "'"+text+"'")
	} else if c.Months != 0 {
		return 0, errDurationMonths.New("interval", text)
	}
	return fitting(datetime.Join(int64(c.Days), c.Micros))
}

// windowType leaves the call with a timestamp and three literals of microseconds.
func windowType(b *binding) (t *types.Type, err error) {
	var micros [3]int64
	for i, arg := range b.Args[1:] {
		if micros[i], err = durationOf(arg); err != nil {
			return nil, err
		}
	}
	if len(b.Args) == 2 {
		micros[1] = micros[0]
	}
	b.Args, b.Labels = b.Args[:1], b.Labels[:1]
	for _, n := range micros {
		b.Args, b.Labels = append(b.Args, &plan.Literal{Value: n, Result: types.Long}), append(b.Labels, strconv.FormatInt(n, 10))
	}
	if err := cmp.Or(takeEventTime(b), checkDurations(b, micros[0], micros[1], micros[2])); err != nil {
		return nil, err
	}
	if t = spanType(b.Args[0].Type()); micros[0] > micros[1] {
		t = types.Array(t, true)
	}
	return t, nil
}

func checkDurations(b *binding, size, slide, offset int64) error {
	long := func(n int64) string { return strconv.FormatInt(n, 10) + "L" }
	outOfRange := func(name string, n int64) error {
		return b.Mismatch(function.ErrValueRange, "exprName", name, "valueRange", "(0, "+strconv.Itoa(math.MaxInt64)+"]", "currentValue", long(n))
	}
	violation := func(left string, x int64, constraint, right string, y int64) error {
		return b.Mismatch(errConstraint, "leftExprName", left, "leftExprValue", long(x), "constraint", constraint,
			"rightExprName", right, "rightExprValue", long(y))
	}
	switch offset = max(offset, -offset); {
	case size <= 0:
		return outOfRange("`window_duration`", size)
	case slide <= 0:
		return outOfRange("`slide_duration`", slide)
	case slide > size:
		return violation("`slide_duration`", slide, "<=", "`window_duration`", size)
	case offset >= slide:
		return violation("`abs(start_time)`", offset, "<", "`slide_duration`", slide)
	case size/slide > mostOverlaps:
		return violation("`window_duration` / `slide_duration`", size/slide, "<=", "the limit", mostOverlaps)
	}
	return nil
}

func windowKernel(call *plan.Call) (function.Kernel, error) {
	size, _ := function.Literal[int64](call.Args, 1)
	slide, _ := function.Literal[int64](call.Args, 2)
	offset, _ := function.Literal[int64](call.Args, 3)
	var reader function.Reader[int64]
	return func(out *vector.Vector, in *vector.Batch) error {
		instants := reader.Read(in.Columns[0])
		age := func(i int) int64 { return datetime.FloorMod(instants.At(i)-offset, slide) } // of the row's latest window
		out.Reset(call.Result, in.Len)
		function.AddNulls(out, in)
		if size == slide {
			starts, ends := vector.Values[int64](out.Children[0]), vector.Values[int64](out.Children[1])
			for i := range starts {
				starts[i] = instants.At(i) - age(i)
				ends[i] = starts[i] + size
			}
			return nil
		}
		total := 0
		for i := range in.Len {
			if !out.IsNull(i) {
				total += int((size-age(i)-1)/slide) + 1
			}
			if out.Offsets[i+1] = int32(total); total > math.MaxInt32 {
				return vector.TooManyElements(total)
			}
		}
		out.ExpectText(16 * int64(total))
		spans := out.Children[0]
		spans.Reset(call.Result.Elem, total)
		starts, ends := vector.Values[int64](spans.Children[0]), vector.Values[int64](spans.Children[1])
		for i := range in.Len {
			start := instants.At(i) - age(i)
			for at := out.Offsets[i]; at < out.Offsets[i+1]; at, start = at+1, start-slide {
				starts[at], ends[at] = start, start+size
			}
		}
		return nil
	}, nil
}

func sessionWindow(b *binding) (plan.Expr, error) {
	if err := takeEventTime(b); err != nil {
		return nil, err
	}
	if t := b.Args[1].Type(); t.Kind != types.KindString && t.Kind != types.KindCalendarInterval {
		return nil, errGapType.New("dt", t.SQL())
	}
	end, err := b.Call("+", b.Args[0], convert(b, b.Args[1], types.CalendarInterval, plan.Legacy))
	if err != nil {
		return nil, err
	}
	return b.Call("time span", b.Args[0], end)
}

// spanKernel pairs starts with ends, and gives null unless the end is later.
func spanKernel(call *plan.Call) (function.Kernel, error) {
	var reader function.Reader[int64]
	return func(out *vector.Vector, in *vector.Batch) error {
		from, to := reader.Read(in.Columns[0]), reader.Read(in.Columns[1])
		out.Reset(call.Result, in.Len)
		function.AddNulls(out, in)
		starts, ends := vector.Values[int64](out.Children[0]), vector.Values[int64](out.Children[1])
		for i := range starts {
			if starts[i], ends[i] = from.At(i), to.At(i); ends[i] <= starts[i] {
				out.SetNull(i)
			}
		}
		return nil
	}, nil
}
