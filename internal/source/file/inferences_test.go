package file_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func TestASchemaIsInferredOnceForAVersionOfAFile(t *testing.T) {
	var inferences file.Inferences
	path, settings := filepath.Join(t.TempDir(), "a.json"), conf.Default()
	// The second text passes for the first, which shows that it is not read.
	for _, step := range []struct {
		text     string
		modified int64
		want     *types.Type
	}{{`{"a":123}`, 1, types.Long}, {`{"a":"x"}`, 1, types.Long}, {`{"a":"x"}`, 2, types.String}} {
		if err := os.WriteFile(path, []byte(step.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(path, time.Time{}, time.Unix(step.modified, 0)); err != nil {
			t.Fatal(err)
		}
		table, err := inferences.Open(t.Context(), "json", []string{path}, nil, nil, settings)
		if err != nil {
			t.Fatal(err)
		}
		if got := table.Schema()[0].Type; got.Kind != step.want.Kind {
			t.Errorf("%+v: got %s", step, got)
		}
	}
}
