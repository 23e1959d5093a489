package catalog

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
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
	if err := makeFolder(c.path("")); err != nil {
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
	if c.root == "" {
		return nil
	}
	if pending, err := exists(c.path(pendingFile)); !pending {
		return c.failed(err)
	}
	return c.locked(ctx, func() error { return nil })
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

// finish makes a recorded change. If it fails, it has either changed nothing and
// dropped the record, or it gives [errUnfinished].
func (c *Catalog) finish(ch change) error {
	unfinished := func(err error) error {
		return errUnfinished.New("warehouse", c.warehouse, "reason", err.Error()).Because(err)
	}
	if ch.Move != nil {
		if untouched, err := c.move(*ch.Move); err != nil && untouched && remove(c.path(pendingFile)) == nil {
			return c.failed(err)
		} else if err != nil {
			return unfinished(err)
		}
	}
	for file, entry := range ch.Put {
		if err := c.write(file, entry); err != nil {
			return unfinished(errors.Unwrap(err))
		}
	}
	for _, file := range ch.Forget {
		if err := removeAll(c.path(file)); err != nil {
			return unfinished(err)
		}
		syncFolder(filepath.Dir(c.path(file)))
	}
	var undeleted error // data that cannot be deleted must not block the catalog
	for _, folder := range ch.Delete {
		undeleted = errors.Join(undeleted, removeAll(c.folder(folder)))
	}
	if err := remove(c.path(pendingFile)); err != nil {
		return unfinished(err)
	}
	if syncFolder(c.path("")); undeleted != nil {
		return c.failed(fmt.Errorf("the change is made, but old data remains: %w", undeleted))
	}
	return nil
}

// folder returns the path of a stored location on the local disk.
func (c *Catalog) folder(stored string) string {
	path, _ := localPath(c.absolute(stored))
	return path
}

// move reports, if it fails, whether the folders are surely as they were before the change.
func (c *Catalog) move(m move) (untouched bool, err error) {
	from, to := c.folder(m.From), c.folder(m.To)
	if waiting, err := exists(from); !waiting {
		return false, err
	}
	if m.Aside != "" {
		if err = rename(to, c.folder(m.Aside)); missing(err) {
			err = nil
		}
	}
	if err == nil {
		_ = remove(to) // an empty folder may be there
		if err = makeFolder(filepath.Dir(to)); err == nil {
			err = rename(from, to)
		}
	}
	defer syncFolder(filepath.Dir(to))
	if err == nil || m.Aside == "" {
		return true, err
	}
	back := rename(c.folder(m.Aside), to)
	return back == nil || missing(back), err
}

// stage is a hidden folder in which a managed table's data is made.
type stage struct {
	folder string
	lease  store.Lease // tells that its process lives
}

// newStage makes a stage in a database's folder. The caller holds the catalog's lock.
func newStage(parent string) (*stage, error) {
	sweep(parent)
	if err := makeFolder(parent); err != nil {
		return nil, err
	}
	folder := filepath.Join(parent, stagePrefix+rand.Text())
	if err := store.Do("mkdir", folder, func(folder string) error { return os.Mkdir(folder, 0o700) }); err != nil {
		return nil, err
	}
	return takeStage(folder)
}

func takeStage(folder string) (*stage, error) {
	lease, err := store.Local{}.Lock(context.Background(), filepath.Join(folder, lockFile))
	return &stage{folder, lease}, err
}

func (s *stage) close() {
	_ = removeAll(s.folder) // or else the next sweep does
	_ = s.lease.Close()
}

// sweep deletes the stages of dead processes. The caller holds the catalog's lock.
func sweep(parent string) {
	entries, _ := readFolder(parent)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagePrefix) {
			continue
		}
		if s, err := takeStage(filepath.Join(parent, entry.Name())); err == nil {
			s.close()
		}
	}
}
