package xml

import (
	"bytes"
	"strings"
)

// maxSpellings bounds what a names remembers.
const maxSpellings = 10_000

// names finds the field that each element, or each attribute, at one place belongs
// to. Rows mostly repeat theirs in one order, so it first tries what came next last time.
type names struct {
	known map[string]*spelling
	last  *spelling
}

type spelling struct {
	text  string
	field int
	next  *spelling
}

// find returns the field of a name; resolve is asked about each new one.
func (n *names) find(name []byte, resolve func() int) int {
	if n.last != nil && n.last.next != nil && n.last.next.text == string(name) {
		n.last = n.last.next
		return n.last.field
	}
	found := n.known[string(name)]
	if found == nil {
		if n.known == nil || len(n.known) >= maxSpellings {
			n.known, n.last = map[string]*spelling{}, nil
		}
		found = &spelling{text: string(name), field: resolve()}
		n.known[found.text] = found
	}
	if n.last != nil {
		n.last.next = found
	}
	n.last = found
	return found.field
}

// local returns a name without its namespace, if the options ignore those.
func (o *readOptions) local(name []byte) []byte {
	if o.noNamespaces {
		return name[bytes.LastIndexByte(name, ':')+1:]
	}
	return name
}

// fieldName returns the name of the field that a node goes to.
func (o *readOptions) fieldName(n *node) string {
	switch n.kind {
	case textNode:
		return o.valueTag
	case attributeNode:
		return o.attributePrefix + string(o.local(n.name))
	}
	return string(o.local(n.name))
}

func (o *readOptions) fold(name string) string {
	if o.caseSensitive {
		return name
	}
	return strings.ToLower(name)
}

// ignores reports whether a node stands for no field.
func (o *readOptions) ignores(n *node) bool {
	return n.blank || n.kind == attributeNode && o.noAttributes
}

// value trims text if the options say so, and reports whether it is not the null value.
func (o *readOptions) value(text []byte) (_ []byte, ok bool) {
	for o.trim && len(text) > 0 && text[0] <= ' ' {
		text = text[1:]
	}
	for o.trim && len(text) > 0 && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	return text, !o.hasNullValue || string(text) != o.nullValue
}
