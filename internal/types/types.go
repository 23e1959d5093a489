// Package types describes Spark's data types and single values of them.
//
// A *Type is immutable and may be shared. Compare two with [Equal], never
// with ==.
package types

// Kind is a type without its parameters.
type Kind uint8

// The kinds. The numeric ones are in order of widening.
const (
	KindNull Kind = iota
	KindBoolean
	KindByte
	KindShort
	KindInt
	KindLong
	KindDecimal
	KindFloat
	KindDouble
	KindString
	KindBinary
	KindDate
	KindTime
	KindTimestamp
	KindTimestampNTZ
	KindTimestampNanos
	KindTimestampNTZNanos
	KindYearMonthInterval
	KindDayTimeInterval
	KindCalendarInterval
	KindArray
	KindMap
	KindStruct
	KindVariant
	KindGeometry
	KindGeography
)

// IntervalField is a unit that bounds an ANSI interval type.
type IntervalField uint8

// The interval fields, from the largest.
const (
	Year IntervalField = iota
	Month
	Day
	Hour
	Minute
	Second
)

// MaxPrecision is the most digits that a decimal has.
const MaxPrecision = 38

// AnySRID marks a geospatial type whose values each carry their own system.
const AnySRID = -1

// Type is a Spark data type. Each field applies to the kinds that it names.
type Type struct {
	Kind Kind

	Precision int // decimal digits; fractional digits of TIME and nanosecond timestamps
	Scale     int // decimal

	Collation string // string: the canonical name, or "" for UTF8_BINARY
	Length    int    // string: the n of CHAR(n) and VARCHAR(n)
	Bound     LengthBound

	Start, End IntervalField // year-month and day-time intervals

	Key          *Type   // map
	Elem         *Type   // an array's element, a map's value
	ContainsNull bool    // whether Elem may be null
	Fields       []Field // struct

	SRID int // geometry and geography

	// UDT is the JSON of the user-defined type that this type stores, if any.
	UDT string
}

// LengthBound tells STRING, CHAR and VARCHAR apart.
type LengthBound uint8

// The bounds on a string's length.
const (
	Unbounded LengthBound = iota
	Char
	Varchar
)

// Field is a struct's field or a schema's column.
type Field struct {
	Name     string
	Type     *Type
	Nullable bool
	Metadata string // a JSON object, or "" for none
}

// Schema is the columns of a relation.
type Schema []Field

// The types that take no parameters, and the defaults of some that do.
var (
	Null             = &Type{Kind: KindNull}
	Boolean          = &Type{Kind: KindBoolean}
	Byte             = &Type{Kind: KindByte}
	Short            = &Type{Kind: KindShort}
	Int              = &Type{Kind: KindInt}
	Long             = &Type{Kind: KindLong}
	Float            = &Type{Kind: KindFloat}
	Double           = &Type{Kind: KindDouble}
	String           = &Type{Kind: KindString}
	Binary           = &Type{Kind: KindBinary}
	Date             = &Type{Kind: KindDate}
	Timestamp        = &Type{Kind: KindTimestamp}
	TimestampNTZ     = &Type{Kind: KindTimestampNTZ}
	CalendarInterval = &Type{Kind: KindCalendarInterval}
	Variant          = &Type{Kind: KindVariant}
	YearMonth        = Interval(Year, Month)
	DayTime          = Interval(Day, Second)
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// Time returns TIME(precision).
func Time(precision int) *Type { return &Type{Kind: KindTime, Precision: precision} }

// Interval returns INTERVAL start TO end.
func Interval(start, end IntervalField) *Type {
	if start <= Month {
		return &Type{Kind: KindYearMonthInterval, Start: start, End: end}
	}
	return &Type{Kind: KindDayTimeInterval, Start: start, End: end}
}

// Array returns ARRAY<elem>.
func Array(elem *Type, containsNull bool) *Type {
	return &Type{Kind: KindArray, Elem: elem, ContainsNull: containsNull}
}

// Map returns MAP<key, value>.
func Map(key, value *Type, valueContainsNull bool) *Type {
	return &Type{Kind: KindMap, Key: key, Elem: value, ContainsNull: valueContainsNull}
}

// Struct returns STRUCT<fields>.
func Struct(fields ...Field) *Type { return &Type{Kind: KindStruct, Fields: fields} }

// IsIntegral reports whether t is TINYINT, SMALLINT, INT or BIGINT.
func (t *Type) IsIntegral() bool { return t.Kind >= KindByte && t.Kind <= KindLong }

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t *Type) IsFloating() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether t is integral, decimal or floating.
func (t *Type) IsNumeric() bool { return t.Kind >= KindByte && t.Kind <= KindDouble }

// IsDated reports whether t is DATE, TIMESTAMP or TIMESTAMP_NTZ.
func (t *Type) IsDated() bool {
	return t.Kind == KindDate || t.Kind == KindTimestamp || t.Kind == KindTimestampNTZ
}

// IsANSIInterval reports whether t is a year-month or a day-time interval.
func (t *Type) IsANSIInterval() bool {
	return t.Kind == KindYearMonthInterval || t.Kind == KindDayTimeInterval
}

// IsInterval reports whether t is an ANSI interval or a calendar interval.
func (t *Type) IsInterval() bool { return t.IsANSIInterval() || t.Kind == KindCalendarInterval }

// IsNested reports whether t is an array, a map or a struct.
func (t *Type) IsNested() bool { return t.Kind >= KindArray && t.Kind <= KindStruct }

// Contains reports whether match holds for t or any type inside it.
func (t *Type) Contains(match func(*Type) bool) bool {
	if match(t) || t.Key != nil && t.Key.Contains(match) || t.Elem != nil && t.Elem.Contains(match) {
		return true
	}
	for _, f := range t.Fields {
		if f.Type.Contains(match) {
			return true
		}
	}
	return false
}

// Equal reports whether a and b are the same type, field metadata aside.
func Equal(a, b *Type) bool { return equal(a, b, true) }

// EqualIgnoringNulls is [Equal] without regard to nested nullability.
func EqualIgnoringNulls(a, b *Type) bool { return equal(a, b, false) }

func equal(a, b *Type, nulls bool) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil || a.Kind != b.Kind || a.Precision != b.Precision || a.Scale != b.Scale ||
		a.Collation != b.Collation || a.Length != b.Length || a.Bound != b.Bound ||
		a.Start != b.Start || a.End != b.End || a.SRID != b.SRID ||
		nulls && a.ContainsNull != b.ContainsNull || len(a.Fields) != len(b.Fields) {
		return false
	}
	for i, f := range a.Fields {
		g := b.Fields[i]
		if f.Name != g.Name || nulls && f.Nullable != g.Nullable || !equal(f.Type, g.Type, nulls) {
			return false
		}
	}
	return equal(a.Key, b.Key, nulls) && equal(a.Elem, b.Elem, nulls)
}

// AsNullable returns t with every nested element and field nullable.
func (t *Type) AsNullable() *Type {
	if !t.IsNested() {
		return t
	}
	out := *t
	if t.Key != nil {
		out.Key = t.Key.AsNullable()
	}
	if t.Elem != nil {
		out.Elem, out.ContainsNull = t.Elem.AsNullable(), true
	}
	out.Fields = Schema(t.Fields).AsNullable()
	return &out
}

// AsNullable returns s with every column nullable, at every depth.
func (s Schema) AsNullable() Schema {
	var out Schema
	for _, f := range s {
		f.Type, f.Nullable = f.Type.AsNullable(), true
		out = append(out, f)
	}
	return out
}

// WithoutLengths returns t with STRING for each CHAR and VARCHAR, as a cast takes it.
func (t *Type) WithoutLengths() *Type {
	if t == nil || !t.Contains(func(t *Type) bool { return t.Bound != Unbounded }) {
		return t
	}
	out := *t
	out.Bound, out.Length, out.Fields = Unbounded, 0, nil
	out.Key, out.Elem = t.Key.WithoutLengths(), t.Elem.WithoutLengths()
	for _, f := range t.Fields {
		f.Type = f.Type.WithoutLengths()
		out.Fields = append(out.Fields, f)
	}
	return &out
}
