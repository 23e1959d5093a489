// Package block compresses and decompresses blocks of bytes that lie whole in
// memory, such as Parquet's pages and ORC's chunks, and pools their buffers.
package block

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/simd"
)

// Padding is the spare capacity of every buffer, so that wide loads and stores
// need no slow path near its end.
const Padding = simd.SnappySlack

const minBufferBits = 12

// pools holds unused buffers by the logarithm of their size, for any query.
// Fresh memory would cost more in page faults than decoding does.
var pools [64]sync.Pool

// New returns n arbitrary bytes, to give back with [Release].
func New(n int) []byte {
	class := max(bits.Len(uint(n+Padding-1)), minBufferBits)
	if first, ok := pools[class].Get().(*byte); ok {
		return unsafe.Slice(first, 1<<class)[:n]
	}
	return make([]byte, n, 1<<class)
}

// Release gives back a buffer from [New], or does nothing with nil.
func Release(buffer []byte) {
	if cap(buffer) > 0 {
		pools[bits.Len(uint(cap(buffer)-1))].Put(unsafe.SliceData(buffer))
	}
}

// Grown returns buffer, or a pooled one in its place, at length n with its content.
func Grown(buffer []byte, n int) []byte {
	if n+Padding <= cap(buffer) {
		return buffer[:n]
	}
	larger := New(n)
	copy(larger, buffer)
	Release(buffer)
	return larger
}
