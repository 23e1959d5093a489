package catalog

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// formatVersion is the latest that a file may have. Raise it when an older release
// would misread a new file, and add a sample under testdata.
const formatVersion = 2

// versionOf returns the oldest version whose readers understand all of an entry.
func versionOf(entry json.RawMessage) int {
	var t struct{ PartitionLocations map[string]string }
	if json.Unmarshal(entry, &t) == nil && len(t.PartitionLocations) > 0 {
		return 2
	}
	return 1
}

var (
	errVersion = sqlerr.Define("UNSUPPORTED_CATALOG_VERSION", "0A000", sqlerr.Analysis,
		"<path> has the catalog format <version>, from a newer Firesteel. This one reads up to <supported>: upgrade it.")
	errCorrupt = sqlerr.Define("CORRUPT_CATALOG_FILE", "XX001", sqlerr.Analysis,
		"The catalog's file <path> is damaged: <reason>.")
	errAccess = sqlerr.Define("CATALOG_ACCESS_FAILED", "58030", sqlerr.General,
		"Cannot use the catalog in <warehouse>: <reason>.")
	errUnfinished = sqlerr.Define("CATALOG_CHANGE_UNFINISHED", "58030", sqlerr.General,
		"A change to the catalog in <warehouse> is recorded, and the next statement will try to finish it. It stopped because of this: <reason>.")
)

// record is what every file of the catalog holds.
type record struct {
	Version int             `json:"version"`
	Entry   json.RawMessage `json:"entry"`
}

func (c *Catalog) path(file string) string { return filepath.Join(c.root, homeFolder, file) }

// failed labels an error of the file system's.
func (c *Catalog) failed(err error) error {
	if err == nil {
		return nil
	}
	return errAccess.New("warehouse", c.warehouse, "reason", err.Error()).Because(err)
}

// read decodes a file into entry, and reports whether there is one.
func (c *Catalog) read(file string, entry any) (bool, error) {
	if c.root == "" {
		return false, nil
	}
	text, err := readFile(c.path(file))
	if missing(err) {
		return false, nil
	} else if err != nil {
		return false, c.failed(err)
	}
	var r record
	if err = json.Unmarshal(text, &r); r.Version > formatVersion {
		return false, errVersion.New("path", c.path(file), "version", strconv.Itoa(r.Version), "supported", strconv.Itoa(formatVersion))
	}
	if err == nil {
		err = json.Unmarshal(r.Entry, entry)
	}
	if err != nil {
		return false, errCorrupt.New("path", c.path(file), "reason", err.Error())
	}
	return true, nil
}

func encode(entry any) json.RawMessage {
	text, _ := json.Marshal(entry) // entries are plain data
	return text
}

// write replaces a file at one stroke, and durably. The caller holds the lock.
func (c *Catalog) write(file string, entry json.RawMessage) error {
	text, _ := json.MarshalIndent(record{versionOf(entry), entry}, "", "  ")
	path, draft := c.path(file), c.path("draft")
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return c.failed(err)
	}
	_ = remove(draft) // one that a crash left would keep its permissions
	err := writeNew(draft, append(text, '\n'), permissions(entry))
	if err == nil {
		err = rename(draft, path)
	}
	syncFolder(filepath.Dir(path))
	return c.failed(err)
}

// permissions keeps an entry from other users if its options hold a secret.
func permissions(entry json.RawMessage) os.FileMode {
	var table struct{ Options map[string]string }
	_ = json.Unmarshal(entry, &table) // other entries have none
	for key, value := range table.Options {
		if redact.By(nil).Value(key, value) != value {
			return 0o600
		}
	}
	return 0o666
}
