package session

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errNotBoolean = sqlerr.Define("INVALID_BOOLEAN_STATEMENT", "22546", sqlerr.General, "The condition <invalidStatement> is not a boolean.")

// script runs a block. A statement's context holds the variables that it sees.
type script struct {
	*Session
	last *result // of the latest query
}

// result is all the rows of a query.
type result struct {
	schema  types.Schema
	batches []*vector.Batch
	memory  *memory.Account
}

func (r *result) release() {
	if r != nil {
		r.memory.Release()
	}
}

// jump carries a LEAVE or an ITERATE, as an error, to what has its label.
type jump struct{ *ast.Jump }

func (j jump) Error() string { return "nothing has the label " + j.Label }

// prepareScript runs a script, as nothing else tells the columns of its last query.
func (s *Session) prepareScript(ctx context.Context, block *ast.Block) (*Prepared, error) {
	x := &script{Session: s}
	defer func() { x.last.release() }()
	if err := x.block(ctx, block); err != nil {
		return nil, err
	}
	prepared := action("Script", func(context.Context) error { return nil })
	if rows := x.last; rows != nil {
		prepared.Schema, prepared.run = rows.schema, func(_ context.Context, consume func(*vector.Batch) error) (err error) {
			for i := 0; i < len(rows.batches) && err == nil; i++ {
				err = consume(rows.batches[i])
			}
			return err
		}
	}
	return prepared, nil
}

func (x *script) statements(ctx context.Context, body ...ast.Statement) error {
	for _, statement := range body {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := x.statement(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (x *script) statement(ctx context.Context, statement ast.Statement) error {
	switch s := statement.(type) {
	case *ast.Block:
		return x.block(ctx, s)
	case *ast.Choice:
		return x.choose(ctx, s)
	case *ast.Loop:
		return leaving(s.Label, x.loop(ctx, s))
	case *ast.Jump:
		return jump{s}
	}
	prepared, err := x.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	if prepared.query == nil {
		return prepared.Run(ctx, func(*vector.Batch) error { return nil })
	}
	rows, err := x.collect(ctx, prepared)
	if err == nil {
		x.last.release()
		x.last = rows
	}
	return err
}

func (x *script) collect(ctx context.Context, prepared *Prepared) (*result, error) {
	rows := &result{schema: prepared.Schema, memory: x.engine.Memory.Open("A script's query")}
	err := prepared.Run(ctx, func(batch *vector.Batch) error {
		kept := batch.Clone()
		rows.batches = append(rows.batches, kept)
		return rows.memory.Grow(kept.Size())
	})
	if err != nil {
		rows.release()
	}
	return rows, err
}

// leaving ends a jump to the label.
func leaving(label string, err error) error {
	if j, ok := errors.AsType[jump](err); ok && j.Label == label {
		return nil
	}
	return err
}

func withBlock(ctx context.Context, label string) context.Context {
	return resolve.WithLocals(ctx, &resolve.Variables{Label: label, Outer: resolve.Locals(ctx)})
}

func (x *script) block(ctx context.Context, b *ast.Block) error {
	ctx = withBlock(ctx, b.Label)
	err := x.statements(ctx, b.Declarations...)
	if err == nil {
		err = x.statements(ctx, b.Body...)
	}
	if handler := handlerOf(b, err); handler != nil && ctx.Err() == nil {
		err = x.statements(ctx, handler)
	}
	return leaving(b.Label, err)
}

// handlerOf returns the body of the block's most specific handler for an error, if any.
func handlerOf(b *ast.Block, err error) ast.Statement {
	e, ok := errors.AsType[*sqlerr.Error](err)
	// Spark would have run what is not implemented, so no script expects that error.
	if !ok || e.Name == "NOT_IMPLEMENTED" || strings.HasPrefix(e.State, "XX") {
		return nil
	}
	class, _, _ := strings.Cut(e.Name, ".")
	broad := ast.AnyException
	if strings.HasPrefix(e.State, "02") {
		broad = ast.NotFound
	}
	for _, c := range []ast.Catch{{Condition: e.Name}, {Condition: class}, {State: e.State}, {Condition: broad}} {
		for _, handler := range b.Handlers {
			if slices.Contains(handler.Catches, c) {
				return handler.Body
			}
		}
	}
	return nil
}

func (x *script) choose(ctx context.Context, c *ast.Choice) (err error) {
	var operand *ast.Literal
	if c.Operand != nil {
		if operand, err = x.value(ctx, c.Operand); err != nil {
			return err
		}
	}
	for _, branch := range c.Branches {
		condition := branch.Condition
		if operand != nil {
			candidate, err := x.value(ctx, condition)
			if err != nil {
				return err
			}
			equal := &ast.Call{Pos: ast.Pos(condition.Span()), Name: []string{"="}, Args: []ast.Expr{operand, candidate}}
			condition = &ast.Query{Pos: equal.Pos, Relation: selecting(equal)}
		}
		if chosen, err := x.holds(ctx, condition); err != nil {
			return err
		} else if chosen {
			return x.statements(ctx, branch.Body...)
		}
	}
	return x.statements(ctx, c.Else...)
}

// value runs a query of one value.
func (x *script) value(ctx context.Context, query ast.Statement) (_ *ast.Literal, err error) {
	if deferred, ok := query.(*ast.Deferred); ok {
		if query, err = x.parseKept(ctx, deferred.Text, parser.Context{}); err != nil {
			return nil, err
		}
	}
	q, err := x.resolve(ctx, query.(*ast.Query).Relation)
	if err != nil {
		return nil, err
	}
	row, err := q.row(ctx)
	if err != nil {
		return nil, err
	}
	if len(row) != 1 {
		return nil, notBoolean(query)
	}
	return &ast.Literal{Type: q.schema()[0].Type, Value: row[0]}, nil
}

func notBoolean(condition ast.Statement) error {
	at := condition.Span()
	return errNotBoolean.New("invalidStatement", strings.ToUpper((*at.Text)[at.Start:at.End])).At(at)
}

func (x *script) holds(ctx context.Context, condition ast.Statement) (bool, error) {
	v, err := x.value(ctx, condition)
	if err != nil {
		return false, err
	}
	if v.Type.Kind != types.KindBoolean {
		return false, notBoolean(condition)
	}
	return v.Value == true, nil
}

// round runs a loop's body once.
func (x *script) round(ctx context.Context, l *ast.Loop) error {
	err := x.statements(ctx, l.Body...)
	if j, ok := errors.AsType[jump](err); ok && j.Iterate {
		return leaving(l.Label, err)
	}
	return err
}

func (x *script) loop(ctx context.Context, l *ast.Loop) error {
	if l.Rows != nil {
		return x.eachRow(ctx, l)
	}
	for {
		if l.While != nil {
			if more, err := x.holds(ctx, l.While); !more {
				return err
			}
		}
		if err := x.round(ctx, l); err != nil {
			return err
		}
		if l.Until != nil {
			if done, err := x.holds(ctx, l.Until); done || err != nil {
				return err
			}
		}
	}
}

// eachRow runs a FOR. It reads all rows first, because the body may change their tables.
func (x *script) eachRow(ctx context.Context, l *ast.Loop) error {
	prepared, err := x.Prepare(ctx, l.Rows)
	if err != nil {
		return err
	}
	rows, err := x.collect(ctx, prepared)
	if err != nil {
		return err
	}
	defer rows.release()
	ctx = withBlock(ctx, l.Row)
	for _, batch := range rows.batches {
		for row := range batch.Len {
			for i, column := range rows.schema {
				resolve.Locals(ctx).Put(resolve.Variable{Name: x.Settings().NameKey(column.Name), Type: column.Type.AsNullable(), Value: batch.Columns[i].Value(row)})
			}
			if err := x.round(ctx, l); err != nil {
				return err
			}
		}
	}
	return nil
}
