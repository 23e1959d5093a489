package firesteel

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
)

// CreateView makes or replaces a temporary view, from a copy of all the batches that
// a reader has left. It takes Arrow's standard types, and those of [Options.LosslessArrow].
func (s *Session) CreateView(ctx context.Context, name string, batches array.RecordReader) error {
	schema, err := arrowconv.SparkSchema(batches.Schema())
	if err != nil {
		return public(err)
	}
	rows := &ast.Local{Schema: schema}
	for ctx.Err() == nil && batches.Next() {
		b, err := arrowconv.Batch(schema, batches.RecordBatch())
		if err != nil {
			return public(err)
		} else if b.Len > 0 {
			rows.Batches = append(rows.Batches, b.Clone()) // the reader may reuse its memory
		}
	}
	if err := batches.Err(); err != nil {
		return err
	}
	return s.work(ctx, func(ctx context.Context) error {
		prepared, err := s.session.Prepare(ctx, &ast.CreateView{Name: name, Query: rows, Replace: true})
		if err != nil {
			return err
		}
		return prepared.Run(ctx, discard)
	})
}
