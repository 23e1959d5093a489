package cluster

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/wire"
)

// Work is plain data that says what the tasks of a stage do.
type Work interface {
	Do(ctx context.Context, t *Task) error
}

// order is what a stage's tasks all get.
type order struct {
	Stage  int
	Memory int64
	Work   Work
}

// Host is a process that runs tasks.
type Host struct {
	SpillFolder string
	// Kinds holds a value of each type of [Work] or [Path] that another package defines.
	Kinds []any
	// Starting, if not nil, is told of a task's memory limit.
	Starting func(memory int64)
}

// Task is one attempt at a share of some work. It has one core.
type Task struct {
	*Host
	Number int
	Memory *memory.Budget

	order order
	share []byte
	inbox *inbox
	send  func(target int, block []byte) error
	sent  int
	block []byte
}

// Begin returns a task of a stage's work.
func (h *Host) Begin(work []byte) (*Task, error) {
	t := &Task{Host: h}
	if err := h.decode(work, &t.order); err != nil {
		return nil, err
	}
	if h.Starting != nil {
		h.Starting(t.order.Memory)
	}
	held := t.order.Memory / 8
	t.Memory, t.inbox = memory.NewBudget(t.order.Memory-held), newInbox(h.SpillFolder, held)
	return t, nil
}

// Receive copies a block of an earlier stage.
func (t *Task) Receive(block []byte) error { return t.inbox.add(block) }

// Run does a share of the work, once all its blocks have come. Those that it sends are borrowed.
func (t *Task) Run(ctx context.Context, number int, share []byte, send func(target int, block []byte) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.Internal("%v", cause).Because(fmt.Errorf("%v\n%s", cause, debug.Stack()))
		}
	}()
	t.Number, t.share, t.send = number, share, send
	return t.order.Work.Do(ctx, t)
}

// Close frees the blocks that it received.
func (t *Task) Close() { t.inbox.close() }

func (h *Host) decode(data []byte, into any) error {
	return wire.Unmarshal(data, into, slices.Concat(h.Kinds, []any{
		new(fragment), new(pathCheck), new(sentRows), new(discarder), new(fileWriter), new(segmentWriter),
		new(distribute.Exchange), new(distribute.Leaf), new(file.Part),
		map[string]any{}, // in a Pinot table's config

		new(plan.Scan), new(plan.Values), new(plan.Range), new(plan.SharedScan), new(plan.Project), new(plan.Filter),
		new(plan.Join), new(plan.Aggregate), new(plan.Expand), new(plan.Replicate), new(plan.Sort), new(plan.Limit),
		new(plan.Union), new(plan.Repartition), new(plan.Window), new(plan.Unnest), new(plan.Apply),
		new(plan.Recursion), new(plan.LastRound),

		new(plan.Column), new(plan.Literal), new(plan.Call), new(plan.Cast), new(plan.Compare), new(plan.And), new(plan.Or),
		new(plan.Not), new(plan.IsNull), new(plan.In), new(plan.Case), new(plan.Coalesce), new(plan.Field), new(plan.Subquery),
		new(plan.AggregateCall), new(plan.Lambda), new(plan.LambdaVariable), new(plan.Let), new(plan.Variable),
	})...)
}

// Share fills what into points to with the task's share.
func (t *Task) Share(into any) error { return t.decode(t.share, into) }

// Report sends the coordinator what a pointer to plain data points to.
func (t *Task) Report(report any) error {
	data, err := wire.Marshal(report)
	if err != nil {
		return err
	}
	return t.emit(header{}, data)
}

// emit sends a block, of whose header it fills in the origin.
func (t *Task) emit(h header, content []byte) error {
	h.Stage, h.Sender, h.Serial = int32(t.order.Stage), int32(t.Number), int32(t.sent)
	t.sent, t.block = t.sent+1, appendBlock(t.block[:0], h, content)
	return t.send(int(h.Target), t.block)
}

// reports returns what takes the blocks of a job whose tasks only report.
func reports[Report any](receive func(*Report) error) func(block []byte) error {
	return func(block []byte) error {
		var report Report
		content, err := contentOf(block, nil)
		if err == nil {
			err = wire.Unmarshal(content, &report)
		}
		if err != nil {
			return err
		}
		return receive(&report)
	}
}

// failure is an error on its way to another process.
type failure struct {
	Name, State, Message, Cause string
	Class                       sqlerr.Class
	Params                      map[string]string
	Span                        sqlerr.Span
}

// MarshalError returns the bytes of a task's error.
func MarshalError(err error) []byte {
	e := sqlerr.Of(err)
	f := failure{Name: e.Name, State: e.State, Message: e.Message, Class: e.Class, Params: e.Params, Span: e.Span}
	if e.Cause != nil {
		f.Cause = e.Cause.Error()
	}
	data, _ := wire.Marshal(&f) // it is plain data
	return data
}

// UnmarshalError returns the error that [MarshalError] was given.
func UnmarshalError(data []byte) error {
	var f failure
	if err := wire.Unmarshal(data, &f); err != nil {
		return err
	}
	e := &sqlerr.Error{Condition: sqlerr.Define(f.Name, f.State, f.Class, ""), Message: f.Message, Params: f.Params, Span: f.Span}
	if f.Cause != "" {
		e.Cause = errors.New(f.Cause)
	}
	return e
}
