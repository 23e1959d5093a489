package parquet

import (
	"encoding/binary"
	"math"

	"github.com/firesteel-sql/firesteel/internal/simd"
)

// runDecoder reads the encoding of levels and dictionary codes: runs of one
// value, and runs of bit-packed groups of eight.
type runDecoder struct {
	cursor
	width  int
	left   int    // values left in this run
	value  uint32 // of a repeated run
	packed []byte // a bit-packed run; nil in a repeated one
	index  int    // the next value in packed
}

func (d *runDecoder) reset(data []byte, width int) {
	if width > 32 {
		fail("values of %d bits", width)
	}
	*d = runDecoder{cursor: cursor{data: data}, width: width}
}

func (d *runDecoder) nextRun() {
	header := d.uvarint()
	if header > math.MaxUint32 {
		fail("a run is too long")
	}
	d.left, d.value, d.packed, d.index = int(header>>1), 0, nil, 0
	switch {
	case header&1 == 0:
		for i, b := range d.take((d.width + 7) >> 3) {
			d.value |= uint32(b) << (8 * i)
		}
		d.value &= 1<<d.width - 1
	case d.width == 0:
		d.left *= 8
	default:
		size := d.left * d.width
		d.left *= 8
		if rest := len(d.rest()); size > rest { // some writers do not pad the last run
			size, d.left = rest, rest*8/d.width
		}
		d.packed = padded(d.take(size))
	}
}

// read fills dst, and returns the greatest value.
func (d *runDecoder) read(dst []uint32) (greatest uint32) {
	for len(dst) > 0 {
		if d.left == 0 {
			written, read, most := simd.UnpackRuns(dst, d.rest(), d.width)
			if dst, d.at, greatest = dst[written:], d.at+read, max(greatest, most); len(dst) > 0 {
				d.nextRun()
			}
			continue
		}
		n := min(d.left, len(dst))
		switch within := d.index & 7; {
		case d.packed == nil:
			fill(dst[:n], d.value)
			greatest = max(greatest, d.value)
		case within == 0:
			greatest = max(greatest, simd.Unpack(dst[:n], d.packed[d.index>>3*d.width:], d.width))
		default:
			var group [8]uint32
			n = min(n, 8-within)
			greatest = max(greatest, simd.Unpack(group[:within+n], d.packed[d.index>>3*d.width:], d.width))
			copy(dst, group[within:within+n])
		}
		d.left, d.index, dst = d.left-n, d.index+n, dst[n:]
	}
	return greatest
}

// readBits reads n values of one bit into a bitmap, from its bit at on. The bitmap
// has a word to spare, and what follows those bits there becomes arbitrary.
func (d *runDecoder) readBits(bitmap []byte, at, n int) {
	for end := at + n; at < end; {
		if d.left == 0 {
			if at = d.readShortBitRuns(bitmap, at, end); at < end {
				d.nextRun()
			}
			continue
		}
		count, word := min(d.left, end-at, mostBitsAtOnce), -uint64(d.value)
		if d.packed != nil {
			var window [8]byte
			copy(window[:], d.packed[d.index>>3:])
			word = binary.LittleEndian.Uint64(window[:]) >> (d.index & 7)
		}
		before := uint64(bitmap[at>>3]) & (1<<(at&7) - 1)
		binary.LittleEndian.PutUint64(bitmap[at>>3:], before|word<<(at&7))
		d.left, d.index, at = d.left-count, d.index+count, at+count
	}
}

// mostBitsAtOnce fit a word from any bit of a byte.
const mostBitsAtOnce = 56

// readShortBitRuns reads whole runs while they are short, and returns the next bit.
// Scattered nulls make the two kinds of run alternate, so it has no branch on the kind.
func (d *runDecoder) readShortBitRuns(bitmap []byte, at, end int) int {
	data, pending := d.rest(), uint64(bitmap[at>>3])&(1<<(at&7)-1)
	for len(data) > 8 {
		header, word := int(data[0]), binary.LittleEndian.Uint64(data[1:])
		packed := header & 1
		count := header >> 1 << (3 * packed & 3)
		if count > min(mostBitsAtOnce, end-at) {
			break
		}
		isPacked := -uint64(packed)
		word = word&isPacked | -(word&1)&^isPacked
		pending |= word & (1<<(count&63) - 1) << (at & 7)
		binary.LittleEndian.PutUint64(bitmap[at>>3:], pending)
		pending >>= (at&7 + count) & mostBitsAtOnce
		data, at = data[2+(header>>1-1)&-packed:], at+count
	}
	d.at += len(d.rest()) - len(data)
	return at
}

func (d *runDecoder) skip(n int) {
	for n > 0 {
		if d.left == 0 {
			d.nextRun()
		}
		step := min(d.left, n)
		d.left, d.index, n = d.left-step, d.index+step, n-step
	}
}

// skipRepeats skips n values if they are all the given one, and in one run.
func (d *runDecoder) skipRepeats(n int, value uint32) bool {
	if d.left == 0 {
		d.nextRun()
	}
	if d.packed != nil || d.value != value || d.left < n {
		return false
	}
	d.left -= n
	return true
}
