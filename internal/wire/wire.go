// Package wire turns plain data, such as a plan, into bytes for another process of the same build.
//
// Unlike encoding/gob it keeps what plans rely on: pointers that were equal stay equal, and nil
// stays apart from empty. It writes every field of a struct but those tagged `wire:"-"`, and
// refuses an unexported one, so that nothing is lost unnoticed.
package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"
)

// Marshal returns the bytes of what value points to.
func Marshal(value any) (_ []byte, err error) {
	defer recoverInto(&err)
	e := encoder{pointers: map[any]int{}, names: map[reflect.Type]int{}}
	e.value(reflect.ValueOf(value).Elem())
	return e.data, nil
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("wire: %v", cause)
	}
}

// A pointer, or the type in an interface, is written in full once, and then by its number.
const (
	isNil = iota
	isNew
	firstKnown
)

type encoder struct {
	data     []byte
	pointers map[any]int
	names    map[reflect.Type]int
}

func (e *encoder) number(n int) { e.data = binary.AppendVarint(e.data, int64(n)) }

func (e *encoder) text(s string) {
	e.number(len(s))
	e.data = append(e.data, s...)
}

// refer writes how a key is known, and reports whether it is new.
func refer[K comparable](e *encoder, known map[K]int, key K) bool {
	if i, ok := known[key]; ok {
		e.number(firstKnown + i)
		return false
	}
	known[key] = len(known)
	e.number(isNew)
	return true
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case (kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Slice || kind == reflect.Map) && v.IsNil():
		e.number(isNil)
	case kind == reflect.Interface:
		if t := v.Elem().Type(); refer(e, e.names, t) {
			e.text(t.String())
		}
		e.value(v.Elem())
	case kind == reflect.Pointer:
		if !refer(e, e.pointers, v.Interface()) {
			return
		} else if zone, ok := v.Interface().(*time.Location); ok {
			e.text(zone.String())
		} else {
			e.value(v.Elem())
		}
	case kind == reflect.Struct:
		e.fields(v)
	case kind == reflect.Map:
		e.number(v.Len() + 1)
		for key, value := range v.Seq2() {
			e.value(key)
			e.value(value)
		}
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		e.number(v.Len() + 1)
		e.data = append(e.data, v.Bytes()...)
	case kind == reflect.Slice || kind == reflect.Array:
		e.number(v.Len() + 1)
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	default:
		e.scalar(v)
	}
}

func (e *encoder) fields(v reflect.Value) {
	if moment, ok := v.Interface().(time.Time); ok {
		e.number(int(moment.Unix()))
		e.number(moment.Nanosecond())
		return
	}
	for i := range v.NumField() {
		if field := v.Type().Field(i); isSkipped(field) {
			continue
		} else if !field.IsExported() {
			panic(fmt.Sprintf("%s.%s is not exported", v.Type(), field.Name))
		}
		e.value(v.Field(i))
	}
}

func isSkipped(field reflect.StructField) bool { return field.Tag == `wire:"-"` }

func (e *encoder) scalar(v reflect.Value) {
	switch {
	case v.CanInt():
		e.number(int(v.Int()))
	case v.CanUint():
		e.number(int(v.Uint()))
	case v.CanFloat():
		e.number(int(math.Float64bits(v.Float())))
	case v.Kind() == reflect.String:
		e.text(v.String())
	case v.Bool():
		e.number(1)
	default:
		e.number(0)
	}
}
