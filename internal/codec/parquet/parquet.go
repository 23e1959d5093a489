// Package parquet reads and writes Parquet files as Spark does.
//
// A file is row groups; a row group is one chunk for each leaf column; a chunk is
// an optional dictionary and then pages:
//
//	page = header | repetition levels | definition levels | values that are not null
//
// Reading is lazy at each step: a chunk is not read, nor a page decompressed,
// until a window asks for its rows. Values go through three forms:
//
//	page bytes ─valueDecoder─► values (physical) ─conversion─► vector (Spark's type)
//
// A dictionary is converted once, and its pages yield only codes.
//
// Decoders check every size that a file claims, and stop with [fail], which the
// package's entry points turn into an error that names the file.
package parquet

import (
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Format is Parquet under one reader's or writer's options.
type Format struct {
	settings          *conf.Settings
	options           codec.Options
	datetimes, int96s calendar // of files that Spark did not write

	binaryAsString, inferNTZ, nanosAsLong bool
	localInt96s                           bool // Impala's, which are wall-clock times
	byFieldID, ignoreMissingIDs           bool
}

// settingPrefix starts the names of the options that carry Spark's settings.
const settingPrefix = "spark.sql.parquet."

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	f := &Format{settings: settings, options: options}
	if err := attempt(f.configure); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Format) configure() {
	f.datetimes, f.int96s = f.calendar("datetimeRebaseMode"), f.calendar("int96RebaseMode")
	f.binaryAsString = f.options.Flag(settingPrefix+"binaryAsString", false)
	f.inferNTZ = f.options.Flag(settingPrefix+"inferTimestampNTZ.enabled", true)
	f.nanosAsLong = f.options.Flag("spark.sql.legacy.parquet.nanosAsLong", false)
	f.localInt96s = f.options.Flag(settingPrefix+"int96TimestampConversion", false)
	f.byFieldID = f.options.Flag(settingPrefix+"fieldId.read.enabled", false)
	f.ignoreMissingIDs = f.options.Flag(settingPrefix+"fieldId.read.ignoreMissing", false)
	if f.options.Flag("parquet.page.verify-checksum.enabled", false) {
		stop(sqlerr.NotImplemented("verifying the checksums of Parquet pages"))
	}
	for name := range f.options {
		if strings.HasPrefix(name, "parquet.encryption.") || strings.HasPrefix(name, "parquet.crypto.") {
			stop(sqlerr.NotImplemented("Parquet encryption"))
		}
	}
}

// positive returns an option that is a number above zero.
func (f *Format) positive(option string, fallback float64) float64 {
	text := f.options.Get(option, "")
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !(value > 0) {
		stop(codec.ErrOption.New("option", option, "value", text, "expected", "a number above zero"))
	}
	return min(value, 1<<62)
}

var fail, stop, attempt, labelled = codec.Fail, codec.Stop, codec.Attempt, codec.Labelled
