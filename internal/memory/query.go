package memory

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Query is the accounts of one running query, and its place among the others.
type Query struct {
	budget *Budget
	used   atomic.Int64
	seats  int // how many queries there is room for, at a fair part each

	inLine   atomic.Bool
	seen     atomic.Int64 // when it last took a step, in ticks
	heldBack time.Duration
}

// line is the queries that hold more than a little, in the order in which they came to.
type line struct {
	mutex   sync.Mutex
	queries []*Query
}

const (
	tick = 10 * time.Millisecond
	// patience is how long a query may keep others waiting while it waits itself.
	patience = time.Second
)

var epoch = time.Now()

func ticks() int64 { return int64(time.Since(epoch) / tick) }

// Begin returns a query that runs on some workers. The caller must end it.
func (b *Budget) Begin(workers int) *Query {
	return &Query{budget: b, seats: int(max(2, b.room/int64(workers*partsPerWorker*fairPart)))}
}

// Open returns an empty account of the query's. Errors name the operator.
func (q *Query) Open(operator string) *Account {
	return &Account{budget: q.budget, owner: &q.used, operator: operator}
}

// End gives up the query's place. Its accounts are for the caller to release.
func (q *Query) End() {
	if q.inLine.Load() {
		q.move(false)
	}
}

// move takes the query out of the line, and may put it at the back.
func (q *Query) move(toBack bool) {
	l := &q.budget.line
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.queries = slices.DeleteFunc(l.queries, func(other *Query) bool { return other == q })
	if q.inLine.Store(toBack); toBack {
		l.queries = append(l.queries, q)
	}
}

// MustWait is called at each step of a query, with any bytes that it is about to
// reserve. It reports whether to [Query.Wait] first.
//
// A query that holds little never waits, and none does while memory is plentiful.
// Otherwise the first few in line run or, past the limit, the first alone. One that
// has stopped taking steps is passed over, so there is always a query that runs.
func (q *Query) MustWait(bytes int64) bool {
	const little, plentiful = 64, 8
	b, inLine := q.budget, q.inLine.Load()
	if !inLine && q.used.Load()+bytes <= b.room/little {
		return false
	}
	now := ticks()
	if q.seen.Load() != now {
		q.seen.Store(now)
	}
	if !inLine {
		q.move(true)
	}
	seats, total := q.seats, b.used.Load()+bytes
	if total <= b.room/plentiful {
		return false
	} else if total > b.room {
		seats = 1
	}
	b.line.mutex.Lock()
	defer b.line.mutex.Unlock()
	for _, ahead := range b.line.queries {
		if ahead == q {
			break
		}
		if now-ahead.seen.Load() < int64(patience/tick) {
			seats--
		}
	}
	return seats <= 0
}

// Wait returns once the query need not wait, or ctx has ended.
func (q *Query) Wait(ctx context.Context, bytes int64) {
	for ctx.Err() == nil && q.MustWait(bytes) {
		time.Sleep(tick)
	}
}

// Deliver runs send, which hands rows to the query's client, on one goroutine at a
// time. A client that keeps the query waiting sends it to the back of the line.
func (q *Query) Deliver(send func()) {
	start := time.Now()
	send()
	if took := time.Since(start); took > tick && q.inLine.Load() {
		if q.heldBack += took; q.heldBack > patience {
			q.heldBack = 0
			q.move(true)
		}
	}
}
