// Package store is the one way to files, so that another kind of storage, or a
// test's faults, can stand in for the local disk.
//
// Paths are absolute and separated by slashes. A missing one gives an error
// that is [io/fs.ErrNotExist].
package store

import (
	"context"
	"errors"
	"io"
	"time"
)

// Store holds files in folders.
type Store interface {
	// URI returns a path as messages show it.
	URI(path string) string
	Stat(ctx context.Context, path string) (Entry, error)
	// List returns what a folder holds, by name.
	List(ctx context.Context, folder string) ([]Entry, error)
	// Names returns the names in a folder, in any order, for less than List costs.
	Names(ctx context.Context, folder string) ([]string, error)
	// Open returns a file whose reads fail once ctx has ended, or the file has changed.
	Open(ctx context.Context, path string) (File, error)
	// Append opens a file for writing at its end, and makes it and its folders if need be.
	Append(ctx context.Context, path string) (io.WriteCloser, error)
	MakeFolder(ctx context.Context, path string) error
	// Move renames a file or folder. It gives [io/fs.ErrExist] rather than replace a folder.
	Move(ctx context.Context, from, to string) error
	// Swap exchanges two paths at one stroke, or gives [errors.ErrUnsupported].
	Swap(ctx context.Context, a, b string) error
	// Remove deletes a path and all under it, if it exists.
	Remove(ctx context.Context, path string) error
	// Resolve returns the path that links lead to.
	Resolve(ctx context.Context, path string) (string, error)
	// Lock makes a file if need be and takes it, or gives [ErrLocked].
	Lock(ctx context.Context, path string) (Lease, error)
}

// ErrLocked says that a lock has a holder, which is alive.
var ErrLocked = errors.New("another writer holds the lock")

// Lease is a lock that lasts until it is closed or its process dies.
type Lease interface {
	// Check gives [io/fs.ErrNotExist] unless the locked file is now at path.
	Check(path string) error
	io.Closer
}

// Entry is a file or a folder.
type Entry struct {
	Path     string
	Folder   bool
	Size     int64
	Modified time.Time
	// Serial tells apart files that took each other's place, where the store can.
	Serial uint64
	Tag    string // an object store's name for this version
}

// Same reports whether two entries are one version of one file.
func (e Entry) Same(other Entry) bool {
	return e.Path == other.Path && e.Size == other.Size && e.Modified.Equal(other.Modified) && e.Serial == other.Serial && e.Tag == other.Tag
}

// File is a file that is open for reading.
type File interface {
	io.ReaderAt
	io.Closer
	URI() string
	// Entry describes the file as it was when opened.
	Entry() Entry
}
