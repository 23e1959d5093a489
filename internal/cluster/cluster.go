// Package cluster runs the stages of a plan on other machines.
//
// The coordinator packs them into a [Job], which is only bytes and the routes between them. A
// [Runner] schedules its tasks, moves their blocks, and retries those that it loses. Each task
// is a [Task] of a [Host], and runs the same operators as one machine does.
//
// A task may run twice, so it computes on one thread, from blocks that it first puts in order:
// every attempt gives the same bytes. A task that writes files stages them out of sight and
// reports them, and the coordinator publishes those of the one attempt whose report it gets.
package cluster

import (
	"context"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/wire"
)

// Runner runs jobs, for several goroutines at once.
type Runner interface {
	Capacity(ctx context.Context) (distribute.Capacity, error)
	// Run passes receive the blocks of one attempt of each task of the job's results, in any
	// order but that of each task. It returns a task's own error, if that is why the job failed.
	Run(ctx context.Context, job Job, receive func(block []byte) error) error
	Close()
}

// Job is the stages whose blocks go to the coordinator.
type Job []*Stage

// Stage is some tasks that do the same work, each on its own share.
type Stage struct {
	Work   []byte
	Shares [][]byte // one for each task
	Inputs []Input
}

// Input is the blocks that a task gets of an earlier stage: All, or else those whose target is its number.
type Input struct {
	Stage *Stage
	All   bool
}

// Cluster is the coordinator's side. It is safe for concurrent use.
type Cluster struct {
	Runner Runner

	mutex sync.Mutex
	seen  map[string]bool // the paths that workers have been found to see
}

// Capacity returns the runner's, as a session's settings amend it.
func (c *Cluster) Capacity(ctx context.Context, settings *conf.Store) (distribute.Capacity, error) {
	capacity, err := c.Runner.Capacity(ctx)
	if bytes := sizeSetting(settings, conf.ClusterTaskMemoryKey, 0); bytes > 0 {
		capacity.TaskMemory, capacity.BroadcastBytes = bytes, bytes/3
	}
	return capacity, err
}

// IsForced reports whether a session wants even small work done on the cluster.
func IsForced(settings *conf.Store) bool {
	force, _ := settings.Get(conf.ClusterForceKey)
	return conf.IsTrue(force)
}

// MinBytes returns the size of input below which a session's work stays on this machine.
func MinBytes(settings *conf.Store) int64 {
	return sizeSetting(settings, conf.ClusterMinBytesKey, 1<<30)
}

func sizeSetting(settings *conf.Store, key string, fallback int64) int64 {
	text, _ := settings.Get(key)
	if bytes, ok := conf.ParseSize(text); ok {
		return bytes
	}
	return fallback
}

func newStage(order order, shares []any) (_ *Stage, err error) {
	s := &Stage{Shares: make([][]byte, len(shares))}
	for i := 0; i < len(shares) && err == nil; i++ {
		s.Shares[i], err = wire.Marshal(shares[i])
	}
	if err == nil {
		s.Work, err = wire.Marshal(&order)
	}
	return s, err
}

// Map has a task do some work on each of shares, which are pointers to plain data. It passes
// their reports to receive.
func Map[Report any](ctx context.Context, c *Cluster, settings *conf.Store, work Work, shares []any, receive func(*Report) error) error {
	capacity, err := c.Capacity(ctx, settings)
	if err != nil {
		return err
	}
	stage, err := newStage(order{Memory: capacity.TaskMemory, Work: work}, shares)
	if err != nil {
		return err
	}
	return c.Runner.Run(ctx, Job{stage}, reports(receive))
}

var errUnseen = sqlerr.Define("CLUSTER_PATH_NOT_VISIBLE", "42K03", sqlerr.General,
	"The cluster's workers cannot use <path>: <reason>. Keep data where every worker sees it under the same name, such as on S3 or a shared mount.")

// Path is plain data about a place in storage.
type Path interface {
	// Check fails unless this process can use it.
	Check(ctx context.Context) error
}

// Check fails unless the workers can use some paths, which are keyed by their names. Of those
// that are only read, it asks once.
func (c *Cluster) Check(ctx context.Context, settings *conf.Store, read, written map[string]Path) error {
	const mostTasks, mostRemembered = 256, 10_000
	work := &pathCheck{Paths: map[string]Path{}}
	c.mutex.Lock()
	for name, path := range read {
		if !c.seen[name] {
			work.Paths[name] = path
		}
	}
	c.mutex.Unlock()
	for name, path := range written {
		work.Paths[name] = path
	}
	capacity, err := c.Runner.Capacity(ctx)
	if err != nil || len(work.Paths) == 0 {
		return err
	}
	shares := make([]any, min(capacity.Slots, mostTasks))
	for i := range shares {
		shares[i] = &i
	}
	err = Map(ctx, c, settings, work, shares, func(r *unseen) error { return errUnseen.New("path", r.Path, "reason", r.Reason) })
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.seen == nil || len(c.seen) > mostRemembered {
		c.seen = map[string]bool{}
	}
	for name := range read {
		c.seen[name] = err == nil
	}
	return err
}

type pathCheck struct{ Paths map[string]Path }

type unseen struct{ Path, Reason string }

func (p *pathCheck) Do(ctx context.Context, t *Task) error {
	for name, path := range p.Paths {
		if err := path.Check(ctx); err != nil {
			return t.Report(&unseen{name, err.Error()})
		}
	}
	return nil
}
