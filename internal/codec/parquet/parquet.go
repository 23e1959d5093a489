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
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// Format is Parquet under one reader's or writer's options.
type Format struct {
	settings                *conf.Settings
	options                 codec.Options
	datetimeMode, int96Mode rebaseMode
}

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	f := &Format{settings: settings, options: options}
	var err error
	if f.datetimeMode, err = rebaseOption(options, datetimeOption); err != nil {
		return nil, err
	}
	if f.int96Mode, err = rebaseOption(options, int96Option); err != nil {
		return nil, err
	}
	for name := range options {
		if strings.HasPrefix(name, "parquet.encryption.") || strings.HasPrefix(name, "parquet.crypto.") {
			return nil, sqlerr.NotImplemented("Parquet encryption")
		}
	}
	return f, nil
}

var fail, stop, attempt, labelled = codec.Fail, codec.Stop, codec.Attempt, codec.Labelled
