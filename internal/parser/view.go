package parser

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errTemporarySchemaMode = sqlerr.Define("UNSUPPORTED_FEATURE.TEMPORARY_VIEW_WITH_SCHEMA_BINDING_MODE", "0A000", sqlerr.Parse,
	"A temporary view cannot have a WITH SCHEMA clause.")

func (p *parser) temporaryView(start int, view *ast.CreateView) ast.Statement {
	if p.accept("IF", "NOT", "EXISTS") {
		p.fail(errViewIfNotExists.New(), start)
	}
	at := p.at
	name := p.qualifiedName()
	if view.Name = name[0]; len(name) > 1 {
		p.fail(errViewName.New("actualName", types.QuoteName(name...)), at)
	}
	if p.is("USING") || p.is("(") && p.afterBrackets(0).key == "USING" {
		view.Query = p.viewOfFiles()
	} else {
		var body ast.StoreView
		switch p.viewBody(&body); {
		case body.Properties != nil:
			p.notAllowed(start, "TBLPROPERTIES can't coexist with CREATE TEMPORARY VIEW")
		case body.SchemaMode != "":
			p.fail(errTemporarySchemaMode.New(), start)
		}
		view.Columns, view.Comment, view.Collation, view.Query = body.Columns, body.Comment, body.Collation, body.Query
	}
	view.Pos = p.from(start)
	return view
}

func (p *parser) storedView(start int, replace bool) ast.Statement {
	view := &ast.StoreView{Replace: replace, IfNotExists: p.accept("IF", "NOT", "EXISTS"), Name: p.qualifiedName()}
	if view.Replace && view.IfNotExists {
		p.fail(errReplaceIfAbsent.New(), start)
	}
	p.viewBody(view)
	return view
}

// viewBody parses what follows a view's name.
func (p *parser) viewBody(view *ast.StoreView) {
	if p.is("(") {
		view.Columns = bracketed(p, func() ast.ViewColumn {
			column := ast.ViewColumn{Name: p.declaredName()}
			if p.accept("COMMENT") {
				column.Comment = new(p.stringValue())
			}
			return column
		})
	}
	p.clauses(func() string {
		name := p.token().key
		switch {
		case p.accept("COMMENT"):
			view.Comment = new(p.stringValue())
		case p.accept("DEFAULT", "COLLATION"):
			view.Collation, name = p.collationName(), "DEFAULT COLLATION"
		case p.accept("TBLPROPERTIES"):
			view.Properties = p.properties()
		case p.accept("WITH", "SCHEMA"):
			view.SchemaMode = p.schemaMode()
		case p.is("PARTITIONED"):
			p.notInSpark("CREATE VIEW ... PARTITIONED ON")
		default:
			return ""
		}
		return name
	})
	p.expect("AS")
	p.viewQuery(view)
}

func (p *parser) viewQuery(view *ast.StoreView) {
	start := p.at
	view.Query = p.query()
	view.Text = p.textFrom(start)
	if p.variesFrom(start) {
		view.Query = p.deferred(start, view.Text)
	}
}

func (p *parser) schemaMode() ast.SchemaMode {
	if p.accept("TYPE", "EVOLUTION") {
		return ast.SchemaTypeEvolution
	}
	if !p.token().in("BINDING", "COMPENSATION", "EVOLUTION") {
		p.unexpected()
	}
	return ast.SchemaMode(p.advance().key)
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
