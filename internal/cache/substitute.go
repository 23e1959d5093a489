package cache

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
)

// Substitute returns a resolved plan in which each largest part that is kept reads its
// rows. compile computes those that are missing; if it is nil, the plan can only be explained.
func (c *Cache) Substitute(ctx context.Context, node plan.Node, compile Compiler) (plan.Node, error) {
	s := &substitution{store: c.store, ctx: ctx, compile: compile, entries: c.own(), shared: map[*plan.Shared]*plan.Shared{}}
	if len(s.entries) == 0 && !c.store.lazy.Load() {
		return node, nil
	}
	node = s.whole(node)
	return node, s.err
}

type substitution struct {
	store   *Store
	ctx     context.Context
	compile Compiler
	entries map[plan.Fingerprint][]entry
	prints  plan.Fingerprints
	shared  map[*plan.Shared]*plan.Shared
	err     error
}

func (s *substitution) whole(n plan.Node) plan.Node { return s.node(n, plan.SetOf(n.Columns())) }

// node rewrites n, of whose columns only those in need are read.
func (s *substitution) node(n plan.Node, need plan.ColumnSet) plan.Node {
	if s.err != nil {
		return n
	}
	if project, ok := n.(*plan.Project); len(s.entries) > 0 && (!ok || !project.Implicit) {
		fingerprint, whole := s.prints.Of(n)
		for _, e := range s.entries[fingerprint] {
			if kept, missing := e.split(n); whole && !slices.ContainsFunc(missing, func(c *plan.Column) bool { return need[c.ID] }) {
				return s.read(e, n, kept, missing)
			}
		}
	}
	return s.below(n, need)
}

// split returns the columns of n that the entry keeps, and the others.
func (e entry) split(n plan.Node) (kept, missing []*plan.Column) {
	columns := n.Columns()
	for _, position := range e.positions {
		kept = append(kept, columns[position])
	}
	has := plan.SetOf(kept)
	return kept, slices.DeleteFunc(slices.Clone(columns), func(c *plan.Column) bool { return has[c.ID] })
}

func (s *substitution) read(e entry, n plan.Node, kept, missing []*plan.Column) plan.Node {
	name := "InMemoryRelation(" + levelText(e.level) + ")"
	query := &plan.Project{Input: n, Items: plan.PassThrough(kept)}
	t := cmp.Or(e.rows.table.Load(), unfilled(name, query))
	if s.compile != nil {
		var err error
		t, err = e.rows.get(s.ctx, func() (*table, error) {
			if query.Input = s.below(n, plan.SetOf(kept)); s.err != nil {
				return nil, s.err
			}
			return s.store.fill(s.ctx, name, query, e.level, s.compile)
		})
		if s.err = err; err != nil {
			return n
		}
	}
	scan := &plan.Scan{Table: t, Output: kept}
	for i := range kept {
		scan.Positions = append(scan.Positions, i)
	}
	if slices.Equal(kept, n.Columns()) {
		return scan
	}
	// Nodes above may pass on a column that nothing reads.
	items, absent := plan.PassThrough(n.Columns()), plan.SetOf(missing)
	for i, item := range items {
		if absent[item.Column.ID] {
			items[i].Expr = plan.Null(item.Column.Type())
		}
	}
	return &plan.Project{Input: scan, Items: items}
}

// below rewrites what n reads.
func (s *substitution) below(n plan.Node, need plan.ColumnSet) plan.Node {
	switch n := n.(type) {
	case *plan.Scan:
		return s.scan(n)
	case *plan.SharedScan:
		if s.shared[n.Shared] == nil {
			s.shared[n.Shared] = &plan.Shared{Name: n.Shared.Name, Query: s.whole(n.Shared.Query)}
		}
		return &plan.SharedScan{Shared: s.shared[n.Shared], Output: n.Output}
	}
	need = readBy(n, need)
	n = plan.MapInputs(n, func(input plan.Node) plan.Node { return s.node(input, need) })
	return plan.MapExprs(n, func(e plan.Expr) plan.Expr { return plan.Rewrite(e, s.subquery) })
}

func (s *substitution) scan(n *plan.Scan) plan.Node {
	c, ok := n.Table.(*checkpoint)
	if !ok || c.rows == nil || s.compile == nil {
		return n
	}
	scan := *n
	scan.Table, s.err = c.filled(s.ctx)
	return &scan
}

func (s *substitution) subquery(e plan.Expr) plan.Expr {
	subquery, ok := e.(*plan.Subquery)
	if !ok {
		return e
	}
	changed := *subquery
	if changed.Query = s.whole(subquery.Query); changed.Query == subquery.Query {
		return e
	}
	return &changed
}

func computes(item plan.Item) bool {
	_, passes := item.Expr.(*plan.Column)
	return !passes
}

// readBy returns at least the columns of n's inputs that it takes to output those in need.
func readBy(n plan.Node, need plan.ColumnSet) plan.ColumnSet {
	read := plan.ColumnSet{}
	switch n := n.(type) {
	case *plan.Project:
		for _, item := range n.Items {
			if need[item.Column.ID] || computes(item) {
				read.Add(item.Expr)
			}
		}
	case *plan.Union, *plan.Recursion: // by position
		for _, input := range plan.Inputs(n) {
			maps.Copy(read, plan.SetOf(input.Columns()))
		}
	default:
		maps.Copy(read, need)
		read.Add(plan.Exprs(n)...)
	}
	correlated := plan.Subplans(n)
	if join, ok := n.(*plan.Join); ok && join.Lateral {
		correlated = append(correlated, join.Right)
	}
	plan.Walk(func(inner plan.Node) { read.Add(plan.Exprs(inner)...) }, correlated...)
	return read
}
