package activity

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
)

// The history keeps the latest queries that fit in both bounds, and always the last.
const (
	mostQueries = 200
	mostBytes   = 8 << 20
)

// LatencyBounds are the upper ends of the buckets of [Totals].
var LatencyBounds = [...]time.Duration{
	time.Millisecond, 5 * time.Millisecond, 25 * time.Millisecond, 100 * time.Millisecond, 500 * time.Millisecond,
	2500 * time.Millisecond, 10 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute,
}

// Totals counts all the queries of a log, however long ago they ended.
type Totals struct {
	Running   int64 `json:"running"`
	Succeeded int64 `json:"succeeded"`
	Failed    int64 `json:"failed"`
	Canceled  int64 `json:"canceled"`

	Elapsed time.Duration             `json:"-"`
	Within  [len(LatencyBounds)]int64 `json:"-"` // how many took at most each bound
	Spilled int64                     `json:"spilled"`
}

// Log is an engine's running and recent queries. Its zero value is ready.
type Log struct {
	mutex   sync.Mutex
	lastID  int64
	running map[int64]*Query
	history []entry
	bytes   int
	totals  Totals
}

type entry struct {
	query *Query
	bytes int
}

// Begin records a query, and returns the context to run it under. The caller must call [Query.End].
// The settings say what is secret; nil gives the default rules.
func (l *Log) Begin(ctx context.Context, r Request, settings *conf.Store) (context.Context, *Query) {
	q := &Query{log: l, settings: settings, start: time.Now(), state: Running}
	q.Describe(r)
	ctx, q.cancel = context.WithCancel(context.WithValue(ctx, queryKey{}, q))
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.running == nil {
		l.running = map[int64]*Query{}
	}
	l.lastID++
	q.id, l.running[l.lastID] = l.lastID, q
	return ctx, q
}

func (l *Log) forget(q *Query) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if delete(l.running, q.id); q.id == l.lastID {
		l.lastID-- // so that the numbers have no gaps
	}
}

func (l *Log) retire(q *Query) {
	q.mutex.Lock()
	s := q.record()
	q.mutex.Unlock()
	bytes := s.bytes()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	delete(l.running, q.id)
	l.totals.add(s)
	l.history, l.bytes = append(l.history, entry{q, bytes}), l.bytes+bytes
	for len(l.history) > mostQueries || len(l.history) > 1 && l.bytes > mostBytes {
		l.bytes -= l.history[0].bytes
		l.history[0], l.history = entry{}, l.history[1:]
	}
}

// bytes is about how much memory the record takes.
func (s *Snapshot) bytes() int {
	const perOperator = 160
	bytes := len(s.Text) + len(s.Failure) + totalLength(s.Places)
	for _, p := range s.Plans {
		for _, operator := range p {
			bytes += perOperator + len(operator.Detail) + totalLength(operator.Places)
		}
	}
	return bytes
}

func totalLength(texts []string) (total int) {
	for _, text := range texts {
		total += len(text)
	}
	return total
}

func (t *Totals) add(s Snapshot) {
	switch s.State {
	case Succeeded:
		t.Succeeded++
	case Failed:
		t.Failed++
	default:
		t.Canceled++
	}
	t.Elapsed, t.Spilled = t.Elapsed+s.Elapsed, t.Spilled+s.Spilled
	for i, bound := range LatencyBounds {
		if s.Elapsed <= bound {
			t.Within[i]++
		}
	}
}

// Totals returns the counts so far.
func (l *Log) Totals() Totals {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	totals := l.totals
	totals.Running = int64(len(l.running))
	return totals
}

// Queries returns the running and the recent queries, newest first.
func (l *Log) Queries() []*Query {
	l.mutex.Lock()
	queries := slices.Collect(maps.Values(l.running))
	for _, e := range l.history {
		queries = append(queries, e.query)
	}
	l.mutex.Unlock()
	slices.SortFunc(queries, func(a, b *Query) int { return cmp.Compare(b.id, a.id) })
	return queries
}

// Find returns the query with a [Snapshot]'s ID, or nil if it is no longer kept.
func (l *Log) Find(id int64) *Query {
	queries := l.Queries()
	if i := slices.IndexFunc(queries, func(q *Query) bool { return q.id == id }); i >= 0 {
		return queries[i]
	}
	return nil
}
