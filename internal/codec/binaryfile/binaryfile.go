// Package binaryfile is Spark's binaryFile format: a row for each file, with its bytes.
package binaryfile

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var schema = types.Schema{
	{Name: "path", Type: types.String}, {Name: "modificationTime", Type: types.Timestamp},
	{Name: "length", Type: types.Long}, {Name: "content", Type: types.Binary},
}

var (
	errWrite = sqlerr.Define("_LEGACY_ERROR_TEMP_2075", "0A000", sqlerr.Unsupported,
		"Write is not supported for binary file data source.")
	errColumn = sqlerr.Define("_LEGACY_ERROR_TEMP_2077", "0A000", sqlerr.Runtime,
		"Unsupported field name: <fieldName>. The columns are path STRING, modificationTime TIMESTAMP, length BIGINT and content BINARY.")
)

type format struct{}

// New returns the format, which has no options of its own.
func New(codec.Options, *conf.Settings) (codec.Format, error) { return format{}, nil }

func (format) InferSchema(codec.Files) (types.Schema, error) { return schema, nil }

func (f format) Bind(given types.Schema) (codec.Format, error) {
	for _, field := range given {
		if !slices.ContainsFunc(schema, func(own types.Field) bool { return own.Name == field.Name && own.Type.Kind == field.Type.Kind }) {
			return nil, errColumn.New("fieldName", field.Name)
		}
	}
	return f, nil
}

func (format) NewWriter(types.Schema) (codec.Writer, error) { return nil, errWrite.New() }

type layout struct{ *textfile.Layout }

func (format) Inspect(file store.File) (codec.Layout, error) {
	return layout{textfile.OneBlock(file.Entry().Size, 1)}, nil
}

func (l layout) Bounds(column types.Field) []source.ColumnStatistics {
	if column.Name == "length" {
		return []source.ColumnStatistics{{Min: l.Size, Max: l.Size, NoNulls: true}}
	}
	return l.Layout.Bounds(column)
}

type decoder struct {
	columns types.Schema
	vectors []vector.Vector
	file    store.File
	unread  int
	content []byte
}

func (format) NewDecoder(columns types.Schema, _ int) codec.Decoder {
	return &decoder{columns: columns, vectors: make([]vector.Vector, len(columns))}
}

func (d *decoder) Open(file store.File, _ codec.Layout, _ int) error {
	d.file, d.unread = file, 1
	return nil
}

func (d *decoder) Next() (rows int, err error) {
	rows, d.unread = d.unread, 0
	return rows, nil
}

func (d *decoder) Column(i int, rows []uint32) (*vector.Vector, error) {
	v, entry := &d.vectors[i], d.file.Entry()
	if v.Reset(d.columns[i].Type, 0); rows != nil && len(rows) == 0 {
		return v, nil
	}
	switch d.columns[i].Name {
	case "path":
		v.AppendString(strings.Replace(d.file.URI(), "file:///", "file:/", 1))
	case "modificationTime":
		v.AppendValue(entry.Modified.UnixMilli() * 1000)
	case "length":
		v.AppendValue(entry.Size)
	default:
		if entry.Size > math.MaxInt32 {
			return nil, codec.FileError(codec.ErrRead, d.file.URI(), fmt.Errorf("its %d bytes are more than a value can hold", entry.Size))
		}
		d.content = hot.Sized(d.content, int(entry.Size))
		if n, err := d.file.ReadAt(d.content, 0); n < len(d.content) {
			return nil, codec.FileError(codec.ErrRead, d.file.URI(), err)
		}
		v.Reset(d.columns[i].Type, 1)
		vector.Values[vector.View](v)[0] = vector.MakeView(d.content, v.ShareBuffers(d.content), 0)
	}
	return v, nil
}

func (d *decoder) Close() {}
