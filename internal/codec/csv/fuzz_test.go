package csv_test

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/simd"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var optionChoices = [][2]string{
	{"multiLine", "true"}, {"escape", `"`}, {"comment", "#"}, {"header", "true"}, {"lineSep", "\n"}, {"quote", ""},
	{"ignoreLeadingWhiteSpace", "true"}, {"ignoreTrailingWhiteSpace", "true"}, {"mode", "DROPMALFORMED"},
	{"nullValue", "1"}, {"sep", "\t"}, {"unescapedQuoteHandling", "BACK_TO_DELIMITER"},
}

// checkScanner reads text in small blocks with the scanner, and in one with the
// splitter alone, which a limit on the length of values brings about.
func checkScanner(t *testing.T, text string, choices uint16) {
	c := recorded{Schema: "a STRING, b DOUBLE, c STRING, _corrupt_record STRING", Options: map[string]string{"splitBytes": "150"}}
	for i, option := range optionChoices {
		if choices>>i&1 != 0 {
			c.Options[option[0]] = option[1]
		}
	}
	path := save(t, "in.csv", text)
	_, scanned, scanErr := read(t, "csv", path, c)
	c.Options["splitBytes"], c.Options["maxCharsPerColumn"] = "100000000", "100000000"
	_, split, splitErr := read(t, "csv", path, c)
	if scanErr != nil || splitErr != nil || !reflect.DeepEqual(scanned, split) {
		t.Fatalf("%.2000q with %q:\nscanned %.200q %v\n  split %.200q %v", text, c.Options, scanned, scanErr, split, splitErr)
	}
	for _, format := range []string{"csv", ast.FormatByName} {
		_, _, err := read(t, format, path, recorded{Options: map[string]string{"inferSchema": "true"}})
		if err != nil && sqlerr.Of(err).Name == "INTERNAL_ERROR" {
			t.Fatalf("%q: %v", text, err)
		}
	}
}

func randomText(random *rand.Rand, fields int) string {
	values := []string{"", "1", "-2.5", "abc", "a longer value than a view", `"x,y"`, `""`, " 3 ", "é"}
	odd := []string{`"`, `"a""b"`, "\"a\nb\"", "\"a\r\nb\"", `"a\"b"`, `"a" `, `"\\"`, `\"`, `"\x"`, `""""`, "\r", "\n", "\n#", "\xff", "\t", `a"b`, "\x00"}
	end, rarity := []string{"\n", "\r\n"}[random.IntN(2)], 2+random.IntN(40)
	var text strings.Builder
	for i := range fields {
		if random.IntN(rarity) == 0 {
			text.WriteString(odd[random.IntN(len(odd))])
		} else {
			text.WriteString(values[random.IntN(len(values))])
		}
		text.WriteString([]string{",", ",", end}[i%3])
	}
	return text.String()
}

func TestScannerAgreesWithSplitter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	simd.EachLevel(func() {
		for range 200 {
			checkScanner(t, randomText(random, random.IntN(400)), uint16(random.Uint32()&random.Uint32()|random.Uint32()&1))
		}
	})
}

func TestRecordsCrossChunks(t *testing.T) {
	long := strings.Repeat("é\r\n\"\"", 300_000)
	text := "\"" + long + "\",1\r\n" + strings.Repeat("\"a\r\nb\",2\r\n", 200_000)
	options := map[string]string{"multiLine": "true", "escape": `"`, "splitBytes": "1000000"}
	_, rows, err := read(t, "csv", save(t, "in.csv", text), recorded{Options: options})
	if err != nil || len(rows) != 200_001 || rows[0][0] != strings.Repeat("é\n\"", 300_000) {
		t.Fatalf("got %d rows, %v", len(rows), err)
	}
	for i, row := range rows[1:] {
		if row[0] != "a\nb" || row[1] != "2" {
			t.Fatalf("row %d is %q", i+1, row)
		}
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	text := strings.Repeat("1,a\r\n", 300_000) + "x,b\r\n"
	for _, multiLine := range []string{"true", "false"} {
		options := map[string]string{"mode": "FAILFAST", "splitBytes": "800000", "multiLine": multiLine}
		_, rows, err := read(t, "csv", save(t, "in.csv", text), recorded{Schema: "a INT, b STRING", Options: options})
		if len(rows) != 300_000 || err == nil || !strings.Contains(err.Error(), "in.csv. Line 300001: ") {
			t.Errorf("got %d rows and %v", len(rows), err)
		}
	}
}

func FuzzDecoder(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 8 {
		f.Add(randomText(random, 40), uint16(i))
	}
	f.Add("\"\x00\",abc\n", uint16(66))
	f.Fuzz(checkScanner)
}
