package key

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Set numbers distinct keys from 0, as it meets them. Null is a key like any
// other. It is for one goroutine.
type Set struct {
	table
	probe
	values []*vector.Vector // as they came; the table has the same, or their sort keys
	count  int
	hashed int // the keys that the table holds; the rest were only stored
	fresh  []uint32
}

// NewSet returns an empty set of keys with the given columns.
func NewSet(columns []*types.Type) *Set {
	s := &Set{values: vector.NewBatch(columns).Columns}
	keys := slices.Clone(s.values)
	for c, t := range columns {
		if t.Collation != "" {
			keys[c] = vector.New(types.Binary, 0)
		}
	}
	s.table = newTable(keys)
	s.allocate(slotsFor(0))
	return s
}

// Len returns the number of keys.
func (s *Set) Len() int { return s.count }

// Keys returns the keys by number, with 0.0 for -0.0, until the set next changes.
func (s *Set) Keys() []*vector.Vector { return s.values }

// Size returns the bytes held.
func (s *Set) Size() int64 {
	size := int64(8*len(s.slots)) + (&vector.Batch{Columns: s.values}).Size()
	for c, column := range s.keys {
		if column != s.values[c] {
			size += column.Size()
		}
	}
	return size
}

// Reset empties the set, and keeps its memory.
func (s *Set) Reset() {
	clear(s.slots)
	s.count, s.hashed = 0, 0
	for c, column := range s.values {
		column.Reset(column.Type, 0)
		s.keys[c].Reset(s.keys[c].Type, 0)
	}
}

// Find writes the number of each row of keys to ids, or None.
func (s *Set) Find(keys []*vector.Vector, ids []uint32) {
	s.hashStored()
	s.find(&s.table, keys, ids)
}

// Insert writes the number of each row of keys to ids, and adds the keys that are new.
func (s *Set) Insert(keys []*vector.Vector, ids []uint32) {
	s.Reserve(s.count + len(ids))
	s.hashStored()
	values := keys
	keys = s.flatten(keys)
	s.start(&s.table, keys, len(ids))
	s.fresh = hot.Sized(s.fresh, len(ids))
	slots, mask := s.slots, uint32(len(s.slots)-1)
	hashes, positions, check, fresh := s.hashes, s.positions, s.check, s.fresh
	for rows := vector.Identity(len(ids)); len(rows) > 0; {
		found, added, count := 0, 0, s.count
		for _, row := range rows {
			hash, position := hashes[row], positions[row]&mask
			slot := slots[position]
			for slot != 0 && (slot^hash)&hashHalf != 0 {
				position = (position + 1) & mask
				slot = slots[position]
			}
			if slot == 0 {
				ids[row], fresh[added] = uint32(count+added), row
				added++
				slots[position] = hash&hashHalf | uint64(count+added)
			} else {
				ids[row], positions[row], check[found] = uint32(slot)-1, position+1, row
				found++
			}
		}
		s.store(values, fresh[:added])
		s.storeSortKeys(keys, fresh[:added])
		s.hashed = s.count
		rows = s.differing(&s.table, keys, check[:found], ids)
	}
}

// hashStored enters in the table the keys that were stored as known to be new.
func (s *Set) hashStored() {
	if s.hashed == s.count {
		return
	}
	s.Reserve(s.count)
	var block vector.Batch
	for mask := uint32(len(s.slots) - 1); s.hashed < s.count; {
		block.Slice(&vector.Batch{Columns: s.values}, s.hashed, min(vector.BatchRows, s.count-s.hashed))
		keys := s.flatten(block.Columns)
		s.storeSortKeys(keys, vector.Identity(block.Len))
		s.start(&s.table, keys, block.Len)
		for i, position := range s.positions {
			for s.slots[position] != 0 {
				position = (position + 1) & mask
			}
			s.hashed++
			s.slots[position] = s.hashes[i]&hashHalf | uint64(s.hashed)
		}
	}
}

// store gives the next numbers to the given rows of keys.
func (s *Set) store(keys []*vector.Vector, rows []uint32) {
	if len(rows) == 0 {
		return
	}
	for c, column := range s.values {
		column.AppendRows(keys[c], rows)
		normalizeFloats(column, s.count)
	}
	s.count += len(rows)
}

// storeSortKeys adds the sort keys of stored keys, as those enter the table.
func (s *Set) storeSortKeys(keys []*vector.Vector, rows []uint32) {
	for c, column := range s.keys {
		if column != s.values[c] {
			column.AppendRows(keys[c], rows)
		}
	}
}

// Reserve makes room in the table for n keys in all.
func (s *Set) Reserve(n int) {
	if 2*n <= len(s.slots) {
		return
	}
	old := s.slots
	s.allocate(slotsFor(n))
	slots, mask, shift := s.slots, uint64(len(s.slots)-1), s.shift&63
	for _, slot := range old {
		if slot != 0 {
			position := slot >> shift
			for slots[position] != 0 {
				position = (position + 1) & mask
			}
			slots[position] = slot
		}
	}
}

// normalizeFloats gives the rows from from on the one zero and the one NaN that
// Spark outputs as a grouping key.
func normalizeFloats(v *vector.Vector, from int) {
	switch v.Type.Layout() {
	case types.LayoutFloat32:
		normalize(vector.Values[float32](v)[from:])
	case types.LayoutFloat64:
		normalize(vector.Values[float64](v)[from:])
	case types.LayoutList:
		from = int(v.Offsets[from])
	}
	for _, child := range v.Children {
		normalizeFloats(child, from)
	}
}

func normalize[T float32 | float64](values []T) {
	for i, x := range values {
		if x == 0 {
			values[i] = 0
		} else if math.IsNaN(float64(x)) {
			values[i] = T(math.Float64frombits(0x7ff8 << 48))
		}
	}
}
