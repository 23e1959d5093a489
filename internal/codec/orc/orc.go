// Package orc reads and writes ORC files as Spark does.
//
//	file   = "ORC" | stripes | stripe statistics | footer | postscript | its length
//	stripe = index streams | data streams | stripe footer
//	stream = chunks, each a 3-byte header and bytes that may be compressed
//
// Each node of the type tree is a column with a few streams. PRESENT has a bit for
// each of the parent's values that is not null, and the other streams describe only
// the column's values that are not null.
//
// Streams are read a chunk at a time, and not before a window asks for them.
// Memory grows with the bytes that a file really holds, never with a size that it
// claims. Decoders stop with [codec.Fail].
package orc

import (
	"strconv"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Format is ORC under one reader's or writer's options.
type Format struct {
	settings *conf.Settings
	options  codec.Options
	// zone stands for the JVM's, by which Spark reads and writes ORC's timestamps
	// whatever the session's is.
	zone *datetime.Zone

	table            types.Schema // the columns that are not partition columns
	positional       bool
	positionalLevels int
	assumeGregorian  bool // of a file that does not name its calendar
}

var machineZone = sync.OnceValues(func() (*datetime.Zone, error) { return namedZone(conf.MachineTimeZone()) })

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	f := &Format{settings: settings, options: options}
	for _, name := range []string{"orc.encrypt", "orc.mask", "orc.key.provider", "hadoop.security.key.provider.path"} {
		if options.Get(name, "") != "" {
			return nil, sqlerr.NotImplemented("ORC encryption")
		}
	}
	var err error
	if f.positional, err = options.Bool("orc.force.positional.evolution", false); err != nil {
		return nil, err
	}
	if f.positionalLevels, err = f.count("orc.force.positional.evolution.level", 1); err != nil {
		return nil, err
	}
	if f.assumeGregorian, err = options.Bool("orc.proleptic.gregorian.default", false); err != nil {
		return nil, err
	}
	f.zone, err = machineZone()
	return f, err
}

// count returns an option that is a positive number.
func (f *Format) count(name string, fallback int) (int, error) {
	text := f.options.Get(name, strconv.Itoa(fallback))
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n <= 0 {
		return 0, codec.ErrOption.New("option", name, "value", text, "expected", "a positive number")
	}
	return n, nil
}

// Bind implements [codec.Binder]. It changes f itself, which layouts refer to.
func (f *Format) Bind(schema types.Schema) (codec.Format, error) {
	f.table = schema
	return f, checkTypes(schema)
}

func checkTypes(schema types.Schema) error {
	return codec.CheckTypes("ORC", schema, func(t *types.Type) bool {
		return !t.Contains(func(t *types.Type) bool { _, ok := storedKinds[t.Kind]; return !ok })
	})
}
