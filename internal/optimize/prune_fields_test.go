package optimize

import (
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/source/memtable"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

type list = []types.Value

var nestedRows = []list{
	{int32(1), list{int32(2), list{int32(3), int32(4)}, list{list{int32(5), int32(6)}, nil}}, types.MapValue{Keys: list{"k"}, Values: list{list{int32(7), int32(8)}}}},
	{int32(2), nil, nil},
	{int32(3), list{nil, nil, nil}, nil},
}

func (t *table) Narrow(schema types.Schema) source.Table {
	batch := vector.NewBatch(mapped(schema, func(f types.Field) *types.Type { return f.Type }))
	for _, row := range nestedRows {
		for i, value := range row {
			batch.Columns[i].AppendValue(narrowValue(value, t.Schema()[i].Type, schema[i].Type))
		}
		batch.Len++
	}
	return &table{memtable.New(schema, []*vector.Batch{batch}), t.name, t.statistics}
}

func narrowValue(value types.Value, from, to *types.Type) types.Value {
	element := func(v types.Value) types.Value { return narrowValue(v, from.Elem, to.Elem) }
	switch {
	case value == nil:
	case to.Kind == types.KindArray:
		return mapped(value.(list), element)
	case to.Kind == types.KindMap:
		return types.MapValue{Keys: value.(types.MapValue).Keys, Values: mapped(value.(types.MapValue).Values, element)}
	case to.Kind == types.KindStruct:
		return mapped(to.Fields, func(f types.Field) types.Value {
			i := slices.IndexFunc(from.Fields, func(g types.Field) bool { return g.Name == f.Name })
			return narrowValue(value.(list)[i], from.Fields[i].Type, f.Type)
		})
	}
	return value
}

func TestPruneFields(t *testing.T) {
	const ddl = "id INT, s STRUCT<a: INT, b: STRUCT<c: INT, d: INT>, l: ARRAY<STRUCT<x: INT, y: INT>>>, m MAP<STRING, STRUCT<p: INT, q: INT>>"
	db := database{newTable(t, "n", ddl, len(nestedRows), func(i int) list { return nestedRows[i] })}
	for query, want := range map[string]string{
		"SELECT s.b.d FROM n":                                       "s:struct<b:struct<d:int>>",
		"SELECT s.b, s.b.d FROM n WHERE s.a > 0":                    "s:struct<a:int,b:struct<c:int,d:int>>",
		"SELECT s.l.y, size(s.l) FROM n":                            "s:struct<l:array<struct<y:int>>>",
		"SELECT s.l[s.a - 2].y FROM n":                              "s:struct<a:int,l:array<struct<y:int>>>",
		"SELECT m['k'].q FROM n":                                    "m:map<string,struct<q:int>>",
		"SELECT id FROM n WHERE s.b IS NULL":                        "s:struct<b:struct<c:int>>",
		"SELECT e.y FROM (SELECT explode(s.l) e FROM n)":            "s:struct<l:array<struct<y:int>>>",
		"SELECT z.d FROM (SELECT s.b z FROM n ORDER BY id LIMIT 2)": "s:struct<b:struct<d:int>>",
		"SELECT max(s.b.d) FROM n GROUP BY s.a":                     "s:struct<a:int,b:struct<d:int>>",
		"SELECT s.b.d FROM range(9) r LEFT JOIN n ON r.id = n.id":   "s:struct<b:struct<d:int>>",
		"SELECT s, s.b.d FROM n":                                    "",
		"SELECT s.a FROM (SELECT DISTINCT s FROM n)":                "",
		"SELECT s.a FROM n ORDER BY s LIMIT 1":                      "",
		"SELECT s FROM n UNION ALL SELECT s FROM n WHERE s.a > 0":   "",
	} {
		rows, explained, err := db.run(t, query, false)
		plain, _, _ := db.run(t, query, true)
		if err != nil || !slices.Equal(rows, plain) {
			t.Errorf("%s\ngot %v, %v, want %v", query, rows, err, plain)
		}
		_, reading, _ := strings.Cut(explained, " reading ")
		if got, _, _ := strings.Cut(strings.ReplaceAll(reading, "\n", " "), " "); got != want {
			t.Errorf("%s\n%s\nwant %s", query, explained, want)
		}
	}
}
