package session

import (
	"context"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errViewExists = sqlerr.Define("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", sqlerr.Analysis,
		"The temporary view <relationName> already exists. Choose another name, or replace it.")
	errNoView = sqlerr.Define("TABLE_OR_VIEW_NOT_FOUND", "42P01", sqlerr.Analysis,
		"The table or view <relationName> cannot be found.")
)

// views is a set of temporary views, by folded name.
type views struct {
	mutex  sync.Mutex
	byName map[string]*resolve.View
}

func (v *views) get(name string) (*resolve.View, bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	view, ok := v.byName[name]
	return view, ok
}

func (v *views) put(name string, view *resolve.View, replace bool) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.byName[name] != nil && !replace {
		return false
	}
	if v.byName == nil {
		v.byName = map[string]*resolve.View{}
	}
	v.byName[name] = view
	return true
}

func (v *views) drop(name string) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	_, ok := v.byName[name]
	delete(v.byName, name)
	return ok
}

func (v *views) clear() {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.byName = nil
}

func (s *Session) viewsIn(global bool) *views {
	if global {
		return &s.engine.globalViews
	}
	return &s.views
}

// isTemporary reports whether name could be a temporary view's, and a global one's.
func (s *Session) isTemporary(name []string) (temporary, global bool) {
	global = len(name) == 2 && s.fold(name[0]) == s.engine.globalDatabase
	return global || len(name) == 1, global
}

func (s *Session) view(name []string) (*resolve.View, bool) {
	temporary, global := s.isTemporary(name)
	if !temporary {
		return nil, false
	}
	return s.viewsIn(global).get(s.fold(name[len(name)-1]))
}

// DropView removes a temporary view, and reports whether there was one.
func (s *Session) DropView(name string, global bool) bool {
	return s.viewsIn(global).drop(s.fold(name))
}

func (s *Session) prepareCreateView(ctx context.Context, create *ast.CreateView) (*Prepared, error) {
	name := create.Name
	if create.Global {
		name = s.engine.globalDatabase + "." + name
	}
	view, err := resolve.NewView(ctx, name, create.Columns, create.Query, s.newStages().env)
	if err != nil {
		return nil, err
	}
	return action("CreateView", func(context.Context) error {
		if !s.viewsIn(create.Global).put(s.fold(create.Name), view, create.Replace) {
			return errViewExists.New("relationName", types.Quote(create.Name))
		}
		return nil
	}), nil
}

func (s *Session) prepareDropView(drop *ast.DropView) *Prepared {
	return action("DropView", func(context.Context) error {
		temporary, global := s.isTemporary(drop.Name)
		if temporary && s.DropView(drop.Name[len(drop.Name)-1], global) || drop.IfExists {
			return nil
		}
		parts := []string{"`spark_catalog`", "`default`"}[:max(0, 3-len(drop.Name))]
		for _, part := range drop.Name {
			parts = append(parts, types.Quote(part))
		}
		return errNoView.New("relationName", strings.Join(parts, ".")).At(drop.Span())
	})
}
