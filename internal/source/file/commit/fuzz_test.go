package commit

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/firesteel-sql/firesteel/internal/store"
)

func FuzzJournal(f *testing.F) {
	f.Add((&journal{remove: []string{"a=1/part 0", "_SUCCESS"}, add: []string{"é%/b"}}).encode())
	at := filepath.Join(f.TempDir(), "journal")
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(data []byte) (journal, error) {
			if err := os.WriteFile(at, data, 0o600); err != nil {
				t.Fatal(err)
			}
			return readJournal(t.Context(), store.Local{}, at)
		}
		j, err := read(data)
		if err != nil {
			return
		}
		for _, name := range slices.Concat(j.add, j.remove) {
			if !strings.HasPrefix(path.Join("/table", name)+"/", "/table/") {
				t.Errorf("%q leaves the folder", name)
			}
		}
		if again, err := read(j.encode()); err != nil || !slices.Equal(again.add, j.add) || !slices.Equal(again.remove, j.remove) {
			t.Errorf("%q came back as %q, %v", j, again, err)
		}
	})
}
