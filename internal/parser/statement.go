package parser

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// otherStatements holds the first words of Spark's statements that the tree cannot hold.
var otherStatements = []string{
	"ADD", "ALTER", "ANALYZE", "CACHE", "CALL", "CLEAR", "CLOSE", "COMMENT", "COMMIT", "CREATE", "DECLARE",
	"DELETE", "DESC", "DESCRIBE", "DFS", "DROP", "EXECUTE", "EXPORT", "FETCH", "GRANT", "IMPORT", "INSERT",
	"LIST", "LOAD", "LOCK", "MERGE", "MSCK", "OPEN", "REFRESH", "REPAIR", "REPLACE", "REVOKE", "ROLLBACK",
	"SHOW", "START", "TRUNCATE", "UNCACHE", "UNLOCK", "UPDATE", "USE",
}

// statementWords holds the words that go on naming a statement after its first.
var statementWords = []string{
	"OR", "REPLACE", "GLOBAL", "TEMP", "TEMPORARY", "EXTERNAL", "MATERIALIZED", "TABLE", "TABLES", "VIEW", "VIEWS",
	"DATABASE", "DATABASES", "SCHEMA", "SCHEMAS", "NAMESPACE", "NAMESPACES", "CATALOG", "CATALOGS", "FUNCTION",
	"FUNCTIONS", "VARIABLE", "VAR", "INDEX", "COLUMNS", "PARTITIONS", "CREATE", "QUERY", "IMMEDIATE", "CACHE",
	"ROLE", "JAR", "FILE", "TBLPROPERTIES",
}

func (p *parser) statement() ast.Statement {
	statement := p.bareStatement()
	for p.is(";") {
		p.advance()
	}
	return statement
}

func (p *parser) bareStatement() ast.Statement {
	start := p.at
	switch {
	case p.is("SET"):
		return p.set()
	case p.is("RESET"):
		return p.reset()
	case p.is("EXPLAIN"):
		return p.explain()
	case p.is("CREATE"):
		return p.createView()
	case p.accept("DROP", "VIEW"):
		drop := &ast.DropView{IfExists: p.accept("IF", "EXISTS"), Name: p.qualifiedName()}
		drop.Pos = p.from(start)
		return drop
	case p.is("BEGIN"), p.peek(1).key == ":" && p.peek(2).key == "BEGIN":
		p.unsupported("SQL scripting (BEGIN … END)")
	case p.token().in(otherStatements...):
		p.unsupportedStatement(start)
	}
	query := p.query()
	return &ast.Query{Pos: p.from(start), Relation: query}
}

func (p *parser) unsupportedStatement(start int) {
	p.at = start
	name := p.token().key
	for n := 1; n < 5 && p.peek(n).in(statementWords...); n++ {
		if name += " " + p.peek(n).key; p.peek(n).in("TABLE", "VIEW", "VAR", "TBLPROPERTIES") {
			break // what follows is a name
		}
	}
	p.unsupported(name)
}

func (p *parser) explain() ast.Statement {
	start := p.at
	p.expect("EXPLAIN")
	if p.token().in("CODEGEN", "LOGICAL") {
		p.unsupported("EXPLAIN " + p.token().key)
	}
	explain := &ast.Explain{Extended: p.acceptAny("EXTENDED", "COST")}
	p.accept("FORMATTED")
	explain.Analyze = !p.is("ANALYZE", "TABLE") && p.accept("ANALYZE")
	if p.token().in(otherStatements...) || p.token().in("SET", "RESET", "EXPLAIN") {
		p.unsupported("EXPLAIN of anything but a query")
	}
	explain.Relation = p.query()
	explain.Pos = p.from(start)
	return explain
}

func (p *parser) createView() ast.Statement {
	start := p.at
	p.expect("CREATE")
	view := &ast.CreateView{Replace: p.accept("OR", "REPLACE"), Global: p.accept("GLOBAL")}
	if !p.acceptAny("TEMPORARY", "TEMP") || !p.accept("VIEW") {
		p.unsupportedStatement(start)
	}
	if p.accept("IF", "NOT", "EXISTS") {
		p.fail(errViewIfNotExists.New(), start)
	}
	at := p.at
	name := p.qualifiedName()
	if view.Name = name[0]; len(name) > 1 {
		for i, part := range name {
			name[i] = types.Quote(part)
		}
		p.fail(errViewName.New("actualName", strings.Join(name, ".")), at)
	}
	if p.is("USING") || p.is("(") && p.afterBrackets(0).key == "USING" {
		view.Query = p.viewOfFiles()
	} else {
		if p.is("(") {
			view.Columns = bracketed(p, func() string {
				column := p.declaredName()
				p.skipComment()
				return column
			})
		}
		p.skipComment()
		if p.token().in("TBLPROPERTIES", "WITH", "DEFAULT", "PARTITIONED") {
			p.unsupported("a temporary view's " + p.token().key + " clause")
		}
		p.expect("AS")
		view.Query = p.query()
	}
	view.Pos = p.from(start)
	return view
}

func (p *parser) skipComment() {
	if p.accept("COMMENT") {
		p.stringValue()
	}
}

// viewOfFiles parses [(schema)] USING format [OPTIONS (…)].
func (p *parser) viewOfFiles() ast.Relation {
	start, read := p.at, &ast.Read{}
	if p.is("(") {
		read.Schema = bracketed(p, p.field)
	}
	p.expect("USING")
	read.Format = strings.Join(p.qualifiedName(), ".")
	if p.accept("OPTIONS") {
		read.Options = p.options()
	}
	if path, ok := read.Options["path"]; ok {
		read.Paths = []string{path}
		delete(read.Options, "path")
	}
	read.Pos = p.from(start)
	return read
}
