// Package sparkhash computes Spark's Murmur3 and xxHash of rows, to the bit.
//
// Users see these hashes, as functions, partitions, buckets and sketches. Package
// key has the faster one for the engine's own tables.
package sparkhash

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Mode is the part of Spark whose hash is wanted. They differ in calendar intervals.
type Mode uint8

// The modes.
const (
	Compiled    Mode = iota // forgets an interval's days
	Interpreted             // counts them; it folds constants, and feeds sketches
)

// Murmur3 writes what the function hash gives for each row of some columns.
func Murmur3(columns []*vector.Vector, hashes []uint32, mode Mode) {
	h := hasher[uint32]{murmur3Int, Murmur3Long, Murmur3Bytes, mode}
	h.rows(columns, hashes)
}

// XXHash64 is [Murmur3] for the function xxhash64.
func XXHash64(columns []*vector.Vector, hashes []uint64, mode Mode) {
	h := hasher[uint64]{xxInt, xxLong, xxBytes, mode}
	h.rows(columns, hashes)
}

// hasher is a hash's three forms. Each value's hash is the seed of the next.
type hasher[H uint32 | uint64] struct {
	int   func(x uint32, seed H) H
	long  func(x uint64, seed H) H
	bytes func(b []byte, seed H) H
	mode  Mode
}

func (h *hasher[H]) rows(columns []*vector.Vector, hashes []H) {
	const seed = 42
	for i := range hashes {
		hashes[i] = seed
	}
	for _, column := range columns {
		for i := range hashes {
			hashes[i] = h.mix(column, i, hashes[i])
		}
	}
}

func (h *hasher[H]) mix(v *vector.Vector, i int, seed H) H {
	if v.IsNull(i) {
		return seed
	}
	switch v, i = v.Locate(i); v.Type.Layout() {
	case types.LayoutBool, types.LayoutInt8:
		return h.int(uint32(vector.Values[int8](v)[i]), seed)
	case types.LayoutInt16:
		return h.int(uint32(vector.Values[int16](v)[i]), seed)
	case types.LayoutInt32:
		return h.int(vector.Values[uint32](v)[i], seed)
	case types.LayoutInt64:
		return h.long(vector.Values[uint64](v)[i], seed)
	case types.LayoutFloat32:
		x := vector.Values[float32](v)[i] + 0 // never -0.0
		if math.IsNaN(float64(x)) {
			return h.int(0x7fc00000, seed)
		}
		return h.int(math.Float32bits(x), seed)
	case types.LayoutFloat64:
		x := vector.Values[float64](v)[i] + 0
		if math.IsNaN(x) {
			return h.long(0x7ff8<<48, seed)
		}
		return h.long(math.Float64bits(x), seed)
	case types.LayoutDecimal:
		if v.Type.Precision <= decimal.MaxNarrowDigits {
			return h.long(v.Decimal(i).Lo, seed)
		}
		return h.bytes(decimal.ShortestBytes(v.Decimal(i)), seed)
	case types.LayoutCalendar:
		c := vector.Values[types.Calendar](v)[i]
		if seed = h.long(uint64(c.Micros), seed); h.mode == Interpreted {
			seed = h.int(uint32(c.Days), seed)
		}
		return h.int(uint32(c.Months), seed)
	case types.LayoutBytes:
		return h.bytes(v.Bytes(i), seed)
	case types.LayoutList:
		for element := v.Offsets[i]; element < v.Offsets[i+1]; element++ {
			for _, child := range v.Children {
				seed = h.mix(child, int(element), seed)
			}
		}
	default:
		for _, field := range v.Children {
			seed = h.mix(field, i, seed)
		}
	}
	return seed
}

func murmurStep(x, h uint32) uint32 {
	return bits.RotateLeft32(h^bits.RotateLeft32(x*0xcc9e2d51, 15)*0x1b873593, 13)*5 + 0xe6546b64
}

func murmurFinish(h uint32, size int) uint32 {
	h ^= uint32(size)
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func murmur3Int(x, seed uint32) uint32 { return murmurFinish(murmurStep(x, seed), 4) }

// Murmur3Long hashes eight bytes.
func Murmur3Long(x uint64, seed uint32) uint32 {
	return murmurFinish(murmurStep(uint32(x>>32), murmurStep(uint32(x), seed)), 8)
}

// Murmur3Bytes departs from Murmur3 as Spark does: each byte of the tail is a block.
func Murmur3Bytes(b []byte, h uint32) uint32 {
	size := len(b)
	for ; len(b) >= 4; b = b[4:] {
		h = murmurStep(binary.LittleEndian.Uint32(b), h)
	}
	for _, c := range b {
		h = murmurStep(uint32(int8(c)), h)
	}
	return murmurFinish(h, size)
}

// xxInt and xxLong are xxHash written out for 4 and 8 bytes, which saves setting up a digest for each value.
const (
	xxPrime1 = 0x9E3779B185EBCA87
	xxPrime2 = 0xC2B2AE3D27D4EB4F
	xxPrime3 = 0x165667B19E3779F9
	xxPrime4 = 0x85EBCA77C2B2AE63
	xxPrime5 = 0x27D4EB2F165667C5
)

func xxFinish(h uint64) uint64 {
	h = (h ^ h>>33) * xxPrime2
	h = (h ^ h>>29) * xxPrime3
	return h ^ h>>32
}

func xxInt(x uint32, seed uint64) uint64 {
	return xxFinish(bits.RotateLeft64((seed+xxPrime5+4)^(uint64(x)*xxPrime1), 23)*xxPrime2 + xxPrime3)
}

func xxLong(x, seed uint64) uint64 {
	return xxFinish(bits.RotateLeft64((seed+xxPrime5+8)^(bits.RotateLeft64(x*xxPrime2, 31)*xxPrime1), 27)*xxPrime1 + xxPrime4)
}

func xxBytes(b []byte, seed uint64) uint64 {
	var digest xxhash.Digest
	digest.ResetWithSeed(seed)
	_, _ = digest.Write(b) // it never fails
	return digest.Sum64()
}
