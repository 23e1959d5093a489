package avro

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const sqlTypeKey = "spark.sql.catalyst.type"

// walk is a descent through a schema, whose named types are expanded on the way.
type walk struct {
	*Format
	entered      map[*node]int // how often each record encloses the current type
	depth, parts int
}

func (f *Format) walk() *walk { return &walk{Format: f, entered: map[*node]int{}} }

func (w *walk) enter(n *node) (leave func()) {
	if w.parts++; w.parts > maxParts {
		codec.Fail("the schema expands to more than %d types", maxParts)
	}
	w.depth++
	w.entered[n]++
	checkDepth(w.depth)
	return func() { w.depth--; w.entered[n]-- }
}

// drops reports whether recursiveFieldMaxDepth leaves out a value of type n here.
func (w *walk) drops(n *node) bool {
	switch n.kind {
	case kindRecord:
		return w.recursion > 0 && w.entered[n] >= w.recursion
	case kindArray, kindMap:
		return w.drops(n.item)
	case kindUnion:
		members := n.members()
		return len(members) == 1 && w.drops(members[0])
	}
	return false
}

// sqlType returns the type that Spark gives n, and whether it is nullable.
func (w *walk) sqlType(n *node) (*types.Type, bool) {
	if n.kind == kindRecord && w.entered[n] > 0 && w.recursion <= 0 {
		codec.Fail("Found recursive reference in Avro schema, at %s. Set the option recursiveFieldMaxDepth to a depth from 1 to %d", n.name, maxRecursion)
	}
	defer w.enter(n)()
	switch n.kind {
	case kindRecord:
		var fields []types.Field
		for _, f := range n.fields {
			if !w.drops(f.node) {
				t, nullable := w.sqlType(f.node)
				fields = append(fields, types.Field{Name: f.name, Type: t, Nullable: nullable})
			}
		}
		return types.Struct(fields...), false
	case kindArray:
		return types.Array(w.sqlType(n.item)), false
	case kindMap:
		t, nullable := w.sqlType(n.item)
		return types.Map(types.String, t, nullable), false
	case kindUnion:
		return w.unionType(n.members()), n.nullBranch() >= 0
	}
	return leafType(n), n.kind == kindNull
}

func (w *walk) unionType(members []*node) *types.Type {
	if len(members) == 1 {
		t, _ := w.sqlType(members[0])
		return t
	} else if wide := widest(members); wide != nil {
		return kindTypes[wide.kind]
	}
	var fields []types.Field
	taken := map[string]bool{}
	for i, member := range members {
		if w.drops(member) {
			continue
		}
		name := memberName(i)
		if w.stableNames {
			name = w.options.Get("stableIdentifierPrefixForUnionType", "member_") + member.shortName()
		}
		if taken[strings.ToLower(name)] {
			codec.Fail("two members of a union would have the stable name %s", name)
		}
		t, _ := w.sqlType(member)
		fields, taken[strings.ToLower(name)] = append(fields, types.Field{Name: name, Type: t, Nullable: true}), true
	}
	return types.Struct(fields...)
}

func memberName(i int) string { return "member" + strconv.Itoa(i) }

var kindTypes = [...]*types.Type{
	kindNull: types.Null, kindBoolean: types.Boolean, kindInt: types.Int, kindLong: types.Long, kindFloat: types.Float,
	kindDouble: types.Double, kindBytes: types.Binary, kindString: types.String, kindEnum: types.String, kindFixed: types.Binary,
}

func leafType(n *node) *types.Type {
	switch n.logical {
	case "date":
		return types.Date
	case "timestamp-millis", "timestamp-micros":
		return types.Timestamp
	case "local-timestamp-millis", "local-timestamp-micros":
		return types.TimestampNTZ
	case "decimal", "custom-decimal":
		if n.precision > types.MaxPrecision {
			codec.Fail("a decimal has %d digits, above the limit of %d", n.precision, types.MaxPrecision)
		}
		return types.Decimal(n.precision, n.scale)
	}
	if n.sqlType == "" || n.kind != kindInt && n.kind != kindLong {
		return kindTypes[n.kind]
	}
	t, err := parser.DataType(n.sqlType)
	if err != nil {
		codec.Stop(err)
	}
	return t
}

var plainTypes = map[types.Kind]string{
	types.KindNull: `"null"`, types.KindBoolean: `"boolean"`, types.KindByte: `"int"`, types.KindShort: `"int"`,
	types.KindInt: `"int"`, types.KindLong: `"long"`, types.KindFloat: `"float"`, types.KindDouble: `"double"`,
	types.KindString: `"string"`, types.KindBinary: `"bytes"`,
	types.KindDate:         `{"type":"int","logicalType":"date"}`,
	types.KindTimestamp:    `{"type":"long","logicalType":"timestamp-micros"}`,
	types.KindTimestampNTZ: `{"type":"long","logicalType":"local-timestamp-micros"}`,
}

var (
	validName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_][\pL\p{Nd}_]*$`) })
	errName   = sqlerr.Define("INVALID_COLUMN_NAME_AS_PATH", "46121", sqlerr.Analysis,
		"The datasource <datasource> cannot save the column <columnName>, because its name may hold only letters, digits and underscores. Rename it with an alias.")
)

// schemaText returns the schema that Spark writes for a type, whose record, if it
// is one, has the given name and namespace.
func schemaText(t *types.Type, nullable bool, name, space string) string {
	text, plain := plainTypes[t.Kind]
	switch inner := qualified(name, space); {
	case plain:
	case t.Kind == types.KindYearMonthInterval:
		text = fmt.Sprintf(`{"type":"int",%q:%q}`, sqlTypeKey, t.String())
	case t.Kind == types.KindDayTimeInterval:
		text = fmt.Sprintf(`{"type":"long",%q:%q}`, sqlTypeKey, t.String())
	case t.Kind == types.KindDecimal:
		text = fmt.Sprintf(`{"type":"fixed",%s,"size":%d,"logicalType":"decimal","precision":%d,"scale":%d}`,
			naming("fixed", inner), decimalBytes(t.Precision), t.Precision, t.Scale)
	case t.Kind == types.KindArray:
		text = `{"type":"array","items":` + schemaText(t.Elem, t.ContainsNull, name, space) + "}"
	case t.Kind == types.KindMap && t.Key.Kind == types.KindString:
		text = `{"type":"map","values":` + schemaText(t.Elem, t.ContainsNull, name, space) + "}"
	case t.Kind == types.KindStruct:
		fields := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			fields[i] = "{" + naming(f.Name, "") + `,"type":` + schemaText(f.Type, f.Nullable, f.Name, inner) + "}"
		}
		text = `{"type":"record",` + naming(name, space) + `,"fields":[` + strings.Join(fields, ",") + "]}"
	default:
		codec.Fail("Avro has no type for %s", t.SQL())
	}
	if nullable && t.Kind != types.KindNull {
		return "[" + text + `,"null"]`
	}
	return text
}

func naming(name, space string) string {
	if !validName().MatchString(name) {
		codec.Stop(errName.New("datasource", "Avro", "columnName", types.Quote(name)))
	}
	if space == "" {
		return `"name":"` + name + `"`
	}
	quoted, _ := json.Marshal(space) // a string cannot fail
	return `"name":"` + name + `","namespace":` + string(quoted)
}

// pair returns, for each field of a struct, its position in a record, or -1. By
// position, a struct's field i is at places[i], or at i if places is nil.
func (w *walk) pair(fields []types.Field, places []int, record *node) []int {
	const ambiguous = -2
	var kept []int
	byName := map[string]int{}
	for i, f := range record.fields {
		if !w.drops(f.node) {
			kept = append(kept, i)
		}
		_, taken := byName[w.settings.NameKey(f.name)]
		if byName[w.settings.NameKey(f.name)] = i; taken {
			byName[w.settings.NameKey(f.name)] = ambiguous
		}
	}
	paired := make([]int, len(fields))
	for i, f := range fields {
		at, found := byName[w.settings.NameKey(f.Name)]
		if place := placeOf(places, i); w.positional {
			if found = place < len(kept); found {
				at = kept[place]
			}
		}
		if paired[i] = at; !found {
			paired[i] = -1
		} else if at == ambiguous {
			codec.Fail("the record %s has several fields that match %s, unless letter case counts", record.name, types.Quote(f.Name))
		}
	}
	return paired
}

func placeOf(places []int, i int) int {
	if places == nil {
		return i
	}
	return places[i]
}

// within names a struct's field for errors.
func (f *Format) within(path, name string, place int) string {
	if name = types.Quote(name); f.positional {
		name += " (position " + strconv.Itoa(place) + ")"
	}
	return strings.TrimPrefix(path+"."+name, ".")
}

func mismatch(n *node, t *types.Type, path string) {
	if path != "" {
		path = " of the field " + path
	}
	codec.Fail("the SQL type %s%s is incompatible with the Avro type %s", t.SQL(), path, strings.TrimSpace(n.name+" "+n.logical))
}
