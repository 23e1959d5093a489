package file

import (
	"context"
	"path"

	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
)

// Ticket is plain data with which another process can make files for a write.
type Ticket struct {
	Spec  WriteSpec
	ID    string
	Stage commit.Ticket
}

// Ticket returns one for this write.
func (w *Write) Ticket() Ticket { return Ticket{w.spec.Portable(w.target), w.id, w.stage.Ticket()} }

// Portable returns the spec without what is this process's own, and with a path that is absolute.
func (spec WriteSpec) Portable(path string) WriteSpec {
	spec.Path, spec.Budget = path, nil
	return spec
}

// Check fails unless this process can join the write.
func (t *Ticket) Check(ctx context.Context) error {
	s, _, err := Locate(t.Spec.Path, t.Spec.Options, t.Spec.Settings)
	if err != nil {
		return err
	}
	return t.Stage.Check(ctx, s)
}

// Join starts an attempt at some of the write's files. It ends with [Write.HandOver], in place of a commit.
func (t *Ticket) Join(ctx context.Context) (*Write, error) {
	a, err := newAccess(t.Spec.Format, t.Spec.Options, t.Spec.Settings)
	if err != nil {
		return nil, err
	}
	s, target, err := a.locate(t.Spec.Path)
	if err != nil {
		return nil, err
	}
	w, err := a.newWrite(ctx, t.Spec, s, target)
	if err != nil {
		return nil, err
	}
	w.id = t.ID
	if w.stage, err = t.Stage.Join(ctx, s); err != nil {
		return nil, w.failed(err)
	}
	return w, nil
}

// HandOver gives up the files of every sink, all of which must be closed.
func (w *Write) HandOver() (commit.Receipt, error) {
	if err := w.firstFailure(); err != nil {
		return nil, err
	}
	receipt, err := w.stage.HandOver()
	return receipt, w.failed(err)
}

// Accept makes the files of an attempt the write's own.
func (w *Write) Accept(receipt commit.Receipt) error {
	for name := range receipt {
		folder, _ := path.Split(name)
		w.folders[folder] = true
		w.started.Store(true)
	}
	return w.failed(w.stage.Accept(receipt))
}
