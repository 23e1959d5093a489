// Package vector holds the columns that operators exchange.
//
// A vector is flat, constant or dictionary-coded, and holds no Go pointer per
// value. Validity bitmaps, numbers, string views and list offsets have Arrow's
// layout. Values under a null are arbitrary, except that a string view or a
// list's offsets are always safe to follow; a kernel that can fail must skip them.
//
// Batches are dense: every row of one is live. Selections exist only inside a
// scan and the evaluator, so a kernel never meets a row that was filtered out.
//
// A vector is borrowed. It is read-only once its producer returns it, and valid
// until the producer's next call, which reuses its memory. [Vector.Gather] and
// [Vector.Slice] borrow in turn from their source; whatever keeps rows copies
// them with [Vector.Append].
//
// A producer may point any exported field at memory that it does not own:
// [Vector.Reset] only ever reuses what the vector allocated itself.
package vector

import (
	"sync/atomic"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// Shape is the way a vector maps rows to stored values.
type Shape uint8

// The shapes.
const (
	Flat  Shape = iota // one stored value a row
	Const              // one stored value, at 0, for all Len rows
	Dict               // row i is row Codes[i] of Dict, null or not
)

// Vector is a column of values. The zero Vector is ready for [Vector.Reset].
type Vector struct {
	Type  *types.Type
	Len   int
	Shape Shape

	Valid Bitmap // nil when no stored value is null; always nil for Dict
	Data  []byte // fixed-width values or string views; see [Values]
	Wide  bool   // decimals are Int128 rather than int64, whatever their precision

	Buffers  [][]byte  // the text of views that are not inline
	Offsets  []int32   // lists: value i is Offsets[i] to Offsets[i+1] of each child
	Children []*Vector // one for each of Type.Parts; always flat

	Codes []uint32
	Dict  *Vector // flat; entries may repeat, be null or be unused

	// ID, when not zero, is the identity of a dictionary: vectors with one ID
	// hold the same values, so that work on them can be kept between batches.
	ID uint64

	own storage
}

// storage is the memory that a vector allocated, and reuses.
type storage struct {
	data     []byte
	valid    Bitmap
	offsets  []int32
	codes    []uint32
	children []*Vector
	buffers  [][]byte
	text     textHeap
	rows     []uint32 // scratch for gathering a list's elements
	staging  *Vector  // scratch for changing a vector's shape
	metering
}

var lastID atomic.Uint64

// NewID returns an identity that no other dictionary has.
func NewID() uint64 { return lastID.Add(1) }

// New returns a flat vector of n rows, as [Vector.Reset] leaves one.
func New(t *types.Type, n int) *Vector {
	v := new(Vector)
	v.Reset(t, n)
	return v
}

// Reset makes v a flat vector of n rows, none null, for the caller to fill.
// Numbers are arbitrary, decimals narrow, and strings and lists empty.
func (v *Vector) Reset(t *types.Type, n int) {
	v.reset(t, n, false)
	if t.Layout() == types.LayoutBytes {
		clear(v.Data)
	}
}

// ResetWide is [Vector.Reset] for 128-bit decimals.
func (v *Vector) ResetWide(t *types.Type, n int) { v.reset(t, n, true) }

// ResetViews is [Vector.Reset] for a caller that will write every string view.
func (v *Vector) ResetViews(t *types.Type, n int) { v.reset(t, n, false) }

func (v *Vector) reset(t *types.Type, n int, wide bool) {
	v.empty(t, n, Flat)
	v.Wide = wide
	switch t.Layout() {
	case types.LayoutList:
		v.own.offsets = resize(v.own.offsets, n+1)
		v.Offsets = v.own.offsets
		clear(v.Offsets)
		v.resetChildren(0)
	case types.LayoutStruct:
		v.resetChildren(n)
	default:
		v.own.data = v.resizedData(n * v.Width())
		v.Data = v.own.data
		if t.Kind == types.KindNull {
			v.SetAllNull()
		}
	}
}

func (v *Vector) empty(t *types.Type, n int, shape Shape) {
	v.Type, v.Len, v.Shape, v.Wide, v.ID = t, n, shape, false, 0
	v.Valid, v.Data, v.Offsets, v.Children, v.Codes, v.Dict = nil, nil, nil, nil, nil, nil
	v.Buffers = nil
	v.own.buffers = v.own.buffers[:0]
	v.own.text.reset()
}

func (v *Vector) resetChildren(n int) {
	for i, part := range v.takeChildren() {
		v.Children[i].Reset(part.Type, n)
	}
}

// takeChildren gives v a child of its own for each part of its type, to be reset.
func (v *Vector) takeChildren() []types.Field {
	parts := v.Type.Parts()
	for len(v.own.children) < len(parts) {
		v.own.children = append(v.own.children, v.newPart())
	}
	v.Children = append([]*Vector(nil), v.own.children[:len(parts)]...)
	return parts
}

// ResetDict makes v n codes into dict, and returns them for the caller to fill.
func (v *Vector) ResetDict(dict *Vector, n int) []uint32 {
	v.own.codes = resize(v.own.codes, n)
	v.SetDict(dict, v.own.codes)
	return v.Codes
}

// SetDict makes v the given codes into dict, borrowing both.
func (v *Vector) SetDict(dict *Vector, codes []uint32) {
	v.empty(dict.Type, len(codes), Dict)
	v.Codes, v.Dict = codes, dict
}

// Alias makes v borrow all of src.
func (v *Vector) Alias(src *Vector) {
	v.Type, v.Len, v.Shape, v.Wide, v.ID = src.Type, src.Len, src.Shape, src.Wide, src.ID
	v.Valid, v.Data, v.Buffers = src.Valid, src.Data, src.Buffers
	v.Offsets, v.Children, v.Codes, v.Dict = src.Offsets, src.Children, src.Codes, src.Dict
}

// Repeat turns a constant, or a flat vector of one row, into a constant of n rows.
func (v *Vector) Repeat(n int) { v.Shape, v.Len = Const, n }

var widths = [...]int{
	types.LayoutBool: 1, types.LayoutInt8: 1, types.LayoutInt16: 2, types.LayoutInt32: 4,
	types.LayoutInt64: 8, types.LayoutFloat32: 4, types.LayoutFloat64: 8, types.LayoutDecimal: 8,
	types.LayoutCalendar: 16, types.LayoutBytes: 16, types.LayoutList: 0, types.LayoutStruct: 0,
}

// Width returns the bytes that one value takes in Data.
func (v *Vector) Width() int {
	if v.Wide {
		return 16
	}
	return widths[v.Type.Layout()]
}

// Values returns the stored values of a flat or constant vector. T must be the
// type that its layout names, or another of the same size.
func Values[T any](v *Vector) []T {
	if len(v.Data) == 0 {
		return nil // what memory it has may be too small to point a *T at
	}
	var zero T
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(v.Data))), len(v.Data)/int(unsafe.Sizeof(zero)))
}

// AsBytes returns the memory of values, for use as a vector's Data.
func AsBytes[T any](values []T) []byte {
	var zero T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(zero)))
}

// Locate returns the vector and position that store row i, whatever v's shape.
func (v *Vector) Locate(i int) (*Vector, int) {
	switch v.Shape {
	case Const:
		return v, 0
	case Dict:
		return v.Dict, int(v.Codes[i])
	}
	return v, i
}

// IsNull reports whether row i is null, whatever v's shape.
func (v *Vector) IsNull(i int) bool {
	v, i = v.Locate(i)
	return v.Valid != nil && !v.Valid.Get(i)
}

// MayHaveNulls is false when no row is null.
func (v *Vector) MayHaveNulls() bool {
	return v.Valid != nil || v.Shape == Dict && v.Dict.Valid != nil
}

// Decimal returns stored value i of a decimal vector, whatever its width.
func (v *Vector) Decimal(i int) types.Int128 {
	if v.Wide {
		return Values[types.Int128](v)[i]
	}
	return types.Widen(Values[int64](v)[i])
}

// SetDecimal stores value i, and widens the vector if x needs it.
func (v *Vector) SetDecimal(i int, x types.Int128) {
	if narrow, fits := x.Narrow(); fits && !v.Wide {
		Values[int64](v)[i] = narrow
		return
	}
	v.Widen()
	Values[types.Int128](v)[i] = x
}

// Widen converts the decimals that v owns to 128 bits, in place.
func (v *Vector) Widen() {
	if v.Wide {
		return
	}
	n := len(v.Data) / 8
	v.growData(16 * n)
	v.Wide = true
	narrow, wide := Values[int64](v), Values[types.Int128](v)
	for i := n - 1; i >= 0; i-- {
		wide[i] = types.Widen(narrow[i])
	}
}

// Size returns the bytes that v allocated.
func (v *Vector) Size() int64 {
	own := &v.own
	size := int64(cap(own.data)+8*cap(own.valid)+4*(cap(own.offsets)+cap(own.codes))) + own.text.size
	for _, child := range own.children {
		size += child.Size()
	}
	return size
}

func (v *Vector) staging() *Vector {
	if v.own.staging == nil {
		v.own.staging = v.newPart()
	}
	return v.own.staging
}

// resize returns a slice of n arbitrary elements, in s's memory if it is enough.
func resize[T any](s []T, n int) []T {
	if n <= cap(s) {
		return s[:n]
	}
	return make([]T, n, max(n, 2*cap(s)))
}

// resizedData is [resize] for v's own data.
func (v *Vector) resizedData(n int) []byte {
	if n <= cap(v.own.data) {
		return v.own.data[:n]
	}
	return v.largerData(n)
}

func (v *Vector) largerData(n int) []byte {
	size := max(n, 2*cap(v.own.data))
	v.charge(size - cap(v.own.data))
	// Allocated as words, because a small byte slice need not be aligned.
	return AsBytes(make([]uint64, (size+7)/8))[:n]
}

// growData extends Data to n bytes, keeping its content.
func (v *Vector) growData(n int) {
	data := v.resizedData(n)
	if unsafe.SliceData(data) != unsafe.SliceData(v.Data) {
		copy(data, v.Data)
	}
	v.own.data, v.Data = data, data
}
