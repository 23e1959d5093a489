package command

import (
	"cmp"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/catalog"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/resolve"
)

// Shared is what the sessions of an engine have in common.
type Shared struct {
	Catalog        *catalog.Catalog
	GlobalDatabase string // the one that holds the global temporary views
	globalViews    views
}

// State is what names mean in one session. It is safe for concurrent use.
type State struct {
	*Shared
	Conf *conf.Store

	database    atomic.Pointer[string]
	views       views
	routines    sync.Map // the temporary SQL functions, by routineKey
	dataSources sync.Map // the Python ones, by name in lower case
}

// Database returns the current database.
func (s *State) Database() string {
	return *cmp.Or(s.database.Load(), new(catalog.DefaultDatabase))
}

// fold returns the form in which names are compared.
func (s *State) fold(name string) string { return s.Conf.Settings().NameKey(name) }

// temporary is a temporary view.
type temporary struct {
	*resolve.View
	name    string // as it was written
	comment *string
}

// views is a set of temporary views, by folded name.
type views struct {
	mutex  sync.Mutex
	byName map[string]*temporary
}

func (v *views) get(name string) *temporary {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.byName[name]
}

func (v *views) all() map[string]*temporary {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return maps.Clone(v.byName)
}

func (v *views) put(name string, view *temporary, replace bool) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.byName[name] != nil && !replace {
		return false
	}
	if v.byName == nil {
		v.byName = map[string]*temporary{}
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

// CopyTo gives other, which nobody uses yet, the same database, views and functions.
func (s *State) CopyTo(other *State) {
	other.database.Store(s.database.Load())
	other.views.byName = s.views.all()
	for name, routine := range s.routines.Range {
		other.routines.Store(name, routine)
	}
	for name, source := range s.dataSources.Range {
		other.dataSources.Store(name, source)
	}
}

// DropViews removes the session's temporary views.
func (s *State) DropViews() {
	s.views.mutex.Lock()
	defer s.views.mutex.Unlock()
	s.views.byName = nil
}

func (s *State) viewsIn(global bool) *views {
	if global {
		return &s.globalViews
	}
	return &s.views
}

func (s *State) isGlobal(name []string) bool {
	return len(name) == 2 && s.fold(name[0]) == s.GlobalDatabase
}

func (s *State) temporary(name []string) *temporary {
	if len(name) != 1 && !s.isGlobal(name) {
		return nil
	}
	return s.viewsIn(len(name) == 2).get(s.fold(name[len(name)-1]))
}

// View finds a temporary view.
func (s *State) View(name []string) (*resolve.View, bool) {
	if view := s.temporary(name); view != nil {
		return view.View, true
	}
	return nil, false
}

// DropView removes a temporary view, and reports whether there was one.
func (s *State) DropView(name string, global bool) bool { return s.viewsIn(global).drop(s.fold(name)) }
