// Package cache keeps the results of queries, for later queries that contain them.
//
// A session's [Cache] knows a result by the fingerprint of its plan, and holds no
// plan: the first query that contains one computes it, from its own copy. So
// dropping a result's rows is all it takes to have them computed afresh.
//
// Rows lie in chunks, each of one partition. A chunk's columns are kept apart, with
// their bounds, in memory while there is room and otherwise in a spill file. They
// move there when a query or a newer table needs the memory.
package cache

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/memory"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/spill"
)

// Store is the cached results of all of an engine's sessions.
type Store struct {
	budget  *memory.Budget
	account *memory.Account
	held    atomic.Int64
	lazy    atomic.Bool // there has been a checkpoint that waits for its first query

	mutex   sync.Mutex
	entries []*entry

	clock    atomic.Int64 // counts reads of tables
	evicting sync.Mutex
	holdings []*holding
	buffer   spill.Buffer
}

// NewStore returns an empty store, whose memory comes from a budget.
func NewStore(budget *memory.Budget) *Store {
	s := &Store{budget: budget, account: budget.OpenStore("The cache")}
	budget.SetCache(s.evict)
	return s
}

// Cache is one session's part of a store. Both are safe for concurrent use. Their
// plans must have been resolved with every step kept.
type Cache struct{ store *Store }

// NewCache returns a cache that holds nothing.
func (s *Store) NewCache() *Cache { return &Cache{s} }

// identity is some columns of a node.
type identity struct {
	node    plan.Fingerprint
	columns string
}

// Result is a query, as far as the cache needs to know it.
type Result struct {
	identity
	positions []int // of the columns, in the node's
	parts     map[plan.Fingerprint]bool
	sources   sources
}

// Describe returns what a resolved query's result is.
func Describe(query plan.Node) *Result {
	node, columns := withoutImplicit(query)
	r := &Result{parts: map[plan.Fingerprint]bool{}}
	for i, column := range node.Columns() {
		if columns[column.ID] {
			r.positions = append(r.positions, i)
			delete(columns, column.ID)
		}
	}
	var prints plan.Fingerprints
	r.node, _ = prints.Of(node)
	r.columns = fmt.Sprint(r.positions)
	plan.Walk(func(n plan.Node) {
		part, _ := prints.Of(n)
		r.parts[part] = true
		r.sources.add(n)
	}, node)
	return r
}

// Is reports whether two queries have the same result.
func (r *Result) Is(other *Result) bool { return r.identity == other.identity }

// withoutImplicit looks through the projections that only name a node's columns.
func withoutImplicit(node plan.Node) (plan.Node, plan.ColumnSet) {
	columns := plan.SetOf(node.Columns())
	for {
		project, ok := node.(*plan.Project)
		if !ok || !project.Implicit || slices.ContainsFunc(project.Items, computes) {
			return node, columns
		}
		node, columns = project.Input, readBy(project, columns)
	}
}

// entry is a result that a session has asked to keep.
type entry struct {
	*Result
	owner *Cache
	level ast.StorageLevel
	rows  *slot // replaced, under the store's lock, when they are out of date
}

// slot holds a table once a query has filled it.
type slot struct {
	turn    chan struct{} // full while a query fills the table
	table   atomic.Pointer[table]
	dropped atomic.Bool
}

func newSlot() *slot { return &slot{turn: make(chan struct{}, 1)} }

// get returns the table. If one query fails to fill it, the next one tries.
func (s *slot) get(ctx context.Context, fill func() (*table, error)) (*table, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if t := s.table.Load(); t != nil {
		return t, nil
	}
	t, err := fill()
	if s.table.Store(t); s.dropped.Load() {
		s.drop()
	}
	return t, err
}

func (s *slot) drop() {
	s.dropped.Store(true)
	if t := s.table.Load(); t != nil {
		t.held.release()
	}
}

// Add asks for a result to be kept, unless it already is.
func (c *Cache) Add(r *Result, level ast.StorageLevel) {
	s := c.store
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if (level.Disk || level.Memory) && !slices.ContainsFunc(s.entries, func(e *entry) bool { return e.owner == c && e.Is(r) }) {
		s.entries = append(s.entries, &entry{Result: r, owner: c, level: level, rows: newSlot()})
	}
}

// Level returns the level at which a result is kept, or the zero one.
func (c *Cache) Level(r *Result) ast.StorageLevel {
	for _, e := range c.own()[r.node] {
		if e.Is(r) {
			return e.level
		}
	}
	return ast.StorageLevel{}
}

// own returns copies of the cache's entries, by node.
func (c *Cache) own() map[plan.Fingerprint][]entry {
	c.store.mutex.Lock()
	defer c.store.mutex.Unlock()
	entries := map[plan.Fingerprint][]entry{}
	for _, e := range c.store.entries {
		if e.owner == c {
			entries[e.node] = append(entries[e.node], *e)
		}
	}
	return entries
}

// IsEmpty reports whether the session keeps no result.
func (c *Cache) IsEmpty() bool { return len(c.own()) == 0 }

// IsEmpty reports whether no session keeps a result.
func (s *Store) IsEmpty() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return len(s.entries) == 0
}

// Remove stops keeping a result and, with cascade, every result that contains it.
func (c *Cache) Remove(r *Result, cascade bool) {
	c.store.remove(func(e *entry) bool { return e.owner == c && (e.Is(r) || cascade && e.parts[r.node]) })
}

// Clear stops keeping anything.
func (c *Cache) Clear() { c.store.remove(func(e *entry) bool { return e.owner == c }) }

// RemoveReaders stops every session from keeping what reads a table whose quoted name is chosen.
func (s *Store) RemoveReaders(chosen func(name string) bool) {
	s.remove(func(e *entry) bool { return slices.ContainsFunc(e.sources.tables, chosen) })
}

func (s *Store) remove(chosen func(*entry) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.entries = slices.DeleteFunc(s.entries, func(e *entry) bool {
		if !chosen(e) {
			return false
		}
		e.rows.drop()
		return true
	})
}
