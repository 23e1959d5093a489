package s3

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	partBytes     = 8 << 20
	maxParts      = 10_000 // S3's limit
	parallelParts = 4

	// A lease's holder renews it several times before it would lapse.
	leaseTime   = 2 * time.Minute
	renewalTime = 20 * time.Second
)

// upload is a multipart upload that has not been completed.
type upload struct {
	object
	id    string
	parts []minio.CompletePart
}

// Upload implements [store.Objects].
func (s *Store) Upload(ctx context.Context, path string, data io.ReaderAt, size int64) (store.Upload, error) {
	o, err := s.object(path)
	if err != nil {
		return nil, err
	}
	partSize := max(partBytes, size/maxParts+1)
	u := &upload{object: o, parts: make([]minio.CompletePart, max(1, (size+partSize-1)/partSize))}
	if u.id, err = o.NewMultipartUpload(ctx, o.bucket, o.key, minio.PutObjectOptions{ServerSideEncryption: o.encryption}); err != nil {
		return nil, remote(err)
	}
	group, sending := errgroup.WithContext(ctx)
	group.SetLimit(parallelParts)
	for i := range u.parts {
		group.Go(func() error {
			start := int64(i) * partSize
			part := io.NewSectionReader(data, start, min(partSize, size-start))
			sent, err := o.PutObjectPart(sending, o.bucket, o.key, u.id, i+1, part, part.Size(), minio.PutObjectPartOptions{})
			u.parts[i] = minio.CompletePart{PartNumber: i + 1, ETag: sent.ETag}
			return remote(err)
		})
	}
	if err := group.Wait(); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), renewalTime)
		defer cancel()
		_ = u.Discard(ctx) // the upload's own error matters more
		return nil, err
	}
	return u, nil
}

// Token is the upload's id, and then the tag of each part, a line each.
func (u *upload) Token() string {
	lines := []string{u.id}
	for _, part := range u.parts {
		lines = append(lines, part.ETag)
	}
	return strings.Join(lines, "\n")
}

// Resume implements [store.Objects].
func (s *Store) Resume(path, token string) (store.Upload, error) {
	o, err := s.object(path)
	lines := strings.Split(token, "\n")
	u := &upload{object: o, id: lines[0]}
	for i, tag := range lines[1:] {
		u.parts = append(u.parts, minio.CompletePart{PartNumber: i + 1, ETag: tag})
	}
	return u, err
}

func (u *upload) Publish(ctx context.Context) error {
	_, err := u.CompleteMultipartUpload(ctx, u.bucket, u.key, u.id, u.parts, minio.PutObjectOptions{})
	return remote(err)
}

func (u *upload) Discard(ctx context.Context) error {
	err := u.AbortMultipartUpload(ctx, u.bucket, u.key, u.id)
	if minio.ToErrorResponse(err).Code == "NoSuchUpload" {
		return nil
	}
	return remote(err)
}

// lease is an object that was made by a conditional write. No server can tell that
// its holder has died, so it lapses unless it is rewritten.
type lease struct {
	object
	ctx   context.Context
	timer *time.Timer

	mutex sync.Mutex
	tag   string // "" once it is closed
}

// Lock implements [store.Store].
func (s *Store) Lock(ctx context.Context, path string) (store.Lease, error) {
	o, err := s.object(path)
	if err != nil {
		return nil, err
	}
	l := &lease{object: o, ctx: context.WithoutCancel(ctx)}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if err = l.write(ctx, ""); errors.Is(err, store.ErrLocked) {
		held, statErr := o.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		if statErr == nil && time.Since(held.LastModified) > leaseTime {
			err = l.write(ctx, held.ETag)
		} else if statErr = store.UnlessMissing(remote(statErr)); statErr != nil {
			err = statErr
		}
	}
	if err != nil {
		return nil, err
	}
	l.timer = time.AfterFunc(renewalTime, func() { _ = l.Check(path) }) // the holder's own check reports a loss
	return l, nil
}

// write replaces the version with the given tag, or none.
func (l *lease) write(ctx context.Context, tag string) error {
	options, content := minio.PutObjectOptions{ServerSideEncryption: l.encryption}, uuid.NewString()
	if tag == "" {
		options.SetMatchETagExcept("*")
	} else {
		options.SetMatchETag(tag)
	}
	written, err := l.PutObject(ctx, l.bucket, l.key, strings.NewReader(content), int64(len(content)), "", "", options)
	if conflicts(err) { // perhaps with this very write, if its first answer was lost
		if body, held, _, getErr := l.GetObject(ctx, l.bucket, l.key, minio.GetObjectOptions{}); getErr == nil {
			text, _ := io.ReadAll(io.LimitReader(body, int64(len(content)))) // what is cut short differs
			if _ = body.Close(); string(text) == content {
				written.ETag, err = held.ETag, nil
			}
		}
	}
	if conflicts(err) || tag != "" && errors.Is(remote(err), fs.ErrNotExist) {
		return store.ErrLocked
	} else if err == nil {
		l.tag = written.ETag
	}
	return remote(err)
}

// Check renews the lease.
func (l *lease) Check(string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.tag == "" {
		return fs.ErrClosed
	}
	l.timer.Reset(renewalTime)
	return l.write(l.ctx, l.tag)
}

func (l *lease) Close() error {
	err := l.Check("") // it may be another writer's by now
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.timer.Stop()
	if l.tag = ""; err != nil {
		return err
	}
	return remote(l.RemoveObject(l.ctx, l.bucket, l.key, minio.RemoveObjectOptions{}))
}
