package assemble

import (
	"bytes"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/swar"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Slack is the capacity that [AppendInput] leaves.
const Slack = 32

// AppendInput appends text as valid UTF-8, as Java's readers would have it.
func AppendInput(dst, text []byte) []byte {
	if !swar.Valid(hot.String(text)) {
		text = []byte(string(bytes.Runes(text)))
	}
	var padding [Slack]byte
	return append(append(dst, text...), padding[:]...)[:len(dst)+len(text)]
}

// AppendStored prints a row as Spark stores it, such as a date as its count of
// days. That is how Spark writes a map's key or an attribute.
func AppendStored(dst []byte, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	v, i := v.Locate(row)
	switch v.Type.Layout() {
	case types.LayoutBool:
		return strconv.AppendBool(dst, vector.Values[bool](v)[i])
	case types.LayoutInt8:
		return record.AppendInteger(dst, int64(vector.Values[int8](v)[i]))
	case types.LayoutInt16:
		return record.AppendInteger(dst, int64(vector.Values[int16](v)[i]))
	case types.LayoutInt32:
		return record.AppendInteger(dst, int64(vector.Values[int32](v)[i]))
	case types.LayoutInt64:
		return record.AppendInteger(dst, vector.Values[int64](v)[i])
	case types.LayoutFloat32:
		return cast.AppendFloat(dst, float64(vector.Values[float32](v)[i]), 32)
	case types.LayoutFloat64:
		return record.AppendDouble(dst, vector.Values[float64](v)[i])
	case types.LayoutDecimal:
		return record.AppendDecimal(dst, v.Decimal(i), v.Type.Scale)
	case types.LayoutCalendar:
		return datetime.AppendCalendar(dst, vector.Values[types.Calendar](v)[i])
	case types.LayoutBytes:
		return append(dst, v.Bytes(i)...)
	}
	start := len(dst)
	if v.Type.Layout() == types.LayoutStruct {
		for _, child := range v.Children {
			dst = AppendStored(append(dst, ','), child, i)
		}
		return Enclose(dst, start, '[')
	}
	for element := v.Offsets[i]; element < v.Offsets[i+1]; element++ {
		dst = AppendStored(append(dst, ','), v.Children[0], int(element))
	}
	return Enclose(dst, start, '[')
}

// Enclose puts [] or {} around the items from start, each of which follows a comma.
func Enclose(dst []byte, start int, opener byte) []byte {
	if len(dst) == start {
		return append(dst, opener, opener+2)
	}
	dst[start] = opener
	return append(dst, opener+2)
}
