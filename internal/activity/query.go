// Package activity records what queries are doing, and what recent ones did.
//
// A door begins a [Query] in a [Log] and passes its context down. Each plan that
// runs under that context adds a [Profile], whose counters the workers write. All
// may be read at any time, and the reader does the work of estimating progress.
// A query that has ended holds only text and numbers, never a plan or its data.
package activity

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// State is how far a query has come.
type State string

// A query is Running until it ends in one of the other ways.
const (
	Running   State = "running"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Canceled  State = "canceled"
)

// Request is what a door knows of a query.
type Request struct {
	Text    string   `json:"text"` // SQL, or an outline of DataFrame calls
	Session string   `json:"session,omitempty"`
	Places  []string `json:"places,omitempty"` // in the user's code, such as "job.py:12"
}

// Usage sums the figures of a query's operators.
type Usage struct {
	Rows    int64         `json:"rows"`   // that its last plan output
	Time    time.Duration `json:"time"`   // on all cores
	Memory  int64         `json:"memory"` // the peaks of its hungriest plan's operators
	Spilled int64         `json:"spilled"`
}

func (u *Usage) add(p Plan) {
	var memory int64
	for _, operator := range p {
		u.Rows, u.Time, u.Spilled = operator.Rows, u.Time+operator.Time, u.Spilled+operator.Spilled
		memory += operator.Memory
	}
	u.Memory = max(u.Memory, memory)
}

// Query is the record of one statement. It is safe for concurrent use.
type Query struct {
	id       int64
	log      *Log
	start    time.Time
	settings *conf.Store

	mutex    sync.Mutex
	request  Request
	state    State
	failure  string
	elapsed  time.Duration
	progress float64
	cancel   context.CancelFunc // nil once it has ended: a context holds the query's data
	running  []*run
	plans    []Plan // of the last runs that ended
	usage    Usage  // of all that ended

	// What has been redacted.
	textHidden  bool
	plansHidden int
}

type queryKey struct{}

// Of returns the query that ctx belongs to, or nil.
func Of(ctx context.Context) *Query {
	q, _ := ctx.Value(queryKey{}).(*Query)
	return q
}

// Describe sets what is shown of the request.
func (q *Query) Describe(r Request) {
	const longestText = 32 << 10
	r.Text = strings.Clone(clip(r.Text, longestText)) // it may be a part of a long script
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.request, q.textHidden = r, false
}

// Cancel ends the query's context, if it is running.
func (q *Query) Cancel() {
	q.mutex.Lock()
	cancel := q.cancel
	q.mutex.Unlock()
	if cancel != nil {
		cancel()
	}
}

// End records the outcome, and ends the query's context. Only the first call counts.
func (q *Query) End(err error) {
	const longestFailure = 4 << 10
	state, failure := Succeeded, ""
	if err != nil {
		if labelled := sqlerr.Of(err); labelled.Name == "OPERATION_CANCELED" {
			state = Canceled
		} else {
			state, failure = Failed, clip(redact.By(q.settings).Error(labelled).Error(), longestFailure)
		}
	}
	if q.close(state, failure) {
		q.log.retire(q)
	}
}

// Discard ends a query that turned out to be no work, and leaves no record of it.
func (q *Query) Discard() {
	q.log.forget(q)
	q.close(Succeeded, "")
}

func (q *Query) close(state State, failure string) bool {
	q.Cancel()
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.state != Running {
		return false
	}
	q.state, q.failure, q.elapsed, q.cancel = state, failure, time.Since(q.start), nil
	if state == Succeeded {
		q.progress = 1
	}
	return true
}

// Progress estimates the fraction that is done of the plan now running. It rises,
// but starts again with each plan of a statement that runs several. Only success is 1.
func (q *Query) Progress() float64 {
	const nearly = 0.99
	q.mutex.Lock()
	running := slices.Clone(q.running)
	q.mutex.Unlock()
	var estimate float64
	if len(running) > 0 {
		estimate = running[0].profile.progress(running[0].ctx, running[0].outline())
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.progress = max(q.progress, min(estimate, nearly))
	return q.progress
}

// Snapshot is a query at one moment. Its secrets are redacted.
type Snapshot struct {
	ID int64 `json:"id"`
	Request
	State    State         `json:"state"`
	Failure  string        `json:"failure,omitempty"`
	Start    time.Time     `json:"start"`
	Elapsed  time.Duration `json:"elapsed"`
	Progress float64       `json:"progress"`
	Usage
	Plans []Plan `json:"plans,omitempty"` // the last few, in order; read-only
}

// record returns what is stored. The caller holds the lock.
func (q *Query) record() Snapshot {
	return Snapshot{q.id, q.request, q.state, q.failure, q.start, q.elapsed, q.progress, q.usage, slices.Clone(q.plans)}
}

// Snapshot returns the query's state and figures.
func (q *Query) Snapshot() Snapshot {
	q.Progress() // brings the estimate up to date
	rules := redact.By(q.settings)
	q.mutex.Lock()
	q.hideSecrets(rules)
	s, running := q.record(), slices.Clone(q.running)
	q.mutex.Unlock()
	if s.State == Running {
		s.Elapsed = time.Since(q.start)
	}
	for _, r := range running {
		p := r.plan().without(rules)
		s.Plans = append(s.Plans, p)
		s.add(p)
	}
	return s
}
