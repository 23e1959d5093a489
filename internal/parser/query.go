package parser

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// isQuery reports whether a query starts n tokens ahead. Brackets that open it
// must each be followed by more of a query: ((SELECT 1) + 1) is an expression.
func (p *parser) isQuery(n int) bool {
	for opened := 0; p.peek(n).key == "("; n++ {
		after := p.afterBrackets(n)
		if opened++; opened > maxNesting || !after.in(")", ";", "|>", "UNION", "INTERSECT", "EXCEPT", "MINUS",
			"ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "WINDOW", "LIMIT", "OFFSET") && after.kind != endOfInput {
			return false
		}
	}
	switch next := p.peek(n + 1); p.peek(n).key {
	case "SELECT":
		return !next.endsItem()
	case "WITH", "TABLE":
		return next.isIdentifier() && !next.in("IS", "IN", "AND", "OR")
	case "FROM", "VALUES":
		return next.kind != symbol && !next.in("IS", "IN", "AND", "OR") || next.in("(", "-", "?", ":")
	}
	return false
}

// isSubquery reports whether the "(" that is next holds a query, and not just
// another pair of brackets.
func (p *parser) isSubquery() bool {
	return p.is("(") && (p.peek(1).key != "(" || p.afterBrackets(1).key != ")") && p.isQuery(1)
}

func (p *parser) subquery() ast.Relation {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

func (p *parser) query() ast.Relation {
	p.nest()
	defer p.unnest()
	start := p.at
	if !p.is("WITH") {
		return p.queryBody()
	}
	with := p.withClause()
	p.refuseChange()
	with.Body = p.queryBody()
	with.Pos = p.from(start)
	return with
}

func (p *parser) withClause() *ast.With {
	p.expect("WITH")
	with := &ast.With{Recursive: p.peek(1).isIdentifier() && p.peek(1).key != "AS" && p.accept("RECURSIVE")}
	seen := map[string]bool{}
	with.Tables = list(p, func() ast.CTE {
		p.link(len(seen))
		at := p.at
		table := p.commonTable()
		if seen[table.Name] {
			p.fail(errDuplicateCTE.New("duplicateNames", types.Quote(table.Name)), at)
		}
		if table.MostLevels != nil && !with.Recursive {
			p.notAllowed(at, "MAX RECURSION LEVEL without WITH RECURSIVE")
		}
		seen[table.Name] = true
		return table
	})
	return with
}

// refuseChange refuses the statements that may follow WITH or FROM, but are no query.
func (p *parser) refuseChange() {
	if p.is("INSERT") {
		p.unexpected()
	}
	if p.token().in("UPDATE", "DELETE", "MERGE") {
		p.unsupported(p.token().key)
	}
}

func (p *parser) commonTable() ast.CTE {
	start := p.at
	table := ast.CTE{Name: p.declaredName()}
	if p.is("(") && !p.isQuery(1) {
		table.Columns = bracketed(p, p.declaredName)
	}
	if p.accept("MAX", "RECURSION", "LEVEL") {
		table.MostLevels = new(int(p.wholeNumber()))
	}
	p.accept("AS")
	table.Query = p.subquery()
	table.Pos = p.from(start)
	return table
}

func (p *parser) queryBody() ast.Relation {
	start, firstUse := p.at, len(p.windowUses)
	query := p.resultClauses(start, firstUse, p.setOperations(p.intersections, "UNION", "EXCEPT", "MINUS", "INTERSECT"))
	return p.pipes(start, query)
}

func (p *parser) intersections() ast.Relation {
	if p.settings.EqualSetOperators {
		return p.queryPrimary()
	}
	return p.setOperations(p.queryPrimary, "INTERSECT")
}

var setKinds = map[string]ast.SetKind{"UNION": ast.Union, "INTERSECT": ast.Intersect, "EXCEPT": ast.Except, "MINUS": ast.Except}

func (p *parser) setOperations(operand func() ast.Relation, operators ...string) ast.Relation {
	start := p.at
	left := operand()
	for n := 0; p.token().in(operators...); n++ {
		p.link(n)
		left = p.setOperation(start, left, operand)
	}
	return left
}

func (p *parser) setOperation(start int, left ast.Relation, right func() ast.Relation) ast.Relation {
	set := &ast.SetOperation{Left: left, Kind: setKinds[p.advance().key]}
	if set.All = p.accept("ALL"); !set.All {
		p.accept("DISTINCT")
	}
	set.Right = right()
	set.Pos = p.from(start)
	return set
}

func (p *parser) queryPrimary() ast.Relation {
	start := p.at
	switch {
	case p.is("("):
		return p.subquery()
	case p.is("VALUES"):
		return p.values()
	case p.accept("TABLE"):
		name := p.qualifiedName()
		return &ast.Table{Pos: p.from(start), Name: name}
	case p.is("FROM"):
		return p.fromFirst()
	}
	return p.selectQuery(nil)
}

// fromFirst parses FROM t, and any SELECTs after it, whose rows are united.
func (p *parser) fromFirst() ast.Relation {
	start := p.at
	from := p.fromClause()
	p.refuseChange()
	query := from
	for n := 0; p.token().in("SELECT", "MAP", "REDUCE"); n++ {
		p.link(n)
		at, firstUse := p.at, len(p.windowUses)
		body := p.resultClauses(at, firstUse, p.selectQuery(from))
		if n > 0 {
			body = &ast.SetOperation{Pos: p.from(start), Left: query, Right: body, Kind: ast.Union, All: true}
		}
		query = body
	}
	return query
}

// selectQuery parses from SELECT to WINDOW. input is nil unless FROM came first.
func (p *parser) selectQuery(input ast.Relation) ast.Relation {
	start, firstUse := p.at, len(p.windowUses)
	if p.token().in("MAP", "REDUCE") || p.is("SELECT", "TRANSFORM", "(") && p.afterBrackets(2).in("USING", "ROW", "RECORDWRITER") {
		p.unsupported("TRANSFORM with a script")
	}
	hints, distinct, items := p.selectClause()
	pos := p.from(start)
	switch {
	case input != nil:
	case p.is("FROM"):
		input = p.fromClause()
	default:
		input = &ast.OneRow{Pos: pos}
	}
	input = p.lateralViews(input)
	if at := p.at; p.accept("WHERE") {
		condition := p.expression()
		input = &ast.Filter{Pos: p.from(at), Input: input, Condition: condition}
	}
	selected := &ast.Project{Pos: pos, Input: input, Items: items}
	query := p.aggregation(selected)
	windows := p.windowClause(firstUse)
	if p.is("QUALIFY") {
		query = p.qualify(selected, query)
		p.nameWindows(firstUse, windows)
	}
	return hinted(distinctIf(distinct, pos, query), hints)
}

// selectClause parses SELECT and its list.
func (p *parser) selectClause() (hints []*ast.Hint, distinct bool, items []ast.Expr) {
	p.expect("SELECT")
	hints = p.hints()
	if distinct = p.acceptKeyword("DISTINCT"); !distinct && p.isAllQuantifier() {
		p.advance()
	}
	return hints, distinct, list(p, p.selectItem)
}

func distinctIf(distinct bool, pos ast.Pos, query ast.Relation) ast.Relation {
	if distinct {
		return &ast.Distinct{Pos: pos, Input: query}
	}
	return query
}

// qualify parses QUALIFY, and adds its condition to query's select list.
func (p *parser) qualify(selected *ast.Project, query ast.Relation) ast.Relation {
	start, items, grouped := p.at, &selected.Items, query
	p.expect("QUALIFY")
	condition := &ast.QualifyCondition{Condition: p.expression()}
	condition.Pos = p.from(start)
	if having, ok := query.(*ast.Having); ok {
		grouped = having.Input
	}
	if aggregate, ok := grouped.(*ast.Aggregate); ok {
		items = &aggregate.Items
	}
	*items = append(*items, condition)
	return &ast.Qualify{Pos: condition.Pos, Input: query}
}

// startsClause tells a word that goes on with the query from an alias without AS.
func (p *parser) startsClause() bool {
	next := p.peek(1)
	switch p.token().key {
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE":
		return next.key == "BY"
	case "WINDOW":
		return p.isWindowClause()
	case "INSERT":
		return next.in("INTO", "OVERWRITE")
	case "LATERAL":
		return next.key == "VIEW"
	case "FROM": // in count(*) FROM FROM t, the first is an alias
		after := p.peek(2)
		return !next.endsItem() && (next.key != "FROM" || !after.isIdentifier() || after.in(joinWords...) || after.in("AS", "WHERE", "GROUP", "ORDER", "LIMIT"))
	case "UNION", "INTERSECT", "EXCEPT", "MINUS":
		return !next.endsItem()
	case "WHERE", "HAVING", "LIMIT", "OFFSET", "QUALIFY", "SELECT":
		return !next.endsItem() && next.key != "FROM"
	}
	return false
}

// resultClauses parses from ORDER BY to OFFSET.
func (p *parser) resultClauses(start, firstUse int, query ast.Relation) ast.Relation {
	query = p.ordering(query)
	p.windowClause(firstUse)
	return p.limits(start, query)
}

func (p *parser) limits(start int, query ast.Relation) ast.Relation {
	var limit ast.Expr
	limited := p.accept("LIMIT")
	if limited && !p.accept("ALL") {
		limit = p.expression()
	}
	if p.accept("OFFSET") {
		count := p.expression()
		query = &ast.Offset{Pos: p.from(start), Input: query, Count: count}
	}
	if limited {
		query = &ast.Limit{Pos: p.from(start), Input: query, Count: limit}
	}
	return query
}

func (p *parser) ordering(query ast.Relation) ast.Relation {
	start := p.at
	order := byClause(p, "ORDER", p.sortKey)
	cluster := byClause(p, "CLUSTER", p.expression)
	distribute := byClause(p, "DISTRIBUTE", p.expression)
	sort := byClause(p, "SORT", p.sortKey)
	if spread := distribute != nil || sort != nil; order != nil && (cluster != nil || spread) || cluster != nil && spread {
		p.fail(errResultClauses.New(), start)
	}
	for _, e := range cluster {
		distribute, sort = append(distribute, e), append(sort, ast.SortKey{Expr: e, NullsFirst: true})
	}
	if distribute != nil {
		query = &ast.Repartition{Pos: p.from(start), Input: query, By: distribute}
	}
	if keys := append(order, sort...); keys != nil {
		query = &ast.Sort{Pos: p.from(start), Input: query, Keys: keys, WithinPartitions: order == nil}
	}
	return query
}

func byClause[T any](p *parser, keyword string, item func() T) []T {
	if !p.accept(keyword, "BY") {
		return nil
	}
	return list(p, item)
}

func (p *parser) sortKey() ast.SortKey {
	key := ast.SortKey{Expr: p.expression()}
	if key.Descending = p.accept("DESC"); !key.Descending {
		p.accept("ASC")
	}
	key.NullsFirst = !key.Descending
	if p.accept("NULLS") {
		if key.NullsFirst = p.accept("FIRST"); !key.NullsFirst {
			p.expect("LAST")
		}
	}
	return key
}
