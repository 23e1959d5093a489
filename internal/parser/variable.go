package parser

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
)

var errUntypedVariable = invalidSyntax("VARIABLE_TYPE_OR_DEFAULT_REQUIRED", "A variable needs a type or a default.")

func invalidSyntax(subclass, template string) sqlerr.Condition {
	return sqlerr.Define("INVALID_SQL_SYNTAX."+subclass, "42000", sqlerr.Parse, template)
}

// proceduralStatement parses a statement about variables or functions. It returns nil for any other.
func (p *parser) proceduralStatement() ast.Statement {
	switch {
	case p.accept("DECLARE"):
		return p.declare()
	case p.is("SET") && p.isAssignment():
		p.at += 2
		return p.assign()
	case p.accept("EXECUTE", "IMMEDIATE"):
		return p.executeImmediate()
	case p.is("DROP") && p.peek(1).in("TEMPORARY", "TEMP") && p.peek(2).in("VAR", "VARIABLE"):
		p.at += 3
		return &ast.DropVariable{IfExists: p.accept("IF", "EXISTS"), Name: p.qualifiedName()}
	case p.is("DROP") && p.peek(1).in("VAR", "VARIABLE"):
		p.advance()
		p.unexpected()
	}
	return p.functionStatement()
}

// isAssignment tells SET VAR from the SET of a setting.
func (p *parser) isAssignment() bool {
	return p.peek(1).in("VAR", "VARIABLE") && (p.peek(2).isIdentifier() || p.peek(2).key == "(" && p.peek(3).isIdentifier())
}

func (p *parser) declare() *ast.Declare {
	start := p.at - 1
	declare := &ast.Declare{Replace: p.accept("OR", "REPLACE")}
	if p.peek(1).isIdentifier() && p.peek(1).key != "DEFAULT" {
		p.acceptAny("VAR", "VARIABLE")
	}
	if declare.Names = list(p, p.qualifiedName); p.is("NOT") {
		p.unexpected()
	}
	if !p.token().endsItem() && !p.token().in("DEFAULT", "=", "==") {
		declare.Type = p.dataType()
	}
	if p.acceptAny("DEFAULT", "=", "==") {
		declare.Default = p.expression()
	} else if declare.Type == nil {
		p.fail(errUntypedVariable.New(), start)
	}
	return declare
}

// assign parses a = 1, b = 2 or (a, b) = (query).
func (p *parser) assign() ast.Statement {
	start, assign := p.at, &ast.Assign{}
	equals := func() {
		if !p.acceptAny("=", "==") {
			p.unexpected()
		}
	}
	if p.is("(") {
		assign.Names = bracketed(p, p.plainName)
		equals()
		assign.Query = p.subquery()
		return assign
	}
	values := list(p, func() ast.Expr {
		name := p.plainName()
		assign.Names = append(assign.Names, name)
		equals()
		value := p.expression()
		if _, named := value.(*ast.Name); named {
			return value
		}
		// As in Spark, later values read this one as a lateral alias, unless it is just a name.
		return &ast.As{Pos: ast.Pos(value.Span()), Input: value, Names: name[len(name)-1:]}
	})
	assign.Query = p.rowOf(start, values...)
	return assign
}

func (p *parser) rowOf(start int, values ...ast.Expr) ast.Relation {
	return &ast.Project{Pos: p.from(start), Input: &ast.OneRow{Pos: p.from(start)}, Items: values}
}

func (p *parser) executeImmediate() ast.Statement {
	execute := &ast.ExecuteImmediate{Text: p.expression()}
	if p.accept("INTO") {
		execute.Into = list(p, p.qualifiedName)
	}
	switch {
	case !p.accept("USING"):
	case p.is("(") && !p.isSubquery() && p.afterBrackets(0).endsItem() && p.afterBrackets(0).key != ",":
		execute.Using = bracketed(p, p.namedExpression)
	default:
		execute.Using = list(p, p.namedExpression)
	}
	return execute
}
