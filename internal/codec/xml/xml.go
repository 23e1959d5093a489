// Package xml reads and writes XML as Spark does, for files and for from_xml and
// its kin.
//
// Each row's element is first parsed into a flat list of nodes, which a converter
// turns into a row, or an inferrer into a type. The parser knows XML's five entities
// and no others: it skips a DOCTYPE, and never opens what one names.
package xml

import (
	"cmp"
	"maps"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errNoRowTag = sqlerr.Define("XML_ROW_TAG_MISSING", "42KDF", sqlerr.Analysis,
	"The option <rowTag> is required to read and write XML files.")

// layout is the options that reading and writing share.
type layout struct {
	rowTag, attributePrefix, valueTag string

	nullValue    string
	hasNullValue bool
}

func newLayout(options codec.Options) (l layout, err error) {
	l.rowTag, l.valueTag = strings.TrimSpace(options.Get("rowTag", "ROW")), options.Get("valueTag", "_VALUE")
	l.attributePrefix = options.Get("attributePrefix", "_")
	l.nullValue, l.hasNullValue = options["nullvalue"]
	if err = checkTag("rowTag", l.rowTag); err == nil && (l.valueTag == "" || l.valueTag == l.attributePrefix) {
		err = codec.ErrOption.New("option", "valueTag", "value", l.valueTag, "expected", "a name other than the attributePrefix")
	}
	return l, err
}

func checkTag(option, tag string) error {
	if tag == "" || strings.HasPrefix(tag, "<") || strings.HasSuffix(tag, ">") {
		return codec.ErrOption.New("option", option, "value", tag, "expected", "a name without angle brackets")
	}
	return nil
}

// readOptions is the options of reading, parsed. It is immutable.
type readOptions struct {
	layout
	policy   record.Policy
	temporal *record.Temporal
	decimals record.Decimals
	wildcard string

	noAttributes, trim, noNamespaces, caseSensitive bool
	inferTypes, prefersDecimal                      bool
	isoDates                                        bool // a date is yyyy-MM-dd and nothing else
}

func newReadOptions(options codec.Options, settings *conf.Settings) (*readOptions, error) {
	if options.Get("rowValidationXSDPath", "") != "" {
		return nil, sqlerr.NotImplemented("the option rowValidationXSDPath")
	}
	flags := codec.Flags{Options: options}
	o := &readOptions{
		policy: record.NewPolicy(options), wildcard: options.Get("wildcardColName", "xs_any"),
		noAttributes: flags.Get("excludeAttribute", false), trim: flags.Get("ignoreSurroundingSpaces", true),
		noNamespaces: flags.Get("ignoreNamespace", false), caseSensitive: settings.CaseSensitive,
		inferTypes: flags.Get("inferSchema", true), prefersDecimal: flags.Get("prefersDecimal", false),
	}
	if o.isoDates = flags.Get("preferDate", true) && options.Get("dateFormat", "") == ""; o.isoDates {
		options = maps.Collect(maps.All(options))
		options["dateformat"] = "yyyy-MM-dd"
	}
	var errs [3]error
	o.layout, errs[0] = newLayout(options)
	o.temporal, errs[1] = record.NewTemporal(options, settings, true)
	o.temporal.DefaultFallback(new(false))
	o.decimals, errs[2] = record.NewDecimals(options)
	return o, cmp.Or(flags.Err, cmp.Or(errs[:]...))
}

// checkSchema refuses what cannot be read, such as an array that is no field: only
// a repeated element makes one.
func (o *readOptions) checkSchema(schema types.Schema) error {
	return cmp.Or(o.policy.CheckSchema(schema), assemble.CheckBuilt("XML", types.Struct(schema...)),
		codec.CheckTypes("XML", schema, func(t *types.Type) bool {
			return !t.Contains(func(t *types.Type) bool { return t.Elem != nil && t.Elem.Kind == types.KindArray })
		}))
}

type format struct {
	framing  textfile.Framing
	options  codec.Options
	settings *conf.Settings
	read     *readOptions
	readErr  error // a write does not mind it
}

// New returns the format under the given options.
func New(options codec.Options, settings *conf.Settings) (codec.Format, error) {
	if _, given := options["rowtag"]; !given {
		return nil, errNoRowTag.New("rowTag", "`rowTag`")
	}
	f := &format{options: options, settings: settings}
	f.read, f.readErr = newReadOptions(options, settings)
	var errs [2]error
	f.framing, errs[0] = textfile.NewFraming(codec.Options{})
	f.framing.Encoding, errs[1] = textfile.AnyEncoding(options.Get("encoding", options.Get("charset", "")), "XmlOptions")
	f.framing.Whole = true
	return f, cmp.Or(errs[:]...)
}

// ProjectionSensitive is true: a record is malformed only in the columns that are read.
func (f *format) ProjectionSensitive() bool { return true }

func (f *format) Bind(schema types.Schema) (codec.Format, error) {
	if f.readErr != nil {
		return nil, f.readErr
	}
	if multiLine, err := f.options.Bool("multiLine", true); !multiLine {
		return nil, cmp.Or(err, error(sqlerr.NotImplemented("XML files with multiLine set to false")))
	}
	return f, f.read.checkSchema(schema)
}
