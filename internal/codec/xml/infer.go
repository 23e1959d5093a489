package xml

import (
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
)

// guess is the type of the values seen at one place in the rows: a struct if it
// has no scalar.
type guess struct {
	name     string // as first spelled
	scalar   *types.Type
	repeated bool
	parent   int // the last element that had it

	fields []*guess
	byName map[string]*guess
	names  [textNode + 1]names
	slots  []*guess // what names finds
}

// inferrer widens a guess to fit rows.
//
// Where scalars and structs meet, the order of merging matters, and Spark's is to
// finish each element before it meets others. That is slower, so it is done only
// if careful; without that, mixed says that it was needed.
type inferrer struct {
	parser
	*readOptions
	root     guess
	corrupt  bool
	elements int

	careful, mixed bool
}

func (n *inferrer) field(g *guess, name string) *guess {
	found := g.byName[n.fold(name)]
	if found == nil {
		if found = (&guess{name: name, scalar: types.Null}); g.byName == nil {
			g.byName = map[string]*guess{}
		}
		g.fields, g.byName[n.fold(name)] = append(g.fields, found), found
	}
	return found
}

// addRow fits the root to the row that was parsed, unless there was a fault. It
// returns why the row is malformed, if it is.
func (n *inferrer) addRow(fault error) error {
	if fault == nil && n.nodes[0].faulty {
		fault = errText
	}
	if n.corrupt = n.corrupt || fault != nil; fault == nil {
		n.object(&n.root, 0, false)
	}
	return fault
}

// object fits g to an element that is a struct.
func (n *inferrer) object(g *guess, at int32, hasValue bool) {
	if n.careful {
		var alone guess
		n.members(&alone, at)
		n.merge(g, &alone)
	} else if n.becomeStruct(g, hasValue) {
		n.members(g, at)
	}
}

func (n *inferrer) members(g *guess, at int32) {
	n.elements++
	parent := n.elements
	for i := at + 1; i < n.nodes[at].end; i = n.nodes[i].end {
		child := &n.nodes[i]
		if n.ignores(child) {
			continue
		}
		slot := g.names[child.kind].find(child.name, func() int {
			g.slots = append(g.slots, n.field(g, n.fieldName(child)))
			return len(g.slots) - 1
		})
		f := g.slots[slot]
		if f.repeated, f.parent = f.repeated || f.parent == parent, parent; child.kind == elementNode {
			n.element(f, i)
		} else if _, ok := n.value(child.text); ok || child.kind == textNode { // Spark heeds the null value only here
			n.mergeScalar(f, n.typeOf(child.text, f.scalar))
		}
	}
}

func (n *inferrer) element(g *guess, at int32) {
	var text []byte
	texts, others := 0, 0
	for i := at + 1; i < n.nodes[at].end; i = n.nodes[i].end {
		if child := &n.nodes[i]; child.kind == textNode && !child.blank {
			text, texts = child.text, texts+1
		} else if !n.ignores(child) {
			others++
		}
	}
	switch {
	case others > 0 || texts > 1:
		n.object(g, at, texts > 0)
	case texts == 1:
		n.mergeScalar(g, n.typeOf(text, g.scalar))
	}
}

// A scalar and a struct have a type in common only if the struct has a value, which
// then takes the scalar. Otherwise they make a string.

func (n *inferrer) becomeStruct(g *guess, hasValue bool) bool {
	before := g.scalar
	if g.scalar = nil; before != nil && before != types.Null {
		if n.mixed = true; !hasValue {
			g.scalar = types.String
			return false
		}
		n.field(g, n.valueTag).scalar = before
	}
	return true
}

func (n *inferrer) mergeScalar(g *guess, t *types.Type) {
	switch {
	case t == g.scalar || t == types.Null:
	case g.scalar != nil:
		g.scalar = assemble.MergeScalars(g.scalar, t)
	case n.hasValue(g):
		n.mixed = true
		n.mergeScalar(n.field(g, n.valueTag), t)
	default:
		n.mixed = true
		*g = guess{name: g.name, scalar: types.String, repeated: g.repeated, parent: g.parent}
	}
}

func (n *inferrer) hasValue(g *guess) bool { return g.byName[n.fold(n.valueTag)] != nil }

func (n *inferrer) merge(g, other *guess) {
	if g.repeated = g.repeated || other.repeated; other.scalar != nil {
		n.mergeScalar(g, other.scalar)
	} else if n.becomeStruct(g, n.hasValue(other)) {
		for _, f := range other.fields {
			n.merge(n.field(g, f.name), f)
		}
	}
}

func (n *inferrer) typeOf(raw []byte, soFar *types.Type) *types.Type {
	raw, _ = n.value(raw)
	text := hot.String(raw)
	if !n.inferTypes || soFar == types.String {
		return types.String
	} else if text == "" {
		return types.Null
	}
	if _, ok := parseInteger(text, 64); ok {
		return types.Long
	}
	if _, ok := record.ISODate(text); ok && n.isoDates {
		return types.Date
	}
	if n.prefersDecimal {
		if t := assemble.DecimalOf(n.decimals.Plain(text)); t != nil && t.Scale >= 0 {
			return t
		}
	}
	if soFar != types.Timestamp && text[0] > ' ' && text[0] <= '9' && text[len(text)-1] <= '9' {
		if _, ok := cast.ParseFloat(text, 64); ok {
			return types.Double
		}
	}
	if strings.EqualFold(text, "true") || strings.EqualFold(text, "false") {
		return types.Boolean
	} else if _, ok := n.temporal.InferDate(text); ok {
		return types.Date
	} else if t := n.temporal.TimestampType(text); t != nil {
		return t
	}
	return types.String
}

func (g *guess) dataType() *types.Type {
	t := g.scalar
	if t == nil {
		fields := make([]types.Field, len(g.fields))
		for i, f := range g.fields {
			fields[i] = assemble.Field(f.name, f.dataType())
		}
		t = assemble.SortedStruct(fields)
	}
	if g.repeated {
		return types.Array(t, true)
	}
	return t
}

func (n *inferrer) rowType() (*types.Type, error) {
	if n.corrupt && n.policy.Mode == record.Permissive {
		n.mergeScalar(n.field(&n.root, n.policy.CorruptName), types.String)
	}
	t, err := assemble.Canonical(n.root.dataType(), false)
	if t == nil {
		t = types.Struct(types.Schema{}...)
	}
	return t, err
}
