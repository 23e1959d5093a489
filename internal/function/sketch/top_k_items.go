package sketch

import (
	"encoding/binary"
	"math"
	"math/big"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// item is a value of a frequent-items sketch: its bits if it has a fixed width, and otherwise
// its bytes, and their hash code.
type item struct {
	bits int64
	text string
}

func textItem(text string) item {
	var code int32
	rest := text
	for ; len(rest) >= 4 && rest[0]|rest[1]|rest[2]|rest[3] < utf8.RuneSelf; rest = rest[4:] {
		code = 31*31*31*31*code + (31*31*31*int32(rest[0]) + 31*31*int32(rest[1]) + 31*int32(rest[2]) + int32(rest[3]))
	}
	for _, r := range rest {
		if r > math.MaxUint16 {
			var high rune
			high, r = utf16.EncodeRune(r)
			code = 31*code + high
		}
		code = 31*code + r
	}
	return item{int64(code), text}
}

// itemFormat hashes and stores the items of one type as Spark's sketches do.
type itemFormat struct {
	*types.Type
	tag   byte // Java's mark before a boxed number, or 0
	width int  // 0 for bytes after their length
}

func formatOf(t *types.Type) (f itemFormat, ok bool) {
	const mostIntDigits = 9
	switch kind := t.Kind; {
	case kind == types.KindBoolean:
		return itemFormat{t, 0, 1}, true
	case kind == types.KindByte:
		return itemFormat{t, 2, 1}, true
	case kind == types.KindShort:
		return itemFormat{t, 3, 2}, true
	case kind == types.KindFloat:
		return itemFormat{t, 6, 4}, true
	case kind == types.KindInt || kind == types.KindDate || kind == types.KindDecimal && t.Precision <= mostIntDigits:
		return itemFormat{t, 9, 4}, true
	case kind == types.KindString || kind == types.KindDecimal && t.Precision > decimal.MaxNarrowDigits:
		return itemFormat{t, 0, 0}, true
	default:
		return itemFormat{t, 0, 8}, t.IsNumeric() || kind == types.KindTimestamp || kind == types.KindTimestampNTZ
	}
}

// at returns a row of a flat vector. Its text is borrowed.
func (f itemFormat) at(v *vector.Vector, row int) item {
	switch {
	case f.Kind == types.KindString:
		return textItem(hot.String(v.Bytes(row)))
	case f.Kind == types.KindDecimal && f.width == 0:
		return textItem(string(decimal.ShortestBytes(v.Decimal(row))))
	case f.Kind == types.KindDecimal:
		return item{bits: int64(v.Decimal(row).Lo)}
	}
	return item{bits: signed(v.Data[row*f.width:][:f.width])}
}

// signed reads a little-endian integer of up to 8 bytes.
func signed(b []byte) int64 {
	var word [8]byte
	copy(word[8-len(b):], b)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*len(b))
}

func (f itemFormat) value(x item) types.Value {
	switch f.Layout() {
	case types.LayoutBool:
		return x.bits != 0
	case types.LayoutInt8:
		return int8(x.bits)
	case types.LayoutInt16:
		return int16(x.bits)
	case types.LayoutInt32:
		return int32(x.bits)
	case types.LayoutFloat32:
		return math.Float32frombits(uint32(x.bits))
	case types.LayoutFloat64:
		return math.Float64frombits(uint64(x.bits))
	case types.LayoutBytes:
		return x.text
	case types.LayoutDecimal:
		if x.text == "" {
			return types.Widen(x.bits)
		}
		n := new(big.Int).SetBytes([]byte(x.text))
		if int8(x.text[0]) < 0 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(x.text))))
		}
		unscaled, _ := decimal.FromBig(n)
		return unscaled
	}
	return x.bits
}

// Hash mixes Java's hashCode of the item, on which the order of a sketch's items depends.
func (f itemFormat) Hash(x item) uint64 {
	code := int32(x.bits)
	switch {
	case f.Kind == types.KindBoolean:
		code = 1237 - 6*code
	case f.width == 8:
		code ^= int32(x.bits >> 32)
	}
	h := uint64(code)
	h = (h ^ h>>33) * 0xff51afd7ed558ccd
	h = (h ^ h>>33) * 0xc4ceb9fe1a85ec53
	return h ^ h>>33
}

func (f itemFormat) SizeOf(x item) int                 { return len(f.SerializeOneToSlice(x)) }
func (f itemFormat) SerializeOneToSlice(x item) []byte { return f.SerializeManyToSlice([]item{x}) }

func (f itemFormat) SerializeManyToSlice(items []item) (out []byte) {
	for i, x := range items {
		if f.tag != 0 {
			out = append(out, f.tag)
		}
		switch {
		case f.Kind == types.KindBoolean: // eight to a byte
			out = append(out, make([]byte, i/8+1-len(out))...)
			out[i/8] |= byte(x.bits) << (i % 8)
		case f.width == 0:
			out = append(binary.LittleEndian.AppendUint32(out, uint32(len(x.text))), x.text...)
		default:
			out = binary.LittleEndian.AppendUint64(out, uint64(x.bits))[:len(out)+f.width]
		}
	}
	return out
}

func (f itemFormat) SizeOfMany(data []byte, offset, n int) (int, error) {
	items, err := f.DeserializeManyFromSlice(data, offset, n)
	return len(f.SerializeManyToSlice(items)), err
}

// DeserializeManyFromSlice panics if the data end early, as the library's own readers do.
func (f itemFormat) DeserializeManyFromSlice(data []byte, offset, n int) (items []item, err error) {
	data = data[offset:]
	for i := range n {
		if f.tag != 0 {
			if data[0] != f.tag {
				return nil, errMalformed
			}
			data = data[1:]
		}
		switch {
		case f.Kind == types.KindBoolean:
			items = append(items, item{bits: int64(data[i/8] >> (i % 8) & 1)})
		case f.width == 0:
			end := 4 + int(binary.LittleEndian.Uint32(data))
			items, data = append(items, textItem(string(data[4:end]))), data[end:]
		default:
			items, data = append(items, item{bits: signed(data[:f.width])}), data[f.width:]
		}
	}
	return items, nil
}
