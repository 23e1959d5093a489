package exec

import (
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// follow profiles the run if ctx belongs to a recorded query, until done is called.
func (o *Options) follow(ctx context.Context, node plan.Node, writes bool) (done func()) {
	query := activity.Of(ctx)
	if query == nil {
		return func() {}
	}
	if o.Profile == nil {
		o.Profile = new(activity.Profile)
	}
	if writes {
		o.Profile.Writer = new(activity.Counters)
	}
	return query.Follow(ctx, node, o.Profile)
}

// stopwatch shares a worker's time among operators.
type stopwatch struct {
	timed *activity.Counters // the operator now running; nil when there is no profile
	since time.Time
}

// charge gives the time so far to the operator now running, and moves on to next.
func (w *worker) charge(next *activity.Counters) {
	if w.Profile == nil {
		return
	}
	elapsed := time.Since(w.since) // half the cost of time.Now
	if w.timed != nil {
		w.timed.Time.Add(int64(elapsed))
	}
	w.timed, w.since = next, w.since.Add(elapsed)
}

// measure counts a flow's rows and morsels, and charges the time of producing them.
func (f *flow) measure(counters *activity.Counters) {
	counters.Size.Add(f.rows)
	for i := range f.phases {
		counters.Morsels.Add(int64(f.phases[i].morsels))
		below := f.phases[i].open
		f.phases[i].open = func(w *worker, next push) (produce, error) {
			outer := w.timed
			w.charge(counters) // opening compiles its expressions
			defer w.charge(outer)
			produce, err := below(w, func(b *vector.Batch) error {
				counters.Rows.Add(int64(b.Len))
				w.charge(outer)
				defer w.charge(counters)
				return next(b)
			})
			return func(morsel int) error {
				outer = w.timed
				w.charge(counters)
				defer w.charge(outer)
				defer counters.Done.Add(1)
				return produce(morsel)
			}, err
		}
	}
}
