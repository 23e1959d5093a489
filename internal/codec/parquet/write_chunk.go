package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec/block"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	pageLevels = 20 << 10
	pageBytes  = 1 << 20

	// After a batch of so many values, a whole page is likely, and gets its room at once.
	busyBatch = vector.BatchRows / 2

	maxDictionaryMemory = 4 << 20
	// A column that had no use for a dictionary tries again after so many row groups.
	retryDictionaryAfter = 4
)

// coding is the way that a chunk takes its next values.
type coding uint8

const (
	undecided coding = iota // they wait, to be judged a page at a time
	coded
	plain
)

// chunkWriter builds one leaf's chunk of a row group, in memory.
type chunkWriter struct {
	leaf *leafPlan
	file *encoder

	coding      coding
	dictionary  *key.Grouper
	codedPages  int
	plainGroups int // row groups that are still to go without a dictionary

	// The page being built. Its values are in one of waiting, codes and plain.
	rows, levels, present int
	defs, reps            []uint32 // defs is empty while every value is present
	waiting               vector.Vector
	codes                 []uint32 // or booleans
	plain                 []byte
	bounds                extent

	pages  [][]byte // in the encoder's arena
	totals format.ColumnMetaData
	index  indexBuilder
	hashes []uint64 // for a bloom filter
}

func (c *chunkWriter) size() int64 {
	return c.totals.TotalCompressedSize + int64(len(c.plain)+len(c.codes)) + c.waiting.Size()
}

// allocated leaves out the finished pages.
func (c *chunkWriter) allocated() int64 {
	size := int64(cap(c.plain)+4*(cap(c.defs)+cap(c.reps)+cap(c.codes))+8*cap(c.hashes)) + c.waiting.Size()
	if c.dictionary != nil {
		size += c.dictionary.Size()
	}
	return size
}

// add takes the rows of the shredder's batch: their levels, and the values that are not null.
func (c *chunkWriter) add(e *entries, v *vector.Vector, s *shredder) {
	if e.defs != nil || len(c.defs) > 0 {
		c.padDefs(c.levels)
		c.defs = appendToPage(c.defs, e.defs)
		c.padDefs(c.levels + e.count)
	}
	c.reps = appendToPage(c.reps, e.reps)
	c.rows, c.levels, c.present = c.rows+s.batch.Len, c.levels+e.count, c.present+v.Len
	if c.coding == undecided && c.waiting.Len == 0 {
		c.decideEarly(v)
	}
	switch {
	case v.Len == 0:
	case c.leaf.plain == nil:
		var added []uint32
		v = s.flat.Flatten(v)
		c.bounds.add(extremes(v, c.leaf.t))
		c.codes, added = extended(c.codes, v.Len)
		for i, b := range stored[uint8](v) {
			added[i] = uint32(b)
		}
	case c.coding == plain:
		c.addPlain(s.flat.Flatten(v))
	case c.coding == coded:
		c.addCoded(v, &s.flat)
	default:
		if c.waiting.Len == 0 && v.Len >= busyBatch {
			c.waiting.Reserve(pageLevels)
		}
		c.waiting.Append(v)
	}
	if c.levels+busyBatch > pageLevels || len(c.plain) >= pageBytes || c.waiting.Size() >= 2*pageBytes ||
		c.coding == coded && c.dictionary != nil && c.dictionary.Keys()[0].Size() > maxDictionaryMemory {
		c.endPage(s)
	}
}

func (c *chunkWriter) decideEarly(v *vector.Vector) {
	switch {
	case c.leaf.noDictionary || c.plainGroups > 0:
		c.coding = plain
	case v.Shape == vector.Dict && 4*v.Dict.Len <= v.Len:
		c.coding = coded
	default:
		c.waiting.Reset(c.leaf.t, 0)
	}
}

// decide codes the waiting values, unless most are distinct. They waited so that
// the many columns of a wide row do not each grow a table only to drop it.
func (c *chunkWriter) decide(s *shredder) {
	waiting := &c.waiting
	if 4*s.distinct(waiting) > 3*waiting.Len {
		c.coding, c.dictionary = plain, nil
		if c.addPlain(waiting); waiting.Len >= vector.BatchRows {
			c.plainGroups = retryDictionaryAfter
		}
	} else {
		c.coding = coded
		for from := 0; from < waiting.Len; from += vector.BatchRows {
			s.gathered.Slice(waiting, from, min(vector.BatchRows, waiting.Len-from))
			c.addCoded(&s.gathered, &s.flat)
		}
	}
	c.waiting = vector.Vector{}
}

func appendToPage(page, more []uint32) []uint32 {
	if len(more) >= busyBatch && cap(page) < pageLevels {
		page = slices.Grow(page, pageLevels)
	}
	return append(page, more...)
}

func (c *chunkWriter) padDefs(n int) {
	var added []uint32
	c.defs, added = extended(c.defs, n-len(c.defs))
	fill(added, c.leaf.greatest.def)
}

func (c *chunkWriter) addPlain(v *vector.Vector) {
	c.bounds.add(extremes(v, c.leaf.t))
	if cap(c.plain) == 0 && v.Len >= busyBatch && c.leaf.physical != format.ByteArray {
		c.plain = make([]byte, 0, min(pageLevels*c.leaf.width, pageBytes))
	}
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

// asExact returns the flat vector v as one of its exact type.
func asExact(v *vector.Vector) *vector.Vector {
	exact := new(vector.Vector)
	exact.Alias(v)
	exact.Type, exact.ID = exactType(v.Type), 0
	return exact
}

func (c *chunkWriter) addCoded(v, scratch *vector.Vector) {
	t := exactType(c.leaf.t)
	if t != c.leaf.t {
		v = asExact(scratch.Flatten(v))
	}
	if c.dictionary == nil {
		c.dictionary = key.NewGrouper([]*types.Type{t})
	}
	c.codes = appendToPage(c.codes, c.dictionary.Assign([]*vector.Vector{v}, v.Len))
}

func (c *chunkWriter) endPage(s *shredder) {
	if c.levels == 0 {
		return
	}
	if c.waiting.Len > 0 {
		c.decide(s)
	}
	buffer := newBuffer(len(c.plain) + 5*(len(c.codes)+len(c.defs)+len(c.reps)))
	defer release(buffer)
	body, encoding := appendLevels(buffer[:0], c.reps, c.levels, c.leaf.greatest.rep), format.Plain
	body = appendLevels(body, c.defs, c.levels, c.leaf.greatest.def)
	switch {
	case c.leaf.plain == nil:
		body = appendPacked(body, c.codes, 1)
	case len(c.codes) > 0:
		entries := c.dictionary.Keys()[0]
		c.bounds.add(extremes(s.used(entries, c.codes), c.leaf.t))
		width := bits.Len(uint(entries.Len - 1))
		body, encoding = appendRuns(append(body, byte(width)), c.codes, width), firstDictionaryEncoding
		if c.codedPages++; entries.Size() > maxDictionaryMemory {
			c.coding = plain
		}
	default:
		body = append(body, c.plain...)
		c.hash(c.plain)
	}
	nulls, before := int64(c.levels-c.present), c.totals.TotalCompressedSize
	c.pages = c.appendPage(c.pages, body, format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues: int32(c.levels), Encoding: encoding, DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		Statistics: format.Statistics{NullCount: nulls},
	})})
	c.index.addPage(c.leaf, c.bounds, c.rows, nulls, before, c.totals.TotalCompressedSize)
	c.totals.NumValues += int64(c.levels)
	c.totals.Statistics.NullCount += nulls
	c.rows, c.levels, c.present, c.bounds = 0, 0, 0, extent{}
	c.defs, c.reps, c.codes, c.plain = c.defs[:0], c.reps[:0], c.codes[:0], c.plain[:0]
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

func (c *chunkWriter) appendPage(pieces [][]byte, body []byte, header format.PageHeader) [][]byte {
	const maxPageBytes = math.MaxInt32 / 5 * 4 // leaves room for data that does not compress
	if len(body) > maxPageBytes {
		fail("a few thousand values of %v take more than the %d bytes of a page", c.leaf.path, maxPageBytes)
	}
	buffer := newBuffer(block.Bound(len(body)))
	defer release(buffer)
	compressed := c.file.compressor.compress(buffer, body)
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(body)), int32(len(compressed))
	encoded := marshal(&header)
	c.totals.TotalUncompressedSize += int64(len(encoded) + len(body))
	c.totals.TotalCompressedSize += int64(len(encoded) + len(compressed))
	return c.file.arena.keep(c.file.arena.keep(pieces, encoded), compressed)
}

// finish puts the chunk in the file, and starts the next.
func (c *chunkWriter) finish(s *shredder) (format.ColumnMetaData, pageIndexes) {
	c.endPage(s)
	m, file := &c.totals, c.file
	m.Type, m.PathInSchema, m.Codec = c.leaf.physical, c.leaf.path, file.compressor.codec
	m.Encoding = []format.Encoding{format.RLE}
	if c.codedPages > 0 {
		entries := c.dictionary.Keys()[0]
		body := c.leaf.plain(c.plain, entries)
		c.hash(body)
		m.Encoding, m.DictionaryPageOffset = append(m.Encoding, firstDictionaryEncoding), file.offset
		file.put(c.appendPage(nil, body, format.PageHeader{
			Type:                 format.DictionaryPage,
			DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(entries.Len), Encoding: firstDictionaryEncoding}),
		})...)
	}
	if c.codedPages == 0 || c.coding == plain { // without PLAIN, readers trust the dictionary to hold every value
		m.Encoding = append(m.Encoding, format.Plain)
	}
	m.DataPageOffset = file.offset
	file.put(c.pages...)
	if least, greatest := c.index.whole.encode(c.leaf); max(len(least), len(greatest)) <= maxBoundBytes {
		m.Statistics.MinValue, m.Statistics.MaxValue = least, greatest
	}
	totals, indexes := c.totals, c.index.finish(m.DataPageOffset)
	*c = chunkWriter{
		leaf: c.leaf, file: file, plainGroups: max(c.plainGroups-1, 0),
		defs: c.defs, reps: c.reps, codes: c.codes, plain: c.plain, hashes: c.hashes,
	}
	return totals, indexes
}

// arena holds a row group's finished pages in pooled blocks, so that none is moved
// as its chunk grows.
type arena struct {
	blocks [][]byte
	size   int
}

// keep copies data, and appends the pieces that hold it.
func (a *arena) keep(pieces [][]byte, data []byte) [][]byte {
	const maxBlock = 1 << 20
	for len(data) > 0 {
		if n := len(a.blocks); n == 0 || len(a.blocks[n-1]) == cap(a.blocks[n-1]) {
			a.blocks = append(a.blocks, newBuffer(max(min(a.size, maxBlock)-padding, 0))[:0])
			a.size += cap(a.blocks[n])
		}
		last := &a.blocks[len(a.blocks)-1]
		piece := (*last)[len(*last):cap(*last)]
		piece = piece[:copy(piece, data)]
		*last, data, pieces = (*last)[:len(*last)+len(piece)], data[len(piece):], append(pieces, piece)
	}
	return pieces
}

func (a *arena) release() {
	for _, b := range a.blocks {
		release(b)
	}
	*a = arena{}
}
