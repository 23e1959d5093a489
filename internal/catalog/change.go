package catalog

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	pendingFile = "pending.json"
	lockFile    = "lock"
	// stagePrefix starts the name of a folder whose content is not, or no longer, a table's.
	stagePrefix = ".firesteel-table-"
)

// locked runs do while no other goroutine or process changes the catalog.
func (c *Catalog) locked(ctx context.Context, do func() error) error {
	if c.root == "" {
		return sqlerr.NotImplemented("a warehouse that is not on a local disk (%s)", c.warehouse)
	}
	if err := os.MkdirAll(c.path(""), 0o777); err != nil {
		return c.failed(err)
	}
	lease, err := store.Local{}.Lock(ctx, c.path(lockFile))
	for errors.Is(err, store.ErrLocked) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Millisecond):
			lease, err = store.Local{}.Lock(ctx, c.path(lockFile))
		}
	}
	if err != nil {
		return c.failed(err)
	}
	defer lease.Close()
	var pending change
	found, err := c.read(pendingFile, &pending)
	if found {
		err = c.finish(pending)
	}
	if err != nil {
		return err
	}
	return do()
}

// settle waits for a change that is under way, or finishes that of a dead process.
func (c *Catalog) settle(ctx context.Context) error {
	if c.root == "" || !exists(c.path(pendingFile)) {
		return nil
	}
	return c.locked(ctx, func() error { return nil })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// change is steps that happen together, in this order. Each can be done twice.
// Folders are named as locations are stored, and files from the catalog's folder.
type change struct {
	Move   *move                      `json:"move,omitempty"`
	Put    map[string]json.RawMessage `json:"put,omitempty"`
	Forget []string                   `json:"forget,omitempty"`
	Delete []string                   `json:"delete,omitempty"`
}

// move renames a folder. What was in its way goes Aside.
type move struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Aside string `json:"aside,omitempty"`
}

func (c *Catalog) commit(ch change) error {
	if err := c.write(pendingFile, encode(ch)); err != nil {
		return err
	}
	return c.finish(ch)
}

func (c *Catalog) finish(ch change) error {
	done := func(err error) error { return c.failed(errors.Join(err, os.Remove(c.path(pendingFile)))) }
	if ch.Move != nil {
		if err := c.move(*ch.Move); err != nil {
			return done(err) // nothing has changed
		}
	}
	for file, entry := range ch.Put {
		if err := c.write(file, entry); err != nil {
			return err
		}
	}
	for _, file := range ch.Forget {
		if err := os.RemoveAll(c.path(file)); err != nil {
			return c.failed(err)
		}
		syncFolder(filepath.Dir(c.path(file)))
	}
	var err error // data that cannot be deleted must not block the catalog
	for _, folder := range ch.Delete {
		err = errors.Join(err, os.RemoveAll(c.folder(folder)))
	}
	err = done(err)
	syncFolder(c.path(""))
	return err
}

// folder returns the path of a stored location on the local disk.
func (c *Catalog) folder(stored string) string {
	path, _ := localPath(c.absolute(stored))
	return path
}

func (c *Catalog) move(m move) error {
	from, to := c.folder(m.From), c.folder(m.To)
	if !exists(from) {
		return nil
	}
	if m.Aside != "" && exists(to) {
		if err := os.Rename(to, c.folder(m.Aside)); err != nil {
			return err
		}
	}
	_ = os.Remove(to) // an empty folder may be there
	err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to))
	if err != nil && m.Aside != "" && exists(c.folder(m.Aside)) {
		err = errors.Join(err, os.Rename(c.folder(m.Aside), to))
	}
	syncFolder(filepath.Dir(to))
	return err
}

// stage is a hidden folder in which a managed table's data is made.
type stage struct {
	folder string
	lease  store.Lease // tells that its process lives
}

// newStage makes a stage in a database's folder. The caller holds the catalog's lock.
func newStage(parent string) (*stage, error) {
	sweep(parent)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp(parent, stagePrefix)
	if err != nil {
		return nil, err
	}
	return takeStage(folder)
}

func takeStage(folder string) (*stage, error) {
	lease, err := store.Local{}.Lock(context.Background(), filepath.Join(folder, lockFile))
	return &stage{folder, lease}, err
}

func (s *stage) close() {
	_ = os.RemoveAll(s.folder) // or else the next sweep does
	_ = s.lease.Close()
}

// sweep deletes the stages of dead processes. The caller holds the catalog's lock.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if s, err := takeStage(filepath.Join(parent, entry.Name())); err == nil {
			s.close()
		}
	}
}
