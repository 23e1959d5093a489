package catalog

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/firesteel-sql/firesteel/internal/store"
)

// The catalog's calls on the local disk. None is cancelled, because each is a step of a change.

func makeFolder(path string) error { return store.Local{}.MakeFolder(context.Background(), path) }
func rename(from, to string) error { return store.Local{}.Move(context.Background(), from, to) }

// remove deletes a file or an empty folder.
func remove(path string) error    { return store.Do("remove", path, os.Remove) }
func removeAll(path string) error { return store.Do("remove", path, os.RemoveAll) }

func readFolder(path string) (entries []os.DirEntry, err error) {
	err = store.Do("list", path, func(path string) (err error) {
		entries, err = os.ReadDir(path)
		return err
	})
	return entries, err
}

func readFile(path string) (text []byte, err error) {
	err = store.Do("read", path, func(path string) (err error) {
		text, err = os.ReadFile(path)
		return err
	})
	return text, err
}

// writeNew makes a file, durably.
func writeNew(path string, text []byte, permissions os.FileMode) error {
	return store.Do("open", path, func(path string) error {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, permissions)
		if err != nil {
			return err
		}
		file := store.Handle{File: f}
		_, err = file.Write(text)
		return errors.Join(err, file.Sync(), file.Close())
	})
}

func missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func exists(path string) (bool, error) {
	err := store.Do("stat", path, func(path string) error {
		_, err := os.Lstat(path)
		return err
	})
	if missing(err) {
		return false, nil
	}
	return err == nil, err
}

func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync() // not every file system can
		_ = folder.Close()
	}
}
