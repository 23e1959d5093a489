package orc

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// maxBoundBytes is the longest string that statistics hold.
const maxBoundBytes = 1024

// summary is a column's statistics in a stripe or a file.
type summary struct {
	count       int64
	nulls       bool
	least, most types.Value // int64, float64, Int128 or string; timestamps are local milliseconds
	total       int64       // of true values, or of bytes
	sum         float64     // of floating-point values, by which readers tell that one is NaN
}

func (s *summary) include(least, most types.Value) {
	if order, ok := source.Compare(least, s.least); s.least == nil || ok && order < 0 {
		s.least = least
	}
	if order, ok := source.Compare(most, s.most); s.most == nil || ok && order > 0 {
		s.most = most
	}
}

func (s *summary) merge(other *summary) {
	s.count, s.nulls, s.total, s.sum = s.count+other.count, s.nulls || other.nulls, s.total+other.total, s.sum+other.sum
	s.include(other.least, other.most)
}

func (s *summary) addIntegers(values []int64) { s.include(slices.Min(values), slices.Max(values)) }

func addFloats[T float32 | float64](s *summary, values []T) {
	least, most, sum := math.Inf(1), math.Inf(-1), s.sum
	for _, value := range values {
		x := float64(value)
		if sum += x; x < least {
			least = x
		}
		if x > most {
			most = x
		}
	}
	// Java puts -0.0 before 0.0.
	if least == 0 {
		least = math.Copysign(0, -1)
	}
	if most == 0 {
		most = 0
	}
	s.sum = sum
	s.include(least, most)
}

func (s *summary) encode(t *types.Type) message {
	m := message{}.with(statsCount, s.count).with(statsNulls, 0)
	if s.nulls {
		m = message{}.with(statsCount, s.count).with(statsNulls, 1)
	}
	var bounds message
	switch least := s.least.(type) {
	case int64:
		bounds = bounds.withSigned(boundMin, least).withSigned(boundMax, s.most.(int64))
		if t.Kind == types.KindTimestamp {
			const anyNanos = 1_000_000 // each is stored plus one
			bounds = message{}.withSigned(boundMinUTC, least).withSigned(boundMaxUTC, s.most.(int64)).
				with(boundMinNanos, 1).with(boundMaxNanos, anyNanos)
		}
	case float64:
		bounds = bounds.withDouble(boundMin, least).withDouble(boundMax, s.most.(float64)).withDouble(boundSum, s.sum)
	case types.Int128:
		bounds = bounds.withBytes(boundMin, decimal.Append(nil, least, t.Scale)).
			withBytes(boundMax, decimal.Append(nil, s.most.(types.Int128), t.Scale))
	case string:
		most := s.most.(string)
		if max(len(least), len(most)) > maxBoundBytes || !utf8.ValidString(least) || !utf8.ValidString(most) {
			return m // Java takes string statistics that lack bounds for those of nulls
		}
		bounds = bounds.withBytes(boundMin, []byte(least)).withBytes(boundMax, []byte(most)).withSigned(boundSum, s.total)
	}
	switch storedKinds[t.Kind] {
	case kindBoolean:
		return m.withBytes(statsBooleans, bounds.withBytes(boundOnly, binary.AppendUvarint(nil, uint64(s.total))))
	case kindByte, kindShort, kindInt, kindLong:
		return m.withBytes(statsIntegers, bounds)
	case kindFloat, kindDouble:
		return m.withBytes(statsDoubles, bounds)
	case kindString:
		return m.withBytes(statsStrings, bounds)
	case kindDecimal:
		return m.withBytes(statsDecimals, bounds)
	case kindDate:
		return m.withBytes(statsDates, bounds)
	case kindTimestamp:
		return m.withBytes(statsTimestamps, bounds)
	case kindBinary:
		return m.withBytes(statsBinary, bounds.withSigned(boundOnly, s.total))
	}
	return m
}
