package parquet

import (
	"encoding/binary"
	"errors"
)

// cursor reads a run of bytes, and Thrift's compact protocol in it. Row groups
// and page headers are read with it, rather than by reflection, because they are
// many, and because it allocates nothing on a damaged file's word.
type cursor struct {
	data []byte
	at   int
}

var errTruncated = errors.New("the data ends too soon")

// take returns the next n bytes.
func (c *cursor) take(n int) []byte {
	if uint(n) > uint(len(c.data)-c.at) {
		stop(errTruncated)
	}
	c.at += n
	return c.data[c.at-n : c.at]
}

func (c *cursor) rest() []byte { return c.data[c.at:] }

func (c *cursor) byte() byte {
	if c.at >= len(c.data) {
		stop(errTruncated)
	}
	c.at++
	return c.data[c.at-1]
}

func (c *cursor) uvarint() uint64 {
	var x uint64
	for shift := 0; shift < 64; shift += 7 {
		b := c.byte()
		if x |= uint64(b&0x7f) << shift; b < 0x80 {
			return x
		}
	}
	fail("an integer is too long")
	return 0
}

func (c *cursor) varint() int64 {
	x := c.uvarint()
	return int64(x>>1) ^ -int64(x&1)
}

// count reads a 32-bit integer that cannot be negative.
func (c *cursor) count() int {
	n := c.varint()
	if n < 0 || n != int64(int32(n)) {
		fail("a size of %d", n)
	}
	return int(n)
}

func (c *cursor) binary() []byte { return c.take(int(c.uvarint())) }

// sized returns the bytes that follow their four-byte length.
func (c *cursor) sized() []byte { return c.take(int(binary.LittleEndian.Uint32(c.take(4)))) }

// The compact protocol's types.
const (
	tTrue = iota + 1
	tFalse
	tByte
	tInt16
	tInt32
	tInt64
	tDouble
	tBinary
	tList
	tSet
	tMap
	tStruct
	tUUID
)

// tag is a field's id and type, as id<<4 | type. A field of an unexpected type
// so matches no case, and is skipped like an unknown one.
type tag int

// field returns the tag that follows last in a struct, or 0 at its end.
func (c *cursor) field(last tag) tag {
	b := c.byte()
	if b > 0xf {
		return last&^0xf + tag(b)
	}
	if b == 0 {
		return 0
	}
	return tag(c.count())<<4 | tag(b)
}

// list returns the size and the element type of a list.
func (c *cursor) list() (size int, element tag) {
	b := c.byte()
	n := uint64(b >> 4)
	if n == 0xf {
		n = c.uvarint()
	}
	if n > uint64(len(c.rest())) {
		stop(errTruncated)
	}
	return int(n), tag(b & 0xf)
}

const maxThriftDepth = 32

func (c *cursor) skip(field tag) { c.skipNested(field, 0) }

func (c *cursor) skipNested(field tag, depth int) {
	if depth > maxThriftDepth {
		fail("the metadata is nested too deeply")
	}
	switch field & 0xf {
	case tTrue, tFalse:
	case tByte:
		c.byte()
	case tInt16, tInt32, tInt64:
		c.uvarint()
	case tDouble:
		c.take(8)
	case tUUID:
		c.take(16)
	case tBinary:
		c.binary()
	case tList, tSet:
		for n, element := c.list(); n > 0; n-- {
			c.skipNested(max(element, tByte), depth+1) // a boolean element takes a byte
		}
	case tStruct:
		for f := c.field(0); f != 0; f = c.field(f) {
			c.skipNested(f, depth+1)
		}
	default:
		fail("the metadata has a value of type %d", field&0xf)
	}
}
