// Package fuzztest holds what the fuzz targets share.
package fuzztest

import (
	"bytes"
	"errors"
	"runtime/metrics"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Check fails the test if work reports a bug of ours, or allocates more than a small
// input can justify. Any other error is a refusal. The fuzzer itself finds panics and hangs.
func Check(t *testing.T, work func() error) {
	t.Helper()
	const mostBytes = 256 << 20
	before := allocated()
	if e, ok := errors.AsType[*sqlerr.Error](work()); ok && e.Name == "INTERNAL_ERROR" {
		t.Fatal(e, e.Cause)
	}
	if bytes := allocated() - before; bytes > mostBytes {
		t.Fatalf("it allocated %d MiB", bytes>>20)
	}
}

func allocated() uint64 {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

// Must returns the value of a step that prepares a seed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type file struct {
	*bytes.Reader
	name string
}

// File returns a file that is in memory.
func File(name string, data []byte) store.File { return file{bytes.NewReader(data), name} }

func (file) Close() error         { return nil }
func (f file) URI() string        { return f.name }
func (f file) Entry() store.Entry { return store.Entry{Path: f.name, Size: f.Size()} }

// Touch reads a vector's first values, which panics if it points outside itself.
func Touch(v *vector.Vector) {
	for i := range min(v.Len, 1000) {
		value := v.Value(i)
		types.SameValue(value, value)
	}
}

// Read touches the first windows of a file.
func Read(format codec.Format, file store.File) error {
	layout, err := format.Inspect(file)
	if err != nil {
		return err
	}
	schema, err := layout.Schema()
	if err != nil {
		return err
	}
	for _, field := range schema {
		layout.Bounds(field)
	}
	decoder := format.NewDecoder(schema, 50)
	defer decoder.Close()
	for block := range layout.Blocks() {
		if err := decoder.Open(file, layout, block); err != nil {
			return err
		}
		for range 20 {
			if n, err := decoder.Next(); err != nil {
				return err
			} else if n == 0 {
				break
			}
			for c := range schema {
				v, err := decoder.Column(c, nil)
				if err != nil {
					return err
				}
				Touch(v)
			}
		}
	}
	return nil
}
