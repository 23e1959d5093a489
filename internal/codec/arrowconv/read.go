package arrowconv

import (
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// maxNullRows bounds the arrays whose length no buffer vouches for.
const maxNullRows = 1 << 24

var (
	errInvalid = sqlerr.Define("INVALID_ARROW_DATA", "22000", sqlerr.IllegalArgument,
		"The Arrow data is not valid: <reason>.")
	errMismatch = sqlerr.Define("ARROW_TYPE_MISMATCH", "42K0G", sqlerr.Analysis,
		"Invalid schema from <operation>: expected <outputTypes>, got <actualDataTypes>.")
	errNull = sqlerr.Define("NOT_NULL_ASSERT_VIOLATION", "42000", sqlerr.Runtime,
		"NULL value appeared in non-nullable field: <walkedTypePath>.")
)

func invalid(format string, args ...any) error {
	return errInvalid.New("reason", fmt.Sprintf(format, args...))
}

func mismatch(want, got string) error {
	return errMismatch.New("operation", "the Arrow data", "outputTypes", want, "actualDataTypes", got)
}

// recoverInvalid reports a buffer that is shorter than its array claims. Every
// buffer is sliced to size before it is used, so Go's bounds checks find those.
func recoverInvalid(err *error) {
	if cause := recover(); cause != nil {
		*err = invalid("%v", cause)
	}
}

// Batch checks record against schema and returns it as flat vectors, which
// share its memory where they can.
func Batch(schema types.Schema, record arrow.RecordBatch) (_ *vector.Batch, err error) {
	defer recoverInvalid(&err)
	if len(schema) != int(record.NumCols()) {
		return nil, mismatch(fmt.Sprint(len(schema), " columns"), fmt.Sprint(record.NumCols()))
	}
	b := &vector.Batch{Len: int(record.NumRows()), Columns: make([]*vector.Vector, len(schema))}
	if b.Len < 0 || b.Len > maxNullRows && len(schema) == 0 {
		return nil, invalid("a batch has %d rows", b.Len)
	}
	for i, f := range schema {
		if b.Columns[i], err = read(f.Type, record.Column(i).Data(), 0, b.Len); err != nil {
			return nil, err
		}
		if err := checkNulls(f, b.Columns[i], func(int) bool { return true }); err != nil {
			return nil, err
		}
	}
	return b, nil
}

// checkNulls fails if a row that is live is null against f's word, at any depth.
func checkNulls(f types.Field, v *vector.Vector, live func(row int) bool) error {
	if !f.Nullable && v.Valid != nil && f.Type.Kind != types.KindNull {
		for i := range v.Len {
			if v.IsNull(i) && live(i) {
				return errNull.New("walkedTypePath", types.Quote(f.Name))
			}
		}
	}
	childLive := func(row int) bool { return !v.IsNull(row) && live(row) }
	if v.Type.Layout() == types.LayoutList {
		parentLive, elements := childLive, make([]bool, v.Children[0].Len)
		for row := range v.Len {
			for i := v.Offsets[row]; i < v.Offsets[row+1] && parentLive(row); i++ {
				elements[i] = true
			}
		}
		childLive = func(row int) bool { return elements[row] }
	}
	for i, part := range v.Type.Parts() {
		if err := checkNulls(part, v.Children[i], childLive); err != nil {
			return err
		}
	}
	return nil
}

func takesNoBytes(t arrow.DataType) bool {
	if t, ok := t.(*arrow.StructType); ok {
		return !slices.ContainsFunc(t.Fields(), func(f arrow.Field) bool { return !takesNoBytes(f.Type) })
	}
	return t.ID() == arrow.NULL
}

// window is n rows of an array; at counts the array's own offset.
type window struct {
	arrow.ArrayData
	at, n int
}

// values returns the window's part of a buffer of fixed-width values, and extra more.
func values[T any](w window, buffer, extra int) []T {
	all := vector.Values[T](&vector.Vector{Data: w.bytes(buffer)})
	return all[w.at : w.at+w.n+extra]
}

func (w window) bytes(buffer int) []byte {
	if w.Buffers()[buffer] == nil {
		return nil
	}
	data := w.Buffers()[buffer].Bytes()
	return data[:len(data):len(data)]
}

func (w window) bits(buffer int) []byte { return w.bytes(buffer)[:(w.at+w.n+7)/8] }

func (w window) bit(bits []byte, i int) bool { return bits[(w.at+i)>>3]>>((w.at+i)&7)&1 != 0 }

// validity returns nil if no row is null.
func (w window) validity() vector.Bitmap {
	if w.NullN() == 0 || len(w.bytes(0)) == 0 {
		return nil
	}
	bits, valid := w.bits(0), make(vector.Bitmap, vector.Words(w.n))
	for i := range w.n {
		if w.bit(bits, i) {
			valid.Set(i)
		}
	}
	return valid
}

func read(t *types.Type, data arrow.ArrayData, from, n int) (*vector.Vector, error) {
	if from < 0 || n < 0 || from+n > data.Len() {
		return nil, invalid("%d rows are needed of an array of %d", from+n, data.Len())
	} else if takesNoBytes(data.DataType()) && n > maxNullRows {
		return nil, invalid("an array has more than %d values that take no bytes", maxNullRows)
	}
	if n == 0 || data.DataType().ID() == arrow.NULL {
		v := vector.New(t, 0)
		v.AppendNulls(n)
		return v, nil
	}
	w := window{data, data.Offset() + from, n}
	if data.DataType().ID() == arrow.DICTIONARY {
		return readDictionary(t, w)
	}
	own, err := sparkType(data.DataType())
	if err != nil {
		return nil, err
	}
	if !stores(own, t) {
		return nil, mismatch(t.SQL(), own.SQL())
	}
	v := &vector.Vector{Type: t, Len: n, Valid: w.validity()}
	switch layout := t.Layout(); {
	case t.IsNanos():
		err = readNanos(v, w, own)
	case layout == types.LayoutCalendar && data.DataType().ID() == arrow.STRUCT:
		err = readIntervalParts(v, w)
	case layout == types.LayoutList:
		err = readLists(v, w)
	case layout == types.LayoutStruct:
		err = readChildren(v, data.Children(), w.at, n)
	case layout == types.LayoutBytes:
		err = readText(v, w)
	default:
		err = readFixed(v, w)
	}
	return v, err
}

// stores reports whether the top level of own holds values of t unchanged.
func stores(own, t *types.Type) bool {
	if own.IsNanos() || t.IsNanos() {
		return t.IsNanos() && own.InMicros().Kind == t.InMicros().Kind
	}
	if own.Layout() == types.LayoutStruct && t.Layout() == types.LayoutStruct {
		return len(own.Parts()) == len(t.Parts())
	}
	return own.Kind == t.Kind && own.Scale == t.Scale
}

func readChildren(v *vector.Vector, children []arrow.ArrayData, from, n int) error {
	for i, part := range v.Type.Parts() {
		child, err := read(part.Type, children[i], from, n)
		if err != nil {
			return err
		}
		v.Children = append(v.Children, child)
	}
	return nil
}

func readLists(v *vector.Vector, w window) error {
	offsets, err := readOffsets(w)
	if err != nil {
		return err
	}
	first, elements := int(offsets[0]), int(offsets[w.n]-offsets[0])
	if elements != int(int32(elements)) {
		return errTooLarge.New()
	}
	v.Offsets = make([]int32, len(offsets))
	for i, offset := range offsets {
		v.Offsets[i] = int32(offset - offsets[0])
	}
	if entries := w.Children()[0]; v.Type.Kind == types.KindMap {
		return readChildren(v, entries.Children(), entries.Offset()+first, elements)
	}
	return readChildren(v, w.Children(), first, elements)
}

// readOffsets returns the n+1 bounds of the window's lists or strings.
func readOffsets(w window) ([]int64, error) {
	var offsets []int64
	switch t := w.DataType().(type) {
	case *arrow.FixedSizeListType:
		return evenOffsets(w, int(t.Len()), w.Children()[0].Len())
	case *arrow.FixedSizeBinaryType:
		return evenOffsets(w, t.ByteWidth, len(w.bytes(1)))
	case *arrow.LargeListType, *arrow.LargeStringType, *arrow.LargeBinaryType:
		offsets = values[int64](w, 1, 1)
	default:
		offsets = convert[int64](values[int32](w, 1, 1))
	}
	previous := int64(0)
	for _, offset := range offsets {
		if offset < previous {
			return nil, invalid("offsets do not ascend")
		}
		previous = offset
	}
	return offsets, nil
}

func evenOffsets(w window, size, available int) ([]int64, error) {
	if size < 0 || w.n > maxNullRows || (w.at+w.n)*size > available {
		return nil, invalid("an array of %s is cut short", w.DataType())
	}
	offsets := make([]int64, w.n+1)
	for i := range offsets {
		offsets[i] = int64((w.at + i) * size)
	}
	return offsets, nil
}

type integer interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64
}

func convert[To, From integer](from []From) []To {
	to := make([]To, len(from))
	for i, x := range from {
		to[i] = To(x)
	}
	return to
}

func readDictionary(t *types.Type, w window) (*vector.Vector, error) {
	size := w.Dictionary().Len()
	entries, err := read(t, w.Dictionary(), 0, size)
	if err != nil {
		return nil, err
	}
	// A null's code may be anything, so it gets an entry of its own.
	padded := vector.New(t, 0)
	padded.Append(entries)
	valid := w.validity()
	if valid != nil {
		padded.AppendNulls(1)
	}
	var codes []uint64
	switch w.DataType().(*arrow.DictionaryType).IndexType.(arrow.FixedWidthDataType).Bytes() {
	case 1:
		codes = convert[uint64](values[uint8](w, 1, 0))
	case 2:
		codes = convert[uint64](values[uint16](w, 1, 0))
	case 4:
		codes = convert[uint64](values[uint32](w, 1, 0))
	default:
		codes = values[uint64](w, 1, 0)
	}
	rows := make([]uint32, w.n)
	for i, code := range codes {
		if valid != nil && !valid.Get(i) {
			code = uint64(size)
		} else if code >= uint64(size) {
			return nil, invalid("index %d is outside a dictionary of %d", code, size)
		}
		rows[i] = uint32(code)
	}
	v := new(vector.Vector)
	v.Gather(padded, rows)
	return v, nil
}
