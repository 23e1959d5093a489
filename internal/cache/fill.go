package cache

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// A chunk ends once it has so many batches' rows, or so many bytes.
const (
	chunkBatches = 8
	chunkBytes   = 4 << 20
)

// Compiler readies a resolved plan for exec.
type Compiler func(context.Context, plan.Node) (plan.Node, exec.Options, error)

// fill runs a resolved plan into a new table.
func (s *Store) fill(ctx context.Context, name string, node plan.Node, level ast.StorageLevel, compile Compiler) (*table, error) {
	t := &table{name: name, schema: plan.SchemaOf(node), held: &holding{store: s}}
	node, options, err := compile(ctx, node)
	if err != nil {
		return nil, err
	}
	t.pinned, t.held.file = exec.SetsPartitions(node), spill.New(options.SpillFolder)
	options.WholePartitions, options.Partitions = true, &t.partitions
	f := &filling{table: t, inMemory: level.Memory, chunkRows: chunkBatches * cmp.Or(options.BatchRows, vector.BatchRows)}
	if err := exec.RunPartitions(ctx, node, options, f.open); err != nil {
		t.held.release()
		t.held.file.Close()
		return nil, err
	}
	slices.SortStableFunc(t.chunks, func(a, b *chunk) int { return a.partition - b.partition })
	t.statistics = summarize(t.chunks, len(t.schema))
	t.held.offer(t.chunks)
	runtime.AddCleanup(t, (*holding).release, t.held)
	return t, nil
}

// filling is what the sinks of one table share.
type filling struct {
	*table
	inMemory  bool
	chunkRows int

	mutex sync.Mutex
	idle  []*sink // whose memory the next partition reuses
}

func (f *filling) open(partition int) (exec.Sink, error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.idle) == 0 {
		rows := new(vector.Batch)
		for _, field := range f.schema {
			rows.Columns = append(rows.Columns, vector.New(field.Type, 0))
		}
		f.idle = append(f.idle, &sink{filling: f, rows: rows})
	}
	s := f.idle[len(f.idle)-1]
	f.idle, s.partition = f.idle[:len(f.idle)-1], partition
	return s, nil
}

// sink cuts one partition into chunks.
type sink struct {
	*filling
	partition int
	rows      *vector.Batch
	packed    []byte
	buffer    spill.Buffer
}

func (s *sink) Write(b *vector.Batch) error {
	allocated := s.rows.Size()
	s.rows.Append(b)
	// Size counts memory that is kept from earlier chunks, so only its growth says that this one is large.
	if size := s.rows.Size(); s.rows.Len < s.chunkRows && (size < chunkBytes || size == allocated) {
		return nil
	}
	return s.seal()
}

func (s *sink) seal() (err error) {
	if s.rows.Len == 0 {
		return nil
	}
	c := &chunk{partition: s.partition, rows: s.rows.Len, columns: make([]column, len(s.schema))}
	for i, v := range s.rows.Columns {
		if c.columns[i], err = s.keep(v); err != nil {
			return err
		}
		v.Reset(v.Type, 0)
	}
	s.rows.Len = 0
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.chunks = append(s.chunks, c)
	return nil
}

func (s *sink) keep(v *vector.Vector) (c column, err error) {
	if few := coded(v); few != nil && s.inMemory {
		if bytes := 4*int64(v.Len) + few.Dict.Size(); s.held.reserve(bytes) {
			return column{values: few, bytes: bytes, bounds: measure(few.Dict)}, nil
		}
	}
	c.bounds = measure(v)
	alone := &vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}
	if s.inMemory {
		// Marshalled, a column is one allocation with no slack.
		if s.packed = alone.Marshal(s.packed[:0]); s.held.reserve(int64(len(s.packed))) {
			c.bytes = int64(len(s.packed))
			c.values = vector.Unmarshal([]*types.Type{v.Type}, slices.Clone(s.packed)).Columns[0]
			return c, nil
		}
	}
	c.block, err = s.held.file.Write(alone, &s.buffer)
	return c, err
}

func (s *sink) Close() error {
	if err := s.seal(); err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.idle = append(s.idle, s)
	return nil
}
