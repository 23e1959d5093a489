package segment

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// value is one value as a column stores it. A decimal has its bytes, and the nearest double.
type value struct {
	whole int64
	real  float64
	bytes []byte
}

// appendText spells a value as Pinot's metadata and partition functions do.
func (x *value) appendText(dst []byte, t pinot.DataType) []byte {
	switch {
	case isWhole(t):
		return strconv.AppendInt(dst, x.whole, 10)
	case isFloating(t):
		return cast.AppendFloat(dst, x.real, 8*sizeOf(t))
	case t == pinot.Bytes:
		return hex.AppendEncode(dst, x.bytes)
	case t == pinot.BigDecimal:
		return appendPlain(dst, x.bytes)
	}
	return append(dst, x.bytes...)
}

// valueList holds values of one type.
type valueList struct {
	dataType pinot.DataType
	count    int
	wholes   []int64
	reals    []float64
	bytes    *vector.Vector
}

func newValueList(t pinot.DataType, room int) *valueList {
	l := &valueList{dataType: t}
	if isWhole(t) {
		l.wholes = make([]int64, room)
	} else if isFloating(t) || t == pinot.BigDecimal {
		l.reals = make([]float64, room)
	}
	if sizeOf(t) == 0 {
		l.bytes = vector.New(types.Binary, room)
	}
	return l
}

// add returns the value's position.
func (l *valueList) add(x *value) uint32 {
	if l.wholes != nil {
		l.wholes[l.count] = x.whole
	}
	if l.reals != nil {
		l.reals[l.count] = x.real
	}
	if l.bytes != nil {
		l.bytes.SetBytes(l.count, x.bytes)
	}
	l.count++
	return uint32(l.count - 1)
}

func (l *valueList) at(i int) (x value) {
	switch {
	case l.wholes != nil:
		x.whole = l.wholes[i]
	case l.bytes != nil:
		x.bytes = l.bytes.Bytes(i)
	default:
		x.real = l.reals[i]
	}
	return x
}

func (l *valueList) text(i int) string {
	x := l.at(i)
	return string(x.appendText(nil, l.dataType))
}

// appendStored appends the bytes of the given values, as every index holds them.
func (l *valueList) appendStored(dst []byte, positions []uint32) []byte {
	switch l.dataType {
	case pinot.Int, pinot.Boolean:
		for _, i := range positions {
			dst = be.AppendUint32(dst, uint32(l.wholes[i]))
		}
	case pinot.Long, pinot.Timestamp:
		for _, i := range positions {
			dst = be.AppendUint64(dst, uint64(l.wholes[i]))
		}
	case pinot.Float:
		for _, i := range positions {
			dst = be.AppendUint32(dst, math.Float32bits(float32(l.reals[i])))
		}
	case pinot.Double:
		for _, i := range positions {
			dst = be.AppendUint64(dst, math.Float64bits(l.reals[i]))
		}
	default:
		for _, i := range positions {
			dst = append(dst, l.bytes.Bytes(int(i))...)
		}
	}
	return dst
}

// sort returns the positions of the distinct values in Pinot's order, and each value's place among them.
func (l *valueList) sort() (distinct, ranks []uint32) {
	order, _ := key.Sort(context.Background(), []key.Order{{Values: l.sortKeys()}}, l.count)
	if l.dataType == pinot.BigDecimal {
		l.breakTies(order)
	}
	distinct, ranks = order[:0], make([]uint32, l.count)
	for _, i := range order {
		if len(distinct) == 0 || !l.equal(distinct[len(distinct)-1], i) {
			distinct = append(distinct, i)
		}
		ranks[i] = uint32(len(distinct) - 1)
	}
	return distinct, ranks
}

func (l *valueList) equal(i, j uint32) bool {
	switch {
	case l.wholes != nil:
		return l.wholes[i] == l.wholes[j]
	case l.bytes != nil:
		return bytes.Equal(l.bytes.Bytes(int(i)), l.bytes.Bytes(int(j)))
	}
	return l.reals[i] == l.reals[j]
}

func (l *valueList) sortKeys() *vector.Vector {
	switch {
	case l.wholes != nil:
		return &vector.Vector{Type: types.Long, Len: l.count, Data: vector.AsBytes(l.wholes[:l.count])}
	case l.reals != nil:
		return &vector.Vector{Type: types.Double, Len: l.count, Data: vector.AsBytes(l.reals[:l.count])}
	}
	keys := new(vector.Vector)
	keys.Slice(l.bytes, 0, l.count)
	if l.dataType == pinot.Bytes {
		return keys
	}
	// Pinot orders text by UTF-16 units, in which U+E000 to U+FFFF follow the characters
	// of four bytes. Raising their first bytes, EE and EF, gives that order.
	var raised *vector.Vector
	for i := range l.count {
		text := keys.Bytes(i)
		if bytes.IndexByte(text, 0xEE) < 0 && bytes.IndexByte(text, 0xEF) < 0 {
			continue
		}
		if raised == nil {
			raised = vector.New(types.Binary, 0)
			raised.Append(keys)
		}
		text = bytes.Clone(text)
		for at, b := range text {
			if b&^1 == 0xEE {
				text[at] += 0x10
			}
		}
		raised.SetBytes(i, text)
	}
	return cmp.Or(raised, keys)
}

// breakTies orders the decimals that have one nearest double.
func (l *valueList) breakTies(order []uint32) {
	for len(order) > 0 {
		n := 1
		for n < len(order) && l.reals[order[n]] == l.reals[order[0]] {
			n++
		}
		slices.SortFunc(order[:n], func(i, j uint32) int { return compareDecimals(l.bytes.Bytes(int(i)), l.bytes.Bytes(int(j))) })
		order = order[n:]
	}
}
