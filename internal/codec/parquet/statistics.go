package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// flatLeaf returns the leaf that is the whole of a column, or of the field of it that
// fields lead to, if there is one; its wanted type; and whether the file lacks it.
func (f *footer) flatLeaf(column types.Field, fields []int) (leaf *node, t *types.Type, missing bool) {
	if attempt(func() {
		for leaf = f.find(f.root, column); leaf != nil && len(fields) > 0 && !leaf.isLeaf() && leaf.logical == nil; fields = fields[1:] {
			column = column.Type.Fields[fields[0]]
			leaf = f.find(leaf, column)
		}
	}) != nil {
		return nil, nil, false
	}
	if leaf == nil || len(fields) > 0 || !leaf.isLeaf() || leaf.rep > 0 || f.conversion(leaf, column.Type) == nil {
		return nil, nil, leaf == nil
	}
	return leaf, column.Type, false
}

// Bounds implements [codec.Layout].
func (f *footer) Bounds(column types.Field) []source.ColumnStatistics {
	all := make([]source.ColumnStatistics, len(f.blocks))
	leaf, t, missing := f.flatLeaf(column, nil)
	if leaf == nil {
		fill(all, source.ColumnStatistics{AllNulls: missing})
		return all
	}
	bounds := f.newBoundReader(leaf, t)
	defer bounds.raw.release()
	for i, chunks := range f.chunks {
		all[i] = bounds.ofChunk(&chunks[leaf.leaf], f.blocks[i].Rows)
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
	footer          *footer
	leaf            *node
	t               *types.Type
	signed, ordered bool
	convert         conversion
	raw             values
	out             vector.Vector
}

func (f *footer) newBoundReader(leaf *node, t *types.Type) *boundReader {
	b := &boundReader{footer: f, leaf: leaf, t: t, convert: f.conversion(leaf, t)}
	b.signed, b.ordered = f.order(leaf, t)
	return b
}

func (b *boundReader) ofChunk(k *chunk, rows int64) (stats source.ColumnStatistics) {
	stats.NoNulls, stats.AllNulls = b.leaf.def == 0 || k.nulls == 0, b.leaf.def > 0 && k.nulls == rows
	stats.Min, stats.Max = b.both(k.min, k.max, k.signedOrder)
	return stats
}

// firstOrderedInstant is where rebasing is sure to keep the order of timestamps.
const firstOrderedInstant = datetime.FirstAgreedInstant + 2*datetime.MicrosPerDay

// both returns what stored bounds prove of the values, in Spark's order.
func (b *boundReader) both(storedMin, storedMax []byte, signedOrder bool) (least, greatest types.Value) {
	if !b.ordered || !b.signed && (signedOrder || !b.footer.typeOrdered) {
		return nil, nil
	}
	least, greatest = b.value(storedMin), b.value(storedMax)
	switch {
	case isNaN(least) || isNaN(greatest): // the writer compared with it
		return nil, nil
	case b.t.IsFloating(): // Parquet's greatest leaves out NaN, which is Spark's
		return least, nil
	case b.t.Kind == types.KindTimestamp && b.footer.datetimeCalendar().Mode == rebase.Legacy:
		if micros, ok := least.(int64); !ok || micros < firstOrderedInstant {
			return nil, nil
		}
	}
	return least, greatest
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
	leaf, _, _ := f.flatLeaf(column, nil)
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
