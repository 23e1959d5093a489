package session

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/command"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/source/file"
)

// Session is one user's settings and temporary views.
type Session struct {
	Conf *conf.Store

	engine     *Engine
	names      *command.State
	inferences file.Inferences
}

// NewSession returns a session with the engine's settings and no views.
func (e *Engine) NewSession() *Session {
	settings := e.conf.Clone()
	return &Session{Conf: settings, engine: e, names: &command.State{Shared: e.shared, Conf: settings}}
}

// Close drops the session's views. It does not stop statements that are running.
func (s *Session) Close() { s.names.DropViews() }

// Settings returns the session's current settings.
func (s *Session) Settings() *conf.Settings { return s.Conf.Settings() }

// Parse parses a statement as this session reads it.
func (s *Session) Parse(sql string) (ast.Statement, error) { return s.ParseWith(sql, nil, nil) }

// ParseWith is [Session.Parse] with values for the statement's parameters.
func (s *Session) ParseWith(sql string, named map[string]ast.Expr, positional []ast.Expr) (_ ast.Statement, err error) {
	defer recoverInto(&err)
	if substitute, _ := s.Conf.Get(conf.SubstituteKey); conf.IsTrue(substitute) {
		if sql, err = s.substitute(sql); err != nil {
			return nil, err
		}
	}
	statement, err := parser.StatementWith(s.Settings(), sql, named, positional)
	if err != nil || len(named)+len(positional) == 0 {
		return statement, err
	}
	for _, query := range ast.QueriesOf(statement) {
		*query = &ast.Bind{Input: *query, Named: named, Positional: positional}
	}
	return statement, nil
}
