package parser

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

const maxGroupingSets = 4096

// grouping is an item of GROUP BY: the expressions in it, and the sets of them
// that it stands for.
type grouping struct {
	exprs []ast.Expr
	sets  [][]ast.Expr
}

// aggregation parses GROUP BY and HAVING. Either turns the select list into an
// aggregate.
func (p *parser) aggregation(selected *ast.Project) ast.Relation {
	if !p.is("GROUP", "BY") && !p.is("HAVING") {
		return selected
	}
	if start := p.at; p.settings.HavingAsWhere && p.accept("HAVING") {
		condition := &ast.Cast{Input: p.expression(), To: types.Boolean}
		condition.Pos = p.from(start)
		return &ast.Filter{Pos: condition.Pos, Input: selected, Condition: condition}
	}
	aggregate := &ast.Aggregate{Pos: selected.Pos, Input: selected.Input, Items: selected.Items, Ordinals: true}
	if p.accept("GROUP", "BY") {
		p.groupBy(aggregate)
	}
	start := p.at
	if !p.accept("HAVING") {
		return aggregate
	}
	condition := p.expression()
	return &ast.Having{Pos: p.from(start), Input: aggregate, Condition: condition}
}

func (p *parser) groupBy(aggregate *ast.Aggregate) {
	analytic := false
	items := list(p, func() grouping {
		if p.isAnalytic() {
			analytic = true
			return p.analytic()
		}
		return oneSet([]ast.Expr{p.expression()})
	})
	aggregate.GroupBy = expressionsOf(items)
	switch {
	case analytic:
		aggregate.Sets = p.product(items)
	case p.accept("WITH", "ROLLUP"):
		aggregate.Sets = p.rollup(items)
	case p.accept("WITH", "CUBE"):
		aggregate.Sets = p.cube(items)
	case p.is("GROUPING", "SETS"):
		aggregate.Sets = p.analytic().sets
	case len(items) == 1:
		if name, ok := items[0].exprs[0].(*ast.Name); ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "ALL") {
			aggregate.GroupBy, aggregate.All = nil, true
		}
	}
}

func (p *parser) isAnalytic() bool {
	return p.is("ROLLUP", "(") || p.is("CUBE", "(") || p.is("GROUPING", "SETS")
}

// analytic parses ROLLUP (…), CUBE (…) or GROUPING SETS (…).
func (p *parser) analytic() grouping {
	p.nest()
	defer p.unnest()
	if p.accept("GROUPING", "SETS") {
		var all grouping
		bracketed(p, func() grouping {
			item := p.groupingElement()
			all.exprs, all.sets = append(all.exprs, item.exprs...), append(all.sets, item.sets...)
			p.limitSets(len(all.sets))
			return item
		})
		return all
	}
	start, expand := p.at, p.cube
	keyword := p.advance().key
	if keyword == "ROLLUP" {
		expand = p.rollup
	}
	items := bracketed(p, p.groupingSet)
	if slices.ContainsFunc(items, func(item grouping) bool { return len(item.exprs) == 0 }) {
		p.fail(errEmptyGrouping.New("element", keyword), start)
	}
	return grouping{exprs: expressionsOf(items), sets: expand(items)}
}

func (p *parser) groupingElement() grouping {
	if p.isAnalytic() {
		return p.analytic()
	}
	return p.groupingSet()
}

func (p *parser) groupingSet() grouping {
	switch {
	case p.accept("(", ")"):
		return oneSet([]ast.Expr{})
	case p.is("(") && p.afterBrackets(0).endsItem() && !p.isSubquery():
		return oneSet(bracketed(p, p.expression))
	}
	return oneSet([]ast.Expr{p.expression()})
}

func oneSet(exprs []ast.Expr) grouping { return grouping{exprs: exprs, sets: [][]ast.Expr{exprs}} }

func expressionsOf(items []grouping) []ast.Expr {
	exprs := []ast.Expr{}
	for _, item := range items {
		exprs = append(exprs, item.exprs...)
	}
	return exprs
}

func (p *parser) rollup(items []grouping) [][]ast.Expr {
	p.limitSets(len(items) + 1)
	var sets [][]ast.Expr
	for n := len(items); n >= 0; n-- {
		sets = append(sets, expressionsOf(items[:n]))
	}
	return sets
}

func (p *parser) cube(items []grouping) [][]ast.Expr {
	optional := make([]grouping, len(items))
	for i, item := range items {
		optional[i].sets = [][]ast.Expr{item.exprs, nil}
	}
	return p.product(optional)
}

// product returns every way to take one set from each item.
func (p *parser) product(items []grouping) [][]ast.Expr {
	sets := [][]ast.Expr{{}}
	for _, item := range items {
		p.limitSets(len(sets) * len(item.sets))
		var longer [][]ast.Expr
		for _, set := range sets {
			for _, more := range item.sets {
				longer = append(longer, append(slices.Clip(set), more...))
			}
		}
		sets = longer
	}
	return sets
}

func (p *parser) limitSets(n int) {
	if n > maxGroupingSets {
		p.tooComplex(maxGroupingSets, "grouping sets")
	}
}
