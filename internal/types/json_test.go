package types_test

import (
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func oneField(fieldType, metadata string) string {
	return `{"type":"struct","fields":[{"name":"c","type":` + fieldType + `,"nullable":true,"metadata":` + metadata + `}]}`
}

const stringMap = `{"type":"map","keyType":"string","valueType":` +
	`{"type":"array","elementType":"string","containsNull":false},"valueContainsNull":true}`

func TestJSONRoundTrip(t *testing.T) {
	for text, want := range map[string]string{
		`"long"`:                    "bigint",
		`"decimal(38,0)"`:           "decimal(38,0)",
		`"interval hour to second"`: "interval hour to second",
		`"varchar(3)"`:              "varchar(3)",
		`"time(3)"`:                 "time(3)",
		`"geometry(OGC:CRS84)"`:     "geometry(4326)",
		`"string collate UNICODE"`:  "string collate UNICODE",

		`{"type":"udt","pyClass":"m.P","serializedClass":"AA==","sqlType":"double"}`: "double",

		oneField(`"byte"`, `{"z":[1,2.0],"a":"<é>"}`): "struct<c:tinyint>",
		oneField(stringMap, `{"k":1,"__COLLATIONS":{"c.key":"spark.UTF8_LCASE","c.value.element":"icu.de_CI"}}`): "struct<c:" +
			"map<string collate UTF8_LCASE,array<string collate de_CI>>>",
	} {
		parsed, err := types.ParseJSON(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		if parsed.String() != want || parsed.JSON() != text {
			t.Errorf("%s: read %s, wrote %s", text, parsed, parsed.JSON())
		}
		if len(parsed.Fields) > 0 && strings.Contains(parsed.Fields[0].Metadata, "__COLLATIONS") {
			t.Errorf("%s: the metadata shows its collations", text)
		}
	}
}

func TestJSONErrors(t *testing.T) {
	deep := strings.Repeat(`{"type":"array","elementType":`, 2001) + `"long"` + strings.Repeat("}", 2001)
	for text, want := range map[string]string{
		``:                 "INVALID_JSON_DATA_TYPE",
		`"bigint"`:         "INVALID_JSON_DATA_TYPE",
		`"decimal(39,0)"`:  "INVALID_JSON_DATA_TYPE",
		`{"type":"array"}`: "INVALID_JSON_DATA_TYPE",
		deep:               "INVALID_JSON_DATA_TYPE",

		oneField(`"long"`, `{"__COLLATIONS":{"c":"icu.de"}}`):                "INVALID_JSON_DATA_TYPE_FOR_COLLATIONS",
		oneField(stringMap, `{"__COLLATIONS":{"c.value":"icu.de"}}`):         "INVALID_JSON_DATA_TYPE_FOR_COLLATIONS",
		oneField(`"string"`, `{"__COLLATIONS":{"c":"other.de"}}`):            "COLLATION_INVALID_PROVIDER",
		oneField(`"string"`, `{"__COLLATIONS":{"c":"icu.de","c":"icu.fr"}}`): "INVALID_JSON_DATA_TYPE",
	} {
		if _, err := types.ParseJSON(text); err == nil || sqlerr.Of(err).Name != want {
			t.Errorf("%.100s: got %v, want %s", text, err, want)
		}
	}
}

func TestTree(t *testing.T) {
	parsed, err := types.ParseJSON(oneField(stringMap, "{}"))
	if err != nil {
		t.Fatal(err)
	}
	const top = "root\n |-- c: map (nullable = true)\n"
	const rest = " |    |-- key: string\n |    |-- value: array (valueContainsNull = true)\n" +
		" |    |    |-- element: string (containsNull = false)\n"
	for depth, want := range []string{top + rest, top} {
		if got := types.Schema(parsed.Fields).Tree(depth); got != want {
			t.Errorf("depth %d:\n%s", depth, got)
		}
	}
}
