package connect

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	pb "github.com/firesteel-sql/firesteel/internal/connect/sparkpb"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	batchBytes = 2 << 20  // an Arrow batch is sent once it has this much
	batchRows  = 1 << 20  // or this many rows, which need take no bytes
	stepRows   = 1024     // rows added between looks at its size
	chunkBytes = 16 << 20 // a larger one, of very wide rows, is sent in pieces
)

func (e *execution) newBuilder(schema types.Schema) (*arrowconv.Builder, error) {
	arrowSchema, err := arrowconv.Schema(schema, e.session.Settings().TimeZone.String())
	if err != nil {
		return nil, err
	}
	return arrowconv.NewBuilder(arrowSchema), nil
}

func (e *execution) sendValue(ctx context.Context, name string, t *types.Type, value types.Value) error {
	return e.sendRows(ctx, types.Schema{{Name: name, Type: t}}, func(_ context.Context, consume func(*vector.Batch) error) error {
		return consume(&vector.Batch{Columns: []*vector.Vector{vector.Of(t, value)}, Len: 1})
	})
}

// sendRows sends at least one Arrow batch, and the schema with the first.
func (e *execution) sendRows(ctx context.Context, schema types.Schema, run func(context.Context, func(*vector.Batch) error) error) error {
	builder, err := e.newBuilder(schema)
	if err != nil {
		return err
	}
	w := &resultWriter{execution: e, builder: builder, schema: encodeSchema(schema)}
	if err := run(ctx, func(b *vector.Batch) error { return w.write(ctx, b) }); err != nil {
		return err
	}
	if builder.Rows() > 0 || w.sent == 0 {
		return w.flush(ctx)
	}
	return nil
}

type resultWriter struct {
	*execution
	builder *arrowconv.Builder
	schema  *pb.DataType // nil once sent
	sent    int64        // rows
	step    vector.Batch
}

func (w *resultWriter) write(ctx context.Context, b *vector.Batch) error {
	for from := 0; from < b.Len; from += w.step.Len {
		n := min(stepRows, b.Len-from)
		for n > 1 && b.CopiedBytes(from, n) > batchBytes {
			n /= 2
		}
		w.step.Slice(b, from, n)
		if err := w.builder.Append(&w.step); err != nil {
			return err
		}
		if w.builder.Size() >= batchBytes || w.builder.Rows() >= batchRows {
			if err := w.flush(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *resultWriter) flush(ctx context.Context) error {
	data, err := w.builder.Stream()
	if err != nil {
		return err
	}
	rows, size := int64(w.builder.Rows()), len(data)
	if w.mayChunk {
		size = chunkBytes
	}
	chunks := (len(data) + size - 1) / size
	for i := range chunks {
		batch := &pb.ExecutePlanResponse_ArrowBatch{RowCount: rows, StartOffset: new(w.sent), Data: data[i*size : min((i+1)*size, len(data))]}
		if chunks > 1 {
			batch.ChunkIndex, batch.NumChunksInBatch = new(int64(i)), new(int64(chunks))
		}
		response := w.response()
		response.ResponseType = &pb.ExecutePlanResponse_ArrowBatch_{ArrowBatch: batch}
		response.Schema, w.schema = w.schema, nil
		if err := w.operation.add(ctx, response); err != nil {
			return err
		}
	}
	w.sent += rows
	w.builder.Reset()
	return nil
}
