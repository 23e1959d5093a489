package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Prepared is a statement that is resolved, and has had no effect yet. It is
// for one goroutine.
type Prepared struct {
	// Schema is the result's columns. Most commands have none.
	Schema types.Schema

	session  *Session
	snapshot *source.Snapshot // the files that resolving found, which the first run reads
	query    plan.Node        // nil unless the statement is one

	run     func(ctx context.Context, consume func(*vector.Batch) error) error
	explain func(ctx context.Context, extended bool) (string, error)
}

// Prepare resolves a statement under the session's current settings and views.
// A script alone also runs, and leaves only its rows to [Prepared.Run].
func (s *Session) Prepare(ctx context.Context, statement ast.Statement) (_ *Prepared, err error) {
	defer s.finish(&err)
	snapshot := new(source.Snapshot)
	prepared, err := s.prepare(snapshot.In(ctx), statement)
	if err == nil {
		prepared.session, prepared.snapshot = s, snapshot
	}
	return prepared, err
}

func (s *Session) prepare(ctx context.Context, statement ast.Statement) (*Prepared, error) {
	switch statement := statement.(type) {
	case *ast.Query:
		return s.prepareQuery(ctx, statement)
	case *ast.Explain:
		return s.prepareExplain(ctx, statement)
	case *ast.Write:
		return s.prepareWrite(ctx, statement)
	case *ast.Sequence:
		return s.prepareSequence(statement), nil
	case *ast.Block:
		return s.prepareScript(ctx, statement)
	case *ast.ExecuteImmediate:
		return s.prepareImmediate(ctx, statement)
	case *ast.Declare:
		return actionOf("Declare", s.declare, statement), nil
	case *ast.Assign:
		return actionOf("SetVariable", s.assign, statement), nil
	case *ast.DropVariable:
		return actionOf("DropVariable", s.dropVariable, statement), nil
	case *ast.Deferred:
		parsed, err := s.parseKept(ctx, statement.Text, parser.Context{})
		if err != nil {
			return nil, err
		}
		return s.prepare(ctx, parsed)
	case *ast.RegisterUDF:
		return s.prepareRegister(statement), nil
	case *ast.CacheTable:
		return actionOf("CacheTable", s.cacheTable, statement), nil
	case *ast.UncacheTable:
		return actionOf("UncacheTable", s.uncacheTable, statement), nil
	case *ast.ClearCache:
		return actionOf("ClearCache", s.clearCache, statement), nil
	case *ast.Set:
		return s.prepareSet(statement), nil
	case *ast.Reset:
		return s.prepareReset(statement), nil
	}
	return s.prepareCommand(statement)
}

// Run carries out the statement, and passes its rows to consume, in order.
// Batches are borrowed until consume returns, and never empty.
func (p *Prepared) Run(ctx context.Context, consume func(*vector.Batch) error) (err error) {
	defer p.session.finish(&err)
	if err := ctx.Err(); err != nil {
		return err
	}
	defer p.snapshot.Clear()
	return p.run(p.snapshot.In(ctx), consume)
}

// Explain returns the plan that Run would follow; if extended, also the plan
// before optimization.
func (p *Prepared) Explain(ctx context.Context, extended bool) (_ string, err error) {
	defer p.session.finish(&err)
	text, err := p.explain(p.snapshot.In(ctx), extended)
	return redact.By(p.session.Conf).Text(text), err
}

// small returns a statement that has no plan, and whose result is small.
func small(name string, schema types.Schema, do func(context.Context) ([][]types.Value, error)) *Prepared {
	run := func(ctx context.Context, consume func(*vector.Batch) error) error {
		rows, err := do(ctx)
		if err != nil || len(rows) == 0 {
			return err
		}
		batch := &vector.Batch{Len: len(rows)}
		for i, field := range schema {
			column := vector.New(field.Type, 0)
			for _, row := range rows {
				column.AppendValue(row[i])
			}
			batch.Columns = append(batch.Columns, column)
		}
		return consume(batch)
	}
	explain := func(context.Context, bool) (string, error) { return physicalHeading + "Execute " + name + "\n", nil }
	return &Prepared{Schema: schema, run: run, explain: explain}
}

// action is a [small] without a result.
func action(name string, do func(context.Context) error) *Prepared {
	return small(name, nil, func(ctx context.Context) ([][]types.Value, error) { return nil, do(ctx) })
}

func actionOf[S ast.Statement](name string, do func(context.Context, S) error, statement S) *Prepared {
	return action(name, func(ctx context.Context) error { return sqlerr.At(do(ctx, statement), statement.Span()) })
}

// finish is deferred by each way into a session. It turns a panic into the statement's error, and hides the error's secrets.
func (s *Session) finish(err *error) {
	if cause := recover(); cause != nil {
		*err = sqlerr.OfPanic(cause)
	}
	if *err != nil {
		*err = redact.By(s.Conf).Error(*err)
	}
}
