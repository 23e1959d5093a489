package temporal

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Spark's functions take a nanosecond timestamp only where they say so. Those of dates
// all do, by a cast. The rest work here on its microseconds, and put back what they must.

func isNanos(e plan.Expr) bool { return e.Type().IsNanos() }

func coarse(b *binding, e plan.Expr) plan.Expr { return convert(b, e, e.Type().InMicros(), plan.ANSI) }

// inMicros lets a function go on with microseconds alone.
func inMicros(b *binding) (plan.Expr, error) {
	for i, arg := range b.Args {
		b.Args[i] = coarse(b, arg)
	}
	return nil, nil
}

// asInstant is [inMicros] for a function of one TIMESTAMP, which takes a local time as UTC.
func asInstant(b *binding) (_ plan.Expr, err error) {
	b.Args[0], err = reinterpret(b, coarse(b, b.Args[0]), types.Timestamp)
	return nil, err
}

// onlyDates refuses what other functions of dates take.
func onlyDates(b *binding) (plan.Expr, error) {
	if !isNanos(b.Args[0]) {
		return nil, nil
	}
	return nil, b.UnexpectedType(0, `"DATE"`)
}

func truncateNanos(b *binding) (plan.Expr, error) {
	if len(b.Args) != 2 || !isNanos(b.Args[1]) {
		return nil, nil
	}
	t := b.Args[1].Type()
	e, err := b.Call("date_trunc", b.Args[0], plan.Null(types.Timestamp))
	if err != nil {
		return nil, err
	}
	call := e.(*plan.Call) // its kernel takes a local time too
	call.Args[1], call.Result = coarse(b, b.Args[1]), t.InMicros()
	return convert(b, call, t, plan.ANSI), nil
}

func formatNanos(b *binding) (plan.Expr, error) {
	if len(b.Args) != 2 || !isNanos(b.Args[0]) {
		return nil, nil
	}
	return format(b, false)
}

func formatNanosKernel(call *plan.Call) (function.Kernel, error) {
	zone := zoneOf(call, 0)
	compiled := remembered(func(text string) (*datetime.Pattern, error) { return compileFormat(text, call.Settings, zone) })
	var text []byte
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(call.Result, in.Len)
		return function.EachRow(out, in, plan.ANSI, func(row int) error {
			patterns, at := in.Columns[1].Locate(row)
			pattern, err := compiled(patterns.String(at))
			if err == nil {
				instant, within := nanosAt(in.Columns[0], row)
				text = pattern.AppendNanos(text[:0], instant, within, zone)
				out.SetBytes(row, text)
			}
			return err
		})
	}, nil
}

func nanosAt(v *vector.Vector, row int) (instant int64, within int16) {
	stored, i := v.Locate(row)
	instants, rests := stored.Nanos()
	return instants[i], rests[i]
}

func exactNanosSecond(call *plan.Call) (function.Kernel, error) {
	zone := zoneOf(call, 0)
	return func(out *vector.Vector, in *vector.Batch) error {
		out.Reset(call.Result, in.Len)
		seconds := vector.Values[int64](out)
		return function.EachRow(out, in, plan.ANSI, func(row int) error {
			instant, within := nanosAt(in.Columns[0], row)
			_, clock := zone.Split(instant)
			seconds[row] = clock%datetime.MicrosPerMinute*datetime.NanosPerMicro + int64(within)
			return nil
		})
	}, nil
}

// withNanosOf gives its second argument the nanoseconds of its first.
func withNanosOf(call *plan.Call) (function.Kernel, error) {
	var reader function.Reader[int64]
	return func(out *vector.Vector, in *vector.Batch) error {
		moved := reader.Read(in.Columns[1])
		out.Reset(call.Result, in.Len)
		instants, within := out.Nanos()
		return function.EachRow(out, in, plan.ANSI, func(row int) error {
			_, within[row] = nanosAt(in.Columns[0], row)
			instants[row] = moved.At(row)
			return nil
		})
	}, nil
}

// bindNanosOperator is [BindOperator] for a nanosecond timestamp. A difference is in
// whole microseconds, and a moved timestamp keeps its nanoseconds.
func bindNanosOperator(b *binding) (plan.Expr, bool, error) {
	if len(b.Args) != 2 {
		return nil, false, nil
	}
	given, at := slices.Clone(b.Args), slices.IndexFunc(b.Args, isNanos)
	defer copy(b.Args, given)
	other := given[1-at]
	if other.Type().Kind == types.KindCalendarInterval {
		return nil, true, b.UnexpectedType(1-at, types.QuoteType(types.DayTime))
	}
	if other.Type().Kind == types.KindString && b.Settings.ANSI {
		other = coerce.To(b.Settings, other, given[at].Type())
	}
	handled := false
	e, err := plan.Share(given[at], func(point plan.Expr) (e plan.Expr, err error) {
		b.Args[at], b.Args[1-at] = coarse(b, point), coarse(b, other)
		if e, handled, err = BindOperator(b); !handled || err != nil {
			return point, err
		} else if !isTimestamp(e.Type()) {
			return e, nil
		}
		return b.Call("with nanos", point, e)
	})
	return e, handled, err
}
