package resolve

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func (r *resolver) sort(n *ast.Sort, input *relation) (*relation, error) {
	input, err := r.reachingTimeWindow(input, sortClause, mapped(n.Keys, func(key ast.SortKey) ast.Expr { return key.Expr })...)
	if err != nil {
		return nil, err
	}
	s := r.reachingScope(input, sortClause, preferOutput)
	uses := r.outer.uses()
	var keys []plan.SortKey
	for _, key := range n.Keys {
		values, err := s.sortValues(key.Expr, len(n.Keys) == 1)
		if err != nil {
			return nil, sqlerr.At(err, key.Expr.Span())
		}
		for _, v := range values {
			resolved, err := sortKey(key, v)
			if err != nil {
				return nil, err
			}
			keys = append(keys, resolved)
		}
	}
	if err := cmp.Or(s.refuseAggregates(), r.outer.refuseSince(uses)); err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		return input, nil
	}
	return input.wrappedIn(&plan.Sort{Input: input.node, Keys: keys, WithinPartitions: n.WithinPartitions}), nil
}

func sortKey(key ast.SortKey, v value) (plan.SortKey, error) {
	if t := v.expr.Type(); !coerce.Orderable(t) {
		return plan.SortKey{}, errOrderingType.New("sqlExpr", quoteExpr(v.label+direction(key)),
			"functionName", "`sortorder`", "dataType", types.QuoteType(t)).At(key.Expr.Span())
	}
	return plan.SortKey{Expr: v.expr, Descending: key.Descending, NullsFirst: key.NullsFirst}, nil
}

func (s *scope) sortValues(e ast.Expr, alone bool) ([]value, error) {
	columns := s.input.visible
	if position, ok := ordinal(e); ok && fromSQL(e) && !s.settings().LiteralSortKeys {
		if hidden := position - len(columns) - 1; s.settings().LateOrdinals && hidden >= 0 && hidden < len(s.reach.added) {
			return s.sortValues(s.reach.added[hidden], false)
		}
		if position < 1 || position > len(columns) {
			return nil, errOrderByPosition.New("index", strconv.Itoa(position), "size", strconv.Itoa(len(columns)))
		}
		return attributeValues(columns[position-1 : position]), nil
	}
	if name, ok := e.(*ast.Name); ok && alone && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "all") {
		if m, _ := s.column(name, false); !m.found() {
			return attributeValues(columns), nil
		}
	}
	s.subqueries = nil
	v, err := s.reaching(e)
	if cause, ok := errors.AsType[*sqlerr.Error](err); ok && cause.Name == errExtractBase.Name {
		s.reach.prefers = preferKeys // an alias may hide the key that has the parts
		v, err = s.reaching(e)
		s.reach.prefers = preferOutput
	}
	if err == nil {
		err = s.refuseSubqueries(v)
	}
	return []value{v}, err
}

func direction(key ast.SortKey) string {
	order, nulls := " ASC", " NULLS LAST"
	if key.Descending {
		order = " DESC"
	}
	if key.NullsFirst {
		nulls = " NULLS FIRST"
	}
	return order + nulls
}
