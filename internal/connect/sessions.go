package connect

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/connect/decode"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// closedSessionsKept is how many closed sessions are remembered, to refuse their clients.
const closedSessionsKept = 1000

func handleError(subclass, reason string) sqlerr.Condition {
	return sqlerr.Define("INVALID_HANDLE."+subclass, "HY000", sqlerr.General, "The handle <handle> is invalid. "+reason)
}

var (
	errHandleFormat    = handleError("FORMAT", "It must be a UUID, such as 00112233-4455-6677-8899-aabbccddeeff.")
	errSessionNotFound = handleError("SESSION_NOT_FOUND", "There is no such session.")
	errSessionClosed   = handleError("SESSION_CLOSED", "The session was closed.")
	errSessionChanged  = handleError("SESSION_CHANGED", "The server has restarted or the session has expired; create a new one.")
)

// request is any message that names a session.
type request interface {
	GetSessionId() string
	GetUserContext() *pb.UserContext
}

type sessionKey struct{ user, id string }

func keyOf(r request) sessionKey { return sessionKey{r.GetUserContext().GetUserId(), r.GetSessionId()} }

// clientSession is a session with what the protocol adds to it.
type clientSession struct {
	*session.Session
	id, serverID string
	cache        decode.Cache
	memory       *memory.Budget
	uploads      *memory.Account // what the cache holds
	operations   operations
	errors       errorLog
	closed       atomic.Bool

	// Guarded by the registry's lock.
	calls    int
	lastCall time.Time
}

func (c *clientSession) decoder() *decode.Decoder {
	return &decode.Decoder{Settings: c.Settings(), Cache: &c.cache, Parse: c.ParseWith}
}

func (c *clientSession) close() {
	c.operations.close()
	c.closed.Store(true)
	c.uploads.Release()
	c.Close()
}

// sessions is the registry of a server's sessions.
type sessions struct {
	engine  *session.Engine
	stopped chan struct{}
	once    sync.Once

	queries  atomic.Int32
	draining atomic.Bool

	mu          sync.Mutex
	open        map[sessionKey]*clientSession
	closed      map[sessionKey]bool
	closedOrder []sessionKey
}

func newSessions(engine *session.Engine, sessionTimeout, operationTimeout time.Duration) *sessions {
	s := &sessions{
		engine: engine, stopped: make(chan struct{}),
		open: map[sessionKey]*clientSession{}, closed: map[sessionKey]bool{},
	}
	go func() {
		ticker := time.NewTicker(min(sessionTimeout, operationTimeout) / 4)
		defer ticker.Stop()
		for {
			select {
			case <-s.stopped:
				return
			case now := <-ticker.C:
				s.closeIf(true, func(c *clientSession) bool {
					c.operations.abandonIdle(now.Add(-operationTimeout))
					return c.calls == 0 && now.Sub(c.lastCall) > sessionTimeout
				})
			}
		}
	}()
	return s
}

// enter returns the request's session, which is not idle until leave.
func (s *sessions) enter(r request, create bool) (*clientSession, error) {
	key, observed := keyOf(r), ""
	if r, ok := r.(interface{ GetClientObservedServerSideSessionId() string }); ok {
		observed = r.GetClientObservedServerSideSessionId()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.open[key]
	switch {
	case s.closed[key]:
		return nil, errSessionClosed.New("handle", key.id)
	case observed != "" && (c == nil || c.serverID != observed):
		return nil, errSessionChanged.New("handle", key.id)
	case c != nil:
	case !create:
		return nil, errSessionNotFound.New("handle", key.id)
	case len(s.open) >= maxSessions:
		return nil, errTooMany.New("limit", strconv.Itoa(maxSessions), "what", "sessions")
	case uuid.Validate(key.id) != nil:
		return nil, errHandleFormat.New("handle", key.id)
	default:
		c = s.wrap(s.engine.NewSession(), key.id)
		s.open[key] = c
	}
	c.calls++
	return c, nil
}

func (s *sessions) wrap(inner *session.Session, id string) *clientSession {
	c := &clientSession{Session: inner, id: id, serverID: uuid.NewString()}
	c.memory, c.uploads = s.engine.Memory, s.engine.Memory.OpenStore("The data of createDataFrame")
	return c
}

func (s *sessions) leave(c *clientSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c.calls--
	c.lastCall = time.Now()
}

// closeIf closes the sessions that match; with forGood, their ids cannot be used again.
func (s *sessions) closeIf(forGood bool, match func(*clientSession) bool) {
	var closing []*clientSession
	s.mu.Lock()
	for key, c := range s.open {
		if !match(c) {
			continue
		}
		delete(s.open, key)
		if closing = append(closing, c); forGood {
			s.closed[key], s.closedOrder = true, append(s.closedOrder, key)
		}
	}
	for ; len(s.closedOrder) > closedSessionsKept; s.closedOrder = s.closedOrder[1:] {
		delete(s.closed, s.closedOrder[0])
	}
	s.mu.Unlock()
	for _, c := range closing {
		c.close()
	}
}

// Clients returns the open sessions.
func (s *Server) Clients() (clients []session.Client) {
	s.sessions.mu.Lock()
	defer s.sessions.mu.Unlock()
	for key, c := range s.sessions.open {
		client := session.Client{Session: c.Session, ID: c.id, User: key.user, LastCall: c.lastCall}
		if c.calls > 0 {
			client.LastCall = time.Now()
		}
		clients = append(clients, client)
	}
	return clients
}

func (s *sessions) stop() {
	s.once.Do(func() { close(s.stopped) })
	s.closeIf(true, func(*clientSession) bool { return true })
}

func (s *service) ReleaseSession(_ context.Context, r *pb.ReleaseSessionRequest) (*pb.ReleaseSessionResponse, error) {
	response := &pb.ReleaseSessionResponse{SessionId: r.GetSessionId()}
	// A session that is already gone is released: the client may be retrying.
	if c, err := s.sessions.enter(r, false); err == nil {
		response.ServerSideSessionId = c.serverID
		s.sessions.closeIf(!r.GetAllowReconnect(), func(other *clientSession) bool { return other == c })
	}
	return response, nil
}
