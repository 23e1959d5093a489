package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// ErrRemote is in every error of a service, or of the way to it.
var ErrRemote = errors.New("the object store failed")

// Objects is a store that cannot rename, and whose folders are only the common
// beginnings of its files' names.
type Objects interface {
	Store
	// ListAll returns the files under a folder at any depth.
	ListAll(ctx context.Context, folder string) ([]Entry, error)
	// OpenListed opens a version of a file without a request. If that version is gone,
	// reading it gives [io/fs.ErrNotExist].
	OpenListed(ctx context.Context, entry Entry) (File, error)
	// Upload sends a file, which stays unseen until it is published.
	Upload(ctx context.Context, path string, data io.ReaderAt, size int64) (Upload, error)
	// Resume returns the upload that another process made, given its token.
	Resume(path, token string) (Upload, error)
	// Delete deletes the given files, which lie under one folder.
	Delete(ctx context.Context, paths []string) error
}

// Upload is a file that has been sent in full.
type Upload interface {
	Publish(ctx context.Context) error
	Discard(ctx context.Context) error
	// Token describes the upload to [Objects.Resume].
	Token() string
}

// Exists reports whether a path exists.
func Exists(ctx context.Context, s Store, path string) (bool, error) {
	_, err := s.Stat(ctx, path)
	return err == nil, UnlessMissing(err)
}

// UnlessMissing returns err, or nil if it says that a path does not exist.
func UnlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
