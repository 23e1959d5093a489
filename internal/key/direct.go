package key

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// directMap remembers keys' numbers in an array. Each column of a key is one
// digit of its position there: a dictionary code, or an integer's distance from
// a base. The map is emptied when a column outgrows its digit.
type directMap struct {
	digits  []digit
	numbers []uint32 // a key's number plus one; 0 if not yet known
	codes   []uint32 // the positions of the last batch's rows

	emptied  bool // since the last refill
	complete bool // it holds every key, so one that it lacks is new
	tooLarge bool // some batch has needed more entries than it may have

	credit int // the rows since the array was last emptied, which pay for emptying it again
	skip   int // batches until the next try
}

type digit struct {
	dictionary uint64 // its ID, or 0 for integers
	span       span
	implied    bool // by another column with the same codes, so it takes no room
	values     []int64
	valid      vector.Bitmap
	reader     integers
	nullCodes  []uint32
}

const maxDirectEntries = 1 << 22

// radix leaves an integer's last value for null.
func (d *digit) radix() uint64 {
	return min(d.span.size(), maxDirectEntries) + uint64(hot.One(d.dictionary == 0))
}

func (m *directMap) size() int64 { return int64(4 * cap(m.numbers)) }

func (m *directMap) forget() {
	m.numbers = m.numbers[:0]
	for c := range m.digits {
		m.digits[c].span = emptySpan
	}
}

// encode fills codes for n rows of keys, and reports whether they fit the map.
func (m *directMap) encode(keys []*vector.Vector, n int) bool {
	const retryAfter = 16
	m.credit += n
	if m.skip--; m.skip > 0 {
		return false
	}
	if m.digits == nil {
		m.digits = make([]digit, len(keys))
		m.forget()
	}
	if !m.fit(keys) {
		m.forget()
		m.skip = retryAfter
		return false
	}
	m.codes = hot.Sized(m.codes, n)
	clear(m.codes)
	for c := range m.digits {
		m.digits[c].add(keys[c], m.codes)
	}
	return true
}

// fit makes the digits and the array hold keys, if that is worth its cost.
func (m *directMap) fit(keys []*vector.Vector) bool {
	entries, changed := uint64(1), len(m.numbers) == 0
	for c, column := range keys {
		d := &m.digits[c]
		dictionary, span, implied := d.dictionary, d.span, d.implied
		if d.implied = isImplied(keys, c); d.implied {
			d.dictionary, d.span = column.Dict.ID, noRoom
		} else if !d.fit(column) {
			return false
		}
		changed = changed || d.dictionary != dictionary || d.span != span || d.implied != implied
		if entries *= d.radix(); entries > maxDirectEntries {
			m.tooLarge = true
			return false
		}
	}
	if !changed {
		return true
	}
	const entriesPerRow = 8
	if entries > uint64(entriesPerRow*m.credit) {
		return false
	}
	m.emptied, m.complete = true, false
	if m.credit = 0; int(entries) > cap(m.numbers) {
		m.numbers = memory.Make[uint32](int(entries))
	} else {
		m.numbers = m.numbers[:entries]
		clear(m.numbers)
	}
	return true
}

// refill enters the n known keys in an emptied map, if its digits are integers
// whose spans hold them all.
func (m *directMap) refill(keys []*vector.Vector, n int) {
	m.emptied = false
	if slices.ContainsFunc(m.digits, func(d digit) bool { return d.dictionary != 0 }) {
		return
	}
	var block vector.Vector
	codes := make([]uint32, min(n, vector.BatchRows))
	for from := 0; from < n; from += len(codes) {
		codes = codes[:min(len(codes), n-from)]
		clear(codes)
		for c := range m.digits {
			d := &m.digits[c]
			block.Slice(keys[c], from, len(codes))
			if d.values, d.valid = d.reader.read(&block); d.span.union(spanOf(d.values, d.valid)) != d.span {
				return
			}
			d.add(&block, codes)
		}
		for i, code := range codes {
			m.numbers[code] = uint32(from + i + 1)
		}
	}
	m.complete = true
}

// noRoom is the span of a digit that is always 0.
var noRoom = span{0, 0}

// isImplied reports whether the codes of column c are another's digit. The columns
// that a join takes from one table all have the same codes.
func isImplied(keys []*vector.Vector, c int) bool {
	own := keys[c]
	if !isCoded(own) {
		return false
	}
	for k, other := range keys {
		if (k < c || !usesCodes(own)) && usesCodes(other) && sameCodes(own, other) {
			return true
		}
	}
	return false
}

func usesCodes(v *vector.Vector) bool {
	const smallDictionary = 1024 // past it, integers are a steadier digit than their codes
	return isCoded(v) && (v.Dict.Len <= smallDictionary || !isInteger(v.Type))
}

func (d *digit) fit(v *vector.Vector) bool {
	if usesCodes(v) {
		d.dictionary, d.span = v.Dict.ID, span{0, int64(v.Dict.Len - 1)}
		return true
	}
	if !isInteger(v.Type) {
		return false
	}
	if d.dictionary != 0 {
		d.dictionary, d.span = 0, emptySpan
	}
	d.values, d.valid = d.reader.read(v)
	if d.span.holds(d.values) { // what lies under a null mostly does too
		return true
	}
	if needed := d.span.union(spanOf(d.values, d.valid)); needed != d.span {
		// With a margin, so that the next new extreme does not empty the map.
		margin := int64(needed.size() / 8)
		d.span = needed.union(span{needed.low - margin, needed.high + margin})
	}
	return true
}

func (d *digit) add(v *vector.Vector, codes []uint32) {
	radix, low := uint32(d.radix()), d.span.low
	switch {
	case d.implied:
	case d.dictionary != 0:
		for i, code := range v.Codes[:len(codes)] {
			codes[i] = codes[i]*radix + code
		}
	default:
		for i := range d.valid.Nulls(len(codes)) {
			d.nullCodes = append(d.nullCodes, codes[i]*radix+radix-1)
		}
		for i, x := range d.values[:len(codes)] {
			codes[i] = codes[i]*radix + uint32(x-low)
		}
		nullCodes := d.nullCodes
		for i := range d.valid.Nulls(len(codes)) {
			codes[i], nullCodes = nullCodes[0], nullCodes[1:]
		}
		d.nullCodes = d.nullCodes[:0]
	}
}
