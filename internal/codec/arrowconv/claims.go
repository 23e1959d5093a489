package arrowconv

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/memory"
)

// Arrow's reader believes the counts and sizes in a message, and follows its offsets
// to any depth. These checks come first, and panic as that reader does.
const (
	maxTypeDepth         = 1000
	maxDecompressedBytes = 4 << 30 // of a stream's buffers
	maxCompressionRatio  = 1 << 15 // the best of Zstandard
)

// header is a message's flatbuffer. Its parts may overlap, so all that they claim counts against its size.
type header struct {
	data []byte
	room int
}

func (h *header) uint32(at int) int { return int(binary.LittleEndian.Uint32(h.data[at:])) }
func (h *header) follow(at int) int { return at + h.uint32(at) }

// field returns where a table's nth field is, or 0 if it is absent.
func (h *header) field(table, n int) int {
	slots := h.data[table-int(int32(h.uint32(table))):]
	if slot := 4 + 2*n; slot < int(binary.LittleEndian.Uint16(slots)) {
		if offset := int(binary.LittleEndian.Uint16(slots[slot:])); offset > 0 {
			return table + offset
		}
	}
	return 0
}

// list returns the start and the length of a table's vector or string.
func (h *header) list(table, field, width int) (first, n int) {
	if at := h.field(table, field); at > 0 {
		first, n = h.follow(at)+4, h.uint32(h.follow(at))
	}
	if h.room -= n * width; h.room < 0 || first+n*width > len(h.data) {
		panic("a message claims more than it holds")
	}
	return first, n
}

func (h *header) metadata(table, field int) {
	first, n := h.list(table, field, 4)
	for i := range n {
		h.list(h.follow(first+4*i), 0, 1)
		h.list(h.follow(first+4*i), 1, 1)
	}
}

func (h *header) columns(table, field, depth int) {
	const name, children, metadata = 0, 5, 6
	first, n := h.list(table, field, 4)
	if n > 0 && depth > maxTypeDepth {
		panic(fmt.Sprintf("its types are nested more than %d deep", maxTypeDepth))
	}
	for i := range n {
		column := h.follow(first + 4*i)
		h.list(column, name, 1)
		h.metadata(column, metadata)
		h.columns(column, children, depth+1)
	}
}

func (h *header) batch(table int) {
	const buffers, textBufferCounts = 2, 4
	_, most := h.list(table, buffers, 16)
	first, n := h.list(table, textBufferCounts, 8)
	for i := range n {
		if binary.LittleEndian.Uint64(h.data[first+8*i:]) > uint64(most) {
			panic("a column claims more buffers than its batch has")
		}
	}
}

// checkClaims follows Arrow's Message.fbs and Schema.fbs.
func checkClaims(data []byte) {
	const (
		kindField, contentField, metadataField = 1, 2, 4
		schema, dictionary, batch              = 1, 2, 3
		sharing                                = 16 // a writer may store a repeated string once
	)
	h := header{data, sharing * len(data)}
	message := h.follow(0)
	h.metadata(message, metadataField)
	kind, content := h.field(message, kindField), h.field(message, contentField)
	if kind == 0 || content == 0 {
		panic("a message is empty")
	}
	switch content = h.follow(content); data[kind] {
	case schema:
		h.columns(content, 1, 1)
		h.metadata(content, 2)
	case dictionary:
		if values := h.field(content, 1); values > 0 {
			h.batch(h.follow(values))
		}
	case batch:
		h.batch(content)
	}
}

// boundedAllocator holds what a stream decompresses.
type boundedAllocator struct {
	memory.GoAllocator
	room int
}

func (a *boundedAllocator) Allocate(size int) []byte {
	if a.room -= size; size < 0 || a.room < 0 {
		panic(fmt.Sprintf("its buffers claim more than they can expand to, or than %d GiB", maxDecompressedBytes>>30))
	}
	return a.GoAllocator.Allocate(size)
}

func (a *boundedAllocator) Reallocate(size int, b []byte) []byte {
	if size <= cap(b) {
		return b[:size]
	}
	return append(a.Allocate(size)[:0], b...)[:size]
}
