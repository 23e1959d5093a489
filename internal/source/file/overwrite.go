package file

import (
	"path"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/source/file/commit"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// scope returns the folders that an overwrite replaces, or nil for the whole target.
func (w *Write) scope() (*commit.Scope, error) {
	mode := w.options.Get("partitionOverwriteMode", "static")
	dynamic := strings.EqualFold(mode, "dynamic")
	switch {
	case !dynamic && !strings.EqualFold(mode, "static"):
		return nil, codec.ErrOption.New("option", "partitionOverwriteMode", "value", mode, "expected", "static or dynamic")
	case w.spec.Mode != ast.Overwrite:
		return nil, nil
	// As in Spark, a partition that is named in full is emptied even if it gets no rows.
	case (dynamic || w.spec.Dynamic) && len(w.spec.Static) < len(w.partitionColumns):
		return w.dynamicScope(), nil
	case len(w.spec.Static) > 0:
		return w.staticScope()
	}
	return nil, nil
}

// dynamicScope is the folders that have rows when the write is committed.
func (w *Write) dynamicScope() *commit.Scope {
	var covered map[string]bool
	return &commit.Scope{Depth: len(w.partitionColumns), Covers: func(folder string) bool {
		if covered == nil {
			covered = map[string]bool{}
			for written := range w.folders {
				for at := path.Clean(written); at != "."; at = path.Dir(at) {
					covered[at] = true
				}
			}
		}
		return covered[folder]
	}}
}

// staticScope compares values, not names, so that month=01 is replaced by month=1.
func (w *Write) staticScope() (*commit.Scope, error) {
	wanted, depth := map[int]types.Value{}, 0
	for name, text := range w.spec.Static {
		level := slices.Index(w.partitionColumns, w.find(w.spec.Schema, name))
		if level < 0 {
			return nil, errNoPartitionColumn.New("col", name, "schemaCatalog", types.Struct(w.spec.Schema...).String())
		}
		if wanted[level], depth = nil, max(depth, level+1); text != nil && *text != "" {
			value, err := w.partitionValue(level, *text)
			if err != nil {
				return nil, err
			}
			wanted[level] = value
		}
	}
	return &commit.Scope{Depth: depth, Covers: func(folder string) bool {
		for level, part := range strings.Split(folder, "/") {
			name, text, ok := strings.Cut(part, "=")
			if !ok || !strings.EqualFold(unescape(name), w.spec.PartitionBy[level]) {
				return false
			}
			if want, fixed := wanted[level]; fixed {
				if value, err := w.partitionValue(level, unescape(text)); err != nil || !types.SameValue(value, want) {
					return false
				}
			}
		}
		return true
	}}, nil
}

func (w *Write) partitionValue(level int, text string) (types.Value, error) {
	values, err := partitionValues([]string{text}, w.spec.Schema[w.partitionColumns[level]], w.settings)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}
