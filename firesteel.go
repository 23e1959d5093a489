// Package firesteel runs Spark SQL inside a Go program.
//
// [Open] starts an engine and returns a session, whose queries stream Arrow
// batches. Importing the package also registers the database/sql driver
// "firesteel"; see [Session.Connector].
//
// # Parameters
//
// A statement has either ? markers, filled from the arguments in order, or :name
// markers, filled from [sql.Named] arguments. An argument is a value, never SQL:
//
//	nil                        NULL
//	bool                       BOOLEAN
//	int                        INT if it fits, else BIGINT
//	int8, int16, int32, int64  TINYINT, SMALLINT, INT, BIGINT
//	float32, float64           FLOAT, DOUBLE
//	string, []byte             STRING, BINARY
//	time.Time                  TIMESTAMP
//	time.Duration              INTERVAL DAY TO SECOND
//	a slice of any of these    ARRAY
//
// Pointers, named types and [driver.Valuer] are converted as database/sql does.
package firesteel

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/session"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Options configures an engine. Its zero value gives the defaults.
type Options struct {
	// Threads is the most threads that queries use in all. The default is GOMAXPROCS.
	Threads int
	// MemoryLimit is the most bytes that queries hold in all. The default is 70%
	// of the machine or its container.
	MemoryLimit int64
	// Warehouse is the value of spark.sql.warehouse.dir.
	Warehouse string
	// Conf holds the settings that sessions start with, such as spark.sql.session.timeZone.
	Conf map[string]string
	// LosslessArrow makes [Session.Query] return calendar intervals and nanosecond timestamps
	// as Spark's tagged structs, which hold every value. Otherwise they have Arrow's own
	// types, and a value beyond those is a DATETIME_OVERFLOW.
	LosslessArrow bool
}

// Session has settings and temporary views of its own. It is safe for
// concurrent use.
type Session struct {
	engine  *session.Engine
	session *session.Session
	life    context.Context
	end     context.CancelFunc
	running sync.RWMutex // each statement holds it for reading, so that Close can wait

	lossless bool
}

// ErrClosed is the error of a statement on a session that has been closed.
var ErrClosed = errors.New("firesteel: the session is closed")

// Open starts an engine in this process, and returns a session on it.
func Open(options Options) (*Session, error) {
	engine, err := session.NewEngine(session.Options{
		Threads: options.Threads, MemoryLimit: options.MemoryLimit, Warehouse: options.Warehouse, Conf: options.Conf,
	})
	if err != nil {
		return nil, public(err)
	}
	return newSession(engine, options.LosslessArrow), nil
}

func newSession(engine *session.Engine, lossless bool) *Session {
	life, end := context.WithCancel(context.Background())
	return &Session{engine: engine, session: engine.NewSession(), life: life, end: end, lossless: lossless}
}

// NewSession returns another session on the same engine. The two share threads,
// memory and global temporary views, and nothing else.
func (s *Session) NewSession() *Session { return newSession(s.engine, s.lossless) }

// Close cancels the session's running statements, waits for them to stop, and
// drops its views and its cache. Closing again does nothing.
func (s *Session) Close() error {
	s.end()
	s.running.Lock()
	defer s.running.Unlock()
	s.session.Close()
	return nil
}

// Query runs one statement, and returns when its first rows are ready. The
// caller must call Release on the result. Ending ctx stops the query.
func (s *Session) Query(ctx context.Context, query string, args ...any) (*Reader, error) {
	prepared, err := s.prepare(ctx, query, namedValues(args))
	if err != nil {
		return nil, err
	}
	return s.newReader(ctx, prepared)
}

// Exec runs one statement to its end, and discards any rows.
func (s *Session) Exec(ctx context.Context, query string, args ...any) error {
	return s.exec(ctx, query, namedValues(args))
}

func (s *Session) exec(ctx context.Context, query string, args []driver.NamedValue) error {
	prepared, err := s.prepare(ctx, query, args)
	if err != nil {
		return err
	}
	return s.work(ctx, func(ctx context.Context) error { return prepared.Run(ctx, discard) })
}

func discard(*vector.Batch) error { return nil }

// work calls the engine, under a context that also ends when the session closes.
func (s *Session) work(ctx context.Context, do func(context.Context) error) error {
	s.running.RLock()
	defer s.running.RUnlock()
	if s.life.Err() != nil {
		return ErrClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	if err := ctx.Err(); err != nil {
		return public(err)
	}
	return public(do(ctx))
}

func (s *Session) prepare(ctx context.Context, query string, args []driver.NamedValue) (prepared *session.Prepared, err error) {
	named, positional, err := literals(args)
	if err != nil {
		return nil, err
	}
	err = s.work(ctx, func(ctx context.Context) error {
		statement, err := s.session.ParseWith(query, named, positional)
		if err == nil {
			prepared, err = s.session.Prepare(ctx, statement) // a script runs here
		}
		return err
	})
	return prepared, err
}

func namedValues(args []any) []driver.NamedValue {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
		if named, ok := arg.(sql.NamedArg); ok {
			values[i].Name, values[i].Value = named.Name, named.Value
		}
	}
	return values
}

// Error is the failure of a statement. If a context ended it, the Error wraps
// that context's error.
type Error struct {
	Condition string            // Spark's name for it, such as DIVIDE_BY_ZERO
	SQLState  string            // such as 22012
	Params    map[string]string // the values in its message, by Spark's names

	cause *sqlerr.Error
}

// Error returns the condition, the message, and the place in the query.
func (e *Error) Error() string { return e.cause.Error() }

// Unwrap returns the underlying error, if there is one.
func (e *Error) Unwrap() error { return e.cause.Cause }

func public(err error) error {
	if err == nil {
		return nil
	}
	cause := sqlerr.Of(err)
	return &Error{Condition: cause.Name, SQLState: cause.State, Params: cause.Params, cause: cause}
}
