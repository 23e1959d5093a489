package parser

import (
	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errTemporaryIfAbsent = invalidSyntax("CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS", "A temporary function cannot have IF NOT EXISTS.")
	errRoutineIfAbsent   = invalidSyntax("CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE", "A function cannot have both OR REPLACE and IF NOT EXISTS.")
	errTemporaryDatabase = invalidSyntax("CREATE_TEMP_FUNC_WITH_DATABASE", "A temporary function is in no database, such as <database>.")
	errMultiPartName     = invalidSyntax("MULTI_PART_NAME", "<statement> takes a name of one part, unlike <name>.")
	errGeneratedParam    = invalidSyntax("CREATE_FUNC_WITH_GENERATED_COLUMNS_AS_PARAMETERS", "A function's parameter cannot be generated.")
	errConstrainedParam  = invalidSyntax("CREATE_FUNC_WITH_COLUMN_CONSTRAINTS", "A function's parameter cannot have a constraint.")
)

// FunctionBody parses what follows RETURN. One of its results is nil.
func FunctionBody(host Host, settings *conf.Settings, text string) (ast.Expr, ast.Relation, error) {
	body, err := parseIn(Context{Host: host}, settings, text, (*parser).functionBody)
	e, _ := body.(ast.Expr)
	query, _ := body.(ast.Relation)
	return e, query, err
}

func (p *parser) functionBody() ast.Node {
	if p.isQuery(0) && (!p.is("(") || p.afterBrackets(0).endsItem() || p.afterBrackets(0).in("UNION", "EXCEPT", "INTERSECT", "MINUS", "ORDER", "LIMIT")) {
		return p.query()
	}
	return p.expression()
}

func (p *parser) functionStatement() ast.Statement {
	start := p.at
	switch {
	case p.accept("REFRESH", "FUNCTION"):
		return &ast.RefreshFunction{Name: p.qualifiedName()}
	case p.accept("CREATE"):
		create := &ast.CreateFunction{Replace: p.accept("OR", "REPLACE"), Temporary: p.acceptAny("TEMPORARY", "TEMP")}
		if p.accept("FUNCTION") {
			return p.createFunction(start, create)
		}
	case p.accept("DROP"):
		if temporary := p.acceptAny("TEMPORARY", "TEMP"); p.accept("FUNCTION") {
			drop := &ast.DropFunction{Temporary: temporary, IfExists: p.accept("IF", "EXISTS"), Name: p.qualifiedName()}
			if temporary && len(drop.Name) > 1 {
				p.fail(errMultiPartName.New("statement", "DROP TEMPORARY FUNCTION", "name", types.QuoteName(drop.Name...)), start)
			}
			return drop
		}
	}
	p.at = start
	return nil
}

func (p *parser) createFunction(start int, create *ast.CreateFunction) ast.Statement {
	create.IfNotExists, create.Name = p.accept("IF", "NOT", "EXISTS"), p.qualifiedName()
	switch {
	case create.IfNotExists && create.Replace:
		p.fail(errRoutineIfAbsent.New(), start)
	case create.Temporary && create.IfNotExists:
		p.fail(errTemporaryIfAbsent.New(), start)
	case create.Temporary && len(create.Name) > 2:
		p.fail(errMultiPartName.New("statement", "CREATE TEMPORARY FUNCTION", "name", types.QuoteName(create.Name...)), start)
	case create.Temporary && len(create.Name) > 1:
		p.fail(errTemporaryDatabase.New("database", types.Quote(create.Name[0])), start)
	case p.is("AS"):
		p.unsupported("functions that are JVM classes")
	}
	if !p.accept("(", ")") {
		p.inParameters = true
		create.Parameters = bracketed(p, p.columnDefinition)
		if p.inParameters = false; p.lacked != "" {
			p.unexpected()
		}
	}
	if create.Table = p.accept("RETURNS", "TABLE"); create.Table && p.is("(") {
		create.Returns = bracketed(p, p.field)
	} else if !create.Table && !p.is("RETURNS", "NULL") && p.accept("RETURNS") {
		create.Returns = types.Schema{{Name: "result", Type: p.dataType(), Nullable: true}}
	}
	p.clauses(func() string { return p.characteristic(create) })
	p.expect("RETURN")
	body := p.at
	p.functionBody()
	create.Body = p.textFrom(body)
	return create
}

// refuseColumnOption fails at what a column may have, and a function's parameter may not.
func (p *parser) refuseColumnOption() {
	switch {
	case !p.inParameters:
	case p.is("GENERATED"):
		p.fail(errGeneratedParam.New(), p.at)
	case p.token().in("CONSTRAINT", "CHECK", "PRIMARY", "UNIQUE", "REFERENCES"):
		p.fail(errConstrainedParam.New(), p.at)
	}
}

func (p *parser) characteristic(create *ast.CreateFunction) string {
	switch start, first := p.at, p.token().key; {
	case p.accept("COMMENT"):
		create.Comment = new(p.stringValue())
		return first
	case p.accept("DETERMINISTIC"), p.accept("NOT", "DETERMINISTIC"):
		create.Deterministic = new(first != "NOT")
		return "DETERMINISTIC"
	case p.accept("CONTAINS", "SQL"), p.accept("READS", "SQL", "DATA"):
		create.ReadsData = new(first == "READS")
		return "SQL DATA ACCESS"
	case p.accept("LANGUAGE", "SQL"):
		return first
	case p.accept("CALLED", "ON", "NULL", "INPUT"):
		return "NULL CALL"
	case p.accept("SQL", "SECURITY", "DEFINER"):
		return "SQL SECURITY RIGHTS"
	case p.accept("NO", "SQL"), p.accept("MODIFIES", "SQL", "DATA"), p.accept("RETURNS", "NULL", "ON", "NULL", "INPUT"),
		p.accept("SQL", "SECURITY", "INVOKER"), p.accept("SPECIFIC"), p.accept("LANGUAGE"):
		p.notAllowed(start, "SQL function with "+p.textFrom(start)+" is not supported")
	}
	return ""
}
