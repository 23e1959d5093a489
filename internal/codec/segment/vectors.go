package segment

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errReadType = sqlerr.Define("PINOT_COLUMN_TYPE_MISMATCH", "42K09", sqlerr.Runtime,
		"Cannot read Pinot's <pinotType> column <columnName> as <columnType>. Give it the type <expected> in the read's schema.")
	errRounded = sqlerr.Define("PINOT_DECIMAL_DOES_NOT_FIT", "22003", sqlerr.Arithmetic,
		"The value <value> of the column <columnName> does not fit <columnType>. Give the read a schema in which it is another decimal, or a string.")
)

// readTypes returns the types as which a value can be read, with the usual one first.
func readTypes(t pinot.DataType) []*types.Type {
	switch t {
	case pinot.Int:
		return []*types.Type{types.Int, types.Long, types.Date}
	case pinot.Long:
		return []*types.Type{types.Long}
	case pinot.Float:
		return []*types.Type{types.Float, types.Double}
	case pinot.Double:
		return []*types.Type{types.Double}
	case pinot.Boolean:
		return []*types.Type{types.Boolean}
	case pinot.Timestamp:
		return []*types.Type{types.Long, types.Timestamp, types.TimestampNTZ}
	case pinot.BigDecimal:
		return []*types.Type{types.Decimal(types.MaxPrecision, 18), types.String}
	case pinot.String, pinot.JSON:
		return []*types.Type{types.String}
	case pinot.Bytes:
		return []*types.Type{types.Array(types.Byte, true), types.Binary}
	}
	return nil
}

func (c *ColumnMetadata) field() (types.Field, error) {
	all := readTypes(c.Type)
	if all == nil {
		return types.Field{}, sqlerr.NotImplemented("Pinot's type %s, of the column %s. Give a schema without it", c.Type, types.Quote(c.Name))
	} else if c.MultiValue {
		all[0] = types.Array(all[0], true)
	}
	return types.Field{Name: c.Name, Type: all[0], Nullable: true}, nil
}

// valueType returns the type of one value when the column is read as t.
func (c *ColumnMetadata) valueType(t *types.Type) (*types.Type, error) {
	usual, err := c.field()
	if err != nil {
		return nil, err
	}
	one := t
	if c.MultiValue {
		one = t.Elem
	}
	if c.MultiValue && t.Kind != types.KindArray || one.Kind == types.KindArray && !isByteList(one) ||
		!slices.ContainsFunc(readTypes(c.Type), func(t *types.Type) bool { return t.Kind == one.Kind }) {
		return nil, errReadType.New("pinotType", string(c.Type), "columnName", types.Quote(c.Name), "columnType", t.SQL(), "expected", usual.Type.SQL())
	}
	return one, nil
}

func fill[T any](v *vector.Vector, values storedValues, decode func([]byte) T) {
	dst := vector.Values[T](v)
	for i := range values.count {
		dst[i] = decode(values.at(i))
	}
}

// toVector returns the values, and then a null.
func (c *ColumnMetadata) toVector(values storedValues, t *types.Type) *vector.Vector {
	v := vector.New(t, values.count+1)
	switch {
	case t.Kind == types.KindBoolean:
		fill(v, values, func(b []byte) bool { return be.Uint32(b) == 1 })
	case c.Type == pinot.Int && t.Kind == types.KindLong:
		fill(v, values, func(b []byte) int64 { return int64(intAt(b, 0)) })
	case c.Type == pinot.Float && t.Kind == types.KindDouble:
		fill(v, values, func(b []byte) float64 { return float64(math.Float32frombits(be.Uint32(b))) })
	case c.Type == pinot.Timestamp && t.Kind != types.KindLong:
		fill(v, values, func(b []byte) int64 {
			micros, ok := datetime.MulAdd(int64(be.Uint64(b)), 1000, 0)
			if !ok {
				codec.Fail("the column %s has a time that only a bigint can hold", types.Quote(c.Name))
			}
			return micros
		})
	case sizeOf(c.Type) == 4:
		fill(v, values, be.Uint32)
	case sizeOf(c.Type) == 8:
		fill(v, values, be.Uint64)
	case t.Kind == types.KindArray:
		var all []byte
		for i := range values.count {
			all = append(all, values.at(i)...)
			v.Offsets[i+1] = int32(len(all))
		}
		v.Offsets[values.count+1] = int32(len(all))
		v.Children[0].Reset(t.Elem, len(all))
		copy(v.Children[0].Data, all)
	case c.Type == pinot.BigDecimal:
		c.fillDecimals(v, values)
	default:
		for i := range values.count {
			v.SetBytes(i, values.at(i))
		}
	}
	v.SetNull(values.count)
	return v
}

func (c *ColumnMetadata) fillDecimals(v *vector.Vector, values storedValues) {
	var text []byte
	for i := range values.count {
		if text = appendPlain(text[:0], values.at(i)); v.Type.Kind == types.KindString {
			v.SetBytes(i, text)
			continue
		}
		_, fraction, _ := bytes.Cut(text, []byte("."))
		x, _, fits := decimal.ParseScaled(string(text), v.Type.Scale)
		if !fits || !decimal.Fits(x, v.Type.Precision) || len(bytes.TrimRight(fraction, "0")) > v.Type.Scale {
			codec.Stop(errRounded.New("value", fmt.Sprintf("%.80s", text), "columnName", types.Quote(c.Name), "columnType", v.Type.SQL()))
		}
		v.SetDecimal(i, x)
	}
}

// columnReader gives windows of one column.
type columnReader struct {
	storedColumn
	t          *types.Type
	dictionary *vector.Vector
	raw        bool
	nulls      vector.Bitmap // set for a null; nil if there is none

	codes        []uint32
	whole, coded vector.Vector
}

func newColumnReader(c *ColumnMetadata, rows int, indexes map[string][]byte, t *types.Type) *columnReader {
	one, err := c.valueType(t)
	if err != nil {
		codec.Stop(err)
	}
	r := &columnReader{storedColumn: decodeColumn(c, rows, indexes), t: t, raw: c.Raw}
	r.dictionary = c.toVector(r.values, one)
	r.dictionary.ID, r.values = vector.NewID(), storedValues{}
	if data, ok := indexes[nullIndex]; ok {
		nulls := roaring.New()
		if _, err := nulls.FromBuffer(data); err != nil {
			codec.Stop(err)
		}
		r.nulls = make(vector.Bitmap, vector.Words(rows))
		for row := range roaring.Values(nulls) {
			r.nulls.Set(int(row))
		}
	} else {
		r.dictionary.Valid = nil
	}
	return r
}

// window returns n rows, borrowed.
func (r *columnReader) window(first, n int) *vector.Vector {
	from, to, null := first, first+n, uint32(r.dictionary.Len-1)
	if r.starts != nil {
		from, to = int(r.starts[from]), int(r.starts[to])
	}
	r.codes = hot.Sized(r.codes, to-from)
	if r.positions(r.codes, from); len(r.codes) > 0 && slices.Max(r.codes) >= null {
		codec.Fail("a row names a value that its column lacks")
	}
	if r.starts == nil {
		for i := 0; r.nulls != nil && i < n; i++ {
			if r.nulls.Get(first + i) {
				r.codes[i] = null
			}
		}
		if r.coded.SetDict(r.dictionary, r.codes); r.raw {
			return r.whole.Flatten(&r.coded)
		}
		return &r.coded
	}
	r.whole.Reset(r.t, n)
	r.whole.Children[0].Gather(r.dictionary, r.codes)
	for i := range n {
		if r.whole.Offsets[i+1] = r.starts[first+i+1] - int32(from); r.nulls != nil && r.nulls.Get(first+i) {
			r.whole.SetNull(i)
		}
	}
	return &r.whole
}
