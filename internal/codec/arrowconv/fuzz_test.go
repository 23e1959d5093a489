package arrowconv_test

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func FuzzStream(f *testing.F) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 1))
		field := randomField(r, "c", 1)
		values := []types.Value{extremeValue(r, field), extremeValue(r, field)}
		if seed > 8 {
			field = types.Field{Name: "c", Type: vectortest.Type(r, 2), Nullable: true}
			values = vectortest.Values(r, field.Type, 3)
		}
		builder := arrowconv.NewBuilder(fuzztest.Must(arrowconv.LosslessSchema(types.Schema{field}, "UTC")))
		if builder.Append(&vector.Batch{Columns: []*vector.Vector{vector.Of(field.Type, values...)}, Len: len(values)}) == nil {
			f.Add(fuzztest.Must(builder.Stream()))
		}
	}
	for _, coded := range []arrow.DataType{arrow.BinaryTypes.StringView, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}} {
		schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: coded}}, nil)
		record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"c": "longer than a view holds"}]`))
		var stream bytes.Buffer
		fuzztest.Must(0, cmp.Or(err, ipc.NewWriter(&stream, ipc.WithSchema(schema), ipc.WithLZ4()).Write(record)))
		if _, _, err := arrowconv.ReadStream(stream.Bytes(), nil); err != nil {
			f.Error(err)
		}
		f.Add(stream.Bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() error {
			_, batches, err := arrowconv.ReadStream(data, nil)
			for _, b := range batches {
				for _, column := range b.Columns {
					fuzztest.Touch(column)
				}
			}
			return err
		})
	})
}

func TestTypesNestOnlySoDeep(t *testing.T) {
	column := arrow.DataType(arrow.PrimitiveTypes.Int8)
	for range 1001 {
		column = arrow.ListOf(column)
	}
	var stream bytes.Buffer
	fuzztest.Must(0, ipc.NewWriter(&stream, ipc.WithSchema(arrow.NewSchema([]arrow.Field{{Name: "c", Type: column}}, nil))).Close())
	if _, _, err := arrowconv.ReadStream(stream.Bytes(), nil); err == nil || !strings.Contains(err.Error(), "1000 deep") {
		t.Error(err)
	}
}

func TestACompressedBufferIsNotBelieved(t *testing.T) {
	const rows = 12345
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: arrow.PrimitiveTypes.Int8}}, nil)
	zeros := vector.NewConst(types.Byte, int8(0), rows)
	var stream bytes.Buffer
	w := ipc.NewWriter(&stream, ipc.WithSchema(schema), ipc.WithZstd())
	fuzztest.Must(0, w.Write(fuzztest.Must(arrowconv.Record(schema, &vector.Batch{Columns: []*vector.Vector{zeros}, Len: rows}))))
	data := stream.Bytes()
	if _, batches, err := arrowconv.ReadStream(data, nil); err != nil || batches[0].Len != rows {
		t.Fatal(err)
	}
	binary.LittleEndian.PutUint64(data[bytes.LastIndex(data, binary.LittleEndian.AppendUint64(nil, rows)):], 1<<40)
	if _, _, err := arrowconv.ReadStream(data, nil); err == nil || !strings.Contains(err.Error(), "claim more") {
		t.Error(err)
	}
}
