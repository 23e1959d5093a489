package file

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	maxInferences = 32
	maxInferred   = 200_000 // files and columns, in all the inferences that are kept
)

// Inferences holds the schemas that a session last inferred from rows, because a
// client sends a DataFrame's whole plan again with each request.
type Inferences struct {
	mutex  sync.Mutex
	recent []*inference // the last is the newest
}

// inference is immutable.
type inference struct {
	inferenceKey
	files   []dataFile
	schema  types.Schema
	format  codec.Format // which may have learned how the values are spelled
	layouts map[string]inspected
}

type inferenceKey struct {
	read     string // the format, paths and options
	settings *conf.Settings
}

// infer is [table.inferSchema], unless it has been done for these very files.
func (s *Inferences) infer(ctx context.Context, t *table, settings *conf.Settings, files []dataFile) (types.Schema, error) {
	if _, fromRows := t.format.(codec.RowFormat); !fromRows {
		return t.inferSchema(ctx, files)
	}
	key := inferenceKey{fmt.Sprintf("%q %q", t.name, t.options), settings}
	if known := s.find(key); known != nil && slices.EqualFunc(known.files, files, func(a, b dataFile) bool { return a.Same(b.Entry) }) {
		t.format, t.layouts = known.format, maps.Clone(known.layouts)
		s.keep(known)
		return slices.Clone(known.schema), nil
	}
	settled := !slices.ContainsFunc(files, isFresh)
	schema, err := t.inferSchema(ctx, files)
	if err == nil && settled {
		s.keep(&inference{key, slices.Clone(files), slices.Clone(schema), t.format, maps.Clone(t.layouts)})
	}
	return schema, err
}

// isFresh reports whether a file could still change and keep its modification time.
func isFresh(file dataFile) bool {
	tick := 50 * time.Millisecond
	if file.Modified.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	return file.Tag == "" && time.Since(file.Modified).Abs() < tick
}

func (s *Inferences) find(key inferenceKey) *inference {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if at := slices.IndexFunc(s.recent, func(old *inference) bool { return old.inferenceKey == key }); at >= 0 {
		return s.recent[at]
	}
	return nil
}

func (s *Inferences) keep(newest *inference) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.recent = append(slices.DeleteFunc(s.recent, func(old *inference) bool { return old.inferenceKey == newest.inferenceKey }), newest)
	size := 0
	for i, kept := range slices.Backward(s.recent) {
		if size += len(kept.files) + len(kept.schema); size > maxInferred || len(s.recent)-i > maxInferences {
			s.recent = slices.Delete(s.recent, 0, i+1)
			break
		}
	}
}
