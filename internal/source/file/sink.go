package file

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	maxSinkBytes = 256 << 20
	// rowsPerTurn is how many rows an output gets at a time, on average and memory allowing.
	rowsPerTurn = 32 << 10
	// restingBytes is about what a flushed encoder keeps for each column.
	restingBytes = 1 << 10
)

// Sink writes the rows of one partition, for one goroutine.
//
// Rows for several folders or buckets are held, and then encoded an output at a
// time. Half of the sink's memory is for those rows, and half for the encoders.
type Sink struct {
	write   *Write
	router  *router // nil if there is one output
	outputs []*output
	held    *vector.Batch
	data    vector.Batch
	charged int64
	encoded int64 // the bytes that the encoders hold
}

// Open returns the sink of a partition. It may be called from several goroutines.
func (w *Write) Open(partition int) (*Sink, error) {
	w.sinks.Add(1)
	s := &Sink{write: w}
	if len(w.partitionColumns) == 0 && w.spec.Buckets.Count == 0 {
		s.outputs = []*output{w.newOutput(place{bucket: noBucket}, partition)}
		return s, nil
	}
	s.router, s.held = w.newRouter(partition), vector.NewBatch(w.dataTypes())
	return s, nil
}

func (w *Write) dataTypes() []*types.Type {
	all := make([]*types.Type, len(w.dataColumns))
	for i, column := range w.dataColumns {
		all[i] = w.spec.Schema[column].Type
	}
	return all
}

// Write adds rows.
func (s *Sink) Write(batch *vector.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	s.data.Columns, s.data.Len = pick(s.data.Columns[:0], batch, s.write.dataColumns), batch.Len
	if s.router == nil {
		return s.write.failed(s.writeOne(s.outputs[0]))
	}
	return s.write.failed(s.hold(batch))
}

func pick(dst []*vector.Vector, batch *vector.Batch, columns []int) []*vector.Vector {
	for _, column := range columns {
		dst = append(dst, batch.Columns[column])
	}
	return dst
}

func (s *Sink) charge(bytes int64) error { return s.write.account.Resize(&s.charged, bytes) }

func (s *Sink) writeOne(out *output) error {
	if err := out.add(&s.data); err != nil {
		return err
	}
	if size := out.buffered(); size <= s.write.sinkBytes && s.charge(size) == nil {
		return nil
	}
	return out.flush()
}

func (s *Sink) hold(batch *vector.Batch) error {
	s.outputs = s.router.route(batch, s.held.Len, s.outputs)
	s.held.Append(&s.data)
	size := s.held.Size() + 8*int64(s.held.Len)
	switch {
	case s.charge(size+s.encoded+s.router.size()) != nil: // other operators need the memory
		s.encoded = 0
		if err := s.drain(0, true); err != nil {
			return err
		}
	case size > s.write.sinkBytes/2:
		if err := s.drain(s.write.sinkBytes/2, true); err != nil {
			return err
		}
	case s.held.Len >= rowsPerTurn*len(s.outputs) && s.write.sortColumns == nil:
		return s.drain(s.write.sinkBytes/2, false)
	default:
		return nil
	}
	return s.charge(s.encoded + s.router.size())
}

// drain encodes the held rows, and leaves the encoders at most so many bytes: it
// flushes those that are over their share, or ends their files if that is too small.
func (s *Sink) drain(allowed int64, free bool) error {
	w := s.write
	share := allowed / int64(max(len(s.outputs), 1))
	resting := restingBytes * int64(len(w.dataColumns)+1)
	// A sorted file cannot take later rows.
	finish := share < resting || w.sortColumns != nil
	threads := max(1, w.spec.Threads/int(w.sinks.Load()))
	err := inParallel(w.ctx, threads, len(s.outputs), func(i int) error {
		out := s.outputs[i]
		switch err := s.encode(out); {
		case err != nil:
			return err
		case finish:
			return out.finish()
		case out.buffered() > share-resting:
			return out.flush()
		}
		return nil
	})
	s.encoded = 0
	for _, out := range s.outputs {
		if out.encoder != nil {
			s.encoded += out.buffered() + resting
		}
	}
	if s.held.Len = 0; free {
		s.held = vector.NewBatch(w.dataTypes())
	}
	for _, column := range s.held.Columns {
		column.Reset(column.Type, 0)
	}
	return err
}

// encode gives an output its held rows.
func (s *Sink) encode(out *output) (err error) {
	rows := out.held
	if out.held = nil; s.write.sortColumns != nil {
		if rows, err = s.sorted(rows); err != nil {
			return err
		}
	}
	gathered := s.write.batches.Get().(*vector.Batch)
	defer s.write.batches.Put(gathered)
	for part := range slices.Chunk(rows, vector.BatchRows) {
		gathered.Gather(s.held, part)
		if err := out.add(gathered); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sink) sorted(rows []uint32) ([]uint32, error) {
	orders := make([]key.Order, len(s.write.sortColumns))
	for i, column := range s.write.sortColumns {
		orders[i] = key.Order{Values: new(vector.Vector), NullsFirst: true}
		orders[i].Values.Gather(s.held.Columns[slices.Index(s.write.dataColumns, column)], rows)
	}
	order, err := key.Sort(orders, len(rows), func(tasks int, task func(int)) error {
		for i := range tasks {
			task(i)
		}
		return nil
	})
	for i, at := range order {
		order[i] = rows[at]
	}
	return order, err
}

// Close ends the sink's files.
func (s *Sink) Close() error {
	defer s.write.sinks.Add(-1)
	defer s.charge(0) //nolint:errcheck // giving memory back cannot fail
	if s.router == nil {
		return s.write.failed(s.outputs[0].finish())
	}
	return s.write.failed(s.drain(0, true))
}
