package plan

import "slices"

// Unnest emits each row once for each element of List, an array or a map, and
// adds the element's columns. Every generator comes down to one.
type Unnest struct {
	Input Node
	List  Expr
	// Output is the element's position from 0 if Numbered, and then the element,
	// or its fields if Inline, or a map's key and value.
	Output           []*Column
	Numbered, Inline bool
	// Outer emits a row whose list is null or empty once, with Output null.
	Outer bool
}

// Columns returns the input's columns, then Output.
func (n *Unnest) Columns() []*Column { return slices.Concat(n.Input.Columns(), n.Output) }

func (p *printer) unnest(n *Unnest) string {
	text := "Unnest "
	if n.Outer {
		text += "outer "
	}
	return text + p.expr(n.List) + " AS " + p.columns(n.Output)
}
