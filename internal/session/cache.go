package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cache"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/optimize"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// compile optimizes a plan whose cached parts have been substituted.
func (q *stages) compile(ctx context.Context, node plan.Node) (plan.Node, exec.Options, error) {
	node, err := optimize.Plan(ctx, node, q.optimizerEnv(ctx))
	return node, q.session.execution, err
}

func (q *stages) optimizerEnv(ctx context.Context) optimize.Env {
	call := *q.env.Call
	call.Fold = q.session.foldIn(ctx)
	return optimize.Env{Functions: q.env.Functions, IDs: q.env.IDs, Call: &call, RequiredOnly: q.session.engine.noOptimizer}
}

// steps resolves a query with every step kept, whether or not anything is cached.
func (s *Session) steps(ctx context.Context, query ast.Relation) (plan.Node, error) {
	env := s.newStages(ctx).env
	env.KeepSteps = true
	return resolve.Query(new(source.Snapshot).In(ctx), query, env)
}

// Fingerprint returns a digest of a query's plan, which is the same for queries that are built alike.
func (s *Session) Fingerprint(ctx context.Context, query ast.Relation) (_ string, err error) {
	defer s.finish(&err)
	node, err := s.steps(ctx, query)
	if err != nil {
		return "", err
	}
	digest, _ := new(plan.Fingerprints).Of(node)
	return string(digest[:]), nil
}

// result describes a query to the cache.
func (s *Session) result(ctx context.Context, query ast.Relation) (_ *cache.Result, err error) {
	defer s.finish(&err)
	node, err := s.steps(ctx, query)
	if err != nil {
		return nil, err
	}
	return cache.Describe(node), nil
}

// levelOr returns the given storage level, or else the session's default.
func (s *Session) levelOr(given *ast.StorageLevel) ast.StorageLevel {
	if given != nil {
		return *given
	}
	name, _ := s.Conf.Get("spark.sql.defaultCacheStorageLevel")
	level, _ := cache.LevelNamed(name) // it was checked when it was set
	return level
}

// Persist keeps a query's rows from the next time that they are computed. A nil level is the default.
func (s *Session) Persist(ctx context.Context, query ast.Relation, level *ast.StorageLevel) error {
	result, err := s.result(ctx, query)
	if err == nil {
		s.cache.Add(result, s.levelOr(level))
	}
	return err
}

// Unpersist undoes [Session.Persist].
func (s *Session) Unpersist(ctx context.Context, query ast.Relation) error {
	result, err := s.result(ctx, query)
	if err == nil {
		s.cache.Remove(result, false)
	}
	return err
}

// StorageLevel returns the level at which a query is cached, or the zero one.
func (s *Session) StorageLevel(ctx context.Context, query ast.Relation) (ast.StorageLevel, error) {
	result, err := s.result(ctx, query)
	if err != nil {
		return ast.StorageLevel{}, err
	}
	return s.cache.Level(result), nil
}

// Checkpoint returns a relation with a query's rows, which no longer depends on its sources.
// Unless eager, the rows are computed when they are first read.
func (s *Session) Checkpoint(ctx context.Context, query ast.Relation, level ast.StorageLevel, eager bool) (_ *ast.Local, err error) {
	defer s.finish(&err)
	ctx = new(source.Snapshot).In(ctx)
	q, err := s.resolve(ctx, query)
	if err != nil {
		return nil, err
	}
	table, err := s.engine.cached.Checkpoint(ctx, q.resolved, level, eager, func(ctx context.Context, _ plan.Node) (plan.Node, exec.Options, error) {
		node, err := q.optimize(ctx)
		if err == nil {
			node, err = q.fetch(ctx, node)
		}
		return node, s.execution, err
	})
	return &ast.Local{Table: table}, err
}

func (s *Session) do(ctx context.Context, statement ast.Statement) error {
	prepared, err := s.Prepare(ctx, statement)
	if err != nil {
		return err
	}
	return prepared.Run(ctx, func(*vector.Batch) error { return nil })
}

func (s *Session) cacheTable(ctx context.Context, c *ast.CacheTable) error {
	level, table := c.Level, &ast.Table{Name: c.Name}
	if c.LevelName != "" {
		named, err := cache.LevelNamed(c.LevelName)
		if err != nil {
			return err
		}
		level = &named
	}
	if c.Query != nil {
		if err := s.do(ctx, &ast.CreateView{Name: c.Name[0], Query: c.Query}); err != nil {
			return err
		}
	}
	if err := s.Persist(ctx, table, level); err != nil || c.Lazy {
		return err
	}
	q, err := s.resolve(ctx, table)
	if err == nil {
		_, err = q.optimize(ctx) // which fills the cache
	}
	if err != nil && c.Query != nil {
		s.DropView(c.Name[0], false)
	}
	return err
}

func (s *Session) uncacheTable(ctx context.Context, u *ast.UncacheTable) error {
	result, err := s.result(ctx, &ast.Table{Name: u.Name})
	if err == nil {
		_, temporary := s.names.View(u.Name)
		s.cache.Remove(result, !temporary)
	} else if u.IfExists && isNotFound(err) {
		return nil
	}
	return err
}

func (s *Session) clearCache(context.Context, *ast.ClearCache) error {
	s.cache.Clear()
	return nil
}

func (s *Session) isCached(ctx context.Context, name []string) (bool, error) {
	level, err := s.StorageLevel(ctx, &ast.Table{Name: name})
	return level != ast.StorageLevel{}, err
}
