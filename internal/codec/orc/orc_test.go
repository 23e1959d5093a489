package orc

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/fuzztest"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	return data
}

func parseSchema(t testing.TB, text string) types.Schema {
	t.Helper()
	if text == "" {
		return nil
	}
	schema, err := parser.Schema(text)
	check(t, err)
	return schema
}

func printed(rows *vector.Vector) (lines []string) {
	printRow := cast.Printer(rows.Type, cast.StyleCast, conf.Default())
	for i := range rows.Len {
		lines = append(lines, string(printRow(nil, rows, i)))
	}
	return lines
}

func TestSamplesReadAsInSpark(t *testing.T) {
	var answers []struct {
		File, Schema, Type, Last, SHA256 string
		Options                          map[string]string
	}
	check(t, json.Unmarshal(sample(t, "answers.json"), &answers))
	for _, want := range answers {
		t.Run(want.File, func(t *testing.T) {
			rows, err := decode(newFormat(t, want.Options), sample(t, want.File), parseSchema(t, want.Schema), math.MaxInt)
			check(t, err)
			lines := printed(rows)
			if last := lines[len(lines)-1]; rows.Type.String() != want.Type || last != want.Last {
				t.Fatalf("got\n%s\n%s\nwant\n%s\n%s", rows.Type, last, want.Type, want.Last)
			}
			if fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n")))) != want.SHA256 {
				t.Error("an earlier row differs")
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ file, schema, condition string }{
		{"mixed.orc", "l int", "FAILED_READ_FILE.NO_HINT"},
		{"mixed.orc", "dt int", "FAILED_READ_FILE.NO_HINT"},
		{"mixed.orc", "ts timestamp_ntz", "FAILED_READ_FILE.NO_HINT"},
		{"mixed.orc", "i variant", "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"},
		{"hive.orc", "a int", "FAILED_READ_FILE.NO_HINT"},
		{"answers.json", "", "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"},
	} {
		_, err := decode(newFormat(t, nil), sample(t, c.file), parseSchema(t, c.schema), 1)
		if err == nil || !strings.Contains(err.Error(), c.condition) {
			t.Errorf("%s as %q: got %v, want %s", c.file, c.schema, err, c.condition)
		}
	}
}

func TestPickedFieldsKeepTheirPositions(t *testing.T) {
	f := newFormat(t, map[string]string{"orc.force.positional.evolution": "true", "orc.force.positional.evolution.level": "2"})
	file, layout, _, err := open(f, sample(t, "hive.orc"), parseSchema(t, "a int, b struct<y int, z int>"))
	check(t, err)
	decoder := f.NewDecoder(parseSchema(t, "b struct<z int>"), 10)
	defer decoder.Close()
	check(t, decoder.Open(file, layout, 0))
	_, err = decoder.Next()
	check(t, err)
	v, err := decoder.Column(0, nil)
	check(t, err)
	if got := printed(v); !slices.Equal(got, []string{"{3}"}) {
		t.Errorf("got %v", got)
	}
}

func storable(t *types.Type) bool {
	return checkTypes(types.Schema{{Type: t}}) == nil && !t.Contains(func(t *types.Type) bool {
		return t.Kind == types.KindStruct && len(t.Fields) == 0
	})
}

// representable keeps values out of the last second of 1969, which ORC cannot hold.
func representable(value types.Value, t *types.Type) types.Value {
	switch v := value.(type) {
	case int64:
		if t.Kind == types.KindTimestamp && v < 0 && v > -datetime.MicrosPerSecond {
			return v - datetime.MicrosPerSecond
		}
	case types.MapValue:
		representable(v.Keys, types.Array(t.Key, true))
		representable(v.Values, types.Array(t.Elem, true))
	case []types.Value:
		for i, parts := 0, t.Parts(); i < len(v); i++ {
			v[i] = representable(v[i], parts[min(i, len(parts)-1)].Type)
		}
	}
	return value
}

func TestAnyRowsOfWhatWasWrittenReadBack(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 1))
		var schema types.Schema
		var columns [][]types.Value
		for rows := 1 << random.IntN(13); len(schema) < 4; {
			if kind := vectortest.Type(random, 2); storable(kind) {
				schema = append(schema, types.Field{Name: fmt.Sprint("c", len(schema)), Type: kind, Nullable: true})
				values := vectortest.Values(random, kind, rows)
				columns = append(columns, representable(values, types.Array(kind, true)).([]types.Value))
			}
		}
		f := newFormat(t, map[string]string{
			"compression": codecs[int(seed)%len(codecs)].name, "orc.compress.size": fmt.Sprint(200 << random.IntN(10)),
			"orc.stripe.row.count": fmt.Sprint(300 + random.IntN(5000)), "orc.dictionary.key.threshold": fmt.Sprint(random.Float64()),
		})
		checkWindows(t, random, f, encode(t, random, f, schema, columns...), schema, columns)
	}
}

// checkWindows reads random rows of random windows, and holds them to the statistics too.
func checkWindows(t *testing.T, random *rand.Rand, f *Format, data []byte, schema types.Schema, want [][]types.Value) {
	t.Helper()
	file, layout, _, err := open(f, data, schema)
	check(t, err)
	decoder, start := f.NewDecoder(schema, 1+random.IntN(1<<random.IntN(13))), 0
	defer decoder.Close()
	for block := range layout.Blocks() {
		check(t, decoder.Open(file, layout, block))
		for c, field := range schema {
			checkBounds(t, layout.Bounds(field)[block], want[c][start:][:layout.Blocks()[block].Rows])
		}
		for n, _ := decoder.Next(); n > 0; n, _ = decoder.Next() {
			rows := slices.DeleteFunc(slices.Clone(vector.Identity(n)), func(uint32) bool { return start%2 == 1 && random.IntN(2) == 0 })
			for c, field := range schema {
				if random.IntN(4) == 0 {
					continue
				}
				v, err := decoder.Column(c, rows)
				check(t, err)
				for i, row := range rows {
					if !types.SameValue(v.Value(i), want[c][start+int(row)]) {
						t.Fatalf("%v, row %d: got %v, want %v", field.Type, start+int(row), v.Value(i), want[c][start+int(row)])
					}
				}
			}
			start += n
		}
	}
	if start != len(want[0]) {
		t.Fatalf("read %d rows of %d", start, len(want[0]))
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
			t.Fatalf("%+v excludes %v", bounds, value)
		}
	}
}

func TestSparksStatisticsAreTightAndSafe(t *testing.T) {
	f, data := newFormat(t, nil), sample(t, "flat.orc")
	rows, err := decode(f, data, nil, math.MaxInt)
	check(t, err)
	_, layout, schema, err := open(f, data, nil)
	check(t, err)
	for c, field := range schema {
		bounds := layout.Bounds(field)[0]
		checkBounds(t, bounds, vectortest.Rows(rows.Children[c]))
		if unbounded := slices.Contains([]string{"flag", "single", "coded", "bytes"}, field.Name); unbounded != (bounds.Max == nil) {
			t.Errorf("%s has the bounds %+v", field.Name, bounds)
		}
	}
}

func TestIntegerRunsOfEveryShape(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var values []types.Value
	for range 600 {
		x, step, noise := int64(random.Uint64())>>random.IntN(64), int64(random.Uint64())>>random.IntN(70), random.IntN(100)
		for range 1 << random.IntN(11) * 2 / 3 {
			x += step/2 + step>>63*int64(random.Uint64()>>noise) + int64(random.Uint64()>>(noise+40))
			values = append(values, x)
		}
	}
	f, schema := newFormat(t, nil), parseSchema(t, "n bigint")
	checkWindows(t, random, f, encode(t, random, f, schema, values), schema, [][]types.Value{values})
}

func TestLongListsAndStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	list, texts := make([]types.Value, 2*pieceRows+5), make([]types.Value, 3*dictionaryTrial)
	for i := range list {
		list[i] = fmt.Sprint("a long enough text ", i%(pieceRows+9))
	}
	copy(texts, list)
	texts[7] = strings.Repeat("x", 3*defaultChunkBytes)
	lists := make([]types.Value, len(texts))
	lists[1] = list
	f, schema := newFormat(t, map[string]string{"compression": "lz4"}), parseSchema(t, "l array<string>, s string")
	rows, err := decode(f, encode(t, random, f, schema, lists, texts), nil, math.MaxInt)
	check(t, err)
	if !types.SameValue(vectortest.Rows(rows.Children[0]), lists) || !types.SameValue(vectortest.Rows(rows.Children[1]), texts) {
		t.Error("the values differ")
	}
}

func TestTimestampsKeepTheWritersWallClock(t *testing.T) {
	zone, err := datetime.NamedZone("America/Los_Angeles")
	check(t, err)
	writer, schema := newFormat(t, nil), parseSchema(t, "t timestamp")
	writer.zone = zone
	var instants []types.Value
	var want []string
	for _, text := range []string{"2024-07-01 12:00:00.25", "2024-01-01 12:00:00", "1950-03-04 05:06:07.000001", "1200-01-01 00:00:00"} {
		instant, _ := datetime.ParseTimestamp(text, zone)
		instants, want = append(instants, instant), append(want, "{"+text+"}")
	}
	data := encode(t, rand.New(rand.NewPCG(1, 1)), writer, schema, instants)
	elsewhere, err := decode(newFormat(t, nil), data, nil, math.MaxInt)
	check(t, err)
	if got := printed(elsewhere); !slices.Equal(got, want) {
		t.Errorf("in UTC: got %v, want %v", got, want)
	}
	home, err := decode(writer, data, nil, math.MaxInt)
	check(t, err)
	if got := vectortest.Rows(home.Children[0]); !slices.Equal(got, instants) {
		t.Errorf("in the writer's zone: got %v, want %v", got, instants)
	}
}

func TestJavasZoneNames(t *testing.T) {
	for id, hours := range map[string]int64{"US/Pacific": -8, "PST": -8, "GMT": 0, "GMT+08:00": 8, "Etc/GMT-3": 3, "PRC": 8, "CET": 1} {
		zone, err := namedZone(id)
		check(t, err)
		if got := epochSecond(datetime.UTC) - epochSecond(zone); got != hours*3600 {
			t.Errorf("%s is %d seconds ahead", id, got)
		}
	}
}

func TestFileWithoutRowsKeepsItsSchema(t *testing.T) {
	f, schema := newFormat(t, nil), parseSchema(t, "a timestamp_ntz, `b c` map<string,interval hour>")
	rows, err := decode(f, encode(t, nil, f, schema, nil), nil, 1)
	check(t, err)
	if rows.Len != 0 || !types.Equal(rows.Type, types.Struct(schema...)) {
		t.Errorf("got %d rows of %v", rows.Len, rows.Type)
	}
}

// readDamaged fails on a panic, or on an error that does not say what to look at.
func readDamaged(t *testing.T, data []byte) {
	f := newFormat(t, nil)
	_, err := decode(f, data, nil, 5000)
	if err == nil {
		_, layout, schema, _ := open(f, data, nil)
		for _, field := range schema {
			layout.Bounds(field)
		}
	} else if e := sqlerr.Of(err); strings.HasPrefix(e.Name, "FAILED_READ_FILE") != strings.Contains(e.Message, "sample.orc") ||
		e.Name == "INTERNAL_ERROR" {
		t.Fatal(err)
	}
}

// damageSeeds are mostly uncompressed, so that damage reaches the decoders.
func damageSeeds(t testing.TB) [][]byte {
	seeds := [][]byte{sample(t, "nested.orc"), sample(t, "lzo.orc"), sample(t, "char.orc")}
	for _, name := range []string{"flat.orc", "version11.orc", "mixed.orc"} {
		seeds = append(seeds, uncompressed(t, sample(t, name)))
	}
	return seeds
}

// uncompressed copies a file of one stripe with its encodings as they are.
func uncompressed(t testing.TB, data []byte) []byte {
	file, layout, schema, err := open(newFormat(t, nil), data, nil)
	check(t, err)
	f := layout.(*footer)
	w, err := newFormat(t, map[string]string{"compression": "none"}).NewWriter(schema)
	check(t, err)
	var out bytes.Buffer
	e := w.NewEncoder(&out).(*encoder)
	check(t, codec.Attempt(func() {
		e.put([]byte(magic))
		var own message
		s := f.readStripe(file, 0)
		for column, streams := range s.streams {
			own = own.withBytes(stripeEncodings, s.encodings[column])
			for kind, where := range streams {
				own = own.withBytes(stripeStreams, message{}.with(streamKindField, int64(kind)).
					with(streamColumn, int64(column)).with(streamBytes, e.put(readMessage(file, f.compression, where))))
			}
		}
		e.footer = e.footer.withBytes(footerStripes, message{}.with(stripeOffset, 3).with(stripeDataLength, e.offset-3).
			with(stripeFooterLength, int64(len(own))).with(stripeRows, f.blocks[0].Rows))
		e.put(own)
	}))
	check(t, e.Close())
	_, err = decode(newFormat(t, nil), out.Bytes(), nil, math.MaxInt)
	check(t, err)
	return out.Bytes()
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, whole := range damageSeeds(t) {
		for range 400 {
			data := slices.Clone(whole)
			for range 1 + random.IntN(3) {
				reach := min(len(data), []int{30, 1000, len(data), len(data)}[random.IntN(4)])
				data[len(data)-1-random.IntN(reach)] = byte(random.Uint32())
			}
			readDamaged(t, data)
		}
		if _, err := decode(newFormat(t, nil), whole[:len(whole)*2/3], nil, math.MaxInt); err == nil {
			t.Error("a truncated file was read")
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range damageSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzztest.Check(t, func() error {
			readDamaged(t, data)
			return nil
		})
	})
}
