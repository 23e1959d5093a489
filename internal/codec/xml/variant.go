package xml

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
)

// setVariant stores a node in a variant column.
func (c *converter) setVariant(column *assemble.Column, row int, at int32) bool {
	c.writeNode(at)
	ok := column.SetVariant(row, &c.builder)
	if !ok {
		c.misfit, c.wrong = types.Variant, c.nodes[at].name
	}
	return ok
}

// wholeRow stores the row that was parsed as one variant, whose column may not be read.
func (c *converter) wholeRow(row int) bool {
	if c.nodes[0].faulty {
		return false
	} else if c.rows.Type.Kind == types.KindVariant {
		return c.setVariant(c.rows.Column, row, 0)
	}
	c.rows.Open(row)
	at := slices.IndexFunc(c.rows.Children, func(column *assemble.Column) bool { return column != c.rows.Corrupt })
	return at < 0 || c.setVariant(c.rows.Children[at], row, 0)
}

// writeNode writes an element as an object, in which a repeated name has an
// array; or as its text, if it has nothing else.
func (c *converter) writeNode(at int32) {
	type member struct {
		name, folded string
		at           int32
	}
	var members []member
	n, b := &c.nodes[at], &c.builder
	for i := at + 1; i < n.end; i = c.nodes[i].end {
		if child := &c.nodes[i]; !c.ignores(child) {
			name := c.fieldName(child)
			members = append(members, member{name, c.fold(name), i})
		}
	}
	switch {
	case n.kind != elementNode:
		c.writeText(n.text)
		return
	case len(members) == 0:
		b.Null()
		return
	case len(members) == 1 && members[0].name == c.valueTag:
		c.writeNode(members[0].at)
		return
	}
	slices.SortStableFunc(members, func(x, y member) int { return strings.Compare(x.folded, y.folded) })
	object := b.Begin()
	for from, to := 0, 0; from < len(members); from = to {
		for to < len(members) && members[to].folded == members[from].folded {
			to++
		}
		if b.Member(variant.Object, []byte(members[from].name)); to == from+1 {
			c.writeNode(members[from].at)
			continue
		}
		array := b.Begin()
		for _, m := range members[from:to] {
			b.Member(variant.Array, nil)
			c.writeNode(m.at)
		}
		b.End(variant.Array, array)
	}
	b.End(variant.Object, object)
}

func (c *converter) writeText(raw []byte) {
	b := &c.builder
	raw, ok := c.value(raw)
	text := hot.String(raw)
	if x, isLong := parseInteger(text, 64); !ok {
		b.Null()
	} else if isLong {
		b.Int(x)
	} else if isTrue := strings.EqualFold(text, "true"); isTrue || strings.EqualFold(text, "false") {
		b.Bool(isTrue)
	} else if !b.DecimalText(c.decimals.Plain(text)) {
		b.Text(raw)
	}
}

// variantElement prints a variant as an element, or an array as one for each of its own.
func (p *Printer) variantElement(name string, v variant.Value) {
	switch {
	case v.Kind() == variant.Array:
		for _, member := range v.Members() {
			if member.Kind() == variant.Array {
				p.variantElement(p.itemName, member)
			} else {
				p.variantElement(name, member)
			}
		}
	case name == p.valueTag:
		p.variantContent(v)
	default:
		p.open(name)
		p.variantContent(v)
		p.close(name)
	}
}

func (p *Printer) variantContent(v variant.Value) {
	if v.Kind() != variant.Object {
		if v.Kind() != variant.Null || p.hasNullValue {
			p.text(p.variantText(v))
		}
		return
	}
	for _, attributes := range [...]bool{true, false} {
		for text, member := range v.Members() {
			name := hot.String(text)
			if bare, isAttribute := p.attributeName(name); !isAttribute && !attributes {
				p.variantElement(name, member)
			} else if isAttribute && attributes && (member.Kind() != variant.Null || p.hasNullValue) {
				p.scratch = p.variantText(member)
				p.scratchAttribute(bare)
			}
		}
	}
}

// variantText returns a value's text, in scratch.
func (p *Printer) variantText(v variant.Value) []byte {
	switch dst := p.scratch[:0]; v.Kind() {
	case variant.Null:
		p.scratch = append(dst, p.nullValue...)
	case variant.String:
		p.scratch = append(dst, v.Bytes()...)
	case variant.Binary:
		p.scratch = fmt.Appendf(dst, "[% X]", v.Bytes())
	case variant.Date:
		p.scratch = p.temporal.AppendDate(dst, int32(v.Int()))
	case variant.Timestamp:
		p.scratch = p.temporal.AppendTimestamp(dst, v.Int())
	case variant.TimestampNTZ:
		p.scratch = p.temporal.AppendTimestampNTZ(dst, v.Int())
	default:
		p.scratch = bytes.Trim(cast.AppendVariant(dst, v, p.temporal.Zone), `"`)
	}
	return p.scratch
}
