package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var schemePattern = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*):/`)

// Locate returns the store and the absolute path that a user's path names. As
// in Spark, the text after "file:" is not unescaped.
func Locate(location string) (Store, string, error) {
	if scheme := schemePattern.FindStringSubmatch(location); scheme != nil {
		if !strings.EqualFold(scheme[1], "file") {
			return nil, "", sqlerr.NotImplemented("paths that start with %s:", scheme[1])
		}
		location = location[len("file:"):]
		if rest, ok := strings.CutPrefix(location, "//localhost/"); ok {
			location = "/" + rest
		}
	}
	path, err := filepath.Abs(location)
	return Local{}, path, err
}

// Local is the machine's own file system.
type Local struct{}

// URI implements [Store].
func (Local) URI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

func entryOf(path string, info fs.FileInfo) Entry {
	return Entry{Path: path, Folder: info.IsDir(), Size: info.Size(), Modified: info.ModTime()}
}

// Stat implements [Store].
func (Local) Stat(_ context.Context, path string) (Entry, error) {
	info, err := os.Stat(path)
	if errors.Is(err, syscall.ENOTDIR) {
		err = fs.ErrNotExist
	}
	if err != nil {
		return Entry{}, err
	}
	return entryOf(path, info), nil
}

// List implements [Store]. It follows links, and leaves out those that lead nowhere.
func (l Local) List(ctx context.Context, folder string) ([]Entry, error) {
	names, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		entry, err := l.Stat(ctx, filepath.Join(folder, name.Name()))
		if err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return entries, ctx.Err()
}

type localFile struct {
	*os.File
	entry Entry
}

func (f localFile) URI() string  { return Local{}.URI(f.entry.Path) }
func (f localFile) Entry() Entry { return f.entry }

// Open implements [Store].
func (Local) Open(_ context.Context, path string) (File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return localFile{file, entryOf(path, info)}, nil
}

// Append implements [Store].
func (l Local) Append(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := l.MakeFolder(ctx, filepath.Dir(path)); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
}

// MakeFolder implements [Store].
func (Local) MakeFolder(_ context.Context, path string) error { return os.MkdirAll(path, 0o777) }

// Move implements [Store].
func (Local) Move(_ context.Context, from, to string) error { return os.Rename(from, to) }

// Swap implements [Store].
func (Local) Swap(_ context.Context, a, b string) error {
	err := exchange(a, b)
	if !errors.Is(err, errors.ErrUnsupported) && !errors.Is(err, syscall.EINVAL) {
		return err
	}
	aside := a + ".old"
	if err := os.Rename(b, aside); err != nil {
		return err
	}
	if err := os.Rename(a, b); err != nil {
		return errors.Join(err, os.Rename(aside, b))
	}
	return os.Rename(aside, a)
}

// Remove implements [Store].
func (Local) Remove(_ context.Context, path string) error { return os.RemoveAll(path) }

// Resolve implements [Store].
func (Local) Resolve(_ context.Context, path string) (string, error) {
	return filepath.EvalSymlinks(path)
}
