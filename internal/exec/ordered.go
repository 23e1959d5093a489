package exec

import (
	"context"
	"errors"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/memory"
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
			err = w.drainSerially(p, consume)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// drainSerially produces all of a phase on this goroutine.
func (w *worker) drainSerially(p phase, consume push) error {
	_, err := drain(w, &flow{phases: []phase{p}, serial: true}, func() (pushSink, error) { return pushSink(consume), nil })
	return err
}

// morselOutput carries copies of one morsel's batches from a worker to the consumer.
type morselOutput struct {
	batches chan *vector.Batch // a large one is followed by nils, so that fewer wait
	err     error              // set before batches is closed
}

const queuedBatches = 32

// readAhead has workers produce morsels into bounded queues, which this
// goroutine empties in order.
func (w *worker) readAhead(p phase, workers int, consume push) error {
	spare := &spareBatches{make(chan *vector.Batch, queuedBatches), w.memory.Open("The rows that wait their turn")}
	defer spare.account.Release()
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

func (o *morselOutput) forward(ctx context.Context, consume push, spare *spareBatches) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case b, open := <-o.batches:
			if !open {
				return o.err
			}
			if b == nil {
				continue
			}
			if err := consume(b); err != nil {
				return err
			}
			spare.put(b)
		}
	}
}

// produceAhead is one worker of readAhead. Its errors go to the consumer.
func (w *worker) produceAhead(p phase, allowed <-chan int, outputs []morselOutput, spare *spareBatches) error {
	var output *morselOutput
	var produce produce
	enqueue := func(b *vector.Batch) {
		select {
		case output.batches <- b:
		default:
			w.idle(func() {
				select {
				case output.batches <- b:
				case <-w.ctx.Done():
				}
			})
		}
	}
	placeBytes := w.part()/queuedBatches + 1
	send := func(b *vector.Batch) error {
		copied, err := spare.copy(b)
		if err != nil {
			return err
		}
		fillers := min(copied.Size()/placeBytes, queuedBatches+1)
		enqueue(copied)
		for range fillers {
			enqueue(nil)
		}
		return w.ctx.Err()
	}
	run := func(morsel int) (err error) {
		defer recoverInto(&err)
		if produce == nil {
			if produce, err = p.open(w, w.slim(send)); err != nil {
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

// spareBatches reuses the batches of one readAhead, and pays for them all.
type spareBatches struct {
	batches chan *vector.Batch
	account *memory.Account
}

func (s *spareBatches) copy(b *vector.Batch) (*vector.Batch, error) {
	select {
	case copied := <-s.batches:
		before := copied.Size()
		copied.Clear()
		copied.Append(b)
		copied.Partition = b.Partition
		return copied, s.account.Grow(copied.Size() - before)
	default:
		copied := b.Clone()
		return copied, s.account.Grow(copied.Size())
	}
}

func (s *spareBatches) put(b *vector.Batch) {
	select {
	case s.batches <- b:
	default:
		_ = s.account.Grow(-b.Size()) // giving back cannot fail
	}
}

// errEnough is how a consumer stops a flow early.
var errEnough = errors.New("no more rows are needed")
