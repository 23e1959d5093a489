package commit

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/store"
)

// Ticket lets another process make files for a stage. Several attempts may make the same ones:
// each keeps its own apart, and only those that the stage accepts are published.
type Ticket struct {
	Target  string
	Staging string // the stage's folder; "" in an object store
}

// Receipt says, for the name of each file of an attempt, where it waits.
type Receipt map[string]string

const attemptsFolder = "/attempts"

var errJoined = errors.New("only the stage that gave the ticket can do that")

// Check fails unless this process can write where the stage is.
func (t Ticket) Check(ctx context.Context, s store.Store) error {
	if _, ok := s.(store.Objects); ok {
		_, err := s.Stat(ctx, t.Target)
		return store.UnlessMissing(err)
	}
	if _, err := s.Stat(ctx, t.Staging+leaseFile); err != nil {
		return err
	}
	return s.MakeFolder(ctx, t.Staging+attemptsFolder)
}

// Join returns the stage of an attempt, which ends with [Stage.HandOver].
func (t Ticket) Join(ctx context.Context, s store.Store) (Stage, error) {
	if objects, ok := s.(store.Objects); ok {
		return beginUploads(ctx, Request{Store: s, Target: t.Target, Mode: ast.Append}, objects)
	}
	if err := t.Check(ctx, s); err != nil { // so that a late attempt does not bring the folder back
		return nil, err
	}
	return &attempt{ctx: ctx, store: s, staging: t.Staging, folder: path.Join(t.Staging, attemptsFolder, uuid.NewString()), made: Receipt{}}, nil
}

// attempt is a folder in another process's staging folder, which is deleted with that.
type attempt struct {
	ctx             context.Context
	store           store.Store
	staging, folder string

	mutex sync.Mutex
	made  Receipt
}

func (a *attempt) Append(name string) (io.WriteCloser, error) {
	return a.store.Append(a.ctx, path.Join(a.folder, name))
}

func (a *attempt) Finish(name string) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.made[name] = path.Join(a.folder, name)
	return nil
}

func (a *attempt) HandOver() (Receipt, error) { return a.made, nil }
func (a *attempt) Ticket() Ticket             { return Ticket{} }
func (a *attempt) Accept(Receipt) error       { return errJoined }
func (a *attempt) Publish() error             { return errJoined }

// Close deletes the staging folder if the write has ended, since this attempt's files may have made it again.
func (a *attempt) Close() {
	ctx := context.WithoutCancel(a.ctx)
	if _, err := a.store.Stat(ctx, a.staging+leaseFile); errors.Is(err, fs.ErrNotExist) {
		_ = a.store.Remove(ctx, a.staging) // it is hidden, and the next write tries again
	}
}

func (l *local) Ticket() Ticket             { return Ticket{l.Target, l.staging.path} }
func (l *local) HandOver() (Receipt, error) { return nil, errors.ErrUnsupported }

func (l *local) Accept(receipt Receipt) error {
	for name, at := range receipt {
		to := l.staging.staged(name)
		if exists, _ := store.Exists(l.ctx, l.Store, to); exists { // any other trouble shows in the move
			return taken(to)
		} else if err := l.Store.MakeFolder(l.ctx, path.Dir(to)); err != nil {
			return err
		} else if err := l.Store.Move(l.ctx, at, to); err != nil {
			return err
		}
	}
	return nil
}

func (u *uploads) Ticket() Ticket { return Ticket{Target: u.Target} }

func (u *uploads) HandOver() (Receipt, error) {
	if err := u.senders.Wait(); err != nil {
		return nil, err
	}
	receipt := Receipt{}
	for at, upload := range u.sent {
		receipt[strings.TrimPrefix(at, u.Target+"/")] = upload.Token()
	}
	clear(u.sent)
	return receipt, nil
}

func (u *uploads) Accept(receipt Receipt) error {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	for name, token := range receipt {
		at := path.Join(u.Target, name)
		upload, err := u.objects.Resume(at, token)
		if err != nil {
			return err
		} else if u.sent[at] != nil {
			return taken(at)
		}
		u.sent[at] = upload
	}
	return nil
}
