package spill

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// A batch is encoded as two streams. Numbers holds the counts, the nulls, and each
// column of integers or of lengths as its least value and the few bytes by which
// each value exceeds that. Text holds the bytes of strings, end to end, and of any
// other value. Only text is worth a general compressor.

// slack follows each stream, so that wide loads and stores need no slow path at its end.
const slack = 16

var order = binary.LittleEndian

type encoder struct {
	numbers, text []byte
	bytes         int64 // in memory, once decoded
	lengths       []int32
	flat          vector.Vector
}

func (e *encoder) batch(b *vector.Batch) {
	e.numbers, e.text, e.bytes = e.numbers[:0], e.text[:0], 0
	for _, column := range b.Columns {
		e.vector(e.flat.Flatten(column), b.Len)
	}
	e.bytes += 8 // so that no block is weightless
}

const (
	hasNulls = 1 << iota
	isWide
)

// vector encodes the first n rows of a flat vector.
func (e *encoder) vector(v *vector.Vector, n int) {
	var flags byte
	if v.Valid != nil {
		flags |= hasNulls
	}
	if v.Wide {
		flags |= isWide
	}
	if e.numbers = append(e.numbers, flags); v.Valid != nil {
		e.numbers = append(e.numbers, vector.AsBytes(v.Valid[:vector.Words(n)])...)
	}
	e.bytes += int64(n * v.Width())
	switch layout := v.Type.Layout(); {
	case n == 0:
	case layout == types.LayoutBytes:
		e.strings(vector.Values[vector.View](v)[:n], v.Buffers)
	case layout == types.LayoutList:
		e.numbers, e.bytes = pack(e.numbers, v.Offsets[:n+1]), e.bytes+int64(4*n)
		var elements vector.Vector
		for _, child := range v.Children {
			elements.Slice(child, int(v.Offsets[0]), int(v.Offsets[n]-v.Offsets[0]))
			e.vector(&elements, elements.Len)
		}
	case layout == types.LayoutStruct:
		for _, child := range v.Children {
			e.vector(child, n)
		}
	case packedWidth(v) == 4:
		e.numbers = pack(e.numbers, vector.Values[int32](v)[:n])
	case packedWidth(v) == 8:
		e.numbers = pack(e.numbers, vector.Values[int64](v)[:n])
	default:
		e.text = append(e.text, v.Data[:n*v.Width()]...)
	}
}

// packedWidth is the width of integers, and 0 for floating point.
func packedWidth(v *vector.Vector) int {
	if layout := v.Type.Layout(); layout == types.LayoutFloat32 || layout == types.LayoutFloat64 {
		return 0
	}
	return v.Width()
}

func pack[T int32 | int64](dst []byte, values []T) []byte {
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for _, x := range values {
		low, high = min(low, int64(x)), max(high, int64(x))
	}
	width := (bits.Len64(uint64(high-low)) + 7) / 8
	dst = append(order.AppendUint64(dst, uint64(low)), byte(width))
	if width == 0 {
		return dst
	}
	dst = slices.Grow(dst, width*len(values)+slack)
	out := unsafe.Pointer(&dst[:cap(dst)][len(dst)])
	for i, x := range values {
		order.PutUint64((*[8]byte)(unsafe.Add(out, i*width))[:], uint64(int64(x)-low))
	}
	return dst[:len(dst)+width*len(values)]
}

func (e *encoder) strings(views []vector.View, buffers [][]byte) {
	e.lengths = hot.Sized(e.lengths, len(views))
	total := 0
	for i := range views {
		e.lengths[i], total = int32(views[i].Len), total+int(views[i].Len)
	}
	e.numbers = pack(e.numbers, e.lengths)
	at := len(e.text)
	text := slices.Grow(e.text, total+slack)[:at+total+slack]
	for i := range views {
		view := &views[i]
		if view.Len <= vector.InlineBytes {
			*(*[vector.InlineBytes]byte)(text[at:]) = *(*[vector.InlineBytes]byte)(unsafe.Pointer(&view.Prefix))
		} else {
			e.bytes += int64(copy(text[at:], buffers[view.Buffer][view.Offset:][:view.Len]))
		}
		at += int(view.Len)
	}
	e.text = text[:at]
}

// decoder reads what an encoder wrote. Both streams have slack in their capacity.
type decoder struct {
	numbers, text []byte
	lengths       []int32
}

// vector makes v the next n rows, which borrow the text.
func (d *decoder) vector(v *vector.Vector, t *types.Type, n int) {
	flags := d.numbers[0]
	if d.numbers = d.numbers[1:]; flags&isWide != 0 {
		v.ResetWide(t, n)
	} else {
		v.ResetViews(t, n)
	}
	if flags&hasNulls != 0 {
		d.numbers = d.numbers[copy(vector.AsBytes(v.MutableValid()[:vector.Words(n)]), d.numbers):]
	}
	switch layout := t.Layout(); {
	case n == 0:
	case layout == types.LayoutBytes:
		d.strings(v)
	case layout == types.LayoutList:
		d.numbers = unpack(v.Offsets, d.numbers)
		first := v.Offsets[0]
		for i := range v.Offsets {
			v.Offsets[i] -= first
		}
		d.children(v, int(v.Offsets[n]))
	case layout == types.LayoutStruct:
		d.children(v, n)
	case packedWidth(v) == 4:
		d.numbers = unpack(vector.Values[int32](v), d.numbers)
	case packedWidth(v) == 8:
		d.numbers = unpack(vector.Values[int64](v), d.numbers)
	default:
		d.text = d.text[copy(v.Data, d.text):]
	}
}

func (d *decoder) children(v *vector.Vector, n int) {
	for _, child := range v.Children {
		d.vector(child, child.Type, n)
	}
}

func unpack[T int32 | int64](values []T, src []byte) (rest []byte) {
	low, width := order.Uint64(src), int(src[8])
	src = src[9:]
	in, mask := unsafe.Pointer(&src[:width*len(values)+8][0]), uint64(1)<<(8*width)-1
	for i := range values {
		values[i] = T(order.Uint64((*[8]byte)(unsafe.Add(in, i*width))[:])&mask + low)
	}
	return src[width*len(values):]
}

func (d *decoder) strings(v *vector.Vector) {
	d.lengths = hot.Sized(d.lengths, v.Len)
	d.numbers = unpack(d.lengths, d.numbers)
	text, at, long := d.text[:cap(d.text)], 0, false
	views := vector.Values[vector.View](v)
	for i, length := range d.lengths {
		n, head := uint32(length), (*[vector.InlineBytes]byte)(text[at:])
		if n > vector.InlineBytes {
			views[i], long = vector.View{Len: n, Prefix: order.Uint32(head[:]), Offset: uint32(at)}, true
		} else {
			first := order.Uint64(head[:]) & (1<<(8*n) - 1)
			last := order.Uint32(head[8:]) & (1<<(8*(max(n, 8)-8)) - 1)
			views[i] = vector.View{Len: n, Prefix: uint32(first), Buffer: uint32(first >> 32), Offset: last}
		}
		at += int(n)
	}
	if long {
		v.ShareBuffers(d.text[:at])
	}
	d.text = d.text[at:]
}
