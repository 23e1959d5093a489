package parser

import (
	"slices"
	"strings"
	"unicode"

	"github.com/firesteel-sql/firesteel/internal/ast"
)

// hints parses the /*+ … */ comments that follow the token just taken.
func (p *parser) hints() (hints []*ast.Hint) {
	for at, end := p.tokens[p.at-1].end, p.token().start; ; {
		rest := strings.TrimLeftFunc((*p.text)[at:end], unicode.IsSpace)
		at = end - len(rest)
		switch {
		case rest == "":
			return hints
		case strings.HasPrefix(rest, "--"):
			at += lineCommentLength(rest)
			continue
		}
		length := blockCommentLength(rest)
		if strings.HasPrefix(rest, "/*+") {
			hints = append(hints, p.hintsIn(at+len("/*+"), at+length-len("*/"))...)
		}
		at += length
	}
}

func (p *parser) hintsIn(from, to int) (hints []*ast.Hint) {
	inner := &parser{text: p.text, settings: p.settings, nesting: p.nesting}
	inner.tokenize((*p.text)[from:to])
	for i := range inner.tokens {
		inner.tokens[i].start += from
		inner.tokens[i].end += from
	}
	for more := true; more; more = inner.accept(",") || inner.token().kind != endOfInput {
		p.link(len(hints))
		start, hint := inner.at, &ast.Hint{Name: inner.identifier()}
		if inner.is("(") {
			hint.Args = bracketed(inner, inner.expression)
		}
		hint.Pos, hints = inner.from(start), append(hints, hint)
	}
	return hints
}

// hinted returns query under hints, the first outermost.
func hinted(query ast.Relation, hints []*ast.Hint) ast.Relation {
	for _, hint := range slices.Backward(hints) {
		hint.Input, query = query, hint
	}
	return query
}
