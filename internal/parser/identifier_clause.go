package parser

import (
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNameType = sqlerr.Define("NOT_A_CONSTANT_STRING.WRONG_TYPE", "42601", sqlerr.Analysis,
		"The expression <expr> in <name> must be a constant string, but is of the type <dataType>.")
	errNameNull = sqlerr.Define("NOT_A_CONSTANT_STRING.NULL", "42601", sqlerr.Analysis,
		"The expression <expr> in <name> must be a constant string, but is NULL.")
	errNameUnbound = sqlerr.Define("UNBOUND_SQL_PARAMETER", "42P02", sqlerr.Analysis,
		"The parameter <name> has no value.")
)

// spelledNames is what IDENTIFIER clauses leave behind.
type spelledNames struct {
	parts      map[*token]string // the text of each token that stands for a part of a name
	markers    []int             // the offset of each ? in the text, those in clauses too
	parameters bool              // whether a name came from a parameter
}

// spellNames turns each IDENTIFIER clause of strings and parameters into the
// tokens of the name that it spells. The text is only ever read as a name.
func (p *parser) spellNames(named map[string]ast.Expr, positional []ast.Expr) {
	if p.is("SET") || !slices.ContainsFunc(p.tokens, func(t token) bool { return t.key == "IDENTIFIER" }) {
		return
	}
	for _, t := range p.tokens {
		if t.key == "?" {
			p.spelled.markers = append(p.spelled.markers, t.start)
		}
	}
	var tokens []token
	parts := map[int]string{}
	for ; p.at < len(p.tokens); p.at++ {
		if !p.isConstantClause() {
			tokens = append(tokens, *p.token())
			continue
		}
		start := p.at
		name, err := Name(p.clauseText(named, positional))
		if err != nil {
			p.fail(err, start)
		}
		place := token{start: p.tokens[start].start, end: p.token().end}
		for i, part := range name {
			if i > 0 {
				tokens = append(tokens, token{key: ".", kind: symbol, start: place.start, end: place.end})
			}
			parts[len(tokens)] = part
			tokens = append(tokens, token{kind: quotedWord, start: place.start, end: place.end})
		}
	}
	pairBrackets(tokens)
	p.tokens, p.at, p.spelled.parts = tokens, 0, map[*token]string{}
	for i, part := range parts {
		p.spelled.parts[&tokens[i]] = part
	}
}

// isConstantClause reports whether IDENTIFIER is next, with only literals and parameters in its brackets.
func (p *parser) isConstantClause() bool {
	if !p.is("IDENTIFIER", "(") || p.peek(1).width < 2 {
		return false
	}
	for n := 2; n <= int(p.peek(1).width); n++ {
		if t := p.peek(n); t.kind != stringToken && t.kind != numberToken && !t.in("||", "?", ":", "NULL") && p.peek(n-1).key != ":" {
			return false
		}
	}
	return true
}

// clauseText joins what is in a clause's brackets, and stops at the last bracket.
func (p *parser) clauseText(named map[string]ast.Expr, positional []ast.Expr) string {
	var text strings.Builder
	for p.at += 2; !p.is(")"); p.accept("||") {
		start := p.at
		if p.token().kind == stringToken {
			text.WriteString(p.propertyKey())
			continue
		}
		e := p.primary()
		if marker, ok := e.(*ast.Parameter); ok {
			if e, p.spelled.parameters = named[marker.Name], true; marker.Name == "" && marker.Index < len(positional) {
				e = positional[marker.Index]
			}
			if e == nil {
				p.fail(errNameUnbound.New("name", p.textFrom(start)), start)
			}
		}
		switch constant, ok := e.(*ast.Literal); {
		case !ok:
			p.unsupported("an expression in the IDENTIFIER clause")
		case constant.Type.Kind != types.KindString:
			p.fail(errNameType.New("name", "IDENTIFIER", "expr", p.textFrom(start), "dataType", constant.Type.String()), start)
		case constant.Value == nil:
			p.fail(errNameNull.New("name", "IDENTIFIER", "expr", p.textFrom(start)), start)
		default:
			text.WriteString(constant.Value.(string))
		}
	}
	return text.String()
}
