package file

import (
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/key"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// maxSinkBytes is what a sink's files may hold in memory, in all.
const maxSinkBytes = 128 << 20

// Sink writes the rows of one partition, on one goroutine.
type Sink struct {
	write     *Write
	partition int
	byFolder  map[string]*output
	buffered  int64

	// For partition folders.
	keys     *key.Set
	byKey    []*output
	printers []func(dst []byte, v *vector.Vector, row int) []byte
	ids      []uint32

	data, gathered vector.Batch
}

// Open returns the sink of a partition. It may be called from several goroutines.
func (w *Write) Open(partition int) (*Sink, error) {
	s := &Sink{write: w, partition: partition, byFolder: map[string]*output{}}
	var keyTypes []*types.Type
	for _, column := range w.partitionColumns {
		t := w.spec.Schema[column].Type
		if t.Kind == types.KindString {
			t = types.String // values that a collation finds equal keep their own folders
		}
		keyTypes, s.printers = append(keyTypes, t), append(s.printers, cast.Printer(t, cast.StyleCast, w.settings))
	}
	if keyTypes != nil {
		s.keys = key.NewSet(keyTypes)
	}
	return s, nil
}

// Write adds rows.
func (s *Sink) Write(batch *vector.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	s.data.Columns, s.data.Len = pick(s.data.Columns[:0], batch, s.write.dataColumns), batch.Len
	if s.keys == nil {
		return s.write.failed(s.add(s.output(""), &s.data))
	}
	for _, out := range s.route(batch) {
		s.gathered.Gather(&s.data, out.routed)
		out.routed = out.routed[:0]
		if err := s.add(out, &s.gathered); err != nil {
			return s.write.failed(err)
		}
	}
	return nil
}

func pick(dst []*vector.Vector, batch *vector.Batch, columns []int) []*vector.Vector {
	for _, column := range columns {
		dst = append(dst, batch.Columns[column])
	}
	return dst
}

// route tells each row to its output, and returns those that have any.
func (s *Sink) route(batch *vector.Batch) (outputs []*output) {
	keys := pick(nil, batch, s.write.partitionColumns)
	s.ids = append(s.ids[:0], vector.Identity(batch.Len)...)
	s.keys.Insert(keys, s.ids)
	s.byKey = append(s.byKey, make([]*output, s.keys.Len()-len(s.byKey))...)
	for row, id := range s.ids {
		if s.byKey[id] == nil {
			s.byKey[id] = s.output(s.folder(keys, row))
		}
		out := s.byKey[id]
		if out.routed = append(out.routed, uint32(row)); len(out.routed) == 1 {
			outputs = append(outputs, out)
		}
	}
	return outputs
}

func (s *Sink) folder(keys []*vector.Vector, row int) string {
	var folder []byte
	for i, v := range keys {
		var text []byte
		if !v.IsNull(row) {
			text = s.printers[i](nil, v, row)
		}
		if len(text) == 0 {
			text = []byte(nullFolder)
		}
		folder = append(appendEscaped(folder, []byte(s.write.spec.PartitionBy[i])), '=')
		folder = append(appendEscaped(folder, text), '/')
	}
	return string(folder)
}

func (s *Sink) output(folder string) *output {
	if s.byFolder[folder] == nil {
		s.byFolder[folder] = s.write.newOutput(folder, s.partition)
	}
	return s.byFolder[folder]
}

func (s *Sink) add(out *output, batch *vector.Batch) error {
	s.buffered -= out.buffered()
	err := out.add(batch)
	if s.buffered += out.buffered(); err != nil || s.buffered <= maxSinkBytes {
		return err
	}
	s.buffered = 0
	for _, out := range s.byFolder {
		if out.encoder != nil {
			if err := out.rest(out.encoder.Flush()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Close ends the sink's files.
func (s *Sink) Close() error {
	for _, out := range s.byFolder {
		if err := out.finish(); err != nil {
			return s.write.failed(err)
		}
	}
	return nil
}

// output is one partition's files in one folder. A file is open only while bytes
// go into it, so any number of outputs need one descriptor.
type output struct {
	write     *Write
	folder    string
	partition int
	routed    []uint32 // its rows of the current batch

	files   int
	name    string
	rows    int
	encoder codec.Encoder // nil between files
	file    io.WriteCloser
}

func (w *Write) newOutput(folder string, partition int) *output {
	return &output{write: w, folder: folder, partition: partition}
}

func (o *output) start() {
	w, separator := o.write, "-"
	if o.folder != "" {
		separator = "."
	}
	o.name = fmt.Sprintf("%spart-%05d-%s%sc%03d%s", o.folder, o.partition, w.id, separator, o.files, w.writer.Extension())
	o.files, o.rows, o.encoder = o.files+1, 0, w.writer.NewEncoder(o)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.files = append(w.files, o.name)
}

func (o *output) add(batch *vector.Batch) error {
	limit := o.write.maxFileRows
	for from := 0; from < batch.Len; {
		if o.encoder == nil {
			o.start()
		}
		part := batch
		if limit > 0 {
			part = new(vector.Batch)
			part.Slice(batch, from, min(batch.Len-from, limit-o.rows))
		}
		from, o.rows = from+part.Len, o.rows+part.Len
		err := o.rest(o.encoder.Write(part))
		if err == nil && o.rows == limit {
			err = o.finish()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o *output) buffered() int64 {
	if o.encoder == nil {
		return 0
	}
	return o.encoder.Buffered()
}

// Write takes the encoder's bytes.
func (o *output) Write(data []byte) (int, error) {
	if o.file == nil {
		file, err := o.write.store.Append(o.write.ctx, path.Join(o.write.staging, o.name))
		if err != nil {
			return 0, err
		}
		o.file = file
	}
	return o.file.Write(data)
}

// rest closes the file after a call to the encoder, whose error it is given.
func (o *output) rest(err error) error {
	if o.file != nil {
		err, o.file = errors.Join(err, o.file.Close()), nil
	}
	return err
}

func (o *output) finish() error {
	if o.encoder == nil {
		return nil
	}
	err := o.rest(o.encoder.Close())
	o.encoder = nil
	return err
}
