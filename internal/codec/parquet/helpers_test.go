package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// memoryFile counts the bytes read from it.
type memoryFile struct {
	data []byte
	read int
}

func (f *memoryFile) ReadAt(dst []byte, offset int64) (int, error) {
	f.read += len(dst)
	return bytes.NewReader(f.data).ReadAt(dst, offset)
}
func (*memoryFile) Close() error         { return nil }
func (*memoryFile) URI() string          { return "sample.parquet" }
func (f *memoryFile) Entry() store.Entry { return store.Entry{Size: int64(len(f.data))} }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFormat(t testing.TB, options map[string]string) codec.Format {
	t.Helper()
	f, err := New(codec.NewOptions(options), conf.Default())
	check(t, err)
	return f
}

func inspect(t testing.TB, data []byte) (codec.Format, *memoryFile, codec.Layout, types.Schema) {
	t.Helper()
	f, file := newFormat(t, nil), &memoryFile{data: data}
	layout, err := f.Inspect(file)
	check(t, err)
	schema, err := layout.Schema()
	check(t, err)
	return f, file, layout, schema
}

// encode writes columns in batches of random sizes and shapes.
func encode(t testing.TB, random *rand.Rand, schema types.Schema, columns [][]types.Value, options map[string]string) []byte {
	t.Helper()
	writer, err := newFormat(t, options).NewWriter(schema)
	check(t, err)
	var out bytes.Buffer
	encoder := writer.NewEncoder(&out)
	for from := 0; from < len(columns[0]); {
		batch := &vector.Batch{Len: min(1+random.IntN(6000), len(columns[0])-from)}
		for c, field := range schema {
			skipped := min(from, 3)
			whole, v := vector.Of(field.Type, columns[c][from-skipped:from+batch.Len]...), new(vector.Vector)
			if v.Slice(whole, skipped, batch.Len); random.IntN(3) == 0 {
				whole.ID = vector.NewID()
				v.SetDict(whole, vector.Identity(whole.Len)[skipped:])
			}
			batch.Columns = append(batch.Columns, v)
		}
		check(t, encoder.Write(batch))
		if from += batch.Len; random.IntN(20) == 0 {
			check(t, encoder.Flush())
		}
	}
	check(t, encoder.Close())
	return out.Bytes()
}

// checkWindows reads random rows of random columns, and compares them with want.
func checkWindows(t *testing.T, random *rand.Rand, data []byte, schema types.Schema, want [][]types.Value) {
	t.Helper()
	f, file, layout, _ := inspect(t, data)
	decoder := f.NewDecoder(schema, []int{1 + random.IntN(100), 1 + random.IntN(9000), 4096}[random.IntN(3)])
	defer decoder.Close()
	start, readOneIn, keepOneIn := 0, 1<<random.IntN(4), 1+random.IntN(5)
	for block := range layout.Blocks() {
		check(t, decoder.Open(file, layout, block))
		for n := nextWindow(decoder); n > 0; start, n = start+n, nextWindow(decoder) {
			var asked []uint32
			rows, got := vector.Identity(n), make([]*vector.Vector, len(schema))
			if random.IntN(2) == 0 {
				asked = []uint32{}
				for _, row := range rows {
					if random.IntN(keepOneIn) == 0 {
						asked = append(asked, row)
					}
				}
				rows = asked
			}
			for c := range schema {
				if random.IntN(readOneIn) == 0 {
					v, err := decoder.Column(c, asked)
					check(t, err)
					got[c] = v
				}
			}
			for c, v := range got {
				for i := 0; v != nil && i < max(v.Len, len(rows)); i++ {
					if row := start + int(rows[i]); !types.SameValue(v.Value(i), want[c][row]) {
						t.Fatalf("%s %v, row %d: got %v, want %v", schema[c].Name, schema[c].Type, row, v.Value(i), want[c][row])
					}
				}
			}
		}
	}
	if start != len(want[0]) {
		t.Fatalf("read %d rows of %d", start, len(want[0]))
	}
}

var flatTypes = []*types.Type{
	types.Boolean, types.Byte, types.Short, types.Int, types.Long, types.Float, types.Double, types.String,
	types.String.WithCollation("UTF8_LCASE"), types.Binary, types.Date, types.Timestamp, types.TimestampNTZ,
	types.Time(6), types.YearMonth, types.DayTime, types.Null,
	types.Decimal(9, 2), types.Decimal(18, 0), types.Decimal(19, 3), types.Decimal(38, 10),
}

func randomField(random *rand.Rand, name string, depth int) types.Field {
	f := types.Field{Name: name, Type: flatTypes[random.IntN(len(flatTypes))], Nullable: random.IntN(3) > 0}
	if depth > 0 && random.IntN(2) == 0 {
		a, b := randomField(random, "a", depth-1), randomField(random, "b", depth-1)
		f.Type = []*types.Type{
			types.Array(a.Type, a.Nullable), types.Map(types.String, a.Type, a.Nullable), types.Struct(a, b), types.Variant,
		}[random.IntN(7)/2]
	}
	f.Nullable = f.Nullable || f.Type.Kind == types.KindNull
	return f
}

// generator makes values from a range of its own, in runs, with nulls at a rate of its own.
type generator struct {
	*rand.Rand
	bits, nullsInTen, runLength int
	last                        int64
}

func randomColumn(random *rand.Rand, field types.Field, n int) []types.Value {
	g := generator{Rand: random, bits: []int{1, 4, 11, 17, 64}[random.IntN(5)], nullsInTen: []int{0, 0, 1, 9, 10}[random.IntN(5)], runLength: 1 + random.IntN(2)*40}
	column := make([]types.Value, n)
	for i := range column {
		column[i] = g.value(field)
	}
	return column
}

func (g *generator) value(f types.Field) types.Value {
	if f.Type.Kind == types.KindNull || f.Nullable && g.IntN(10) < g.nullsInTen {
		return nil
	}
	if g.IntN(g.runLength) == 0 {
		g.last = int64(g.Uint64()) >> (64 - g.bits)
	}
	switch x, t := g.last, f.Type; t.Layout() {
	case types.LayoutBool:
		return x&1 == 0
	case types.LayoutInt8:
		return int8(x)
	case types.LayoutInt16:
		return int16(x)
	case types.LayoutInt32:
		return int32(x)
	case types.LayoutInt64:
		return x % 1e14 * 1000
	case types.LayoutFloat32:
		return math.Float32frombits(uint32(x<<31 ^ x>>1))
	case types.LayoutFloat64:
		return math.Float64frombits(uint64(x<<63 ^ x>>1))
	case types.LayoutDecimal:
		_, rest := decimal.QuoRem(types.Int128{Lo: uint64(x), Hi: x >> 20}, decimal.Pow10(t.Precision))
		return rest
	case types.LayoutBytes:
		return strings.Repeat(fmt.Sprint(x)+[]string{"a", "A"}[x>>2&1], int(x&3)*int(x&3))
	}
	parts := f.Type.Parts()
	if f.Type.Layout() == types.LayoutStruct {
		return []types.Value{g.value(parts[0]), g.value(parts[1])}
	}
	keys, values := []types.Value{}, []types.Value{}
	for range g.IntN(4) {
		keys, values = append(keys, g.value(parts[0])), append(values, g.value(parts[len(parts)-1]))
	}
	if f.Type.Kind == types.KindMap {
		return types.MapValue{Keys: keys, Values: values}
	}
	return values
}

func randomTable(random *rand.Rand, rows int) (types.Schema, [][]types.Value) {
	schema, columns := make(types.Schema, 4), make([][]types.Value, 4)
	for c := range schema {
		schema[c] = randomField(random, fmt.Sprint("c", c), c)
		columns[c] = randomColumn(random, schema[c], rows)
	}
	return schema, columns
}

// nextWindow is Next, which never fails for Parquet.
func nextWindow(decoder codec.Decoder) int {
	rows, _ := decoder.Next()
	return rows
}
