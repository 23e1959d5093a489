package vector

import (
	"encoding/binary"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/types"
)

// A marshalled batch is its vectors' memory as it is, in parts that each start with
// their length and are padded to 8 bytes. It is for this process's own scratch files.

// Marshal appends a batch of flat vectors to dst, whose length is a multiple of 8.
func (b *Batch) Marshal(dst []byte) []byte {
	dst = appendCount(dst, b.Len)
	for _, column := range b.Columns {
		dst = column.marshal(dst)
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.NativeEndian.AppendUint64(dst, uint64(n)) }

func appendPart(dst, part []byte) []byte {
	var padding [8]byte
	return append(append(appendCount(dst, len(part)), part...), padding[:-len(part)&7]...)
}

func (v *Vector) marshal(dst []byte) []byte {
	wide := 0
	if v.Wide {
		wide = 1
	}
	dst = appendCount(appendCount(dst, v.Len<<1|wide), len(v.Buffers))
	dst = appendPart(appendPart(appendPart(dst, AsBytes(v.Valid)), v.Data), AsBytes(v.Offsets))
	for _, buffer := range v.Buffers {
		dst = appendPart(dst, buffer)
	}
	dst = appendCount(dst, len(v.Children))
	for _, child := range v.Children {
		dst = child.marshal(dst)
	}
	return dst
}

// Unmarshal returns a batch that borrows data, which [Batch.Marshal] made and which
// starts at a multiple of 8.
func Unmarshal(columns []*types.Type, data []byte) *Batch {
	m := marshalled(data)
	b, vectors := &Batch{Len: m.count(), Columns: make([]*Vector, len(columns))}, make([]Vector, len(columns))
	for i, t := range columns {
		b.Columns[i] = m.vector(&vectors[i], t)
	}
	return b
}

// marshalled is what is left to read.
type marshalled []byte

func (m *marshalled) count() int {
	n := binary.NativeEndian.Uint64(*m)
	*m = (*m)[8:]
	return int(n)
}

func nextPart[T any](m *marshalled) []T {
	size := m.count()
	if size == 0 {
		return nil
	}
	part := (*m)[:size]
	*m = (*m)[size+-size&7:]
	return unsafe.Slice((*T)(unsafe.Pointer(&part[0])), size/int(unsafe.Sizeof(*new(T))))
}

func (m *marshalled) vector(v *Vector, t *types.Type) *Vector {
	length, buffers := m.count(), m.count()
	v.Type, v.Len, v.Wide = t, length>>1, length&1 == 1
	v.Valid, v.Data, v.Offsets = nextPart[uint64](m), nextPart[byte](m), nextPart[int32](m)
	for range buffers {
		v.Buffers = append(v.Buffers, nextPart[byte](m))
	}
	for i := range m.count() {
		v.Children = append(v.Children, m.vector(new(Vector), t.Parts()[i].Type))
	}
	return v
}
