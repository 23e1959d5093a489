package connect

import (
	"cmp"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func encodeSchema(schema types.Schema) *pb.DataType {
	fields := make([]*pb.DataType_StructField, len(schema))
	for i, f := range schema {
		fields[i] = &pb.DataType_StructField{
			Name: validText(f.Name), DataType: encodeType(f.Type), Nullable: f.Nullable, Metadata: optional(f.Metadata),
		}
	}
	return &pb.DataType{Kind: &pb.DataType_Struct_{Struct: &pb.DataType_Struct{Fields: fields}}}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return new(validText(text))
}

func encodeType(t *types.Type) *pb.DataType {
	out := &pb.DataType{}
	if t.UDT != "" {
		classes, stored := t.UserDefined(), *t
		stored.UDT = ""
		out.Kind = &pb.DataType_Udt{Udt: &pb.DataType_UDT{
			Type: "udt", JvmClass: optional(classes.Class), PythonClass: optional(classes.PyClass),
			SerializedPythonClass: optional(classes.SerializedClass), SqlType: encodeType(&stored),
		}}
		return out
	}
	switch t.Kind {
	case types.KindNull:
		out.Kind = &pb.DataType_Null{}
	case types.KindBoolean:
		out.Kind = &pb.DataType_Boolean_{}
	case types.KindByte:
		out.Kind = &pb.DataType_Byte_{}
	case types.KindShort:
		out.Kind = &pb.DataType_Short_{}
	case types.KindInt:
		out.Kind = &pb.DataType_Integer_{}
	case types.KindLong:
		out.Kind = &pb.DataType_Long_{}
	case types.KindFloat:
		out.Kind = &pb.DataType_Float_{}
	case types.KindDouble:
		out.Kind = &pb.DataType_Double_{}
	case types.KindBinary:
		out.Kind = &pb.DataType_Binary_{}
	case types.KindDate:
		out.Kind = &pb.DataType_Date_{}
	case types.KindTimestamp:
		out.Kind = &pb.DataType_Timestamp_{}
	case types.KindTimestampNTZ:
		out.Kind = &pb.DataType_TimestampNtz{}
	case types.KindCalendarInterval:
		out.Kind = &pb.DataType_CalendarInterval_{}
	case types.KindVariant:
		out.Kind = &pb.DataType_Variant_{}
	case types.KindArray:
		out.Kind = &pb.DataType_Array_{Array: &pb.DataType_Array{ElementType: encodeType(t.Elem), ContainsNull: t.ContainsNull}}
	case types.KindMap:
		out.Kind = &pb.DataType_Map_{Map: &pb.DataType_Map{
			KeyType: encodeType(t.Key), ValueType: encodeType(t.Elem), ValueContainsNull: t.ContainsNull,
		}}
	case types.KindStruct:
		return encodeSchema(t.Fields)
	default:
		encodeParameterized(t, out)
	}
	return out
}

func encodeParameterized(t *types.Type, out *pb.DataType) {
	precision := new(int32(t.Precision))
	switch t.Kind {
	case types.KindDecimal:
		out.Kind = &pb.DataType_Decimal_{Decimal: &pb.DataType_Decimal{Precision: precision, Scale: new(int32(t.Scale))}}
	case types.KindString:
		switch t.Bound {
		case types.Char:
			out.Kind = &pb.DataType_Char_{Char: &pb.DataType_Char{Length: int32(t.Length)}}
		case types.Varchar:
			out.Kind = &pb.DataType_VarChar_{VarChar: &pb.DataType_VarChar{Length: int32(t.Length)}}
		default:
			out.Kind = &pb.DataType_String_{String_: &pb.DataType_String{Collation: cmp.Or(t.Collation, "UTF8_BINARY")}}
		}
	case types.KindTime:
		out.Kind = &pb.DataType_Time_{Time: &pb.DataType_Time{Precision: precision}}
	case types.KindTimestampNanos:
		out.Kind = &pb.DataType_TimestampLtzNanos{TimestampLtzNanos: &pb.DataType_TimestampLTZNanos{Precision: precision}}
	case types.KindTimestampNTZNanos:
		out.Kind = &pb.DataType_TimestampNtzNanos{TimestampNtzNanos: &pb.DataType_TimestampNTZNanos{Precision: precision}}
	case types.KindYearMonthInterval:
		out.Kind = &pb.DataType_YearMonthInterval_{YearMonthInterval: &pb.DataType_YearMonthInterval{
			StartField: new(int32(t.Start - types.Year)), EndField: new(int32(t.End - types.Year)),
		}}
	case types.KindDayTimeInterval:
		out.Kind = &pb.DataType_DayTimeInterval_{DayTimeInterval: &pb.DataType_DayTimeInterval{
			StartField: new(int32(t.Start - types.Day)), EndField: new(int32(t.End - types.Day)),
		}}
	case types.KindGeometry:
		out.Kind = &pb.DataType_Geometry_{Geometry: &pb.DataType_Geometry{Srid: int32(t.SRID)}}
	case types.KindGeography:
		out.Kind = &pb.DataType_Geography_{Geography: &pb.DataType_Geography{Srid: int32(t.SRID)}}
	}
}
