// Package clustertest is a cluster within the process, for tests.
package clustertest

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/distribute"
)

// Runner is a [cluster.Runner] that is as awkward as a real one may be: it delivers blocks in any
// order, and with Twice runs each task a second time, and drops the first attempt's blocks.
// If a later stage reads them, the two attempts must agree.
type Runner struct {
	cluster.Host
	Has   distribute.Capacity
	Twice bool
}

type routed struct {
	target int
	block  []byte
}

// Capacity implements [cluster.Runner].
func (r *Runner) Capacity(context.Context) (distribute.Capacity, error) { return r.Has, nil }

// Close implements [cluster.Runner].
func (r *Runner) Close() {}

// Run implements [cluster.Runner].
func (r *Runner) Run(ctx context.Context, job cluster.Job, receive func([]byte) error) error {
	done := map[*cluster.Stage][]routed{}
	for _, stage := range job {
		if err := r.stage(ctx, stage, false, done); err != nil {
			return err
		}
		for _, out := range done[stage] {
			if err := receive(out.block); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Runner) stage(ctx context.Context, stage *cluster.Stage, isRead bool, done map[*cluster.Stage][]routed) error {
	if _, ok := done[stage]; ok {
		return nil
	}
	for _, input := range stage.Inputs {
		if err := r.stage(ctx, input.Stage, true, done); err != nil {
			return err
		}
	}
	done[stage] = nil
	for task := range stage.Shares {
		out, err := r.attempt(ctx, stage, task, done)
		if err == nil && r.Twice {
			first := out
			if out, err = r.attempt(ctx, stage, task, done); err == nil && isRead && !reflect.DeepEqual(first, out) {
				return errors.New("two attempts of a task gave other blocks")
			}
		}
		if err != nil {
			return cluster.UnmarshalError(cluster.MarshalError(err))
		}
		done[stage] = append(done[stage], out...)
	}
	return nil
}

func (r *Runner) attempt(ctx context.Context, stage *cluster.Stage, task int, done map[*cluster.Stage][]routed) (out []routed, err error) {
	var blocks [][]byte
	for _, input := range stage.Inputs {
		for _, in := range done[input.Stage] {
			if input.All || in.target == task {
				blocks = append(blocks, in.block)
			}
		}
	}
	rand.New(rand.NewPCG(uint64(task), 0)).Shuffle(len(blocks), func(i, j int) { blocks[i], blocks[j] = blocks[j], blocks[i] })
	t, err := r.Begin(stage.Work)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	for _, block := range blocks {
		if err := t.Receive(block); err != nil {
			return nil, err
		}
	}
	err = t.Run(ctx, task, stage.Shares[task], func(target int, block []byte) error {
		out = append(out, routed{target, slices.Clone(block)})
		return nil
	})
	return out, err
}
