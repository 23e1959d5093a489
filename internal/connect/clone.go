package connect

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

func cloneError(subclass, reason string) sqlerr.Condition {
	return sqlerr.Define("INVALID_CLONE_SESSION_REQUEST.TARGET_SESSION_ID_"+subclass, "42K04", sqlerr.General,
		"Cannot clone the session as <targetSessionId>, which "+reason)
}

var (
	errCloneExists = cloneError("ALREADY_EXISTS", "exists.")
	errCloneClosed = cloneError("ALREADY_CLOSED", "was closed.")
	errCloneFormat = cloneError("FORMAT", "is no UUID.")
)

func (s *service) CloneSession(_ context.Context, r *pb.CloneSessionRequest) (*pb.CloneSessionResponse, error) {
	c, err := s.sessions.enter(r, true)
	if err != nil {
		return nil, err
	}
	defer s.sessions.leave(c)
	key := keyOf(r)
	if key.id = r.GetNewSessionId(); key.id == "" {
		key.id = uuid.NewString()
	} else if uuid.Validate(key.id) != nil {
		return nil, errCloneFormat.New("targetSessionId", key.id)
	}
	copied, err := c.Clone()
	if err != nil {
		return nil, err
	}
	clone := s.sessions.wrap(copied, key.id)
	if err = clone.uploads.Grow(c.cache.CopyTo(&clone.cache)); err == nil {
		err = s.sessions.add(key, clone)
	}
	if err != nil {
		clone.close()
		return nil, err
	}
	return &pb.CloneSessionResponse{SessionId: c.id, ServerSideSessionId: c.serverID, NewSessionId: clone.id, NewServerSideSessionId: clone.serverID}, nil
}

func (s *sessions) add(key sessionKey, c *clientSession) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed[key]:
		return errCloneClosed.New("targetSessionId", key.id)
	case s.open[key] != nil:
		return errCloneExists.New("targetSessionId", key.id)
	case len(s.open) >= maxSessions:
		return errTooMany.New("limit", strconv.Itoa(maxSessions), "what", "sessions")
	}
	s.open[key], c.lastCall = c, time.Now()
	return nil
}
