package cluster

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"unsafe"

	"github.com/klauspost/compress/s2"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// header starts a block, and is followed by its compressed content: a marshalled batch, a report
// or an error. All the machines of a cluster are little-endian.
type header struct {
	Checksum              uint32 // of all that follows it
	Stage, Sender, Serial int32
	Target                int32
	Partition, Partitions int32 // its own, and how many its stage has
	Rows                  int32 // -1 for an error
}

const (
	headerBytes = int(unsafe.Sizeof(header{}))
	failedRows  = -1
)

var errDamaged = sqlerr.Define("CLUSTER_BLOCK_DAMAGED", "58030", sqlerr.Runtime, "A block of rows was damaged on its way between two tasks.")

func checksum(block []byte) uint32 {
	return crc32.Checksum(block[4:], crc32.MakeTable(crc32.Castagnoli))
}

// appendBlock makes a block in the memory of an empty slice.
func appendBlock(empty []byte, h header, content []byte) []byte {
	block := append(slices.Grow(empty, headerBytes+s2.MaxEncodedLen(len(content))), vector.AsBytes([]header{h})...)
	block = block[:headerBytes+len(s2.Encode(block[headerBytes:cap(block)], content))]
	binary.NativeEndian.PutUint32(block, checksum(block))
	return block
}

func headerOf(block []byte) (header, error) {
	h := make([]header, 1)
	if copy(vector.AsBytes(h), block) < headerBytes || h[0].Checksum != checksum(block) {
		return header{}, errDamaged.New()
	}
	return h[0], nil
}

// contentOf may use buffer for its result.
func contentOf(block, buffer []byte) ([]byte, error) {
	if len(block) < headerBytes {
		return nil, errDamaged.New()
	}
	content, err := s2.Decode(buffer[:cap(buffer)], block[headerBytes:])
	if err != nil {
		return nil, errDamaged.New().Because(err)
	}
	return content, nil
}
