package session

import (
	"cmp"
	"context"
	"time"

	"github.com/firesteel-sql/firesteel/internal/activity"
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cache"
	"github.com/firesteel-sql/firesteel/internal/command"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/eval"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/redact"
	"github.com/firesteel-sql/firesteel/internal/resolve"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/source/file"
	"github.com/firesteel-sql/firesteel/internal/source/pinot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// The headings of a plan, as Spark's EXPLAIN has them.
const (
	analyzedHeading = "== Analyzed Logical Plan ==\n"
	physicalHeading = "== Physical Plan ==\n"
)

// stages takes one statement's query through the stages, under the settings and
// the clock of its start. It is the resolver's catalog too.
type stages struct {
	session  *Session
	env      *resolve.Env
	runner   *command.Runner
	resolved plan.Node
}

// foldIn returns what evaluates constants until ctx ends.
func (s *Session) foldIn(ctx context.Context) func(plan.Expr) (types.Value, bool, error) {
	return func(e plan.Expr) (types.Value, bool, error) { return eval.Fold(ctx, s.engine.functions, e) }
}

func (s *Session) newStages(ctx context.Context) *stages {
	functions := s.engine.functions
	call := &function.Env{Settings: s.Settings(), Now: time.Now(), Database: s.names.Database(), Fold: s.foldIn(ctx)}
	q := &stages{session: s}
	q.env = &resolve.Env{Functions: functions, Call: call, IDs: new(plan.IDs), Catalog: q, KeepSteps: !s.cache.IsEmpty()}
	q.runner = &command.Runner{State: s.names, Env: q.env, Write: q.write, IsCached: s.isCached}
	q.env.Python = python{s.Python, s.names}
	q.env.Warehouse = q.runner
	q.env.Parse = q.parseRecords
	q.env.Run = func(ctx context.Context, node plan.Node, consume func(*vector.Batch) error) error {
		return (&stages{session: s, env: q.env, resolved: node}).run(ctx, consume)
	}
	q.env.Routines, q.env.Variables = q.runner, &s.variables
	return q
}

func (q *stages) View(name []string) (*resolve.View, bool) { return q.session.names.View(name) }

func (q *stages) Open(ctx context.Context, format string, paths []string, schema types.Schema, options map[string]string) (source.Table, error) {
	format = q.session.formatOrDefault(format)
	if pinot.Handles(format) {
		return pinot.Open(ctx, paths, schema, options, q.env.Call.Settings)
	}
	table, err := q.session.inferences.Open(ctx, format, paths, schema, q.session.Conf.ReadOptions(format, options), q.env.Call.Settings)
	if err != nil {
		return nil, err
	}
	return table, file.SetDefaults(table, func(column types.Field) (types.Value, error) { return resolve.ExistsDefault(ctx, column, q.env) })
}

func (s *Session) formatOrDefault(format string) string {
	preferred, _ := s.Conf.Get(conf.DefaultFormatKey)
	return file.ShortName(cmp.Or(format, preferred))
}

func (s *Session) resolve(ctx context.Context, query ast.Relation) (q *stages, err error) {
	q = s.newStages(ctx)
	q.resolved, err = resolve.Query(ctx, query, q.env)
	return q, err
}

func (q *stages) schema() types.Schema { return plan.SchemaOf(q.resolved) }

// optimize returns the plan to run. It first computes the cached results that the plan reads.
func (q *stages) optimize(ctx context.Context) (plan.Node, error) {
	return q.optimizeWith(ctx, q.compileHere)
}

func (q *stages) optimizeWith(ctx context.Context, fill cache.Compiler) (plan.Node, error) {
	node, err := q.session.cache.Substitute(ctx, q.resolved, fill)
	if err == nil {
		node, _, err = q.compile(ctx, node)
	}
	return node, err
}

func (q *stages) run(ctx context.Context, consume func(*vector.Batch) error) error {
	node, err := q.optimize(ctx)
	if err != nil {
		return err
	}
	return q.runParts(ctx, node, false, func(here plan.Node) error { return exec.Run(ctx, here, q.session.execution, consume) }, nil)
}

// explain describes the plan; with analyze, after running it.
func (q *stages) explain(ctx context.Context, extended, analyze bool) (string, error) {
	text := physicalHeading
	if extended {
		text = analyzedHeading + plan.Explain(q.resolved, nil) + "\n" + text
	}
	var fill cache.Compiler
	if analyze {
		fill = q.compileHere
	}
	node, err := q.optimizeWith(ctx, fill)
	if err != nil {
		return "", err
	}
	staged, err := q.cut(ctx, node, distribute.Goal{})
	if err != nil {
		return "", err
	}
	describe := func(annotate func(plan.Node) string) string { return plan.Explain(node, annotate) }
	if staged != nil {
		defer staged.Close()
		if node, describe = staged.Root, staged.Explain; analyze {
			err = staged.Fetch(ctx)
		}
	}
	if !analyze || err != nil {
		return text + describe(nil), err
	}
	options := q.session.execution
	options.Profile = new(activity.Profile)
	if err := exec.Run(ctx, node, options, func(*vector.Batch) error { return nil }); err != nil {
		return "", err
	}
	return text + describe(options.Profile.Annotate), nil
}

func (q *stages) describe(ctx context.Context, extended bool) (string, error) {
	return q.explain(ctx, extended, false)
}

func (s *Session) prepareQuery(ctx context.Context, query *ast.Query) (*Prepared, error) {
	q, err := s.resolve(ctx, query.Relation)
	if err != nil {
		return nil, err
	}
	return &Prepared{Schema: q.schema(), query: q.resolved, run: q.run, explain: q.describe}, nil
}

func (s *Session) prepareExplain(ctx context.Context, explain *ast.Explain) (*Prepared, error) {
	describe, err := s.describer(ctx, explain)
	if err != nil && (explain.Analyze || sqlerr.Of(err).Class != sqlerr.Analysis) {
		return nil, err
	}
	schema := types.Schema{{Name: "plan", Type: types.String, Nullable: true}}
	return small("Explain", schema, func(ctx context.Context) ([][]types.Value, error) {
		if err != nil { // as in Spark, a query that cannot be resolved is explained by its error
			return [][]types.Value{{"Error occurred during query planning: "}, {redact.By(s.Conf).Error(err).Error()}}, nil
		}
		text, err := describe(ctx, explain.Extended)
		return [][]types.Value{{redact.By(s.Conf).Text(text)}}, err
	}), nil
}

func (s *Session) describer(ctx context.Context, explain *ast.Explain) (func(context.Context, bool) (string, error), error) {
	if explain.Command != nil {
		command, err := s.prepare(ctx, explain.Command)
		if err != nil {
			return nil, err
		}
		return command.explain, nil
	}
	q, err := s.resolve(ctx, explain.Relation)
	return func(ctx context.Context, extended bool) (string, error) {
		return q.explain(ctx, extended, explain.Analyze)
	}, err
}
