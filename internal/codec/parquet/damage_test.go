package parquet

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func soundFiles(t testing.TB) (files [][]byte) {
	random := rand.New(rand.NewPCG(4, 4))
	for i := range 20 {
		schema, columns := randomTable(random, 60)
		files = append(files, encode(t, random, schema, columns, map[string]string{"compression": []string{"none", "snappy", "none", "lz4", "zstd"}[i%5]}))
	}
	for _, c := range libraryColumns {
		for _, e := range c.encodings {
			data, _, _ := libraryFile(t, random, c, e, 300)
			files = append(files, data)
		}
	}
	for _, name := range []string{"arrow", "legacy"} {
		data, err := os.ReadFile("testdata/" + name + ".parquet")
		check(t, err)
		files = append(files, data)
	}
	return files
}

// readAll touches every value of a file's first windows.
func readAll(f codec.Format, data []byte) error {
	file := &memoryFile{data: data}
	layout, err := f.Inspect(file)
	if err != nil {
		return err
	}
	schema, err := layout.Schema()
	if err != nil {
		return err
	}
	decoder := f.NewDecoder(schema, 50)
	defer decoder.Close()
	for block := range layout.Blocks() {
		if err := decoder.Open(file, layout, block); err != nil {
			return err
		}
		for window := 0; window < 20 && nextWindow(decoder) > 0; window++ {
			for c, field := range schema {
				if err := touch(decoder, c, window); err != nil {
					return err
				}
				if window == 0 {
					layout.Bounds(field)
					layout.Distinct(file, field, block)
				}
			}
		}
	}
	return nil
}

func touch(decoder codec.Decoder, column, window int) error {
	v, err := decoder.Column(column, [][]uint32{nil, {}, {0}, nil}[window%4])
	for i := 0; err == nil && i < v.Len; i++ {
		types.SameValue(v.Value(i), nil)
	}
	return err
}

func checkNoCrash(t *testing.T, f codec.Format, data []byte) {
	if err := readAll(f, data); err != nil {
		e := sqlerr.Of(err)
		if e.Name == "INTERNAL_ERROR" || strings.HasPrefix(e.Name, "FAILED_READ_FILE") && e.Params["path"] != "sample.parquet" {
			t.Fatal(err)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	f, random := newFormat(t, nil), rand.New(rand.NewPCG(5, 5))
	for _, sound := range soundFiles(t) {
		if err := readAll(f, sound); err != nil && sqlerr.Of(err).Name != "NOT_IMPLEMENTED" {
			t.Fatal(err)
		}
		if err := readAll(f, sound[:random.IntN(len(sound))]); err == nil || sqlerr.Of(err).Name != codec.ErrFooter.Name {
			t.Fatalf("a file cut short gave %v", err)
		}
		for range 300 {
			data := slices.Clone(sound)
			for range 1 + random.IntN(3) {
				at := random.IntN(len(data))
				data[at] = []byte{0, 0xff, data[at] + 2, byte(random.Uint32())}[random.IntN(4)]
			}
			checkNoCrash(t, f, data)
		}
	}
}

func FuzzRead(fuzz *testing.F) {
	for _, data := range soundFiles(fuzz) {
		fuzz.Add(data)
	}
	f := newFormat(fuzz, nil)
	fuzz.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() error { return readAll(f, data) })
	})
}
