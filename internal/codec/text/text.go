// Package text is Spark's text format: one string column, with a row for each
// line or each file.
package text

import (
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errColumns = sqlerr.Define("_LEGACY_ERROR_TEMP_1290", "0A000", sqlerr.Analysis,
	"Text data source supports only a single column, and you have <schemaSize> columns.")

type format struct {
	textfile.Framing
	options codec.Options
}

// New returns the format under the given options.
func New(options codec.Options, _ *conf.Settings) (codec.Format, error) {
	framing, err := textfile.NewFraming(options)
	if err != nil {
		return nil, err
	}
	framing.Whole, err = options.Bool("wholetext", false)
	framing.KeepMark = framing.Whole
	return &format{framing, options}, err
}

func (f *format) InferSchema(codec.Files) (types.Schema, error) {
	return types.Schema{{Name: "value", Type: types.String, Nullable: true}}, nil
}

func (f *format) Bind(schema types.Schema) (codec.Format, error) { return f, check(schema) }

func check(schema types.Schema) error {
	err := codec.CheckTypes("Text", schema, func(t *types.Type) bool { return t.Kind == types.KindString })
	if err == nil && len(schema) > 1 {
		return errColumns.New("schemaSize", strconv.Itoa(len(schema)))
	}
	return err
}

type decoder struct {
	reader     textfile.Reader
	t          *types.Type
	windowRows int
	chunk      []byte
	rest       []byte // of the chunk
	views      []vector.View
	all, some  vector.Vector
}

func (f *format) NewDecoder(columns types.Schema, windowRows int) codec.Decoder {
	d := &decoder{reader: textfile.Reader{Framing: &f.Framing}, t: types.String, windowRows: windowRows}
	if len(columns) > 0 {
		d.t = columns[0].Type
	}
	return d
}

func (d *decoder) Open(file store.File, layout codec.Layout, block int) error {
	d.rest = nil
	return d.reader.Open(file, layout, block)
}

func (d *decoder) Next() (rows int, err error) {
	d.views = d.views[:0]
	if d.reader.Framing.Whole {
		if !d.reader.AtEnd() {
			d.chunk, err = d.reader.All()
			d.views = append(d.views, vector.MakeView(d.chunk, 0, 0))
		}
		return len(d.views), err
	}
	if len(d.rest) == 0 {
		d.chunk, err = d.reader.Next(0)
		d.rest = d.chunk
	}
	for len(d.rest) > 0 && len(d.views) < d.windowRows {
		line, rest := d.reader.Framing.CutLine(d.rest)
		d.views, d.rest = append(d.views, vector.MakeView(line, 0, len(d.chunk)-len(d.rest))), rest
	}
	return len(d.views), err
}

func (d *decoder) Column(_ int, rows []uint32) (*vector.Vector, error) {
	d.all.Reset(d.t, 0)
	d.all.Len, d.all.Data = len(d.views), vector.AsBytes(d.views)
	if d.all.ShareBuffers(d.chunk); rows == nil {
		return &d.all, nil
	}
	d.some.Gather(&d.all, rows)
	return &d.some, nil
}

func (d *decoder) Close() { d.reader.Close() }

func (f *format) NewWriter(schema types.Schema) (codec.Writer, error) {
	if err := check(schema); err != nil {
		return nil, err
	}
	end := f.options.Get("lineSep", "\n")
	printLines := func(dst []byte, batch *vector.Batch) ([]byte, error) {
		for row := range batch.Len {
			if v, i := batch.Columns[0].Locate(row); !v.IsNull(i) {
				dst = append(dst, v.Bytes(i)...)
			}
			dst = append(dst, end...)
		}
		return dst, nil
	}
	return textfile.NewWriter(f.options, textfile.Output{Extension: ".txt", NewPrinter: func() textfile.Printer { return printLines }})
}
