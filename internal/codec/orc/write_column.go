package orc

import (
	"encoding/binary"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// output is a stream being written.
type output struct{ plain, stored []byte }

// compress stores the chunks that are full.
func (o *output) compress(c compression) {
	if full := len(o.plain) - len(o.plain)%c.chunkBytes; full > 0 && c.codec != nil {
		o.stored = c.appendChunks(o.stored, o.plain[:full])
		o.plain = append(o.plain[:0], o.plain[full:]...)
	}
}

func (o *output) finish(c compression) []byte {
	if c.codec == nil || len(o.plain) == 0 && len(o.stored) == 0 {
		return o.plain
	}
	return c.appendChunks(o.stored, o.plain)
}

func (o *output) addIntegers(values []int64, signed bool) {
	o.plain = appendIntegerRuns(o.plain, values, signed)
}

// columnWriter builds one column of each stripe.
type columnWriter struct {
	*writer
	id       int
	t        *types.Type
	kind     kind
	children []*columnWriter
	mayCode  bool

	streams          [streamKinds]output
	present, flags   bitBuffer
	dictionary       *dictionaryWriter // nil once strings are stored as they are
	stripeSummary    summary
	fileSummary      summary
	flat, withValues vector.Vector
}

// scratch is memory that a leaf needs only while it takes a batch.
type scratch struct {
	rows    []uint32
	numbers []int64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (c *columnWriter) startStripe() {
	c.streams, c.present, c.flags = [streamKinds]output{}, bitBuffer{}, bitBuffer{}
	if c.stripeSummary, c.dictionary = (summary{}), nil; c.mayCode {
		c.dictionary = new(dictionaryWriter)
	}
}

func (c *columnWriter) size() int {
	size := len(c.present.bytes) + len(c.flags.bytes) + c.dictionary.size()
	for i := range c.streams {
		size += len(c.streams[i].plain) + len(c.streams[i].stored)
	}
	return size
}

// has reports whether readers expect a stream, even if it is empty.
func (c *columnWriter) has(stream streamKind) bool {
	switch stream {
	case presentStream:
		return c.stripeSummary.nulls
	case dataStream:
		return !c.t.IsNested()
	case lengthStream:
		return c.t.Layout() == types.LayoutBytes || c.t.Layout() == types.LayoutList
	case dictionaryStream:
		return c.dictionary != nil
	case secondaryStream:
		return c.kind == kindDecimal || c.kind == kindTimestamp || c.kind == kindInstant
	}
	return false
}

func (c *columnWriter) write(v *vector.Vector, s *scratch) {
	if v = c.dropNulls(v, s); v.Len == 0 {
		return
	}
	c.stripeSummary.count += int64(v.Len)
	s.numbers = hot.Sized(s.numbers, v.Len)
	if c.t.Layout() == types.LayoutBytes {
		c.writeStrings(v, s.numbers)
	} else {
		c.writeValues(c.flat.Flatten(v), s)
	}
	for i := range c.streams {
		c.streams[i].compress(c.compression)
	}
}

// dropNulls records which rows have values, and returns those.
func (c *columnWriter) dropNulls(v *vector.Vector, s *scratch) *vector.Vector {
	if !v.MayHaveNulls() {
		c.present.addOnes(v.Len)
		return v
	}
	s.rows = s.rows[:0]
	for i := range v.Len {
		if v.IsNull(i) {
			c.present.add(0)
		} else {
			c.present.add(1)
			s.rows = append(s.rows, uint32(i))
		}
	}
	if len(s.rows) == v.Len {
		return v
	}
	c.stripeSummary.nulls = true
	c.withValues.Gather(v, s.rows)
	return &c.withValues
}

func (c *columnWriter) writeValues(v *vector.Vector, s *scratch) {
	data, stats, n := &c.streams[dataStream], &c.stripeSummary, v.Len
	switch c.kind {
	case kindStruct:
		for i, child := range c.children {
			child.write(v.Children[i], s)
		}
	case kindList, kindMap:
		c.writeLists(v, s)
	case kindBoolean:
		for _, flag := range v.Data[:n] {
			c.flags.add(flag)
			stats.total += int64(flag)
		}
	case kindByte:
		data.plain = appendByteRuns(data.plain, v.Data[:n])
		stats.addIntegers(widen(s.numbers, vector.Values[int8](v)))
	case kindShort:
		c.writeIntegers(widen(s.numbers, vector.Values[int16](v)))
	case kindDate:
		for i, day := range vector.Values[int32](v)[:n] {
			s.numbers[i] = int64(datetime.ToHybridDay(day))
		}
		c.writeIntegers(s.numbers)
	case kindInt:
		c.writeIntegers(widen(s.numbers, vector.Values[int32](v)))
	case kindLong:
		c.writeIntegers(vector.Values[int64](v)[:n])
	case kindFloat:
		data.plain = append(data.plain, v.Data[:4*n]...)
		addFloats(stats, vector.Values[float32](v)[:n])
	case kindDouble:
		data.plain = append(data.plain, v.Data[:8*n]...)
		addFloats(stats, vector.Values[float64](v)[:n])
	case kindDecimal:
		c.writeDecimals(v, s.numbers)
	case kindTimestamp, kindInstant:
		if c.t.IsNanos() {
			micros, within := v.Nanos()
			c.writeTimestamps(micros[:n], within, s.numbers)
		} else {
			c.writeTimestamps(vector.Values[int64](v)[:n], nil, s.numbers)
		}
	}
}

func widen[T int8 | int16 | int32](dst []int64, src []T) []int64 {
	for i, x := range src[:len(dst)] {
		dst[i] = int64(x)
	}
	return dst
}

func (c *columnWriter) writeIntegers(values []int64) {
	c.streams[dataStream].addIntegers(values, true)
	c.stripeSummary.addIntegers(values)
}

func (c *columnWriter) writeLists(v *vector.Vector, s *scratch) {
	for i := range s.numbers {
		s.numbers[i] = int64(v.Offsets[i+1] - v.Offsets[i])
	}
	c.streams[lengthStream].addIntegers(s.numbers, false)
	var elements vector.Vector
	for i, child := range c.children {
		elements.Slice(v.Children[i], int(v.Offsets[0]), int(v.Offsets[v.Len]-v.Offsets[0]))
		child.write(&elements, s)
	}
}

func (c *columnWriter) writeDecimals(v *vector.Vector, scales []int64) {
	data := c.streams[dataStream].plain
	least, most := v.Decimal(0), v.Decimal(0)
	for i := range v.Len {
		x := v.Decimal(i)
		if x.Compare(least) < 0 {
			least = x
		} else if x.Compare(most) > 0 {
			most = x
		}
		sign := uint64(x.Hi >> 63)
		lo, hi := x.Lo<<1^sign, (uint64(x.Hi)<<1|x.Lo>>63)^sign
		for ; hi != 0; lo, hi = lo>>7|hi<<57, hi>>7 {
			data = append(data, byte(lo)|0x80)
		}
		data = binary.AppendUvarint(data, lo)
	}
	c.streams[dataStream].plain = data
	c.stripeSummary.include(least, most)
	fill(scales, int64(c.t.Scale))
	c.streams[secondaryStream].addIntegers(scales, true)
}

// writeTimestamps takes a nil within for timestamps of microseconds.
func (c *columnWriter) writeTimestamps(instants []int64, within []int16, numbers []int64) {
	zone := c.zone
	if c.kind == kindInstant {
		zone = datetime.UTC
	}
	epoch := epochSecond(zone)
	split := func(instant int64) (second, micros int64) {
		if c.t.Kind == types.KindTimestampNTZNanos {
			instant = fitting(zone.Instant(instant))
		}
		instant = fitting(zone.ToHybrid(instant))
		return datetime.FloorDiv(instant, datetime.MicrosPerSecond), datetime.FloorMod(instant, datetime.MicrosPerSecond)
	}
	for i, instant := range instants {
		second, micros := split(instant)
		if second < 0 && micros >= 1000 {
			second++ // readers take it off again
		}
		numbers[i] = second - epoch
	}
	c.streams[dataStream].addIntegers(numbers, true)
	for i, instant := range instants {
		_, micros := split(instant)
		if numbers[i] = codedNanos(micros); within != nil && within[i] != 0 {
			numbers[i] = (micros*1000 + int64(within[i])) << 3
		}
	}
	if c.streams[secondaryStream].addIntegers(numbers, false); within != nil {
		return // with no bounds
	}
	for i, instant := range instants {
		second, micros := split(instant)
		if second == -1 && micros >= 1000 {
			second = 0 // as it will be read
		}
		numbers[i] = second*1000 + micros/1000 + c.zone.HybridOffset(instant)/1000
	}
	c.stripeSummary.addIntegers(numbers)
}

func codedNanos(micros int64) int64 {
	if micros == 0 {
		return 0
	}
	zeros := int64(2)
	for ; micros%10 == 0; micros /= 10 {
		zeros++
	}
	return micros<<3 | zeros
}

// endStripe completes the streams, and returns the column's encoding.
func (c *columnWriter) endStripe() message {
	if c.stripeSummary.nulls {
		c.streams[presentStream].plain = appendByteRuns(nil, c.present.bytes)
	}
	if c.kind == kindBoolean {
		c.streams[dataStream].plain = appendByteRuns(nil, c.flags.bytes)
	}
	if c.dictionary != nil {
		c.checkDictionary()
	}
	switch {
	case c.dictionary != nil:
		c.writeDictionary()
		return message{}.with(encodingKind, dictionaryEncoding|version2Encoding).with(encodingEntries, int64(len(c.dictionary.entries)))
	case c.kind == kindBoolean, c.kind == kindByte, c.kind == kindFloat, c.kind == kindDouble, c.kind == kindStruct:
		return message{}.with(encodingKind, 0)
	}
	return message{}.with(encodingKind, version2Encoding)
}
