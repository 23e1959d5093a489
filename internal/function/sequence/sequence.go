// Package sequence holds the function that counts from one integer, date or
// timestamp to another.
//
// Each row is first reduced to an outline: its length, start and step. Arrays and
// streamed rows are both filled from that.
package sequence

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Register adds the family to r.
func Register(r *function.Registry) { r.AddScalars(sequence, sequenceOutline) }

var sequence = function.Scalar{
	Name:     "sequence",
	Doc:      "Returns an array from start to stop, inclusive, by a step. The default step is 1, or one day, towards stop.",
	Example:  function.Example{SQL: "sequence(1, 8, 3)", Want: "[1,4,7]"},
	Args:     function.Args(function.Any, function.Any, function.Optional(function.Any)),
	ResultOf: resultOf,
	Kernel:   function.Implementation{New: newArrayKernel, Traits: plan.Strict | plan.Fallible | plan.Bulky},
	Series: &function.Series{Outline: sequenceOutline.Name, OutlineType: outlineType, NewFiller: func(call *plan.Call) function.Filler {
		return newFiller(call)
	}},
}

var sequenceOutline = function.Scalar{
	Name:     "sequence_outline",
	Internal: true,
	Args:     function.Args(function.Repeated(function.Any)),
	Result:   outlineType,
	Kernel: function.Implementation{Traits: plan.Strict | plan.Fallible, New: func(call *plan.Call) (function.Kernel, error) {
		return newOutliner(call).outline, nil
	}},
}

var errTypes = function.Mismatch("SEQUENCE_WRONG_INPUT_TYPES",
	"<functionName> takes a start and stop that are both <startType> with a step that is <stepType>, or three arguments of one <otherStartType> type.")

func resultOf(b *function.Binding) (*types.Type, error) {
	var bounds []*types.Type
	for _, arg := range b.Args {
		if !arg.Type().IsInterval() {
			bounds = append(bounds, arg.Type())
		}
	}
	if len(bounds) >= 2 && !b.Args[0].Type().IsInterval() && !b.Args[1].Type().IsInterval() {
		t, ok := coerce.Wider(b.Settings, bounds...)
		if ok && (t.IsIntegral() && len(bounds) == len(b.Args) || len(bounds) == 2 &&
			(t.Kind == types.KindDate || t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampNTZ)) {
			copy(b.Args, coerce.AllTo(b.Settings, b.Args[:len(bounds)], t))
			return types.Array(t, false), nil
		}
	}
	return nil, b.Mismatch(errTypes, "functionName", "`sequence`", "startType", `("TIMESTAMP" or "TIMESTAMP_NTZ" or "DATE")`,
		"stepType", `("INTERVAL" or "INTERVAL YEAR TO MONTH" or "INTERVAL DAY TO SECOND")`, "otherStartType", `"INTEGRAL"`)
}

func newArrayKernel(call *plan.Call) (function.Kernel, error) {
	outliner, filler, outlines := newOutliner(call), newFiller(call), new(vector.Vector)
	return func(out *vector.Vector, in *vector.Batch) error {
		if err := outliner.outline(outlines, in); err != nil {
			return err
		}
		out.Reset(call.Result, in.Len)
		out.AddNulls(outlines)
		lengths, total := vector.Values[int32](outlines.Children[0]), 0
		for row, n := range lengths {
			total += int(n)
			out.Offsets[row+1] = int32(total)
		}
		if total > math.MaxInt32 {
			return vector.TooManyElements(total)
		}
		elements := out.Children[0]
		elements.Reset(call.Result.Elem, total)
		filler.fillAll(elements, outlines)
		return nil
	}, nil
}

// filler writes the elements that outlines describe.
type filler interface {
	function.Filler
	fillAll(out, outlines *vector.Vector)
}

func newFiller(call *plan.Call) filler {
	switch c := calendarOf(call); call.Result.Elem.Layout() {
	case types.LayoutInt8:
		return fillerOf[int8]{c}
	case types.LayoutInt16:
		return fillerOf[int16]{c}
	case types.LayoutInt32:
		return fillerOf[int32]{c}
	default:
		return fillerOf[int64]{c}
	}
}

type integer interface{ int8 | int16 | int32 | int64 }

type fillerOf[T integer] struct{ calendar }

func (f fillerOf[T]) Fill(out *vector.Vector, at int, outlines *vector.Vector, row, from, n int) {
	start, step := vector.Values[int64](outlines.Children[1])[row], vector.Values[types.Calendar](outlines.Children[2])[row]
	f.write(vector.Values[T](out)[at:at+n], start, step, int64(from))
}

func (f fillerOf[T]) Pick(out, outlines *vector.Vector, rows, elements []uint32) bool {
	values, starts, steps := vector.Values[T](out)[:len(rows)], vector.Values[int64](outlines.Children[1]), vector.Values[types.Calendar](outlines.Children[2])
	var byCalendar int32
	for i, row := range rows {
		step := &steps[row]
		values[i], byCalendar = T(starts[row]+int64(elements[i])*step.Micros), byCalendar|step.Months|step.Days
	}
	return byCalendar == 0
}

// shortLength is the most elements that are cheaper to write without a call.
const shortLength = 8

func (f fillerOf[T]) fillAll(out, outlines *vector.Vector) {
	values, starts, steps := vector.Values[T](out), vector.Values[int64](outlines.Children[1]), vector.Values[types.Calendar](outlines.Children[2])
	for row, n := range vector.Values[int32](outlines.Children[0]) {
		if step := steps[row]; n <= shortLength && step.Months|step.Days == 0 {
			x := T(starts[row])
			for i := range values[:n] {
				values[i], x = x, x+T(step.Micros)
			}
		} else if n > 0 {
			f.write(values[:n], starts[row], step, 0)
		}
		values = values[n:]
	}
}

// write may wrap around on its way, but each element that it stores is exact.
func (f fillerOf[T]) write(values []T, start int64, step types.Calendar, from int64) {
	if step.Months|step.Days == 0 {
		simd.Count(values, T(start+from*step.Micros), T(step.Micros))
	} else {
		walk(f.calendar, values, start, step, from)
	}
}
