// Package file reads and writes tables that are files in folders.
//
// It holds what every format shares: listing, Hive's partition folders, pruning,
// splits, and writes that are staged and then published. A format is a
// [codec.Format], and one line in formats.
package file

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/avro"
	"github.com/firesteel-sql/firesteel/internal/codec/binaryfile"
	"github.com/firesteel-sql/firesteel/internal/codec/csv"
	"github.com/firesteel-sql/firesteel/internal/codec/json"
	"github.com/firesteel-sql/firesteel/internal/codec/orc"
	"github.com/firesteel-sql/firesteel/internal/codec/parquet"
	pinot "github.com/firesteel-sql/firesteel/internal/codec/segment"
	"github.com/firesteel-sql/firesteel/internal/codec/text"
	"github.com/firesteel-sql/firesteel/internal/codec/xml"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

type registration struct {
	title string // as Spark's errors spell it
	new   func(codec.Options, *conf.Settings) (codec.Format, error)
}

var formats = map[string]registration{
	"avro":       {"Avro", avro.New},
	"binaryfile": {"binaryFile", binaryfile.New},
	savedCSV:     {"CSV", csv.NewSaved},
	"csv":        {"CSV", csv.New},
	"json":       {"JSON", json.New},
	"xml":        {"XML", xml.New},
	"text":       {"Text", text.New},
	"orc":        {"ORC", orc.New},
	"parquet":    {"Parquet", parquet.New},
	"pinot":      {"Pinot", pinot.New},
}

// ShortName returns the format for which Spark also takes the given name of a package.
func ShortName(format string) string {
	switch format {
	case "com.databricks.spark.avro", "org.apache.spark.sql.avro", "org.apache.spark.sql.avro.AvroFileFormat":
		return "avro"
	case "com.databricks.spark.csv":
		return "csv"
	case "com.databricks.spark.xml", "org.apache.spark.sql.execution.datasources.xml":
		return "xml"
	case "org.apache.spark.sql.json", "org.apache.spark.sql.execution.datasources.json":
		return "json"
	case "org.apache.spark.sql.parquet", "org.apache.spark.sql.execution.datasources.parquet":
		return "parquet"
	case "org.apache.spark.sql.execution.datasources.orc":
		return "orc"
	case "org.apache.pinot.connector.spark.v3.datasource.PinotDataSource", "org.apache.pinot.connector.spark.v4.datasource.PinotDataSource":
		return "pinot"
	}
	return format
}

// unbuiltFormats are the other sources that Spark's users name.
var unbuiltFormats = []string{
	"delta", "hive", "iceberg", "image", "jdbc", "kafka", "libsvm",
	"noop",
}

var (
	errNoFormat = sqlerr.Define("DATA_SOURCE_NOT_FOUND", "42K02", sqlerr.General,
		"There is no data source called <provider>.")
	errEmptyPath = sqlerr.Define("INVALID_EMPTY_LOCATION", "42K05", sqlerr.IllegalArgument,
		"The path cannot be empty.")
)

// access is what a read and a write both start from.
type access struct {
	format   codec.Format
	kind     string // its key in formats
	title    string
	options  codec.Options
	settings *conf.Settings
}

func newAccess(format string, given map[string]string, settings *conf.Settings) (access, error) {
	name := strings.ToLower(format)
	registered, ok := formats[name]
	if !ok && slices.Contains(unbuiltFormats, name) {
		return access{}, sqlerr.NotImplemented("the format %s", format)
	} else if !ok {
		return access{}, errNoFormat.New("provider", format)
	}
	a := access{kind: name, title: registered.title, options: codec.NewOptions(given), settings: settings}
	var err error
	if zone := a.options.Get("timeZone", ""); zone != "" {
		zoned := *settings
		if zoned.TimeZone, err = datetime.LoadZone(zone); err != nil {
			return access{}, err
		}
		a.settings = &zoned
	}
	a.format, err = registered.new(a.options, a.settings)
	return a, err
}

// find returns the position of the named column, or -1.
func (a *access) find(schema types.Schema, name string) int {
	name = a.settings.NameKey(name)
	return slices.IndexFunc(schema, func(f types.Field) bool { return a.settings.NameKey(f.Name) == name })
}

// checkNames fails if two fields at any depth have one name.
func (a *access) checkNames(schema types.Schema) (err error) {
	types.Struct(schema...).Contains(func(t *types.Type) bool {
		seen := make(map[string]bool, len(t.Fields))
		for _, f := range t.Fields {
			name := a.settings.NameKey(f.Name)
			if seen[name] {
				err = types.ErrColumnExists.New("columnName", types.Quote(name))
			}
			seen[name] = true
		}
		return err != nil
	})
	return err
}
