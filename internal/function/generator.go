package function

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/plan"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// Generator declares a function from a row to any number of rows. It needs no
// kernel: a call is rewritten as a list, whose elements are those rows.
type Generator struct {
	Name    string
	Doc     string
	Example Example

	Args []Param
	// Rewrite returns what the call means, but for its Input and Output.
	Rewrite func(b *Binding) (plan.Unnest, error)
}

// AddGenerators registers generators. It panics if a name is taken.
func (r *Registry) AddGenerators(functions ...Generator) {
	for i := range functions {
		register(r, r.generators, &functions[i], functions[i].Name, nil)
	}
}

// IsGenerator reports whether name is a generator.
func (r *Registry) IsGenerator(name string) bool { return r.generators[name] != nil }

// BindGenerator returns the operator that a generator's call means, which has
// no input yet. outer makes it keep the rows that generate none.
func (r *Registry) BindGenerator(call *Binding, outer bool, ids *plan.IDs) (*plan.Unnest, error) {
	f, b := r.generators[call.Name], *call
	b.registry, b.Args, b.Labels = r, slices.Clone(b.Args), slices.Clone(b.Labels)
	if _, _, _, err := resolve(&b, []Overload{{Args: f.Args}}, nil, nil); err != nil {
		return nil, err
	}
	node, err := f.Rewrite(&b)
	if err != nil {
		return nil, err
	}
	node.Outer = node.Outer || outer
	for _, field := range unnestedFields(&node) {
		field.Nullable = field.Nullable || node.Outer
		node.Output = append(node.Output, ids.New(field))
	}
	return &node, nil
}

func unnestedFields(n *plan.Unnest) (fields []types.Field) {
	if n.Numbered {
		fields = append(fields, types.Field{Name: "pos", Type: types.Int})
	}
	t := n.List.Type()
	switch parts := t.Parts(); {
	case t.Kind == types.KindMap:
		return append(fields, types.Field{Name: "key", Type: parts[0].Type}, types.Field{Name: "value", Type: parts[1].Type, Nullable: parts[1].Nullable})
	case !n.Inline:
		return append(fields, types.Field{Name: "col", Type: t.Elem, Nullable: t.ContainsNull})
	}
	for _, field := range t.Elem.Fields {
		field.Nullable = field.Nullable || t.ContainsNull
		fields = append(fields, field)
	}
	return fields
}
