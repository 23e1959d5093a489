// Package segment builds and reads Apache Pinot's segments.
//
// A segment is a gzipped tar, whose first entry is its folder:
//
//	NAME/v3/metadata.properties   the segment's and each column's statistics
//	NAME/v3/creation.meta         a version tag, and the time
//	NAME/v3/index_map             where each index lies in columns.psf
//	NAME/v3/columns.psf           the indexes, each after a marker
//
// A [Builder] numbers each column's distinct values as rows arrive, and keeps only
// those numbers. So a value is converted, checked and sorted once, however many rows
// hold it. It writes what no server can derive: dictionaries, forward indexes, null
// vectors, the time range and partitions. Servers build the table's other indexes
// when they load a segment.
//
// The reader also takes version 1, in which each index is a file. Integers are
// big-endian, unless a comment says otherwise.
package segment

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/pinot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// sizeOf returns the bytes of a value, or 0 if they vary.
func sizeOf(t pinot.DataType) int {
	switch t {
	case pinot.Int, pinot.Float, pinot.Boolean:
		return 4
	case pinot.Long, pinot.Double, pinot.Timestamp:
		return 8
	}
	return 0
}

func isFloating(t pinot.DataType) bool { return t == pinot.Float || t == pinot.Double }
func isWhole(t pinot.DataType) bool    { return sizeOf(t) > 0 && !isFloating(t) }
func isText(t pinot.DataType) bool     { return t == pinot.String || t == pinot.JSON }
func isKnown(t pinot.DataType) bool {
	return sizeOf(t) > 0 || isText(t) || t == pinot.Bytes || t == pinot.BigDecimal
}

// Column says how to store one column.
type Column struct {
	pinot.Field
	Raw          bool // no dictionary
	Inverted     bool
	NullVector   bool // without one, a null is just the default value
	Partitioning *pinot.Partitioning
}

// Spec says how to build a table's segments.
type Spec struct {
	Table      string
	Columns    []Column
	TimeColumn string // "" for none
	Settings   *conf.Settings

	// Clean changes values as Pinot's ingestion does. Without it, a value that would change is an error.
	Clean bool
	// NullOnError stores a null for a value that cannot be converted at all.
	NullOnError bool
	// LooseText says that text may be a JSON number or boolean, which converts as one.
	LooseText bool
	// CheckRowTimes makes a time outside Pinot's range a value that cannot be converted.
	CheckRowTimes bool
	// AnyTimeRange allows a segment whose times are outside that range.
	AnyTimeRange bool
}

var (
	errType = sqlerr.Define("PINOT_UNSUPPORTED_TYPE", "0A000", sqlerr.Analysis,
		"Pinot cannot hold the column <columnName> of the type <columnType><target>. <remedy>")
	errValue = sqlerr.Define("PINOT_UNSUPPORTED_VALUE", "22023", sqlerr.Runtime,
		"Pinot cannot hold <value> in the column <columnName> of the type <columnType>: <reason>. <remedy>")
	errSpec = sqlerr.Define("PINOT_INVALID_SEGMENT_SPEC", "22023", sqlerr.IllegalArgument, "Cannot build Pinot segments: <reason>.")
)

func invalid(format string, args ...any) error {
	return errSpec.New("reason", fmt.Sprintf(format, args...))
}

// CheckName refuses a name that a segment cannot have.
func CheckName(name string) error {
	const forbidden = `\/:*?"<>|,`
	if name == "" || name[0] == '.' || name != strings.TrimSpace(name) || strings.ContainsAny(name, forbidden) || !isPlain(name) {
		return invalid("%q cannot name a segment or its table. A name does not start with a dot, and has none of %s", name, forbidden)
	}
	return nil
}

// isPlain reports whether Pinot's parser of properties gives text back as it was written.
func isPlain(text string) bool {
	return !strings.Contains(text, "${") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '\\' || r == utf8.RuneError })
}

// SpecFor returns the segments that Pinot's own builder makes for a table.
func SpecFor(schema *pinot.Schema, config *pinot.TableConfig, settings *conf.Settings) *Spec {
	check := config.Ingestion.SegmentTimeValueCheck
	spec := &Spec{
		Table: pinot.RawName(config.Name), TimeColumn: config.Segments.TimeColumnName, Settings: settings,
		AnyTimeRange: check != nil && !bool(*check),
	}
	for _, field := range schema.Fields {
		_, raw := config.Index.NoDictionaryConfig[field.Name]
		c := Column{Field: field, NullVector: schema.KeepsNulls(&field, config)}
		c.NotNull = c.NotNull && schema.ColumnBasedNulls
		c.Raw = raw || slices.Contains(config.Index.NoDictionaryColumns, c.Name) ||
			slices.ContainsFunc(config.Fields, func(f pinot.FieldConfig) bool { return f.Name == c.Name && strings.EqualFold(f.EncodingType, "RAW") })
		if by, ok := config.Index.SegmentPartitionConfig.ColumnPartitionMap[c.Name]; ok {
			c.Partitioning = &by
		}
		if !c.Virtual {
			spec.Columns = append(spec.Columns, c)
		}
	}
	return spec
}

// ColumnFor returns the dimension that holds a field without loss.
func ColumnFor(field types.Field) (Column, error) {
	c, t := Column{Field: pinot.Field{Name: field.Name, Role: pinot.Dimension}, NullVector: true}, field.Type
	if c.MultiValue = t.Kind == types.KindArray && !isByteList(t); c.MultiValue {
		t = t.Elem
	}
	switch t.Kind {
	case types.KindBoolean:
		c.Type = pinot.Boolean
	case types.KindByte, types.KindShort, types.KindInt, types.KindDate:
		c.Type = pinot.Int
	case types.KindLong:
		c.Type = pinot.Long
	case types.KindFloat:
		c.Type = pinot.Float
	case types.KindDouble:
		c.Type = pinot.Double
	case types.KindDecimal:
		c.Type = pinot.BigDecimal
	case types.KindString:
		c.Type = pinot.String
	case types.KindBinary:
		c.Type = pinot.Bytes
	case types.KindTimestamp, types.KindTimestampNTZ:
		c.Type = pinot.Timestamp
	}
	if isByteList(field.Type) {
		c.Type = pinot.Bytes
	}
	if c.Type == "" || c.MultiValue && (c.Type == pinot.Bytes || c.Type == pinot.BigDecimal) {
		return c, typeError(field, "")
	}
	return c, nil
}

// isByteList reports whether t is array<tinyint>, which is how Pinot's bytes are read.
func isByteList(t *types.Type) bool {
	return t.Kind == types.KindArray && t.Elem.Kind == types.KindByte
}

func typeError(field types.Field, target string) error {
	remedy := "Cast it, or drop it."
	switch t := field.Type; {
	case target != "":
		target = " as " + target
	case t.Kind == types.KindArray && t.Elem.Kind == types.KindBinary:
		remedy = "Turn each element into a string with hex or base64."
	case t.Kind == types.KindArray && t.Elem.Kind == types.KindDecimal:
		remedy = "Cast it to array<string>."
	case t.IsNested():
		remedy = "Turn it into a string with to_json, or select its parts as columns."
	}
	return errType.New("columnName", types.Quote(field.Name), "columnType", types.QuoteType(field.Type), "target", target, "remedy", remedy)
}

func (c *Column) typeName() string {
	if c.MultiValue {
		return "multi-value " + string(c.Type)
	}
	return string(c.Type)
}

// defaultText returns what stands for a null, as a schema would spell it.
func (c *Column) defaultText() string {
	switch {
	case c.Default != nil:
		return *c.Default
	case isText(c.Type):
		return "null"
	case c.Type == pinot.Bytes:
		return ""
	case c.Role == pinot.Metric:
	case c.Type == pinot.Int:
		return strconv.Itoa(math.MinInt32)
	case c.Type == pinot.Long:
		return strconv.FormatInt(math.MinInt64, 10)
	case isFloating(c.Type):
		return "-Infinity"
	}
	return "0"
}
