package orc

import (
	"encoding/binary"

	"github.com/firesteel-sql/firesteel/internal/hot"
)

// byteRuns decodes bytes that are in runs of 3 to 130, or up to 128 as they are.
type byteRuns struct {
	stream
	left     int // in the current run
	literal  bool
	repeated byte
}

func (r *byteRuns) read(dst []byte) {
	for len(dst) > 0 {
		if r.left == 0 {
			header := int(int8(r.byte()))
			if r.left, r.literal = -header, header < 0; !r.literal {
				r.left, r.repeated = header+minRun, r.byte()
			}
		}
		n := min(r.left, len(dst))
		if r.literal {
			copy(dst, r.take(n))
		} else {
			fill(dst[:n], r.repeated)
		}
		dst, r.left = dst[n:], r.left-n
	}
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// bitRuns decodes [byteRuns] of bits, the highest first, into a byte each.
type bitRuns struct {
	byteRuns
	packed []byte
	last   [8]byte // the bits of the last byte
	unused int     // how many of them are still to come
}

func (r *bitRuns) read(dst []byte) {
	n := copy(dst, r.last[8-r.unused:])
	if dst, r.unused = dst[n:], r.unused-n; len(dst) == 0 {
		return
	}
	r.packed = hot.Sized(r.packed, (len(dst)+7)/8)
	r.byteRuns.read(r.packed)
	for _, bits := range r.packed {
		// The product has each bit of the byte at the top of a byte of its own.
		flags := uint64(bits) * 0x8040201008040201 >> 7 & 0x0101010101010101
		if len(dst) < 8 {
			binary.LittleEndian.PutUint64(r.last[:], flags)
			r.unused = 8 - copy(dst, r.last[:])
			return
		}
		binary.LittleEndian.PutUint64(dst, flags)
		dst = dst[8:]
	}
}
