package orc

import (
	"encoding/binary"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/block"
)

const (
	minRun = 3
	maxRun = 512
)

// The kinds of run in version 2, by the top two bits of its header.
const (
	shortRepeat = iota // one value, 3 to 10 times
	direct             // packed values
	patchedBase        // packed distances from a base, and the high bits of a few
	delta              // a base, a step, and the packed sizes of the other steps
)

// widths is the bits of a packed value, by the code in a header.
var widths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24,
	26, 28, 30, 32, 40, 48, 56, 64}

// widthCode returns the code of the least width that has the given bits.
func widthCode(bits int) int {
	code, _ := slices.BinarySearch(widths[:], bits)
	return code
}

// integerRuns decodes either version of run-length encoded integers.
type integerRuns struct {
	stream
	signed, version2 bool
	pending          []int64 // of the last run
	run              *[maxRun]int64
}

func (r *integerRuns) read(dst []int64) {
	for {
		n := copy(dst, r.pending)
		dst, r.pending = dst[n:], r.pending[n:]
		for len(dst) >= maxRun {
			dst = dst[r.nextRun(dst):]
		}
		if len(dst) == 0 {
			return
		}
		if r.run == nil {
			r.run = new([maxRun]int64)
		}
		r.pending = r.run[:r.nextRun(r.run[:])]
	}
}

// nextRun decodes into dst, which has room for any run, and returns its length.
func (r *integerRuns) nextRun(dst []int64) int {
	header := r.byte()
	if !r.version2 {
		return r.version1Run(int(int8(header)), dst)
	}
	if header>>6 == shortRepeat {
		n := int(header&7) + minRun
		fill(dst[:n], r.decoded(r.bigEndian(int(header>>3)+1)))
		return n
	}
	code := header >> 1 & 31
	dst = dst[:int(header&1)<<8+int(r.byte())+1]
	switch header >> 6 {
	case direct:
		r.unpack(dst, widths[code], r.signed)
	case patchedBase:
		r.patchedRun(dst, widths[code])
	default:
		r.deltaRun(dst, code)
	}
	return len(dst)
}

func unzigzag(x uint64) int64 { return int64(x>>1) ^ -int64(x&1) }

func (r *integerRuns) decoded(x uint64) int64 {
	if r.signed {
		return unzigzag(x)
	}
	return int64(x)
}

func (r *integerRuns) bigEndian(bytes int) uint64 {
	return binary.BigEndian.Uint64(r.take(bytes)[:8]) >> (64 - 8*bytes)
}

func (r *integerRuns) version1Run(header int, dst []int64) int {
	if header >= 0 {
		step := int64(int8(r.byte()))
		fillSteps(dst[:header+minRun], r.decoded(r.varint()), step)
		return header + minRun
	}
	for i := range dst[:-header] {
		dst[i] = r.decoded(r.varint())
	}
	return -header
}

func fillSteps(dst []int64, first, step int64) {
	for i := range dst {
		dst[i], first = first, first+step
	}
}

// unpack reads values whose highest bit is first. A value starts on a byte if it
// has over 56 bits, so one load holds any.
func (r *integerRuns) unpack(dst []int64, width int, zigzag bool) {
	src := r.take((len(dst)*width + 7) / 8)
	src = src[:len(src)+block.Padding]
	step, shift, bit := uint(width), uint(64-width)&63, uint(0)
	if zigzag {
		for i := range dst {
			dst[i] = unzigzag(binary.BigEndian.Uint64(src[bit>>3:bit>>3+8]) << (bit & 7) >> shift)
			bit += step
		}
		return
	}
	for i := range dst {
		dst[i] = int64(binary.BigEndian.Uint64(src[bit>>3:bit>>3+8]) << (bit & 7) >> shift)
		bit += step
	}
}

func (r *integerRuns) deltaRun(dst []int64, code byte) {
	first := r.decoded(r.varint())
	step := unzigzag(r.varint())
	if code == 0 {
		fillSteps(dst, first, step)
		return
	}
	if len(dst) < 2 {
		codec.Fail("a run of deltas has one value")
	}
	dst[0], dst[1] = first, first+step
	last, rest, sign := dst[1], dst[2:], step>>63|1
	r.unpack(rest, widths[code], false)
	for i, size := range rest {
		last += sign * size
		rest[i] = last
	}
}

func (r *integerRuns) patchedRun(dst []int64, width int) {
	header := r.take(2)
	baseBytes, patchWidth := int(header[0]>>5)+1, widths[header[0]&31]
	entryWidth, count := int(header[1]>>5)+1+patchWidth, header[1]&31
	if entryWidth > 64 {
		codec.Fail("a run's patches have %d bits", entryWidth)
	}
	magnitude, sign := r.bigEndian(baseBytes), uint64(1)<<(8*baseBytes-1)
	base := int64(magnitude &^ sign)
	if magnitude&sign != 0 {
		base = -base
	}
	r.unpack(dst, width, false)
	var patches [31]int64
	r.unpack(patches[:count], widths[widthCode(entryWidth)], false)
	at := uint64(0)
	for _, entry := range patches[:count] {
		if at += uint64(entry) >> patchWidth; at >= uint64(len(dst)) {
			codec.Fail("a patch lies outside its run")
		}
		dst[at] |= entry & (1<<patchWidth - 1) << width
	}
	for i := range dst {
		dst[i] += base
	}
}
