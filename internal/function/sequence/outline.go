package sequence

import (
	"math/big"
	"strconv"
	"time"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// outlineType describes a sequence. A step without months and days is a plain
// number, in the elements' unit. With any other, the start is an instant.
var outlineType = types.Struct(types.Field{Name: "length", Type: types.Int},
	types.Field{Name: "start", Type: types.Long}, types.Field{Name: "step", Type: types.CalendarInterval})

var (
	errBoundaries = sqlerr.Define("_LEGACY_ERROR_TEMP_3243", "XX000", sqlerr.IllegalArgument,
		"Illegal sequence boundaries: <start> to <stop> by <step>")
	errGranularity = sqlerr.Define("_LEGACY_ERROR_TEMP_3242", "XX000", sqlerr.IllegalArgument,
		"sequence step must be an <intervalType> of day granularity if start and end values are dates")
)

func calendarOf(call *plan.Call) calendar {
	kind := call.Args[0].Type().Kind
	if kind == types.KindTimestampNTZ {
		return calendar{zone: datetime.ZoneOf(time.UTC)}
	}
	return calendar{datetime.ZoneOf(call.Settings.TimeZone), kind == types.KindDate}
}

type outliner struct {
	calendar
	integral bool
	stepType *types.Type
	widened  [3][]int64 // the arguments, but for a calendar interval
}

func newOutliner(call *plan.Call) *outliner {
	o := &outliner{calendar: calendarOf(call), integral: call.Args[0].Type().IsIntegral(), stepType: types.CalendarInterval}
	if len(call.Args) > 2 {
		o.stepType = call.Args[2].Type()
	}
	return o
}

func (o *outliner) outline(out *vector.Vector, in *vector.Batch) error {
	out.Reset(outlineType, in.Len)
	function.AddNulls(out, in)
	for i, arg := range in.Columns {
		o.widened[i] = appendWidened(o.widened[i][:0], arg)
	}
	lengths, starts := vector.Values[int32](out.Children[0]), vector.Values[int64](out.Children[1])
	steps := vector.Values[types.Calendar](out.Children[2])
	clear(lengths)
	for from, to := function.NextRun(out, 0); from < to; from, to = function.NextRun(out, to) {
		var err error
		if o.integral {
			err = o.outlineIntegers(lengths[:to], starts, steps, from)
		}
		for row := from; row < to && err == nil && !o.integral; row++ {
			start, stop := o.argument(0, row), o.argument(1, row)
			lengths[row], starts[row], steps[row], err = o.temporal(start, stop, o.step(in, row, start <= stop))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *outliner) outlineIntegers(lengths []int32, starts []int64, steps []types.Calendar, from int) (err error) {
	firsts, lasts, given := o.widened[0], o.widened[1], o.widened[2]
	for row := from; row < len(lengths); row++ {
		start, stop, step := firsts[min(row, len(firsts)-1)], lasts[min(row, len(lasts)-1)], int64(1)
		if len(given) > 0 {
			step = given[min(row, len(given)-1)]
		} else if start > stop {
			step = -1
		}
		starts[row], steps[row] = start, types.Calendar{Micros: step}
		if span := uint64((stop - start) * step); span < function.MaxArrayLength && (step == 1 && start <= stop || step == -1 && start >= stop) {
			lengths[row] = int32(span + 1)
		} else if lengths[row], err = length(start, stop, step, nil); err != nil {
			return err
		}
	}
	return nil
}

func (o *outliner) argument(i, row int) int64 { return o.widened[i][min(row, len(o.widened[i])-1)] }

func appendWidened(dst []int64, v *vector.Vector) []int64 {
	switch v.Type.Layout() {
	case types.LayoutInt8:
		return appendAll(dst, vector.Values[int8](v))
	case types.LayoutInt16:
		return appendAll(dst, vector.Values[int16](v))
	case types.LayoutInt32:
		return appendAll(dst, vector.Values[int32](v))
	case types.LayoutInt64:
		return append(dst, vector.Values[int64](v)...)
	}
	return dst
}

func appendAll[T int8 | int16 | int32](dst []int64, values []T) []int64 {
	for _, x := range values {
		dst = append(dst, int64(x))
	}
	return dst
}

func (o *outliner) step(in *vector.Batch, row int, ascending bool) types.Calendar {
	unit := int32(-1)
	if ascending {
		unit = 1
	}
	switch {
	case len(in.Columns) == 2:
		return types.Calendar{Days: unit}
	case o.stepType.Kind == types.KindYearMonthInterval:
		return types.Calendar{Months: int32(o.argument(2, row))}
	case o.stepType.Kind == types.KindDayTimeInterval:
		micros := o.argument(2, row)
		return types.Calendar{Days: int32(micros / datetime.MicrosPerDay), Micros: micros % datetime.MicrosPerDay}
	}
	v, i := in.Columns[2].Locate(row)
	return vector.Values[types.Calendar](v)[i]
}

// length counts the elements of a plain sequence. shown, if not nil, spells its step.
func length(start, stop, step int64, shown func() string) (int32, error) {
	span, stride := uint64(stop-start), uint64(step)
	switch {
	case start == stop:
		return 1, nil
	case start > stop && step < 0:
		span, stride = -span, -stride
	case start > stop || step <= 0:
		text := strconv.FormatInt(step, 10)
		if shown != nil {
			text = shown()
		}
		return 0, errBoundaries.New("start", strconv.FormatInt(start, 10), "stop", strconv.FormatInt(stop, 10), "step", text)
	}
	if stride != 1 {
		span /= stride
	}
	if span >= function.MaxArrayLength {
		return 0, tooLong(span)
	}
	return int32(span + 1), nil
}

func tooLong(last uint64) error {
	n := new(big.Int).SetUint64(last)
	return function.ArrayTooLong("sequence", n.Add(n, big.NewInt(1)).String())
}

func (o *outliner) temporal(start, stop int64, step types.Calendar) (n int32, first int64, by types.Calendar, err error) {
	switch {
	case step.Months != 0:
	case o.dates && step.Days == 0:
		return 0, 0, by, errGranularity.New("intervalType", map[types.Kind]string{types.KindCalendarInterval: "interval",
			types.KindYearMonthInterval: "interval year to month", types.KindDayTimeInterval: "interval day to second"}[o.stepType.Kind])
	case o.dates && step.Micros == 0:
		step = types.Calendar{Micros: int64(step.Days)}
		fallthrough
	case step.Days == 0:
		n, err = length(start, stop, step.Micros, nil)
		return n, start, step, err
	}
	if o.dates {
		var startFits, stopFits bool
		start, startFits = o.zone.StartOfDay(int32(start))
		if stop, stopFits = o.zone.StartOfDay(int32(stop)); !startFits || !stopFits {
			return 0, 0, by, datetime.ErrOverflow.New("operation", "a sequence's date is too far away")
		}
	}
	n, err = o.calendarLength(start, stop, step)
	return n, start, step, err
}

// calendarLength counts the elements before the first that is past stop. As in
// Spark, a step's direction is that which it has with months of 28 days.
func (o *outliner) calendarLength(start, stop int64, step types.Calendar) (int32, error) {
	nominal := step.Micros + (28*int64(step.Months)+int64(step.Days))*datetime.MicrosPerDay
	if _, err := length(start, stop, nominal, func() string { return o.spell(step) }); err != nil || nominal == 0 {
		return 1, err
	}
	fits := true
	within := func(i int64) bool {
		var instant int64
		instant, fits = o.element(start, step, i)
		// Spark lets a descending sequence pass its stop by a microsecond.
		return fits && (nominal > 0 && instant <= stop || nominal < 0 && instant >= stop-1)
	}
	parts, n := [...]int64{int64(step.Months), int64(step.Days), step.Micros}, int64(1)
	steady := min(parts[0], parts[1], parts[2]) >= 0 || max(parts[0], parts[1], parts[2]) <= 0
	if steady { // so the count is close to that of average months
		average := float64(step.Micros) + (30.436875*float64(step.Months)+float64(step.Days))*datetime.MicrosPerDay
		for n = 1 + int64((float64(stop)-float64(start))/average); n > 1 && !within(n-1); {
			n--
		}
	}
	for ; within(n); n++ {
		if n >= function.MaxArrayLength {
			return 0, tooLong(uint64(n))
		}
	}
	if !fits && !steady {
		return 0, datetime.ErrOverflow.New("operation", "a sequence's step leads away from its stop")
	}
	return int32(n), nil
}

// spell prints a step as Spark's error does: the ANSI intervals as bare numbers.
func (o *outliner) spell(step types.Calendar) string {
	switch o.stepType.Kind {
	case types.KindYearMonthInterval:
		return strconv.Itoa(int(step.Months))
	case types.KindDayTimeInterval:
		return strconv.FormatInt(int64(step.Days)*datetime.MicrosPerDay+step.Micros, 10)
	}
	return string(datetime.AppendCalendar(nil, step))
}
