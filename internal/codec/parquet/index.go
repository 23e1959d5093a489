package parquet

import (
	"io"

	"github.com/parquet-go/parquet-go/bloom"
)

// region is some bytes of a file.
type region struct{ start, size int64 }

func (r region) read(file io.ReaderAt, fileSize int64) *cursor {
	if r.start < 0 || r.size < 0 || r.size > fileSize-r.start {
		stop(errTruncated)
	}
	data := make([]byte, r.size)
	readAt(file, data, r.start)
	return &cursor{data: data}
}

// pageLocation is an entry of a chunk's offset index.
type pageLocation struct{ offset, firstRow int64 }

// readPageLocations returns nil if the chunk has no offset index.
func readPageLocations(file io.ReaderAt, fileSize int64, k *chunk, rows int64) (pages []pageLocation) {
	if k.offsetIndex.size == 0 {
		return nil
	}
	c := k.offsetIndex.read(file, fileSize)
	for t := c.field(0); t != 0; t = c.field(t) {
		if t == 1<<4|tList {
			pages = readList(c, parsePageLocation)
		} else {
			c.skip(t)
		}
	}
	for i, page := range pages {
		if page.firstRow >= rows || i == 0 && page.firstRow != 0 || i > 0 && page.firstRow <= pages[i-1].firstRow {
			fail("the pages in an offset index are out of order")
		}
	}
	return pages
}

func parsePageLocation(c *cursor) (page pageLocation) {
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tInt64:
			page.offset = c.varint()
		case 3<<4 | tInt64:
			page.firstRow = c.varint()
		default:
			c.skip(t)
		}
	}
	return page
}

func readList[T any](c *cursor, element func(*cursor) T) (all []T) {
	for n, _ := c.list(); n > 0; n-- {
		all = append(all, element(c))
	}
	return all
}

// columnIndex describes each page of a chunk.
type columnIndex struct {
	nullPages       []bool
	least, greatest [][]byte
	nulls           []int64 // may be absent
}

func readColumnIndex(file io.ReaderAt, fileSize int64, k *chunk) (index columnIndex) {
	c := k.columnIndex.read(file, fileSize)
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tList:
			index.nullPages = readList(c, func(c *cursor) bool { return c.byte() == tTrue })
		case 2<<4 | tList:
			index.least = readList(c, (*cursor).binary)
		case 3<<4 | tList:
			index.greatest = readList(c, (*cursor).binary)
		case 5<<4 | tList:
			index.nulls = readList(c, (*cursor).varint)
		default:
			c.skip(t)
		}
	}
	return index
}

// readBloomHeader returns where a bloom filter's bits lie. Their size is 0 if the
// filter is of a kind that we do not know.
func readBloomHeader(file io.ReaderAt, fileSize, offset int64) (start, size int64) {
	const headerBytes = 64
	c, known := region{offset, min(headerBytes, fileSize-offset)}.read(file, fileSize), true
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tInt32:
			size = int64(c.count())
			continue
		case 2<<4 | tStruct, 3<<4 | tStruct, 4<<4 | tStruct: // its algorithm, hash and compression
			choice := *c
			known = known && choice.field(0) == 1<<4|tStruct
		}
		c.skip(t)
	}
	if start = offset + int64(c.at); !known || size%bloom.BlockSize != 0 || size > fileSize-start {
		return 0, 0
	}
	return start, size
}
