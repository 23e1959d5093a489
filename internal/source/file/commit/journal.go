package commit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
)

const (
	journalHeading = "firesteel-journal "
	journalVersion = 1
)

var (
	errVersion = sqlerr.Define("UNFINISHED_WRITE.NEWER_VERSION", "KD001", sqlerr.General,
		"<path> is the journal of an unfinished write, in format <version>. Open the folder once with the newer Firesteel that wrote it.")
	errUnfinished = sqlerr.Define("UNFINISHED_WRITE.CANNOT_UNDO", "KD001", sqlerr.General,
		"A write to <path> stopped halfway, and undoing it failed. Read the folder once as a user who may write to it.")
	errDamaged = errors.New("its journal is damaged")
)

func unfinished(s store.Store, folder string, err error) error {
	if _, labelled := errors.AsType[*sqlerr.Error](err); labelled || err == nil {
		return err
	}
	return codec.FileError(errUnfinished, s.URI(folder), err)
}

// journal is a commit's moves, by names that start from the target. First the
// i-th of remove goes to old/i; then each of add comes from new/.
type journal struct{ remove, add []string }

func (j *journal) encode() []byte {
	text := fmt.Appendln(nil, journalHeading+strconv.Itoa(journalVersion))
	lines := func(verb string, names []string) {
		for _, name := range names {
			text = fmt.Appendln(text, verb, (&url.URL{Path: name}).EscapedPath())
		}
	}
	lines("remove", j.remove)
	lines("add", j.add)
	return append(text, "end\n"...)
}

func readJournal(ctx context.Context, s store.Store, at string) (j journal, err error) {
	file, err := s.Open(ctx, at)
	if err != nil {
		return j, err
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, file.Entry().Size))
	if err := errors.Join(err, file.Close()); err != nil {
		return j, err
	}
	heading, body, _ := strings.Cut(string(data), "\n")
	version, _ := strconv.Atoi(strings.TrimPrefix(heading, journalHeading))
	if version > journalVersion {
		return j, errVersion.New("path", s.URI(at), "version", strconv.Itoa(version))
	}
	body, complete := strings.CutSuffix(body, "end\n")
	if version != journalVersion || !complete {
		return j, errDamaged
	}
	lists := map[string]*[]string{"remove": &j.remove, "add": &j.add}
	for line := range strings.Lines(body) {
		verb, escaped, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		name, err := url.PathUnescape(escaped)
		if err != nil || lists[verb] == nil || !filepath.IsLocal(name) {
			return j, errDamaged
		}
		*lists[verb] = append(*lists[verb], name)
	}
	return j, nil
}

func (st *staging) live(name string) string   { return path.Join(path.Dir(st.path), name) }
func (st *staging) staged(name string) string { return path.Join(st.path, newFolder, name) }
func (st *staging) removed(number int) string {
	return path.Join(st.path, oldFolder, strconv.Itoa(number))
}

// apply records a journal in the commit folder, and then makes its moves.
func (st *staging) apply(ctx context.Context, j *journal) error {
	draft := st.path + journalFile + ".draft"
	if err := errors.Join(st.store.MakeFolder(ctx, st.path+oldFolder), writeFile(ctx, st.store, draft, j.encode())); err != nil {
		return err
	}
	if err := st.store.Move(ctx, draft, st.path+journalFile); err != nil {
		return err
	}
	for i, name := range j.remove {
		if err := st.store.Move(ctx, st.live(name), st.removed(i)); err != nil {
			return err
		}
	}
	for _, name := range j.add {
		if err := st.store.Move(ctx, st.staged(name), st.live(name)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// undo takes back the moves that were made. It may itself be stopped and run again.
func (st *staging) undo(ctx context.Context) error {
	j, err := readJournal(ctx, st.store, st.path+journalFile)
	if err != nil {
		return store.UnlessMissing(err) // nothing moves before there is a journal
	}
	for _, name := range slices.Backward(j.add) {
		waiting, err := store.Exists(ctx, st.store, st.staged(name))
		if err == nil && !waiting {
			err = store.UnlessMissing(st.store.Move(ctx, st.live(name), st.staged(name)))
		}
		if err != nil {
			return err
		}
	}
	for i, name := range slices.Backward(j.remove) {
		moved, err := store.Exists(ctx, st.store, st.removed(i))
		if moved {
			err = st.store.Move(ctx, st.removed(i), st.live(name))
		}
		if err != nil {
			return err
		}
	}
	// A fresh marker tells a reader that listed the folder meanwhile to list it again.
	if slices.Contains(j.remove, successMarker) && writeFile(ctx, st.store, st.path+"/marker", nil) == nil {
		return st.store.Move(ctx, st.path+"/marker", st.live(successMarker))
	}
	return nil
}
