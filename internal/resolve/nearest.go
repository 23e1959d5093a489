package resolve

import (
	"cmp"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const mostNearest = 100_000

var (
	errNearestCount = analysis("NEAREST_BY_JOIN.NUM_RESULTS_OUT_OF_RANGE", "42604", "NEAREST takes from <min> to <max> rows, not <numResults>.")
	errNearestRank  = analysis("NEAREST_BY_JOIN.NON_ORDERABLE_RANKING_EXPRESSION", "42604", "The ranking <expression> is <type>, which has no order.")
)

// nearestJoin is a lateral join to the first right rows that have a rank.
func (r *resolver) nearestJoin(n *ast.NearestJoin) (*relation, error) {
	if n.Count < 1 || n.Count > mostNearest {
		return nil, errNearestCount.New("numResults", strconv.Itoa(n.Count), "min", "1", "max", strconv.Itoa(mostNearest))
	}
	node := &plan.Join{Lateral: true}
	if n.Outer {
		node.Type = plan.LeftJoin
	}
	left, right, err := r.joinInputs(&ast.Join{Left: n.Left, Right: n.Right}, node)
	if err != nil {
		return nil, err
	}
	s := &scope{resolver: r, input: joined(plan.InnerJoin, left.namespace, right.namespace), inputs: []*relation{left, right}}
	rank, err := s.value(n.Rank)
	if err = cmp.Or(err, s.refuseAggregates()); err != nil {
		return nil, err
	}
	if t := rank.expr.Type(); !coerce.Orderable(t) {
		return nil, errNearestRank.New("expression", quoteExpr(rank.label), "type", types.QuoteType(t))
	}
	item := r.IDs.Define("rank", rank.expr)
	ranked := &plan.Project{Input: right.node, Items: append(plan.PassThrough(right.node.Columns()), item)}
	known := &plan.Filter{Input: ranked, Condition: &plan.IsNull{Input: item.Column, Negated: true}}
	sorted := &plan.Sort{Input: known, Keys: []plan.SortKey{{Expr: item.Column, Descending: n.Similarity}}}
	node.Left, node.Right = left.node, &plan.Limit{Input: sorted, Count: int64(n.Count)}
	return &relation{node: node, namespace: joined(plan.FullJoin, left.namespace, right.namespace), inputs: s.inputs}, nil
}
