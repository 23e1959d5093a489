package decode

import (
	"cmp"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/conf"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// TypeText reads a list of columns, a SQL type or schema JSON.
func TypeText(settings *conf.Settings, text string) (*types.Type, error) {
	if trimmed := strings.TrimSpace(text); strings.HasPrefix(trimmed, "{") || strings.HasPrefix(trimmed, `"`) {
		return types.ParseJSON(text)
	}
	schema, err := parser.SchemaIn(settings, text)
	if err == nil {
		return types.Struct(schema...), nil
	}
	if t, typeErr := parser.DataTypeIn(settings, text); typeErr == nil {
		return t, nil
	}
	return nil, err
}

// schemaText never returns nil. A type that is no struct is one column, value.
func (d *Decoder) schemaText(text string) types.Schema {
	t, err := TypeText(d.Settings, text)
	if !d.check(err) {
		return types.Schema{}
	}
	if t.Kind != types.KindStruct || t.UDT != "" {
		return types.Schema{{Name: "value", Type: t, Nullable: true}}
	}
	return append(types.Schema{}, t.Fields...)
}

func (d *Decoder) typeText(text string) *types.Type {
	t, err := parser.DataTypeIn(d.Settings, text)
	if !d.check(err) {
		return types.Null
	}
	return t
}

func (d *Decoder) dataType(t *pb.DataType) *types.Type {
	switch kind := t.GetKind().(type) {
	case *pb.DataType_Null:
		return types.Null
	case *pb.DataType_Boolean_:
		return types.Boolean
	case *pb.DataType_Byte_:
		return types.Byte
	case *pb.DataType_Short_:
		return types.Short
	case *pb.DataType_Integer_:
		return types.Int
	case *pb.DataType_Long_:
		return types.Long
	case *pb.DataType_Float_:
		return types.Float
	case *pb.DataType_Double_:
		return types.Double
	case *pb.DataType_Binary_:
		return types.Binary
	case *pb.DataType_Date_:
		return types.Date
	case *pb.DataType_Timestamp_:
		return types.Timestamp
	case *pb.DataType_TimestampNtz:
		return types.TimestampNTZ
	case *pb.DataType_TimestampLtzNanos:
		return d.nanosType(types.Timestamp, kind.TimestampLtzNanos.Precision)
	case *pb.DataType_TimestampNtzNanos:
		return d.nanosType(types.TimestampNTZ, kind.TimestampNtzNanos.Precision)
	case *pb.DataType_CalendarInterval_:
		return types.CalendarInterval
	case *pb.DataType_Variant_:
		return types.Variant
	case *pb.DataType_Array_:
		return types.Array(d.dataType(kind.Array.GetElementType()), kind.Array.GetContainsNull())
	case *pb.DataType_Map_:
		return types.Map(d.dataType(kind.Map.GetKeyType()), d.dataType(kind.Map.GetValueType()), kind.Map.GetValueContainsNull())
	case *pb.DataType_Struct_:
		return types.Struct(each(kind.Struct.GetFields(), d.field)...)
	}
	return d.parameterizedType(t)
}

func (d *Decoder) parameterizedType(t *pb.DataType) *types.Type {
	switch kind := t.GetKind().(type) {
	case *pb.DataType_Decimal_:
		precision, scale := valueOr(kind.Decimal.Precision, 10), valueOr(kind.Decimal.Scale, 0)
		if precision > types.MaxPrecision {
			d.check(types.TooPrecise(precision))
		} else if scale < 0 || scale > precision {
			d.invalid("DECIMAL(%d,%d) is not a type", precision, scale)
		}
		return types.Decimal(precision, scale)
	case *pb.DataType_String_:
		collated, err := types.String.Collate(cmp.Or(kind.String_.GetCollation(), "UTF8_BINARY"))
		d.check(err)
		return collated
	case *pb.DataType_Char_:
		return &types.Type{Kind: types.KindString, Bound: types.Char, Length: int(kind.Char.GetLength())}
	case *pb.DataType_VarChar_:
		return &types.Type{Kind: types.KindString, Bound: types.Varchar, Length: int(kind.VarChar.GetLength())}
	case *pb.DataType_Time_:
		return d.timeType(kind.Time.Precision)
	case *pb.DataType_YearMonthInterval_:
		return d.intervalType(types.YearMonth, kind.YearMonthInterval.StartField, kind.YearMonthInterval.EndField)
	case *pb.DataType_DayTimeInterval_:
		return d.intervalType(types.DayTime, kind.DayTimeInterval.StartField, kind.DayTimeInterval.EndField)
	case *pb.DataType_Geometry_:
		return &types.Type{Kind: types.KindGeometry, SRID: int(kind.Geometry.GetSrid())}
	case *pb.DataType_Geography_:
		return &types.Type{Kind: types.KindGeography, SRID: int(kind.Geography.GetSrid())}
	case *pb.DataType_Udt:
		u := kind.Udt
		classes := types.UserDefined{Class: u.GetJvmClass(), PyClass: u.GetPythonClass(), SerializedClass: u.GetSerializedPythonClass()}
		return classes.StoredAs(d.dataType(u.GetSqlType()))
	case *pb.DataType_Unparsed_:
		parsed, err := TypeText(d.Settings, kind.Unparsed.GetDataTypeString())
		if d.check(err) {
			return parsed
		}
	default:
		d.check(Unsupported("data type", t, "kind"))
	}
	return types.Null
}

func valueOr(value *int32, fallback int) int {
	if value == nil {
		return fallback
	}
	return int(*value)
}

func (d *Decoder) field(f *pb.DataType_StructField) types.Field {
	metadata, err := types.ParseMetadata(f.GetMetadata())
	d.check(err)
	return types.Field{Name: f.GetName(), Type: d.dataType(f.GetDataType()), Nullable: f.GetNullable(), Metadata: metadata}
}

func (d *Decoder) timeType(digits *int32) *types.Type {
	precision := valueOr(digits, 6)
	if precision < 0 || precision > 9 {
		d.invalid("TIME(%d) is not a type", precision)
	}
	return types.Time(precision)
}

// intervalType reads fields that count from the first of the widest type.
func (d *Decoder) intervalType(widest *types.Type, startField, endField *int32) *types.Type {
	last := int(widest.End - widest.Start)
	start, end := valueOr(startField, 0), valueOr(endField, valueOr(startField, last))
	if start < 0 || start > end || end > last {
		d.invalid("an interval type has the fields %d to %d", start, end)
		return widest
	}
	return types.Interval(widest.Start+types.IntervalField(start), widest.Start+types.IntervalField(end))
}

func (d *Decoder) nanosType(zoned *types.Type, digits *int32) *types.Type {
	precision := valueOr(digits, 9)
	if precision < 7 || precision > 9 {
		d.invalid("a nanosecond timestamp cannot have %d digits", precision)
		precision = 9
	}
	d.check(d.Settings.CheckTimestampPrecision(precision, zoned.Kind == types.KindTimestampNTZ))
	return zoned.WithDigits(precision)
}
