package firesteel

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Reader is a query's result, as Arrow batches in order. The query runs only a
// little ahead of the reader, so a result of any size takes little memory. A
// Reader is for one goroutine.
type Reader struct {
	schema     *arrow.Schema
	batches    *stream[arrow.RecordBatch]
	current    arrow.RecordBatch
	references atomic.Int64
}

var _ array.RecordReader = (*Reader)(nil)

func (s *Session) newReader(ctx context.Context, prepared *session.Prepared) (*Reader, error) {
	encode := arrowconv.Schema
	if s.lossless {
		encode = arrowconv.LosslessSchema
	}
	schema, err := encode(prepared.Schema, s.session.Settings().TimeZone.String())
	if err != nil {
		return nil, public(err)
	}
	batches, err := startStream(ctx, s, prepared, func(b *vector.Batch) (arrow.RecordBatch, error) {
		return arrowconv.Record(schema, b)
	})
	if err != nil {
		return nil, err
	}
	r := &Reader{schema: schema, batches: batches}
	r.Retain()
	return r, nil
}

// Schema returns the result's columns.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// Next moves to the next batch. When it returns false, check [Reader.Err].
func (r *Reader) Next() (ok bool) {
	r.current, ok = r.batches.next()
	return ok
}

// RecordBatch returns the current batch. Its memory is Go's, so it stays valid
// for as long as the caller keeps it.
func (r *Reader) RecordBatch() arrow.RecordBatch { return r.current }

// Record is [Reader.RecordBatch] by the other name that [array.RecordReader] has for it.
func (r *Reader) Record() arrow.RecordBatch { return r.current }

// Err returns the error that ended the query early, if one did.
func (r *Reader) Err() error { return r.batches.err }

// Retain adds a reference, which needs a Release of its own.
func (r *Reader) Retain() { r.references.Add(1) }

// Release drops a reference. The last one stops the query, and waits for it.
func (r *Reader) Release() {
	if r.references.Add(-1) == 0 {
		r.batches.close()
	}
}

// stream turns a query, which pushes batches, into something to pull them from.
type stream[T any] struct {
	items   chan T
	waiting []T // the first item, until it is taken
	cancel  context.CancelFunc
	outcome error // the query's, once items is closed
	err     error // outcome, once the reader has reached it
}

// startStream waits for the first batch, so that a command has taken effect, and
// most errors have shown, when it returns. keep copies a borrowed batch.
func startStream[T any](ctx context.Context, s *Session, prepared *session.Prepared, keep func(*vector.Batch) (T, error)) (*stream[T], error) {
	ctx, cancel := context.WithCancel(ctx)
	st := &stream[T]{items: make(chan T), cancel: cancel}
	go func() {
		defer close(st.items)
		defer cancel()
		st.outcome = s.work(ctx, func(ctx context.Context) error {
			return prepared.Run(ctx, func(b *vector.Batch) error {
				item, err := keep(b)
				if err != nil {
					return err
				}
				select {
				case st.items <- item:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		})
	}()
	if first, ok := st.next(); ok {
		st.waiting = []T{first}
	}
	return st, st.err
}

func (st *stream[T]) next() (item T, ok bool) {
	if st.waiting != nil {
		item, st.waiting = st.waiting[0], nil
		return item, true
	}
	if item, ok = <-st.items; !ok {
		st.err = st.outcome
	}
	return item, ok
}

func (st *stream[T]) close() {
	st.cancel()
	for range st.items { // until the query has ended
	}
}
