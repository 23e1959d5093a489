package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/format"
)

// pageHeader is what precedes a page of any kind.
type pageHeader struct {
	kind           format.PageType
	stored, size   int // compressed and not
	values         int // with nulls
	encoding       format.Encoding
	defEncoding    format.Encoding // version 1
	repEncoding    format.Encoding // version 1
	defSize        int             // version 2
	repSize        int             // version 2
	isUncompressed bool            // version 2
	offset         int64           // of the page, in the file
}

func (h *pageHeader) parse(c *cursor) {
	*h = pageHeader{kind: -1}
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tInt32:
			h.kind = format.PageType(c.count())
		case 2<<4 | tInt32:
			h.size = c.count()
		case 3<<4 | tInt32:
			h.stored = c.count()
		case 5<<4 | tStruct, 7<<4 | tStruct: // a dictionary's header starts as a data page's does
			h.parseV1(c)
		case 8<<4 | tStruct:
			h.parseV2(c)
		default:
			c.skip(t)
		}
	}
	if h.kind < 0 {
		fail("a page has no header")
	}
}

func (h *pageHeader) parseV1(c *cursor) {
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tInt32:
			h.values = c.count()
		case 2<<4 | tInt32:
			h.encoding = format.Encoding(c.count())
		case 3<<4 | tInt32:
			h.defEncoding = format.Encoding(c.count())
		case 4<<4 | tInt32:
			h.repEncoding = format.Encoding(c.count())
		default:
			c.skip(t)
		}
	}
}

func (h *pageHeader) parseV2(c *cursor) {
	for t := c.field(0); t != 0; t = c.field(t) {
		switch t {
		case 1<<4 | tInt32:
			h.values = c.count()
		case 4<<4 | tInt32:
			h.encoding = format.Encoding(c.count())
		case 5<<4 | tInt32:
			h.defSize = c.count()
		case 6<<4 | tInt32:
			h.repSize = c.count()
		case 7<<4 | tFalse:
			h.isUncompressed = true
		default:
			c.skip(t)
		}
	}
}

const (
	readAhead   = 128 << 10
	headerGuess = 256
)

// pager steps through the pages of a chunk.
type pager struct {
	file      io.ReaderAt
	codec     format.CompressionCodec
	next, end int64 // the next header, and the chunk's end
	fileSize  int64
	readAhead int

	buffer []byte // the file's bytes from start
	start  int64
}

func (p *pager) open(file io.ReaderAt, fileSize int64, k *chunk) {
	*p = pager{
		file: file, codec: k.codec, next: k.start, end: k.start + k.size,
		fileSize: fileSize, readAhead: readAhead, buffer: p.buffer[:0],
	}
}

// bytes returns n bytes of the file, borrowed until the next call. They may pass
// the chunk's end, because old writers left a dictionary's header out of its size.
func (p *pager) bytes(offset int64, n int) []byte {
	if offset < 0 || int64(n) > p.fileSize-offset {
		stop(errTruncated)
	}
	at := offset - p.start
	if at >= 0 && at+int64(n) <= int64(len(p.buffer)) {
		return p.buffer[at:][:n]
	}
	switch {
	case at < 0 || at > int64(len(p.buffer)):
		p.buffer, p.start = p.buffer[:0], offset
	case at > int64(len(p.buffer))/2: // moving what is left is cheap
		p.buffer, p.start = p.buffer[:copy(p.buffer, p.buffer[at:])], offset
	}
	wanted := min(int64(max(n+headerGuess, p.readAhead)), p.end-offset, p.fileSize-offset)
	skipped, kept := int(offset-p.start), len(p.buffer)
	p.buffer = grown(p.buffer, skipped+max(n, int(wanted)))
	readAt(p.file, p.buffer[kept:], p.start+int64(kept))
	return p.buffer[skipped:][:n]
}

// header moves to the next page, without reading it.
func (p *pager) header(h *pageHeader) {
	if p.next >= p.end || p.next >= p.fileSize {
		fail("a column ends before its row group does")
	}
	// A header's length is known only by parsing it.
	for guess := min(headerGuess, p.end-p.next); ; guess *= 16 {
		guess = min(guess, p.fileSize-p.next)
		c := cursor{data: p.bytes(p.next, int(guess))}
		err := attempt(func() { h.parse(&c) })
		if err == nil {
			h.offset = p.next + int64(c.at)
			p.next = h.offset + int64(h.stored)
			return
		}
		if !errors.Is(err, errTruncated) || guess == p.fileSize-p.next {
			stop(err)
		}
	}
}

// verbatim returns the content of a page that is stored as it is, as packed codes
// mostly are. It is borrowed until the next call.
func (p *pager) verbatim(h *pageHeader) ([]byte, bool) {
	stored := p.bytes(h.offset, h.stored)
	switch {
	case h.isUncompressed || p.codec == format.Uncompressed:
		return stored, h.stored == h.size
	case p.codec == format.Snappy && h.kind == format.DataPage && h.size > 0 && h.size < h.stored:
		var prefix [binary.MaxVarintLen32 + 3]byte // of one literal, whose length takes two bytes
		literal := append(binary.AppendUvarint(prefix[:0], uint64(h.size)), 61<<2, byte(h.size-1), byte((h.size-1)>>8))
		return stored[h.stored-h.size:], h.size <= 1<<16 && bytes.Equal(stored[:h.stored-h.size], literal)
	}
	return nil, false
}

// page returns the content of a page, in a pooled buffer.
func (p *pager) page(h *pageHeader) []byte {
	codec := p.codec
	if h.isUncompressed {
		codec = format.Uncompressed
	}
	page := decompress(codec, p.bytes(h.offset, h.stored), h.repSize+h.defSize, h.size)
	if p.next >= p.end { // some writers make a chunk one page, and a wide row has many
		release(p.buffer)
		p.buffer = nil
	}
	return page
}
