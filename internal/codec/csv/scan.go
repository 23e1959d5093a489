package csv

import (
	"bytes"
	"math/bits"

	"github.com/firesteel-sql/firesteel/internal/simd"
)

// scanner finds the plain records of a chunk: those whose quotes only enclose
// whole fields or are escaped, with no escaped escape or \r between them, and that
// end in \n or \r\n.
type scanner struct {
	needles        [5]byte
	quotedNewlines bool   // whether a line end between quotes is text
	allowCR        bool   // whether \r\n ends a line
	doubling       uint64 // all ones if a quote is escaped by another

	escapes bool // whether it has met an escaped quote since this was cleared
	text    []byte
	at      int  // how far it has been scanned
	stopped bool // at the text's end, or within a record that is not plain
	words   int  // to scan next; few at first, in case it stops soon

	fields []uint32 // the position of each separator and line end
	lines  []uint32 // and of each line end

	// What the last word of 64 bytes leaves to the next, in bit 0.
	inside, afterEnd, afterClose, afterCR, afterEscape uint64

	matches             [maxScanWords][5]uint64
	fieldMask, lineMask [maxScanWords]uint64
}

const minScanWords, maxScanWords = 2, 128

// The needles.
const (
	sepNeedle = iota
	lineNeedle
	quoteNeedle
	returnNeedle
	escapeNeedle
)

// configure reports whether any record of the dialect can be plain.
func (s *scanner) configure(d *dialect, newline []byte) bool {
	s.needles = [5]byte{d.sep[0], '\n', d.quote, '\r', d.escape}
	s.quotedNewlines, s.allowCR = d.multiLine, len(newline) != 1 && d.lineSep == nil
	if len(newline) == 1 && d.lineSep != nil {
		s.needles[lineNeedle] = newline[0]
	}
	if s.doubling = 0; d.escape == d.quote {
		s.doubling = ^uint64(0)
	}
	distinct := bytes.Count(s.needles[:], d.sep) == 1 && bytes.Count(s.needles[:], s.needles[lineNeedle:][:1]) == 1 && d.escape != '\r'
	usualEscapes := (d.escape != 0 || d.quote == 0) && (d.escapeEscape == d.escape || d.escapeEscape == 0 && d.escape == d.quote)
	return distinct && usualEscapes && len(d.sep) == 1 && len(d.lineSep) <= 1 && d.maxChars < 0
}

// restart moves to the start of a record. 64 bytes past the text must be readable.
func (s *scanner) restart(text []byte, at int) {
	s.text, s.at, s.stopped, s.words = text, at, at >= len(text), minScanWords
	s.inside, s.afterEnd, s.afterClose, s.afterCR, s.afterEscape = 0, 1, 0, 0, 0
}

// advance adds to fields and lines.
func (s *scanner) advance() {
	left := len(s.text) - s.at
	matches := s.matches[:min(s.words, (left+63)/64)]
	simd.MatchBytes(matches, s.text[s.at:cap(s.text)], &s.needles)
	words, stop := s.classify(matches)
	if stop = min(stop, left); stop < 64*words {
		words = stop/64 + 1
		s.fieldMask[stop/64] &= 1<<(stop%64) - 1
		s.lineMask[stop/64] &= 1<<(stop%64) - 1
		s.stopped = true
	}
	s.fields = simd.AppendBitPositions(s.fields, s.fieldMask[:words], uint32(s.at))
	s.lines = simd.AppendBitPositions(s.lines, s.lineMask[:words], uint32(s.at))
	s.at, s.words = s.at+stop, min(2*s.words, maxScanWords)
	s.stopped = s.stopped || stop == left
}

// classify fills so many words of the masks, up to the first byte that is not plain.
func (s *scanner) classify(matches [][5]uint64) (words, stop int) {
	inside, afterEnd, afterClose, afterCR := s.inside, s.afterEnd, s.afterClose, s.afterCR
	var forbiddenNewlines, forbiddenReturns uint64
	if !s.quotedNewlines {
		forbiddenNewlines = ^uint64(0)
	}
	if !s.allowCR {
		forbiddenReturns = ^uint64(0)
	}
	for i := range matches {
		m := &matches[i]
		newlines, quotes, returns := m[lineNeedle], m[quoteNeedle], m[returnNeedle]
		ends := m[sepNeedle] | newlines
		if quotes|returns|inside|afterClose|afterCR == 0 {
			s.fieldMask[i], s.lineMask[i], afterEnd = ends, newlines, ends>>63
			s.afterEscape = m[escapeNeedle] >> 63
			continue
		}
		escapes := m[escapeNeedle] &^ s.doubling
		escaped := escapes<<1 | s.afterEscape
		quotes &^= escaped
		quoted := prefixXor(quotes) ^ -inside // from an opening quote up to its closing one
		closing := quotes &^ quoted
		ends &^= quoted
		s.fieldMask[i], s.lineMask[i] = ends, newlines&^quoted
		closed := closing<<1 | afterClose
		doubled := closed & quotes & s.doubling
		if s.afterEscape = escapes >> 63; doubled|escaped&m[quoteNeedle] != 0 {
			s.escapes = true
		}
		odd := quotes&quoted&^(ends<<1|afterEnd|doubled) |
			closed&^(ends|returns|doubled) |
			(returns<<1|afterCR)&^newlines | returns&forbiddenReturns |
			quoted&(escapes&escaped|returns|newlines&forbiddenNewlines)
		if odd != 0 {
			return i + 1, 64*i + bits.TrailingZeros64(odd)
		}
		inside, afterEnd, afterClose, afterCR = quoted>>63, ends>>63, closing>>63, returns>>63
	}
	s.inside, s.afterEnd, s.afterClose, s.afterCR = inside, afterEnd, afterClose, afterCR
	return len(matches), 64 * len(matches)
}

// prefixXor sets each bit at or below which x has an odd number.
func prefixXor(x uint64) uint64 {
	x ^= x << 1
	x ^= x << 2
	x ^= x << 4
	x ^= x << 8
	x ^= x << 16
	return x ^ x<<32
}
