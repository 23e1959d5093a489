// Package avro reads and writes Avro container files and single values, as Spark does.
//
//	file  = "Obj" 1 | metadata | sync marker | blocks
//	block = count of records | size | records, compressed | sync marker
//
// A read has three schemas: the writer's, which says what the bytes are; the
// reader's, which is the writer's unless the option avroSchema gives another; and
// the SQL type. They are compiled together into steps that fill vectors.
//
// Every size is checked against the bytes that are really there before anything
// is allocated. Decoders and encoders stop with [codec.Fail].
package avro

import (
	"context"
	"io"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/rebase"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const (
	maxDepth       = 1000    // of a schema or a value
	maxParts       = 1 << 18 // of a schema, once its named types are expanded
	maxSchemaBytes = 16 << 20
	maxBlockBytes  = 1 << 30 // of a block, decompressed
	maxEmptyItems  = 1 << 24 // array elements that take no bytes, in one window
	maxRecursion   = 15      // the option recursiveFieldMaxDepth, as in Spark

	defaultSplitBytes = 8 << 20
)

var (
	errSchema    = sqlerr.Define("INVALID_AVRO_SCHEMA", "42K07", sqlerr.Analysis, "Cannot use the Avro schema: <reason>.")
	errRecursion = sqlerr.Define("STDS_INVALID_OPTION_VALUE.WITH_MESSAGE", "42616", sqlerr.Analysis,
		"Invalid value for source option '<optionName>': <message>")
)

// Format is Avro under one reader's or writer's options.
type Format struct {
	settings *conf.Settings
	options  codec.Options
	calendar rebase.Calendar

	given        *node // the option avroSchema
	givenText    string
	positional   bool
	stableNames  bool
	anyExtension bool
	recursion    int
	splitBytes   int64

	table types.Schema // the columns that are not partition columns
}

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	delete(options, "mergeschema") // Spark takes the schema of one Avro file, whatever this says
	return ForValues(options, settings)
}

// ForValues returns the format for from_avro and its kin.
func ForValues(options codec.Options, settings *conf.Settings) (*Format, error) {
	f := &Format{settings: settings, options: options}
	return f, withSchema(func() {
		f.calendar = rebase.New("Avro", "datetimeRebaseMode", options, settings)
		f.positional = f.options.Flag("positionalFieldMatching", false)
		f.stableNames = f.options.Flag("enableStableIdentifiersForUnionType", false)
		f.anyExtension = f.options.Flag("ignoreExtension", true)
		if f.recursion = int(f.number("recursiveFieldMaxDepth", -1, -1<<31, 1<<31-1)); f.recursion > maxRecursion {
			codec.Stop(errRecursion.New("optionName", "recursiveFieldMaxDepth", "message", "Should not be greater than "+strconv.Itoa(maxRecursion)+"."))
		}
		f.splitBytes = f.number("splitBytes", defaultSplitBytes, 1, 1<<40)
		text, given := options["avroschema"]
		if location, ok := options["avroschemaurl"]; ok && !given {
			text, given = readSchema(location), true
		}
		if given {
			f.given, f.givenText = parseSchema(text), text
		}
	})
}

func readSchema(location string) string {
	files, path, err := store.Locate(location)
	check(err)
	file := must(files.Open(context.Background(), path))
	defer func() { _ = file.Close() }()
	if file.Entry().Size > maxSchemaBytes {
		codec.Fail("%s is larger than the limit of %d bytes", file.URI(), maxSchemaBytes)
	}
	return string(must(io.ReadAll(io.NewSectionReader(file, 0, file.Entry().Size))))
}

func (f *Format) number(name string, fallback, least, most int64) int64 {
	text := f.options.Get(name, strconv.FormatInt(fallback, 10))
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < least || n > most {
		codec.Stop(codec.ErrOption.New("option", name, "value", text,
			"expected", "a number from "+strconv.FormatInt(max(least, -1), 10)+" to "+strconv.FormatInt(most, 10)))
	}
	return n
}

// withSchema runs work whose failures, unless labelled, are a schema's fault.
func withSchema(work func()) error { return labelled(errSchema, work) }

func labelled(condition sqlerr.Condition, work func()) error {
	err := codec.Attempt(work)
	if _, ok := err.(*sqlerr.Error); ok || err == nil {
		return err
	}
	return condition.New("reason", err.Error())
}

// Bind implements [codec.Binder].
func (f *Format) Bind(schema types.Schema) (codec.Format, error) {
	bound := *f
	bound.table = schema
	return &bound, checkTypes(schema)
}

func checkTypes(schema types.Schema) error {
	return codec.CheckTypes("Avro", schema, func(t *types.Type) bool {
		return !t.Contains(func(t *types.Type) bool {
			_, plain := plainTypes[t.Kind]
			return !plain && !t.IsNested() && !t.IsANSIInterval() && t.Kind != types.KindDecimal
		})
	})
}
