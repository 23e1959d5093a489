package parquet

import (
	"github.com/parquet-go/parquet-go/format"

	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// assembler builds the vector of a field from the levels of the leaves under it.
type assembler struct {
	t        *types.Type
	leaf     *leafReader // the field itself, or the leaf whose levels give its shape; nil if the file lacks it
	children []*assembler

	// A level starts a slot of this field if it repeats no deeper than slot, and
	// is defined as far as slot; it starts an element likewise.
	slot, element level
	def           uint32 // from which the field is not null

	unshredder *unshredder // set for a shredded variant, whose one child is its group

	out vector.Vector
}

type level struct{ rep, def uint32 }

// binder matches a wanted type to a file's fields.
type binder struct {
	footer *footer
	leaves []*leafReader
}

// field binds n, which is nil if the file lacks it.
func (b *binder) field(n *node, t *types.Type, slot level) *assembler {
	switch {
	case n == nil || t.Kind == types.KindNull:
		return &assembler{t: t}
	case n.repetition != format.Repeated:
		return b.value(n, t, slot)
	case t.Kind != types.KindArray:
		b.footer.mismatch(n, t)
	}
	// A repeated field outside a list is a list that is never null.
	a := &assembler{t: t, slot: slot, def: n.def - 1, element: level{n.rep, n.def}}
	return b.adopt(a, n, b.value(n, t.Elem, a.element))
}

// value binds one value of n, however often n repeats.
func (b *binder) value(n *node, t *types.Type, slot level) *assembler {
	a := &assembler{t: t, slot: slot, def: n.def}
	isList, isMap := annotated[*format.ListType](n), annotated[*format.MapType](n)
	switch kind := t.Kind; {
	case t.Layout() == types.LayoutStruct && kind != types.KindStruct && kind != types.KindVariant && !t.IsNanos():
		stop(sqlerr.NotImplemented("reading %s from Parquet", t.SQL()))
	case n.isLeaf():
		if convert := b.footer.conversion(n, t); convert != nil {
			a.leaf = b.leaf(n)
			a.leaf.t, a.leaf.convert, a.leaf.slotDef = t, convert, slot.def
			return a
		}
	case kind == types.KindArray && isList:
		repeated, element := n.listParts()
		a.element = level{repeated.rep, repeated.def}
		if element == repeated {
			return b.adopt(a, repeated, b.value(element, t.Elem, a.element))
		}
		return b.adopt(a, repeated, b.field(element, t.Elem, a.element))
	case kind == types.KindMap && isMap:
		entry := n.mapEntry()
		a.element = level{entry.rep, entry.def}
		return b.adopt(a, entry, b.field(entry.children[0], t.Key, a.element), b.field(entry.children[1], t.Elem, a.element))
	case kind == types.KindVariant && (n.child("typed_value", true) != nil || len(n.children) != 2):
		return b.shredded(n, slot)
	case t.Layout() == types.LayoutStruct && !isList && !isMap:
		var children []*assembler
		for _, part := range t.Parts() {
			children = append(children, b.field(b.footer.find(n, part), part.Type, slot))
		}
		return b.adopt(a, n, children...)
	}
	b.footer.mismatch(n, t)
	return nil
}

// adopt gives a its children, and a leaf under n for its shape.
func (b *binder) adopt(a *assembler, n *node, children ...*assembler) *assembler {
	a.children = children
	for _, child := range children {
		if a.leaf == nil {
			a.leaf = child.leaf
		}
	}
	for a.leaf == nil && len(n.children) > 0 {
		n = n.children[0]
	}
	if a.leaf == nil && n.isLeaf() {
		a.leaf = b.leaf(n)
	}
	return a
}

func (b *binder) leaf(n *node) *leafReader {
	l := leafReaders.Get().(*leafReader)
	l.leaf, l.nested = n, n.rep > 0 || n.parent.parent != nil
	b.leaves = append(b.leaves, l)
	return l
}

// assemble returns the field's n slots, from what its leaves last read.
func (a *assembler) assemble(n int) *vector.Vector {
	out := &a.out
	switch {
	case a.leaf == nil:
		out.Reset(a.t, 0)
		out.AppendNulls(n)
		return out
	case a.unshredder != nil:
		return a.unshredder.variants(a.children[0].assemble(n))
	case a.t.InMicros().Layout() < types.LayoutList:
		out = a.leaf.vector(nil)
		checkSlots(out.Len, n)
		return out
	case a.t.Layout() == types.LayoutList:
		out.Reset(a.t, n)
	default:
		out.Reset(a.t, 0) // its children come from elsewhere
		out.Len = n
	}
	childSlots := a.shape(n)
	for i, child := range a.children {
		out.Children[i] = child.assemble(childSlots)
	}
	if a.t.Kind == types.KindMap && out.Children[0].Valid != nil && out.Children[0].Valid.Count(childSlots) < childSlots {
		fail("a map has a null key")
	}
	return out
}

func checkSlots(found, wanted int) {
	if found != wanted {
		fail("the fields of a nested column disagree")
	}
}

// shape sets the nulls and offsets of n slots, and returns how many each child has.
func (a *assembler) shape(n int) int {
	l, out := a.leaf, &a.out
	if out.Offsets != nil && len(l.repLevels) > 0 {
		return a.shapeLists(n)
	}
	slots, elements := 0, int32(0)
	for i := range l.levels {
		at := level{def: l.leaf.def}
		if len(l.repLevels) > 0 {
			at.rep = l.repLevels[i]
		}
		if len(l.defLevels) > 0 {
			at.def = l.defLevels[i]
		}
		if at.starts(a.slot) {
			if slots++; slots > n {
				break
			}
			if at.def < a.def {
				out.SetNull(slots - 1)
			}
		}
		if out.Offsets != nil && slots > 0 {
			if at.starts(a.element) {
				elements++
			}
			out.Offsets[slots] = elements
		}
	}
	checkSlots(slots, n)
	if out.Offsets != nil {
		return int(elements)
	}
	return n
}

// shapeLists is shape for lists, with no branch on where each one ends.
func (a *assembler) shapeLists(n int) int {
	l, offsets := a.leaf, a.out.Offsets[:n+1]
	slot, element, defs := a.slot, a.element, l.defLevels
	var slots, elements uint32
	for i, rep := range l.repLevels[:l.levels] {
		def := l.leaf.def
		if len(defs) > 0 {
			def = defs[i]
		}
		starts := ^((slot.rep - rep) | (def - slot.def)) >> 31
		if slots += starts; int(slots) > n {
			break
		}
		if def < a.def && starts != 0 {
			a.out.SetNull(int(slots) - 1)
		}
		if slots > 0 {
			elements += ^((element.rep - rep) | (def - element.def)) >> 31
			offsets[slots] = int32(elements)
		}
	}
	checkSlots(int(slots), n)
	return int(elements)
}

func (at level) starts(slot level) bool { return at.rep <= slot.rep && at.def >= slot.def }
