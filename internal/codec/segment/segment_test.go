package segment

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
	"github.com/firesteel-sql/firesteel/internal/vector/vectortest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// build writes the batches as a segment, and returns its path.
func build(t testing.TB, spec *Spec, batches ...*vector.Batch) (string, error) {
	t.Helper()
	var inputs []*types.Type
	for _, v := range batches[0].Columns {
		inputs = append(inputs, v.Type)
	}
	spec.Table, spec.Settings = "t", conf.Default()
	builder, err := NewBuilder(spec, inputs)
	for i := 0; i < len(batches) && err == nil; i++ {
		err = builder.Add(t.Context(), batches[i], 2)
	}
	if err != nil {
		return "", err
	}
	built, err := builder.Finish(t.Context(), 2)
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	at := filepath.Join(t.TempDir(), "s.tar.gz")
	return at, errors.Join(built.Write(&out, "s", 2), os.WriteFile(at, out.Bytes(), 0o600))
}

// readBack returns a segment's metadata and columns; all of them if schema is nil.
func readBack(at string, schema types.Schema) (*Metadata, map[string][]types.Value, error) {
	opened := must(store.Local{}.Open(context.Background(), at))
	defer opened.Close()
	described, err := format{}.Inspect(opened)
	if err == nil && schema == nil {
		schema, err = described.Schema()
	}
	if err != nil {
		return nil, nil, err
	}
	decoder, columns := format{}.NewDecoder(schema, 100), map[string][]types.Value{}
	if err := decoder.Open(opened, described, 0); err != nil {
		return nil, nil, err
	}
	for must(decoder.Next()) > 0 {
		for i, field := range schema {
			v, err := decoder.Column(i, nil)
			if err != nil {
				return nil, nil, err
			}
			columns[field.Name] = append(columns[field.Name], vectortest.Rows(v)...)
		}
	}
	return described.(layout).Metadata, columns, nil
}

// holdable returns a random value that Pinot holds as it is.
func holdable(random *rand.Rand, t *types.Type) types.Value {
	if t.Kind == types.KindArray {
		list := make([]types.Value, 1+random.IntN(4))
		for i := range list {
			list[i] = holdable(random, t.Elem)
		}
		return list
	}
	for {
		x := vectortest.Values(random, t, 1)[0]
		text := fmt.Sprint(x)
		if x != nil && (t.Kind == types.KindBinary || text != "NaN" && text != "-0" && utf8.ValidString(text) && !strings.Contains(text, "\x00")) {
			return x
		}
	}
}

func TestRandomColumnsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []*types.Type{types.Boolean, types.Int, types.Long, types.Float, types.Double, types.String, types.Date}
	for _, one := range all {
		all = append(all, types.Array(one, true))
	}
	all = append(all, types.Binary, types.Decimal(38, 10), types.Decimal(38, 0))
	for round := range 12 {
		spec, want, batches := new(Spec), map[string][]types.Value{}, make([]*vector.Batch, 1+random.IntN(3))
		var schema types.Schema
		for i, one := range all {
			schema = append(schema, types.Field{Name: fmt.Sprint("é=:.", i), Type: one})
			c := must(ColumnFor(schema[i]))
			c.Raw, c.Inverted = round%3 == 0, round%3 == 1
			spec.Columns = append(spec.Columns, c)
		}
		for i := range batches {
			batches[i] = &vector.Batch{Len: 1 + random.IntN([]int{2, 900}[round%2])}
			for _, field := range schema {
				values := make([]types.Value, batches[i].Len)
				for row := range values {
					if random.IntN(8) >= round%4 {
						values[row] = holdable(random, field.Type)
					}
				}
				want[field.Name] = append(want[field.Name], values...)
				batches[i].Columns = append(batches[i].Columns, vectortest.Shaped(random, field.Type, values))
			}
		}
		_, got, err := readBack(must(build(t, spec, batches...)), schema)
		for _, field := range schema {
			if err != nil || !types.SameValue(got[field.Name], want[field.Name]) {
				t.Fatalf("round %d, %s: %v\n got %.300v\nwant %.300v", round, field.Type, err, fmt.Sprint(got[field.Name]), fmt.Sprint(want[field.Name]))
			}
		}
	}
}

func oneColumn(t *types.Type, values ...types.Value) *vector.Batch {
	return &vector.Batch{Columns: []*vector.Vector{vector.Of(t, values...)}, Len: len(values)}
}

func TestValuesThatWouldChange(t *testing.T) {
	type list = []types.Value
	const fails = "(fails)"
	for _, test := range []struct {
		field       pinot.Field
		from        *types.Type
		value, want types.Value // want is what the clean-up gives
	}{
		{pinot.Field{Type: pinot.Double}, types.Double, math.NaN(), nil},
		{pinot.Field{Type: pinot.Float}, types.Double, 0.1, float32(0.1)},
		{pinot.Field{Type: pinot.Double}, types.Long, int64(1<<53 + 1), float64(1 << 53)},
		{pinot.Field{Type: pinot.Long}, types.Decimal(5, 2), types.Widen(-150), int64(-1)},
		{pinot.Field{Type: pinot.Double}, types.Decimal(20, 19), types.Widen(1e18 + 1), 0.1},
		{pinot.Field{Type: pinot.Int}, types.Long, int64(1 << 31), fails},
		{pinot.Field{Type: pinot.Int}, types.String, "1.5", fails},
		{pinot.Field{Type: pinot.Boolean}, types.String, "yes", false},
		{pinot.Field{Type: pinot.Timestamp}, types.Timestamp, int64(-1500), int64(-2)},
		{pinot.Field{Type: pinot.String}, types.String, "a\x00b", "a"},
		{pinot.Field{Type: pinot.String}, types.String, "a\xffb", "a\uFFFDb"},
		{pinot.Field{Type: pinot.String}, types.String, strings.Repeat("é", 513), strings.Repeat("é", 512)},
		{pinot.Field{Type: pinot.String, MaxLength: 2}, types.String, "a😀", "a?"},
		{pinot.Field{Type: pinot.String, MaxLength: 4, OverLength: "SUBSTITUTE_DEFAULT_VALUE"}, types.String, "abcde", "null"},
		{pinot.Field{Type: pinot.String, MaxLength: 2, OverLength: "ERROR"}, types.String, "abc", fails},
		{pinot.Field{Type: pinot.JSON}, types.String, "<a>", `"<a>"`},
		{pinot.Field{Type: pinot.Int, NotNull: true}, types.Int, nil, nil},
		{pinot.Field{Type: pinot.Int, MultiValue: true}, types.Array(types.Int, true), list{}, nil},
		{pinot.Field{Type: pinot.Int, MultiValue: true}, types.Array(types.Int, true), list{nil, int32(1)}, list{int32(1)}},
		{pinot.Field{Type: pinot.Double, MultiValue: true}, types.Array(types.Double, true), list{math.NaN()}, nil},
	} {
		test.field.Name, test.field.Role = "c", pinot.Dimension
		spec := &Spec{Columns: []Column{{Field: test.field, NullVector: true}}}
		_, err := build(t, spec, oneColumn(test.from, test.value))
		if !sqlerr.Is(err, errValue) || !strings.Contains(err.Error(), "`c` of the type \""+test.from.SQL()) {
			t.Errorf("%v as %s: got %v, want a refusal", test.value, test.field.Type, err)
		}
		spec.Clean = true
		got := types.Value(fails)
		if at, err := build(t, spec, oneColumn(test.from, test.value)); err == nil {
			_, columns, _ := readBack(at, nil)
			got = columns["c"][0]
		}
		if !types.SameValue(got, test.want) {
			t.Errorf("%v as %s: cleaned to %v, want %v", test.value, test.field.Type, got, test.want)
		}
	}
}

func TestANullNeedsANullVector(t *testing.T) {
	spec := &Spec{Columns: []Column{{Field: pinot.Field{Name: "c", Type: pinot.Int, Role: pinot.Metric}}}}
	if _, err := build(t, spec, oneColumn(types.Int, nil)); err == nil || !strings.Contains(err.Error(), "nullHandlingEnabled") {
		t.Errorf("got %v", err)
	}
}

func TestDictionariesAreInPinotsOrder(t *testing.T) {
	for dataType, want := range map[pinot.DataType][]string{
		pinot.String:     {"", "a", "ab", "é", "😀", "\uE000", "\uFFFF"},
		pinot.BigDecimal: {"-129", "-128", "0", "0.1", "0.10000000000000000000001", "127", "128", "1000", "9223372036854775808"},
	} {
		c := must(newCollector(&Spec{Settings: conf.Default()}, Column{Field: pinot.Field{Name: "c", Type: dataType}}, types.String))
		values := newValueList(dataType, 2*len(want))
		for _, text := range slices.Backward(slices.Concat(want, want)) {
			var x value
			c.convert(vector.Of(types.String, text), 0, &x)
			values.add(&x)
		}
		distinct, _ := values.sort()
		var got []string
		for _, i := range distinct {
			got = append(got, values.text(int(i)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestHugeRawValues(t *testing.T) {
	want := []types.Value{"a", strings.Repeat("b", 3*variableChunkBytes), nil, strings.Repeat("c", variableChunkBytes-8), "d"}
	c := Column{Field: pinot.Field{Name: "c", Type: pinot.String, Role: pinot.Dimension, OverLength: "NO_ACTION"}, Raw: true, NullVector: true}
	if _, got, err := readBack(must(build(t, &Spec{Columns: []Column{c}}, oneColumn(types.String, want...))), nil); err != nil || !slices.Equal(got["c"], want) {
		t.Errorf("the values differ: %v", err)
	}
}

func TestADecimalIsNotRoundedOnReading(t *testing.T) {
	from := types.Decimal(25, 20)
	at := must(build(t, &Spec{Columns: []Column{must(ColumnFor(types.Field{Name: "c", Type: from}))}}, oneColumn(from, types.Widen(1))))
	if _, _, err := readBack(at, nil); !sqlerr.Is(err, errRounded) {
		t.Errorf("got %v", err)
	}
	if _, got, err := readBack(at, types.Schema{{Name: "c", Type: types.String}}); err != nil || got["c"][0] != "0.00000000000000000001" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDamageIsAnError(t *testing.T) {
	c := must(ColumnFor(types.Field{Name: "c", Type: types.Array(types.String, true)}))
	random := rand.New(rand.NewPCG(3, 4))
	for _, c.Raw = range []bool{false, true} {
		at := must(build(t, &Spec{Columns: []Column{c}}, oneColumn(types.Array(types.String, true), []types.Value{"a", "bcd"}, nil)))
		whole := must(os.ReadFile(at))
		plain := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(whole)))))
		data := bytes.Index(plain, []byte(indexMarker))
		for round := range 200 {
			damaged := bytes.NewBuffer(whole[:len(whole)*round/50%len(whole)])
			if round >= 50 { // under a good checksum, only a panic or a hang is wrong
				changed := bytes.Clone(plain)
				changed[data+random.IntN(100)] = byte(random.Uint32())
				damaged = new(bytes.Buffer)
				zipped := must(gzip.NewWriterLevel(damaged, gzip.NoCompression))
				must(must(zipped.Write(changed)), zipped.Close())
			}
			must(0, os.WriteFile(at, damaged.Bytes(), 0o600))
			if _, _, err := readBack(at, nil); err == nil && round < 50 || err != nil && sqlerr.Of(err).Name == "INTERNAL_ERROR" {
				t.Fatalf("round %d: %v", round, err)
			}
		}
	}
}
