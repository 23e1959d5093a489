package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	pageLevels = 20 << 10
	pageBytes  = 1 << 20

	maxDictionaryMemory = 4 << 20
	maxBoundBytes       = 1 << 10 // longer strings would bloat the footer
)

// chunkWriter builds one leaf's chunk of a row group, in memory.
type chunkWriter struct {
	leaf       *leafPlan
	compressor compressor

	dictionary *key.Grouper
	plainOnly  bool // the dictionary was given up
	codedPages int

	// The page being built.
	levels, present int
	defs, reps      []uint32 // defs is empty while every value is present
	codes           []uint32 // or booleans
	plain           []byte

	pages           []byte
	totals          format.ColumnMetaData
	least, greatest types.Value
	unordered       bool // it holds NaN
}

func (c *chunkWriter) size() int64 { return int64(len(c.pages) + len(c.plain) + len(c.codes)) }

func (c *chunkWriter) allocated() int64 {
	size := int64(cap(c.pages) + cap(c.plain) + 4*(cap(c.defs)+cap(c.reps)+cap(c.codes)))
	if c.dictionary != nil {
		size += c.dictionary.Size()
	}
	return size
}

// add takes whole rows: their levels, and the values that are not null.
func (c *chunkWriter) add(e *entries, v, scratch *vector.Vector) {
	if e.defs != nil || len(c.defs) > 0 {
		c.padDefs(c.levels)
		c.defs = append(c.defs, e.defs...)
		c.padDefs(c.levels + e.count)
	}
	c.reps = append(c.reps, e.reps...)
	c.levels, c.present = c.levels+e.count, c.present+v.Len
	switch {
	case v.Len == 0:
	case c.leaf.plain == nil:
		v = scratch.Flatten(v)
		c.bound(v)
		for _, b := range stored[uint8](v) {
			c.codes = append(c.codes, uint32(b))
		}
	case c.plainOnly:
		c.addPlain(scratch.Flatten(v))
	default:
		c.addCoded(v, scratch)
	}
	if c.levels >= pageLevels || len(c.plain) >= pageBytes {
		c.endPage()
	}
}

func (c *chunkWriter) padDefs(n int) {
	var added []uint32
	c.defs, added = extended(c.defs, n-len(c.defs))
	fill(added, c.leaf.greatest.def)
}

func (c *chunkWriter) addPlain(v *vector.Vector) {
	c.bound(v)
	c.plain = c.leaf.plain(c.plain, v)
}

// exactType returns a type with t's layout, whose values are equal only if identical.
func exactType(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.KindFloat:
		return types.Int
	case t.Kind == types.KindDouble:
		return types.Long
	case t.Collation != "":
		return types.Binary
	}
	return t
}

func (c *chunkWriter) addCoded(v, scratch *vector.Vector) {
	t := exactType(c.leaf.t)
	if t != c.leaf.t {
		var exact vector.Vector
		exact.Alias(scratch.Flatten(v))
		exact.Type, exact.ID, v = t, 0, &exact
	}
	if c.dictionary == nil {
		c.dictionary = key.NewGrouper([]*types.Type{t})
	}
	c.codes = append(c.codes, c.dictionary.Assign([]*vector.Vector{v}, v.Len)...)
	if c.dictionary.Keys()[0].Size() > maxDictionaryMemory {
		c.endPage()
		c.plainOnly = true
	}
}

func (c *chunkWriter) bound(v *vector.Vector) {
	least, greatest := extremes(v, c.leaf.t)
	c.unordered = c.unordered || isNaN(least)
	if order, ok := source.Compare(least, c.least); !ok || order < 0 {
		c.least = least
	}
	if order, ok := source.Compare(greatest, c.greatest); !ok || order > 0 {
		c.greatest = greatest
	}
}

func (c *chunkWriter) endPage() {
	if c.levels == 0 {
		return
	}
	coded := c.leaf.plain != nil && len(c.codes) > 0
	if coded && c.codedPages == 0 && 4*c.dictionary.Len() > 3*len(c.codes) { // mostly distinct
		var decoded vector.Vector
		decoded.Gather(c.dictionary.Keys()[0], c.codes)
		c.addPlain(&decoded)
		c.plainOnly, coded = true, false
	}
	buffer := newBuffer(len(c.plain) + 5*(len(c.codes)+len(c.defs)+len(c.reps)))
	defer release(buffer)
	body, encoding := appendLevels(buffer[:0], c.reps, c.levels, c.leaf.greatest.rep), format.Plain
	body = appendLevels(body, c.defs, c.levels, c.leaf.greatest.def)
	switch {
	case coded:
		width := bits.Len(uint(c.dictionary.Len() - 1))
		body, encoding = appendRuns(append(body, byte(width)), c.codes, width), firstDictionaryEncoding
		c.codedPages++
	case c.leaf.plain == nil:
		body = appendPacked(body, c.codes, 1)
	default:
		body = append(body, c.plain...)
	}
	nulls := int64(c.levels - c.present)
	c.pages = c.appendPage(c.pages, body, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(c.levels), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	})})
	c.totals.NumValues += int64(c.levels)
	c.totals.Statistics.NullCount += nulls
	c.levels, c.present, c.defs, c.reps, c.codes, c.plain = 0, 0, c.defs[:0], c.reps[:0], c.codes[:0], c.plain[:0]
}

// appendLevels takes no levels to mean that all count are the greatest.
func appendLevels(dst []byte, levels []uint32, count int, greatest uint32) []byte {
	if greatest == 0 {
		return dst
	}
	width, start := bits.Len32(greatest), len(dst)+4
	if dst = append(dst, 0, 0, 0, 0); len(levels) > 0 {
		dst = appendRuns(dst, levels, width)
	} else {
		dst = appendRepeatedRun(dst, greatest, count, width)
	}
	binary.LittleEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

func (c *chunkWriter) appendPage(dst, body []byte, header format.PageHeader) []byte {
	const maxPageBytes = math.MaxInt32 / 5 * 4 // leaves room for data that does not compress
	if len(body) > maxPageBytes {
		fail("a few thousand values of %v take more than the %d bytes of a page", c.leaf.path, maxPageBytes)
	}
	buffer := newBuffer(len(body) + len(body)/5 + 64)
	defer release(buffer)
	compressed := c.compressor.compress(buffer, body)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(compressed))
	encoded := marshal(&header)
	c.totals.TotalUncompressedSize += int64(len(encoded) + len(body))
	c.totals.TotalCompressedSize += int64(len(encoded) + len(compressed))
	dst, added := extended(dst, len(encoded)+len(compressed))
	copy(added[copy(added, encoded):], compressed)
	return dst
}

// finish puts the chunk at offset, and starts the next.
func (c *chunkWriter) finish(offset int64, put func([]byte)) format.ColumnMetaData {
	c.endPage()
	m := &c.totals
	m.Type, m.PathInSchema, m.Codec = c.leaf.physical, c.leaf.path, c.compressor.codec
	m.Encoding, m.DataPageOffset = []format.Encoding{format.RLE}, offset
	if c.codedPages > 0 {
		entries := c.dictionary.Keys()[0]
		c.bound(entries)
		page := c.appendPage(nil, c.leaf.plain(c.plain, entries), format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries.Len), Encoding: firstDictionaryEncoding}),
		})
		put(page)
		m.Encoding, m.DictionaryPageOffset, m.DataPageOffset = append(m.Encoding, firstDictionaryEncoding), offset, offset+int64(len(page))
	}
	if c.codedPages == 0 || c.plainOnly { // without PLAIN, readers trust the dictionary to hold every value
		m.Encoding = append(m.Encoding, format.Plain)
	}
	put(c.pages)
	if c.least != nil && !c.unordered && c.leaf.physical != format.Int96 {
		least, greatest := c.encodeBound(c.least, -1), c.encodeBound(c.greatest, 1)
		if max(len(least), len(greatest)) <= maxBoundBytes {
			m.Statistics.MinValue, m.Statistics.MaxValue = least, greatest
		}
	}
	totals := c.totals
	*c = chunkWriter{
		leaf: c.leaf, compressor: c.compressor,
		defs: c.defs, reps: c.reps, codes: c.codes, plain: c.plain, pages: c.pages[:0],
	}
	return totals
}

// encodeBound gives a bound of zero the given sign, as the format asks.
func (c *chunkWriter) encodeBound(value types.Value, sign float64) []byte {
	switch value {
	case true:
		return []byte{1}
	case false:
		return []byte{0}
	case float32(0):
		value = float32(math.Copysign(0, sign))
	case float64(0):
		value = math.Copysign(0, sign)
	}
	encoded := c.leaf.plain(nil, vector.Of(c.leaf.t, value))
	if c.leaf.physical == format.ByteArray {
		return encoded[4:]
	}
	return encoded
}
