package parquet

import (
	"encoding/binary"
	"math"

	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const maxDeltaBlock = 1 << 20

// deltas is DELTA_BINARY_PACKED: a first value, then blocks of differences, each
// a least difference and bit-packed miniblocks of what is above it.
type deltas struct {
	cursor
	miniblocks, miniblockSize int
	left                      int // values in miniblocks not yet reached

	least  int64
	widths []byte // of the block's remaining miniblocks
	last   int64

	ready    []int64 // decoded, and not yet read
	decoded  []int64
	unpacked []uint32
}

func newDeltas(data []byte) *deltas {
	d := &deltas{cursor: cursor{data: data}}
	size, miniblocks, count := d.uvarint(), d.uvarint(), d.uvarint()
	if size == 0 || size > maxDeltaBlock || miniblocks == 0 || miniblocks > size || size%(8*miniblocks) != 0 || count > math.MaxInt32 {
		fail("%d deltas in blocks of %d with %d miniblocks", count, size, miniblocks)
	}
	d.miniblocks, d.miniblockSize, d.last = int(miniblocks), int(size/miniblocks), d.varint()
	if count > 0 {
		d.ready, d.left = []int64{d.last}, int(count)-1
	}
	return d
}

func (d *deltas) nextMiniblock() (packed []byte, width, n int) {
	if d.left == 0 {
		stop(errTruncated)
	}
	if len(d.widths) == 0 {
		d.least, d.widths = d.varint(), d.take(d.miniblocks)
	}
	width, d.widths, n = int(d.widths[0]), d.widths[1:], min(d.left, d.miniblockSize)
	if width > 64 {
		fail("deltas of %d bits", width)
	}
	d.left -= n
	size := max(min(d.miniblockSize/8*width, len(d.rest())), (n*width+7)/8) // the last may be unpadded
	return padded(d.take(size)), width, n
}

// after returns the bytes that follow the last value.
func (d *deltas) after() []byte {
	ahead := *d
	for ahead.left > 0 {
		ahead.nextMiniblock()
	}
	return ahead.rest()
}

func (d *deltas) refill() {
	packed, width, n := d.nextMiniblock()
	d.decoded = resized(d.decoded, n)
	decoded, last, least := d.decoded, d.last, d.least
	if width <= 32 {
		d.unpacked = resized(d.unpacked, n)
		simd.Unpack(d.unpacked, packed, width)
		for i, above := range d.unpacked {
			last += least + int64(above)
			decoded[i] = last
		}
	} else {
		for i := range decoded {
			at, shift := i*width>>3, i*width&7
			above := binary.LittleEndian.Uint64(packed[at:])>>shift | uint64(packed[at+8])<<(64-shift)
			last += least + int64(above&(1<<width-1))
			decoded[i] = last
		}
	}
	d.last, d.ready = last, decoded
}

func readDeltas[T int32 | int64](d *deltas, dst []T) {
	for len(dst) > 0 {
		if len(d.ready) == 0 {
			d.refill()
		}
		n := min(len(dst), len(d.ready))
		for i, value := range d.ready[:n] {
			dst[i] = T(value)
		}
		dst, d.ready = dst[n:], d.ready[n:]
	}
}

func (d *deltas) read(dst *values, n int) {
	if dst.width == 4 {
		readDeltas(d, as[int32](dst.extend(n)))
	} else {
		readDeltas(d, as[int64](dst.extend(n)))
	}
}

// deltaLengths is DELTA_LENGTH_BYTE_ARRAY: all the lengths, then all the text.
type deltaLengths struct {
	lengths *deltas
	text    cursor
	sizes   []int32
}

func newDeltaLengths(data []byte) *deltaLengths {
	lengths := newDeltas(data)
	return &deltaLengths{lengths: lengths, text: cursor{data: lengths.after()}}
}

func (d *deltaLengths) nextSizes(n int) []int32 {
	d.sizes = resized(d.sizes, n)
	readDeltas(d.lengths, d.sizes)
	return d.sizes
}

func (d *deltaLengths) read(dst *values, n int) {
	views, buffer := as[vector.View](dst.extend(n)), dst.share(d.text.data)
	for i, size := range d.nextSizes(n) {
		at := d.text.at
		views[i] = vector.MakeView(d.text.take(int(size)), buffer, at)
	}
}

// deltaPrefixes is DELTA_BYTE_ARRAY: how much each value shares with the one
// before, then the rest of each.
type deltaPrefixes struct {
	prefixes *deltas
	suffixes *deltaLengths
	fixed    bool
	shared   []int32
	previous []byte
}

func newDeltaPrefixes(data []byte, fixed bool) *deltaPrefixes {
	prefixes := newDeltas(data)
	return &deltaPrefixes{prefixes: prefixes, suffixes: newDeltaLengths(prefixes.after()), fixed: fixed}
}

func (d *deltaPrefixes) read(dst *values, n int) {
	d.shared = resized(d.shared, n)
	readDeltas(d.prefixes, d.shared)
	sizes, total, last := d.suffixes.nextSizes(n), 0, len(d.previous)
	for i, shared := range d.shared {
		if shared < 0 || int(shared) > last || uint(sizes[i]) > uint(len(d.suffixes.text.data)) {
			fail("a value shares %d bytes with one of %d", shared, last)
		}
		last = int(shared) + int(sizes[i])
		if total += last; d.fixed && last != dst.width || total > math.MaxInt32 {
			fail("a value of %d bytes", last)
		}
	}
	var views []vector.View
	text, buffer := dst.extend(n), 0
	if !d.fixed {
		views, text = as[vector.View](text), make([]byte, total)
		buffer = dst.share(text)
	}
	previous, at := d.previous, 0
	for i, shared := range d.shared {
		value := text[at:][:int(shared)+int(sizes[i])]
		copy(value, previous[:shared])
		copy(value[shared:], d.suffixes.text.take(int(sizes[i])))
		if !d.fixed {
			views[i] = vector.MakeView(value, buffer, at)
		}
		previous, at = value, at+len(value)
	}
	d.previous = append(d.previous[:0], previous...)
}
