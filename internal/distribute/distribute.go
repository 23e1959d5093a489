// Package distribute cuts an optimized plan into stages, which a cluster runs.
//
// A stage is a fragment of the plan that several tasks run, each on its share of
// the leaves. Its rows are routed to the tasks of later stages, which read them as
// a table: an [Exchange]. What is left above the last stages runs on the coordinator.
//
// Every row keeps the number of its Spark partition, and an exchange gives rows in
// the order of their partition, their task and their place in it. So the order that
// one machine keeps is kept here too. Where an operator can see partitions, each of
// them lies whole in one task. They are one machine's, except that a large shuffle
// gives one for each task, as in Spark.
package distribute

import (
	"cmp"
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// Env is what a plan is cut under.
type Env struct {
	Functions *function.Registry
	IDs       *plan.IDs
	Call      *function.Env
	Rows      func(plan.Node) float64 // an estimate
	// Splits lists those that a scan would read.
	Splits func(*plan.Scan) ([]source.Split, error)
	// Capacity is asked only about a query that is not small.
	Capacity func() (Capacity, error)

	Force    bool  // no query is small
	MinBytes int64 // of the columns that it reads, below which a query is small
	Tasks    int   // in each stage; 0 suits them to the input
}

// Capacity describes a cluster.
type Capacity struct {
	Slots          int // tasks that run at once
	TaskMemory     int64
	BroadcastBytes int64         // the most that every task may get of a join's side
	StageTime      time.Duration // what a stage costs before any work
}

// Goal says what becomes of a plan's rows.
type Goal struct {
	// Partitions says that they are seen, as by a write whose files the user counts.
	Partitions bool
	// InTasks says that tasks can take the rows, as those of a write do.
	InTasks bool
}

// Plan is a plan in stages. It has a Root or a Last.
type Plan struct {
	Stages []*Stage  // each after those that it reads
	Root   plan.Node // what the coordinator runs
	Last   *Stage    // the one whose tasks take the rows
}

// Stage is a fragment of a plan, and the way of its rows.
type Stage struct {
	ID, Tasks int
	Plan      plan.Node

	Route   Route
	Targets int
	// Keys say how to hash or order by Plan's last columns, which go no further.
	Keys   []plan.SortKey
	Sample plan.Node // for ByRange: some rows of keys, in order

	// WholePartitions says that no partition has rows in two tasks.
	WholePartitions bool
	// OwnPartitions makes the rows of each task a partition.
	OwnPartitions bool
	// Lazy says that an error counts only if the reader wants the rows after it.
	Lazy bool
}

// Route says which of a stage's Targets gets a row.
type Route uint8

// The routes.
const (
	ByTask      Route = iota // the one with the number of the row's task
	ByHash                   // of its keys
	ByRange                  // of its keys; targets ascend
	ByPartition              // targets ascend
)

// Cut returns the stages of a plan, or nil if it should run on this machine.
func Cut(ctx context.Context, root plan.Node, goal Goal, env Env) (*Plan, error) {
	c := &cutter{Env: env, ctx: ctx, sizes: map[plan.Node]*size{}, shared: map[sharedKey]piece{},
		scalars: map[*plan.Subquery]scalar{}, uncut: map[*plan.Shared]*plan.Shared{}}
	total := c.size(root)
	if c.err != nil || !c.Force && total.read < float64(c.MinBytes) {
		return nil, c.err
	}
	if c.capacity, c.err = env.Capacity(); c.err != nil {
		return nil, c.err
	}
	c.tasks = cmp.Or(c.Tasks, c.suitedTasks(total))
	p, result := c.exactly(root, demand{partitions: goal.Partitions}), new(Plan)
	switch {
	case p.pinned:
		result.Root = p.node
	case goal.InTasks:
		result.Last = c.stage(p, ByTask)
	case p.spread || p.traffic > resultBytes || c.Force && len(c.stages) == 0:
		result.Root = c.gather(p, demand{}).node
	default:
		result.Root = p.node
	}
	if result.Stages = c.stages; len(c.stages) == 0 {
		result = nil
	}
	return result, cmp.Or(c.err, ctx.Err())
}

// cutter is the state of one call of [Cut].
type cutter struct {
	Env
	ctx      context.Context
	capacity Capacity
	tasks    int // of every stage that has more than one
	stages   []*Stage
	err      error // the first failure; the plan is dropped at the end

	sizes   map[plan.Node]*size
	shared  map[sharedKey]piece
	scalars map[*plan.Subquery]scalar
	uncut   map[*plan.Shared]*plan.Shared
}

func (c *cutter) fail(err error) { c.err = cmp.Or(c.err, err) }
