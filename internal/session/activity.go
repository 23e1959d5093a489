package session

import (
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/cache"
	"github.com/firesteel-sql/firesteel/internal/conf"
)

// Begin records a statement in the engine's activity. What is prepared and run under
// the context that it returns shows in the record. The caller must end the record.
func (s *Session) Begin(ctx context.Context, text string) (context.Context, *activity.Query) {
	return s.engine.Activity.Begin(ctx, activity.Request{Text: text}, s.Conf.Clone())
}

// Client is a session, with what its door knows of who uses it.
type Client struct {
	*Session
	ID, User string
	LastCall time.Time
}

// Cached describes the results that the session keeps.
func (s *Session) Cached() []cache.Summary { return s.cache.Summaries() }

// Threads returns the cores that all queries share.
func (e *Engine) Threads() int {
	threads, _ := e.execution.Pool.Limits()
	return threads
}

// InitialConf returns the settings that sessions start with.
func (e *Engine) InitialConf() *conf.Store { return e.conf.Clone() }
