package file

import (
	"bufio"
	"errors"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// scratch is the file in which a sink's rows wait.
type scratch struct {
	store store.Store
	path  string
	size  int64
	file  store.File // nil until it has rows
}

// segment is a batch of one output's rows in a scratch file.
type segment struct{ offset, size int64 }

// spill adds the held rows to the scratch file.
func (s *Sink) spill() (err error) {
	at, ctx := &s.scratch, s.write.ctx
	file, err := at.store.Append(ctx, at.path)
	if err != nil {
		return err
	}
	buffered, batch := bufio.NewWriterSize(file, 256<<10), vector.NewBatch(s.write.dataTypes())
	var data []byte
	for _, out := range s.outputs {
		for rows := range slices.Chunk(out.held, vector.BatchRows) {
			emptyBatch(batch)
			batch.AppendRows(s.held, rows)
			data = batch.Marshal(data[:0])
			_, _ = buffered.Write(data) // Flush reports its error
			out.spilled, at.size = append(out.spilled, segment{at.size, int64(len(data))}), at.size+int64(len(data))
		}
	}
	if err = errors.Join(buffered.Flush(), file.Close()); err == nil && at.file == nil {
		at.file, err = at.store.Open(ctx, at.path)
	}
	return err
}

// readBack appends a segment's rows to a batch.
func (s *Sink) readBack(rows *vector.Batch, part segment) error {
	data := make([]byte, part.size)
	if n, err := s.scratch.file.ReadAt(data, part.offset); n < len(data) {
		return err
	}
	rows.Append(vector.Unmarshal(s.write.dataTypes(), data))
	return nil
}

// closeScratch frees the disk early. If it cannot, the end of the write does.
func (s *Sink) closeScratch() {
	if at := &s.scratch; at.file != nil {
		_, _ = at.file.Close(), at.store.Remove(s.write.ctx, at.path)
	}
}
