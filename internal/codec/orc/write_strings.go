package orc

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// dictionaryTrial is how many strings are seen before a dictionary may be given up.
const dictionaryTrial = 10_000

// dictionaryWriter holds a stripe's strings as codes.
type dictionaryWriter struct {
	entries []string
	index   map[string]uint32
	bytes   int
	codes   []uint32

	// For input that is coded already: its dictionary, and one more than our code
	// for each entry that has been met.
	inputID    uint64
	translated []uint32
}

func (d *dictionaryWriter) size() int {
	if d == nil {
		return 0
	}
	const entryOverhead = 48
	return d.bytes + entryOverhead*len(d.entries) + 4*len(d.codes)
}

func (d *dictionaryWriter) code(text string) uint32 {
	code, known := d.index[text]
	if !known {
		if d.index == nil {
			d.index = map[string]uint32{}
		}
		code, text = uint32(len(d.entries)), strings.Clone(text)
		d.index[text], d.entries, d.bytes = code, append(d.entries, text), d.bytes+len(text)
	}
	return code
}

func (d *dictionaryWriter) add(v *vector.Vector) {
	if v.Shape != vector.Dict || v.Dict.ID == 0 {
		for i := range v.Len {
			stored, at := v.Locate(i)
			d.codes = append(d.codes, d.code(stored.String(at)))
		}
		return
	}
	if d.inputID != v.Dict.ID || len(d.translated) != v.Dict.Len {
		d.inputID, d.translated = v.Dict.ID, hot.Sized(d.translated, v.Dict.Len)
		clear(d.translated)
	}
	for _, input := range v.Codes[:v.Len] {
		if d.translated[input] == 0 {
			d.translated[input] = d.code(v.Dict.String(int(input))) + 1
		}
		d.codes = append(d.codes, d.translated[input]-1)
	}
}

func (c *columnWriter) writeStrings(v *vector.Vector, lengths []int64) {
	if c.dictionary == nil {
		v = c.flat.Flatten(v)
		c.writeDirect(dataStream, lengths, v.String)
	} else if c.dictionary.add(v); len(c.dictionary.codes) >= dictionaryTrial {
		c.checkDictionary()
	}
}

// writeDirect stores a string for each of lengths, which it overwrites.
func (c *columnWriter) writeDirect(stream streamKind, lengths []int64, text func(i int) string) {
	if len(lengths) == 0 {
		return
	}
	out, least, most := &c.streams[stream], text(0), text(0)
	before := len(out.plain)
	for i := range lengths {
		s := text(i)
		if lengths[i], out.plain = int64(len(s)), append(out.plain, s...); s < least {
			least = s
		} else if s > most {
			most = s
		}
	}
	c.streams[lengthStream].addIntegers(lengths, false)
	if c.stripeSummary.total += int64(len(out.plain) - before); c.kind == kindString {
		c.stripeSummary.include(strings.Clone(least), strings.Clone(most))
	}
	out.compress(c.compression)
}

// checkDictionary gives up a dictionary that saves too little.
func (c *columnWriter) checkDictionary() {
	d := c.dictionary
	if len(d.codes) > 0 && float64(len(d.entries)) <= c.dictionaryShare*float64(len(d.codes)) {
		return
	}
	c.dictionary = nil
	lengths := make([]int64, min(len(d.codes), vector.BatchRows))
	for codes := range slices.Chunk(d.codes, vector.BatchRows) {
		c.writeDirect(dataStream, lengths[:len(codes)], func(i int) string { return d.entries[codes[i]] })
	}
}

// writeDictionary sorts the entries, as the format asks.
func (c *columnWriter) writeDictionary() {
	d := c.dictionary
	sorted, ranks := slices.Sorted(slices.Values(d.entries)), make([]int64, len(d.entries))
	c.writeDirect(dictionaryStream, ranks, func(i int) string { return sorted[i] })
	for rank, text := range sorted {
		ranks[d.index[text]] = int64(rank)
	}
	numbers, total := make([]int64, min(len(d.codes), vector.BatchRows)), 0
	for codes := range slices.Chunk(d.codes, vector.BatchRows) {
		for i, code := range codes {
			numbers[i], total = ranks[code], total+len(d.entries[code])
		}
		c.streams[dataStream].addIntegers(numbers[:len(codes)], false)
	}
	c.stripeSummary.total = int64(total)
}
