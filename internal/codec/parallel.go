package codec

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// InParallel calls task with each number below count, until one fails or panics.
func InParallel(ctx context.Context, threads, count int, task func(i int) error) error {
	var taken atomic.Int64
	work := func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = sqlerr.OfPanic(cause)
			}
			taken.Store(int64(count))
		}()
		for i := int(taken.Add(1) - 1); i < count && err == nil; i = int(taken.Add(1) - 1) {
			if err = ctx.Err(); err == nil {
				err = task(i)
			}
		}
		return err
	}
	if min(threads, count) <= 1 {
		return work()
	}
	var group errgroup.Group
	for range min(threads, count) {
		group.Go(work)
	}
	return group.Wait()
}
