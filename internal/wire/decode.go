package wire

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Unmarshal fills what into points to, which may borrow data. An interface in it may hold
// a [types.Value], or a value of the type of one of known.
func Unmarshal(data []byte, into any, known ...any) (err error) {
	defer recoverInto(&err)
	d := decoder{data: data, known: append([]any{
		false, int8(0), int16(0), int32(0), int64(0), float32(0), 0.0, "",
		types.Int128{}, types.Calendar{}, types.MapValue{}, []types.Value{},
	}, known...)}
	d.value(reflect.ValueOf(into).Elem())
	return nil
}

type decoder struct {
	data     []byte
	known    []any
	pointers []reflect.Value
	names    []reflect.Type
}

func (d *decoder) number() int {
	n, size := binary.Varint(d.data)
	if size <= 0 {
		panic("the data ends early")
	}
	d.data = d.data[size:]
	return int(n)
}

func (d *decoder) bytes(n int) (taken []byte) {
	taken, d.data = d.data[:n:n], d.data[n:]
	return taken
}

func (d *decoder) text() string { return string(d.bytes(d.number())) }

func (d *decoder) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		d.dynamic(v)
	case reflect.Pointer:
		d.pointer(v)
	case reflect.Struct:
		d.fields(v)
	case reflect.Map, reflect.Slice, reflect.Array:
		if n := d.number(); n != isNil {
			d.elements(v, n-1)
		}
	case reflect.String:
		v.SetString(d.text())
	case reflect.Bool:
		v.SetBool(d.number() != 0)
	case reflect.Float32, reflect.Float64:
		v.SetFloat(math.Float64frombits(uint64(d.number())))
	default:
		if v.CanInt() {
			v.SetInt(int64(d.number()))
		} else {
			v.SetUint(uint64(d.number()))
		}
	}
}

func (d *decoder) dynamic(v reflect.Value) {
	n := d.number()
	switch n {
	case isNil:
		return
	case isNew:
		name := d.text()
		i := slices.IndexFunc(d.known, func(known any) bool { return reflect.TypeOf(known).String() == name })
		if i < 0 {
			panic(name + " is not a known type")
		}
		n, d.names = firstKnown+len(d.names), append(d.names, reflect.TypeOf(d.known[i]))
	}
	held := reflect.New(d.names[n-firstKnown]).Elem()
	d.value(held)
	v.Set(held)
}

func (d *decoder) pointer(v reflect.Value) {
	n := d.number()
	if n >= firstKnown {
		v.Set(d.pointers[n-firstKnown])
	}
	if n != isNew {
		return
	}
	at, made := len(d.pointers), reflect.New(v.Type().Elem())
	d.pointers = append(d.pointers, made)
	switch value := made.Interface().(type) {
	case *time.Location:
		zone, err := datetime.LoadZone(d.text())
		if err != nil {
			panic(err)
		}
		d.pointers[at] = reflect.ValueOf(zone)
	case *types.Type:
		d.value(made.Elem())
		d.pointers[at] = reflect.ValueOf(canonical(value))
	default:
		d.value(made.Elem())
	}
	v.Set(d.pointers[at])
}

// canonical returns the package's own variable for a type that has one, since code may know it by address.
func canonical(t *types.Type) *types.Type {
	for _, own := range []*types.Type{
		types.Null, types.Boolean, types.Byte, types.Short, types.Int, types.Long, types.Float, types.Double, types.String,
		types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.CalendarInterval, types.Variant,
	} {
		if t.Kind == own.Kind && reflect.DeepEqual(t, own) {
			return own
		}
	}
	return t
}

func (d *decoder) fields(v reflect.Value) {
	if moment, ok := v.Addr().Interface().(*time.Time); ok {
		*moment = time.Unix(int64(d.number()), int64(d.number())).UTC()
		return
	}
	for i := range v.NumField() {
		if !isSkipped(v.Type().Field(i)) {
			d.value(v.Field(i))
		}
	}
}

func (d *decoder) elements(v reflect.Value, n int) {
	switch t := v.Type(); {
	case t.Kind() == reflect.Map:
		v.Set(reflect.MakeMapWithSize(t, n))
		for range n {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			d.value(key)
			d.value(value)
			v.SetMapIndex(key, value)
		}
		return
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		v.SetBytes(d.bytes(n))
		return
	case t.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(t, n, n))
	}
	for i := range n {
		d.value(v.Index(i))
	}
}
