package resolve

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/ast"
	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// attribute is a column as a query may name it. It is immutable.
type attribute struct {
	column    *plan.Column
	qualifier []string
	// identity is what Spark's expression id is. It survives operators that give
	// the column a new id, and not an alias, which keeps the id.
	identity *plan.Column
	// qualifiedOnly marks a join key that USING hid.
	qualifiedOnly bool
}

func newAttribute(column *plan.Column) *attribute {
	return &attribute{column: column, identity: column}
}

func (a *attribute) name() string { return a.column.Name }

func (a *attribute) path() []string { return append(slices.Clip(a.qualifier), a.name()) }

func (a *attribute) expr() plan.Expr { return a.column }

// heldIn returns the same attribute, read from another column.
func (a *attribute) heldIn(column *plan.Column) *attribute {
	if column == a.column {
		return a
	}
	moved := *a
	moved.column = column
	return &moved
}

// renamed returns an alias of a.
func (a *attribute) renamed(name string) *attribute {
	column := *a.column
	column.Name = name
	return newAttribute(&column)
}

func relabel(column *plan.Column, name, metadata string) *plan.Column {
	if column.Name == name && column.Metadata == metadata {
		return column
	}
	labelled := *column
	labelled.Name, labelled.Metadata = name, metadata
	return &labelled
}

// relation is a resolved query.
type relation struct {
	node plan.Node
	*namespace

	// inputs and dataFrame are the tree in which df["x"] is looked for.
	inputs    []*relation
	dataFrame *ast.PlanID

	qualifier []string // what it has been named, as a table

	// below is the input, if a filter or sort above may reach its columns.
	below *relation
	// passOn makes node output a column of its input too, and returns it as
	// output. It is nil if node outputs them all.
	passOn func(*plan.Column) (*plan.Column, error)
	// project is node, if that is a projection which may take further items.
	project openProject
	// filtered says that the relation only filters below.
	filtered bool
	// aggregation is set if the relation is the select list of one.
	aggregation *aggregation
	// above is set instead if that select list has generators or windows.
	above *aboveGroups
	// timeWindow is set on the input of an operator that calls one.
	timeWindow *timeWindow
}

func leaf(node plan.Node) *relation {
	return &relation{node: node, namespace: &namespace{visible: mapped(node.Columns(), newAttribute)}}
}

// wrappedIn returns rel under a node that keeps its columns.
func (rel *relation) wrappedIn(node plan.Node) *relation {
	return &relation{node: node, namespace: rel.namespace, inputs: []*relation{rel}, below: rel}
}

// showing returns rel with other attributes over the same node.
func (rel *relation) showing(visible []*attribute) *relation {
	shown := rel.wrappedIn(rel.node)
	shown.namespace = &namespace{visible: visible, hidden: rel.hidden}
	return shown
}

// qualifiedBy returns rel as a table of the given name, whose insides are closed.
func (rel *relation) qualifiedBy(qualifier ...string) *relation {
	visible := mapped(rel.visible, func(a *attribute) *attribute {
		return &attribute{column: a.column, qualifier: qualifier, identity: a.identity}
	})
	return &relation{node: rel.node, namespace: &namespace{visible: visible}, inputs: []*relation{rel}, qualifier: qualifier}
}

// carry makes rel's node output a column from further down.
func (rel *relation) carry(column *plan.Column) (*plan.Column, error) {
	holds := func(a *attribute) bool { return a.column.ID == column.ID }
	if slices.ContainsFunc(rel.visible, holds) || slices.ContainsFunc(rel.hidden, holds) {
		return column, nil
	}
	if rel.below != nil {
		var err error
		if column, err = rel.below.carry(column); err != nil {
			return nil, err
		}
	}
	if rel.passOn == nil {
		return column, nil
	}
	return rel.passOn(column)
}

// exact returns a node that outputs just rel's visible columns, in order and
// each with an id of its own.
func (r *resolver) exact(rel *relation) plan.Node {
	same := func(c *plan.Column, a *attribute) bool { return *c == *a.column }
	if slices.EqualFunc(rel.node.Columns(), rel.visible, same) {
		return rel.node
	}
	seen := make(plan.ColumnSet, len(rel.visible))
	items := mapped(rel.visible, func(a *attribute) plan.Item {
		if seen[a.column.ID] {
			return plan.Item{Column: r.IDs.New(a.column.Field), Expr: a.column}
		}
		seen[a.column.ID] = true
		return plan.Item{Column: a.column, Expr: a.column}
	})
	return &plan.Project{Input: rel.node, Items: items, Implicit: true}
}

// anonymous qualifies a subquery in FROM that has no alias.
const anonymous = "__auto_generated_subquery_name"

func (r *resolver) alias(n *ast.Alias, input *relation) (*relation, error) {
	if _, inline := n.Input.(*ast.Values); inline && len(n.Columns) > 0 && len(n.Columns) != len(input.visible) {
		return nil, inlineWidthError(len(n.Columns), len(input.visible), 0)
	}
	if f, ok := n.Input.(*ast.TableFunction); ok && len(n.Columns) > 0 && len(n.Columns) != len(input.visible) {
		return nil, errTableFunctionAliases.New("funcName", types.QuoteName(f.Name...),
			"aliasesNum", strconv.Itoa(len(n.Columns)), "outColsNum", strconv.Itoa(len(input.visible)))
	}
	if len(n.Columns) > 0 {
		var err error
		if input, err = input.renamedTo(n.Columns); err != nil {
			return nil, err
		}
	}
	return input.qualifiedBy(cmp.Or(n.Name, anonymous)), nil
}

func (rel *relation) renamedTo(names []string) (*relation, error) {
	if len(names) != len(rel.visible) {
		return nil, errArity.New("numTarget", strconv.Itoa(len(rel.visible)), "numExpr", strconv.Itoa(len(names)))
	}
	visible := make([]*attribute, len(names))
	for i, a := range rel.visible {
		visible[i] = a.renamed(names[i])
	}
	return rel.showing(visible), nil
}
