package key

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// None is the answer of a look-up that finds nothing.
const None = ^uint32(0)

// table is an open-addressed hash table of the rows of some key columns. A slot
// is 0, or the high half of a key's hash above its row plus one. The hash's
// highest bits choose the slot, so growing needs no key, and its low bits are
// left for partitioning.
type table struct {
	slots     []uint64
	shift     uint
	keys      []*vector.Vector
	comparers []Compare
}

const (
	hashHalf = 0xffffffff_00000000
	// cachedSlots is about the most slots that stay in a core's own cache.
	cachedSlots = 1 << 16
)

func newTable(keys []*vector.Vector) table {
	t := table{keys: keys}
	for _, column := range keys {
		t.comparers = append(t.comparers, Comparer(column.Type))
	}
	return t
}

// slotsFor returns the size of a table that n keys leave at least half empty.
func slotsFor(n int) int { return 1 << bits.Len(uint(max(2*n, 16)-1)) }

func (t *table) allocate(slots int) {
	t.slots = memory.Make[uint64](slots)
	t.shift = uint(64 - bits.TrailingZeros(uint(slots)))
}

// probe is the scratch of one goroutine's look-ups. A batch goes through the
// table in passes: find each row's first slot with its hash, compare the keys a
// column at a time, and go round again with the few rows that differ.
type probe struct {
	flat      []vector.Vector
	collators []Collator
	columns   []*vector.Vector
	hashes    []uint64
	positions []uint32
	check     []uint32
	differ    []uint32
	touched   uint64
	views     [][2]uint64
}

// flatten returns the flat form of keys, with sort keys for collated strings, borrowed.
func (p *probe) flatten(keys []*vector.Vector) []*vector.Vector {
	if len(p.flat) < len(keys) {
		p.flat, p.columns = make([]vector.Vector, len(keys)), make([]*vector.Vector, len(keys))
		p.collators = make([]Collator, len(keys))
	}
	for c, column := range keys {
		p.columns[c] = p.flat[c].Flatten(p.collators[c].Keys(column))
	}
	return p.columns
}

// start hashes n rows of flat keys and points each at its first slot.
func (p *probe) start(t *table, keys []*vector.Vector, n int) {
	p.hashes = hashRows(p.hashes, keys, n)
	p.positions, p.check = hot.Sized(p.positions, n), hot.Sized(p.check, n)
	positions, slots, shift := p.positions, t.slots, t.shift&63
	for i, hash := range p.hashes {
		positions[i] = uint32(hash >> shift)
	}
	if len(slots) > cachedSlots {
		// Loads with no branch between them miss the cache together.
		var touched uint64
		for _, position := range positions {
			touched += slots[position]
		}
		p.touched = touched
	}
}

// find writes the table's row for each row of keys, or None.
func (p *probe) find(t *table, keys []*vector.Vector, ids []uint32) {
	keys = p.flatten(keys)
	p.start(t, keys, len(ids))
	slots, mask := t.slots, uint32(len(t.slots)-1)
	hashes, positions, check := p.hashes, p.positions, p.check
	for rows := vector.Identity(len(ids)); len(rows) > 0; {
		found := 0
		for _, row := range rows {
			hash, position := hashes[row], positions[row]&mask
			slot := slots[position]
			for slot != 0 && (slot^hash)&hashHalf != 0 {
				position = (position + 1) & mask
				slot = slots[position]
			}
			ids[row], positions[row], check[found] = uint32(slot)-1, position+1, row
			found += hot.One(slot != 0)
		}
		rows = p.differing(t, keys, check[:found], ids)
	}
}

// differing returns those of rows whose key is not the table's at ids[row].
func (p *probe) differing(t *table, keys []*vector.Vector, rows, ids []uint32) []uint32 {
	differ := p.differ[:0]
	for c, column := range keys {
		differ = p.appendDiffering(differ, column, t.keys[c], t.comparers[c], rows, ids)
	}
	if len(keys) > 1 {
		slices.Sort(differ)
		differ = slices.Compact(differ)
	}
	p.differ = differ
	return differ
}

// appendDiffering appends each of rows where a[row] is not b[ids[row]].
func (p *probe) appendDiffering(differ []uint32, a, b *vector.Vector, compare Compare, rows, ids []uint32) []uint32 {
	// Values with the same bits are equal, so only the others need compare.
	start := len(differ)
	switch width := a.Width(); {
	case width != b.Width() || width == 0:
		differ = append(differ, rows...)
	case a.Type.Layout() == types.LayoutBytes:
		differ = p.appendOtherText(differ, a, b, rows, ids)
	case width == 1:
		differ = appendOtherBits(differ, a.Data, b.Data, rows, ids)
	case width == 2:
		differ = appendOtherBits(differ, vector.Values[uint16](a), vector.Values[uint16](b), rows, ids)
	case width == 4:
		differ = appendOtherBits(differ, vector.Values[uint32](a), vector.Values[uint32](b), rows, ids)
	case width == 8:
		differ = appendOtherBits(differ, vector.Values[uint64](a), vector.Values[uint64](b), rows, ids)
	default:
		differ = appendOtherBits(differ, vector.Values[[2]uint64](a), vector.Values[[2]uint64](b), rows, ids)
	}
	if a.Valid != nil || b.Valid != nil {
		for _, row := range rows {
			if (a.Valid == nil || a.Valid.Get(int(row))) != (b.Valid == nil || b.Valid.Get(int(ids[row]))) {
				differ = append(differ, row)
			}
		}
	}
	doubtful := slices.DeleteFunc(differ[start:], func(row uint32) bool { return compare(a, int(row), b, int(ids[row])) == 0 })
	slices.Sort(doubtful)
	return differ[:start+len(slices.Compact(doubtful))]
}

func appendOtherBits[T comparable](differ []uint32, a, b []T, rows, ids []uint32) []uint32 {
	for _, row := range rows {
		if a[row] != b[ids[row]] {
			differ = append(differ, row)
		}
	}
	return differ
}

// appendOtherText goes to the table's views, and then to their text, in loops of
// their own: with no branch that waits on them, the cache misses overlap.
func (p *probe) appendOtherText(differ []uint32, a, b *vector.Vector, rows, ids []uint32) []uint32 {
	p.views = hot.Sized(p.views, len(rows))
	own, stored, views := vector.Values[[2]uint64](a), vector.Values[[2]uint64](b), p.views
	for i, row := range rows {
		views[i] = stored[ids[row]]
	}
	text := func(view *[2]uint64, buffers [][]byte) []byte {
		return buffers[uint32(view[1])][view[1]>>32:][:uint32(view[0])]
	}
	if len(b.Buffers) > 0 && b.Len > cachedSlots/8 {
		var touched byte
		for i := range views {
			if view := &views[i]; uint32(view[0]) > vector.InlineBytes {
				touched += text(view, b.Buffers)[uint32(view[0])/2]
			}
		}
		p.touched = uint64(touched)
	}
	for i, row := range rows {
		x, y := &own[row], &views[i]
		same := x[0] == y[0] && x[1] == y[1]
		if uint32(x[0]) > vector.InlineBytes && x[0] == y[0] {
			same = equalLongText(text(x, a.Buffers), text(y, b.Buffers))
		}
		if !same {
			differ = append(differ, row)
		}
	}
	return differ
}

// equalLongText compares texts of one length, which are not inline and have the same prefix.
func equalLongText(a, b []byte) bool {
	const prefix = 4
	if n := len(a); n <= prefix+16 {
		return (load(a[prefix:])^load(b[prefix:]))|(load(a[n-8:])^load(b[n-8:])) == 0
	}
	return bytes.Equal(a, b)
}
