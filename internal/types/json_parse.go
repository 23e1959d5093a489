package types

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

const maxJSONDepth = 2000

var (
	errJSONType = sqlerr.Define("INVALID_JSON_DATA_TYPE", "2203G", sqlerr.IllegalArgument,
		"The JSON string '<invalidType>' is not a data type.")
	errCollatedType = sqlerr.Define("INVALID_JSON_DATA_TYPE_FOR_COLLATIONS", "2203G", sqlerr.IllegalArgument,
		"Only strings take a collation, but the JSON data type is <jsonType>.")
	errProvider = sqlerr.Define("COLLATION_INVALID_PROVIDER", "42704", sqlerr.General,
		"<provider> is not a provider of collations. The providers are: [<supportedProviders>].")
	errJSONDepth = sqlerr.Define("INVALID_JSON_DATA_TYPE", "2203G", sqlerr.IllegalArgument,
		"A schema may be nested at most <limit> levels deep.")
)

func invalidJSON(text []byte) error {
	const shown = 200
	return errJSONType.New("invalidType", strings.ToValidUTF8(string(text[:min(len(text), shown)]), ""))
}

// ParseJSON reads Spark's schema JSON.
func ParseJSON(text string) (*Type, error) {
	return parseJSONType(bytes.TrimSpace([]byte(text)), "", nil, 0)
}

type jsonObject struct {
	Type                            string
	ElementType, KeyType, ValueType json.RawMessage
	SQLType                         json.RawMessage
	ContainsNull, ValueContainsNull bool
	Fields                          []jsonField
}

type jsonField struct {
	Name           *string
	Nullable       *bool
	Type, Metadata json.RawMessage
}

func parseJSONType(text []byte, path string, collations map[string]string, depth int) (*Type, error) {
	if depth > maxJSONDepth {
		return nil, errJSONDepth.New("limit", strconv.Itoa(maxJSONDepth))
	}
	collation, collated := collations[path]
	var name string
	if bytes.HasPrefix(text, []byte(`"`)) && json.Unmarshal(text, &name) == nil {
		t := parseJSONName(name)
		switch {
		case t == nil:
			return nil, invalidJSON([]byte(name))
		case !collated:
			return t, nil
		case t.Kind != KindString:
			return nil, errCollatedType.New("jsonType", name)
		}
		return t.Collate(collation)
	}
	var object jsonObject
	if json.Unmarshal(text, &object) != nil {
		return nil, invalidJSON(text)
	}
	if collated {
		return nil, errCollatedType.New("jsonType", object.Type)
	}
	switch object.Type {
	case "array":
		elem, err := parseJSONType(object.ElementType, path+".element", collations, depth+1)
		if err != nil {
			return nil, err
		}
		return Array(elem, object.ContainsNull), nil
	case "map":
		key, err := parseJSONType(object.KeyType, path+".key", collations, depth+1)
		if err != nil {
			return nil, err
		}
		value, err := parseJSONType(object.ValueType, path+".value", collations, depth+1)
		if err != nil {
			return nil, err
		}
		return Map(key, value, object.ValueContainsNull), nil
	case "struct":
		fields := make([]Field, len(object.Fields))
		for i, f := range object.Fields {
			var err error
			if fields[i], err = parseJSONField(f, depth+1); err != nil {
				return nil, err
			}
		}
		return Struct(fields...), nil
	case "udt":
		stored, err := parseJSONType(object.SQLType, "", nil, depth+1)
		if err != nil {
			return nil, err
		}
		var compact bytes.Buffer
		_ = json.Compact(&compact, text) // it has been parsed
		udt := *stored
		udt.UDT = compact.String()
		return &udt, nil
	}
	return nil, invalidJSON(text)
}

func parseJSONField(f jsonField, depth int) (Field, error) {
	if f.Name == nil {
		return Field{}, invalidJSON(f.Type)
	}
	metadata, err := parseObject(f.Metadata)
	if err != nil {
		return Field{}, err
	}
	var collations map[string]string
	if i := slices.IndexFunc(metadata, func(m member) bool { return m.key == collationsKey }); i >= 0 {
		if collations, err = parseCollations(metadata[i].value); err != nil {
			return Field{}, err
		}
		metadata = slices.Delete(metadata, i, i+1)
	}
	if slices.ContainsFunc(metadata, func(m member) bool { return m.key == collationsKey }) {
		return Field{}, invalidJSON(f.Metadata)
	}
	field := Field{Name: *f.Name, Nullable: f.Nullable == nil || *f.Nullable}
	if len(metadata) > 0 {
		field.Metadata = string(formatObject(metadata))
	}
	field.Type, err = parseJSONType(f.Type, field.Name, collations, depth)
	return field, err
}

func parseCollations(text []byte) (map[string]string, error) {
	members, err := parseObject(text)
	if err != nil {
		return nil, err
	}
	collations := make(map[string]string, len(members))
	for _, m := range members {
		var value string
		if _, duplicate := collations[m.key]; duplicate || json.Unmarshal(m.value, &value) != nil {
			return nil, invalidJSON(text)
		}
		provider, name, _ := strings.Cut(value, ".")
		if name == "" || !strings.EqualFold(provider, "spark") && !strings.EqualFold(provider, "icu") {
			return nil, errProvider.New("provider", provider, "supportedProviders", "spark, icu")
		}
		collations[m.key] = name
	}
	return collations, nil
}

var plainJSONTypes = []*Type{
	Null, Boolean, Byte, Short, Int, Long, Float, Double, String, Binary,
	Date, Timestamp, TimestampNTZ, CalendarInterval, Variant,
}

// parseJSONName returns nil for a name that is no type.
func parseJSONName(name string) *Type {
	for _, t := range plainJSONTypes {
		if t.jsonName() == name {
			return t
		}
	}
	if base, collation, ok := strings.Cut(name, " collate "); ok {
		if t := parseJSONName(base); t != nil && t.Kind == KindString {
			t, _ = t.Collate(collation) // nil for an unknown name
			return t
		}
		return nil
	}
	if strings.HasPrefix(name, "interval ") {
		return parseIntervalName(name)
	}
	switch name {
	case "null":
		return Null
	case "timestamp_ltz":
		return Timestamp
	case "decimal":
		return Decimal(10, 0)
	case "time":
		return Time(6)
	case "geometry", "geography", "geography(SPHERICAL)":
		base, _, _ := strings.Cut(name, "(")
		name = base + "(OGC:CRS84)"
	}
	base, rest, _ := strings.Cut(name, "(")
	list, ok := strings.CutSuffix(rest, ")")
	if !ok {
		return nil
	}
	first, second, _ := strings.Cut(strings.ReplaceAll(list, " ", ""), ",")
	return parameterized(base, first, second)
}

func parseIntervalName(name string) *Type {
	for start := Year; start <= Second; start++ {
		for end := start; end <= Second && (start <= Month) == (end <= Month); end++ {
			if t := Interval(start, end); t.String() == name {
				return t
			}
		}
	}
	return nil
}

func parameterized(base, first, second string) *Type {
	if base == "geometry" || base == "geography" {
		kind := KindGeometry
		if base == "geography" {
			kind = KindGeography
		}
		_, code, _ := strings.Cut(first, ":")
		number, _ := strconv.Atoi(code)
		for _, srid := range []int{AnySRID, 4326, number} {
			if crsOf(srid) == first && (second == "" || second == "SPHERICAL") {
				return &Type{Kind: kind, SRID: srid}
			}
		}
		return nil
	}
	n, err := strconv.Atoi(first)
	if err != nil || n < 0 {
		return nil
	}
	if base == "decimal" {
		if scale, err := strconv.Atoi(second); err == nil && n <= MaxPrecision && scale >= 0 && scale <= n {
			return Decimal(n, scale)
		}
		return nil
	}
	switch nanos := n >= 7 && n <= 9; {
	case second != "":
	case base == "char":
		return &Type{Kind: KindString, Bound: Char, Length: n}
	case base == "varchar":
		return &Type{Kind: KindString, Bound: Varchar, Length: n}
	case base == "time" && n <= 9:
		return Time(n)
	case base == "timestamp_ltz" && nanos:
		return &Type{Kind: KindTimestampNanos, Precision: n}
	case base == "timestamp_ntz" && nanos:
		return &Type{Kind: KindTimestampNTZNanos, Precision: n}
	}
	return nil
}
