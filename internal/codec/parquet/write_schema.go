package parquet

import (
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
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
	width    int          // of a stored value, unless it is a byte array
	plain    plainEncoder // nil for booleans

	calendar     calendar
	noDictionary bool
	bloom        *bloomPlan // nil for none
}

// schemaElement is [format.SchemaElement], but can hold a field id of zero.
type schemaElement struct {
	Type           thrift.Null[format.Type]                `thrift:"1,optional"`
	TypeLength     thrift.Null[int32]                      `thrift:"2,optional"`
	RepetitionType thrift.Null[format.FieldRepetitionType] `thrift:"3,optional"`
	Name           string                                  `thrift:"4,required"`
	NumChildren    thrift.Null[int32]                      `thrift:"5,optional"`
	ConvertedType  thrift.Null[deprecated.ConvertedType]   `thrift:"6,optional"`
	Scale          thrift.Null[int32]                      `thrift:"7,optional"`
	Precision      thrift.Null[int32]                      `thrift:"8,optional"`
	FieldID        fieldID                                 `thrift:"9,optional"`
	LogicalType    format.LogicalType                      `thrift:"10,optional"`
}

// schemaPlanner lays a schema out as Spark does.
type schemaPlanner struct {
	*writer
	format                 *Format
	timestamps             string
	datetimes, int96s      calendar
	legacyLayout, fieldIDs bool
	column                 types.Field
}

func newSchemaPlanner(w *writer, f *Format) *schemaPlanner {
	p := &schemaPlanner{
		writer: w, format: f,
		timestamps:   strings.ToUpper(f.options.Get(settingPrefix+"outputTimestampType", "INT96")),
		datetimes:    f.calendar(settingPrefix + "datetimeRebaseModeInWrite"),
		int96s:       f.calendar(settingPrefix + "int96RebaseModeInWrite"),
		legacyLayout: f.options.Flag(settingPrefix+"writeLegacyFormat", false),
		fieldIDs:     f.options.Flag(settingPrefix+"fieldId.write.enabled", true),
	}
	if p.datetimes.Mode == rebase.Legacy {
		w.keyValues = append(w.keyValues, format.KeyValue{Key: rebase.LegacyKey})
	}
	if p.int96s.Mode == rebase.Legacy {
		w.keyValues = append(w.keyValues, format.KeyValue{Key: legacyInt96Key})
	}
	if p.datetimes.Mode == rebase.Legacy || p.int96s.Mode == rebase.Legacy {
		w.keyValues = append(w.keyValues, format.KeyValue{Key: rebase.ZoneKey, Value: f.settings.TimeZone.String()})
	}
	return p
}

const noConverted deprecated.ConvertedType = -1

func annotate(e *schemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	if converted != noConverted {
		e.ConvertedType = thrift.New(converted)
	}
}

func (p *schemaPlanner) plan(schema types.Schema) {
	p.group(schemaElement{Name: "spark_schema"}, len(schema))
	for _, p.column = range schema {
		p.columns = append(p.columns, p.field(p.column, nil, level{}))
	}
}

func (p *schemaPlanner) group(e schemaElement, children int) {
	if children == 0 {
		stop(codec.ErrEmptyStruct.New("format", "Parquet"))
	}
	e.NumChildren = thrift.New(int32(children))
	p.elements = append(p.elements, e)
}

func (p *schemaPlanner) field(f types.Field, path []string, at level) *shredding {
	s := &shredding{t: f.Type, optional: f.Nullable || f.Type.Kind == types.KindNull}
	e := schemaElement{Name: f.Name, RepetitionType: thrift.New(format.Required)}
	if p.fieldIDs {
		e.FieldID = idOf(f)
	}
	if path = append(slices.Clip(path), f.Name); s.optional {
		e.RepetitionType.V, at.def = format.Optional, at.def+1
	}
	parts := f.Type.Parts()
	repeated := func(name string) {
		p.group(e, 1)
		e = schemaElement{Name: name, RepetitionType: thrift.New(format.Repeated)}
		path, at = append(path, name), level{at.rep + 1, at.def + 1}
	}
	switch f.Type.Kind {
	case types.KindArray:
		annotate(&e, &format.ListType{}, deprecated.List)
		switch {
		case !p.legacyLayout:
			repeated("list")
		case parts[0].Nullable || parts[0].Type.Kind == types.KindNull:
			repeated("bag")
			parts = []types.Field{{Name: "array", Type: parts[0].Type, Nullable: true}}
		default: // the element itself repeats
			p.group(e, 1)
			element := len(p.elements)
			s.children = []*shredding{p.field(types.Field{Name: "array", Type: parts[0].Type}, path, level{at.rep + 1, at.def + 1})}
			p.elements[element].RepetitionType.V = format.Repeated
			return s
		}
	case types.KindMap:
		annotate(&e, &format.MapType{}, deprecated.Map)
		if repeated("key_value"); p.legacyLayout {
			annotate(&e, nil, deprecated.MapKeyValue)
		}
	case types.KindVariant:
		annotate(&e, &format.VariantType{SpecificationVersion: 1}, noConverted)
	case types.KindStruct:
	default:
		leaf := &leafPlan{t: f.Type, path: path, greatest: at}
		leaf.physical, leaf.plain = p.storage(&e, f.Type)
		if f.Type.IsNanos() {
			leaf.t = types.Long // see [joinNanos]
		}
		p.configure(leaf, int(e.TypeLength.V))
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

// configure applies the options that may name a leaf, as in "option#a.b".
func (p *schemaPlanner) configure(leaf *leafPlan, length int) {
	f, suffix := p.format, "#"+strings.Join(leaf.path, ".")
	flag := func(option string, fallback bool) bool {
		return f.options.Flag(option+suffix, f.options.Flag(option, fallback))
	}
	leaf.width, leaf.noDictionary = physicalWidth(leaf.physical, length), !flag("parquet.enable.dictionary", true)
	if kind := leaf.t.Kind; leaf.physical == format.Int96 {
		leaf.calendar = p.int96s
	} else if kind == types.KindDate || kind == types.KindTimestamp {
		leaf.calendar = p.datetimes
	}
	const bloomOption = "parquet.bloom.filter."
	distinct := int64(f.positive(bloomOption+"expected.ndv"+suffix, 0))
	if f.options.Flag(bloomOption+"enabled"+suffix, distinct > 0 || f.options.Flag(bloomOption+"enabled", false)) && leaf.plain != nil {
		const mostBytes = 128 << 20
		leaf.bloom = &bloomPlan{
			distinct:       distinct,
			falsePositives: min(f.positive(bloomOption+"fpp"+suffix, 0.01), 0.99),
			maxBytes:       int64(min(f.positive(bloomOption+"max.bytes", 1<<20), mostBytes)),
		}
	}
}

// storage annotates the leaf e for values of type t, and returns how they are stored.
func (p *schemaPlanner) storage(e *schemaElement, t *types.Type) (format.Type, plainEncoder) {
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
		return p.decimalStorage(e, t)
	case types.KindTime:
		annotate(e, &format.TimeType{Unit: micros}, noConverted)
		return format.Int64, appendThousandths
	case types.KindTimestampNTZ:
		annotate(e, &format.TimestampType{Unit: micros}, noConverted)
		return format.Int64, appendData
	case types.KindTimestampNanos, types.KindTimestampNTZNanos:
		nanos := format.TimeUnit{Value: &format.NanoSeconds{}}
		annotate(e, &format.TimestampType{IsAdjustedToUTC: t.Kind == types.KindTimestampNanos, Unit: nanos}, noConverted)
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
		stop(codec.ErrUnsupportedType.New("format", "Parquet", "columnName", types.Quote(p.column.Name), "columnType", types.QuoteType(p.column.Type)))
	}
	stop(sqlerr.NotImplemented("writing %s to Parquet", t.SQL()))
	return 0, nil
}

func (p *schemaPlanner) decimalStorage(e *schemaElement, t *types.Type) (format.Type, plainEncoder) {
	annotate(e, &format.DecimalType{Precision: int32(t.Precision), Scale: int32(t.Scale)}, deprecated.Decimal)
	e.Precision, e.Scale = thrift.New(int32(t.Precision)), thrift.New(int32(t.Scale))
	switch {
	case p.legacyLayout:
	case t.Precision <= 9:
		return format.Int32, appendNarrowDecimals[int32]
	case t.Precision <= 18:
		return format.Int64, appendNarrowDecimals[int64]
	}
	width := int(math.Ceil((float64(t.Precision)*math.Log2(10) + 1) / 8))
	e.TypeLength = thrift.New(int32(width))
	return format.FixedLenByteArray, bigEndianEncoder(width)
}
