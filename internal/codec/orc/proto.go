package orc

import (
	"iter"
	"math"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

// The fields of the format's Protocol Buffers messages.
const (
	scriptFooterLength, scriptCompression, scriptChunkSize, scriptVersion = 1, 2, 3, 4
	scriptStatisticsLength, scriptWriterVersion, scriptMagic              = 5, 6, 8000

	footerHeaderLength, footerContentLength, footerStripes, footerTypes = 1, 2, 3, 4
	footerMetadata, footerRows, footerStatistics, footerIndexStride     = 5, 6, 7, 8
	footerWriter, footerCalendar, footerSoftware                        = 9, 11, 12

	stripeOffset, stripeIndexLength, stripeDataLength, stripeFooterLength, stripeRows = 1, 2, 3, 4, 5

	typeKind, typeChildren, typeNames, typeLength, typePrecision, typeScale, typeAttributes = 1, 2, 3, 4, 5, 6, 7

	pairKey, pairValue = 1, 2

	stripeStreams, stripeEncodings, stripeZone = 1, 2, 3
	streamKindField, streamColumn, streamBytes = 1, 2, 3
	encodingKind, encodingEntries              = 1, 2

	statisticsStripes, statisticsColumns = 1, 1

	statsCount, statsIntegers, statsDoubles, statsStrings, statsBooleans = 1, 2, 3, 4, 5
	statsDecimals, statsDates, statsBinary, statsTimestamps, statsNulls  = 6, 7, 8, 9, 10

	boundMin, boundMax, boundSum, boundMinUTC, boundMaxUTC = 1, 2, 3, 3, 4
	boundMinNanos, boundMaxNanos, boundOnly                = 5, 6, 1
)

// message is an encoded message. The format's are small and mostly unread, so each
// look-up scans it.
type message []byte

// value is a field's number or its bytes.
type value struct {
	number uint64
	bytes  message
}

// all yields each occurrence of a field.
func (m message) all(field protowire.Number) iter.Seq[value] {
	return func(yield func(value) bool) {
		for rest := m; len(rest) > 0; {
			number, wire, n := protowire.ConsumeTag(rest)
			rest = rest[consumed(n):]
			var v value
			switch wire {
			case protowire.VarintType:
				v.number, n = protowire.ConsumeVarint(rest)
			case protowire.Fixed64Type:
				v.number, n = protowire.ConsumeFixed64(rest)
			case protowire.BytesType:
				v.bytes, n = protowire.ConsumeBytes(rest)
			default:
				n = protowire.ConsumeFieldValue(number, wire, rest)
			}
			if rest = rest[consumed(n):]; number == field && !yield(v) {
				return
			}
		}
	}
}

func consumed(n int) int {
	if n < 0 {
		codec.Fail("its metadata is damaged")
	}
	return n
}

func (m message) find(field protowire.Number) (value, bool) {
	for v := range m.all(field) {
		return v, true
	}
	return value{}, false
}

func (m message) bytes(field protowire.Number) message {
	v, _ := m.find(field)
	return v.bytes
}

// int returns a count or a size, small enough that sums of a few cannot overflow.
func (m message) int(field protowire.Number, fallback int64) int64 {
	v, ok := m.find(field)
	if !ok {
		return fallback
	} else if v.number > math.MaxInt64>>8 {
		codec.Fail("its metadata holds the size %d", v.number)
	}
	return int64(v.number)
}

// list returns a repeated number, packed or not.
func (m message) list(field protowire.Number) (numbers []uint64) {
	for v := range m.all(field) {
		if v.bytes == nil {
			numbers = append(numbers, v.number)
		}
		for rest := v.bytes; len(rest) > 0; {
			number, n := protowire.ConsumeVarint(rest)
			numbers, rest = append(numbers, number), rest[consumed(n):]
		}
	}
	return numbers
}

func (m message) messages(field protowire.Number) (all []message) {
	for v := range m.all(field) {
		all = append(all, v.bytes)
	}
	return all
}

func (m message) with(field protowire.Number, number int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(number))
}

func (m message) withSigned(field protowire.Number, number int64) message {
	return m.with(field, int64(protowire.EncodeZigZag(number)))
}

func (m message) withDouble(field protowire.Number, number float64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), math.Float64bits(number))
}

func (m message) withBytes(field protowire.Number, bytes []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), bytes)
}

func pair(key, text string) message {
	return message{}.withBytes(pairKey, []byte(key)).withBytes(pairValue, []byte(text))
}
