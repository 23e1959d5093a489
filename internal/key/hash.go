package key

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Arbitrary odd constants with evenly mixed bits.
const (
	golden   = 0x9e3779b97f4a7c15
	textSalt = 0xd1b54a32d192ed03
	nullWord = 0x8cb92ba72f3d8dd7
)

func fold(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	return hi ^ lo
}

// mix adds a value's word to a hash.
func mix(hash, word uint64) uint64 { return fold(hash^word^textSalt, golden) * golden }

// Hash writes a hash of each of v's rows. Equal values hash alike, in any process.
func Hash(v *vector.Vector, hashes []uint64) {
	clear(hashes[:v.Len])
	Combine(v, hashes)
}

// Combine mixes a further column into hashes.
func Combine(v *vector.Vector, hashes []uint64) {
	hashes = hashes[:v.Len]
	if v.Type.Collation != "" {
		v = new(Collator).Keys(v)
	}
	if v.Shape != vector.Flat {
		v = new(vector.Vector).Flatten(v)
	}
	if v.Valid == nil {
		combineValues(v, hashes)
		return
	}
	// Hashed in blocks, so that the null rows' earlier hashes can be kept on the stack.
	var block vector.Vector
	var before [1024]uint64
	for from := 0; from < v.Len; from += len(before) {
		n := copy(before[:], hashes[from:])
		block.Slice(v, from, n)
		combineValues(&block, hashes[from:from+n])
		for i := range block.Valid.Nulls(n) {
			hashes[from+i] = mix(before[i], nullWord)
		}
	}
}

// hashRows returns the hash of each row of the columns, in the memory of hashes.
func hashRows(hashes []uint64, columns []*vector.Vector, n int) []uint64 {
	hashes = hot.Sized(hashes, n)
	clear(hashes)
	for _, column := range columns {
		Combine(column, hashes)
	}
	return hashes
}

func combineValues(v *vector.Vector, hashes []uint64) {
	switch v.Type.Layout() {
	case types.LayoutBool, types.LayoutInt8:
		combineIntegers(vector.Values[int8](v), hashes)
	case types.LayoutInt16:
		combineIntegers(vector.Values[int16](v), hashes)
	case types.LayoutInt32:
		combineIntegers(vector.Values[int32](v), hashes)
	case types.LayoutInt64, types.LayoutDecimal, types.LayoutCalendar:
		if v.Width() == 8 {
			combineIntegers(vector.Values[int64](v), hashes)
			return
		}
		for i, x := range vector.Values[types.Int128](v)[:len(hashes)] {
			// The high half counts only where it is more than the low half's sign.
			hashes[i] = mix(hashes[i], x.Lo^uint64(x.Hi-int64(x.Lo)>>63)*golden)
		}
	case types.LayoutFloat32:
		combineFloats(vector.Values[float32](v), hashes)
	case types.LayoutFloat64:
		combineFloats(vector.Values[float64](v), hashes)
	case types.LayoutBytes:
		combineText(v, hashes)
	case types.LayoutList:
		combineLists(v, hashes)
	case types.LayoutStruct:
		for _, child := range v.Children {
			Combine(child, hashes)
		}
	}
}

func combineIntegers[T integer](values []T, hashes []uint64) {
	for i, x := range values[:len(hashes)] {
		hashes[i] = mix(hashes[i], uint64(x))
	}
}

func combineFloats[T float32 | float64](values []T, hashes []uint64) {
	for i, x := range values[:len(hashes)] {
		hashes[i] = mix(hashes[i], floatWord(float64(x)))
	}
}

// floatWord returns a word that is equal and ordered as Spark has x.
func floatWord(x float64) uint64 {
	if math.IsNaN(x) {
		return math.MaxUint64
	}
	if x == 0 {
		return 1 << 63
	}
	word := math.Float64bits(x)
	return word ^ (uint64(int64(word)>>63) | 1<<63)
}

func combineText(v *vector.Vector, hashes []uint64) {
	views := vector.Values[vector.View](v)
	for i, words := range vector.Values[[2]uint64](v)[:len(hashes)] {
		if uint32(words[0]) <= vector.InlineBytes {
			hashes[i] = mix(hashes[i], fold(words[0]^textSalt, words[1]^golden))
		} else {
			hashes[i] = mix(hashes[i], longTextWord(views[i].Bytes(v.Buffers)))
		}
	}
}

func load(text []byte) uint64 { return binary.LittleEndian.Uint64(text) }

func longTextWord(text []byte) uint64 {
	n := len(text)
	hash := uint64(n)
	for i := 0; i+16 < n; i += 16 {
		hash = fold(load(text[i:])^textSalt, load(text[i+8:])^golden^hash)
	}
	return fold(load(text[max(0, n-16):])^textSalt, load(text[n-8:])^golden^hash)
}

func combineLists(v *vector.Vector, hashes []uint64) {
	first := int(v.Offsets[0])
	elements := make([]uint64, int(v.Offsets[v.Len])-first)
	for _, child := range v.Children {
		var used vector.Vector
		used.Slice(child, first, len(elements))
		Combine(&used, elements)
	}
	for i := range hashes {
		var word uint64
		for _, element := range elements[int(v.Offsets[i])-first : int(v.Offsets[i+1])-first] {
			if v.Type.Kind == types.KindMap {
				word += element // whatever the order
			} else {
				word = mix(word, element)
			}
		}
		hashes[i] = mix(hashes[i], word)
	}
}
