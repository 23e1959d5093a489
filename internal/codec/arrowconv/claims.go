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
	*views
}

// views counts the columns of string views, whose number of buffers each batch must state.
type views struct {
	inBatch      int
	inDictionary map[uint64]int // by id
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

// columns returns how many columns of views a batch has for them.
func (h *header) columns(table, field, depth int) (views int) {
	const name, kind, dictionary, children, metadata = 0, 2, 4, 5, 6
	const binaryView, stringView = 23, 24
	first, n := h.list(table, field, 4)
	if n > 0 && depth > maxTypeDepth {
		panic(fmt.Sprintf("its types are nested more than %d deep", maxTypeDepth))
	}
	for i := range n {
		column := h.follow(first + 4*i)
		h.list(column, name, 1)
		h.metadata(column, metadata)
		own := h.columns(column, children, depth+1)
		if at := h.field(column, kind); at > 0 && (h.data[at] == binaryView || h.data[at] == stringView) {
			own++
		}
		if at := h.field(column, dictionary); at > 0 {
			id := h.id(h.follow(at))
			h.inDictionary[id] = max(h.inDictionary[id], own)
		} else {
			views += own
		}
	}
	return views
}

// id returns the first field of a table about a dictionary.
func (h *header) id(table int) uint64 {
	if at := h.field(table, 0); at > 0 {
		return binary.LittleEndian.Uint64(h.data[at:])
	}
	return 0
}

func (h *header) batch(table, views int) {
	const buffers, textBufferCounts = 2, 4
	_, most := h.list(table, buffers, 16)
	first, n := h.list(table, textBufferCounts, 8)
	if n < views {
		panic("a batch does not count its buffers of text")
	}
	for i := range n {
		if binary.LittleEndian.Uint64(h.data[first+8*i:]) > uint64(most) {
			panic("a column claims more buffers than its batch has")
		}
	}
}

// checkClaims follows Arrow's Message.fbs and Schema.fbs.
func (v *views) checkClaims(data []byte) {
	const (
		kindField, contentField, metadataField = 1, 2, 4
		schema, dictionary, batch              = 1, 2, 3
		sharing                                = 16 // a writer may store a repeated string once
	)
	h := header{data, sharing * len(data), v}
	message := h.follow(0)
	h.metadata(message, metadataField)
	kind, content := h.field(message, kindField), h.field(message, contentField)
	if kind == 0 || content == 0 {
		panic("a message is empty")
	}
	switch content = h.follow(content); data[kind] {
	case schema:
		v.inBatch = max(v.inBatch, h.columns(content, 1, 1))
		h.metadata(content, 2)
	case dictionary:
		if values := h.field(content, 1); values > 0 {
			h.batch(h.follow(values), v.inDictionary[h.id(content)])
		}
	case batch:
		h.batch(content, v.inBatch)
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
