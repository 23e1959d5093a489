package ingest

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/parser"
)

const byDay = `, "segmentsConfig": {"timeColumnName": "day"}`

func TestCSV(t *testing.T) {
	for _, test := range []struct{ configs, text string }{
		{"", "a,b,c\n1,\"x, \"\"y\"\"\nz\",1;2\n,\"\",\n"},
		{"", "\uFEFFc , extra,a,b\r\n 1;;2 ,0, 1 , \"x, \"\"y\"\"\nz\"\r\n\r\n;,0\r\n"},
		{`header: "a|b|c", delimiter: "|", multiValueDelimiter: ".", nullStringValue: "-", commentMarker: "#"`, "#note\n1|\"x, \"\"y\"\"\nz\"|1.2\n-|\"\"|\n"},
		{`header: "a\tb\tc", delimiter: "\t", skipHeader: true, quoteCharacter: "'"`, "A\tB\tC\n1\t'x, \"y\"\nz'\t1;2\n\t\t\n"},
	} {
		w := newWorkshop(t, "a:INT b:STRING c:LONG[]", "")
		w.write("in/rows", test.text)
		w.succeed("recordReaderSpec: {dataFormat: csv, configs: {" + test.configs + "}}")
		w.expect("1|x, \"y\"\nz|[1 2]", "<nil>|<nil>|<nil>")
	}
	for text, words := range map[string]string{"a,b\nx,1\n": "not a value of that type", "a,b,b\n1,x,y\n": "b more than once", "a;b\n1;2\n": "none of the table's columns", "a,b\n1,\"x\n2,y\n": "rows"} {
		w := newWorkshop(t, "a:INT b:STRING", "")
		w.write("in/good", "a,b\n1,x\n")
		w.write("in/rows", text)
		w.refuse(words)
	}
}

func TestJSON(t *testing.T) {
	w := newWorkshop(t, "a:INT b:JSON c:STRING[] d:BOOLEAN", "")
	w.write("in/rows", `{"a": 1.9, "b": {"k": [1, null]}, "c": ["x", null, 2], "d": true}`+"\n"+`{"a": "2", "b": "text", "c": "y", "A": 5}`+"\n"+`{"c": []}`)
	w.succeed("recordReaderSpec: {className: org.apache.pinot.plugin.inputformat.json.JSONRecordReader}")
	w.expect(`1|{"k":[1,null]}|[x 2]|true`, `2|"text"|[y]|<nil>`, "<nil>|<nil>|<nil>|<nil>")
}

func TestJSONRecordsNeedNotBeLines(t *testing.T) {
	const json = "recordReaderSpec: {dataFormat: json}"
	for _, text := range []string{`{"a":1}{"a":2} {"a":3}`, "\uFEFF{\r\n \"a\": 1\r\n}\n{\"a\":\n2}{\"a\":3}\n", "[\n{\"a\":1},\n{\"a\":2}]\n[{\"a\":3}] []"} {
		w := newWorkshop(t, "a:INT", "")
		w.write("in/rows", text)
		w.succeed(json)
		w.expect("1", "2", "3")
	}
	w := newWorkshop(t, "a:INT b:STRING", "")
	many := strings.Repeat("{\"a\": 12,\n\"b\": \"\\\"é, and some more text\"}", 50_000) // several chunks
	for _, fault := range []string{`{"a":`, `[{"a":1}`, `{"a" 1}` + many, "2"} {
		w.write("in/rows", many+fault)
		w.refuse("Line 50001", json)
	}
	w.write("in/rows", many)
	w.succeed(json)
	w.expect(slices.Repeat([]string{`12|"é, and some more text`}, 50_000)...)
}

func TestTypedFormatsTakeTheColumnsUnits(t *testing.T) {
	for _, format := range []string{"avro", "parquet", "orc"} {
		w := newWorkshop(t, "a:LONG b:TIMESTAMP c:JSON d:DOUBLE[] e:LONG day:INT", byDay+
			`, "ingestionConfig": {"transformConfigs": [{"columnName": "e", "transformFunction": "toEpochSeconds(a)"}]}`)
		rows := must(parser.Statement(`SELECT t AS a, t AS b, named_struct('k', 1) AS c, array(1.5, NULL) AS d, t AS day
			FROM VALUES (TIMESTAMP '2020-01-01 00:00:01.0025') AS v(t)`)).(*ast.Query).Relation
		w.sql(&ast.Write{Input: rows, Format: format, Path: w.home + "/in"})
		w.succeed("recordReaderSpec: {dataFormat: " + format + "}")
		w.expect(`1577836801002|1577836801002|{"k":1}|[1.5]|18262|1577836801`)
	}
}

func TestTransformsSeeParquetsOwnCounts(t *testing.T) {
	w := newWorkshop(t, "a:LONG b:TIMESTAMP c:LONG", `, "fieldConfigList": [{"name": "b", "timestampConfig": {"granularities": ["DAY"]}}]`+
		ingestion(`"transformConfigs": [{"columnName": "c", "transformFunction": "a / 1000"}]`))
	rows := must(parser.Statement(`SELECT t AS a, t AS b FROM VALUES (TIMESTAMP_NTZ '2020-01-01 00:00:01.0025') AS v(t)`)).(*ast.Query).Relation
	w.sql(&ast.Write{Input: rows, Format: "parquet", Path: w.home + "/in"})
	w.succeed("recordReaderSpec: {dataFormat: parquet}")
	w.expect("1577836801002500|1577836801002|1577836801002")
	if got := metadataOf(w.home + "/out/t_OFFLINE_0.tar.gz").Properties["column.$b$DAY.minValue"]; got != "1577836800000" {
		t.Errorf("the timestamp index has %s", got)
	}
}

func TestNames(t *testing.T) {
	for spec, want := range map[string]string{
		"{}": "t_OFFLINE_18262_18263_0 t_OFFLINE_18270_18270_1",
		"{type: simple, configs: {exclude.time.in.segment.name: true, segment.name.postfix: p}}":                             "t_OFFLINE_p_0 t_OFFLINE_p_1",
		"{type: normalizedDate, configs: {segment.name.prefix: n, exclude.sequence.id: true}}":                               "n_2020-01-01_2020-01-02 n_2020-01-09_2020-01-09",
		`{type: inputFile, configs: {file.path.pattern: '.+/(.+)\.csv', segment.name.template: 'f_\${filePathPattern:\1}'}}`: "f_a f_b",
		"{type: uploadedRealtime, configs: {segment.name.prefix: u, segment.partitionId: 3, segment.uploadTimeMs: 9}}":       "u__t_OFFLINE__3__9__0 u__t_OFFLINE__3__9__1",
	} {
		w := newWorkshop(t, "day:INT", byDay)
		w.write("in/a.csv", "day,x\n18263,\n,\n18262,\n")
		w.write("in/b.csv", "day\n18270\n")
		w.succeed("segmentNameGeneratorSpec: " + spec)
		w.expectFiles(strings.ReplaceAll(want, " ", ".tar.gz ") + ".tar.gz")
	}
}

func TestOneFileNeverReplacesAnother(t *testing.T) {
	w := newWorkshop(t, "a:INT", "")
	w.write("in/x/rows.csv", "a\n1\n")
	w.write("in/y/rows.csv", "a\n2\n")
	w.write("in/y/skip.csv", "a\n3\n")
	w.write("in/y/rows.txt", "a\n4\n")
	patterns := []string{"includeFileNamePattern: 'glob:**/[!z]/*.{csv,tsv}'", "excludeFileNamePattern: 'regex:.*skip.*'"}
	w.refuse("use.global.directory.sequence.id", patterns...)
	w.succeed(append(patterns, "segmentNameGeneratorSpec: {configs: {use.global.directory.sequence.id: true}}", "createMetadataTarGz: true")...)
	w.expectFiles("x/t_OFFLINE_0.metadata.tar.gz x/t_OFFLINE_0.tar.gz y/t_OFFLINE_1.metadata.tar.gz y/t_OFFLINE_1.tar.gz")
	w.expect("1", "2")
}

func TestRunningAgain(t *testing.T) {
	w := newWorkshop(t, "a:INT", "")
	w.write("in/rows", "a\n1\n")
	w.dryRun = true
	w.succeed()
	w.expectFiles("")
	w.dryRun = false
	w.succeed()
	w.write("in/rows", "a\n2\n")
	w.write("out/.firesteel-staging-of-a-dead-run/new/t_OFFLINE_1.tar.gz", "half")
	w.succeed()
	w.expect("1")
	w.succeed("overwriteOutput: true")
	w.expect("2")
	w.expectFiles("t_OFFLINE_0.tar.gz")
	w.write("in/rows", "")
	w.refuse("failOnEmptySegment", "failOnEmptySegment: true")
	w.succeed("overwriteOutput: true")
	w.expect()
}

func TestRefusalsComeBeforeAnyWork(t *testing.T) {
	transform := func(text string) string {
		return fmt.Sprintf(`, "ingestionConfig": {"transformConfigs": [{"columnName": "a", "transformFunction": %q}]}`, text)
	}
	for _, test := range [][3]string{
		{"Groovy", transform("Groovy({b + 1}, b)")},
		{"the function stpoint", transform("ST_Point(b, b)")},
		{"depends on itself", transform("a + 1")},
		{"complexTypeConfig", `, "ingestionConfig": {"complexTypeConfig": {}}`},
		{"paths that start with gs:", "", "inputDirURI: gs://bucket/in"},
		{"paths that start with hdfs:", "", "outputDirURI: hdfs://node/out"},
		{"the format thrift", "", "recordReaderSpec: {dataFormat: thrift}"},
		{"--values day=VALUE", "", "inputDirURI: in/${day}"},
		{"--values day=VALUE", "", "# old line ends\rpushJobSpec: {segmentUriPrefix: '${day}'}"},
		{"overwriteOutputs", "", "overwriteOutputs: true"},
		{"jobType", "", "jobType: Create"},
		{"no name generator", "", "segmentNameGeneratorSpec: {type: plain}"},
	} {
		newWorkshop(t, "a:INT", test[1]).refuse(test[0], test[2]) // there is not even an input
	}
}

func TestTemplates(t *testing.T) {
	got := must(render("# ${unset}\n${today} $yesterday ${ a } \\$a \\d $", func(name string) (string, bool) { return "$b", name == "a" }, time.Date(2026, 3, 1, 5, 0, 0, 0, time.UTC)))
	if want := "# ${unset}\n2026-03-01 2026-02-28 $b $a \\d $"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFilesTakeTurnsWhenMemoryIsShort(t *testing.T) {
	w := newWorkshop(t, "a:LONG", "")
	var rows strings.Builder
	for i := range 50_000 {
		fmt.Fprintln(&rows, i*1_000_003)
	}
	w.write("in/1", "a\n"+rows.String())
	w.write("in/2", "a\n"+rows.String())
	w.options.Threads, w.options.MemoryLimit = 2, 1<<20
	w.refuse("--memory-limit")
	w.options.MemoryLimit = 7 << 20
	w.succeed()
	w.expectFiles("t_OFFLINE_0.tar.gz t_OFFLINE_1.tar.gz")
}

func TestAFileOverTheMemoryLimitGivesTheSameSegment(t *testing.T) {
	w := newWorkshop(t, "a:LONG b:STRING c:LONG[] d:DOUBLE e:LONG f:STRING day:INT", byDay)
	var rows strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&rows, "%d,b%d,%d;1,%d.5,,f%d,%d\n", i*7919%30_011, i, -i, i, i/2, 18262+i%2)
	}
	w.write("in/rows", "a,b,c,d,e,f,day\n"+rows.String())
	const tar = "/out/t_OFFLINE_18262_18263_0.tar.gz"
	w.succeed()
	want := metadataOf(w.home + tar).Tag // a hash of all its content
	must(0, os.Remove(w.home+tar))
	w.options.MemoryLimit = 5 << 20
	w.succeed()
	if got := metadataOf(w.home + tar).Tag; got != want {
		t.Errorf("the segment's tag is %d, want %d", got, want)
	}
}

// TestAirlineStats compares with a segment of Pinot's, in the folder of its test resources that PINOT_FIXTURES names.
func TestAirlineStats(t *testing.T) {
	if os.Getenv("PINOT_FIXTURES") == "" {
		t.Skip("PINOT_FIXTURES is not set")
	}
	from, w := os.Getenv("PINOT_FIXTURES")+"/airlineStats/", newWorkshop(t, "", "")
	// The column was an INT when that segment was built.
	w.write("schema.json", regexp.MustCompile(`"LONG"(,\s*"name": "DivTotalGTimes")`).ReplaceAllString(string(must(os.ReadFile(from+"airlineStats_schema.json"))), `"INT"$1`))
	w.write("config.json", string(must(os.ReadFile(from+"airlineStats_offline_table_config.json"))))
	w.succeed("inputDirURI: "+from+"rawdata", "recordReaderSpec: {dataFormat: avro}")
	m := metadataOf(w.home + "/out/2014/01/15/airlineStats_OFFLINE_16085_16085_0.tar.gz")
	for line := range strings.Lines(string(must(os.ReadFile(from + "expected-2014-01-15/metadata.properties")))) {
		key, want, _ := strings.Cut(strings.TrimSpace(line), " = ")
		compared := regexp.MustCompile(`^(column\.|segment\.(name|table|time|total|start|end))`).MatchString(key)
		if compared && m.Properties[key] != want && !strings.HasSuffix(key, "minMaxValueInvalid") && key != "column.DaysSinceEpoch.defaultNullValue" {
			t.Errorf("%s is %q, want %q", key, m.Properties[key], want)
		}
	}
	places := string(must(os.ReadFile(from + "expected-2014-01-15/index_map")))
	for _, c := range m.Columns {
		forward := c.Indexes[slices.IndexFunc(c.Indexes, func(p segment.IndexPlace) bool { return p.Kind == "forward_index" })]
		if line := fmt.Sprintf("\n%s.forward_index.size = %d\n", c.Name, forward.Size+8); !strings.Contains(places, line) {
			t.Errorf("Pinot's segment has not %q", line)
		}
	}
}
