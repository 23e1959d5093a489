package resolve

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// correlation ties a subquery to the scope that encloses it. As in Spark, it
// sees that one scope and none further out. Its methods accept nil, for no subquery.
type correlation struct {
	scope   *scope
	columns plan.ColumnSet // the outer columns that it reads
	reads   []string       // their names, once for each use
}

// enclose returns the resolver for a subquery in s.
func (s *scope) enclose() *resolver {
	inner := *s.resolver
	inner.outer = &correlation{scope: s, columns: plan.ColumnSet{}}
	return &inner
}

func (c *correlation) uses() int {
	if c == nil {
		return 0
	}
	return len(c.reads)
}

// refuseSince fails if an outer column has been read since uses returned the given count.
func (c *correlation) refuseSince(uses int) error {
	if c.uses() == uses {
		return nil
	}
	return errCorrelatedReference.New("sqlExprs", strings.Join(mapped(c.reads[uses:], quoteExpr), ","))
}

func (c *correlation) readBy(e plan.Expr) bool {
	return c.uses() > 0 && plan.Any(e, func(e plan.Expr) bool {
		column, ok := e.(*plan.Column)
		return ok && c.columns[column.ID]
	})
}

// namesIn lists the outer columns in a plan, from its top, as a subquery's label does.
func (c *correlation) namesIn(n plan.Node) []string {
	if c.uses() == 0 {
		return nil
	}
	var names []string
	for _, e := range plan.Exprs(n) {
		plan.Any(e, func(e plan.Expr) bool {
			if column, ok := e.(*plan.Column); ok && c.columns[column.ID] {
				names = append(names, column.Name)
			}
			return false
		})
	}
	for _, input := range plan.Inputs(n) {
		names = append(names, c.namesIn(input)...)
	}
	return names
}

func (c *correlation) readsAny(rel *relation) bool {
	return slices.ContainsFunc(rel.visible, func(a *attribute) bool { return c.columns[a.column.ID] })
}

func (c *correlation) read(a *attribute, name string) value {
	c.columns[a.column.ID], c.reads = true, append(c.reads, name)
	path := mapped(append(slices.Clip(a.qualifier), name), types.QuoteIfNeeded)
	v := columnValue(a, name)
	v.label, v.source = "outer("+strings.Join(path, ".")+")", nil
	return v
}

func (s *scope) outerColumn(n *ast.Name) (v value, ok bool, err error) {
	if s.outer == nil {
		return value{}, false, nil
	}
	enclosing := s.outer.scope
	m, err := enclosing.column(n, s.inAggregate || enclosing.inAggregate)
	if err != nil || !m.found() {
		return value{}, false, nil // to Spark, an ambiguous outer name is an unknown one
	}
	v, err = s.fields(s.outer.read(m.attribute, m.spelling), m.fields)
	return v, true, err
}

// outerAggregate hands an aggregate call over outer columns to the enclosing
// query's HAVING, which computes it.
func (s *scope) outerAggregate(call value) (value, error) {
	c := s.outer
	if !c.columns.Covers(call.expr) {
		return value{}, errMixedAggregate.New("function", call.label)
	}
	if s.clause != filterClause || c.scope.clause != filterClause || c.scope.aggregation == nil {
		return value{}, errCorrelatedReference.New("sqlExprs", quoteExpr(call.label))
	}
	v, err := c.scope.collect(call)
	if err == nil {
		c.columns.Add(v.expr)
	}
	return v, err
}

func (s *scope) subquery(e *ast.Subquery) (value, error) {
	values, err := s.values(e.Values)
	if err != nil {
		return value{}, err
	}
	inner := s.enclose()
	inner.nesting = nesting{e.Query, s.nesting.depth + 1, s.nesting.definer}
	rel, err := inner.relation(e.Query)
	if err != nil {
		return value{}, err
	}
	s.subqueries = append(s.subqueries, inner.outer)
	names := inner.outer.namesIn(rel.node)
	if names == nil { // only an unused CTE reads them
		names = inner.outer.reads
	}
	outerNames := "(" + strings.Join(names, ", ") + ")"
	if e.Kind == ast.ScalarSubquery {
		return s.scalarSubquery(e, inner, rel, "scalarsubquery"+outerNames)
	}
	if e.Kind == ast.InSubquery {
		return inner.inSubquery(e, values, rel, "listquery"+outerNames)
	}
	return value{expr: &plan.Subquery{Kind: plan.ExistsSubquery, Query: s.exact(rel), Span: e.Span()}, label: "exists" + outerNames}, nil
}

// refuseSubqueries fails for any subquery left in v but a scalar one that is not correlated.
func (s *scope) refuseSubqueries(v value) error {
	holds := func(match func(plan.SubqueryKind) bool) bool {
		return plan.Any(v.expr, func(e plan.Expr) bool {
			subquery, ok := e.(*plan.Subquery)
			return ok && match(subquery.Kind)
		})
	}
	correlated := slices.ContainsFunc(s.subqueries, func(c *correlation) bool { return c.uses() > 0 })
	switch {
	case holds(func(kind plan.SubqueryKind) bool { return kind != plan.ScalarSubquery }):
		return errInExistsPlace.New("treeNode", v.label)
	case correlated && holds(func(plan.SubqueryKind) bool { return true }):
		return errCorrelatedScalarPlace.New("treeNode", v.label)
	}
	return nil
}

func (s *scope) scalarSubquery(e *ast.Subquery, inner *resolver, rel *relation, label string) (value, error) {
	if len(rel.visible) != 1 {
		return value{}, errScalarColumns.New("number", strconv.Itoa(len(rel.visible)))
	}
	if inner.outer.uses() > 0 && s.clause == joinClause {
		return value{}, errCorrelatedScalarPlace.New("treeNode", sourceText(e.Span()))
	}
	return value{expr: &plan.Subquery{Kind: plan.ScalarSubquery, Query: s.exact(rel), Span: e.Span()}, label: label}, nil
}

func (r *resolver) inSubquery(e *ast.Subquery, values []value, rel *relation, list string) (value, error) {
	label := "(" + tupleLabel(values) + " IN (" + list + "))"
	columns := attributeValues(rel.visible)
	quoted := func(values []value, text func(value) string) string { return strings.Join(mapped(values, text), ", ") }
	if len(values) != len(columns) {
		text := func(v value) string { return quoteExpr(v.label) }
		return value{}, errInLength.New("sqlExpr", quoteExpr(label), "leftColumns", quoted(values, text), "rightColumns", quoted(columns, text),
			"leftLength", strconv.Itoa(len(values)), "rightLength", strconv.Itoa(len(columns)))
	}
	common := make([]*types.Type, len(values))
	operands := make([]plan.Expr, len(values))
	for i, v := range values {
		operand, b, err := r.collatedTogether(v, columns[i], label)
		if err != nil {
			return value{}, err
		}
		a := operand.Type()
		var ok bool
		if common[i], ok = r.commonType(a, b); !ok {
			text := func(v value) string { return types.QuoteType(v.expr.Type()) }
			return value{}, errInType.New("sqlExpr", quoteExpr(label), "leftType", quoted(values, text), "rightType", quoted(columns, text),
				"mismatchedColumns", fmt.Sprintf("(%s:%s, %s:%s)", v.label, a, types.QuoteIfNeeded(columns[i].name), b))
		}
		if !coerce.Orderable(common[i]) {
			return value{}, errOrderingType.New("sqlExpr", quoteExpr(label), "functionName", "`insubquery`", "dataType", types.QuoteType(common[i]))
		}
		operands[i] = coerce.To(r.settings(), operand, common[i])
	}
	query := r.exact(r.castColumns(rel, common))
	return value{expr: &plan.Subquery{Kind: plan.InSubquery, Query: query, Values: operands, Span: e.Span()}, label: label}, nil
}

func tupleLabel(values []value) string {
	if len(values) == 1 {
		return values[0].label
	}
	parts := make([]string, len(values))
	for i, v := range values {
		name := "_" + strconv.Itoa(i)
		if v.named {
			name = v.name
		}
		parts[i] = "'" + name + "', " + v.label
	}
	return "named_struct(" + strings.Join(parts, ", ") + ")"
}
