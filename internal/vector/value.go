package vector

import "github.com/firesteel-sql/firesteel/internal/types"

// Of returns a flat vector of the given values.
func Of(t *types.Type, values ...types.Value) *Vector {
	v := New(t, 0)
	for _, value := range values {
		v.AppendValue(value)
	}
	return v
}

// NewConst returns a constant vector of n rows.
func NewConst(t *types.Type, value types.Value, n int) *Vector {
	v := Of(t, value)
	v.Repeat(n)
	return v
}

// Value returns a copy of row i. It allocates: keep it off data paths.
func (v *Vector) Value(i int) types.Value {
	if v.IsNull(i) {
		return nil
	}
	v, i = v.Locate(i)
	switch v.Type.Layout() {
	case types.LayoutBool:
		return Values[bool](v)[i]
	case types.LayoutInt8:
		return Values[int8](v)[i]
	case types.LayoutInt16:
		return Values[int16](v)[i]
	case types.LayoutInt32:
		return Values[int32](v)[i]
	case types.LayoutInt64:
		return Values[int64](v)[i]
	case types.LayoutFloat32:
		return Values[float32](v)[i]
	case types.LayoutFloat64:
		return Values[float64](v)[i]
	case types.LayoutDecimal:
		return v.Decimal(i)
	case types.LayoutCalendar:
		return Values[types.Calendar](v)[i]
	case types.LayoutBytes:
		return string(v.Bytes(i))
	case types.LayoutList:
		first := v.Children[0].values(v.Offsets[i], v.Offsets[i+1])
		if v.Type.Kind == types.KindMap {
			return types.MapValue{Keys: first, Values: v.Children[1].values(v.Offsets[i], v.Offsets[i+1])}
		}
		return first
	}
	fields := make([]types.Value, len(v.Children))
	for f, child := range v.Children {
		fields[f] = child.Value(i)
	}
	return fields
}

func (v *Vector) values(from, to int32) []types.Value {
	values := make([]types.Value, to-from)
	for i := range values {
		values[i] = v.Value(int(from) + i)
	}
	return values
}

// AppendValue adds one row, as [Vector.Append] does.
func (v *Vector) AppendValue(value types.Value) {
	if value == nil {
		v.AppendNulls(1)
		return
	}
	i := v.grow(1)
	switch v.Type.Layout() {
	case types.LayoutBool:
		Values[bool](v)[i] = value.(bool)
	case types.LayoutInt8:
		Values[int8](v)[i] = value.(int8)
	case types.LayoutInt16:
		Values[int16](v)[i] = value.(int16)
	case types.LayoutInt32:
		Values[int32](v)[i] = value.(int32)
	case types.LayoutInt64:
		Values[int64](v)[i] = value.(int64)
	case types.LayoutFloat32:
		Values[float32](v)[i] = value.(float32)
	case types.LayoutFloat64:
		Values[float64](v)[i] = value.(float64)
	case types.LayoutDecimal:
		v.SetDecimal(i, value.(types.Int128))
	case types.LayoutCalendar:
		Values[types.Calendar](v)[i] = value.(types.Calendar)
	case types.LayoutBytes:
		v.SetString(i, value.(string))
	case types.LayoutList:
		if entries, ok := value.(types.MapValue); ok {
			v.Children[0].appendValues(entries.Keys)
			v.Children[1].appendValues(entries.Values)
		} else {
			v.Children[0].appendValues(value.([]types.Value))
		}
		v.appendOffset(v.Children[0].Len)
	case types.LayoutStruct:
		for f, field := range value.([]types.Value) {
			v.Children[f].AppendValue(field)
		}
	}
}

func (v *Vector) appendValues(values []types.Value) {
	for _, value := range values {
		v.AppendValue(value)
	}
}

// Nanos returns the stored values of a vector of nanosecond timestamps: the
// microseconds since 1970, and the nanoseconds from 0 to 999 that follow each.
func (v *Vector) Nanos() (micros []int64, within []int16) {
	return Values[int64](v.Children[0]), Values[int16](v.Children[1])
}
