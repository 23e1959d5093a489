package cache

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// holding is one table's share of the store's memory. It does not refer to the
// table, so that one which nobody can read any more is collected.
type holding struct {
	store *Store
	bytes atomic.Int64
	used  atomic.Int64 // the store's clock, when the table was last read
	// file is never closed: a query may still read a table that was dropped, so the
	// collector frees the disk.
	file *spill.File

	mutex    sync.RWMutex // guards the columns' values and blocks
	resident []*column    // those in memory, once the table is filled
}

// reserve reports whether so many more bytes may stay in memory, for which older
// tables go to disk. All tables together leave half of the limit to operators.
func (h *holding) reserve(bytes int64) bool {
	s := h.store
	fits := func() bool { return s.held.Load()+bytes <= s.budget.Limit()/2 && s.account.MayKeep(bytes) }
	for !fits() {
		if s.evict(bytes, 0) == 0 {
			return false
		}
	}
	if s.account.Grow(bytes) != nil {
		return false
	}
	s.held.Add(bytes)
	h.bytes.Add(bytes)
	return true
}

func (h *holding) giveBack(bytes int64) {
	h.bytes.Add(-bytes)
	h.store.held.Add(-bytes)
	_ = h.store.account.Grow(-bytes) // giving back cannot fail
}

func (h *holding) touch() { h.used.Store(h.store.clock.Add(1)) }

// offer lets the store move a filled table's columns to disk.
func (h *holding) offer(chunks []*chunk) {
	for _, c := range chunks {
		for i := range c.columns {
			if c.columns[i].values != nil {
				h.resident = append(h.resident, &c.columns[i])
			}
		}
	}
	h.touch()
	h.store.evicting.Lock()
	defer h.store.evicting.Unlock()
	h.store.holdings = append(h.store.holdings, h)
}

func (h *holding) release() {
	s := h.store
	s.evicting.Lock()
	defer s.evicting.Unlock()
	s.holdings = slices.DeleteFunc(s.holdings, func(other *holding) bool { return other == h })
	h.giveBack(h.bytes.Load())
}

// evict moves so many bytes to disk, from the tables that were read longest ago,
// as far as that leaves some protected bytes.
func (s *Store) evict(bytes, protected int64) (freed int64) {
	if s.held.Load() <= protected {
		return 0
	}
	s.evicting.Lock()
	defer s.evicting.Unlock()
	slices.SortFunc(s.holdings, func(a, b *holding) int { return cmp.Compare(a.used.Load(), b.used.Load()) })
	for _, h := range s.holdings {
		for len(h.resident) > 0 && freed < bytes && s.held.Load() > protected {
			c := h.resident[len(h.resident)-1]
			block, err := h.file.Write(&vector.Batch{Columns: []*vector.Vector{c.values}, Len: c.values.Len}, &s.buffer)
			if err != nil {
				return freed // the rows stay in memory, and whoever spills next reports the disk
			}
			h.mutex.Lock()
			c.values, c.block, h.resident = nil, block, h.resident[:len(h.resident)-1]
			h.mutex.Unlock()
			h.giveBack(c.bytes)
			freed += c.bytes
		}
	}
	return freed
}
