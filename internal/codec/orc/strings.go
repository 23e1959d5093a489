package orc

import (
	"encoding/binary"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func (r *leafReader) openStrings(s *stripe, coded bool) {
	s.openIntegers(&r.secondary, r.column, lengthStream, false)
	if !coded {
		s.open(&r.raw, r.column, dataStream)
		return
	}
	s.open(&r.raw, r.column, dictionaryStream)
	s.openIntegers(&r.integers, r.column, dataStream, false)
	dictionary := vector.New(r.t, 0)
	for left := s.encodings[r.column].int(encodingEntries, 0); left > 0; left -= pieceRows {
		n := int(min(left, pieceRows))
		r.out.ResetViews(r.t, n)
		// Entries differ, so no more than one is empty.
		if bytes := r.readStrings(&r.out, n); bytes < n/2 {
			codec.Fail("a dictionary claims %d entries in %d bytes", n, bytes)
		}
		dictionary.Append(&r.out)
	}
	r.dictionary, r.nullCode = dictionary, uint32(dictionary.Len)
	if dictionary.ID = vector.NewID(); r.stored {
		dictionary.AppendNulls(1)
	}
}

func (r *leafReader) readCodes(codes []uint32, count int) {
	for i, code := range r.readNumbers(&r.integers, count) {
		if uint64(code) >= uint64(r.nullCode) {
			codec.Fail("a value is entry %d of a dictionary of %d", code, r.nullCode)
		}
		codes[i] = uint32(code)
	}
	if count < len(codes) && r.dictionary.Len == int(r.nullCode) {
		r.dictionary.AppendNulls(1) // for the nulls of a struct above
		r.dictionary.ID = vector.NewID()
	}
	spread(codes, r.flags, count, r.nullCode)
}

// inlineMasks keeps the text in the two words of a view, by its length.
var inlineMasks = func() (masks [vector.InlineBytes + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 4)) - 1, 1<<(8*max(n-4, 0)) - 1}
	}
	return masks
}()

// readStrings points the first n views of out into the stream's buffer, and
// returns the bytes that they take.
func (r *leafReader) readStrings(out *vector.Vector, n int) int {
	lengths, total, bits := r.readNumbers(&r.secondary, n), int64(0), int64(0)
	for _, length := range lengths {
		total, bits = total+length, bits|length
	}
	if uint64(bits|total) > maxBytes {
		codec.Fail("%d strings claim over %d bytes", n, maxBytes)
	}
	views := vector.Values[[2]uint64](out)[:n]
	if total == 0 {
		clear(views)
		return 0
	}
	text := r.raw.take(int(total))
	out.ShareBuffers(text)
	text, at := text[:total+vector.InlineBytes], uint64(0)
	for i, length := range lengths {
		head := text[at : at+vector.InlineBytes]
		prefix, rest := uint64(binary.LittleEndian.Uint32(head)), at<<32
		if length <= vector.InlineBytes {
			mask := &inlineMasks[length]
			prefix, rest = prefix&mask[0], binary.LittleEndian.Uint64(head[4:])&mask[1]
		}
		views[i] = [2]uint64{uint64(length) | prefix<<32, rest}
		at += uint64(length)
	}
	return int(total)
}
