package xpath

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/codec/xml"
)

// maxNesting bounds the depth of an expression, and with it the stack.
const maxNesting = 200

const maxTokens = 100_000

// lexeme matches a number, a string, a name or an operator.
var lexeme = sync.OnceValue(func() *regexp.Regexp {
	const name = `[\pL_][\pL\pN\pM_.\-]*`
	return regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+|"[^"]*"|'[^']*'|` + name + `(?::(?:` + name + `|\*))?|\.\.|//|::|[!<>]=|[-+*/|=<>@.,()\[\]])`)
})

// parser compiles by recursive descent. After a fault, its tokens are at an end.
type parser struct {
	tokens []string
	depth  int
	err    error
}

// Compile parses an expression.
func Compile(text string) (*Expression, error) {
	var p parser
	for text = trimSpace(text); text != ""; {
		token := lexeme().FindString(text)
		if len(p.tokens) == maxTokens {
			return nil, fmt.Errorf("it has more than %d tokens", maxTokens)
		} else if token == "" {
			return nil, fmt.Errorf("it cannot be read from %.20q", text)
		}
		p.tokens, text = append(p.tokens, token), trimSpace(text[len(token):])
	}
	root := p.binary(0)
	if len(p.tokens) > 0 {
		p.fail()
	}
	return &Expression{root: root}, p.err
}

func (p *parser) peek(n int) string {
	if n < len(p.tokens) {
		return p.tokens[n]
	}
	return ""
}

func (p *parser) take() string {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) accept(token string) bool { return p.peek(0) == token && p.take() != "" }

func (p *parser) expect(token string) {
	if !p.accept(token) {
		p.fail()
	}
}

func (p *parser) fail() { p.failWith(fmt.Errorf("it is wrong at %q", cmp.Or(p.peek(0), "its end"))) }

func (p *parser) failWith(err error) { p.tokens, p.err = nil, cmp.Or(p.err, err) }

func (p *parser) nest() {
	if p.depth++; p.depth > maxNesting {
		p.failWith(fmt.Errorf("it is nested more than %d deep", maxNesting))
	}
}

// operators lists the binary operators, from those that bind least.
var operators = [...][]string{{"or"}, {"and"}, {"=", "!="}, {"<", "<=", ">", ">="}, {"+", "-"}, {"*", "div", "mod"}, {"|"}}

func (p *parser) binary(level int) expression {
	defer func(depth int) { p.depth = depth }(p.depth)
	switch {
	case level == len(operators):
		p.nest()
		return p.path()
	case level == len(operators)-1 && p.accept("-"):
		p.nest()
		return operation("*", constant(number(-1)), p.binary(level))
	}
	left := p.binary(level + 1)
	for slices.Contains(operators[level], p.peek(0)) {
		p.nest()
		left = operation(p.take(), left, p.binary(level+1))
	}
	return left
}

func isName(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return first == '_' || unicode.IsLetter(first)
}

func isString(token string) bool {
	return strings.HasSuffix(token, `"`) || strings.HasSuffix(token, "'")
}

var nodeTypes = []string{"node", "text", "comment", "processing-instruction"}

func (p *parser) path() expression {
	start, first := p.primary(), p.peek(0)
	var steps []step
	switch {
	case start != nil:
		if filters := p.predicates(); filters != nil {
			start = filtered(start, filters)
		}
	case first == "/" || first == "//":
		start = func(c context) value { return nodeSet([]int32{0}) }
		if next := p.peek(1); first == "/" && !isName(next) && !slices.Contains([]string{"*", "@", ".", ".."}, next) {
			p.take()
		}
	default:
		start, steps = contextNode, []step{p.step()}
	}
	for p.peek(0) == "/" || p.peek(0) == "//" {
		if p.take() == "//" {
			steps = append(steps, step{axis: descendantsOrSelf, anyKind: true})
		}
		steps = append(steps, p.step())
	}
	if steps == nil {
		return start
	}
	return locate(start, steps)
}

// primary returns nil at the start of a location path.
func (p *parser) primary() expression {
	switch token := p.peek(0); {
	case p.accept("("):
		defer p.expect(")")
		return p.binary(0)
	case isString(token):
		return constant(text(p.take()[1 : len(token)-1]))
	case !math.IsNaN(parseNumber(token)):
		return constant(number(parseNumber(p.take())))
	case !isName(token) || p.peek(1) != "(" || slices.Contains(nodeTypes, token):
		return nil
	}
	name, _ := p.take(), p.take()
	var args []expression
	for p.err == nil && !p.accept(")") {
		if len(args) > 0 {
			p.expect(",")
		}
		args = append(args, p.binary(0))
	}
	call, err := bind(name, args)
	if err != nil {
		p.failWith(err)
	}
	return call
}

func (p *parser) predicates() (all []expression) {
	for p.accept("[") {
		all = append(all, p.binary(0))
		p.expect("]")
	}
	return all
}

func (p *parser) step() step {
	s := step{axis: children, kind: xml.Element}
	switch {
	case p.accept("."):
		return step{axis: self, anyKind: true}
	case p.accept(".."):
		return step{axis: parent, anyKind: true}
	case p.accept("@"):
		s.axis = attributes
	case p.peek(1) == "::":
		if s.axis = axis(slices.Index(axisNames, p.peek(0))); s.axis < 0 {
			p.fail()
		}
		p.take()
		p.take()
	}
	if s.axis == attributes {
		s.kind = xml.Attribute
	}
	switch at := slices.Index(nodeTypes, p.peek(0)); {
	case p.accept("*"):
	case at >= 0 && p.peek(1) == "(":
		s.anyKind, s.kind = at == 0, [...]xml.Kind{1: xml.Text, xml.Comment, xml.Instruction}[at]
		p.tokens = p.tokens[2:]
		if target := p.peek(0); s.kind == xml.Instruction && isString(target) {
			s.name = p.take()[1 : len(target)-1]
		}
		p.expect(")")
	case isName(p.peek(0)):
		s.name = p.take()
	default:
		p.fail()
	}
	s.predicates = p.predicates()
	return s
}
