package orc

import (
	"math"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const javaWriter = 0

// The versions from which Java's writer gets each kind of bound right. Other
// writers start at the second.
const stringsFixed, timestampsFixed, decimalsFixed = 1, 6, 7

// Bounds says nothing of what is damaged: reading it gives the error.
func (f *footer) Bounds(field types.Field) []source.ColumnStatistics {
	bounds := make([]source.ColumnStatistics, len(f.blocks))
	_ = codec.Attempt(func() {
		n, _ := f.column(field.Name)
		for i, block := range f.blocks {
			if n == nil {
				bounds[i].AllNulls = true
			} else if len(f.statistics) == len(f.blocks) && n.id < len(f.statistics[i]) && n.keepsValuesAs(field.Type) {
				bounds[i] = f.describe(f.statistics[i][n.id], n, field.Type, block.Rows)
			}
		}
	})
	return bounds
}

// keepsValuesAs reports whether reading n as t changes no value.
func (n *node) keepsValuesAs(t *types.Type) bool {
	switch {
	case n.stored == nil || n.kind == kindChar:
		return false
	case n.stored.IsIntegral() && t.IsIntegral():
		return n.stored.Kind <= t.Kind
	case n.kind == kindDecimal:
		return types.Equal(n.stored, t)
	}
	return storedKinds[n.stored.Kind] == storedKinds[t.Kind]
}

func (f *footer) describe(m message, n *node, t *types.Type, rows int64) source.ColumnStatistics {
	count := m.int(statsCount, -1)
	stats := source.ColumnStatistics{NoNulls: count == rows, AllNulls: count == 0 && m.int(statsNulls, 0) == 1}
	if count > 0 {
		stats.Min, stats.Max = f.bound(m, n, t, false), f.bound(m, n, t, true)
	}
	return stats
}

func (f *footer) bound(m message, n *node, t *types.Type, upper bool) types.Value {
	find := func(in message) (value, bool) {
		if upper {
			return in.find(boundMax)
		}
		return in.find(boundMin)
	}
	switch n.stored.Kind {
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		if v, ok := find(m.bytes(statsIntegers)); ok {
			return integerValue(unzigzag(v.number), t)
		}
	case types.KindFloat, types.KindDouble:
		// Only the sum shows a NaN, which is the greatest value.
		sum, summed := m.bytes(statsDoubles).find(boundSum)
		if v, ok := find(m.bytes(statsDoubles)); ok && summed && math.Abs(math.Float64frombits(sum.number)) <= math.MaxFloat64 {
			if t.Kind == types.KindFloat {
				return float32(math.Float64frombits(v.number))
			}
			return math.Float64frombits(v.number)
		}
	case types.KindString:
		if v, ok := find(m.bytes(statsStrings)); ok && f.writerVersion >= stringsFixed && t.Collation == "" && isASCII(v.bytes) {
			return string(v.bytes)
		}
	case types.KindDecimal:
		if v, ok := find(m.bytes(statsDecimals)); ok && (f.writer != javaWriter || f.writerVersion >= decimalsFixed) {
			if x, valid, fits := decimal.ParseScaled(string(v.bytes), t.Scale); valid && fits {
				return x
			}
		}
	case types.KindDate:
		if v, ok := find(m.bytes(statsDates)); ok && (f.gregorian || unzigzag(v.number) >= datetime.FirstGregorianDay) {
			return int32(unzigzag(v.number))
		}
	case types.KindTimestamp:
		return f.timestampBound(m.bytes(statsTimestamps), upper)
	}
	return nil
}

// isASCII is false of any bound that Java changed by passing it through a String.
func isASCII(text []byte) bool {
	for _, b := range text {
		if b >= 0x80 {
			return false
		}
	}
	return true
}

func integerValue(x int64, t *types.Type) types.Value {
	switch t.Layout() {
	case types.LayoutInt8:
		return int8(x)
	case types.LayoutInt16:
		return int16(x)
	case types.LayoutInt32:
		return int32(x)
	}
	return x
}

// timestampBound leaves room for two zones' offsets, as writers disagree on the
// zone of a bound.
func (f *footer) timestampBound(m message, upper bool) types.Value {
	v, ok := m.find(boundMinUTC)
	margin := int64(-2 * datetime.MicrosPerDay)
	if upper {
		v, ok = m.find(boundMaxUTC)
		margin = -margin
	}
	instant, fits := datetime.MulAdd(unzigzag(v.number), 1000, margin)
	if !ok || !fits || f.writerVersion < timestampsFixed || instant < datetime.FirstAgreedInstant {
		return nil
	}
	return instant
}

// Distinct is the size of a column's dictionary.
func (f *footer) Distinct(file store.File, field types.Field, block int) (entries int64) {
	_ = codec.Attempt(func() { // an estimate may be missing
		if n, _ := f.column(field.Name); n != nil && n.stored == types.String {
			entries = f.readStripe(file, block).encodings[n.id].int(encodingEntries, 0)
		}
	})
	return entries
}
