package file

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/store"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNoPath = sqlerr.Define("PATH_NOT_FOUND", "42K03", sqlerr.Analysis, "Path does not exist: <path>.")
	errGlob   = sqlerr.Define("INVALID_PATH_PATTERN", "42K05", sqlerr.IllegalArgument,
		"The pattern <pattern> is malformed, or has too many alternatives.")
)

// dataFile is a file of a table.
type dataFile struct {
	store.Entry
	root      string        // the folder from which it was found
	partition []types.Value // one for each partition column
}

// lister finds the files that some paths name.
type lister struct {
	store      store.Store
	patterns   []string
	nameFilter []string // patterns, one of which a file's name must match; nil for any
}

// list returns the files under each path at any depth, by name.
func (l *lister) list(ctx context.Context) ([]dataFile, error) {
	var files []dataFile
	for _, pattern := range l.patterns {
		roots, err := l.glob(ctx, pattern)
		if err == nil && len(roots) == 0 {
			err = errNoPath.New("path", shown(l.store, pattern))
		}
		for i := 0; i < len(roots) && err == nil; i++ {
			if root := roots[i]; root.Folder {
				files, err = l.walk(ctx, files, root.Path, root.Path)
			} else if name := path.Base(root.Path); !hidden(name) && l.wanted(name) {
				files = append(files, dataFile{Entry: root, root: path.Dir(root.Path)})
			}
		}
		if err != nil {
			return nil, readError(ctx, err, l.store.URI(pattern))
		}
	}
	return files, nil
}

func (l *lister) walk(ctx context.Context, files []dataFile, root, folder string) ([]dataFile, error) {
	entries, err := l.store.List(ctx, folder)
	for i := 0; i < len(entries) && err == nil; i++ {
		switch entry, name := entries[i], path.Base(entries[i].Path); {
		case hidden(name):
		case entry.Folder:
			files, err = l.walk(ctx, files, root, entry.Path)
		case l.wanted(name):
			files = append(files, dataFile{Entry: entry, root: root})
		}
	}
	return files, err
}

func hidden(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasSuffix(name, "._COPYING_")
}

func (l *lister) wanted(name string) bool {
	return l.nameFilter == nil || slices.ContainsFunc(l.nameFilter, func(pattern string) bool { return matches(pattern, name) })
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // alternatives has checked the pattern
	return matched
}

const wildcards = `*?[\`

// glob returns what a pattern names. No wildcard reaches into a write in progress.
func (l *lister) glob(ctx context.Context, pattern string) ([]store.Entry, error) {
	patterns, err := alternatives(pattern)
	var found []store.Entry
	for i := 0; i < len(patterns) && err == nil; i++ {
		found, err = l.match(ctx, found, "/", patterns[i])
	}
	slices.SortFunc(found, func(a, b store.Entry) int { return strings.Compare(a.Path, b.Path) })
	return slices.CompactFunc(found, store.Entry.Same), err
}

func (l *lister) match(ctx context.Context, found []store.Entry, folder, pattern string) ([]store.Entry, error) {
	wild := strings.IndexAny(pattern, wildcards)
	if wild < 0 {
		entry, err := l.store.Stat(ctx, path.Join(folder, pattern))
		if err != nil {
			return found, unlessMissing(err)
		}
		return append(found, entry), nil
	}
	start := strings.LastIndexByte(pattern[:wild], '/') + 1
	part, rest, _ := strings.Cut(pattern[start:], "/")
	entries, err := l.store.List(ctx, path.Join(folder, pattern[:start]))
	for i := 0; i < len(entries) && err == nil; i++ {
		name := path.Base(entries[i].Path)
		if matches(part, name) && !strings.HasPrefix(name, stagingPrefix) && (rest == "" || entries[i].Folder) {
			found, err = l.match(ctx, found, entries[i].Path, rest)
		}
	}
	return found, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

const maxAlternatives = 100_000

// alternatives expands Hadoop's {a,b} into patterns that [path.Match] takes.
func alternatives(pattern string) ([]string, error) {
	var done []string
	for todo := []string{strings.ReplaceAll(pattern, "[!", "[^")}; len(todo) > 0; todo = todo[1:] {
		before, choices, after, closed := cutBraces(todo[0])
		for _, choice := range choices {
			todo = append(todo, before+choice+after)
		}
		if _, err := path.Match(todo[0], ""); err != nil || !closed || len(todo)+len(done) > maxAlternatives {
			return nil, errGlob.New("pattern", pattern)
		}
		if choices == nil {
			done = append(done, todo[0])
		}
	}
	return done, nil
}

// cutBraces splits a pattern around its first braces, if it has any.
func cutBraces(pattern string) (before string, choices []string, after string, closed bool) {
	depth, start := 0, 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				before, start = pattern[:i], i+1
			}
		case c == ',' && depth == 1:
			choices, start = append(choices, pattern[start:i]), i+1
		case c == '}' && depth > 0:
			if depth--; depth == 0 {
				return before, append(choices, pattern[start:i]), pattern[i+1:], true
			}
		}
	}
	return "", nil, "", depth == 0
}

var errVanished = sqlerr.Define("FAILED_READ_FILE.FILE_NOT_EXIST", "KD001", sqlerr.General,
	"Cannot read the file <path>: it was deleted or replaced while the query ran.")

// readError labels an error of the store's.
func readError(ctx context.Context, err error, uri string) error {
	if _, labelled := errors.AsType[*sqlerr.Error](err); labelled || ctx.Err() != nil {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return errVanished.New("path", uri).Because(err)
	}
	return codec.FileError(codec.ErrRead, uri, err)
}
