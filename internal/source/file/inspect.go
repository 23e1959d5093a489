package file

import (
	"context"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/store"
)

type inspected struct {
	entry  store.Entry
	layout codec.Layout
}

// open opens the version of a file that was listed.
func (t *table) open(ctx context.Context, entry store.Entry) (store.File, error) {
	if strings.Contains(entry.Path, memberMark) {
		return t.openMember(ctx, entry)
	}
	var file store.File
	var err error
	if objects, ok := t.store.(store.Objects); ok {
		file, err = objects.OpenListed(ctx, entry)
	} else {
		file, err = t.store.Open(ctx, entry.Path)
	}
	if err != nil {
		return nil, readError(ctx, err, t.store.URI(entry.Path))
	}
	if !file.Entry().Same(entry) {
		return nil, errVanished.New("path", file.URI()).Because(file.Close())
	}
	return file, nil
}

// known returns the layout of a file that has been inspected, or nil.
func (t *table) known(entry store.Entry) codec.Layout {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if known := t.layouts[entry.Path]; known.entry.Same(entry) {
		return known.layout
	}
	return nil
}

// inspect returns a file's layout, which is read once for each version of it.
func (t *table) inspect(ctx context.Context, entry store.Entry) (codec.Layout, error) {
	if layout := t.known(entry); layout != nil {
		return layout, nil
	}
	file, err := t.open(ctx, entry)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	layout, err := t.format.Inspect(file)
	if err != nil {
		return nil, err
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.layouts[entry.Path] = inspected{entry, layout}
	return layout, nil
}

// inspectAll returns the files that are not to be ignored, and their layouts.
func (t *table) inspectAll(ctx context.Context, files []dataFile) (kept []dataFile, _ []codec.Layout, err error) {
	layouts := make([]codec.Layout, len(files))
	err = codec.InParallel(ctx, threads(t.store), len(files), func(i int) (err error) {
		layouts[i], err = t.inspect(ctx, files[i].Entry)
		return t.ignoring.unlessSkipped(err)
	})
	for i, layout := range layouts {
		if layout != nil {
			layouts[len(kept)] = layout
			kept = append(kept, files[i])
		}
	}
	return kept, layouts[:len(kept)], err
}
