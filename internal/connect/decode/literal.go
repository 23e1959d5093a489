package decode

import (
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (d *Decoder) literal(l *pb.Expression_Literal) (*types.Type, types.Value) {
	switch v := l.GetLiteralType().(type) {
	case *pb.Expression_Literal_Null:
		return d.dataType(v.Null), nil
	case *pb.Expression_Literal_Boolean:
		return types.Boolean, v.Boolean
	case *pb.Expression_Literal_Byte:
		return types.Byte, int8(v.Byte)
	case *pb.Expression_Literal_Short:
		return types.Short, int16(v.Short)
	case *pb.Expression_Literal_Integer:
		return types.Int, v.Integer
	case *pb.Expression_Literal_Long:
		return types.Long, v.Long
	case *pb.Expression_Literal_Float:
		return types.Float, v.Float
	case *pb.Expression_Literal_Double:
		return types.Double, v.Double
	case *pb.Expression_Literal_Decimal_:
		return d.decimal(v.Decimal)
	case *pb.Expression_Literal_String_:
		return types.String, v.String_
	case *pb.Expression_Literal_Binary:
		return types.Binary, string(v.Binary)
	case *pb.Expression_Literal_Date:
		return types.Date, v.Date
	case *pb.Expression_Literal_Time_:
		return d.timeType(v.Time.Precision), v.Time.GetNano()
	case *pb.Expression_Literal_Timestamp:
		return types.Timestamp, v.Timestamp
	case *pb.Expression_Literal_TimestampNtz:
		return types.TimestampNTZ, v.TimestampNtz
	case *pb.Expression_Literal_TimestampLtzNanos:
		x := v.TimestampLtzNanos
		return d.nanos(d.nanosType(types.Timestamp, x.Precision), x.EpochMicros, x.NanosWithinMicro)
	case *pb.Expression_Literal_TimestampNtzNanos:
		x := v.TimestampNtzNanos
		return d.nanos(d.nanosType(types.TimestampNTZ, x.Precision), x.EpochMicros, x.NanosWithinMicro)
	case *pb.Expression_Literal_YearMonthInterval:
		return types.YearMonth, v.YearMonthInterval
	case *pb.Expression_Literal_DayTimeInterval:
		return types.DayTime, v.DayTimeInterval
	case *pb.Expression_Literal_CalendarInterval_:
		i := v.CalendarInterval
		return types.CalendarInterval, types.Calendar{Months: i.GetMonths(), Days: i.GetDays(), Micros: i.GetMicroseconds()}
	case *pb.Expression_Literal_Array_:
		elem := v.Array.GetElementType() //nolint:staticcheck // PySpark still sends it
		if l.GetDataType() != nil {
			elem = l.GetDataType().GetArray().GetElementType()
		}
		return d.array(d.dataType(elem), v.Array.GetElements())
	}
	d.check(Unsupported("literal", l, "literal_type"))
	return types.Null, nil
}

// decimal gives a literal room for both its declared type and its digits.
func (d *Decoder) decimal(l *pb.Expression_Literal_Decimal) (*types.Type, types.Value) {
	_, precision, scale, _ := decimal.Parse(l.GetValue())
	scale = max(scale, int(l.GetScale()))
	precision = max(precision, int(l.GetPrecision()), scale)
	if precision > types.MaxPrecision {
		d.check(types.TooPrecise(precision))
		return types.Null, nil
	}
	value, valid, fits := decimal.ParseScaled(l.GetValue(), scale)
	if !valid || !fits || !decimal.Fits(value, precision) {
		d.invalid("%q is not a DECIMAL(%d,%d)", l.GetValue(), precision, scale)
	}
	return types.Decimal(precision, scale), value
}

func (d *Decoder) array(elem *types.Type, elements []*pb.Expression_Literal) (*types.Type, types.Value) {
	values := make([]types.Value, len(elements))
	for i, element := range elements {
		t, value := d.literal(element)
		if value != nil && !types.EqualIgnoringNulls(t, elem) {
			d.invalid("an array of %s holds a %s", elem.SQL(), t.SQL())
		}
		values[i] = value
	}
	return types.Array(elem, true), values
}

func (d *Decoder) nanos(t *types.Type, micros int64, within int32) (*types.Type, types.Value) {
	if within < 0 || within > 999 {
		d.invalid("a microsecond does not have %d nanoseconds", within)
	}
	return t, []types.Value{micros, t.TruncateNanos(int16(within))}
}
