package spill

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

const prefix = "firesteel-spill-"

// swept holds the folders that this process has cleared.
var swept sync.Map

// createUnnamed returns a file that only its user can read, and removes its name. A
// process that was killed between the two left an empty file, which the next removes.
func createUnnamed(folder string) (*os.File, error) {
	if _, done := swept.LoadOrStore(folder, true); !done {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) && entry.Type().IsRegular() {
				_ = os.Remove(filepath.Join(folder, entry.Name())) // it may be another user's
			}
		}
	}
	file, err := os.CreateTemp(folder, prefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
