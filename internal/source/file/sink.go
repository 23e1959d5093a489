package file

import (
	"cmp"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/spill"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	maxSinkBytes = 256 << 20
	// rowsPerTurn is how many rows an output gets at a time, on average and memory allowing.
	rowsPerTurn = 32 << 10
	// leastEncoderBytes is the memory below which an encoder writes pieces that are too small.
	leastEncoderBytes = 2 << 20
)

// Sink writes the rows of one partition, for one goroutine.
//
// Rows for several folders or buckets are held, and then encoded an output at a
// time. Half of the sink's memory is for those rows, and half for the encoders. If
// that is too little for them all, or the rows must be sorted, rows that do not fit
// wait in a scratch file, and nothing more is encoded until the end.
type Sink struct {
	write   *Write
	router  *router // nil if there is one output
	outputs []*output
	held    *vector.Batch
	scratch *spill.File
	data    vector.Batch
	charged int64
	encoded int64 // the bytes that the encoders hold
}

// Open returns the sink of a partition. It may be called from several goroutines.
func (w *Write) Open(partition int) (*Sink, error) {
	w.sinks.Add(1)
	s := &Sink{write: w, scratch: spill.New(w.spec.SpillFolder)}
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

// pressed charges for some bytes, and reports whether other operators need them.
func (s *Sink) pressed(bytes int64) bool {
	return s.charge(bytes) != nil || bytes > leastEncoderBytes && s.write.account.Crowded()
}

func (s *Sink) writeOne(out *output) error {
	if err := out.add(&s.data); err != nil {
		return err
	}
	if size := out.buffered(); size <= s.write.sinkBytes && !s.pressed(size) {
		return nil
	}
	return out.flush()
}

func (s *Sink) hold(batch *vector.Batch) (err error) {
	s.outputs = s.router.route(batch, s.held.Len, s.outputs)
	s.held.Append(&s.data)
	half := s.write.sinkBytes / 2
	size, share := s.held.Size()+8*int64(s.held.Len), half/int64(len(s.outputs))
	streams := share >= leastEncoderBytes && s.write.sortColumns == nil
	pressed := s.pressed(size + s.encoded + s.router.size())
	switch full := size > half || pressed; {
	case streams && !pressed && (full || s.held.Len >= rowsPerTurn*len(s.outputs)):
		err = s.eachOutput(func(out *output) error { return s.encode(out, share) })
		s.forget(full)
	case full:
		err = cmp.Or(s.spill(), s.eachOutput((*output).flush))
		s.forget(true)
	default:
		return nil
	}
	return cmp.Or(err, s.charge(s.held.Size()+s.encoded+s.router.size()))
}

func (s *Sink) threads() int { return max(1, s.write.spec.Threads/int(s.write.sinks.Load())) }

func (s *Sink) eachOutput(act func(*output) error) error {
	return codec.InParallel(s.write.ctx, s.threads(), len(s.outputs), func(i int) error { return act(s.outputs[i]) })
}

// forget drops the held rows, and with free their memory too.
func (s *Sink) forget(free bool) {
	s.encoded = 0
	for _, out := range s.outputs {
		out.held, s.encoded = nil, s.encoded+out.buffered()
	}
	if s.held.Clear(); free {
		s.held = vector.NewBatch(s.write.dataTypes())
	}
}

// encode gives an output the rows that wait for it, and leaves its encoder at most share bytes.
func (s *Sink) encode(out *output, share int64) error {
	if out.spilled == nil {
		return s.encodeRows(out, s.held, out.held, share)
	}
	rows := vector.NewBatch(s.write.dataTypes())
	var buffer spill.Buffer
	for _, block := range out.spilled {
		b, err := s.scratch.Read(block, s.write.dataTypes(), &buffer)
		if err != nil {
			return err
		}
		rows.Append(b)
		if s.write.sortColumns == nil && rows.Len < vector.BatchRows || s.write.sortColumns != nil && rows.Size() < share {
			continue
		}
		if err := s.encodeRows(out, rows, vector.Identity(rows.Len), share); err != nil {
			return err
		}
		if rows.Clear(); s.write.sortColumns != nil {
			rows = vector.NewBatch(s.write.dataTypes())
		}
	}
	out.spilled = nil
	rows.AppendRows(s.held, out.held)
	return s.encodeRows(out, rows, vector.Identity(rows.Len), share)
}

func (s *Sink) encodeRows(out *output, from *vector.Batch, rows []uint32, share int64) (err error) {
	if s.write.sortColumns != nil && len(rows) > 0 {
		if rows, err = s.sorted(from, rows); err == nil {
			err = out.finish() // a sorted file cannot take later rows
		}
	}
	gathered := s.write.batches.Get().(*vector.Batch)
	defer s.write.batches.Put(gathered)
	for ; len(rows) > 0 && err == nil; rows = rows[gathered.Len:] {
		gathered.Gather(from, rows[:min(len(rows), vector.BatchRows)])
		if err = out.add(gathered); err == nil && out.buffered() > share {
			err = out.flush()
		}
	}
	return err
}

func (s *Sink) sorted(from *vector.Batch, rows []uint32) ([]uint32, error) {
	orders := make([]key.Order, len(s.write.sortColumns))
	for i, column := range s.write.sortColumns {
		orders[i] = key.Order{Values: new(vector.Vector), NullsFirst: true}
		orders[i].Values.Gather(from.Columns[slices.Index(s.write.dataColumns, column)], rows)
	}
	order, err := key.Sort(s.write.ctx, orders, len(rows))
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
	defer s.scratch.Close()
	if err := s.write.firstFailure(); err != nil {
		return err
	}
	share := s.write.sinkBytes / 2 / int64(s.threads())
	return s.write.failed(s.eachOutput(func(out *output) error {
		if err := s.encode(out, share); err != nil {
			return err
		}
		return out.finish()
	}))
}
