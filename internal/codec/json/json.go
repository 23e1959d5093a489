// Package json reads and writes JSON as Spark does, for files and for from_json and
// its kin.
//
// A scanner reads tokens where they lie. On it stand a decoder, which is compiled
// from a schema and fills vectors directly; an inferrer, which finds a schema; and
// the paths of get_json_object. A record is a line or, with multiLine, a file, and
// what follows its first value is ignored.
package json

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

const (
	defaultLimit = 1000 // of nesting, and of a number's digits
	// deepestLimit bounds the option maxNestingDepth, and with it the stack.
	deepestLimit = 10_000
)

// readOptions is the options of reading, parsed. It is immutable.
type readOptions struct {
	modes    *conf.Modes
	syntax   dialect
	policy   record.Policy
	temporal *record.Temporal
	decimals record.Decimals

	primitivesAsString, prefersDecimal, inferTimestamp, dropNulls, lastKeyWins bool
}

func newReadOptions(options codec.Options, settings *conf.Settings) (*readOptions, error) {
	o := &readOptions{policy: record.NewPolicy(options), lastKeyWins: settings.VariantDuplicates}
	flags := codec.Flags{Options: options}
	o.syntax = dialect{
		comments:     flags.Get("allowComments", false),
		bareNames:    flags.Get("allowUnquotedFieldNames", false),
		singleQuotes: flags.Get("allowSingleQuotes", true),
		leadingZeros: flags.Get("allowNumericLeadingZeros", false),
		nonNumeric:   flags.Get("allowNonNumericNumbers", true),
		anyEscape:    flags.Get("allowBackslashEscapingAnyCharacter", false),
		controls:     flags.Get("allowUnquotedControlChars", false),
	}
	o.primitivesAsString, o.prefersDecimal = flags.Get("primitivesAsString", false), flags.Get("prefersDecimal", false)
	o.inferTimestamp, o.dropNulls = flags.Get("inferTimestamp", false), flags.Get("dropFieldIfAllNull", false)
	var errs [4]error
	o.syntax.maxDepth, errs[0] = limit(options, "maxNestingDepth", deepestLimit)
	o.syntax.maxDigits, errs[1] = limit(options, "maxNumLen", 1<<31-1)
	o.temporal, errs[2] = record.NewTemporal(options, settings, true)
	o.temporal.DefaultFallback(settings.JSONDateFallback)
	o.modes = &settings.Modes
	o.decimals, errs[3] = record.NewDecimals(options)
	return o, cmp.Or(flags.Err, cmp.Or(errs[:]...))
}

func limit(options codec.Options, name string, most int) (int, error) {
	text := options.Get(name, strconv.Itoa(defaultLimit))
	if n, err := strconv.Atoi(text); err == nil && n >= 0 && n <= most {
		return n, nil
	}
	return 0, codec.ErrOption.New("option", name, "value", text, "expected", "a number up to "+strconv.Itoa(most))
}

func (o *readOptions) failsFast() bool { return o.policy.Mode == record.FailFast }

type format struct {
	textfile.Framing
	options  codec.Options
	settings *conf.Settings
	read     *readOptions // nil until the format is bound
	// recoded is whether an encoding is named. Spark then reads characters, not
	// bytes: it repairs bad ones, and reprints JSON that goes into a string column.
	recoded  bool
	sequence bool // see SequenceOption
}

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	f := &format{options: options, settings: settings, recoded: encodingName(options) != ""}
	var errs [4]error
	f.Framing, errs[0] = textfile.NewFraming(options)
	f.Whole, errs[1] = options.Bool("multiLine", false)
	f.Encoding, errs[2] = textfile.AnyEncoding(encodingName(options), "JSONOptions")
	f.sequence, errs[3] = options.Bool(SequenceOption, false)
	f.Repair, f.Whole = f.recoded, f.Whole || f.sequence
	return f, cmp.Or(errs[:]...)
}

func encodingName(options codec.Options) string {
	return options.Get("encoding", options.Get("charset", ""))
}

// ProjectionSensitive is true: a record is malformed only in the columns that are read.
func (f *format) ProjectionSensitive() bool { return true }

func (f *format) readOptions() (*readOptions, error) {
	name := strings.ToUpper(encodingName(f.options))
	switch {
	case f.Whole || f.Encoding == nil:
	case name == "UTF-16" || name == "UTF-32":
		return nil, codec.ErrOption.New("option", "encoding", "value", name, "expected", "one that ends in LE or BE, unless multiLine is set")
	case f.LineSep == nil:
		return nil, codec.ErrOption.New("option", "encoding", "value", name, "expected", "UTF-8, unless lineSep or multiLine is set")
	}
	return newReadOptions(f.options, f.settings)
}

func (f *format) Bind(schema types.Schema) (_ codec.Format, err error) {
	bound := *f
	if bound.read, err = f.readOptions(); err != nil {
		return nil, err
	}
	return &bound, cmp.Or(bound.read.policy.CheckSchema(schema), assemble.CheckBuilt("JSON", types.Struct(schema...)))
}

func (f *format) NewWriter(schema types.Schema) (codec.Writer, error) {
	printer, err := NewPrinter(types.Struct(schema...), f.options, f.settings)
	if err != nil {
		return nil, err
	}
	end := f.options.Get("lineSep", "\n")
	return textfile.NewWriter(f.options, textfile.Output{Extension: ".json", Encoding: f.Encoding, NewPrinter: func() textfile.Printer {
		own := printer.clone()
		return func(dst []byte, batch *vector.Batch) ([]byte, error) {
			own.Load(&vector.Vector{Len: batch.Len, Children: batch.Columns})
			for row := range batch.Len {
				dst = append(own.row(dst, row), end...)
			}
			return dst, nil
		}
	}})
}

// errIrregular says that a file cannot be read an element at a time.
var errIrregular = errors.New("not an array of well-formed objects")
