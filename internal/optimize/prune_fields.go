package optimize

import (
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/source"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// pruneFields narrows the structs that a scan gives to the fields that are read,
// if its table can. It changes the types of columns, so it follows the rules that
// compare or copy expressions.
func (o *optimizer) pruneFields(root plan.Node) plan.Node {
	if !plan.AnyNode(root, func(n plan.Node) bool {
		scan, ok := n.(*plan.Scan)
		return ok && slices.ContainsFunc(scan.Output, holdsStructs)
	}) {
		return root
	}
	p := fieldPruner{}
	bottomUp(root, p.note)
	p.needAll(root)
	return bottomUp(root, p.narrow)
}

func holdsStructs(c *plan.Column) bool {
	return c.Type().Contains(func(t *types.Type) bool { return t.Kind == types.KindStruct })
}

// usage is what is read of a struct. It stands for arrays of them too, and for
// maps to them.
type usage struct {
	whole  bool
	fields map[int]*usage
}

func (u *usage) field(i int) *usage {
	return memoize(&u.fields, i, func() *usage { return new(usage) })
}

// kept returns the positions of the fields that stay. A struct keeps at least one.
func (u *usage) kept() []int {
	if len(u.fields) == 0 {
		return []int{0}
	}
	return slices.Sorted(maps.Keys(u.fields))
}

// inherit marks as read whatever lies within something that is read whole.
func (u *usage) inherit() {
	for _, field := range u.fields {
		field.whole = field.whole || u.whole
		field.inherit()
	}
}

func (u *usage) narrow(t *types.Type) *types.Type {
	switch {
	case u.whole:
	case t.Kind == types.KindArray, t.Kind == types.KindMap:
		return plan.Edit(t, func(t *types.Type) { t.Elem = u.narrow(t.Elem) })
	case t.Kind == types.KindStruct && len(t.Fields) > 0:
		return types.Struct(mapped(u.kept(), func(i int) types.Field {
			field := t.Fields[i]
			field.Type = u.field(i).narrow(field.Type)
			return field
		})...)
	}
	return t
}

// fieldPruner has the usage of each column that is, or is part of, one that a scan gives.
type fieldPruner map[plan.ColumnID]*usage

// lookups are the functions that return an element of their first argument.
var lookups = []string{"[]", "get", "element_at", "try_element_at"}

// path returns the usage of e, if e only picks a part of a followed column.
func (p fieldPruner) path(e plan.Expr) *usage {
	switch e := e.(type) {
	case *plan.Column:
		return p[e.ID]
	case *plan.Field:
		if parent := p.path(e.Input); parent != nil {
			return parent.field(e.Index)
		}
	case *plan.Call:
		if slices.Contains(lookups, e.Name) {
			return p.path(e.Args[0])
		}
	}
	return nil
}

// visit notes what e reads, and returns its usage for the caller to say what becomes of it.
func (p fieldPruner) visit(e plan.Expr) *usage {
	u := p.path(e)
	call, isCall := e.(*plan.Call)
	shapeOnly := is[*plan.IsNull](e) || isCall && (call.Name == "size" || call.Name == "array_size")
	for i, arg := range plan.Args(e) {
		if i == 0 && (u != nil || shapeOnly) {
			p.visit(arg)
		} else {
			p.need(arg)
		}
	}
	return u
}

func (p fieldPruner) need(e plan.Expr) {
	if u := p.visit(e); u != nil {
		u.whole = true
	}
}

func (p fieldPruner) needAll(n plan.Node) {
	for _, column := range n.Columns() {
		p.need(column)
	}
}

// note records what n reads.
func (p fieldPruner) note(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		for _, column := range filtered(n.Output, holdsStructs) {
			p[column.ID] = new(usage)
		}
	case *plan.Project:
		for _, item := range n.Items {
			p[item.Column.ID] = p.visit(item.Expr)
		}
		return n
	case *plan.Unnest:
		if !n.Inline {
			p[n.Output[len(n.Output)-1].ID] = p.visit(n.List)
			return n
		}
	case *plan.Filter, *plan.Join, *plan.Aggregate, *plan.Expand, *plan.Replicate, *plan.Sort, *plan.Limit, *plan.Window, *plan.Repartition:
	default: // it may take its inputs' columns by position
		for _, input := range plan.Inputs(n) {
			p.needAll(input)
		}
	}
	for _, e := range plan.Exprs(node) {
		p.need(e)
	}
	return node
}

// scan returns n over a narrower table. If there is none, it marks n's columns as read whole.
func (p fieldPruner) scan(n *plan.Scan) *plan.Scan {
	schema, narrowed := slices.Clone(n.Table.Schema()), false
	for i, column := range n.Output {
		if u := p[column.ID]; u != nil && n.Positions[i] >= len(schema) { // it describes the row's file
			u.whole = true
			u.inherit()
		} else if u != nil {
			field := &schema[n.Positions[i]]
			u.inherit()
			t := u.narrow(field.Type)
			field.Type, narrowed = t, narrowed || !types.Equal(t, field.Type)
		}
	}
	repeats := len(slices.Compact(slices.Sorted(slices.Values(n.Positions)))) < len(n.Positions)
	if narrower, ok := n.Table.(source.Narrower); ok && narrowed && !repeats {
		if table := narrower.Narrow(schema); table != nil {
			return plan.Edit(n, func(n *plan.Scan) { n.Table, n.Output, n.Narrowed = table, mapped(n.Output, p.column), true })
		}
	}
	for _, column := range n.Output {
		if u := p[column.ID]; u != nil {
			u.whole = true
			u.inherit()
		}
	}
	return n
}

// narrow gives n the new types of what it reads and defines.
func (p fieldPruner) narrow(node plan.Node) plan.Node {
	switch n := node.(type) {
	case *plan.Scan:
		node = p.scan(n)
	case *plan.Project:
		node = &plan.Project{Input: n.Input, Items: mapped(n.Items, func(item plan.Item) plan.Item {
			return plan.Item{Column: p.column(item.Column), Expr: item.Expr}
		})}
	case *plan.Unnest:
		node = plan.Edit(n, func(n *plan.Unnest) { n.Output = mapped(n.Output, p.column) })
	}
	return plan.MapExprs(node, p.expr)
}

func (p fieldPruner) column(c *plan.Column) *plan.Column {
	if u := p[c.ID]; u != nil && !u.whole {
		return plan.Edit(c, func(c *plan.Column) { c.Field.Type = u.narrow(c.Field.Type) })
	}
	return c
}

func (p fieldPruner) expr(original plan.Expr) plan.Expr {
	rewritten, u := plan.MapArgs(original, p.expr), p.path(original)
	if u == nil {
		return rewritten
	}
	switch e := rewritten.(type) {
	case *plan.Column:
		return p.column(e)
	case *plan.Field:
		if parent := p.path(plan.Args(original)[0]); !parent.whole {
			return plan.Edit(e, func(e *plan.Field) { e.Index, e.Result = slices.Index(parent.kept(), e.Index), u.narrow(e.Result) })
		}
	case *plan.Call:
		return plan.Edit(e, func(e *plan.Call) { e.Result = u.narrow(e.Result) })
	}
	return rewritten
}
