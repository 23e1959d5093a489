package orc

import (
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// leafReader reads a column that has no children. Each kind uses a few of its streams.
type leafReader struct {
	presence
	footer *footer
	kind   kind
	t      *types.Type // of the same layout as the stored type

	raw       stream
	flagRuns  bitRuns
	integers  integerRuns // DATA
	secondary integerRuns // SECONDARY or LENGTH

	writerZone *datetime.Zone
	dictionary *vector.Vector // nil unless the stripe has one
	nullCode   uint32

	numbers []int64
	out     vector.Vector
}

func (r *leafReader) open(s *stripe) {
	r.presence.open(s)
	r.dictionary = nil
	coded := s.encoding(r.column)&dictionaryEncoding != 0
	if coded && r.t.Layout() != types.LayoutBytes {
		codec.Fail("a dictionary holds no strings")
	}
	switch r.kind {
	case kindBoolean, kindByte:
		s.openBits(&r.flagRuns, r.column, dataStream)
	case kindShort, kindInt, kindLong, kindDate:
		s.openIntegers(&r.integers, r.column, dataStream, true)
	case kindFloat, kindDouble:
		s.open(&r.raw, r.column, dataStream)
	case kindDecimal:
		r.openDecimals(s)
	case kindTimestamp, kindInstant:
		r.openTimestamps(s)
	default:
		r.openStrings(s, coded)
	}
}

func (r *leafReader) close() {
	for _, s := range []*stream{&r.bits.stream, &r.raw, &r.flagRuns.stream, &r.integers.stream, &r.secondary.stream} {
		s.close()
	}
}

func (r *leafReader) read(n int, parent []byte) *vector.Vector {
	count, out := r.next(n, parent), &r.out
	if r.dictionary != nil {
		r.readCodes(out.ResetDict(r.dictionary, n), count)
		return out
	}
	out.ResetViews(r.t, n)
	switch r.kind {
	case kindBoolean:
		r.flagRuns.read(out.Data[:count])
	case kindByte:
		r.flagRuns.byteRuns.read(out.Data[:count])
	case kindShort:
		narrow(vector.Values[int16](out), r.readNumbers(&r.integers, count))
	case kindInt:
		narrow(vector.Values[int32](out), r.readNumbers(&r.integers, count))
	case kindLong:
		r.integers.read(vector.Values[int64](out)[:count])
	case kindFloat, kindDouble:
		copy(out.Data, r.raw.take(count*out.Width()))
	case kindDate:
		r.readDates(vector.Values[int32](out)[:count])
	case kindDecimal:
		r.readDecimals(count)
	case kindTimestamp, kindInstant:
		if r.t.IsNanos() {
			micros, within := out.Nanos()
			r.readTimestamps(micros[:count], within)
		} else {
			r.readTimestamps(vector.Values[int64](out)[:count], nil)
		}
	default:
		r.readStrings(out, count)
	}
	if out.Valid = r.valid; count < n {
		spreadValues(out, r.flags, count)
	}
	return out
}

func (r *leafReader) readNumbers(runs *integerRuns, n int) []int64 {
	r.numbers = hot.Sized(r.numbers, n)
	runs.read(r.numbers)
	return r.numbers
}

func narrow[T int16 | int32](dst []T, src []int64) {
	dst = dst[:len(src)]
	for i, x := range src {
		dst[i] = T(x)
	}
}

func spreadValues(v *vector.Vector, flags []byte, count int) {
	if v.Type.IsNanos() {
		spreadValues(v.Children[0], flags, count)
		spreadValues(v.Children[1], flags, count)
		return
	}
	switch v.Width() {
	case 1:
		spread(v.Data, flags, count, 0)
	case 2:
		spread(vector.Values[uint16](v), flags, count, 0)
	case 4:
		spread(vector.Values[uint32](v), flags, count, 0)
	case 8:
		spread(vector.Values[uint64](v), flags, count, 0)
	default:
		spread(vector.Values[[2]uint64](v), flags, count, [2]uint64{})
	}
}
