package cast

import (
	"math"
	"time"

	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Kernel returns a kernel for a cast, for one goroutine.
func Kernel(e *plan.Cast) (function.Kernel, error) {
	from := e.Input.Type()
	if a, b := from.AsNullable(), e.To.AsNullable(); !coerce.CanCast(a, b, plan.Legacy) && !coerce.CanCast(a, b, plan.ANSI) {
		return nil, sqlerr.Internal("there is no cast from %s to %s", from, e.To)
	}
	convert := conversion{from, e.To, coerce.RunMode(e), e.Settings}.step()
	if value, ok := specialValue(e); ok {
		convert = func(out, in *vector.Vector) error {
			out.Reset(e.To, 0)
			out.Append(vector.NewConst(e.To, value, in.Len))
			return nil
		}
	}
	var single vector.Vector
	days, byDay := function.DayTexts{Print: datetime.AppendDate}, from.Kind == types.KindDate && types.Equal(e.To, types.String)
	return func(out *vector.Vector, in *vector.Batch) error {
		src := in.Columns[0]
		if src.Shape != vector.Const {
			if byDay && days.Encode(out, e.To, vector.Values[int32](src)[:src.Len], src) {
				return nil
			}
			return sqlerr.At(convert(out, src), e.Span)
		}
		single.Alias(src)
		single.Shape, single.Len = vector.Flat, 1
		err := convert(out, &single)
		out.Repeat(in.Len)
		return sqlerr.At(err, e.Span)
	}, nil
}

// specialValue reads a word such as 'today', which only a literal can be.
func specialValue(e *plan.Cast) (types.Value, bool) {
	text, ok := function.Literal[string]([]plan.Expr{e.Input}, 0)
	if !ok || !e.To.IsDated() {
		return nil, false
	}
	return datetime.Special(text, e.To, datetime.ZoneOf(e.Settings.TimeZone), time.Now())
}

// step converts a flat vector to another, which may borrow from it.
type step func(out, in *vector.Vector) error

// conversion is an allowed cast.
type conversion struct {
	from, to *types.Type
	mode     plan.FailureMode
	settings *conf.Settings
}

func (c conversion) step() step {
	if c.mode == plan.Legacy && coerce.RaisesInLegacy(c.from, c.to) && c.to.Kind != types.KindString {
		c.mode = plan.ANSI
	}
	switch from, to := c.from, c.to; {
	case from.Kind == types.KindNull, from.Kind == types.KindDate && to.Kind <= types.KindDouble:
		return c.nulls
	case from.Kind == types.KindVariant && to.Kind != from.Kind:
		return c.fromVariant()
	case to.Kind == types.KindVariant && to.Kind != from.Kind:
		return ToVariant()
	case from.IsNested() && from.Kind == to.Kind:
		return c.nested()
	case to.Bound != types.Unbounded && from.Kind == types.KindString:
		return c.toLength(c.mode == plan.ANSI)
	case sameBits(from, to):
		return c.alias
	case to.Kind == types.KindString:
		return c.toText()
	case from.IsNanos() || to.IsNanos():
		return c.withNanos()
	case from.Kind == types.KindString:
		return c.fromText()
	case to.Kind == types.KindDecimal:
		return c.toDecimal()
	case to.Kind <= types.KindDouble || to.Kind == types.KindBinary:
		return c.toNumber()
	}
	return c.toTemporal()
}

// sameBits reports whether a cast between leaf types changes only the type.
func sameBits(from, to *types.Type) bool {
	switch {
	case from.IsSpatial():
		return to.IsSpatial()
	case from.Layout() == types.LayoutBytes:
		return to.Layout() == types.LayoutBytes
	case to.Kind == types.KindDecimal:
		return from.Layout() == types.LayoutDecimal && from.Scale == to.Scale && from.Precision <= to.Precision ||
			from.Kind == types.KindLong && to.Scale == 0 && to.Precision >= 19
	}
	return from.Kind == to.Kind && from.Precision <= to.Precision && from.End <= to.End
}

func (c conversion) alias(out, in *vector.Vector) error {
	out.Alias(in)
	out.Type, out.ID = c.to, 0
	return nil
}

func (c conversion) nulls(out, in *vector.Vector) error {
	out.Reset(c.to, 0)
	out.AppendNulls(in.Len)
	return nil
}

// start resets out for a loop over every stored value, null or not.
func start[R any](c conversion, out, in *vector.Vector) []R {
	out.Reset(c.to, in.Len)
	out.Valid = in.Valid
	return vector.Values[R](out)
}

// eachRow calls convert for each row that is not null.
func (c conversion) eachRow(convert func(out, in *vector.Vector, i int) error) step {
	batch := vector.Batch{Columns: make([]*vector.Vector, 1)}
	return func(out, in *vector.Vector) error {
		out.Reset(c.to, in.Len)
		batch.Columns[0], batch.Len = in, in.Len
		return function.EachRow(out, &batch, c.mode, func(i int) error { return convert(out, in, i) })
	}
}

// checked converts each row that is not null, and asks fail about those that it cannot.
func checked[R any](c conversion, fail failure, convert func(in *vector.Vector, i int) (R, bool)) step {
	return c.eachRow(func(out, in *vector.Vector, i int) error {
		value, ok := convert(in, i)
		if !ok {
			return c.failed(fail, in, i)
		}
		vector.Values[R](out)[i] = value
		return nil
	})
}

// checkedInteger is [checked] for a result of any width, which must fit it.
func (c conversion) checkedInteger(fail failure, convert func(in *vector.Vector, i int) (int64, bool)) step {
	limit := maxInteger(c.to)
	return c.eachRow(func(out, in *vector.Vector, i int) error {
		value, ok := convert(in, i)
		if !ok || value > limit || value < -limit-1 {
			return c.failed(fail, in, i)
		}
		setInteger(out, i, value)
		return nil
	})
}

func maxInteger(t *types.Type) int64 {
	return [...]int64{
		types.LayoutInt8: math.MaxInt8, types.LayoutInt16: math.MaxInt16,
		types.LayoutInt32: math.MaxInt32, types.LayoutInt64: math.MaxInt64,
	}[t.Layout()]
}

// integerAt returns a stored integer or boolean of any width.
func integerAt(v *vector.Vector, i int) int64 {
	switch v.Type.Layout() {
	case types.LayoutBool, types.LayoutInt8:
		return int64(vector.Values[int8](v)[i])
	case types.LayoutInt16:
		return int64(vector.Values[int16](v)[i])
	case types.LayoutInt32:
		return int64(vector.Values[int32](v)[i])
	}
	return vector.Values[int64](v)[i]
}

// setInteger stores the low bits of x.
func setInteger(v *vector.Vector, i int, x int64) {
	switch v.Type.Layout() {
	case types.LayoutInt8:
		vector.Values[int8](v)[i] = int8(x)
	case types.LayoutInt16:
		vector.Values[int16](v)[i] = int16(x)
	case types.LayoutInt32:
		vector.Values[int32](v)[i] = int32(x)
	default:
		vector.Values[int64](v)[i] = x
	}
}

func floatAt(v *vector.Vector, i int) float64 {
	if v.Type.Kind == types.KindFloat {
		return float64(vector.Values[float32](v)[i])
	}
	return vector.Values[float64](v)[i]
}
