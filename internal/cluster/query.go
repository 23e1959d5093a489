package cluster

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/optimize"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/pyworker"
	"github.com/firesteel-sql/firesteel/internal/source"
)

// Env is what a statement runs under.
type Env struct {
	optimize.Env
	Conf      *conf.Store
	Execution exec.Options
	Python    *pyworker.Pool
}

// Query is a plan in stages, for one run.
type Query struct {
	*distribute.Plan
	cluster *Cluster
	env     Env
	inbox   *inbox

	// These are filled as stages are packed.
	memory int64
	packed map[int]*Stage
	read   map[string]Path
}

// Plan cuts an optimized plan into stages. It returns nil if the plan should run on this machine.
func (c *Cluster) Plan(ctx context.Context, node plan.Node, goal distribute.Goal, env Env) (*Query, error) {
	const resultRoom = 8 << 20
	q := &Query{cluster: c, env: env, inbox: newInbox(env.Execution.SpillFolder, resultRoom), packed: map[int]*Stage{}, read: map[string]Path{}}
	text, _ := env.Conf.Get(conf.ClusterTasksKey)
	tasks, _ := strconv.Atoi(strings.TrimSpace(text)) // checked when it was set
	var err error
	q.Plan, err = distribute.Cut(ctx, node, goal, distribute.Env{
		Functions: env.Functions, IDs: env.IDs, Call: env.Call, Rows: optimize.RowEstimates(ctx, env.Env),
		Force: IsForced(env.Conf), MinBytes: MinBytes(env.Conf), Tasks: max(tasks, 0),
		Splits: func(scan *plan.Scan) ([]source.Split, error) { return exec.Splits(ctx, scan, env.Execution) },
		Capacity: func() (distribute.Capacity, error) {
			capacity, err := c.Capacity(ctx, env.Conf)
			q.memory = capacity.TaskMemory
			return capacity, err
		},
	})
	if q.Plan == nil || err != nil {
		return nil, err
	}
	return q, nil
}

// Fetch runs the stages, after which Root can run here.
func (q *Query) Fetch(ctx context.Context) error {
	inputs, err := q.inputs(ctx, q.Root)
	if err != nil || len(inputs) == 0 {
		return err
	}
	var job Job
	for _, input := range inputs {
		job = append(job, input.Stage)
	}
	if err := q.run(ctx, job, nil, q.inbox.add); err != nil {
		return err
	}
	q.inbox.bind(0, q.Root)
	return nil
}

// Close frees the rows that were fetched. Without it, the collector does.
func (q *Query) Close() { q.inbox.close() }

func (q *Query) run(ctx context.Context, job Job, written map[string]Path, receive func([]byte) error) error {
	if err := q.cluster.Check(ctx, q.env.Conf, q.read, written); err != nil {
		return err
	}
	return q.cluster.Runner.Run(ctx, job, receive)
}

// inputs packs the stages that some trees read.
func (q *Query) inputs(ctx context.Context, trees ...plan.Node) (inputs []Input, err error) {
	for _, exchange := range distribute.Tables[*distribute.Exchange](trees...) {
		if q.packed[exchange.Stage] == nil {
			if q.packed[exchange.Stage], err = q.pack(ctx, q.Stages[exchange.Stage-1], nil); err != nil {
				return nil, err
			}
		}
		input := Input{q.packed[exchange.Stage], exchange.All}
		if i := slices.IndexFunc(inputs, func(other Input) bool { return other.Stage == input.Stage }); i < 0 {
			inputs = append(inputs, input)
		} else if input.All { // the task then finds its own blocks among them
			inputs[i] = input
		}
	}
	return inputs, nil
}

func (q *Query) pack(ctx context.Context, s *distribute.Stage, w writer) (*Stage, error) {
	f, spread := &fragment{Stage: s, Writer: w, BatchRows: q.env.Execution.BatchRows}, make([][]source.Part, s.Tasks)
	for _, leaf := range distribute.Tables[*distribute.Leaf](s.Plan) {
		parts, err := q.parts(ctx, leaf, s.Tasks)
		if err != nil {
			return nil, err
		} else if !leaf.Spread {
			f.Unspread = append(f.Unspread, parts[0])
			continue
		}
		for task, part := range parts {
			spread[task] = append(spread[task], part)
		}
	}
	var err error
	if f.Python, err = q.python(s); err != nil {
		return nil, err
	}
	shares := make([]any, s.Tasks)
	for task := range shares {
		shares[task] = &spread[task]
	}
	stage, err := newStage(order{Stage: s.ID, Memory: q.memory, Work: f}, shares)
	if err == nil {
		stage.Inputs, err = q.inputs(ctx, s.Plan, s.Sample)
	}
	return stage, err
}

func (q *Query) python(s *distribute.Stage) (*python, error) {
	applies := false
	plan.Walk(func(n plan.Node) {
		_, ok := n.(*plan.Apply)
		applies = applies || ok
	}, s.Plan)
	if !applies {
		return nil, nil
	}
	files, err := q.env.Python.Bundle()
	return &python{q.env.Conf.All(), files}, err
}
