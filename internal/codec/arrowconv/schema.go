// Package arrowconv converts between vectors and Arrow's standard types, as
// Spark exchanges them with its clients.
//
// A [Builder] copies batches into Arrow's layout, so it may outlive them. What
// [ReadStream] and [Batch] are given comes from outside: damage in it is an error,
// never a panic.
package arrowconv

import (
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// metadataKey holds a field's Spark metadata in its Arrow metadata.
const metadataKey = "SPARK::metadata::json"

var errArrowType = sqlerr.Define("UNSUPPORTED_ARROWTYPE", "0A000", sqlerr.Unsupported,
	"The Arrow type <typeName> has no Spark type.")

// Schema returns the Arrow form of schema. Timestamps are labelled with timeZone.
func Schema(schema types.Schema, timeZone string) (*arrow.Schema, error) {
	return encoding{timeZone: timeZone}.schema(schema)
}

// LosslessSchema is [Schema] with structs for the types whose values Arrow's own cannot all hold.
func LosslessSchema(schema types.Schema, timeZone string) (*arrow.Schema, error) {
	return encoding{timeZone: timeZone, lossless: true}.schema(schema)
}

type encoding struct {
	timeZone string
	lossless bool
}

func (e encoding) schema(schema types.Schema) (*arrow.Schema, error) {
	if e.timeZone == "" {
		return nil, sqlerr.Internal("an Arrow schema needs a time zone")
	}
	return arrow.NewSchema(e.fields(schema), nil), nil
}

func (e encoding) fields(fields []types.Field) []arrow.Field {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		tags := map[string]string{}
		if f.Metadata != "" {
			tags[metadataKey] = f.Metadata
		}
		if f.Type.IsNanos() && !e.lossless {
			tags[precisionKey] = strconv.Itoa(f.Type.Precision)
		}
		out[i] = arrow.Field{
			Name: f.Name, Type: e.dataType(f.Type), Nullable: f.Nullable || f.Type.Kind == types.KindNull, Metadata: arrow.MetadataFrom(tags),
		}
	}
	return out
}

var plainTypes = [...]arrow.DataType{
	types.KindNull: arrow.Null, types.KindBoolean: arrow.FixedWidthTypes.Boolean,
	types.KindByte: arrow.PrimitiveTypes.Int8, types.KindShort: arrow.PrimitiveTypes.Int16,
	types.KindInt: arrow.PrimitiveTypes.Int32, types.KindLong: arrow.PrimitiveTypes.Int64,
	types.KindFloat: arrow.PrimitiveTypes.Float32, types.KindDouble: arrow.PrimitiveTypes.Float64,
	types.KindString: arrow.BinaryTypes.String, types.KindBinary: arrow.BinaryTypes.Binary,
	types.KindDate: arrow.FixedWidthTypes.Date32, types.KindTime: arrow.FixedWidthTypes.Time64ns,
	types.KindTimestampNTZ:      &arrow.TimestampType{Unit: arrow.Microsecond},
	types.KindTimestampNTZNanos: &arrow.TimestampType{Unit: arrow.Nanosecond},
	types.KindYearMonthInterval: arrow.FixedWidthTypes.MonthInterval,
	types.KindDayTimeInterval:   arrow.FixedWidthTypes.Duration_us,
	types.KindCalendarInterval:  arrow.FixedWidthTypes.MonthDayNanoInterval,
}

func (e encoding) dataType(t *types.Type) arrow.DataType {
	if e.lossless && (t.IsNanos() || t.Kind == types.KindCalendarInterval) {
		return losslessType(t)
	}
	parts := e.fields(t.Parts())
	switch t.Kind {
	case types.KindDecimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.KindTimestamp:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: e.timeZone}
	case types.KindTimestampNanos:
		return &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: e.timeZone}
	case types.KindArray:
		return arrow.ListOfField(parts[0])
	case types.KindMap:
		entries := arrow.MapOfWithMetadata(parts[0].Type, parts[0].Metadata, parts[1].Type, parts[1].Metadata)
		entries.SetItemNullable(parts[1].Nullable)
		return entries
	case types.KindStruct:
		numberDuplicates(parts)
	case types.KindVariant:
		parts[1].Metadata = arrow.NewMetadata([]string{"variant"}, []string{"true"})
	case types.KindGeometry:
		parts[1].Metadata = arrow.NewMetadata([]string{"geometry", "srid"}, []string{"true", strconv.Itoa(t.SRID)})
	case types.KindGeography:
		parts[1].Metadata = arrow.NewMetadata([]string{"geography", "srid"}, []string{"true", strconv.Itoa(t.SRID)})
	default:
		return plainTypes[t.Kind]
	}
	return arrow.StructOf(parts...)
}

// numberDuplicates turns a struct's a, a into a_0, a_1, as clients expect.
func numberDuplicates(fields []arrow.Field) {
	count, next := map[string]int{}, map[string]int{}
	for _, f := range fields {
		count[f.Name]++
	}
	for i, f := range fields {
		if count[f.Name] > 1 {
			fields[i].Name += "_" + strconv.Itoa(next[f.Name])
			next[f.Name]++
		}
	}
}

// SparkSchema returns the schema that Spark gives to Arrow data.
func SparkSchema(schema *arrow.Schema) (types.Schema, error) { return sparkFields(schema.Fields()) }

func sparkFields(fields []arrow.Field) (types.Schema, error) {
	out := make(types.Schema, len(fields))
	for i, f := range fields {
		t, err := sparkType(f.Type)
		if err != nil {
			return nil, err
		}
		// Untagged nanoseconds, as pandas has them, are a timestamp of microseconds.
		if _, tagged := f.Metadata.GetValue(precisionKey); tagged && f.Type.ID() == arrow.TIMESTAMP {
			t = t.WithDigits(nanosPrecision(f.Metadata))
		}
		text, _ := f.Metadata.GetValue(metadataKey)
		metadata, err := types.ParseMetadata(text)
		if err != nil {
			return nil, err
		}
		out[i] = types.Field{Name: f.Name, Type: t, Nullable: f.Nullable, Metadata: metadata}
	}
	return out, nil
}

var sparkTypes = map[arrow.Type]*types.Type{
	arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
	arrow.INT8: types.Byte, arrow.INT16: types.Short, arrow.INT32: types.Int, arrow.INT64: types.Long,
	arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
	arrow.BINARY: types.Binary, arrow.LARGE_BINARY: types.Binary, arrow.BINARY_VIEW: types.Binary,
	arrow.FIXED_SIZE_BINARY: types.Binary, arrow.DATE32: types.Date, arrow.DATE64: types.Date,
	arrow.TIME32: types.Time(6), arrow.TIME64: types.Time(6), arrow.DURATION: types.DayTime,
	arrow.INTERVAL_MONTHS: types.YearMonth, arrow.INTERVAL_MONTH_DAY_NANO: types.CalendarInterval,
}

func sparkType(t arrow.DataType) (*types.Type, error) {
	if plain, ok := sparkTypes[t.ID()]; ok {
		return plain, nil
	}
	switch t := t.(type) {
	case *arrow.Decimal128Type:
		if t.Scale >= 0 && t.Scale <= t.Precision && t.Precision <= types.MaxPrecision {
			return types.Decimal(int(t.Precision), int(t.Scale)), nil
		}
	case *arrow.TimestampType:
		if t.TimeZone == "" {
			return types.TimestampNTZ, nil
		}
		return types.Timestamp, nil
	case *arrow.DictionaryType:
		return sparkType(t.ValueType)
	case *arrow.MapType:
		parts, err := sparkFields([]arrow.Field{t.KeyField(), t.ItemField()})
		if err != nil {
			return nil, err
		}
		return types.Map(parts[0].Type, parts[1].Type, parts[1].Nullable), nil
	case *arrow.ListType, *arrow.LargeListType, *arrow.FixedSizeListType:
		parts, err := sparkFields(t.(arrow.NestedType).Fields())
		if err != nil {
			return nil, err
		}
		return types.Array(parts[0].Type, parts[0].Nullable), nil
	case *arrow.StructType:
		if encoded := encodedType(t); encoded != nil {
			return encoded, nil
		}
		fields, err := sparkFields(t.Fields())
		if err != nil {
			return nil, err
		}
		if tagged := taggedType(t); tagged != nil && types.EqualIgnoringNulls(types.Struct(fields...), types.Struct(tagged.Parts()...)) {
			return tagged, nil
		}
		return types.Struct(fields...), nil
	}
	return nil, errArrowType.New("typeName", t.String())
}

// taggedType returns the type that a struct's metadata says it stands for, if any.
func taggedType(t *arrow.StructType) *types.Type {
	if t.NumFields() != 2 {
		return nil
	}
	tags := t.Field(1).Metadata.ToMap()
	srid, _ := strconv.Atoi(tags["srid"])
	switch "true" {
	case tags["variant"]:
		return types.Variant
	case tags["geometry"]:
		return &types.Type{Kind: types.KindGeometry, SRID: srid}
	case tags["geography"]:
		return &types.Type{Kind: types.KindGeography, SRID: srid}
	}
	return nil
}
