package avro

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindRecord
	kindEnum
	kindFixed
	kindArray
	kindMap
	kindUnion
)

var kindNames = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "record", "enum", "fixed", "array", "map", "union"}

// node is a type of an Avro schema. A recursive record makes a cycle of them.
type node struct {
	kind    kind
	name    string // in full, of a named type; otherwise the kind's
	aliases []string
	empty   bool // its values take no bytes

	logical          string // only if it is valid for the type
	precision, scale int
	sqlType          string // which Spark notes for an interval

	size     int      // fixed
	symbols  []string // enum
	fallback string   // the symbol that stands for an unknown one
	fields   []field  // record
	item     *node    // array and map
	branches []*node  // union
}

type field struct {
	name       string
	aliases    []string
	node       *node
	fallback   any // the default, as JSON
	hasDefault bool
}

func (n *node) shortName() string { return n.name[strings.LastIndexByte(n.name, '.')+1:] }

// members returns the branches of a union that are not null, or else n alone.
func (n *node) members() []*node {
	if n.kind != kindUnion {
		return []*node{n}
	}
	return slices.DeleteFunc(slices.Clone(n.branches), func(b *node) bool { return b.kind == kindNull })
}

// nullBranch returns the position of null in a union, or -1.
func (n *node) nullBranch() int {
	return slices.IndexFunc(n.branches, func(b *node) bool { return b.kind == kindNull })
}

// widest returns the wider of two members that are int and long, or float and double.
func widest(members []*node) *node {
	if len(members) != 2 {
		return nil
	}
	narrow, wide := members[0], members[1]
	if narrow.kind > wide.kind {
		narrow, wide = wide, narrow
	}
	if narrow.kind == kindInt && wide.kind == kindLong || narrow.kind == kindFloat && wide.kind == kindDouble {
		return wide
	}
	return nil
}

type object = map[string]any

func parseSchema(text string) *node {
	if len(text) > maxSchemaBytes {
		codec.Fail("the schema is larger than the limit of %d bytes", maxSchemaBytes)
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		codec.Fail("the schema is not JSON: %v", err)
	}
	if _, err := decoder.Token(); err != io.EOF {
		codec.Fail("the schema is followed by other text")
	}
	return namedTypes{}.parse(tree, "", 0)
}

// namedTypes holds the types that a schema has defined so far, by full name.
type namedTypes map[string]*node

func (named namedTypes) parse(tree any, space string, depth int) *node {
	checkDepth(depth)
	switch tree := tree.(type) {
	case string:
		if k := slices.Index(kindNames[:kindRecord], tree); k >= 0 {
			return &node{kind: kind(k), name: tree, empty: kind(k) == kindNull}
		}
		for _, name := range []string{qualified(tree, space), tree} {
			if n := named[name]; n != nil {
				return n
			}
		}
		codec.Fail("the type %q is not defined", tree)
	case []any:
		n, taken := &node{kind: kindUnion, name: "union"}, map[string]bool{"union": true}
		for _, branch := range tree {
			b := named.parse(branch, space, depth+1)
			if taken[b.name] {
				codec.Fail("a union cannot hold another %s", b.name)
			}
			n.branches, taken[b.name] = append(n.branches, b), true
		}
		return n
	case object:
		return named.parseObject(tree, space, depth)
	}
	codec.Fail("%v is not a type", tree)
	return nil
}

func (named namedTypes) parseObject(o object, space string, depth int) (n *node) {
	switch name := required[string](o, "type"); name {
	case "array":
		return &node{kind: kindArray, name: name, item: named.parse(o["items"], space, depth+1)}
	case "map":
		return &node{kind: kindMap, name: name, item: named.parse(o["values"], space, depth+1)}
	case "record", "error":
		n = named.define(kindRecord, o, space)
		named.parseFields(n, required[[]any](o, "fields"), depth)
	case "enum":
		n = named.define(kindEnum, o, space)
		n.symbols = texts(required[[]any](o, "symbols"))
		n.fallback, _ = o["default"].(string)
	case "fixed":
		n = named.define(kindFixed, o, space)
		if n.size = whole(o["size"], -1); n.size < 0 {
			codec.Fail("the fixed type %s has no valid size", n.name)
		}
		n.empty = n.size == 0
		n.annotate(o)
	default:
		if n = named.parse(name, space, depth); n.kind < kindRecord {
			n.annotate(o)
		}
	}
	return n
}

func (named namedTypes) define(k kind, o object, space string) *node {
	if own, ok := o["namespace"].(string); ok {
		space = own
	}
	n := &node{kind: k, name: qualified(required[string](o, "name"), space), aliases: texts(o["aliases"])}
	if named[n.name] != nil {
		codec.Fail("the type %s is defined twice", n.name)
	}
	named[n.name] = n
	return n
}

func (named namedTypes) parseFields(n *node, fields []any, depth int) {
	space, empty, taken := strings.TrimSuffix(strings.TrimSuffix(n.name, n.shortName()), "."), true, map[string]bool{}
	for _, tree := range fields {
		o, _ := tree.(object)
		f := field{name: required[string](o, "name"), aliases: texts(o["aliases"]), node: named.parse(o["type"], space, depth+1)}
		if taken[f.name] {
			codec.Fail("the record %s has two fields called %s", n.name, f.name)
		}
		f.fallback, f.hasDefault = o["default"]
		n.fields, empty, taken[f.name] = append(n.fields, f), empty && f.node.empty, true
	}
	n.empty = empty
}

// annotate takes a logical type. One that is not valid is ignored, as Avro specifies.
func (n *node) annotate(o object) {
	n.sqlType, _ = o[sqlTypeKey].(string)
	n.precision, n.scale = whole(o["precision"], 0), whole(o["scale"], 0)
	logical, _ := o["logicalType"].(string)
	valid := false
	switch digits := n.precision > 0 && n.scale >= 0 && n.scale <= n.precision; logical {
	case "date":
		valid = n.kind == kindInt
	case "decimal":
		valid = digits && (n.kind == kindBytes || n.kind == kindFixed && n.size >= decimalBytes(n.precision))
	case "custom-decimal":
		valid = digits && n.kind == kindLong
	case "timestamp-millis", "timestamp-micros", "timestamp-nanos", "time-micros",
		"local-timestamp-millis", "local-timestamp-micros", "local-timestamp-nanos":
		valid = n.kind == kindLong
	}
	if valid {
		n.logical = logical
	}
}

// decimalBytes returns the size of a signed number of so many digits.
func decimalBytes(precision int) int {
	return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
}

func qualified(name, space string) string {
	if space == "" || strings.Contains(name, ".") {
		return name
	}
	return space + "." + name
}

func required[T any](o object, key string) T {
	value, ok := o[key].(T)
	if !ok {
		codec.Fail("a type or field has no valid %q", key)
	}
	return value
}

func texts(tree any) (list []string) {
	items, _ := tree.([]any)
	for _, item := range items {
		text, ok := item.(string)
		if !ok {
			codec.Fail("%v is not a name", item)
		}
		list = append(list, text)
	}
	return list
}

func whole(tree any, fallback int) int {
	number, _ := tree.(json.Number)
	if n, err := number.Int64(); err == nil && n == int64(int32(n)) {
		return int(n)
	}
	return fallback
}

func checkDepth(depth int) {
	if depth > maxDepth {
		codec.Fail("it is nested more than %d deep", maxDepth)
	}
}
