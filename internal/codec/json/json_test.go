package json_test

import (
	stdjson "encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/json"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/source/file/filetest"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestRecordedFiles(t *testing.T) { filetest.Replay(t, "json", "testdata/spark.jsonl") }

func read(t *testing.T, text, schema string, options ...string) *vector.Vector {
	t.Helper()
	named := map[string]string{}
	for pair := range slices.Chunk(options, 2) {
		named[pair[0]] = pair[1]
	}
	rows, err := filetest.Read(t, "json", filetest.Save(t, text), schema, named, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// records returns objects whose members vary in order, presence and spacing, and
// the row that each stands for.
func records(n int) (texts, rows []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		id, word := random.Int64()>>random.IntN(64), strings.Repeat("é\"x"[:2+random.IntN(3)], random.IntN(9))
		members := [][3]string{
			{"a_name_that_is_long_1", fmt.Sprint(id), fmt.Sprint(id)},
			{"a_name_that_is_long_2", strconv.Quote(word), word},
			{"b", fmt.Sprintf(`[{"c":%d},{},null]`, -id), fmt.Sprintf("[{%d}, {null}, null]", -id)},
			{"bb", "true", "true"},
		}
		var text, row []string
		for _, m := range members {
			if row = append(row, "null"); random.IntN(8) > 0 && m[1] != `""` {
				text, row[len(row)-1] = append(text, `"`+m[0]+`":`+" "[:random.IntN(20)/19]+m[1]), m[2]
			}
		}
		if random.IntN(10) == 0 {
			slices.Reverse(text)
		}
		texts, rows = append(texts, "{"+strings.Join(text, ",")+"}"), append(rows, "{"+strings.Join(row, ", ")+"}")
	}
	return texts, rows
}

func TestFilesOfManyChunks(t *testing.T) {
	texts, want := records(15_000)
	array := "[\n" + strings.Join(texts, " ,\n") + "]"
	for name, rows := range map[string]*vector.Vector{
		"lines":    read(t, strings.Join(texts, "\n"), "", "splitBytes", "700000"),
		"one line": read(t, strings.ReplaceAll(array, "\n", ""), ""),
		"array":    read(t, array, "", "multiLine", "true"),
	} {
		if !slices.Equal(filetest.Show(rows), want) {
			t.Errorf("%s: the rows of %s differ", name, rows.Type)
		}
	}
	if got := read(t, array[:len(array)-1], "bb boolean", "multiLine", "true"); !slices.Equal(filetest.Show(got), []string{"{null}"}) {
		t.Errorf("an array without its end gave %d rows", got.Len)
	}
}

func TestDoublesAreRoundedOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	var want []float64
	for range 50_000 {
		digits := fmt.Sprint(random.Uint64() >> random.IntN(64))
		point := 1 + random.IntN(len(digits))
		number := strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
		x, _ := strconv.ParseFloat(number, 64)
		want = append(want, x)
		fmt.Fprintf(&text, "{\"x\":%s}\n", number)
	}
	if !slices.Equal(vector.Values[float64](read(t, text.String(), "x double").Children[0]), want) {
		t.Error("a double differs from the standard library's")
	}
}

func TestEncodings(t *testing.T) {
	rows := read(t, `{"a":"é"}`+"\n"+`{"a":"ü"}`, "")
	for _, encoding := range []string{"UTF-16LE", "UTF-32BE", "ISO-8859-1"} {
		options := map[string]string{"encoding": encoding, "lineSep": "\n", "compression": "gzip"}
		again, err := filetest.Read(t, "json", filetest.Write(t, "json", rows, options), "", options, 10)
		if err != nil || !slices.Equal(filetest.Show(again), []string{"{é}", "{ü}"}) {
			t.Errorf("%s: %v", encoding, err)
		}
	}
	if got := filetest.Show(read(t, "\xff\xfe{\x00'\x00a\x00'\x00:\x001\x00}\x00", "", "multiLine", "true")); got[0] != "{1}" {
		t.Errorf("UTF-16 with a mark gave %s", got)
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for record, cause := range map[string]string{
		`{"b":` + strings.Repeat("[", 1<<20): "maxNestingDepth",
		`{"a":"x"}`:                          "is no INT",
		`{"a":1,}`:                           "not valid JSON",
	} {
		_, err := filetest.Read(t, "json", filetest.Save(t, "{}\n"+record), "a int", map[string]string{"mode": "failfast"}, 10)
		if err == nil || !strings.Contains(err.Error(), "Line 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %.200v", cause, err)
		}
	}
}

// FuzzRecord holds the scanner to the standard library's idea of JSON, and checks
// that no record disturbs its neighbours.
func FuzzRecord(f *testing.F) {
	texts, _ := records(10)
	for _, seed := range append(texts, `{"m":{"k":[1.5e3]},"m":{"l":"x"}}`, `{"s":"\ud83d\ude00\u00e9","d":-0.125}`, `{"b":[{"c":1},7]`, `/* */{a:'b'}`) {
		f.Add(seed)
	}
	t, _ := parser.DataType("struct<b:array<struct<c:int>>,m:map<string,array<float>>,s:string,d:decimal(9,2),t:timestamp,_corrupt_record:string>")
	strict := codec.Options{"allowsinglequotes": "false", "allownonnumericnumbers": "false"}
	lenient := codec.Options{"allowcomments": "true", "allowunquotedfieldnames": "true", "allowunquotedcontrolchars": "true", "allowbackslashescapinganycharacter": "true"}
	path, _ := json.ParsePath("$.b[*].c")
	const good, shown = `{"b":[{"c":1}],"m":{"k":[2]},"s":"longer than a view holds"}`, "{[{1}], {k -> [2.0]}, longer than a view holds, null, null, null}"
	f.Fuzz(func(test *testing.T, text string) {
		for _, options := range []codec.Options{strict, lenient} {
			p, _ := json.NewParser(t, options, conf.Default())
			rows, err := p.Parse(vector.Of(types.String, good, text, good), 3)
			if got := filetest.Show(rows); err != nil || got[0] != shown || got[2] != shown {
				test.Fatal(got, err)
			}
			_, _ = json.TypeOf(text, options, conf.Default())
		}
		json.NewExtractor().Get(text, path)
		if !utf8.ValidString(text) || len(text) > 1000 || !strings.HasPrefix(text, "{") {
			return
		}
		var first stdjson.RawMessage
		valid := stdjson.NewDecoder(strings.NewReader(text)).Decode(&first) == nil
		if _, err := json.TypeOf(text, strict, conf.Default()); valid != (err == nil) {
			test.Fatalf("valid is %v, but got %v", valid, err)
		}
	})
}
