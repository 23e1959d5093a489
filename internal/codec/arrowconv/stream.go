package arrowconv

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Stream returns a copy of the builder's rows as an Arrow IPC stream of one record.
func (r *Builder) Stream() ([]byte, error) { return r.AppendStream(nil) }

// AppendStream appends to dst what [Builder.Stream] returns.
func (r *Builder) AppendStream(dst []byte) ([]byte, error) {
	const framing = 256 // about what the stream, and each column in it, adds
	out := bytes.NewBuffer(slices.Grow(dst, r.Size()+(framing+r.rows/8)*(len(r.columns)+1)))
	writer := ipc.NewWriter(out, ipc.WithSchema(r.schema))
	if err := writer.Write(r.Record()); err != nil {
		return nil, err
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

// ReadStream decodes an Arrow IPC stream. With a nil schema it uses the stream's
// own. The batches share data's memory where they can.
func ReadStream(data []byte, schema types.Schema) (_ types.Schema, batches []*vector.Batch, err error) {
	defer recoverInvalid(&err)
	allocator := &boundedAllocator{room: min(len(data)*maxCompressionRatio, maxDecompressedBytes)}
	reader, err := ipc.NewReaderFromMessageReader(&messages{data[:len(data):len(data)], views{inDictionary: map[uint64]int{}}}, ipc.WithAllocator(allocator))
	if err != nil {
		return nil, nil, invalid("%v", err)
	}
	defer reader.Release()
	if schema == nil {
		if schema, err = SparkSchema(reader.Schema()); err != nil {
			return nil, nil, err
		}
	}
	for reader.Next() {
		b, err := Batch(schema, reader.RecordBatch())
		if err != nil {
			return nil, nil, err
		}
		if b.Len > 0 {
			batches = append(batches, b)
		}
	}
	if err := reader.Err(); err != nil {
		return nil, nil, invalid("%v", err)
	}
	return schema, batches, nil
}

// messages splits a stream that is in memory, where Arrow's own reader would copy it.
type messages struct {
	rest []byte
	views
}

func (m *messages) Message() (*ipc.Message, error) {
	if len(m.rest) == 0 {
		return nil, io.EOF
	}
	size := binary.LittleEndian.Uint32(m.take(4))
	if size == math.MaxUint32 { // the continuation marker
		size = binary.LittleEndian.Uint32(m.take(4))
	}
	if size == 0 {
		return nil, io.EOF
	}
	header := memory.NewBufferBytes(m.take(int64(size)))
	m.checkClaims(header.Bytes())
	body := m.take(ipc.NewMessage(header, memory.NewBufferBytes(nil)).BodyLen())
	return ipc.NewMessage(header, memory.NewBufferBytes(body)), nil
}

func (m *messages) take(n int64) []byte {
	taken := m.rest[:n:n]
	m.rest = m.rest[n:]
	return taken
}

func (*messages) Retain()  {}
func (*messages) Release() {}
