package csv_test

import (
	"io"
	"os"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/csv"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// BenchmarkFile times each stage over the file, with a header, that FIRESTEEL_BENCH_CSV names.
func BenchmarkFile(b *testing.B) {
	path := os.Getenv("FIRESTEEL_BENCH_CSV")
	if path == "" {
		b.Skip("FIRESTEEL_BENCH_CSV is not set")
	}
	options := map[string]string{"header": "true", "inferSchema": "true", "escape": `"`}
	open := func(format string) source.Table {
		return must(file.Open(b.Context(), format, []string{path}, nil, options, conf.Default()))
	}
	table := open("csv")
	var some []*vector.Batch
	scan := func(visit func(*vector.Batch)) {
		var columns []int
		for i := range table.Schema() {
			columns = append(columns, i)
		}
		reader, batch := table.NewReader(columns, vector.BatchRows), &vector.Batch{Columns: make([]*vector.Vector, len(columns))}
		defer reader.Close()
		for _, split := range must(table.Splits(b.Context(), nil)) {
			must(0, reader.Open(b.Context(), split))
			for batch.Len = must(reader.Next()); batch.Len > 0; batch.Len = must(reader.Next()) {
				for i := range columns {
					batch.Columns[i] = must(reader.Column(i, nil))
				}
				visit(batch)
			}
		}
	}
	scan(func(batch *vector.Batch) { some = append(some, batch.Clone()) })
	stage := func(name string, run func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(must(os.Stat(path)).Size())
			for b.Loop() {
				run()
			}
		})
	}
	stage("infer", func() { open("csv") })
	stage("saved", func() { open(ast.FormatByName) })
	stage("read", func() { scan(func(*vector.Batch) {}) })
	stage("write", func() {
		encoder := must(must(csv.New(nil, conf.Default())).NewWriter(table.Schema())).NewEncoder(io.Discard)
		for _, batch := range some {
			must(0, encoder.Write(batch))
		}
	})
}
