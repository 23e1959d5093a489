package types

import (
	"math"
	"slices"
)

// Value is one value outside a vector: a literal, a statistic, a test's
// expectation. It is never used on a data path. Its Go type follows its Kind:
//
//	null of any type              nil
//	boolean                       bool
//	tinyint ... bigint            int8, int16, int32, int64
//	float, double                 float32, float64
//	decimal                       Int128, unscaled
//	string, binary                string
//	date                          int32, days since 1970
//	time                          int64, nanoseconds since midnight
//	timestamp, timestamp_ntz      int64, microseconds since 1970
//	year-month interval           int32, months
//	day-time interval             int64, microseconds
//	calendar interval             Calendar
//	array                         []Value
//	map                           MapValue
//	the rest                      []Value, one for each of [Type.Parts]
type Value = any

// MapValue is a map's entries, in their order.
type MapValue struct{ Keys, Values []Value }

// Calendar is a calendar interval.
type Calendar struct {
	Months, Days int32
	Micros       int64
}

// Int128 is a two's complement integer with the layout of Arrow's decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// Widen returns x as 128 bits.
func Widen(x int64) Int128 { return Int128{Lo: uint64(x), Hi: x >> 63} }

// Narrow returns x as 64 bits, and whether it fits.
func (x Int128) Narrow() (int64, bool) { return int64(x.Lo), x.Hi == int64(x.Lo)>>63 }

// Compare returns -1, 0 or 1 as x is below, equal to or above y.
func (x Int128) Compare(y Int128) int {
	switch {
	case x == y:
		return 0
	case x.Hi < y.Hi || x.Hi == y.Hi && x.Lo < y.Lo:
		return -1
	}
	return 1
}

// Layout is how a vector stores values of a type.
type Layout uint8

// The layouts.
const (
	LayoutBool     Layout = iota // bool; also the void type, whose rows are all null
	LayoutInt8                   // int8
	LayoutInt16                  // int16
	LayoutInt32                  // int32
	LayoutInt64                  // int64
	LayoutFloat32                // float32
	LayoutFloat64                // float64
	LayoutDecimal                // int64 or Int128, as each vector says
	LayoutCalendar               // Calendar
	LayoutBytes                  // 16-byte views
	LayoutList                   // offsets into one child, or into a map's two
	LayoutStruct                 // one child for each of Parts
)

var layouts = [...]Layout{
	KindNull: LayoutBool, KindBoolean: LayoutBool, KindByte: LayoutInt8, KindShort: LayoutInt16,
	KindInt: LayoutInt32, KindLong: LayoutInt64, KindDecimal: LayoutDecimal,
	KindFloat: LayoutFloat32, KindDouble: LayoutFloat64, KindString: LayoutBytes, KindBinary: LayoutBytes,
	KindDate: LayoutInt32, KindTime: LayoutInt64, KindTimestamp: LayoutInt64, KindTimestampNTZ: LayoutInt64,
	KindTimestampNanos: LayoutStruct, KindTimestampNTZNanos: LayoutStruct,
	KindYearMonthInterval: LayoutInt32, KindDayTimeInterval: LayoutInt64, KindCalendarInterval: LayoutCalendar,
	KindArray: LayoutList, KindMap: LayoutList, KindStruct: LayoutStruct, KindVariant: LayoutStruct,
	KindGeometry: LayoutStruct, KindGeography: LayoutStruct,
}

// Layout returns how vectors store t.
func (t *Type) Layout() Layout { return layouts[t.Kind] }

var (
	nanosParts   = []Field{{Name: "epochMicros", Type: Long}, {Name: "nanosWithinMicro", Type: Short}}
	variantParts = []Field{{Name: "value", Type: Binary}, {Name: "metadata", Type: Binary}}
	spatialParts = []Field{{Name: "srid", Type: Int}, {Name: "wkb", Type: Binary}}
)

// Parts returns the children of a vector of type t; none if it is a leaf.
func (t *Type) Parts() []Field {
	switch t.Kind {
	case KindArray:
		return []Field{{Name: "element", Type: t.Elem, Nullable: t.ContainsNull}}
	case KindMap:
		return []Field{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Elem, Nullable: t.ContainsNull}}
	case KindTimestampNanos, KindTimestampNTZNanos:
		return nanosParts
	case KindVariant:
		return variantParts
	case KindGeometry, KindGeography:
		return spatialParts
	}
	return t.Fields
}

// SameValue reports whether two values of one type are identical: -0.0 differs
// from 0.0, and NaN equals itself.
func SameValue(a, b Value) bool {
	switch a := a.(type) {
	case float32:
		b, ok := b.(float32)
		return ok && SameValue(float64(a), float64(b))
	case float64:
		b, ok := b.(float64)
		return ok && (math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b))
	case []Value:
		b, ok := b.([]Value)
		return ok && slices.EqualFunc(a, b, SameValue)
	case MapValue:
		b, ok := b.(MapValue)
		return ok && SameValue(a.Keys, b.Keys) && SameValue(a.Values, b.Values)
	}
	return a == b
}
