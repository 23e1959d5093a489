package exec

import (
	"context"
	"errors"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/vector"
)

// drainInOrder pushes all of f into consume, in order, on this goroutine. An
// error in a morsel surfaces only when the rows before it have been consumed.
func (w *worker) drainInOrder(f *flow, consume push) error {
	defer f.finish()
	for _, p := range f.phases {
		var err error
		if workers := w.workers(f, p.morsels); workers > 1 {
			w.idle(func() { err = w.readAhead(p, workers, consume) })
		} else {
			_, err = drain(w, &flow{phases: []phase{p}, serial: true}, func() (pushSink, error) { return pushSink(consume), nil })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// morselOutput carries copies of one morsel's batches from a worker to the consumer.
type morselOutput struct {
	batches chan *vector.Batch
	err     error // set before batches is closed
}

// readAhead has workers produce morsels into bounded queues, which this
// goroutine empties in order.
func (w *worker) readAhead(p phase, workers int, consume push) error {
	const queuedBatches = 32
	ctx, cancel := context.WithCancel(w.ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer cancel()

	window := min(2*workers, p.morsels)
	outputs := make([]morselOutput, p.morsels)
	allowed := make(chan int, p.morsels)
	allow := func(morsel int) {
		outputs[morsel].batches = make(chan *vector.Batch, queuedBatches)
		if allowed <- morsel; morsel == p.morsels-1 {
			close(allowed)
		}
	}
	for morsel := range window {
		allow(morsel)
	}
	spare := make(chan *vector.Batch, queuedBatches)
	for range workers {
		w.spawn(ctx, &group, func(w *worker) error { return w.produceAhead(p, allowed, outputs, spare) }, func(error) {})
	}
	for morsel := range outputs {
		if err := outputs[morsel].forward(ctx, consume, spare); err != nil {
			return err
		}
		if outputs[morsel].batches = nil; morsel+window < p.morsels {
			allow(morsel + window)
		}
	}
	return nil
}

func (o *morselOutput) forward(ctx context.Context, consume push, spare chan<- *vector.Batch) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b, open := <-o.batches:
			if !open {
				return o.err
			}
			if err := consume(b); err != nil {
				return err
			}
			select {
			case spare <- b:
			default:
			}
		}
	}
}

// produceAhead is one worker of readAhead. Its errors go to the consumer.
func (w *worker) produceAhead(p phase, allowed <-chan int, outputs []morselOutput, spare <-chan *vector.Batch) error {
	var output *morselOutput
	var produce produce
	send := func(b *vector.Batch) error {
		copied := copyInto(spare, b)
		select {
		case output.batches <- copied:
		default:
			w.idle(func() {
				select {
				case output.batches <- copied:
				case <-w.ctx.Done():
				}
			})
		}
		return w.ctx.Err()
	}
	run := func(morsel int) (err error) {
		defer recoverInto(&err)
		if produce == nil {
			if produce, err = p.open(w, send); err != nil {
				return err
			}
		}
		return produce(morsel)
	}
	for {
		morsel, ok := 0, false
		w.idle(func() {
			select {
			case morsel, ok = <-allowed:
			case <-w.ctx.Done():
			}
		})
		if !ok {
			return nil
		}
		output = &outputs[morsel]
		err := run(morsel)
		output.err = err
		close(output.batches)
		if err != nil {
			return err
		}
	}
}

// copyInto copies b, into a spare batch if there is one.
func copyInto(spare <-chan *vector.Batch, b *vector.Batch) *vector.Batch {
	select {
	case copied := <-spare:
		empty(copied)
		copied.Append(b)
		copied.Partition = b.Partition
		return copied
	default:
		return b.Clone()
	}
}

// empty removes the rows of a batch that owns them.
func empty(b *vector.Batch) {
	for _, column := range b.Columns {
		column.Reset(column.Type, 0)
	}
	b.Len = 0
}

// drainPartitions gives each partition of f to one worker, or all workers to a lone partition.
func (w *worker) drainPartitions(f *flow, open func(partition int) (Sink, error)) error {
	if f.partitions == 1 {
		out := partitionWriter{open: open}
		defer out.abandon()
		if err := w.drainInOrder(f, out.write); err != nil {
			return err
		}
		return out.close()
	}
	defer f.finish()
	for _, p := range f.phases {
		var starts []int
		for morsel := range p.morsels {
			if morsel == 0 || p.partition(morsel) != p.partition(morsel-1) {
				starts = append(starts, morsel)
			}
		}
		partitions := &tickets{count: len(starts)}
		starts = append(starts, p.morsels)
		err := w.fork(w.workers(f, partitions.count), func(w *worker, _ int) error {
			out := partitionWriter{open: open}
			defer out.abandon()
			produce, err := p.open(w, out.write)
			if err != nil {
				return err
			}
			return w.each(partitions, func(i int) error {
				for morsel := starts[i]; morsel < starts[i+1]; morsel++ {
					if err := produce(morsel); err != nil {
						return err
					}
				}
				return out.close()
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// partitionWriter opens a partition's sink at its first row.
type partitionWriter struct {
	open func(partition int) (Sink, error)
	sink Sink
}

func (p *partitionWriter) write(b *vector.Batch) error {
	if p.sink == nil {
		sink, err := p.open(b.Partition)
		if err != nil {
			return err
		}
		p.sink = sink
	}
	return p.sink.Write(b)
}

func (p *partitionWriter) close() error {
	sink := p.sink
	if p.sink = nil; sink == nil {
		return nil
	}
	return sink.Close()
}

// abandon closes a sink after an error, which matters more than its own.
func (p *partitionWriter) abandon() { _ = p.close() }

// errEnough is how a consumer stops a flow early.
var errEnough = errors.New("no more rows are needed")
