package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/vector"
)

// firstDictionaryEncoding is PLAIN_DICTIONARY: deprecated, but what Spark writes and every reader knows.
const firstDictionaryEncoding format.Encoding = 2

// valueDecoder reads the values of a page that is not dictionary-coded.
type valueDecoder interface {
	// read adds the next n values to dst. They may borrow from the page.
	read(dst *values, n int)
}

func newValueDecoder(leaf *node, encoding format.Encoding, data []byte) valueDecoder {
	c := cursor{data: data}
	isBytes := leaf.physical == format.ByteArray
	switch {
	case encoding == format.Plain && leaf.physical == format.Boolean:
		return &booleans{runs: runDecoder{width: 1, left: 8 * len(data), packed: padded(data)}}
	case encoding == format.RLE && leaf.physical == format.Boolean:
		return &booleans{runs: runDecoder{width: 1, cursor: cursor{data: c.sized()}}}
	case encoding == format.Plain && isBytes:
		return &plainBytes{cursor: c}
	case encoding == format.Plain:
		return &plainFixed{c}
	case encoding == format.ByteStreamSplit && !isBytes && leaf.physical != format.Boolean:
		return &byteStreams{data: data}
	case encoding == format.DeltaBinaryPacked && (leaf.physical == format.Int32 || leaf.physical == format.Int64):
		return newDeltas(data)
	case encoding == format.DeltaLengthByteArray && isBytes:
		return newDeltaLengths(data)
	case encoding == format.DeltaByteArray && (isBytes || leaf.physical == format.FixedLenByteArray):
		return newDeltaPrefixes(data, !isBytes)
	}
	fail("the encoding %v does not apply to %v", encoding, leaf.physical)
	return nil
}

type plainFixed struct{ cursor }

func (d *plainFixed) read(dst *values, n int) { dst.borrow(d.take(n * dst.width)) }

type plainBytes struct {
	cursor
	fetched int  // the data before it have been brought into the cache
	touched byte // keeps the compiler from dropping those loads
}

const cacheLine = 64

// fetch reads ahead by lines. Stepping from one long value to the next would wait for each in turn.
func (d *plainBytes) fetch(at int) {
	d.fetched = min(at+128*cacheLine, len(d.data))
	var touched byte
	for ; at < d.fetched; at += cacheLine {
		touched |= d.data[at]
	}
	d.touched = touched
}

// inlineMasks keeps, for each length, the bytes of an inline view's two words.
var inlineMasks = func() (masks [vector.InlineBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(4+n, 8)) - 1, 1<<(8*max(n-4, 0)) - 1}
	}
	return masks
}()

// read makes views with no copy: a value's length and first bytes lie in the
// page as they do in a view.
func (d *plainBytes) read(dst *values, n int) {
	if n > len(d.rest())/4 {
		stop(errTruncated)
	}
	views, buffer := as[[2]uint64](dst.extend(n)), uint64(dst.share(d.data))
	data, at, end := padded(d.data), d.at, len(d.data)
	for i := range views {
		if at > end {
			break
		}
		value := data[at : at+16 : at+16]
		head := binary.LittleEndian.Uint64(value)
		size := int(uint32(head))
		if size > vector.InlineBytes {
			if views[i] = [2]uint64{head, buffer | uint64(at+4)<<32}; size > 2*cacheLine && at >= d.fetched {
				d.fetch(at)
			}
		} else {
			mask := &inlineMasks[size]
			views[i] = [2]uint64{head & mask[0], binary.LittleEndian.Uint64(value[8:]) & mask[1]}
		}
		at += 4 + size
	}
	d.take(at - d.at)
}

type booleans struct {
	runs runDecoder
	bits []uint32
}

func (d *booleans) read(dst *values, n int) {
	d.bits = resized(d.bits, n)
	d.runs.read(d.bits)
	out := dst.extend(n)
	for i, bit := range d.bits {
		out[i] = byte(bit & 1)
	}
}

// byteStreams is BYTE_STREAM_SPLIT: the first byte of every value, then the second, and so on.
type byteStreams struct {
	data []byte
	at   int
}

func (d *byteStreams) read(dst *values, n int) {
	width := dst.width
	count := len(d.data) / width
	if d.at+n > count {
		stop(errTruncated)
	}
	out := dst.extend(n)
	for stream := range width {
		for i, b := range d.data[stream*count+d.at:][:n] {
			out[i*width+stream] = b
		}
	}
	d.at += n
}
