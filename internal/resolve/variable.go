package resolve

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/coerce"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var (
	// ErrNoVariable is the condition of a name that no variable has, or can have.
	ErrNoVariable = analysis("UNRESOLVED_VARIABLE", "42883", "There is no variable <variableName> in <searchPath>.")

	errAssignedTwice = analysis("DUPLICATE_ASSIGNMENTS", "42701", "The statement assigns to <nameList> more than once.")
)

// Variable is a name for a constant.
type Variable struct {
	Name    string
	Type    *types.Type
	Value   types.Value
	Default ast.Expr // nil for NULL
}

// Variables is those of a session, or of a block of a script. It is safe for concurrent use.
type Variables struct {
	Label string     // what qualifies a block's
	Outer *Variables // of the block around, if any

	mutex  sync.Mutex
	byName map[string]Variable
}

// Get finds a variable by its folded name.
func (vs *Variables) Get(name string) (Variable, bool) {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	v, ok := vs.byName[name]
	return v, ok
}

// CopyTo gives other, which nobody uses yet, the same variables.
func (vs *Variables) CopyTo(other *Variables) {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	other.byName = maps.Clone(vs.byName)
}

// Put adds or replaces a variable.
func (vs *Variables) Put(v Variable) {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	if vs.byName == nil {
		vs.byName = map[string]Variable{}
	}
	vs.byName[v.Name] = v
}

// Drop removes a variable, and reports whether there was one.
func (vs *Variables) Drop(name string) bool {
	vs.mutex.Lock()
	defer vs.mutex.Unlock()
	_, ok := vs.byName[name]
	delete(vs.byName, name)
	return ok
}

type localsKey struct{}

// WithLocals returns a context whose statements see a block's variables, or with nil, no block's.
func WithLocals(ctx context.Context, locals *Variables) context.Context {
	return context.WithValue(ctx, localsKey{}, locals)
}

// Locals returns the variables of the innermost block, or nil outside a script.
func Locals(ctx context.Context) *Variables {
	locals, _ := ctx.Value(localsKey{}).(*Variables)
	return locals
}

// IsSessionQualifier reports whether parts, in front of a variable's name, may mean the session.
func IsSessionQualifier(parts []string) bool {
	return len(parts) <= 2 && slices.EqualFunc(parts, []string{"system", "session"}[2-len(parts):], strings.EqualFold)
}

// Held is a variable, and where it is kept.
type Held struct {
	Variable
	In *Variables
}

// findVariable looks a whole name up, from the innermost block outwards.
func (r *resolver) findVariable(name []string) (Held, bool) {
	qualifier, last := name[:len(name)-1], r.nameKey(name[len(name)-1])
	// A view or a function outlives the block, and so sees none of its variables.
	for block := Locals(r.ctx); block != nil && r.view.database == ""; block = block.Outer {
		if v, ok := block.Get(last); ok && (len(qualifier) == 0 || len(qualifier) == 1 && strings.EqualFold(qualifier[0], block.Label)) {
			return Held{v, block}, true
		}
	}
	if r.Variables == nil || r.view.stored || !IsSessionQualifier(qualifier) {
		return Held{}, false
	}
	v, ok := r.Variables.Get(last)
	return Held{v, r.Variables}, ok
}

// variable reads a name as a variable and its fields.
func (s *scope) variable(n *ast.Name) (v value, ok bool, err error) {
	for length := min(len(n.Parts), 3); length > 0 && n.Plan == nil; length-- {
		found, ok := s.findVariable(n.Parts[:length])
		if !ok {
			continue
		}
		if s.view.storing != "" {
			return value{}, true, s.view.temporaryInStored("VARIABLE", n.Parts[:length])
		}
		owner := "system.session"
		if found.In != s.Variables {
			owner = "local." + found.In.Label
		}
		// The cast keeps it from the narrower types that literals get.
		v.expr = coerce.Cast(&plan.Literal{Value: found.Value, Result: found.Type}, found.Type, plan.ANSI, s.settings(), sqlerr.Span{})
		v.label = "variablereference(" + owner + "." + found.Name + "=" + s.variableText(found.Variable) + ")"
		v.name, v.named = n.Parts[length-1], true
		v, err = s.fields(v, n.Parts[length:])
		return v, true, err
	}
	return value{}, false, nil
}

func (r *resolver) variableText(v Variable) string {
	if v.Value == nil && v.Type.Kind != types.KindNull {
		return "CAST(NULL AS " + v.Type.SQL() + ")"
	}
	return cast.TypedLiteral(v.Value, v.Type, r.settings())
}

// Assignment resolves a query whose columns become the values of variables.
func Assignment(ctx context.Context, names [][]string, query ast.Relation, env *Env) (plan.Node, []Held, error) {
	r := newResolver(ctx, env)
	targets, defaults := make([]Held, len(names)), make([]ast.Expr, len(names))
	for i, name := range names {
		t, ok := r.findVariable(name)
		if !ok {
			return nil, nil, ErrNoVariable.New("variableName", types.QuoteName(name...), "searchPath", "`SYSTEM`.`SESSION`")
		}
		if slices.ContainsFunc(targets[:i], func(other Held) bool { return other.In == t.In && other.Name == t.Name }) {
			return nil, nil, errAssignedTwice.New("nameList", types.Quote(t.Name))
		}
		if targets[i], defaults[i] = t, t.Default; t.Default == nil {
			defaults[i] = &ast.Literal{Type: types.Null}
		}
	}
	rel, err := r.relation(query)
	if isAboutDefault(err) {
		if rel, err = r.relation(withDefaults(query, defaults)); isAboutDefault(err) {
			err = errDefaultPlacement.New()
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if len(rel.visible) != len(targets) {
		return nil, nil, errArity.New("numTarget", strconv.Itoa(len(targets)), "numExpr", strconv.Itoa(len(rel.visible)))
	}
	node := &plan.Project{Input: rel.node}
	for i, t := range targets {
		e, err := cast.New(rel.visible[i].column, t.Type, plan.ANSI, r.settings(), query.Span())
		if err != nil {
			return nil, nil, err
		}
		node.Items = append(node.Items, r.IDs.Define(t.Name, e))
	}
	return node, targets, nil
}

// InitialValue resolves the default of new variables, as a query of one value of their type.
func InitialValue(ctx context.Context, d *ast.Declare, env *Env) (plan.Node, error) {
	r := newResolver(ctx, env)
	s, v := r.emptyScope(), value{expr: plan.Null(types.Null)}
	params := []string{"statement", "DECLARE VARIABLE", "colName", types.QuoteName(d.Names[0]...)}
	var err error
	if d.Default != nil {
		params = append(params, "defaultValue", sourceText(d.Default.Span()))
		if v, err = s.value(d.Default); err != nil {
			return nil, err
		}
	}
	if len(s.subqueries) > 0 {
		return nil, errDefaultSubquery.New(params...)
	}
	if err := s.refuseAggregates(); err != nil {
		return nil, err
	}
	if d.Type != nil {
		if v.expr, err = cast.New(v.expr, d.Type.WithoutLengths(), plan.ANSI, r.settings(), d.Span()); err != nil {
			return nil, err
		}
	}
	return r.oneRow(r.IDs.Define("value", v.expr)), nil
}

func (r *resolver) oneRow(items ...plan.Item) plan.Node {
	return &plan.Project{Input: &plan.Values{Rows: [][]plan.Expr{{}}}, Items: items}
}
