package resolve

import (
	"cmp"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// defaultPartitions is for a query that names no count. Spark picks one as it
// runs, so that nothing can depend on it.
const defaultPartitions = 16

func (r *resolver) repartition(n *ast.Repartition, input *relation) (*relation, error) {
	node := &plan.Repartition{Input: input.node, Partitions: cmp.Or(n.Partitions, defaultPartitions), Coalesce: n.Coalesce}
	if node.Partitions < 1 {
		return nil, errPartitionCount.New("count", strconv.Itoa(n.Partitions))
	} else if node.Partitions > maxPartitions && !n.Coalesce {
		return nil, tooComplex(maxPartitions, "partitions")
	}
	if len(n.By)+len(n.ByRange) == 0 {
		return input.wrappedIn(node), nil
	}
	s := r.reachingScope(input, otherClause, preferOutput)
	s.aggregation = nil
	uses := r.outer.uses()
	for _, key := range n.ByRange {
		v, err := s.reaching(key.Expr)
		if err = cmp.Or(err, s.refuseAggregates(), r.outer.refuseSince(uses)); err != nil {
			return nil, err
		}
		resolved, err := sortKey(key, v)
		if err = cmp.Or(err, s.refuseSubqueries(v)); err != nil {
			return nil, err
		}
		node.Range = append(node.Range, resolved)
	}
	if node.Range != nil {
		return input.wrappedIn(node), nil
	}
	keys, err := s.values(n.By)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(s.refuseAggregates(), r.outer.refuseSince(uses)); err != nil {
		return nil, err
	}
	if keys, err = r.bySortKeys(keys); err != nil {
		return nil, err
	}
	hash, err := r.partitionOf(n, keys)
	if err != nil {
		return nil, err
	}
	node.Hash, err = s.reach.settle(hash.expr)
	return input.wrappedIn(node), cmp.Or(err, s.refuseSubqueries(hash))
}

func (r *resolver) partitionOf(n *ast.Repartition, keys []value) (value, error) {
	switch {
	case !n.ByID:
		return r.apply("hash", n.Span(), keys...)
	case len(keys) != 1:
		return value{}, badArgument("repartitionById takes one column")
	case keys[0].expr.Type().Kind != types.KindInt:
		return value{}, wrongInput("direct_shuffle_partition_id("+keys[0].label+")", keys[0], "INT")
	}
	return r.apply("coalesce", n.Span(), keys[0], r.literal(int32(0), types.Int))
}
