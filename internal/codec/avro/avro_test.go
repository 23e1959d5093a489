package avro

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error         { return nil }
func (memoryFile) URI() string          { return "memory" }
func (f memoryFile) Entry() store.Entry { return store.Entry{Size: f.Size()} }

// readFile returns the chosen columns; with a nil schema, all of the file's own.
func readFile(data []byte, options codec.Options, schema types.Schema, chosen []int, window int) (values [][]types.Value, err error) {
	err = codec.Attempt(func() {
		f, file := must(New(options, conf.Default())), memoryFile{bytes.NewReader(data)}
		layout, columns := must(f.Inspect(file)), types.Schema{}
		for _, i := range chosen {
			columns = append(columns, schema[i])
		}
		if schema == nil {
			schema = must(layout.Schema())
			columns = schema
		}
		d := must(f.(codec.Binder).Bind(schema)).NewDecoder(columns, window)
		values = make([][]types.Value, len(columns))
		for block := range layout.Blocks() {
			check(d.Open(file, layout, block))
			for windows := 0; must(d.Next()) > 0 && windows < 10_000; windows++ {
				for i := range columns {
					values[i] = append(values[i], vectortest.Rows(must(d.Column(i, nil)))...)
				}
			}
		}
	})
	return values, err
}

func roundTrips(t *types.Type) bool {
	_, err := SchemaFor(t, true)
	return err == nil && !t.Contains(func(t *types.Type) bool {
		return t.Kind == types.KindByte || t.Kind == types.KindShort || t.Kind == types.KindStruct && len(t.Fields) == 0
	})
}

// projections returns every choice of columns, in every order.
func projections(columns int) [][]int {
	all := [][]int{nil}
	for i := 0; i < len(all); i++ {
		for column := range columns {
			if !slices.Contains(all[i], column) {
				all = append(all, append(slices.Clone(all[i]), column))
			}
		}
	}
	return all[1:]
}

func TestEveryProjectionAndSplitGivesWhatWasWritten(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	for round := range 120 {
		var schema, renamed types.Schema
		for len(schema) < 3 {
			if column := vectortest.Type(random, 3); roundTrips(column) {
				schema = append(schema, types.Field{Name: "c" + strconv.Itoa(len(schema)), Type: column.AsNullable(), Nullable: true})
				renamed = append(renamed, types.Field{Name: "c" + strconv.Itoa(2-len(renamed)), Type: column.AsNullable(), Nullable: true})
			}
		}
		compression := []string{"uncompressed", "snappy", "deflate", "zstandard"}[round%4]
		var file bytes.Buffer
		encoder := must(must(New(codec.Options{"compression": compression}, conf.Default())).NewWriter(schema)).NewEncoder(&file)
		written := make([][]types.Value, len(schema))
		for range 4 {
			batch := &vector.Batch{Len: 1 + random.IntN(40)}
			for i, f := range schema {
				values := vectortest.Values(random, f.Type, batch.Len)
				batch.Columns, written[i] = append(batch.Columns, vectortest.Shaped(random, f.Type, values)), append(written[i], values...)
			}
			check(encoder.Write(batch))
			check(encoder.Flush())
		}
		check(encoder.Close())
		for _, chosen := range projections(len(schema)) {
			for positional, table := range map[string]types.Schema{"false": schema, "true": renamed} {
				options := codec.Options{"positionalfieldmatching": positional, "splitbytes": strconv.Itoa(1 + random.IntN(1<<(4+random.IntN(9))))}
				got, err := readFile(file.Bytes(), options, table, chosen, 1+random.IntN(70))
				for i, column := range chosen {
					if err != nil || !types.SameValue(got[i], written[column]) {
						t.Fatalf("column %d of %s, read as one of %v with %v, differs: %v", column, schema.DDL(), chosen, options, err)
					}
				}
			}
		}
	}
}

func TestNumbersOfEveryLengthAreEncodedAsTheLibraryDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 6400 {
		x := int64(random.Uint64()) >> (round % 64)
		if got, want := appendLong([]byte{7}, x), binary.AppendVarint([]byte{7}, x); !bytes.Equal(got, want) {
			t.Fatalf("%d is %x, want %x", x, got, want)
		}
	}
}

// container returns a file of one record, which has one field.
func container(fieldType string, record []byte) []byte {
	marker, schema := "0123456789abcdef", `{"type":"record","name":"r","fields":[{"name":"f","type":`+fieldType+`}]}`
	file := appendBytes(appendBytes([]byte(magic+"\x02"), []byte(schemaKey)), []byte(schema))
	return append(appendBytes(append(file, "\x00"+marker+"\x02"...), record), marker...)
}

func TestRefusesWhatPassesALimit(t *testing.T) {
	huge, doubling := binary.AppendVarint(nil, 1<<50), `"int"`
	for i := range 40 {
		second := fmt.Sprintf(`"t%d"`, i-1)
		if i == 0 {
			second = `"int"`
		}
		doubling = fmt.Sprintf(`{"type":"record","name":"t%d","fields":[{"name":"a","type":%s},{"name":"b","type":%s}]}`, i, doubling, second)
	}
	whole := container(`"int"`, []byte{2})
	for _, c := range []struct {
		file []byte
		want string
	}{
		{container(`"string"`, huge), "past the end"},
		{container(`{"type":"array","items":"int"}`, huge), "past the end"},
		{container(`{"type":"array","items":"null"}`, huge), "take no bytes"},
		{container(`["null","r"]`, bytes.Repeat([]byte{2}, 1<<20)), "nested more than"},
		{container(strings.Repeat(`{"type":"array","items":`, 2000)+`"int"`+strings.Repeat("}", 2000), nil), "nested more than"},
		{container(doubling, nil), "expands to more"},
		{container(`"int"`, []byte{2, 2}), "more than its records"},
		{whole[:len(whole)-1], "sync marker"},
		{[]byte("PAR1"), "not an Avro"},
	} {
		if _, err := readFile(c.file, codec.Options{"recursivefieldmaxdepth": "2"}, nil, nil, 10); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want an error that says %q", err, c.want)
		}
	}
}

// FuzzRead passes if no input panics. Its seeds include damaged copies of real files.
func FuzzRead(f *testing.F) {
	random, paths := rand.New(rand.NewPCG(6, 7)), must(filepath.Glob("../../../tests/avro/*.avro"))
	if len(paths) == 0 {
		f.Fatal("there are no seed files")
	}
	for _, path := range paths {
		data := must(os.ReadFile(path))
		f.Add(data)
		for range 60 {
			damaged := bytes.Clone(data)
			damaged[len(data)-1-random.IntN(min(len(data), 16<<random.IntN(9)))] ^= 1 << random.IntN(8)
			f.Add(damaged)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() error {
			_, err := readFile(data, codec.Options{"recursivefieldmaxdepth": "3"}, nil, nil, 2)
			return err
		})
	})
}
