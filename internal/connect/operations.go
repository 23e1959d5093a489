package connect

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/connect/decode"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
)

var (
	errOperationExists   = handleError("OPERATION_ALREADY_EXISTS", "The operation has been started before.")
	errOperationNotFound = handleError("OPERATION_NOT_FOUND", "There is no such operation.")
)

// operations is those of one session that have not been released.
type operations struct {
	running sync.WaitGroup

	mu     sync.Mutex
	byID   map[string]*operation
	closed bool
}

// start registers o, and calls run on a goroutine of its own.
func (s *operations) start(o *operation, run func(context.Context)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return errSessionClosed.New("handle", o.id)
	case s.byID[o.id] != nil:
		return errOperationExists.New("handle", o.id)
	case s.byID == nil:
		s.byID = map[string]*operation{}
	}
	ctx, cancel := context.WithCancel(context.Background())
	o.cancel, o.changed, o.lastUse = cancel, make(chan struct{}), time.Now()
	s.byID[o.id] = o
	s.running.Go(func() {
		defer cancel()
		run(ctx)
	})
	return nil
}

func (s *operations) find(id string) *operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[id]
}

func (s *operations) all() []*operation {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.byID))
}

func (s *operations) remove(o *operation) {
	o.close()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byID, o.id)
}

func (s *operations) abandonIdle(before time.Time) {
	for _, o := range s.all() {
		o.abandonIfIdle(before)
	}
}

// close cancels every operation and waits for it.
func (s *operations) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	for _, o := range s.all() {
		s.remove(o)
	}
	s.running.Wait()
}

func (s *service) ExecutePlan(r *pb.ExecutePlanRequest, stream pb.SparkConnectService_ExecutePlanServer) error {
	c, err := s.sessions.enter(r, true)
	if err != nil {
		return err
	}
	defer s.sessions.leave(c)
	o := &operation{id: r.GetOperationId(), tags: r.GetTags(), mostBytes: bufferedBytes(c.memory.Limit()), account: c.memory.Open("A result")}
	if r.OperationId == nil {
		o.id = uuid.NewString()
	} else if uuid.Validate(o.id) != nil {
		return errHandleFormat.New("handle", o.id)
	}
	e := &execution{session: c, operation: o}
	for _, option := range r.GetRequestOptions() {
		o.reattachable = o.reattachable || option.GetReattachOptions().GetReattachable()
		e.mayChunk = e.mayChunk || option.GetResultChunkingOptions().GetAllowArrowBatchChunking()
	}
	if err := s.sessions.admit(); err != nil {
		return err
	}
	err = c.operations.start(o, func(ctx context.Context) {
		defer s.sessions.queries.Add(-1)
		ctx, query := c.Begin(ctx, "")
		err := s.contain(func() error { return e.watched(ctx, r) })
		query.End(err)
		complete := e.response()
		complete.ResponseType = &pb.ExecutePlanResponse_ResultComplete_{}
		o.finish(complete, err)
	})
	if err != nil {
		s.sessions.queries.Add(-1)
		return err
	}
	if !o.reattachable {
		defer c.operations.remove(o)
	}
	return o.send(stream, "")
}

func (s *service) ReattachExecute(r *pb.ReattachExecuteRequest, stream pb.SparkConnectService_ReattachExecuteServer) error {
	c, err := s.sessions.enter(r, false)
	if err != nil {
		return err
	}
	defer s.sessions.leave(c)
	o := c.operations.find(r.GetOperationId())
	switch {
	case o == nil:
		return errOperationNotFound.New("handle", r.GetOperationId())
	case !o.reattachable:
		return errNotReattachable.New()
	}
	return o.send(stream, r.GetLastResponseId())
}

// ReleaseExecute accepts an operation that is gone: releases arrive in any order.
func (s *service) ReleaseExecute(_ context.Context, r *pb.ReleaseExecuteRequest) (*pb.ReleaseExecuteResponse, error) {
	response := &pb.ReleaseExecuteResponse{SessionId: r.GetSessionId()}
	c, gone := s.sessions.enter(r, false)
	if gone != nil {
		return response, nil
	}
	defer s.sessions.leave(c)
	response.ServerSideSessionId = c.serverID
	o := c.operations.find(r.GetOperationId())
	if o == nil {
		return response, nil
	}
	response.OperationId = &o.id
	if until := r.GetReleaseUntil(); until != nil {
		return response, o.acknowledge(until.GetResponseId())
	}
	c.operations.remove(o)
	return response, nil
}

func (s *service) Interrupt(_ context.Context, r *pb.InterruptRequest) (*pb.InterruptResponse, error) {
	c, err := s.sessions.enter(r, true)
	if err != nil {
		return nil, err
	}
	defer s.sessions.leave(c)
	var match func(*operation) bool
	switch r.GetInterruptType() {
	case pb.InterruptRequest_INTERRUPT_TYPE_ALL:
		match = func(*operation) bool { return true }
	case pb.InterruptRequest_INTERRUPT_TYPE_TAG:
		match = func(o *operation) bool { return slices.Contains(o.tags, r.GetOperationTag()) }
	case pb.InterruptRequest_INTERRUPT_TYPE_OPERATION_ID:
		match = func(o *operation) bool { return o.id == r.GetOperationId() }
	default:
		return nil, decode.Invalid("the kind of interrupt %s is unknown", r.GetInterruptType())
	}
	response := &pb.InterruptResponse{SessionId: c.id, ServerSideSessionId: c.serverID}
	for _, o := range c.operations.all() {
		if match(o) && o.interrupt() {
			response.InterruptedIds = append(response.InterruptedIds, o.id)
		}
	}
	return response, nil
}
