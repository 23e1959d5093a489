package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/command"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// prepareCommand hands a statement about the catalog to the package command.
func (s *Session) prepareCommand(statement ast.Statement) (*Prepared, error) {
	c := s.newStages(context.Background()).runner.Prepare(statement)
	if c == nil {
		return nil, sqlerr.Internal("no way to run a %T", statement)
	}
	return small(c.Name, c.Schema, func(ctx context.Context) ([]command.Row, error) { return s.keepingCache(ctx, statement, c) }), nil
}

func (s *Session) prepareSequence(sequence *ast.Sequence) *Prepared {
	return action("Sequence", func(ctx context.Context) error {
		for _, statement := range sequence.Statements {
			if err := s.do(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// DropView removes a temporary view, and reports whether there was one.
func (s *Session) DropView(name string, global bool) bool {
	defer s.watch(context.Background(), change{name: s.viewName(name, global)})()
	return s.names.DropView(name, global)
}
