package arrowconv_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/firesteel-sql/firesteel/internal/codec/arrowconv"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var samples = map[*types.Type][]types.Value{
	types.Null: {nil}, types.Boolean: {true, false}, types.Byte: {int8(-128), int8(7)},
	types.Long: {int64(math.MinInt64), int64(1)}, types.Double: {math.NaN(), 1.5},
	types.String: {"", "short", "longer than a view holds"}, types.Date: {int32(-1), int32(20000)},
	types.Decimal(38, 2): {types.Widen(-5), types.Int128{Hi: 1}}, types.Timestamp: {int64(-1), int64(1)},
	types.CalendarInterval: {types.Calendar{Months: 1, Days: -2, Micros: 3}},
	types.Variant:          {[]types.Value{"a", "b"}},
}

func randomValue(r *rand.Rand, t *types.Type) types.Value {
	if r.IntN(5) == 0 {
		return nil
	}
	var keys, items []types.Value
	switch t.Kind {
	case types.KindStruct:
		return []types.Value{randomValue(r, t.Fields[0].Type)}
	case types.KindArray, types.KindMap:
		for i := range r.IntN(3) {
			keys, items = append(keys, int32(i)), append(items, randomValue(r, t.Elem))
		}
		if t.Kind == types.KindMap {
			return types.MapValue{Keys: keys, Values: items}
		}
		return items
	}
	return samples[t][r.IntN(len(samples[t]))]
}

func stream(t *testing.T, record arrow.RecordBatch) []byte {
	t.Helper()
	var out bytes.Buffer
	writer := ipc.NewWriter(&out, ipc.WithSchema(record.Schema()))
	if err := writer.Write(record); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestRoundTrip(t *testing.T) {
	for leaf := range samples {
		record := types.Struct(types.Field{Name: "f", Type: leaf, Nullable: true, Metadata: `{"a":1}`})
		for _, typ := range []*types.Type{leaf, record, types.Array(record, true), types.Map(types.Int, types.Array(leaf, true), true)} {
			r := rand.New(rand.NewPCG(1, 2))
			flat := vector.New(typ, 0)
			for range 77 {
				flat.AppendValue(randomValue(r, typ))
			}
			var dict, slice vector.Vector
			dict.SetDict(flat, []uint32{70, 3, 3})
			slice.Slice(flat, 5, 66)
			schema, _ := arrowconv.Schema(types.Schema{{Name: "c", Type: typ, Nullable: true}}, "UTC")
			builder, want := arrowconv.NewBuilder(schema), vector.New(typ, 0)
			for _, v := range []*vector.Vector{&dict, flat, vector.NewConst(typ, flat.Value(1), 9), &slice} {
				want.Append(v)
				if err := builder.Append(&vector.Batch{Columns: []*vector.Vector{v}, Len: v.Len}); err != nil {
					t.Fatal(err)
				}
			}
			got, batches, err := arrowconv.ReadStream(stream(t, builder.Record()), nil)
			if err != nil || got[0].Type.JSON() != typ.JSON() {
				t.Fatalf("%s: read %v, %v", typ, got, err)
			}
			for i := range want.Len {
				if value := batches[0].Columns[0].Value(i); !types.SameValue(value, want.Value(i)) {
					t.Fatalf("%s, row %d: got %v, want %v", typ, i, value, want.Value(i))
				}
			}
		}
	}
}

func fromJSON(t *testing.T, dataType arrow.DataType, text string) arrow.RecordBatch {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: dataType, Nullable: true}}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))
}

func TestOtherEncodings(t *testing.T) {
	const long = "longer than a view holds"
	for _, c := range []struct {
		dataType arrow.DataType
		text     string
		want     types.Value
	}{
		{arrow.BinaryTypes.LargeString, `"` + long + `"`, long},
		{arrow.BinaryTypes.StringView, `"` + long + `"`, long},
		{&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}, `"a"`, "a"},
		{arrow.FixedWidthTypes.Timestamp_ns, "-1", int64(-1)},
		{arrow.FixedWidthTypes.Timestamp_s, "2", int64(2_000_000)},
		{arrow.FixedWidthTypes.Date64, `"1969-12-31"`, int32(-1)},
		{arrow.FixedSizeListOf(1, arrow.PrimitiveTypes.Int8), "[4]", []types.Value{int8(4)}},
		{arrow.LargeListOf(arrow.PrimitiveTypes.Int8), "[4]", []types.Value{int8(4)}},
	} {
		_, batches, err := arrowconv.ReadStream(stream(t, fromJSON(t, c.dataType, "[null,"+c.text+"]")), nil)
		if err != nil {
			t.Fatalf("%s: %v", c.dataType, err)
		}
		if v := batches[0].Columns[0]; !v.IsNull(0) || !types.SameValue(v.Value(1), c.want) {
			t.Errorf("%s: got %v, %v", c.dataType, v.Value(0), v.Value(1))
		}
	}
}

func TestBadInput(t *testing.T) {
	data := stream(t, fromJSON(t, arrow.BinaryTypes.String, `[null, "a"]`))
	for want, c := range map[string]struct {
		data  []byte
		field types.Field
	}{
		"INVALID_ARROW_DATA":        {data[:len(data)-20], types.Field{Type: types.String, Nullable: true}},
		"ARROW_TYPE_MISMATCH":       {data, types.Field{Type: types.Long, Nullable: true}},
		"NOT_NULL_ASSERT_VIOLATION": {data, types.Field{Type: types.String}},
	} {
		if _, _, err := arrowconv.ReadStream(c.data, types.Schema{c.field}); err == nil || sqlerr.Of(err).Name != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOverflow(t *testing.T) {
	nanos := &types.Type{Kind: types.KindTimestampNanos, Precision: 9}
	for _, v := range []*vector.Vector{
		vector.Of(types.CalendarInterval, types.Calendar{Micros: math.MaxInt64/1000 + 1}),
		vector.Of(nanos, []types.Value{int64(math.MaxInt64 / 1000), int16(808)}),
	} {
		schema, _ := arrowconv.Schema(types.Schema{{Type: v.Type}}, "UTC")
		_, err := arrowconv.Record(schema, &vector.Batch{Columns: []*vector.Vector{v}, Len: 1})
		if err == nil || sqlerr.Of(err).Name != "DATETIME_OVERFLOW" {
			t.Errorf("%s: got %v", v.Type, err)
		}
	}
}
