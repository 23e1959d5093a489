// Package commit makes a write's files appear all at once, or not at all.
//
// Files are made in a hidden staging folder, whose lease is locked while the
// writer lives:
//
//	.firesteel-staging-ID/
//	  lease    an empty file
//	  new/     the files, as they will lie in the target
//	  old/     what they replace, once it has been moved out
//	  journal  the moves that the commit makes
//
// A new folder is published by a rename, and an overwrite by an exchange. Any
// other write renames its staging folder to .firesteel-commit, which only one
// writer can do at a time, writes the journal, makes the moves, and renames the
// folder back. That last rename is the commit: whoever finds a commit folder
// with a free lease undoes its moves. Undoing needs no free space, and means that
// a write which reported an error never appears later.
//
// Readers take no locks. Every commit replaces _SUCCESS, so a listing is whole if
// that file is the same after it as before, with no commit folder at either time.
package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	hiddenPrefix  = ".firesteel-"
	stagingPrefix = hiddenPrefix + "staging-"
	commitFolder  = hiddenPrefix + "commit"
	successMarker = "_SUCCESS"
)

// Private reports whether a name belongs to a write in progress.
func Private(name string) bool { return strings.HasPrefix(name, hiddenPrefix) }

// ErrExists says that the target exists, in a mode that does not allow it.
var ErrExists = errors.New("the target exists")

// ErrTaken says that the target has a file with the name of a new one.
var ErrTaken = errors.New("a file of that name exists")

// Request says where a write goes, and what it replaces.
type Request struct {
	Store  store.Store
	Target string
	Mode   ast.SaveMode
	// Scope limits an overwrite to some folders; nil for the whole target.
	Scope *Scope
	// NewNames makes an append fail with [ErrTaken] rather than replace a file.
	NewNames bool
}

// Scope picks the folders that lie Depth levels below the target.
type Scope struct {
	Depth int
	// Covers reports whether a folder, given from the target, is or may hold one of them.
	Covers func(folder string) bool
}

// Stage holds a write's files until they are published. Names start from the target.
type Stage interface {
	// Append opens a file at its end. It and Finish may be called from several goroutines.
	Append(name string) (io.WriteCloser, error)
	// Finish says that a file is complete.
	Finish(name string) error
	// Publish makes the files appear.
	Publish() error
	// Close deletes what has not been published, and what has been replaced.
	Close()

	// Ticket lets other processes join the stage.
	Ticket() Ticket
	// HandOver ends the stage of one that has joined, and leaves its files to be accepted.
	HandOver() (Receipt, error)
	// Accept takes such files as its own.
	Accept(Receipt) error
}

// Begin clears what dead writers left at the target, and returns an empty stage.
func Begin(ctx context.Context, request Request) (Stage, error) {
	if objects, ok := request.Store.(store.Objects); ok {
		return beginUploads(ctx, request, objects)
	}
	return beginLocal(ctx, request)
}

func (r *Request) mustBeNew() bool { return r.Mode == ast.ErrorIfExists || r.Mode == ast.Ignore }

func taken(at string) error { return fmt.Errorf("%s: %w", path.Base(at), ErrTaken) }

// pause waits before another attempt, for longer after each.
func pause(ctx context.Context, attempt int, longest time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(min(longest, time.Millisecond<<min(attempt, 20))):
		return nil
	}
}

func writeFile(ctx context.Context, s store.Store, path string, data []byte) error {
	file, err := s.Append(ctx, path)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
