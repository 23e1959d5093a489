package firesteel

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

func init() { sql.Register("firesteel", sqlDriver{}) }

// Connector lets [sql.OpenDB] use the session; closing the DB closes it.
// sql.Open("firesteel", "") does the same with a new engine and default options.
//
// All of a DB's connections share the one session, so a view or a setting holds
// for later statements whichever connection runs them.
func (s *Session) Connector() driver.Connector { return connector{s} }

type sqlDriver struct{}

func (sqlDriver) OpenConnector(dsn string) (driver.Connector, error) {
	if dsn != "" {
		return nil, errors.New("firesteel: the data source name must be empty; for options, use Open and Session.Connector")
	}
	s, err := Open(Options{})
	if err != nil {
		return nil, err
	}
	return s.Connector(), nil
}

func (d sqlDriver) Open(dsn string) (driver.Conn, error) {
	c, err := d.OpenConnector(dsn)
	if err != nil {
		return nil, err
	}
	return c.Connect(context.Background())
}

type connector struct{ session *Session }

func (c connector) Connect(context.Context) (driver.Conn, error) { return connection(c), nil }
func (connector) Driver() driver.Driver                          { return sqlDriver{} }
func (c connector) Close() error                                 { return c.session.Close() }

type connection struct{ session *Session }

func (connection) Close() error { return nil }

func (connection) Begin() (driver.Tx, error) {
	return nil, public(sqlerr.NotImplemented("transactions"))
}

// CheckNamedValue keeps database/sql from widening every integer to 64 bits.
func (connection) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c connection) Prepare(query string) (driver.Stmt, error) {
	// Any other error may be for want of the arguments.
	if _, err := c.session.session.Parse(query); err != nil && sqlerr.Of(err).Class == sqlerr.Parse {
		return nil, public(err)
	}
	return statement{c, query}, nil
}

func (c connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	return uncounted{}, c.session.exec(ctx, query, args)
}

// uncounted is the result of any statement: as in Spark, none reports what it wrote.
type uncounted struct{}

func (uncounted) LastInsertId() (int64, error) {
	return 0, public(sqlerr.NotImplemented("LastInsertId"))
}
func (uncounted) RowsAffected() (int64, error) {
	return 0, public(sqlerr.NotImplemented("RowsAffected"))
}

func (c connection) Ping(ctx context.Context) error {
	return c.session.work(ctx, func(context.Context) error { return nil })
}

func (c connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	prepared, err := c.session.prepare(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return c.session.newRows(ctx, prepared)
}

// statement is planned anew each time, with its arguments as constants.
type statement struct {
	connection connection
	query      string
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.connection.ExecContext(ctx, s.query, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.connection.QueryContext(ctx, s.query, args)
}

// Exec and Query complete driver.Stmt; database/sql calls the forms above.
func (statement) Exec([]driver.Value) (driver.Result, error) { return nil, errors.ErrUnsupported }
func (statement) Query([]driver.Value) (driver.Rows, error)  { return nil, errors.ErrUnsupported }
