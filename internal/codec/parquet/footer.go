package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
)

// footer is what a file says of itself.
type footer struct {
	format    *Format
	uri       string
	size      int64
	root      *node
	leaves    int
	blocks    []codec.Block
	chunks    [][]chunk // by row group, then leaf
	metadata  map[string]string
	createdBy string
	hasIDs    bool
	// typeOrdered says that each column's bounds follow the order of its type.
	typeOrdered bool
}

// chunk is one leaf column of one row group.
type chunk struct {
	start, size int64
	plainSize   int64 // before compression
	values      int64
	nulls       int64 // -1 if unknown
	distinct    int64
	min, max    []byte // nil if unknown
	signedOrder bool   // the bounds are of the old kind, which compares every type as signed
	codec       format.CompressionCodec

	columnIndex, offsetIndex region
	bloom                    int64 // where its bloom filter starts; 0 if it has none
}

// Inspect implements [codec.Format].
func (f *Format) Inspect(file store.File) (codec.Layout, error) {
	ft := &footer{format: f, uri: file.URI(), size: file.Entry().Size, metadata: map[string]string{}}
	if err := attempt(func() { ft.parse(&cursor{data: readFooter(file, ft.size)}) }); err != nil {
		return nil, labelled(err, codec.ErrFooter, ft.uri)
	}
	return ft, nil
}

// Blocks implements [codec.Layout].
func (f *footer) Blocks() []codec.Block { return f.blocks }

func readAt(file io.ReaderAt, dst []byte, offset int64) {
	if n, err := file.ReadAt(dst, offset); n < len(dst) {
		stop(err)
	}
}

func readFooter(file io.ReaderAt, size int64) []byte {
	var tail [8]byte
	if size < int64(len(magic)+len(tail)) {
		fail("it has only %d bytes", size)
	}
	readAt(file, tail[:], size-8)
	if string(tail[4:]) == encryptedMagic {
		stop(sqlerr.NotImplemented("Parquet encryption"))
	}
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	if string(tail[4:]) != magic || length > size-12 {
		fail("it does not end as a Parquet file does")
	}
	data := make([]byte, length)
	readAt(file, data, size-8-length)
	return data
}

func (f *footer) parse(c *cursor) {
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 2<<4 | tList:
			elements := parseSchema(c)
			f.root, f.leaves = newTree(elements)
			f.hasIDs = slices.ContainsFunc(elements, func(e schemaElement) bool { return e.FieldID.Valid })
		case 4<<4 | tList:
			for n, _ := c.list(); n > 0; n-- {
				f.parseRowGroup(c)
			}
		case 5<<4 | tList:
			for n, _ := c.list(); n > 0; n-- {
				f.parseKeyValue(c)
			}
		case 6<<4 | tBinary:
			f.createdBy = string(c.binary())
		case 7<<4 | tList:
			f.typeOrdered = true
			c.skip(t)
		default:
			c.skip(t)
		}
	}
	if f.root == nil {
		fail("it has no schema")
	}
	for _, chunks := range f.chunks {
		if len(chunks) != f.leaves {
			fail("a row group has %d columns, and the schema %d", len(chunks), f.leaves)
		}
	}
}

func parseSchema(c *cursor) []schemaElement {
	// Skipping first proves the sizes that the library would take on trust.
	start := c.at
	c.skip(tList)
	var elements []schemaElement
	reader := new(thrift.CompactProtocol).NewReaderFromBytes(c.data[start:c.at])
	if err := thrift.NewDecoder(reader).Decode(&elements); err != nil {
		stop(err)
	}
	return elements
}

func (f *footer) parseKeyValue(c *cursor) {
	var key, value []byte
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tBinary:
			key = c.binary()
		case 2<<4 | tBinary:
			value = c.binary()
		default:
			c.skip(t)
		}
	}
	f.metadata[string(key)] = string(value)
}

func (f *footer) parseRowGroup(c *cursor) {
	var block codec.Block
	var chunks []chunk
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tList:
			n, _ := c.list()
			chunks = make([]chunk, min(n, f.leaves+1))
			for i := range chunks {
				chunks[i].parse(c)
				block.Bytes += min(max(chunks[i].size, 0), f.size)
			}
		case 3<<4 | tInt64:
			block.Rows = c.varint()
		default:
			c.skip(t)
		}
	}
	if block.Rows < 0 || block.Rows > math.MaxInt64>>20 {
		fail("a row group has %d rows", block.Rows)
	}
	if block.Rows > 0 {
		f.blocks, f.chunks = append(f.blocks, block), append(f.chunks, chunks)
	}
}

func (k *chunk) parse(c *cursor) {
	k.nulls = -1
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 3<<4 | tStruct:
			k.parseMetadata(c)
		case 4<<4 | tInt64:
			k.offsetIndex.start = c.varint()
		case 5<<4 | tInt32:
			k.offsetIndex.size = c.varint()
		case 6<<4 | tInt64:
			k.columnIndex.start = c.varint()
		case 7<<4 | tInt32:
			k.columnIndex.size = c.varint()
		case 8<<4 | tStruct:
			stop(sqlerr.NotImplemented("Parquet encryption"))
		default:
			c.skip(t)
		}
	}
}

func (k *chunk) parseMetadata(c *cursor) {
	var dictionary int64
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 4<<4 | tInt32:
			k.codec = format.CompressionCodec(c.count())
		case 5<<4 | tInt64:
			k.values = c.varint()
		case 6<<4 | tInt64:
			k.plainSize = c.varint()
		case 7<<4 | tInt64:
			k.size = c.varint()
		case 9<<4 | tInt64:
			k.start = c.varint()
		case 11<<4 | tInt64:
			dictionary = c.varint()
		case 12<<4 | tStruct:
			k.parseStatistics(c)
		case 14<<4 | tInt64:
			k.bloom = c.varint()
		default:
			c.skip(t)
		}
	}
	if dictionary > 0 && dictionary < k.start {
		k.start = dictionary
	}
}

func (k *chunk) parseStatistics(c *cursor) {
	var oldMin, oldMax []byte
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tBinary:
			oldMax = c.binary()
		case 2<<4 | tBinary:
			oldMin = c.binary()
		case 3<<4 | tInt64:
			k.nulls = c.varint()
		case 4<<4 | tInt64:
			k.distinct = c.varint()
		case 5<<4 | tBinary:
			k.max = c.binary()
		case 6<<4 | tBinary:
			k.min = c.binary()
		default:
			c.skip(t)
		}
	}
	if k.min == nil && k.max == nil {
		k.min, k.max, k.signedOrder = oldMin, oldMax, true
	}
}
