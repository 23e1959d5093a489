package orc

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error         { return nil }
func (memoryFile) URI() string          { return "sample.orc" }
func (f memoryFile) Entry() store.Entry { return store.Entry{Size: f.Size()} }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newFormat acts as on a machine in UTC.
func newFormat(t testing.TB, options map[string]string) *Format {
	t.Helper()
	format, err := New(codec.NewOptions(options), conf.Default())
	check(t, err)
	f := format.(*Format)
	f.zone = datetime.UTC
	return f
}

// open takes the schema from the file if it is nil.
func open(f *Format, data []byte, schema types.Schema) (memoryFile, codec.Layout, types.Schema, error) {
	file := memoryFile{bytes.NewReader(data)}
	layout, err := f.Inspect(file)
	if err == nil && schema == nil {
		schema, err = layout.Schema()
	}
	if err == nil {
		_, err = f.Bind(schema)
	}
	return file, layout, schema, err
}

// decode returns the rows as one struct, but for those past the limit.
func decode(f *Format, data []byte, schema types.Schema, limit int) (*vector.Vector, error) {
	file, layout, schema, err := open(f, data, schema)
	if err != nil {
		return nil, err
	}
	all, decoder := vector.New(types.Struct(schema...), 0), f.NewDecoder(schema, 700)
	defer decoder.Close()
	for block := range layout.Blocks() {
		if err := decoder.Open(file, layout, block); err != nil {
			return nil, err
		}
		for n, _ := decoder.Next(); n > 0 && all.Len < limit; n, _ = decoder.Next() {
			for i := range schema {
				v, err := decoder.Column(i, nil)
				if err != nil {
					return nil, err
				}
				all.Children[i].Append(v)
			}
			all.Len += n
		}
	}
	return all, nil
}

// encode writes columns in batches of random sizes and shapes.
func encode(t testing.TB, random *rand.Rand, f *Format, schema types.Schema, columns ...[]types.Value) []byte {
	t.Helper()
	writer, err := f.NewWriter(schema)
	check(t, err)
	var out bytes.Buffer
	encoder := writer.NewEncoder(&out)
	for from := 0; from < len(columns[0]); {
		batch := &vector.Batch{Len: min(1+random.IntN(6000), len(columns[0])-from)}
		for c, field := range schema {
			batch.Columns = append(batch.Columns, vectortest.Shaped(random, field.Type, columns[c][from:from+batch.Len]))
		}
		check(t, encoder.Write(batch))
		from += batch.Len
	}
	check(t, encoder.Close())
	return out.Bytes()
}
