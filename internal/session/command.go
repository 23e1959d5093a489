package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// prepareCommand hands a statement about the catalog to the package command.
func (s *Session) prepareCommand(statement ast.Statement) (*Prepared, error) {
	c := s.newStages().runner.Prepare(statement)
	if c == nil {
		return nil, sqlerr.Internal("no way to run a %T", statement)
	}
	return small(c.Name, c.Schema, c.Run), nil
}

func (s *Session) prepareSequence(sequence *ast.Sequence) *Prepared {
	return action("Sequence", func(ctx context.Context) error {
		for _, statement := range sequence.Statements {
			prepared, err := s.Prepare(ctx, statement)
			if err == nil {
				err = prepared.Run(ctx, func(*vector.Batch) error { return nil })
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// DropView removes a temporary view, and reports whether there was one.
func (s *Session) DropView(name string, global bool) bool { return s.names.DropView(name, global) }
