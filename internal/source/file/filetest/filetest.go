// Package filetest checks a text format against reads and writes that were recorded
// from Spark with tools/record_files.py.
package filetest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/parser"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Case is a file, and what Spark makes of it.
type Case struct {
	Text    string
	Schema  string // "" to infer one
	Options map[string]string

	Type  string
	Rows  []string // each as a struct that is cast to a string
	Error string   // the condition, or * for any

	// Written is the file that the rows make under the options Write, if there are any.
	Write   map[string]string
	Written string
}

// Replay checks the cases in a file of JSON lines, in large and in small pieces.
func Replay(t *testing.T, format, path string) {
	recorded, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range slices.Collect(bytes.Lines(recorded)) {
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			var c Case
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			c.check(t, format, "1000000", vector.BatchRows)
			c.check(t, format, "37", 2)
		})
	}
}

func (c Case) check(t *testing.T, format, splitBytes string, windowRows int) {
	options := map[string]string{"splitBytes": splitBytes}
	maps.Copy(options, c.Options)
	rows, err := Read(t, format, Save(t, c.Text), c.Schema, options, windowRows)
	if err != nil || c.Error != "" {
		if err == nil || c.Error != "*" && c.Error != sqlerr.Of(err).Name {
			t.Fatalf("got the error %v, want %q", err, c.Error)
		}
		return
	}
	if got := rows.Type.String(); got != c.Type {
		t.Fatalf("in splits of %s:\n got %s\nwant %s", splitBytes, got, c.Type)
	}
	got := Show(rows)
	for i := range min(len(got), len(c.Rows)) {
		if got[i] != c.Rows[i] {
			t.Fatalf("in splits of %s, row %d of %s:\n got %q\nwant %q", splitBytes, i, c.Type, got[i], c.Rows[i])
		}
	}
	if len(got) != len(c.Rows) {
		t.Fatalf("in splits of %s:\n got %q\nwant %q", splitBytes, got, c.Rows)
	}
	if c.Write != nil {
		if written, err := os.ReadFile(Write(t, format, rows, c.Write)); err != nil || string(written) != c.Written {
			t.Fatalf("wrote %v\n%s\nwant\n%s", err, written, c.Written)
		}
	}
}

// Save returns the path of a new file.
func Save(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Read returns the rows of a file as a struct vector.
func Read(t testing.TB, format, path, ddl string, options map[string]string, windowRows int) (*vector.Vector, error) {
	var schema types.Schema
	var err error
	if ddl != "" {
		if schema, err = parser.Schema(ddl); err != nil {
			t.Fatal(err)
		}
	}
	table, err := file.Open(t.Context(), format, []string{path}, schema, options, conf.Default())
	if err != nil {
		return nil, err
	}
	all := vector.New(types.Struct(table.Schema()...), 0)
	columns := make([]int, len(all.Children))
	for i := range columns {
		columns[i] = i
	}
	reader := table.NewReader(columns, windowRows)
	defer func() { _ = reader.Close() }()
	splits, err := table.Splits(t.Context(), nil)
	for i := 0; i < len(splits) && err == nil; i++ {
		err = reader.Open(t.Context(), splits[i])
		for n := 1; n > 0 && err == nil; all.Len += n {
			n, err = reader.Next()
			for c := 0; c < len(columns) && n > 0 && err == nil; c++ {
				var v *vector.Vector
				if v, err = reader.Column(c, nil); err == nil {
					all.Children[c].Append(v)
				}
			}
		}
	}
	return all, err
}

// Show casts each row to a string.
func Show(rows *vector.Vector) []string {
	show, shown := cast.Printer(rows.Type, cast.StyleCast, conf.Default()), make([]string, rows.Len)
	for i := range shown {
		shown[i] = string(show(nil, rows, i))
	}
	return shown
}

// Write writes the rows of a struct vector, and returns the path of their file.
func Write(t testing.TB, format string, rows *vector.Vector, options map[string]string) string {
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	folder := filepath.Join(t.TempDir(), "out")
	write, err := file.BeginWrite(t.Context(), file.WriteSpec{Format: format, Path: folder, Schema: rows.Type.Fields, Options: options, Settings: conf.Default()})
	must(err)
	defer write.Abort()
	sink, err := write.Open(0)
	must(err)
	must(sink.Write(&vector.Batch{Columns: rows.Children, Len: rows.Len}))
	must(sink.Close())
	must(write.Commit())
	paths, err := filepath.Glob(filepath.Join(folder, "part-*"))
	must(err)
	return paths[0]
}
