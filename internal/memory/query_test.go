package memory

import (
	"testing"
	"time"
)

func holding(t *testing.T, b *Budget, bytes int64) *Query {
	t.Helper()
	q := b.Begin(2)
	if err := q.Open("test").Grow(bytes); err != nil {
		t.Fatal(err)
	}
	q.MustWait(0)
	return q
}

func TestOnlyAQuerysOwnMemoryFailsIt(t *testing.T) {
	b := NewBudget(100 << 20)
	holding(t, b, 90<<20)
	if q := holding(t, b, 90<<20); q.Open("A sort").Grow(20<<20) == nil {
		t.Error("one query passed the limit")
	}
	if b.OpenStore("a").Grow(60<<20) != nil || b.OpenStore("b").Grow(60<<20) == nil {
		t.Error("stores do not share the limit")
	}
}

func TestLaterQueriesWait(t *testing.T) {
	b := NewBudget(100 << 20)
	first, second, third, small := holding(t, b, 20<<20), holding(t, b, 20<<20), holding(t, b, 20<<20), holding(t, b, 1<<10)
	if first.MustWait(0) || second.MustWait(0) || !third.MustWait(0) || small.MustWait(0) {
		t.Error("the first two, and the small one, should run")
	}
	if first.MustWait(50<<20) || !second.MustWait(50<<20) {
		t.Error("past the limit, the first alone should run")
	}
	first.seen.Add(-int64(patience / tick))
	if third.MustWait(0) {
		t.Error("a query that takes no steps keeps another waiting")
	}
	first.heldBack = patience
	first.Deliver(func() { time.Sleep(2 * tick) })
	if second.MustWait(0) || third.MustWait(0) || !first.MustWait(0) {
		t.Error("a slow client's query should go last")
	}
	if second.End(); first.MustWait(0) {
		t.Error("a query that has ended keeps its place")
	}
}
