package xml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/xml"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/source/file/filetest"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

func TestRecordedFiles(t *testing.T) { filetest.Replay(t, "xml", "testdata/spark.jsonl") }

func read(t *testing.T, text, schema, splitBytes string) []string {
	t.Helper()
	rows, err := filetest.Read(t, "xml", filetest.Save(t, text), schema, map[string]string{"rowTag": "r", "splitBytes": splitBytes}, 1000)
	if err != nil {
		t.Fatal(err)
	}
	return filetest.Show(rows)
}

func TestSplitsStartOnlyAtRows(t *testing.T) {
	text, want := []byte("\ufeff<all>"), []string(nil)
	for i := range 12_000 {
		text = fmt.Appendf(text, "<g><!-- <r><a>0</a></r> --><r k='>'>\r\n<a>%d</a><c><![CDATA[</r><r>é]]></c><r><a>1</a></r></r><?p <r/> ?><r/></g>", i)
		want = append(want, fmt.Sprintf("{>, %d, </r><r>é, {1}}", i), "{null, null, null, null}")
	}
	for _, splitBytes := range []string{"5000", "700001", "99999999"} {
		if got := read(t, string(text)+"</all>", "", splitBytes); !slices.Equal(got, want) {
			t.Errorf("in splits of %s: %d rows from %q", splitBytes, len(got), got[0])
		}
	}
}

func TestEachRowOfALargeFileStandsAlone(t *testing.T) {
	const good, wrong, broken = "<r><a>1</a></r>", "<r><a>x</a></r>", "<r><a>1</b></r>"
	want := slices.Repeat([]string{"{1, null}", "{null, " + wrong + "}", "{null, " + broken + "}"}, 30_000)
	for _, splitBytes := range []string{"5000", "99999999"} {
		got := read(t, "<all>"+strings.Repeat(good+wrong+broken, 30_000)+"<r><a>", "a int, _corrupt_record string", splitBytes)
		if !slices.Equal(got, append(want, "{null, <r><a>}")) {
			t.Errorf("in splits of %s: %d rows from %q", splitBytes, len(got), got[:3])
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	doctype := fmt.Sprintf("<!DOCTYPE all [<!ENTITY e SYSTEM 'file://%s'>]>", filetest.Save(t, "1"))
	for row, cause := range map[string]string{
		"<r>" + strings.Repeat("<b>", 1<<18): "nested more than 1000 deep",
		"<r><a>x</a></r>":                    `"x" is no INT`,
		"<r><a>&e;</a></r>":                  "an entity",
	} {
		options := map[string]string{"rowTag": "r", "mode": "failfast"}
		_, err := filetest.Read(t, "xml", filetest.Save(t, doctype+"<all><r/>\n"+row+"</all>"), "a int", options, 10)
		if err == nil || !strings.Contains(err.Error(), "Line 2") || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q, got %.200v", cause, err)
		}
	}
}

func TestEncodingsAndExtremesSurviveAWrite(t *testing.T) {
	rows := vector.Of(types.Struct(types.Field{Name: "a", Type: types.String}, types.Field{Name: "b", Type: types.Long}), []types.Value{"é", int64(-1 << 63)})
	for _, encoding := range []string{"UTF-8", "UTF-16", "ISO-8859-1"} {
		path := filetest.Write(t, "xml", rows, map[string]string{"rowTag": "r", "encoding": encoding, "compression": "gzip"})
		again, err := filetest.Read(t, "xml", path, "", map[string]string{"rowTag": "r"}, 10)
		if err != nil || !slices.Equal(filetest.Show(again), filetest.Show(rows)) {
			t.Errorf("%s: %v", encoding, err)
		}
	}
}

// FuzzDocument checks that no document disturbs its neighbours.
func FuzzDocument(f *testing.F) {
	const good, shown = "<r k='1'><b><c>1</c></b><m><x>2</x></m><s>longer than a view holds</s></r>", "{1, [{1}], {x -> 2.0}, longer than a view holds, null}"
	for _, seed := range []string{good, "<!DOCTYPE a [<!-- ' -->]><a>x<s><![CDATA[<]]>&#x41;<t k=\"&lt;\"/></s><b/><b><c>x</c></b></a>"} {
		f.Add(seed)
	}
	t, _ := parser.DataType("struct<_k:int,b:array<struct<c:int>>,m:map<string,float>,s:string,_corrupt_record:string>")
	f.Fuzz(func(test *testing.T, text string) {
		p, _ := xml.NewParser(t, codec.Options{}, conf.Default())
		rows, err := p.Parse(vector.Of(types.String, good, text, good), 3)
		if got := filetest.Show(rows); err != nil || got[0] != shown || got[2] != shown {
			test.Fatal(got, err)
		}
		if _, err := xml.TypeOf(text, codec.Options{}, conf.Default()); err != nil {
			test.Fatal(err)
		}
	})
}

// FuzzFile checks that reading any file comes to an end.
func FuzzFile(f *testing.F) {
	f.Add("<?p?><!DOCTYPE a><a k='1'>x<r><b>1</b></r><!-- c --><r/></a> ")
	f.Fuzz(func(t *testing.T, text string) {
		if rows, err := filetest.Read(t, "xml", filetest.Save(t, text), "", map[string]string{"rowTag": "r"}, 2); err == nil && rows.Len > len(text) {
			t.Fatalf("%d rows", rows.Len)
		}
	})
}
