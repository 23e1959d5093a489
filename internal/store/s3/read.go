package s3

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/firesteel-sql/firesteel/internal/store"
)

// A request costs as much time as a megabyte or more does. So small reads fetch
// ahead, further while they follow on, and large ones are several requests at once.
const (
	leastFetch     = 512 << 10
	mostFetch      = 16 << 20
	rangeBytes     = 2 << 20
	parallelRanges = 8
	keptBytes      = 48 << 20 // for each open file
)

type file struct {
	object
	ctx   context.Context
	entry store.Entry
	uri   string

	mutex   sync.Mutex
	extents []extent // from the oldest
	kept    int
}

// extent is some bytes that have been fetched.
type extent struct {
	start int64
	data  []byte
}

func (e extent) end() int64 { return e.start + int64(len(e.data)) }

// Open implements [store.Store].
func (s *Store) Open(ctx context.Context, path string) (store.File, error) {
	entry, err := s.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.OpenListed(ctx, entry)
}

// OpenListed implements [store.Objects].
func (s *Store) OpenListed(ctx context.Context, entry store.Entry) (store.File, error) {
	o, err := s.object(entry.Path)
	if err != nil {
		return nil, err
	}
	return &file{object: o, ctx: ctx, entry: entry, uri: s.URI(entry.Path)}, nil
}

func (f *file) URI() string        { return f.uri }
func (f *file) Entry() store.Entry { return f.entry }
func (f *file) Close() error       { return nil }

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	for n < len(p) {
		at := offset + int64(n)
		if at < 0 || at >= f.entry.Size {
			return n, io.EOF
		}
		i := slices.IndexFunc(f.extents, func(e extent) bool { return e.start <= at && at < e.end() })
		if i < 0 {
			if err := f.extend(at, int64(len(p)-n)); err != nil {
				return n, err
			}
			i = len(f.extents) - 1
		}
		n += copy(p[n:], f.extents[i].data[at-f.extents[i].start:])
	}
	return n, nil
}

// extend adds an extent that holds the byte at start.
func (f *file) extend(start, wanted int64) error {
	size := max(wanted, leastFetch)
	if i := slices.IndexFunc(f.extents, func(e extent) bool { return e.end() == start }); i >= 0 {
		size = max(size, 2*int64(len(f.extents[i].data)))
		f.drop(i)
	} else {
		start = max(0, min(start, f.entry.Size-leastFetch)) // a footer is read from its end
	}
	e := extent{start, make([]byte, min(size, mostFetch, f.entry.Size-start))}
	group, ctx := errgroup.WithContext(f.ctx)
	group.SetLimit(parallelRanges)
	for at := 0; at < len(e.data); at += rangeBytes {
		group.Go(func() error { return f.fetch(ctx, e.data[at:min(at+rangeBytes, len(e.data))], start+int64(at)) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for f.kept+len(e.data) > keptBytes {
		f.drop(0)
	}
	f.extents, f.kept = append(f.extents, e), f.kept+len(e.data)
	return nil
}

func (f *file) drop(i int) {
	f.kept -= len(f.extents[i].data)
	f.extents = slices.Delete(f.extents, i, i+1)
}

// fetch reads a range of the version that was listed. The client retries a request,
// but not an answer that breaks off.
func (f *file) fetch(ctx context.Context, dst []byte, offset int64) error {
	var options minio.GetObjectOptions
	if err := options.SetRange(offset, offset+int64(len(dst))-1); err != nil {
		return err
	}
	if f.entry.Tag != "" {
		options.Set("If-Match", `"`+f.entry.Tag+`"`)
	}
	for attempt := 1; ; attempt++ {
		body, _, _, err := f.GetObject(ctx, f.bucket, f.key, options)
		if conflicts(err) {
			return fs.ErrNotExist
		} else if err != nil {
			return remote(err)
		}
		_, err = io.ReadFull(body, dst)
		if _ = body.Close(); err == nil {
			return nil
		} else if attempt >= f.attempts || ctx.Err() != nil {
			// Not wrapped: a decoder would take an early end for the file's own.
			return fmt.Errorf("%w: its answer broke off: %v", store.ErrRemote, err)
		}
	}
}
