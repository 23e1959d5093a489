package session

import (
	"context"

	"github.com/firesteel-sql/firesteel/internal/cluster"
	"github.com/firesteel-sql/firesteel/internal/distribute"
	"github.com/firesteel-sql/firesteel/internal/exec"
	"github.com/firesteel-sql/firesteel/internal/plan"
)

// cut returns the stages of an optimized plan, or nil if all of it runs on this machine.
func (q *stages) cut(ctx context.Context, node plan.Node, goal distribute.Goal) (*cluster.Query, error) {
	s := q.session
	if s.engine.Cluster == nil {
		return nil, nil
	}
	return s.engine.Cluster.Plan(ctx, node, goal, cluster.Env{Env: q.optimizerEnv(ctx), Conf: s.Conf, Execution: s.execution, Python: s.Python})
}

// runParts has the cluster run its part of a plan, and passes here what is left for this machine.
// If inTasks is not nil, tasks may take the rows instead, and it is called to have them do so.
func (q *stages) runParts(ctx context.Context, node plan.Node, partitions bool, here func(plan.Node) error, inTasks func(*cluster.Query) error) error {
	staged, err := q.cut(ctx, node, distribute.Goal{Partitions: partitions, InTasks: inTasks != nil})
	if err != nil {
		return err
	} else if staged == nil {
		return here(node)
	}
	defer staged.Close()
	if staged.Last != nil {
		return inTasks(staged)
	} else if err := staged.Fetch(ctx); err != nil {
		return err
	}
	return here(rootOf(staged, node))
}

// rootOf returns the coordinator's part of a plan, whose partitions count as set if the plan's do.
func rootOf(staged *cluster.Query, node plan.Node) plan.Node {
	for _, exchange := range distribute.Tables[*distribute.Exchange](staged.Root) {
		exchange.Counted = exec.SetsPartitions(node)
	}
	return staged.Root
}

// compileHere is a [cache.Compiler]: it leaves to this machine only the end of the plan, which keeps the rows.
func (q *stages) compileHere(ctx context.Context, node plan.Node) (plan.Node, exec.Options, error) {
	node, options, err := q.compile(ctx, node)
	if err == nil {
		node, err = q.fetch(ctx, node)
	}
	return node, options, err
}

func (q *stages) fetch(ctx context.Context, node plan.Node) (plan.Node, error) {
	staged, err := q.cut(ctx, node, distribute.Goal{Partitions: true})
	if staged == nil {
		return node, err
	}
	return rootOf(staged, node), staged.Fetch(ctx)
}
