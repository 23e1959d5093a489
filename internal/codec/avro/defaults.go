package avro

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
)

// appendDefault encodes a field's default, which is JSON, if it is of type n.
func (w *walk) appendDefault(dst []byte, n *node, tree any) (_ []byte, ok bool) {
	defer w.enter(n)()
	number, _ := tree.(json.Number)
	text, isText := tree.(string)
	switch n.kind {
	case kindNull:
		return dst, tree == nil
	case kindBoolean:
		value, ok := tree.(bool)
		return appendBool(dst, value), ok
	case kindInt, kindLong:
		x, err := number.Int64()
		return binary.AppendVarint(dst, x), err == nil && (n.kind == kindLong || x == int64(int32(x)))
	case kindFloat, kindDouble:
		x, err := strconv.ParseFloat(string(number)+text, 64) // NaN and the infinities are text
		if n.kind == kindFloat {
			return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(x))), err == nil
		}
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x)), err == nil
	case kindString:
		return appendBytes(dst, []byte(text)), isText
	case kindEnum:
		at := slices.Index(n.symbols, text)
		return binary.AppendVarint(dst, int64(at)), at >= 0
	case kindBytes, kindFixed:
		var raw []byte
		for _, r := range text {
			raw = append(raw, byte(r))
		}
		if n.kind == kindFixed {
			return append(dst, raw...), isText && len(raw) == n.size
		}
		return appendBytes(dst, raw), isText
	case kindUnion:
		for i, branch := range n.branches {
			if encoded, ok := w.appendDefault(binary.AppendVarint(dst, int64(i)), branch, tree); ok {
				return encoded, true
			}
		}
		return dst, false
	}
	return w.appendNestedDefault(dst, n, tree)
}

func (w *walk) appendNestedDefault(dst []byte, n *node, tree any) (_ []byte, ok bool) {
	add := func(n *node, tree any) {
		if ok {
			dst, ok = w.appendDefault(dst, n, tree)
		}
	}
	items, isArray := tree.([]any)
	entries, isObject := tree.(object)
	if ok = isArray && n.kind == kindArray || isObject && n.kind != kindArray; n.kind == kindRecord {
		for _, f := range n.fields {
			value, given := entries[f.name]
			if !given {
				value, ok = f.fallback, ok && f.hasDefault
			}
			add(f.node, value)
		}
		return dst, ok
	}
	for _, item := range items {
		dst = binary.AppendVarint(dst, 1)
		add(n.item, item)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		dst = appendBytes(binary.AppendVarint(dst, 1), []byte(key))
		add(n.item, entries[key])
	}
	return append(dst, 0), ok
}
