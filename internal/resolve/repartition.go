package resolve

import (
	"cmp"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

// defaultPartitions is for a query that names no count. Spark picks one as it
// runs, so that nothing can depend on it.
const defaultPartitions = 16

func (r *resolver) repartition(n *ast.Repartition, input *relation) (*relation, error) {
	if len(n.ByRange) > 0 {
		return nil, sqlerr.NotImplemented("repartitioning by range")
	}
	node := &plan.Repartition{Input: input.node, Partitions: cmp.Or(n.Partitions, defaultPartitions), Coalesce: n.Coalesce}
	if node.Partitions < 1 {
		return nil, errPartitionCount.New("count", strconv.Itoa(n.Partitions))
	}
	if len(n.By) == 0 {
		return input.wrappedIn(node), nil
	}
	s := r.reachingScope(input, otherClause, preferOutput)
	s.aggregation = nil
	uses := r.outer.uses()
	keys, err := s.values(n.By)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.refuseAggregates(), r.outer.refuseSince(uses)); err != nil {
		return nil, err
	}
	hash, err := r.apply("hash", n.Span(), keys...)
	if err != nil {
		return nil, err
	}
	node.Hash, err = s.reach.settle(hash.expr)
	return input.wrappedIn(node), cmp.Or(err, s.refuseSubqueries(hash))
}
