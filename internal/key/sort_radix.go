package key

import (
	"math"
	"math/bits"
)

// wordRange is the least and greatest of some words.
type wordRange struct{ low, high uint64 }

var noWords = wordRange{math.MaxUint64, 0}

func rangeOf(entries []entry) wordRange {
	low, high := noWords.low, noWords.high
	for _, e := range entries {
		low, high = min(low, e.word), max(high, e.word)
	}
	return wordRange{low, high}
}

func union(ranges []wordRange) wordRange {
	all := noWords
	for _, r := range ranges {
		all = wordRange{min(all.low, r.low), max(all.high, r.high)}
	}
	return all
}

// shift leaves the highest byte in which the words differ.
func (r wordRange) shift() uint { return uint(max(bits.Len64(r.high-r.low)-8, 0)) & 63 }

// buckets holds a count or a position for each value of that byte.
type buckets [256]uint32

func (b *buckets) count(entries []entry, r wordRange) {
	low, shift := r.low, r.shift()
	for _, e := range entries {
		b[uint8((e.word-low)>>shift)]++
	}
}

// scatter moves entries to their positions, which it advances.
func (b *buckets) scatter(to, entries []entry, r wordRange) {
	low, shift := r.low, r.shift()
	for _, e := range entries {
		bucket := uint8((e.word - low) >> shift)
		to[b[bucket]] = e
		b[bucket]++
	}
}

func (s *sorter) radixSort(p piece) {
	r := rangeOf(p.entries)
	if r.low == r.high {
		s.breakTie(p)
		return
	}
	var ends buckets
	ends.count(p.entries, r)
	var total uint32
	for bucket, count := range ends {
		ends[bucket], total = total, total+count
	}
	ends.scatter(p.spare, p.entries, r)
	copy(p.entries, p.spare)
	s.sortBuckets(p, &ends)
}

// sharedRadixSort is radixSort with each pass made in parts.
func (s *sorter) sharedRadixSort(p piece) {
	ranges, ends := make([]wordRange, p.parts()), make([]buckets, p.parts())
	s.inParts(p, func(i int, part piece, _ int) { ranges[i] = rangeOf(part.entries) })
	r := union(ranges)
	if r.low == r.high {
		s.breakTie(p)
		return
	}
	s.inParts(p, func(i int, part piece, _ int) { ends[i].count(part.entries, r) })
	var total uint32
	for bucket := range len(buckets{}) {
		for i := range ends {
			ends[i][bucket], total = total, total+ends[i][bucket]
		}
	}
	s.inParts(p, func(i int, part piece, _ int) { ends[i].scatter(p.spare, part.entries, r) })
	s.inParts(p, func(_ int, part piece, _ int) { copy(part.entries, part.spare) })
	if s.err == nil {
		s.sortBuckets(p, &ends[len(ends)-1])
	}
}

func (s *sorter) sortBuckets(p piece, ends *buckets) {
	from := 0
	for _, end := range ends {
		if int(end)-from > 1 {
			s.sort(p.slice(from, int(end)))
		}
		from = int(end)
	}
}
