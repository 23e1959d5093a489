package parquet

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// firstValue reads the first row of a column under the given options.
func firstValue(t *testing.T, data []byte, options map[string]string, field types.Field) (types.Value, error) {
	t.Helper()
	f, file := newFormat(t, options), &memoryFile{data: data}
	layout, err := f.Inspect(file)
	check(t, err)
	decoder := f.NewDecoder(types.Schema{field}, 100)
	defer decoder.Close()
	if err := decoder.Open(file, layout, 0); err != nil {
		return nil, err
	}
	_, err = decoder.Next()
	check(t, err)
	v, err := decoder.Column(0, nil)
	if err != nil {
		return nil, err
	}
	return v.Value(0), nil
}

func TestLegacyLayoutAndPlainPagesReadBack(t *testing.T) {
	for seed := range 40 {
		random := rand.New(rand.NewPCG(uint64(seed), 6))
		schema, columns := randomTable(random, 200)
		options := map[string]string{settingPrefix + "writeLegacyFormat": "true", "parquet.enable.dictionary": "false"}
		checkWindows(t, random, encode(t, random, schema, columns, options), schema, columns)
	}
}

func TestRebasingOnWrite(t *testing.T) {
	const day, sparksDay = -354226, -354220 // 1000-03-01
	schema := types.Schema{{Name: "d", Type: types.Date}, {Name: "t", Type: types.Timestamp}}
	values := [][]types.Value{{int32(day)}, {int64(day * datetime.MicrosPerDay)}}
	modes := func(mode string) map[string]string {
		return map[string]string{settingPrefix + "datetimeRebaseModeInWrite": mode, settingPrefix + "int96RebaseModeInWrite": mode}
	}
	random := rand.New(rand.NewPCG(7, 7))
	data := encode(t, random, schema, values, modes("LEGACY"))
	checkWindows(t, random, data, schema, values)
	if stored, err := firstValue(t, data, nil, types.Field{Name: "d", Type: types.Int}); stored != int32(sparksDay) {
		t.Errorf("stored %v, %v", stored, err)
	}
	for i, field := range schema {
		writer, err := newFormat(t, modes("EXCEPTION")).NewWriter(types.Schema{field})
		check(t, err)
		err = writer.NewEncoder(new(bytes.Buffer)).Write(&vector.Batch{Len: 1, Columns: []*vector.Vector{vector.Of(field.Type, values[i]...)}})
		if err == nil || sqlerr.Of(err).Name != rebase.ErrWrite.Name {
			t.Errorf("%v: got %v", field.Type, err)
		}
	}
}

func TestFieldIDs(t *testing.T) {
	field := func(name, id string) types.Field {
		return types.Field{Name: name, Type: types.Int, Metadata: `{"parquet.field.id":` + id + "}"}
	}
	write := func(options map[string]string) []byte {
		return encode(t, rand.New(rand.NewPCG(8, 8)), types.Schema{field("a", "0"), field("b", "1")}, [][]types.Value{{int32(10)}, {int32(11)}}, options)
	}
	with, without := write(nil), write(map[string]string{settingPrefix + "fieldId.write.enabled": "false"})
	byID := map[string]string{settingPrefix + "fieldId.read.enabled": "true"}
	lenient := map[string]string{settingPrefix + "fieldId.read.enabled": "true", settingPrefix + "fieldId.read.ignoreMissing": "true"}
	for i, c := range []struct {
		data    []byte
		options map[string]string
		field   types.Field
		want    types.Value
		fails   bool
	}{
		{with, nil, field("b", "0"), int32(11), false},
		{with, byID, field("b", "0"), int32(10), false},
		{with, byID, field("b", "7"), nil, false},
		{with, byID, types.Field{Name: "b", Type: types.Int}, int32(11), false},
		{without, byID, field("b", "1"), nil, true},
		{without, lenient, field("b", "1"), nil, false},
	} {
		if got, err := firstValue(t, c.data, c.options, c.field); got != c.want || (err != nil) != c.fails {
			t.Errorf("case %d: got %v, %v", i, got, err)
		}
	}
}

func TestTimestampsWithAZoneIfAsked(t *testing.T) {
	data, err := os.ReadFile("testdata/arrow.parquet")
	check(t, err)
	layout, err := newFormat(t, map[string]string{settingPrefix + "inferTimestampNTZ.enabled": "false"}).Inspect(&memoryFile{data: data})
	check(t, err)
	schema, err := layout.Schema()
	check(t, err)
	if got := schema[slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == "millis" })].Type; got != types.Timestamp {
		t.Errorf("got %v", got)
	}
}
