package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

func scripting(name, state, template string) sqlerr.Condition {
	return sqlerr.Define(name, state, sqlerr.General, template)
}

var (
	errLabelsDiffer     = scripting("LABELS_MISMATCH", "42K0L", "The label <beginLabel> is closed as <endLabel>.")
	errEndLabel         = scripting("END_LABEL_WITHOUT_BEGIN_LABEL", "42K0L", "The label <endLabel> closes what has no label.")
	errLabelTaken       = scripting("LABEL_OR_FOR_VARIABLE_ALREADY_EXISTS", "42K0L", "The label or FOR variable <label> is in use.")
	errLabelReserved    = scripting("LABEL_OR_FOR_VARIABLE_NAME_FORBIDDEN", "42K0L", "No label or FOR variable can be called <label>.")
	errNoLabel          = scripting("INVALID_LABEL_USAGE.DOES_NOT_EXIST", "42K0L", "Nothing around this <statementType> has the label <labelName>.")
	errIterateBlock     = scripting("INVALID_LABEL_USAGE.ITERATE_IN_COMPOUND", "42K0L", "ITERATE needs a loop, and <labelName> is a block.")
	errQualifiedLabel   = scripting("INVALID_LABEL_USAGE.QUALIFIED_LABEL_NAME", "42K0L", "A label has one part, unlike <labelName>.")
	errPositionalScript = scripting("UNSUPPORTED_FEATURE.SQL_SCRIPTING_WITH_POSITIONAL_PARAMETERS", "0A000", "A script takes :name parameters, and no ?.")
	errVariableLate     = scripting("INVALID_VARIABLE_DECLARATION.ONLY_AT_BEGINNING", "42K0M", "Declare <varName> at the start of its block.")
	errVariablePlace    = scripting("INVALID_VARIABLE_DECLARATION.NOT_ALLOWED_IN_SCOPE", "42K0M", "Declare <varName> at the start of a BEGIN … END block.")
)

// label is a name that is in use around a statement of a script.
type label struct {
	name string
	of   string // the first word of what it names, or "" for the row of a FOR
}

// block parses BEGIN … END.
func (p *parser) block(name string) ast.Statement {
	p.expect("BEGIN")
	p.accept("NOT", "ATOMIC")
	block, outer := &ast.Block{Label: name}, p.conditions
	defer func() { p.conditions = outer }()
	for p.is("DECLARE") {
		switch start := p.at; {
		case p.peek(2).key == "HANDLER":
			block.Handlers = append(block.Handlers, p.handler(block.Handlers))
		case block.Handlers != nil:
			p.misplacedDeclaration(true)
		case p.peek(2).key == "CONDITION":
			p.condition(len(outer))
		default:
			block.Declarations = append(block.Declarations, p.simpleStatement(start, p.bareStatement()))
		}
		p.expect(";")
	}
	if !p.is("END") {
		block.Body = p.statements(true)
	}
	p.expect("END")
	return block
}

// statements parses one or more statements, each with its semicolon.
func (p *parser) statements(inBlock bool) (body []ast.Statement) {
	for body == nil || !p.token().in("END", "ELSE", "ELSEIF", "WHEN", "UNTIL") {
		if p.is("DECLARE") {
			p.misplacedDeclaration(inBlock)
		}
		body = append(body, p.scriptStatement())
		p.expect(";")
	}
	return body
}

func (p *parser) misplacedDeclaration(inBlock bool) {
	start, kind := p.at, p.peek(2).key
	switch p.advance(); {
	case kind == "HANDLER":
		p.fail(errHandlerPlace.New(), start)
	case kind == "CONDITION":
		p.fail(errConditionPlace.New("conditionName", types.Quote(strings.ToUpper(p.identifier()))), start)
	case inBlock:
		p.fail(errVariableLate.New("varName", types.QuoteName(p.declare().Names[0]...)), start)
	}
	p.fail(errVariablePlace.New("varName", types.QuoteName(p.declare().Names[0]...)), start)
}

func (p *parser) scriptStatement() ast.Statement {
	p.nest()
	defer p.unnest()
	start := p.at
	return p.placed(start, p.controlOrStatement())
}

// labelledWords holds the first words of what may have a label.
var labelledWords = []string{"BEGIN", "WHILE", "REPEAT", "LOOP", "FOR"}

func (p *parser) controlOrStatement() ast.Statement {
	start := p.at
	switch {
	case p.token().in(labelledWords...), p.peek(1).key == "." && p.peek(3).key == ":", p.peek(1).key == ":" && p.peek(2).in(labelledWords...):
		return p.labelled()
	case p.token().in("LEAVE", "ITERATE"):
		return p.jump()
	case p.is("RESET"), p.is("SET") && p.isAssignment():
		p.unexpected()
	case p.accept("IF"):
		return p.choice(&ast.Choice{}, "ELSEIF", "IF")
	case p.accept("CASE"):
		choice := &ast.Choice{}
		if !p.is("WHEN") {
			choice.Operand = p.scriptValue()
		}
		p.expect("WHEN")
		return p.choice(choice, "WHEN", "CASE")
	case !p.is("SET", "CATALOG") && p.accept("SET"):
		assign := p.assign()
		if p.variesFrom(start) {
			return p.deferred(start, "SET VAR "+p.textFrom(start+1))
		}
		return assign
	}
	return p.simpleStatement(start, p.bareStatement())
}

// simpleStatement returns a statement, or its text if its names are not known yet.
func (p *parser) simpleStatement(start int, statement ast.Statement) ast.Statement {
	if p.variesFrom(start) {
		return p.deferred(start, p.textFrom(start))
	}
	return statement
}

// scriptValue parses an expression as a query of one value.
func (p *parser) scriptValue() ast.Statement {
	start := p.at
	e := p.expression()
	if p.variesFrom(start) {
		return p.deferred(start, "SELECT "+p.textFrom(start))
	}
	return &ast.Query{Pos: p.from(start), Relation: p.rowOf(start, e)}
}

func (p *parser) choice(choice *ast.Choice, further, end string) ast.Statement {
	for more := true; more; more = p.accept(further) {
		condition := p.scriptValue()
		p.expect("THEN")
		choice.Branches = append(choice.Branches, ast.Branch{Condition: condition, Body: p.statements(false)})
	}
	if p.accept("ELSE") {
		choice.Else = p.statements(false)
	}
	p.expect("END", end)
	return choice
}

// labelled parses a block or a loop, with its labels if any.
func (p *parser) labelled() (statement ast.Statement) {
	start, outer, name := p.at, p.labels, ""
	defer func() { p.labels = outer }()
	if !p.token().in(labelledWords...) {
		name = p.labelName()
		p.expect(":")
		p.openLabel(start, label{name, p.token().key})
	}
	if p.is("BEGIN") {
		statement = p.block(name)
	} else {
		statement = p.loop(name)
	}
	if p.token().isIdentifier() {
		if end := p.labelName(); name == "" {
			p.fail(errEndLabel.New("endLabel", types.Quote(end)), start)
		} else if end != name {
			p.fail(errLabelsDiffer.New("beginLabel", types.Quote(name), "endLabel", types.Quote(end)), start)
		}
	}
	return statement
}

func (p *parser) labelName() string {
	start := p.at
	name := p.plainName()
	if len(name) > 1 {
		p.fail(errQualifiedLabel.New("labelName", strings.Join(name, ".")), start)
	}
	return strings.ToLower(name[0])
}

func (p *parser) openLabel(start int, l label) {
	if l.name == "builtin" || l.name == "session" || strings.HasPrefix(l.name, "sys") {
		p.fail(errLabelReserved.New("label", types.Quote(l.name)), start)
	}
	if slices.ContainsFunc(p.labels, func(other label) bool { return other.name == l.name }) {
		p.fail(errLabelTaken.New("label", types.Quote(l.name)), start)
	}
	p.labels = append(p.labels, l)
}

func (p *parser) loop(name string) ast.Statement {
	loop, kind := &ast.Loop{Label: name}, p.token().key
	switch {
	case p.accept("WHILE"):
		loop.While = p.scriptValue()
		p.expect("DO")
	case p.accept("FOR"):
		if start := p.at; p.peek(1).key == "AS" {
			loop.Row = p.labelName()
			p.openLabel(start, label{name: loop.Row})
			p.advance()
		}
		loop.Rows = p.loopQuery()
	case !p.acceptAny("REPEAT", "LOOP"):
		p.unexpected()
	}
	if loop.Body = p.statements(false); kind == "REPEAT" {
		p.expect("UNTIL")
		loop.Until = p.scriptValue()
	}
	p.expect("END", kind)
	return loop
}

// loopQuery parses a query and the DO after it, which must not pass for an alias.
func (p *parser) loopQuery() ast.Statement {
	start, n := p.at, 1
	for p.peek(n).key != "DO" || p.peek(n-1).in("AS", ".", ",", "SELECT") {
		if n += int(p.peek(n).width) + 1; p.peek(n).kind == endOfInput || p.peek(n).key == ";" {
			p.at = min(p.at+n, len(p.tokens)-1)
			p.unexpected()
		}
	}
	do := p.peek(n)
	do.key, do.kind = ";", symbol
	query := &ast.Query{Relation: p.query()}
	query.Pos = p.from(start)
	statement := p.simpleStatement(start, query)
	p.expect(";")
	return statement
}

func (p *parser) jump() ast.Statement {
	start := p.at
	word := p.advance().key
	jump := &ast.Jump{Iterate: word == "ITERATE", Label: p.labelName()}
	var of string
	for _, l := range p.labels {
		if l.name == jump.Label {
			of = cmp.Or(l.of, of)
		}
	}
	if shown := types.Quote(strings.ToUpper(jump.Label)); of == "" {
		p.fail(errNoLabel.New("labelName", shown, "statementType", word), start)
	} else if of == "BEGIN" && jump.Iterate {
		p.fail(errIterateBlock.New("labelName", shown), start)
	}
	return jump
}
