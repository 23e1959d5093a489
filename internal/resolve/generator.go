package resolve

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/function"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	errNestedGenerator = analysis("UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS", "42K0E", "A generator cannot be part of an expression: <expression>.")
	errGeneratorPlace  = analysis("UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "42K0E", "A generator belongs in a select list or in FROM: <plan>.")
	errNoGenerator     = analysis("UNSUPPORTED_GENERATOR.NOT_GENERATOR", "42K0E", "LATERAL VIEW needs a generator, and <functionName> is none.")
	errTableArgument   = analysis(unsupportedSubquery+"UNSUPPORTED_TABLE_ARGUMENT", "0A000", "This function takes no TABLE argument: <treeNode>.")
	errGeneratorNames  = analysis("UDTF_ALIAS_NUMBER_MISMATCH", "42802", "The generator gives <aliasesSize> columns, but it has the names <aliasesNames>.")
)

// misplacedGenerator words the error for a generator that is called like any other function.
func (s *scope) misplacedGenerator(name string) error {
	if s.clause == selectClause || s.inGenerator {
		return errNestedGenerator.New("expression", quoteExpr(name))
	}
	return errGeneratorPlace.New("plan", name)
}

// generate binds a generator, and gives its columns names if there are any.
func (s *scope) generate(call *ast.TableFunction, outer bool, names []string) (*plan.Unnest, error) {
	s.inGenerator = true
	args, err := s.arguments(lowerName(call.Name), call.Args)
	if s.inGenerator = false; err != nil {
		return nil, err
	}
	node, err := s.Functions.BindGenerator(s.binding(lowerName(call.Name), call.Span(), args), outer, s.IDs)
	if err != nil {
		return nil, sqlerr.At(err, call.Span())
	}
	if _, values := splitKeywords(call.Args); slices.ContainsFunc(values, func(e ast.Expr) bool { _, ok := e.(*ast.TableArgument); return ok }) {
		return nil, errTableArgument.New("treeNode", sourceText(call.Span())).At(call.Span())
	}
	if len(names) > 0 && len(names) != len(node.Output) {
		return nil, errGeneratorNames.New("aliasesSize", strconv.Itoa(len(node.Output)), "aliasesNames", strings.Join(names, ",")).At(call.Span())
	}
	for i, name := range names {
		node.Output[i].Name = name
	}
	return node, s.refuseAggregates()
}

func lowerName(parts []string) string { return strings.ToLower(strings.Join(parts, ".")) }

// selectGenerator adds to the select list the columns of e, and reports false if e is no generator.
func (s *scope) selectGenerator(e ast.Expr) (ok bool, err error) {
	var names []string
	if as, ok := e.(*ast.As); ok {
		e, names = as.Input, as.Names
	}
	call, ok := e.(*ast.Call)
	if !ok || call.UDF != nil || !s.Functions.IsGenerator(lowerName(call.Name)) {
		return false, nil
	}
	if err := refuseModifiers(lowerName(call.Name), call); err != nil {
		return true, sqlerr.At(err, e.Span())
	}
	node, err := s.generate(&ast.TableFunction{Pos: call.Pos, Name: call.Name, Args: call.Args}, false, names)
	if err != nil {
		return true, err
	}
	if item := s.list.current; item.depth > 0 || item.window != "" {
		return true, sqlerr.NotImplemented("a generator over a window function or an alias of its own select list").At(e.Span())
	}
	s.generators = append(s.generators, node)
	for _, column := range node.Output {
		v := value{expr: column, label: column.Name, name: column.Name, metadata: column.Metadata, named: true}
		s.list.items = append(s.list.items, &selected{value: v, span: e.Span(), aliased: true, generated: true, generatorOutput: true})
	}
	return true, nil
}

// generating returns input under the scope's generators.
func (s *scope) generating(input *relation) *relation {
	for _, node := range s.generators {
		node.Input = input.node
		input = input.wrappedIn(node)
	}
	return input
}

// generatorTable resolves a generator in FROM.
func (r *resolver) generatorTable(n *ast.TableFunction) (*relation, error) {
	node, err := r.emptyScope().generate(n, false, nil)
	if err != nil {
		return nil, err
	}
	node.Input = &plan.Values{Rows: [][]plan.Expr{{}}}
	return leaf(node), nil
}

func (r *resolver) lateralView(n *ast.LateralView, input *relation) (*relation, error) {
	switch name := lowerName(n.Generator.Name); {
	case r.Functions.IsGenerator(name):
	case r.Functions.Has(name):
		return nil, errNoGenerator.New("functionName", types.Quote(name))
	case function.IsSparkFunction(name):
		return nil, sqlerr.NotImplemented("the function %s", name)
	default:
		return nil, function.ErrNoRoutine.New("routineName", types.QuoteName(append([]string{"default"}, n.Generator.Name...)...))
	}
	node, err := r.scopeOver(input, otherClause).generate(n.Generator, n.Outer, n.Columns)
	if err != nil {
		return nil, err
	}
	node.Input = input.node
	added := mapped(node.Output, func(column *plan.Column) *attribute {
		return &attribute{column: column, identity: column, qualifier: []string{cmp.Or(n.Name, anonymous)}}
	})
	shown := &namespace{visible: slices.Concat(input.visible, added), hidden: input.hidden}
	return &relation{node: node, namespace: shown, inputs: []*relation{input}}, nil
}

// tableArgument stands for a table that a built-in function is given, so that it can word its refusal.
func (s *scope) tableArgument(e *ast.TableArgument) (value, error) {
	if !s.inGenerator {
		return value{}, errTableArgument.New("treeNode", sourceText(e.Span()))
	}
	rel, err := s.relation(e.Query)
	if err != nil {
		return value{}, err
	}
	return value{expr: plan.Null(types.Struct(plan.SchemaOf(s.exact(rel))...)), label: "functiontablesubqueryargumentexpression()"}, nil
}
