package connect

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// A test suite may open a session for each test, and close none.
const (
	maxSessions = 100_000
	maxQueries  = 10_000 // running or waiting for a core, in all sessions
)

var (
	errTooMany  = sqlerr.Define("SERVER_LIMIT_EXCEEDED", "53400", sqlerr.Runtime, "The server has its limit of <limit> <what>. Try again when some have ended.")
	errDraining = sqlerr.Define("SERVER_SHUTTING_DOWN", "57P01", sqlerr.Runtime, "The server is stopping, and starts no more queries.")
)

// admit counts a new query in. Unless it fails, the caller must count it out.
func (s *sessions) admit() error {
	if s.draining.Load() {
		return errDraining.New()
	}
	if s.queries.Add(1) > maxQueries {
		s.queries.Add(-1)
		return errTooMany.New("limit", strconv.Itoa(maxQueries), "what", "queries")
	}
	return nil
}

// Drain refuses new queries, and waits until clients have read all of the others' results, or ctx ends.
func (s *Server) Drain(ctx context.Context) {
	s.sessions.draining.Store(true)
	// PySpark retries for minutes if its last acknowledgements go unanswered.
	const linger = 500 * time.Millisecond
	var lastBusy time.Time
	for ticks := time.Tick(10 * time.Millisecond); ; {
		if s.sessions.busy() {
			lastBusy = time.Now()
		} else if time.Since(lastBusy) > linger {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (s *sessions) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.open {
		if c.calls > 0 || slices.ContainsFunc(c.operations.all(), (*operation).mayBeRead) {
			return true
		}
	}
	return false
}
