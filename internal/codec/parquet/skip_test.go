package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var withBloom = map[string]string{"parquet.bloom.filter.enabled": "true"}

// keptRows returns the values of the column id, the last, that are not skipped.
func keptRows(t *testing.T, data []byte, schema types.Schema, filter source.Filter) (kept []int64) {
	t.Helper()
	f, file, layout, _ := inspect(t, data)
	decoder := f.NewDecoder(schema, 4096)
	defer decoder.Close()
	for block := range layout.Blocks() {
		check(t, decoder.Open(file, layout, block))
		decoder.(codec.Skipper).Skip(filter, func(column int) int { return column })
		for n, _ := decoder.Next(); n > 0; n, _ = decoder.Next() {
			v, err := decoder.Column(len(schema)-1, nil)
			check(t, err)
			for i := range n {
				kept = append(kept, v.Value(i).(int64))
			}
		}
	}
	return kept
}

func numbered(random *rand.Rand, t *testing.T, field types.Field, column []types.Value) ([]byte, types.Schema) {
	schema, ids := types.Schema{field, {Name: "id", Type: types.Long}}, make([]types.Value, len(column))
	for i := range ids {
		ids[i] = int64(i)
	}
	return encode(t, random, schema, [][]types.Value{column, ids}, withBloom), schema
}

func TestNoMatchingRowIsSkipped(t *testing.T) {
	for seed := range len(flatTypes) {
		random := rand.New(rand.NewPCG(uint64(seed), 4))
		field := types.Field{Name: "c", Type: flatTypes[seed], Nullable: true}
		column := randomColumn(random, field, 45000)
		slices.SortStableFunc(column[:40000], func(a, b types.Value) int { order, _ := source.Compare(a, b); return order })
		data, schema := numbered(random, t, field, column)
		for op := source.In; op <= source.IsNotNull; op++ {
			filter := source.Filter{Op: op, Values: []types.Value{column[random.IntN(len(column))]}}
			if filter.Values[0] == nil && op < source.IsNull {
				continue
			}
			kept := keptRows(t, data, schema, filter)
			for row, value := range column {
				exact := source.ColumnStatistics{Min: value, Max: value, NoNulls: value != nil, AllNulls: value == nil}
				if _, found := slices.BinarySearch(kept, int64(row)); !found && source.MayMatch(filter, func(int) source.ColumnStatistics { return exact }) {
					t.Fatalf("%v: %+v skips %v", field.Type, filter, value)
				}
			}
		}
	}
}

func TestWhatIsSkipped(t *testing.T) {
	const rows, some = 120_000, -1
	long := strings.Repeat("é", 40)
	inStruct := types.Struct(types.Field{Name: "a", Type: types.Int, Nullable: true})
	even := func(i int) types.Value { return int64(2 * i) }
	for name, c := range map[string]struct {
		t     *types.Type
		value func(i int) types.Value
		op    source.Op
		by    types.Value
		want  int
	}{
		"page":           {types.Long, even, source.In, int64(220_000), some},
		"bloom":          {types.Long, even, source.In, int64(220_001), 0},
		"field":          {inStruct, func(i int) types.Value { return []types.Value{int32(i)} }, source.Less, int32(5), some},
		"null struct":    {inStruct, func(int) types.Value { return nil }, source.IsNull, nil, rows},
		"negative zero":  {types.Double, func(int) types.Value { return math.Copysign(0, -1) }, source.In, 0.0, rows},
		"NaN":            {types.Double, func(i int) types.Value { return []float64{1, math.NaN()}[i&1] }, source.Greater, 2.0, rows},
		"collation":      {types.String.WithCollation("UTF8_LCASE"), func(int) types.Value { return "a" }, source.In, "A", rows},
		"truncated":      {types.String, func(i int) types.Value { return fmt.Sprint(long, i&1) }, source.Greater, long + "0", rows},
		"no upper bound": {types.Binary, func(int) types.Value { return strings.Repeat("\xff", 70) }, source.Greater, "\xff", rows},
	} {
		column, filter := make([]types.Value, rows), source.Filter{Op: c.op, Values: []types.Value{c.by}}
		for i := range column {
			column[i] = c.value(i)
		}
		if c.t == inStruct {
			filter.Fields = []int{0}
		}
		data, schema := numbered(rand.New(rand.NewPCG(5, 5)), t, types.Field{Name: "c", Type: c.t, Nullable: true}, column)
		kept := keptRows(t, data, schema, filter)
		if n := len(kept); c.want == some && (n == 0 || n > rows/4) || c.want != some && n != c.want {
			t.Errorf("%s: kept %d rows", name, n)
		}
		if name == "page" && !slices.Contains(kept, 110_000) {
			t.Errorf("the matching row is not among those from %d", kept[0])
		}
	}
}

func TestIndexesOfAnotherWriter(t *testing.T) {
	type row struct {
		Name string `parquet:"name"`
		ID   int64  `parquet:"id"`
	}
	var out bytes.Buffer
	writer := library.NewWriter(&out, library.PageBufferSize(4096), library.BloomFilters(library.SplitBlockFilter(20, "name")))
	for i := range int64(9000) {
		check(t, writer.Write(row{fmt.Sprintf("%05d", 2*i), i}))
	}
	check(t, writer.Close())
	_, _, _, schema := inspect(t, out.Bytes())
	named := func(name string) source.Filter { return source.Filter{Op: source.In, Values: []types.Value{name}} }
	kept := keptRows(t, out.Bytes(), schema, source.Filter{Op: source.Or, Children: []source.Filter{named("16000"), named("00010")}})
	if len(kept) > 2000 || !slices.Contains(kept, 8000) || !slices.Contains(kept, 5) {
		t.Errorf("kept %d rows", len(kept))
	}
	if kept := keptRows(t, out.Bytes(), schema, named("00011")); len(kept) > 0 {
		t.Errorf("the bloom filter kept %d rows", len(kept))
	}
}
