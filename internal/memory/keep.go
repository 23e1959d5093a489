package memory

// What could spill stays in memory while all that is held is under two thirds of
// the room. The rest is for working through what has spilled, a part at a time.

const (
	partsPerWorker = 8
	// fairPart is what a query that has its turn gets, whatever the others hold.
	fairPart = 4 << 20
)

// SpillAll makes whatever can spill do so, in parts of the given size. It is for tests.
func (b *Budget) SpillAll(partBytes int64) { b.forcedPart = partBytes }

// Part returns the bytes of spilled rows that each of some workers should take at once.
func (b *Budget) Part(workers int) int64 {
	const least, most = 256 << 10, 256 << 20
	if b.forcedPart > 0 {
		return b.forcedPart
	}
	parts := int64(partsPerWorker * workers)
	return min(max((b.room-b.used.Load())/parts, min(b.room/4/parts, fairPart), least), most)
}

// MayKeep reports whether the account should hold so many more bytes, rather
// than spill. It reserves nothing, but may move some of the cache to disk.
func (a *Account) MayKeep(bytes int64) bool {
	b := a.budget
	if b.forcedPart > 0 {
		return a.used.Load()+bytes <= b.forcedPart
	}
	over := b.used.Load() + bytes - b.room/3*2
	return over <= 0 || a.used.Load()+bytes <= b.Part(1) || over <= b.stored.Load() && a.evict(over, b.room/4)
}

// Crowded reports whether more is held than there is room for, so that whatever
// can write its buffers out should do so.
func (a *Account) Crowded() bool { return a.budget.used.Load() > a.budget.room }

// SetCache names the function that frees so many bytes of the cache, as far as that
// leaves it some protected bytes. It must be called before the budget is used.
func (b *Budget) SetCache(evict func(bytes, protected int64) (freed int64)) { b.evict = evict }

func (a *Account) evict(bytes, protected int64) bool {
	return a.owner != &a.budget.stored && a.budget.evict(bytes, protected) >= bytes
}
