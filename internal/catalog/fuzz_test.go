package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/fuzztest"
)

func FuzzEntry(f *testing.F) {
	const schema = `"schema":{"type":"struct","fields":[{"name":"a","type":"long","nullable":true,"metadata":{}}]}`
	f.Add(`{"version":2,"entry":{"kind":"EXTERNAL",` + schema + `,"location":"t","partitionBy":["a"],"buckets":{"count":2,"by":["a"]},"created":"2025-01-01T00:00:00Z"}}`)
	f.Add(`{"version":1,"entry":{"kind":"VIEW",` + schema + `,"query":{"text":"select 1","columns":["1"]},"statistics":{"bytes":1}}}`)
	c, name := Open("file:"+f.TempDir()), TableName{"d", "t"}
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{databaseFile("d"), tableFile(name), functionFile(name)} {
			if err := errors.Join(os.MkdirAll(filepath.Dir(c.path(file)), 0o700), os.WriteFile(c.path(file), []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		fuzztest.Check(t, func() error {
			_, _ = c.Database(t.Context(), "d")
			_, _ = c.Function(t.Context(), name)
			table, err := c.Table(t.Context(), name)
			if table != nil {
				table.PartitionColumns()
				encode(table)
			}
			return err
		})
	})
}
