// Package s3 is Amazon S3, and the servers that speak its protocol, as a [store.Objects].
//
// A path is /bucket/key. No error or URI ever holds a credential.
package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Store is the buckets that some settings lead to.
type Store struct {
	scheme   string
	settings map[string]string // by their names after "fs.s3a."
}

var errLocation = sqlerr.Define("INVALID_S3_PATH", "42K05", sqlerr.IllegalArgument,
	"An S3 path is s3://bucket/key, with a plain bucket name. Credentials belong in the settings fs.s3a.access.key and fs.s3a.secret.key.")

// Handles reports whether a location is on S3.
func Handles(location string) bool {
	scheme, _, ok := strings.Cut(location, ":/")
	return ok && (strings.EqualFold(scheme, "s3") || strings.EqualFold(scheme, "s3a"))
}

// Locate is [store.Locate] for a location that [Handles] accepts. The settings
// are named as they are after "fs.s3a.". It sends no request.
func Locate(location string, settings map[string]string) (store.Store, string, error) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	if bucket == "" || bucket[0] == '.' || strings.ContainsAny(bucket, `:@*?[{\`) {
		return nil, "", errLocation.New()
	}
	return &Store{strings.ToLower(scheme), settings}, path.Join("/", bucket, path.Join("/", key)), nil
}

// URI implements [store.Store].
func (s *Store) URI(path string) string {
	return s.scheme + ":/" + (&url.URL{Path: path}).EscapedPath()
}

// object is a key in a bucket.
type object struct {
	*client
	bucket, key string
}

func (s *Store) object(path string) (o object, err error) {
	o.bucket, o.key, _ = strings.Cut(path[1:], "/")
	o.client, err = s.client(o.bucket)
	return o, err
}

// remote labels an error of the client's.
func remote(err error) error {
	switch response := minio.ToErrorResponse(err); {
	case err == nil:
		return nil
	case response.Code == "NoSuchKey":
		return fs.ErrNotExist
	case response.Code != "":
		// A server's own message may quote the request's key or signature.
		return fmt.Errorf("%w: it answered %d %s", store.ErrRemote, response.StatusCode, response.Code)
	}
	return fmt.Errorf("%w: %w", store.ErrRemote, err)
}

func conflicts(err error) bool {
	status := minio.ToErrorResponse(err).StatusCode
	return status == http.StatusPreconditionFailed || status == http.StatusConflict
}

// entry keeps whole seconds, because only listings give more.
func (o object) entry(info minio.ObjectInfo) store.Entry {
	return store.Entry{
		Path: "/" + o.bucket + "/" + info.Key, Size: info.Size,
		Modified: info.LastModified.Truncate(time.Second), Tag: strings.Trim(info.ETag, `"`),
	}
}

// Stat implements [store.Store].
func (s *Store) Stat(ctx context.Context, path string) (store.Entry, error) {
	o, err := s.object(path)
	if err != nil {
		return store.Entry{}, err
	}
	folder, info, missing := store.Entry{Path: path, Folder: true}, minio.ObjectInfo{}, error(nil)
	if o.key != "" {
		info, err = o.StatObject(ctx, o.bucket, o.key, minio.StatObjectOptions{})
		if missing = remote(err); err == nil && info.Size > 0 {
			return o.entry(info), nil
		} else if store.UnlessMissing(missing) != nil {
			return store.Entry{}, missing
		}
	}
	// Some tools mark a folder with an empty file of its name.
	for first := range o.ListObjectsIter(ctx, o.bucket, minio.ListObjectsOptions{Prefix: o.prefix(), Recursive: true, MaxKeys: 1}) {
		return folder, remote(first.Err)
	}
	switch {
	case ctx.Err() != nil:
		return store.Entry{}, ctx.Err()
	case o.key == "":
		return folder, nil
	case missing != nil:
		return store.Entry{}, missing
	}
	return o.entry(info), nil
}

func (o object) prefix() string { return strings.TrimPrefix(o.key+"/", "/") }

func (s *Store) list(ctx context.Context, folder string, recursive bool) (entries []store.Entry, err error) {
	o, err := s.object(folder)
	if err != nil {
		return nil, err
	}
	for info := range o.ListObjectsIter(ctx, o.bucket, minio.ListObjectsOptions{Prefix: o.prefix(), Recursive: recursive}) {
		switch entry := o.entry(info); {
		case info.Err != nil:
			return nil, remote(info.Err)
		case info.Key == o.prefix():
		case recursive || !strings.HasSuffix(info.Key, "/"):
			entries = append(entries, entry)
		default:
			entries = append(entries, store.Entry{Path: strings.TrimSuffix(entry.Path, "/"), Folder: true})
		}
	}
	slices.SortFunc(entries, func(a, b store.Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, ctx.Err()
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, folder string) ([]store.Entry, error) {
	return s.list(ctx, folder, false)
}

// ListAll implements [store.Objects].
func (s *Store) ListAll(ctx context.Context, folder string) ([]store.Entry, error) {
	return s.list(ctx, folder, true)
}

// Names implements [store.Store].
func (s *Store) Names(ctx context.Context, folder string) (names []string, err error) {
	entries, err := s.List(ctx, folder)
	for _, entry := range entries {
		names = append(names, path.Base(entry.Path))
	}
	return names, err
}

// Delete implements [store.Objects].
func (s *Store) Delete(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	o, err := s.object(paths[0])
	if err != nil {
		return err
	}
	doomed := make(chan minio.ObjectInfo, len(paths))
	for _, path := range paths {
		doomed <- minio.ObjectInfo{Key: strings.TrimPrefix(path, "/"+o.bucket+"/")}
	}
	close(doomed)
	for failure := range o.RemoveObjects(ctx, o.bucket, doomed, minio.RemoveObjectsOptions{}) {
		if err == nil {
			err = store.UnlessMissing(remote(failure.Err))
		}
	}
	return errors.Join(err, ctx.Err())
}

// Remove implements [store.Store].
func (s *Store) Remove(ctx context.Context, path string) error {
	entries, err := s.ListAll(ctx, path)
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	if strings.Count(path, "/") > 1 {
		paths = append(paths, path, path+"/")
	}
	return s.Delete(ctx, paths)
}

// MakeFolder implements [store.Store]. A folder is there once it has a file.
func (*Store) MakeFolder(context.Context, string) error { return nil }

// Resolve implements [store.Store].
func (*Store) Resolve(_ context.Context, path string) (string, error) { return path, nil }

// Append implements [store.Store].
func (*Store) Append(context.Context, string) (io.WriteCloser, error) {
	return nil, sqlerr.NotImplemented("appending to a file on S3")
}

// Move implements [store.Store].
func (*Store) Move(context.Context, string, string) error {
	return sqlerr.NotImplemented("renaming on S3")
}

// Swap implements [store.Store].
func (*Store) Swap(context.Context, string, string) error { return errors.ErrUnsupported }
