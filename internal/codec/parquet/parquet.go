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
	"errors"
	"fmt"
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

// failure is the panic by which decoding stops.
type failure struct{ err error }

// fail stops decoding because the file is damaged.
func fail(format string, args ...any) { stop(fmt.Errorf(format, args...)) }

func stop(err error) { panic(failure{err}) }

// attempt runs decode, and returns the error that stopped it.
func attempt(decode func()) (err error) {
	defer func() {
		switch stopped := recover().(type) {
		case nil:
		case failure:
			err = stopped.err
		default:
			panic(stopped)
		}
	}()
	decode()
	return nil
}

// labelled gives an error that has no condition the given one.
func labelled(err error, condition sqlerr.Condition, path string) error {
	if _, ok := errors.AsType[*sqlerr.Error](err); ok || err == nil {
		return err
	}
	return codec.FileError(condition, path, err)
}
