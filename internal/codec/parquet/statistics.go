package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// flatLeaf returns the leaf that is the whole of a column, if there is one, and
// whether the file lacks the column.
func (f *footer) flatLeaf(column types.Field) (leaf *node, missing bool) {
	if attempt(func() { leaf = f.find(f.root, column) }) != nil {
		return nil, false
	}
	if leaf == nil || !leaf.isLeaf() || leaf.rep > 0 || f.conversion(leaf, column.Type) == nil {
		return nil, leaf == nil
	}
	return leaf, false
}

// Bounds implements [codec.Layout].
func (f *footer) Bounds(column types.Field) []source.ColumnStatistics {
	all := make([]source.ColumnStatistics, len(f.blocks))
	leaf, missing := f.flatLeaf(column)
	if leaf == nil {
		fill(all, source.ColumnStatistics{AllNulls: missing})
		return all
	}
	bound := boundReader{leaf: leaf, convert: f.conversion(leaf, column.Type)}
	defer bound.raw.release()
	signed, ordered := f.order(leaf, column.Type)
	for i, chunks := range f.chunks {
		k, stats := &chunks[leaf.leaf], &all[i]
		stats.NoNulls, stats.AllNulls = leaf.def == 0 || k.nulls == 0, leaf.def > 0 && k.nulls == f.blocks[i].Rows
		if !ordered || !signed && (k.signedOrder || !f.typeOrdered) {
			continue
		}
		stats.Min, stats.Max = bound.value(k.min), bound.value(k.max)
		if column.Type.IsFloating() {
			if isNaN(stats.Min) || isNaN(stats.Max) { // the writer compared with it
				stats.Min = nil
			}
			stats.Max = nil // Parquet's leaves out NaN, which is Spark's greatest
		}
	}
	return all
}

func isNaN(value types.Value) bool {
	return types.SameValue(value, math.NaN()) || types.SameValue(value, float32(math.NaN()))
}

// order reports whether a leaf compares as a signed number, and whether its
// order is that of its values once they are read as t.
func (f *footer) order(leaf *node, t *types.Type) (signed, ordered bool) {
	switch leaf.physical {
	case format.Int96:
		return false, false
	case format.ByteArray, format.FixedLenByteArray:
		if t.Kind == types.KindDecimal { // before Arrow 4, the C++ writer compared them wrongly
			return false, !strings.HasPrefix(f.createdBy, "parquet-cpp version")
		}
		return false, t.Layout() == types.LayoutBytes && t.Collation == "" &&
			(leaf.logical == nil && !leaf.interval || annotated[*format.StringType](leaf))
	}
	if leaf.unsigned() || t.Kind == types.KindByte || t.Kind == types.KindShort { // another type may wrap
		return !leaf.unsigned(), annotated[*format.IntType](leaf) && types.Equal(f.format.leafType(leaf), t)
	}
	return true, true
}

// boundReader converts bounds as the values are converted.
type boundReader struct {
	leaf    *node
	convert conversion
	raw     values
	out     vector.Vector
}

// value returns nil for a bound that is absent or makes no sense.
func (b *boundReader) value(stored []byte) types.Value {
	b.raw.reset(b.leaf.width())
	switch {
	case stored == nil:
		return nil
	case b.leaf.physical == format.ByteArray:
		as[vector.View](b.raw.extend(1))[0] = vector.MakeView(stored, b.raw.share(stored), 0)
	case len(stored) != b.raw.width || b.leaf.physical == format.Boolean && stored[0] > 1:
		return nil
	default:
		copy(b.raw.extend(1), stored)
	}
	if attempt(func() { b.convert(&b.out, &b.raw) }) != nil {
		return nil
	}
	return b.out.Value(0)
}

// fullDictionary is near the size at which writers give a dictionary up.
const fullDictionary = 1000 << 10

// Distinct implements [codec.Layout], from the size of the chunk's dictionary.
func (f *footer) Distinct(file store.File, column types.Field, block int) int64 {
	leaf, _ := f.flatLeaf(column)
	if leaf == nil {
		return 0
	}
	k := &f.chunks[block][leaf.leaf]
	if k.distinct > 0 {
		return k.distinct
	}
	var pages pager
	var first pageHeader
	pages.open(file, f.size, k)
	pages.readAhead = 0
	err := attempt(func() { pages.header(&first) })
	release(pages.buffer)
	switch {
	case err != nil || first.kind != format.DictionaryPage:
		return 0
	case first.size >= fullDictionary:
		return f.blocks[block].Rows
	}
	return int64(first.values)
}
