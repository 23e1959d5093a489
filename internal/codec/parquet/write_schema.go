package parquet

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errUnwritable = sqlerr.Define("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "0A000", sqlerr.Analysis,
		"The <format> datasource doesn't support the column <columnName> of the type <columnType>.")
	errEmptyStruct = sqlerr.Define("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "0A000", sqlerr.Analysis,
		"The <format> datasource cannot write a schema or a struct that has no fields.")
)

// shredding says how a field is taken apart into leaves.
type shredding struct {
	t        *types.Type
	optional bool
	children []*shredding
	leaf     int
}

// leafPlan says how a leaf is stored.
type leafPlan struct {
	t        *types.Type
	path     []string
	greatest level
	physical format.Type
	plain    plainEncoder // nil for booleans
}

// schemaPlanner lays a schema out as Spark does.
type schemaPlanner struct {
	*writer
	timestamps string // spark.sql.parquet.outputTimestampType
	column     types.Field
}

const noConverted deprecated.ConvertedType = -1

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	if converted != noConverted {
		e.ConvertedType = thrift.New(converted)
	}
}

func (p *schemaPlanner) plan(schema types.Schema) {
	p.group(format.SchemaElement{Name: "spark_schema"}, len(schema))
	for _, p.column = range schema {
		p.columns = append(p.columns, p.field(p.column, nil, level{}))
	}
}

func (p *schemaPlanner) group(e format.SchemaElement, children int) {
	if children == 0 {
		stop(errEmptyStruct.New("format", "Parquet"))
	}
	e.NumChildren = thrift.New(int32(children))
	p.elements = append(p.elements, e)
}

func (p *schemaPlanner) field(f types.Field, path []string, at level) *shredding {
	s := &shredding{t: f.Type, optional: f.Nullable || f.Type.Kind == types.KindNull}
	e := format.SchemaElement{Name: f.Name, RepetitionType: thrift.New(format.Required)}
	if path = append(slices.Clip(path), f.Name); s.optional {
		e.RepetitionType.V, at.def = format.Optional, at.def+1
	}
	parts := f.Type.Parts()
	repeated := func(name string) {
		p.group(e, 1)
		e = format.SchemaElement{Name: name, RepetitionType: thrift.New(format.Repeated)}
		path, at = append(path, name), level{at.rep + 1, at.def + 1}
	}
	switch f.Type.Kind {
	case types.KindArray:
		annotate(&e, &format.ListType{}, deprecated.List)
		repeated("list")
	case types.KindMap:
		annotate(&e, &format.MapType{}, deprecated.Map)
		repeated("key_value")
	case types.KindVariant:
		annotate(&e, &format.VariantType{SpecificationVersion: 1}, noConverted)
	case types.KindStruct:
	default:
		leaf := &leafPlan{t: f.Type, path: path, greatest: at}
		leaf.physical, leaf.plain = p.storage(&e, f.Type)
		e.Type, s.leaf = thrift.New(leaf.physical), len(p.leaves)
		p.elements, p.leaves = append(p.elements, e), append(p.leaves, leaf)
		return s
	}
	p.group(e, len(parts))
	for _, part := range parts {
		s.children = append(s.children, p.field(part, path, at))
	}
	return s
}

// storage annotates the leaf e for values of type t, and returns how they are stored.
func (p *schemaPlanner) storage(e *format.SchemaElement, t *types.Type) (format.Type, plainEncoder) {
	micros := format.TimeUnit{Value: &format.MicroSeconds{}}
	switch t.Kind {
	case types.KindNull:
		annotate(e, &format.NullType{}, noConverted)
		return format.Boolean, nil
	case types.KindBoolean:
		return format.Boolean, nil
	case types.KindByte:
		annotate(e, &format.IntType{BitWidth: 8, IsSigned: true}, deprecated.Int8)
		return format.Int32, appendInt32s[int8]
	case types.KindShort:
		annotate(e, &format.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)
		return format.Int32, appendInt32s[int16]
	case types.KindDate:
		annotate(e, &format.DateType{}, deprecated.Date)
		return format.Int32, appendData
	case types.KindInt, types.KindYearMonthInterval:
		return format.Int32, appendData
	case types.KindLong, types.KindDayTimeInterval:
		return format.Int64, appendData
	case types.KindFloat:
		return format.Float, appendData
	case types.KindDouble:
		return format.Double, appendData
	case types.KindString:
		annotate(e, &format.StringType{}, deprecated.UTF8)
		return format.ByteArray, appendByteArrays
	case types.KindBinary:
		return format.ByteArray, appendByteArrays
	case types.KindDecimal:
		return decimalStorage(e, t)
	case types.KindTime:
		annotate(e, &format.TimeType{Unit: micros}, noConverted)
		return format.Int64, appendThousandths
	case types.KindTimestampNTZ:
		annotate(e, &format.TimestampType{Unit: micros}, noConverted)
		return format.Int64, appendData
	case types.KindTimestamp:
		switch p.timestamps {
		case "TIMESTAMP_MICROS":
			annotate(e, &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}, deprecated.TimestampMicros)
			return format.Int64, appendData
		case "TIMESTAMP_MILLIS":
			millis := format.TimeUnit{Value: &format.MilliSeconds{}}
			annotate(e, &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}, deprecated.TimestampMillis)
			return format.Int64, appendThousandths
		}
		return format.Int96, appendInt96s
	case types.KindCalendarInterval:
		stop(errUnwritable.New("format", "Parquet", "columnName", types.Quote(p.column.Name), "columnType", `"`+p.column.Type.SQL()+`"`))
	}
	stop(sqlerr.NotImplemented("writing %s to Parquet", t.SQL()))
	return 0, nil
}

func decimalStorage(e *format.SchemaElement, t *types.Type) (format.Type, plainEncoder) {
	annotate(e, &format.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}, deprecated.Decimal)
	e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
	switch {
	case t.Precision <= 9:
		return format.Int32, appendNarrowDecimals[int32]
	case t.Precision <= 18:
		return format.Int64, appendNarrowDecimals[int64]
	}
	width := int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
	e.TypeLength = thrift.New(int32(width))
	return format.FixedLenByteArray, bigEndianEncoder(width)
}
