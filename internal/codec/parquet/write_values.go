package parquet

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// plainEncoder appends a flat vector with no nulls in the PLAIN encoding.
type plainEncoder func(dst []byte, v *vector.Vector) []byte

func stored[T any](v *vector.Vector) []T { return vector.Values[T](v)[:v.Len] }

func appendData(dst []byte, v *vector.Vector) []byte { return append(dst, v.Data[:v.Len*v.Width()]...) }

func appendInt32s[T int8 | int16](dst []byte, v *vector.Vector) []byte {
	for _, x := range stored[T](v) {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(x))
	}
	return dst
}

func appendThousandths(dst []byte, v *vector.Vector) []byte {
	for _, x := range stored[int64](v) {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(datetime.FloorDiv(x, 1000)))
	}
	return dst
}

func appendInt96s(dst []byte, v *vector.Vector) []byte {
	for _, x := range stored[int64](v) {
		days, micros := datetime.Split(x)
		dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(dst, uint64(micros*1000)), uint32(days+julianDayOfEpoch))
	}
	return dst
}

func appendNarrowDecimals[T int32 | int64](dst []byte, v *vector.Vector) []byte {
	dst, added := extended(dst, int(unsafe.Sizeof(T(0)))*v.Len)
	to, from, stride := as[T](added), vector.Values[int64](v), v.Width()/8
	for i := range to {
		to[i] = T(from[i*stride])
	}
	return dst
}

func bigEndianEncoder(width int) plainEncoder {
	return func(dst []byte, v *vector.Vector) []byte {
		var whole [16]byte
		for i := range v.Len {
			x := v.Decimal(i)
			binary.BigEndian.PutUint64(whole[:], uint64(x.Hi))
			binary.BigEndian.PutUint64(whole[8:], x.Lo)
			dst = append(dst, whole[16-width:]...)
		}
		return dst
	}
}

func appendByteArrays(dst []byte, v *vector.Vector) []byte {
	views, size := stored[vector.View](v), 0
	for i := range views {
		size += 4 + int(views[i].Len)
	}
	dst, out := extended(dst, size+viewBytes)
	for i := range views { // a view starts as its value does in a page
		view := &views[i]
		if *(*[viewBytes]byte)(out) = *(*[viewBytes]byte)(unsafe.Pointer(view)); view.Len > vector.InlineBytes {
			copy(out[4:], view.Bytes(v.Buffers))
		}
		out = out[4+view.Len:]
	}
	return dst[:len(dst)-viewBytes]
}

// extremes returns the least and greatest of a flat vector with some values and
// no nulls. Both are NaN if any is.
func extremes(v *vector.Vector, t *types.Type) (least, greatest types.Value) {
	switch layout := t.Layout(); {
	case layout == types.LayoutBool:
		return !slices.Contains(stored[bool](v), false), slices.Contains(stored[bool](v), true)
	case layout == types.LayoutInt8:
		return numberExtremes[int8](v)
	case layout == types.LayoutInt16:
		return numberExtremes[int16](v)
	case layout == types.LayoutInt32:
		return numberExtremes[int32](v)
	case layout == types.LayoutInt64:
		return numberExtremes[int64](v)
	case layout == types.LayoutFloat32:
		return floatExtremes[float32](v)
	case layout == types.LayoutFloat64:
		return floatExtremes[float64](v)
	case layout == types.LayoutBytes:
		return textExtremes(v)
	case v.Wide:
		all := stored[types.Int128](v)
		return slices.MinFunc(all, types.Int128.Compare), slices.MaxFunc(all, types.Int128.Compare)
	}
	low, high := numberExtremes[int64](v)
	return types.Widen(low), types.Widen(high)
}

func numberExtremes[T cmp.Ordered](v *vector.Vector) (least, greatest T) {
	all := stored[T](v)
	least, greatest = all[0], all[0]
	for _, x := range all {
		least, greatest = min(least, x), max(greatest, x)
	}
	return least, greatest
}

// floatExtremes compares, because min and max of floats are slow.
func floatExtremes[T float32 | float64](v *vector.Vector) (least, greatest T) {
	all := stored[T](v)
	least, greatest = all[0], all[0]
	for _, x := range all {
		switch {
		case x >= least && x <= greatest:
		case x < least:
			least = x
		case x > greatest:
			greatest = x
		default:
			return x, x
		}
	}
	return least, greatest
}

func textExtremes(v *vector.Vector) (least, greatest string) {
	views := stored[vector.View](v)
	low, high := views[0].Bytes(v.Buffers), views[0].Bytes(v.Buffers)
	lowHead, highHead := head(&views[0], v.Buffers), head(&views[0], v.Buffers)
	for i := range views {
		view := &views[i]
		if prefix := bits.ReverseBytes32(view.Prefix); prefix > uint32(lowHead>>32) && prefix < uint32(highHead>>32) {
			continue
		}
		first := head(view, v.Buffers)
		if first <= lowHead && bytes.Compare(view.Bytes(v.Buffers), low) < 0 {
			low, lowHead = view.Bytes(v.Buffers), first
		}
		if first >= highHead && bytes.Compare(view.Bytes(v.Buffers), high) > 0 {
			high, highHead = view.Bytes(v.Buffers), first
		}
	}
	return string(low), string(high)
}

// head returns a value's first eight bytes, as a number with their order.
func head(view *vector.View, buffers [][]byte) uint64 {
	if view.Len > vector.InlineBytes {
		return binary.BigEndian.Uint64(buffers[view.Buffer][view.Offset:])
	}
	return bits.ReverseBytes64(uint64(view.Prefix) | uint64(view.Buffer)<<32)
}

// appendRuns is the inverse of [runDecoder]. Only a long run is stored as one:
// short ones save little, and slow every reader.
func appendRuns(dst []byte, values []uint32, width int) []byte {
	minRun := max(8, 64/max(width, 1)) &^ 7
	packedFrom := 0
	for at := 0; at < len(values); {
		end := min(at+minRun, len(values))
		if values[at] != values[end-1] || !bytes.Equal(vector.AsBytes(values[at:end-1]), vector.AsBytes(values[at+1:end])) {
			at += minRun
			continue
		}
		for end < len(values) && values[end] == values[at] {
			end++
		}
		dst = appendRepeatedRun(appendPackedRun(dst, values[packedFrom:at], width), values[at], end-at, width)
		at, packedFrom = end, end
	}
	return appendPackedRun(dst, values[packedFrom:], width)
}

func appendRepeatedRun(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

func appendPackedRun(dst []byte, values []uint32, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	return appendPacked(binary.AppendUvarint(dst, uint64(len(values)+7)/8<<1|1), values, width)
}

// appendPacked packs values into whole groups of eight.
func appendPacked(dst []byte, values []uint32, width int) []byte {
	size := (len(values) + 7) / 8 * width
	dst, out := extended(dst, size+16)
	for w := uint(width) & 63; width <= 16 && len(values) >= 8; values, out = values[8:], out[width:] {
		v := (*[8]uint32)(values)
		low := uint64(v[0]) | uint64(v[1])<<w | (uint64(v[2])|uint64(v[3])<<w)<<(2*w&63)
		high := uint64(v[4]) | uint64(v[5])<<w | (uint64(v[6])|uint64(v[7])<<w)<<(2*w&63)
		binary.LittleEndian.PutUint64(out, low|high<<(4*w))
		binary.LittleEndian.PutUint64(out[8:], high>>(64-4*w))
	}
	clear(out)
	var word uint64
	at, filled := 0, 0
	for _, value := range values {
		word |= uint64(value) << (filled & 63)
		binary.LittleEndian.PutUint64(out[at:], word)
		filled += width
		at, word, filled = at+filled>>3, word>>(filled&56), filled&7
	}
	return dst[:len(dst)-16]
}
