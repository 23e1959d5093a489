// Package memory shares one budget among the operators of all running queries.
//
// A reservation never waits, and fails only if its own query would pass the limit.
// When queries together have too much, the cache gives way, operators spill, and
// the queries that came last pause between batches: see [Query.MustWait].
package memory

import (
	"fmt"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Budget is the memory of an engine.
type Budget struct {
	limit int64
	room  int64 // what the limit leaves beside the program itself
	used  atomic.Int64

	stored atomic.Int64 // the part of used that outlives queries
	evict  func(bytes, protected int64) (freed int64)
	line   line

	forcedPart int64
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget {
	const program = 48 << 20 // code, the runtime, plans, and batches on their way
	return &Budget{limit: limit, room: limit - min(limit/4, program), evict: func(_, _ int64) int64 { return 0 }}
}

// Limit returns the bytes that one query may reserve.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns the bytes now reserved.
func (b *Budget) Used() int64 { return b.used.Load() }

// Account is what one operator holds. Its workers share it.
type Account struct {
	budget     *Budget
	owner      *atomic.Int64 // what it holds together with the rest of its query
	operator   string
	used, peak atomic.Int64
}

// Open returns an empty account that is part of no query. Errors name the operator.
func (b *Budget) Open(operator string) *Account {
	return &Account{budget: b, owner: new(atomic.Int64), operator: operator}
}

// OpenStore returns an empty account for what outlives queries. All such accounts
// together are held to the limit, as one query is.
func (b *Budget) OpenStore(name string) *Account {
	return &Account{budget: b, owner: &b.stored, operator: name}
}

// Sibling returns an empty account of the same operator.
func (a *Account) Sibling() *Account {
	return &Account{budget: a.budget, owner: a.owner, operator: a.operator}
}

var errLimit = sqlerr.Define("MEMORY_LIMIT_EXCEEDED", "53200", sqlerr.Runtime,
	"<operator> needs <needed>, which with the rest of its query is over the memory limit of <limit>. Raise --memory-limit.")

// Grow reserves more bytes, or gives some back if bytes is negative.
func (a *Account) Grow(bytes int64) error {
	b := a.budget
	if owned := a.owner.Add(bytes); bytes > 0 && (owned > b.limit || owned < 0) {
		a.owner.Add(-bytes)
		return errLimit.New("operator", a.operator, "needed", Format(a.used.Load()+bytes), "limit", Format(b.limit))
	}
	used := a.used.Add(bytes)
	for peak := a.peak.Load(); used > peak && !a.peak.CompareAndSwap(peak, used); {
		peak = a.peak.Load()
	}
	if over := b.used.Add(bytes) - b.room; over > 0 && bytes > 0 {
		a.evict(over, 0)
	}
	return nil
}

// Resize changes one holder's share, *held, to size.
func (a *Account) Resize(held *int64, size int64) error {
	if size == *held {
		return nil
	}
	err := a.Grow(size - *held)
	if err == nil {
		*held = size
	}
	return err
}

// Release gives back everything.
func (a *Account) Release() {
	bytes := a.used.Swap(0)
	a.owner.Add(-bytes)
	a.budget.used.Add(-bytes)
}

// Peak returns the most that the account has held.
func (a *Account) Peak() int64 { return a.peak.Load() }

// Format prints a size, such as 1.5 GiB.
func Format(bytes int64) string {
	size, unit := float64(bytes), "B"
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if size >= 1024 {
			size, unit = size/1024, larger
		}
	}
	return fmt.Sprintf("%.4g %s", size, unit)
}
