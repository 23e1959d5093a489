package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	minSkippedRows = 512 // a shorter gap costs more in small windows than it saves
	maxBloomProbes = 64
)

// span is some rows of a row group. A list of them ascends, and none overlap.
type span struct{ from, to int64 }

// Skip implements [codec.Skipper].
func (d *decoder) Skip(filter source.Filter, decoded func(column int) int) {
	s := skipper{d, decoded, []span{{0, d.footer.blocks[d.block].Rows}}}
	_ = attempt(func() { d.spans = s.spans(filter) }) // the data may be sound though an index is not
}

// skipper finds the rows of a row group that may pass a filter.
type skipper struct {
	*decoder
	decoded func(column int) int
	all     []span
}

func (s *skipper) spans(filter source.Filter) (spans []span) {
	switch filter.Op {
	case source.And:
		spans = s.all
		for i := 0; i < len(filter.Children) && len(spans) > 0; i++ {
			spans = intersect(spans, s.spans(filter.Children[i]))
		}
		return spans
	case source.Or:
		for _, child := range filter.Children {
			spans = append(spans, s.spans(child)...)
		}
		return joined(spans)
	}
	if column := s.decoded(filter.Column); column >= 0 {
		return s.test(filter, s.fields[column])
	}
	return s.all
}

func intersect(a, b []span) (both []span) {
	for len(a) > 0 && len(b) > 0 {
		if common := (span{max(a[0].from, b[0].from), min(a[0].to, b[0].to)}); common.from < common.to {
			both = append(both, common)
		}
		if a[0].to < b[0].to {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

// joined sorts spans, and joins those that overlap or nearly do.
func joined(spans []span) (all []span) {
	slices.SortFunc(spans, func(a, b span) int { return int(a.from - b.from) })
	for _, next := range spans {
		if n := len(all); n > 0 && next.from < all[n-1].to+minSkippedRows {
			all[n-1].to = max(all[n-1].to, next.to)
		} else {
			all = append(all, next)
		}
	}
	return all
}

func (s *skipper) test(filter source.Filter, column types.Field) []span {
	leaf, t, missing := s.footer.flatLeaf(column, filter.Fields)
	nested := len(filter.Fields) > 0
	filter.Fields = nil
	mayMatch := func(stats source.ColumnStatistics) bool {
		return source.MayMatch(filter, func(int) source.ColumnStatistics { return stats })
	}
	if leaf == nil {
		if mayMatch(source.ColumnStatistics{AllNulls: missing}) {
			return s.all
		}
		return nil
	}
	k := &s.footer.chunks[s.block][leaf.leaf]
	probe := filter.Op == source.In && k.bloom > 0 && len(filter.Values) <= maxBloomProbes
	if !nested && !probe && k.columnIndex.size == 0 { // the chunk's bounds chose the row group
		return s.all
	}
	bounds := s.footer.newBoundReader(leaf, t)
	defer bounds.raw.release()
	if !mayMatch(bounds.ofChunk(k, s.all[0].to)) || probe && !s.mayHold(k, bounds, filter.Values) {
		return nil
	}
	return s.pageSpans(k, bounds, mayMatch)
}

func (s *skipper) pageSpans(k *chunk, bounds *boundReader, mayMatch func(source.ColumnStatistics) bool) []span {
	if k.columnIndex.size == 0 {
		return s.all
	}
	rows := s.all[0].to
	pages, index := readPageLocations(s.file, s.footer.size, k, rows), readColumnIndex(s.file, s.footer.size, k)
	if len(pages) == 0 || len(index.nullPages) != len(pages) || len(index.least) != len(pages) || len(index.greatest) != len(pages) {
		return s.all
	}
	var spans []span
	for i, page := range pages {
		within, nulls := span{page.firstRow, rows}, int64(-1)
		if i+1 < len(pages) {
			within.to = pages[i+1].firstRow
		}
		if i < len(index.nulls) {
			nulls = index.nulls[i]
		}
		var stats source.ColumnStatistics
		if index.nullPages[i] { // some writers say so of any page that they have no bounds for
			stats.AllNulls = bounds.leaf.def > 0 && nulls == within.to-within.from
		} else {
			stats.NoNulls = nulls == 0
			stats.Min, stats.Max = bounds.both(index.least[i], index.greatest[i], false)
		}
		if mayMatch(stats) {
			spans = append(spans, within)
		}
	}
	return joined(spans)
}

// mayHold asks a chunk's bloom filter.
func (s *skipper) mayHold(k *chunk, bounds *boundReader, values []types.Value) bool {
	start, size := readBloomHeader(s.file, s.footer.size, k.bloom)
	return size == 0 || slices.ContainsFunc(values, func(value types.Value) bool {
		stored, ok := bounds.storedForm(value)
		if !ok {
			return true
		}
		found, err := bloom.CheckSplitBlock(io.NewSectionReader(s.file, start, size), size, bloom.XXH64{}.Sum64(stored))
		return found || err != nil
	})
}

// storedForm returns the only bytes that read as value. It fails if there may be
// others, as for zero and NaN, or if it cannot tell.
func (b *boundReader) storedForm(value types.Value) (stored []byte, ok bool) {
	var word int64
	switch x := value.(type) {
	case string:
		return []byte(x), b.ordered
	case float32:
		word, ok = int64(math.Float32bits(x)), x < 0 || x > 0
	case float64:
		word, ok = int64(math.Float64bits(x)), x < 0 || x > 0
	case types.Int128:
		word, ok = x.Narrow()
	case int8:
		word, ok = int64(x), true
	case int16:
		word, ok = int64(x), true
	case int32:
		word, ok = int64(x), b.t.Kind != types.KindDate || x > datetime.FirstGregorianDay
	case int64:
		word, ok = x, b.t.Kind != types.KindTimestamp || x >= firstOrderedInstant
	}
	if !ok || !b.ordered || !slices.Contains([]format.Type{format.Int32, format.Int64, format.Float, format.Double}, b.leaf.physical) {
		return nil, false
	}
	stored = binary.LittleEndian.AppendUint64(nil, uint64(word))[:b.leaf.width()]
	return stored, types.SameValue(b.value(stored), value)
}
