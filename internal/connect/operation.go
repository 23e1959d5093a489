package connect

import (
	"context"
	"strconv"
	"sync"
	"time"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const (
	// stallTimeout ends a stream that waits only for acknowledgements. The client
	// then reattaches, which acknowledges all that it has.
	stallTimeout = time.Second
)

// bufferedBytes is how far a query may run ahead of what its client has acknowledged.
func bufferedBytes(memoryLimit int64) int { return int(min(max(memoryLimit/64, 1<<20), 32<<20)) }

func cursorError(subclass, reason string) sqlerr.Condition {
	return sqlerr.Define("INVALID_CURSOR."+subclass, "HY109", sqlerr.General, "The cursor is invalid. "+reason)
}

var (
	errDisconnected    = cursorError("DISCONNECTED", "Another stream has taken over this operation.")
	errNotReattachable = cursorError("NOT_REATTACHABLE", "The operation was not started as reattachable.")
	errPositionGone    = cursorError("POSITION_NOT_AVAILABLE", "The responses after <responseId> have been released.")
	errPositionUnknown = cursorError("POSITION_NOT_FOUND", "There is no response <responseId>.")
	errAbandoned       = handleError("OPERATION_ABANDONED", "The operation was ended because no client was reading it.")
)

// operation is one ExecutePlan, and the responses that its client may still ask
// for. A response's id is its number, from 1.
type operation struct {
	id           string
	tags         []string
	reattachable bool
	cancel       context.CancelFunc
	mostBytes    int // see [bufferedBytes]

	mu       sync.Mutex
	changed  chan struct{} // closed and replaced at each change that someone may wait for
	buffer   []*pb.ExecutePlanResponse
	released int // responses that came before the buffer
	bytes    int
	account  *memory.Account // pays for those bytes, until it is nil
	reserved int64
	done     bool
	err      error
	stream   int // the number of the latest stream
	attached bool
	lastUse  time.Time
}

func (o *operation) notify() {
	close(o.changed)
	o.changed = make(chan struct{})
}

// wait gives up the lock until something changes, and reports false on a timeout.
func (o *operation) wait(ctx context.Context, timeout <-chan time.Time) bool {
	changed := o.changed
	o.mu.Unlock()
	defer o.mu.Lock()
	select {
	case <-changed:
	case <-ctx.Done():
	case <-timeout:
		return false
	}
	return true
}

func payload(response *pb.ExecutePlanResponse) int { return len(response.GetArrowBatch().GetData()) }

// add queues a response, and waits while the buffer is full.
func (o *operation) add(ctx context.Context, response *pb.ExecutePlanResponse) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.bytes >= o.mostBytes && ctx.Err() == nil {
		o.wait(ctx, nil)
	}
	if ctx.Err() == nil {
		o.push(response)
	}
	return ctx.Err()
}

// offer queues a response that may be left out, if a client is waiting for one.
func (o *operation) offer(response *pb.ExecutePlanResponse) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done && o.attached && o.bytes < o.mostBytes {
		o.push(response)
	}
}

func (o *operation) push(response *pb.ExecutePlanResponse) {
	o.buffer, o.bytes = append(o.buffer, response), o.bytes+payload(response)
	response.OperationId, response.ResponseId = o.id, strconv.Itoa(o.released+len(o.buffer))
	o.reserve()
	o.notify()
}

// reserve counts the buffer as memory in use, so that operators spill to make room for it.
func (o *operation) reserve() {
	if o.account != nil {
		_ = o.account.Resize(&o.reserved, int64(o.bytes)) // the bytes are there already, and must reach the client
	}
}

// close cancels an operation that no client can come back to.
func (o *operation) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cancel(); o.account != nil {
		o.account.Release()
		o.account = nil
	}
}

// finish ends the responses with err, or else with last.
func (o *operation) finish(last *pb.ExecutePlanResponse, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.done {
		return
	}
	if o.done, o.err = true, err; err == nil && o.reattachable {
		o.push(last)
	} else {
		o.notify()
	}
}

// interrupt cancels the operation, and reports whether it was running.
func (o *operation) interrupt() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cancel()
	return !o.done
}

// abandonIfIdle frees an operation that has had no client since before the
// given time. It stays known, so that its client does not run it again.
func (o *operation) abandonIfIdle(before time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.attached && o.lastUse.Before(before) {
		o.cancel()
		o.buffer, o.bytes, o.done, o.err = nil, 0, true, errAbandoned.New("handle", o.id)
		o.reserve()
	}
}

// mayBeRead reports whether a client could still come for the responses.
func (o *operation) mayBeRead() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return !sqlerr.Is(o.err, errAbandoned)
}

// position returns how many responses there are up to and including responseID.
func (o *operation) position(responseID string) (int, error) {
	if responseID == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(responseID)
	if err != nil || n < 1 || n > o.released+len(o.buffer) {
		if o.err != nil {
			return 0, o.err
		}
		return 0, errPositionUnknown.New("responseId", responseID)
	}
	return n, nil
}

// acknowledge frees the responses up to and including responseID.
func (o *operation) acknowledge(responseID string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	n, err := o.position(responseID)
	o.release(n)
	o.lastUse = time.Now()
	return err
}

func (o *operation) release(n int) {
	for ; o.released < n && len(o.buffer) > 0; o.released++ {
		o.bytes -= payload(o.buffer[0])
		o.buffer[0], o.buffer = nil, o.buffer[1:]
	}
	o.reserve()
	o.notify()
}

// send streams the responses after lastID, taking over from any earlier stream.
func (o *operation) send(stream pb.SparkConnectService_ExecutePlanServer, lastID string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	sent, err := o.position(lastID)
	if err != nil {
		return err
	}
	if sent < o.released {
		return errPositionGone.New("responseId", lastID)
	}
	o.release(sent)
	o.stream++
	self := o.stream
	o.attached = true
	defer func() {
		if o.stream == self {
			o.attached, o.lastUse = false, time.Now()
		}
	}()
	for ctx := stream.Context(); ctx.Err() == nil; {
		switch {
		case o.stream != self:
			return errDisconnected.New()
		case sent < o.released:
			return errPositionGone.New("responseId", strconv.Itoa(sent))
		case sent < o.released+len(o.buffer):
			if err := o.sendUnlocked(stream, o.buffer[sent-o.released]); err != nil {
				return err
			}
			if sent++; !o.reattachable {
				o.release(sent)
			}
		case o.done:
			return o.err
		case o.bytes < o.mostBytes:
			o.wait(ctx, nil)
		case !o.wait(ctx, time.After(stallTimeout)):
			return nil
		}
	}
	return stream.Context().Err()
}

func (o *operation) sendUnlocked(stream pb.SparkConnectService_ExecutePlanServer, response *pb.ExecutePlanResponse) error {
	o.mu.Unlock()
	defer o.mu.Lock()
	return stream.Send(response)
}
