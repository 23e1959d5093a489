package commit

import (
	"context"
	"errors"
	"path"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	attemptsBeforeHolding = 4
	maxAttempts           = 200
)

var errRestless = errors.New("writers kept changing it while it was listed")

// Watch notices the commits that overlap one listing. It is safe for concurrent use.
type Watch struct {
	store store.Store // nil if it has no commits to notice
	held  map[string]*staging

	mutex   sync.Mutex
	markers map[string]store.Entry // by folder; the zero entry for none
	pending string                 // a folder in which a commit was seen
}

// Read calls list until no commit has overlapped it, and returns that call's error.
func Read(ctx context.Context, s store.Store, list func(*Watch) error) error {
	if _, ok := s.(store.Objects); ok {
		return list(&Watch{})
	}
	held := map[string]*staging{}
	defer func() {
		for _, turn := range held {
			turn.close(ctx)
		}
	}()
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		w := &Watch{store: s, held: held, markers: map[string]store.Entry{}}
		listErr := list(w)
		changed, err := w.changed(ctx)
		if changed == "" || err != nil {
			if listErr != nil {
				return listErr
			}
			return err
		}
		if err := w.settle(ctx, changed); err != nil {
			return err
		}
		// Frequent commits would starve a slow listing. One folder at most is held,
		// so that two readers cannot wait for each other.
		if attempt >= attemptsBeforeHolding && len(held) == 0 {
			if turn, err := hold(ctx, s, changed); err == nil {
				held[changed] = turn
			}
		}
	}
	return errRestless
}

// settle lets go of what it holds before it waits.
func (w *Watch) settle(ctx context.Context, folder string) error {
	if w.held[folder] != nil {
		return nil
	}
	if found, err := store.Exists(ctx, w.store, path.Join(folder, commitFolder)); !found {
		return err
	}
	for at, turn := range w.held {
		turn.close(ctx)
		delete(w.held, at)
	}
	return settle(ctx, w.store, folder)
}

// Enter must come before a listing looks at or below a path.
func (w *Watch) Enter(ctx context.Context, at string) error {
	if w.store == nil {
		return nil
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, folder := range upwards(at) {
		if _, known := w.markers[folder]; known {
			continue
		}
		marker, err := w.marker(ctx, folder)
		if err == nil {
			err = w.settle(ctx, folder)
		}
		if err != nil {
			return err
		}
		w.markers[folder] = marker
	}
	return nil
}

// Saw must be told of each hidden entry in the folders that a listing walks,
// because any of them may be a write's target.
func (w *Watch) Saw(entry store.Entry) {
	folder, name := path.Split(entry.Path)
	if w.store == nil || name != successMarker && name != commitFolder {
		return
	}
	folder = path.Clean(folder)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if _, known := w.markers[folder]; name == successMarker && !known {
		w.markers[folder] = entry
	} else if name == commitFolder && w.held[folder] == nil {
		w.pending = folder
	}
}

func (w *Watch) marker(ctx context.Context, folder string) (store.Entry, error) {
	entry, err := w.store.Stat(ctx, path.Join(folder, successMarker))
	return entry, store.UnlessMissing(err)
}

// changed returns a folder in which a commit has run, or "".
func (w *Watch) changed(ctx context.Context) (string, error) {
	if w.pending != "" {
		return w.pending, nil
	}
	for folder, before := range w.markers {
		running, err := store.Exists(ctx, w.store, path.Join(folder, commitFolder))
		if err != nil || running && w.held[folder] == nil {
			return folder, err
		}
		if after, err := w.marker(ctx, folder); err != nil || !after.Same(before) {
			return folder, err
		}
	}
	return "", nil
}
