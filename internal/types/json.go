package types

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// collationsKey is where a field's metadata keeps the collations of its strings,
// so that a reader that knows none sees ordinary strings.
const collationsKey = "__COLLATIONS"

// JSON returns t as Spark's schema JSON.
func (t *Type) JSON() string {
	var w jsonWriter
	w.writeType(t, "", nil)
	return w.String()
}

// jsonName returns the name of a type that is not nested, in JSON and trees.
func (t *Type) jsonName() string {
	switch t.Kind {
	case KindByte:
		return "byte"
	case KindShort:
		return "short"
	case KindInt:
		return "integer"
	case KindLong:
		return "long"
	case KindGeometry:
		return "geometry(" + crsOf(t.SRID) + ")"
	case KindGeography:
		return "geography(" + crsOf(t.SRID) + ", SPHERICAL)"
	}
	return t.String()
}

func crsOf(srid int) string {
	switch srid {
	case AnySRID:
		return "SRID:ANY"
	case 0:
		return "SRID:0"
	case 4326:
		return "OGC:CRS84"
	}
	return fmt.Sprintf("EPSG:%d", srid)
}

type jsonWriter struct{ bytes.Buffer }

// writeType moves the collations that it meets into collations, if that is not nil.
func (w *jsonWriter) writeType(t *Type, path string, collations *[]member) {
	switch {
	case t.UDT != "":
		w.WriteString(t.UDT)
	case t.Kind == KindArray:
		w.WriteString(`{"type":"array","elementType":`)
		w.writeType(t.Elem, path+".element", collations)
		fmt.Fprintf(w, `,"containsNull":%t}`, t.ContainsNull)
	case t.Kind == KindMap:
		w.WriteString(`{"type":"map","keyType":`)
		w.writeType(t.Key, path+".key", collations)
		w.WriteString(`,"valueType":`)
		w.writeType(t.Elem, path+".value", collations)
		fmt.Fprintf(w, `,"valueContainsNull":%t}`, t.ContainsNull)
	case t.Kind == KindStruct:
		w.WriteString(`{"type":"struct","fields":[`)
		for i, f := range t.Fields {
			if i > 0 {
				w.WriteByte(',')
			}
			w.writeField(f)
		}
		w.WriteString("]}")
	case t.Collation != "" && collations != nil:
		provider := "icu."
		if strings.HasPrefix(t.Collation, "UTF8_") {
			provider = "spark."
		}
		*collations = append(*collations, member{path, quoteJSON(provider + t.Collation)})
		plain := *t
		plain.Collation = ""
		w.Write(quoteJSON(plain.jsonName()))
	default:
		w.Write(quoteJSON(t.jsonName()))
	}
}

func (w *jsonWriter) writeField(f Field) {
	var collations []member
	fmt.Fprintf(w, `{"name":%s,"type":`, quoteJSON(f.Name))
	w.writeType(f.Type, f.Name, &collations)
	// Metadata is a JSON object by contract.
	metadata, _ := parseObject([]byte(f.Metadata))
	if collations != nil {
		metadata = append(metadata, member{collationsKey, formatObject(collations)})
	}
	fmt.Fprintf(w, `,"nullable":%t,"metadata":%s}`, f.Nullable, formatObject(metadata))
}

// member is one entry of a JSON object whose order matters.
type member struct {
	key   string
	value json.RawMessage
}

func quoteJSON(text string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func formatObject(members []member) []byte {
	out := bytes.NewBufferString("{")
	for i, m := range members {
		if i > 0 {
			out.WriteByte(',')
		}
		out.Write(quoteJSON(m.key))
		out.WriteByte(':')
		_ = json.Compact(out, m.value) // it has been parsed
	}
	out.WriteByte('}')
	return out.Bytes()
}

// parseObject returns the members of an object in order; none for no text or null.
func parseObject(text []byte) ([]member, error) {
	if len(text) == 0 || string(text) == "{}" || string(text) == "null" {
		return nil, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return nil, invalidJSON(text)
	}
	var members []member
	for decoder.More() {
		token, err := decoder.Token()
		key, _ := token.(string)
		m := member{key: key}
		if err != nil || decoder.Decode(&m.value) != nil {
			return nil, invalidJSON(text)
		}
		members = append(members, m)
	}
	return members, nil
}

// ParseMetadata checks a field's metadata, and returns it as [Field] keeps it.
func ParseMetadata(text string) (string, error) {
	members, err := parseObject([]byte(text))
	if len(members) == 0 {
		return "", err
	}
	return string(formatObject(members)), nil
}
