package codec

import (
	"context"
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// RowFormat is a format whose files hold no schema, such as CSV. Its layouts'
// counts of rows are estimates, and nothing asks them for a schema.
//
// One that also implements [source.ProjectionSensitive] speaks for its table.
type RowFormat interface {
	Format
	// InferSchema works out the schema of a table that was given none. It returns
	// nil if there is nothing to go by.
	InferSchema(files Files) (types.Schema, error)
	Binder
}

// Binder is a format that must know all of a table's columns to decode any.
type Binder interface {
	// Bind returns the format that decodes a table, whose columns but for the
	// partition columns are schema. It refuses a schema that it cannot read.
	Bind(schema types.Schema) (Format, error)
}

// Files is the files of a table, by name.
type Files struct {
	Context context.Context
	Layouts []Layout
	// Read opens file i for the time of a call to read.
	Read func(i int, read func(store.File) error) error
}

// BlockVisitor computes something of one block.
type BlockVisitor[T any] func(file store.File, layout Layout, block int) (T, error)

// MapBlocks visits every block in parallel, and returns the results in order.
// Each goroutine gets a visitor of its own.
func MapBlocks[T any](files Files, newVisitor func() BlockVisitor[T]) ([]T, error) {
	type task struct{ file, block int }
	var tasks []task
	for i, layout := range files.Layouts {
		for block := range layout.Blocks() {
			tasks = append(tasks, task{i, block})
		}
	}
	results := make([]T, len(tasks))
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(files.Context)
	for range min(runtime.GOMAXPROCS(0), len(tasks)) {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = sqlerr.OfPanic(cause)
				}
			}()
			visit := newVisitor()
			for i := taken.Add(1) - 1; int(i) < len(tasks) && err == nil && ctx.Err() == nil; i = taken.Add(1) - 1 {
				t := tasks[i]
				err = files.Read(t.file, func(file store.File) (err error) {
					results[i], err = visit(file, files.Layouts[t.file], t.block)
					return err
				})
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, files.Context.Err()
}

// CheckTypes refuses the first column whose type a format does not support.
func CheckTypes(format string, schema types.Schema, supported func(*types.Type) bool) error {
	for _, f := range schema {
		if !supported(f.Type) {
			return ErrUnsupportedType.New("format", format, "columnName", types.Quote(f.Name), "columnType", types.QuoteType(f.Type))
		}
	}
	return nil
}
