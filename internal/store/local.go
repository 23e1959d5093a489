package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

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

func entryOf(path string, stat *unix.Stat_t) Entry {
	return Entry{
		Path: path, Folder: stat.Mode&unix.S_IFMT == unix.S_IFDIR, Size: stat.Size,
		Modified: time.Unix(stat.Mtim.Unix()), Serial: stat.Ino,
	}
}

// system makes a system call. Listing and opening use these directly, because
// package os spends five more calls on each file that it opens.
func system(operation, path string, call func() error) error {
	if err := fault(operation, path); err != nil {
		return err
	}
	for {
		switch err := call(); err {
		case nil:
			return nil
		case unix.EINTR:
		case unix.ENOTDIR:
			return &fs.PathError{Op: operation, Path: path, Err: unix.ENOENT}
		default:
			return &fs.PathError{Op: operation, Path: path, Err: err}
		}
	}
}

func openFile(path string, flags int) (fd int, entry Entry, err error) {
	err = system("open", path, func() (err error) {
		fd, err = unix.Open(path, flags|unix.O_CLOEXEC, 0o666)
		return err
	})
	if err != nil {
		return 0, entry, err
	}
	var stat unix.Stat_t
	if err := system("stat", path, func() error { return unix.Fstat(fd, &stat) }); err != nil {
		return 0, entry, errors.Join(err, unix.Close(fd))
	}
	return fd, entryOf(path, &stat), nil
}

// Stat implements [Store].
func (Local) Stat(_ context.Context, path string) (Entry, error) {
	var stat unix.Stat_t
	if err := system("stat", path, func() error { return unix.Stat(path, &stat) }); err != nil {
		return Entry{}, err
	}
	return entryOf(path, &stat), nil
}

// Names implements [Store].
func (Local) Names(_ context.Context, folder string) ([]string, error) {
	fd, _, err := openFile(folder, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	return readNames(fd, folder)
}

func readNames(fd int, folder string) (names []string, err error) {
	var buffer [16 << 10]byte
	for {
		var n int
		err = system("list", folder, func() (err error) {
			n, err = unix.ReadDirent(fd, buffer[:])
			return err
		})
		if err != nil || n == 0 {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:n], -1, names)
	}
}

// List implements [Store]. It follows links, and leaves out those that lead nowhere.
func (l Local) List(ctx context.Context, folder string) ([]Entry, error) {
	for attempt := 1; ; attempt++ {
		opened, entries, err := listOnce(ctx, folder)
		// A folder that was swapped out meanwhile may have been half deleted.
		if now, _ := l.Stat(ctx, folder); now.Serial == opened.Serial || attempt == 3 {
			return entries, cmp.Or(err, ctx.Err())
		}
	}
}

func listOnce(ctx context.Context, folder string) (opened Entry, entries []Entry, err error) {
	fd, opened, err := openFile(folder, unix.O_RDONLY|unix.O_DIRECTORY)
	if err != nil {
		return opened, nil, err
	}
	defer unix.Close(fd) //nolint:errcheck // it was only read
	names, err := readNames(fd, folder)
	if err != nil {
		return opened, nil, err
	}
	slices.Sort(names)
	entries, prefix := make([]Entry, 0, len(names)), strings.TrimSuffix(folder, "/")+"/"
	for _, name := range names {
		if ctx.Err() != nil {
			return opened, nil, ctx.Err()
		}
		var stat unix.Stat_t
		path := prefix + name
		if err := system("stat", path, func() error { return unix.Fstatat(fd, name, &stat, 0) }); err == nil {
			entries = append(entries, entryOf(path, &stat))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return opened, nil, err
		}
	}
	return opened, entries, nil
}

type localFile struct {
	Handle
	ctx   context.Context
	fd    int
	entry Entry
}

// errChanged is not [fs.ErrNotExist], which an option ignores: some of the file's rows may be out.
var errChanged = errors.New("the file changed while it was read")

// ReadAt gives only bytes of the version that was opened. The system stamps a file
// before it changes its bytes, so a look after the read is enough.
func (f localFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := f.Handle.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	var stat unix.Stat_t
	if err := system("stat", f.entry.Path, func() error { return unix.Fstat(f.fd, &stat) }); err != nil {
		return 0, err
	}
	if !entryOf(f.entry.Path, &stat).Same(f.entry) || err != nil && offset+int64(n) < f.entry.Size {
		return 0, &fs.PathError{Op: "read", Path: f.entry.Path, Err: errChanged}
	} else if err != nil {
		return n, io.EOF
	}
	return n, nil
}

func (f localFile) URI() string  { return Local{}.URI(f.entry.Path) }
func (f localFile) Entry() Entry { return f.entry }

// Open implements [Store].
func (Local) Open(ctx context.Context, path string) (File, error) {
	fd, entry, err := openFile(path, unix.O_RDONLY)
	if err != nil {
		return nil, err
	}
	return localFile{Handle{os.NewFile(uintptr(fd), path)}, ctx, fd, entry}, nil
}

// Append implements [Store].
func (l Local) Append(ctx context.Context, path string) (io.WriteCloser, error) {
	const flags = unix.O_WRONLY | unix.O_CREAT | unix.O_APPEND
	fd, _, err := openFile(path, flags)
	if errors.Is(err, fs.ErrNotExist) {
		if err = l.MakeFolder(ctx, filepath.Dir(path)); err == nil {
			fd, _, err = openFile(path, flags)
		}
	}
	if err != nil {
		return nil, err
	}
	return Handle{os.NewFile(uintptr(fd), path)}, nil
}

// MakeFolder implements [Store].
func (Local) MakeFolder(_ context.Context, path string) error {
	return Do("mkdir", path, func(path string) error { return os.MkdirAll(path, 0o777) })
}

// Move implements [Store].
func (Local) Move(_ context.Context, from, to string) error {
	return Do("rename", from, func(from string) error { return os.Rename(from, to) })
}

// Swap implements [Store].
func (Local) Swap(_ context.Context, a, b string) error {
	err := Do("exchange", a, func(a string) error { return exchange(a, b) })
	if errors.Is(err, unix.EINVAL) {
		return errors.ErrUnsupported
	}
	return err
}

// Remove implements [Store].
func (Local) Remove(_ context.Context, path string) error { return Do("remove", path, os.RemoveAll) }

// Resolve implements [Store].
func (Local) Resolve(_ context.Context, path string) (string, error) {
	if err := fault("resolve", path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

type localLease struct {
	fd     int
	serial uint64
}

// Lock implements [Store].
func (Local) Lock(_ context.Context, path string) (Lease, error) {
	fd, entry, err := openFile(path, unix.O_RDWR|unix.O_CREAT) // NFS locks only what is open for writing
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, unix.EROFS) {
		var again error
		if fd, entry, again = openFile(path, unix.O_RDONLY); again == nil {
			err = nil
		}
	}
	if err != nil {
		return nil, err
	}
	lease := localLease{fd, entry.Serial}
	err = system("lock", path, func() error { return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) })
	if errors.Is(err, unix.EWOULDBLOCK) {
		err = ErrLocked
	} else if err == nil {
		err = lease.Check(path) // its last holder may have moved it
	}
	if err != nil {
		return nil, errors.Join(err, lease.Close())
	}
	return lease, nil
}

func (l localLease) Check(path string) error {
	entry, err := Local{}.Stat(context.Background(), path)
	if err == nil && entry.Serial != l.serial {
		return fs.ErrNotExist
	}
	return err
}

func (l localLease) Close() error { return unix.Close(l.fd) }
