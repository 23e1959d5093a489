package parquet

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Longer strings would bloat the footer and the page indexes.
const (
	maxBoundBytes     = 1 << 10
	maxPageBoundBytes = 64
)

// extent is the least and greatest of some values. Both are nil if there are none.
type extent struct {
	least, greatest types.Value
	unordered       bool // one is NaN
}

func (e *extent) add(least, greatest types.Value) {
	e.unordered = e.unordered || isNaN(least)
	if order, ok := source.Compare(least, e.least); !ok || order < 0 {
		e.least = least
	}
	if order, ok := source.Compare(greatest, e.greatest); !ok || order > 0 {
		e.greatest = greatest
	}
}

// encode returns the bounds as they are stored, or nil if there can be none.
func (e *extent) encode(leaf *leafPlan) (least, greatest []byte) {
	if e.least == nil || e.unordered || leaf.physical == format.Int96 {
		return nil, nil
	}
	return leaf.encodeBound(e.least, -1), leaf.encodeBound(e.greatest, 1)
}

// encodeBound gives a bound of zero the given sign, as the format asks.
func (l *leafPlan) encodeBound(value types.Value, sign float64) []byte {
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
	encoded := l.plain(nil, vector.Of(l.t, value))
	if l.physical == format.ByteArray {
		return encoded[4:]
	}
	return encoded
}

// indexBuilder collects what a chunk's page indexes say.
type indexBuilder struct {
	column    format.ColumnIndex
	offsets   format.OffsetIndex
	rows      int64
	whole     extent
	unbounded bool // some page has values and no bounds
}

// pageIndexes is a chunk's two indexes, as they are stored. column may be nil.
type pageIndexes struct{ column, offsets []byte }

// addPage takes the page that lies from start to end among the chunk's data pages.
func (b *indexBuilder) addPage(leaf *leafPlan, bounds extent, rows int, nulls, start, end int64) {
	b.offsets.PageLocations = append(b.offsets.PageLocations, format.PageLocation{Offset: start, CompressedPageSize: int32(end - start), FirstRowIndex: b.rows})
	b.rows += int64(rows)
	least, greatest := bounds.encode(leaf)
	if bounds.least != nil {
		b.whole.add(bounds.least, bounds.greatest)
		b.whole.unordered = b.whole.unordered || bounds.unordered
		if leaf.physical == format.ByteArray {
			least, greatest = lowerBound(least), upperBound(greatest)
		}
		b.unbounded = b.unbounded || least == nil || greatest == nil
	}
	index := &b.column
	index.NullPages, index.NullCounts = append(index.NullPages, bounds.least == nil), append(index.NullCounts, nulls)
	index.MinValues, index.MaxValues = append(index.MinValues, slices.Clone(least)), append(index.MaxValues, slices.Clone(greatest))
}

// lowerBound cuts long text between two characters.
func lowerBound(text []byte) []byte {
	n := min(len(text), maxPageBoundBytes)
	for n > 0 && n < len(text) && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// upperBound returns short text that is no less than text, or nil.
func upperBound(text []byte) []byte {
	if len(text) <= maxPageBoundBytes {
		return text
	}
	for cut := lowerBound(text); len(cut) > 0; {
		last, size := utf8.DecodeLastRune(cut)
		if cut = cut[:len(cut)-size]; last != utf8.RuneError && utf8.ValidRune(last+1) {
			return utf8.AppendRune(slices.Clip(cut), last+1)
		}
	}
	return nil
}

func (b *indexBuilder) finish(firstPage int64) (indexes pageIndexes) {
	for i := range b.offsets.PageLocations {
		b.offsets.PageLocations[i].Offset += firstPage
	}
	if indexes.offsets = marshal(&b.offsets); !b.unbounded {
		indexes.column = marshal(&b.column)
	}
	return indexes
}

// bloomPlan is the size of a leaf's bloom filters.
type bloomPlan struct {
	distinct       int64 // 0 to go by each chunk's values
	falsePositives float64
	maxBytes       int64
}

// hash notes values in the PLAIN encoding, if the chunk is to have a bloom filter.
func (c *chunkWriter) hash(values []byte) {
	for c.leaf.bloom != nil && len(values) > 0 {
		size := c.leaf.width
		if c.leaf.physical == format.ByteArray {
			size, values = int(binary.LittleEndian.Uint32(values)), values[4:]
		}
		c.hashes, values = append(c.hashes, bloom.XXH64{}.Sum64(values[:size])), values[size:]
	}
}

// putBloomFilter puts the filter of the chunk that was last finished in the file.
func (c *chunkWriter) putBloomFilter(m *format.ColumnMetaData) {
	if len(c.hashes) == 0 {
		return
	}
	plan, distinct := c.leaf.bloom, int64(len(c.hashes))
	if plan.distinct > 0 {
		distinct = min(plan.distinct, rowGroupRows*64)
	}
	wanted := min(-float64(distinct)/math.Log1p(-math.Pow(plan.falsePositives, 1.0/8)), float64(plan.maxBytes))
	filter := make(bloom.SplitBlockFilter, 1<<bits.Len(uint(max(wanted/bloom.BlockSize, 1))-1))
	filter.InsertBulk(c.hashes)
	header := format.BloomFilterHeader{NumBytes: int32(len(filter.Bytes()))}
	header.Algorithm.Value, header.Hash.Value = &format.SplitBlockAlgorithm{}, &format.XxHash{}
	header.Compression.Value = &format.BloomFilterUncompressed{}
	m.BloomFilterOffset, c.hashes = c.file.offset, c.hashes[:0]
	c.file.put(marshal(&header), filter.Bytes())
	m.BloomFilterLength = int32(c.file.offset - m.BloomFilterOffset)
}
