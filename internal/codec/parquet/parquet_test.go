package parquet

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestAnyWindowsReadWhatWasWritten(t *testing.T) {
	codecs := slices.Sorted(maps.Keys(compressors))
	for seed := range 64 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		schema, columns := randomTable(random, []int{0, 1, 70, 300, 900, 3000, 5000, 45000}[random.IntN(8)])
		data := encode(t, random, schema, columns, map[string]string{"compression": codecs[seed%len(codecs)]})
		_, _, layout, found := inspect(t, data)
		if !types.Equal(types.Struct(found...), types.Struct(schema...)) {
			t.Fatalf("seed %d: the schema is %v, not %v", seed, found, schema)
		}
		simd.EachLevel(func() { checkWindows(t, random, data, schema, columns) })
		for c, field := range schema {
			rest := columns[c]
			for b, bounds := range layout.Bounds(field) {
				n := layout.Blocks()[b].Rows
				checkBounds(t, bounds, rest[:n])
				rest = rest[n:]
			}
		}
	}
}

func checkBounds(t *testing.T, bounds source.ColumnStatistics, values []types.Value) {
	t.Helper()
	for _, value := range values {
		filter := source.Filter{Op: source.In, Values: []types.Value{value}}
		if value == nil {
			filter.Op = source.IsNull
		}
		if !source.MayMatch(filter, func(int) source.ColumnStatistics { return bounds }) {
			t.Fatalf("%v is outside %+v", value, bounds)
		}
	}
}

func TestDictionaryThatOverflows(t *testing.T) {
	random, schema := rand.New(rand.NewPCG(1, 1)), types.Schema{{Name: "s", Type: types.String, Nullable: true}}
	column := make([]types.Value, 30000)
	for i := range column {
		if i%7 > 0 {
			column[i] = fmt.Sprint(i/3, strings.Repeat("x", 900))
		}
	}
	checkWindows(t, random, encode(t, random, schema, [][]types.Value{column}, nil), schema, [][]types.Value{column})
}

// libraryFile has another writer store a random column in the given encoding.
func libraryFile(t testing.TB, random *rand.Rand, c libraryColumn, e encoding.Encoding, rows int) ([]byte, types.Schema, [][]types.Value) {
	field, node := types.Field{Name: "c", Type: c.t, Nullable: random.IntN(2) == 0}, library.Encoded(c.node, e)
	column, present := randomColumn(random, field, rows), 0
	if field.Nullable {
		node, present = library.Optional(node), 1
	}
	var out bytes.Buffer
	writer := library.NewWriter(&out, library.NewSchema("t", library.Group{"c": node}),
		library.DataPageVersion(1+random.IntN(2)), library.PageBufferSize(64<<random.IntN(10)),
		library.MaxRowsPerRowGroup(int64(rows/(1+random.IntN(2)))), library.DictionaryMaxBytes(int64(random.IntN(2)*2000)),
		library.Compression(&library.Snappy))
	for _, value := range column {
		stored := library.NullValue().Level(0, 0, 0)
		if value != nil {
			stored = library.ValueOf(value).Level(0, present, 0)
		}
		_, err := writer.WriteRows([]library.Row{{stored}})
		check(t, err)
	}
	check(t, writer.Close())
	return out.Bytes(), types.Schema{field}, [][]types.Value{column}
}

type libraryColumn struct {
	t         *types.Type
	node      library.Node
	encodings []encoding.Encoding
}

var libraryColumns = []libraryColumn{
	{types.Boolean, library.Leaf(library.BooleanType), []encoding.Encoding{&library.Plain, &library.RLE}},
	{types.Int, library.Int(32), []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaBinaryPacked}},
	{types.Long, library.Int(64), []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaBinaryPacked}},
	{types.Double, library.Leaf(library.DoubleType), []encoding.Encoding{&library.ByteStreamSplit}},
	{types.String, library.String(), []encoding.Encoding{&library.Plain, &library.RLEDictionary, &library.DeltaLengthByteArray, &library.DeltaByteArray}},
}

func TestEncodingsOfAnotherWriter(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, c := range libraryColumns {
		for _, e := range c.encodings {
			t.Run(fmt.Sprint(c.t, " ", e), func(t *testing.T) {
				for range 12 {
					data, schema, columns := libraryFile(t, random, c, e, 2+random.IntN(5000))
					simd.EachLevel(func() { checkWindows(t, random, data, schema, columns) })
				}
			})
		}
	}
}

func TestUnaskedColumnsAreNotRead(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	schema, columns := randomTable(random, 100)
	f, file, layout, _ := inspect(t, encode(t, random, schema, columns, nil))
	decoder, before := f.NewDecoder(schema, 10), file.read
	defer decoder.Close()
	check(t, decoder.Open(file, layout, 0))
	for nextWindow(decoder) > 0 {
		_, err := decoder.Column(0, []uint32{})
		check(t, err)
	}
	if file.read != before {
		t.Errorf("read %d bytes", file.read-before)
	}
}

// The expected values are those that testdata/make.py wrote.
func TestSamples(t *testing.T) {
	const mismatch = "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH"
	for _, c := range []struct {
		file, column string
		as           *types.Type
		want         string
	}{
		{"arrow", "u8", nil, "smallint 255 null"},
		{"arrow", "u16", nil, "int 65535 1"},
		{"arrow", "u32", nil, "bigint 4294967295 1"},
		{"arrow", "u64", nil, "decimal(20,0) 18446744073709551615 1"},
		{"arrow", "millis", nil, "timestamp_ntz 1969-12-31 23:59:59.001 null"},
		{"arrow", "d7", nil, "decimal(15,2) -1.25 2.50"},
		{"arrow", "d16", nil, "decimal(38,0) -5 -1000000000000000000000000000000"},
		{"arrow", "fixed", nil, "binary abcdefghijklmn null"},
		{"arrow", "half", nil, "float -1.5 5.9604645E-8"},
		{"arrow", "nan", nil, "double 1.0 NaN"},
		{"arrow", "U16", types.Double, "double 65535.0 1.0"},
		{"arrow", "d7", types.Decimal(36, 21), "decimal(36,21) -1.250000000000000000000 2.500000000000000000000"},
		{"arrow", "d7", types.Decimal(15, 3), mismatch},
		{"arrow", "nan", types.Float, mismatch},
		{"arrow", "fixed", types.String, mismatch},
		{"arrow", "u32", types.Int, "FAILED_READ_FILE.NO_HINT"},
		{"arrow", "u64", types.Long, "FAILED_READ_FILE.NO_HINT"},
		{"arrow", "u16", types.String, mismatch},
		{"arrow", "absent", types.Array(types.Int, true), "array<int> null null"},
		{"legacy", "d", nil, "date 0001-01-01 1000-03-01 1582-10-04 1582-10-15"},
		{"legacy", "ts", nil, "timestamp 0001-01-01 00:00:00 1000-03-01 00:00:00 1582-10-04 00:00:00 1582-10-15 00:00:00"},
		{"legacy", "a", types.Array(types.Long, true), "array<bigint>" + strings.Repeat(" [1, 2]", 4)},
		{"legacy", "s", nil, "array<struct<x:int>>" + strings.Repeat(" [{1}]", 4)},
		{"legacy", "s", types.Array(types.Struct(types.Field{Name: "y", Type: types.Int}), true), "array<struct<y:int>>" + strings.Repeat(" [{null}]", 4)},
		{"legacy", "m", nil, "map<string,array<int>>" + strings.Repeat(" {k -> [1, null]}", 4)},
		{"legacy", "n", nil, "decimal(3,2)" + strings.Repeat(" 1.25", 4)},
		{"legacy", "i", nil, "interval day" + strings.Repeat(" INTERVAL '2' DAY", 4)},
	} {
		data, err := os.ReadFile("testdata/" + c.file + ".parquet")
		check(t, err)
		if got := printColumn(t, data, types.Field{Name: c.column, Type: c.as}); got != c.want {
			t.Errorf("%s.%s: got %s, want %s", c.file, c.column, got, c.want)
		}
	}
}

// printColumn returns a column's type and values, or the condition that reading it raises.
func printColumn(t *testing.T, data []byte, field types.Field) string {
	f, file, layout, schema := inspect(t, data)
	if field.Type == nil {
		field = schema[slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == field.Name })]
	}
	decoder := f.NewDecoder(types.Schema{field}, 100)
	defer decoder.Close()
	var v *vector.Vector
	err := decoder.Open(file, layout, 0)
	if err == nil && nextWindow(decoder) > 0 {
		v, err = decoder.Column(0, nil)
	}
	if err != nil {
		return sqlerr.Of(err).Name
	}
	text, printer := []byte(field.Type.String()), cast.Printer(field.Type, cast.StyleCast, conf.Default())
	for row := range v.Len {
		checkBounds(t, layout.Bounds(field)[0], []types.Value{v.Value(row)})
		if text = append(text, ' '); v.IsNull(row) {
			text = append(text, "null"...)
		} else {
			text = printer(text, v, row)
		}
	}
	return string(text)
}
