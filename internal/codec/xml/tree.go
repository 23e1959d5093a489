package xml

import (
	"bytes"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/hot"
)

// Kind is the sort of a [Node].
type Kind = nodeKind

// The kinds of node.
const (
	Element   = elementNode
	Attribute = attributeNode
	Text      = textNode
)

// The kinds that only a [Tree] has.
const (
	Comment Kind = Text + 1 + iota
	Instruction
	Document
)

// Node is a piece of a document. An element's attributes follow it, and then its content.
type Node struct {
	Kind       Kind
	Name, Text string
	// Lead is the length of Text before any start or end of a CDATA section: a DOM has a node for each piece.
	Lead int
	// These are positions in the tree: Content is the first child's, if before End,
	// which is that of the first node outside this one. The document's Parent is -1.
	Parent, Content, End int32
}

// Tree parses whole documents, for one goroutine.
type Tree struct {
	parser
	input []byte
	all   []Node
	leads map[int]int // by node, where there is CDATA
}

// Parse returns a document's nodes in order, from the document itself. They are
// good until the next call.
func (t *Tree) Parse(text []byte) ([]Node, error) {
	t.reset()
	clear(t.leads)
	t.input = assemble.AppendInput(t.input[:0], text)
	t.text = t.input
	t.add(Document)
	roots := 0
	for i := 0; i < len(t.text); {
		var err error
		switch outside := len(t.open) == 0; {
		case t.has(i, "<!--"), t.has(i, "<?"):
			i, err = t.remark(i)
		case outside && t.skip(i, spaceByte) > i:
			i = t.skip(i, spaceByte)
		case outside && roots == 0 && t.has(i, "<!DOCTYPE"):
			i, err = t.markup(i)
		case outside && (roots > 0 || t.text[i] != '<'):
			err = errSyntax
		case outside:
			roots++
			i, err = t.startTag(i)
		case t.text[i] != '<' || t.has(i, cdata):
			i, err = t.textRun(i)
		default:
			i, err = t.piece(i)
		}
		if err != nil {
			return nil, err
		}
	}
	if roots == 0 || len(t.open) > 0 {
		return nil, errShort
	}
	return t.link()
}

func (t *Tree) textRun(i int) (int, error) {
	next, err := t.characters(i)
	if err != nil || !bytes.Contains(t.text[i:next], []byte(cdata)) {
		return next, err
	}
	lead, _, _ := bytes.Cut(t.text[i:next], []byte(cdata))
	kind, before := textNode, len(t.decoded)
	if len(lead) == 0 {
		lead, _, _ = bytes.Cut(t.text[i+len(cdata):next], []byte("]]>"))
		kind = elementNode
	}
	if t.decode(lead, kind); t.leads == nil {
		t.leads = map[int]int{}
	}
	t.leads[len(t.nodes)-1] = len(t.decoded) - before
	return next, nil
}

// remark reads a comment, a processing instruction or the declaration.
func (t *Tree) remark(i int) (int, error) {
	next, err := t.markup(i)
	if err != nil {
		return i, err
	} else if t.has(i, "<!--") {
		t.add(Comment).text = t.text[i+len("<!--") : next-len("-->")]
		return next, nil
	}
	name, end, err := t.name(i + len("<?"))
	if string(name) != "xml" {
		n := t.add(Instruction)
		n.name, n.text = name, t.text[t.skip(end, spaceByte):next-len("?>")]
	} else if i > 0 {
		err = errSyntax
	}
	return next, err
}

func (t *Tree) link() ([]Node, error) {
	t.nodes[0].end, t.all = int32(len(t.nodes)), t.all[:0]
	parent := int32(-1)
	for i := range t.nodes {
		n := &t.nodes[i]
		if n.faulty {
			return nil, errText
		}
		for parent >= 0 && int(t.all[parent].End) <= i {
			parent = t.all[parent].Parent
		}
		t.all = append(t.all, Node{n.kind, hot.String(n.name), hot.String(n.text), len(n.text), parent, n.content, n.end})
		parent = int32(i)
		sortAttributes(t.nodes[i+1 : n.content])
	}
	for at, lead := range t.leads {
		t.all[at].Lead = lead
	}
	return t.all, nil
}

// sortAttributes puts an element's attributes in the order of their names, as Java's DOM does.
func sortAttributes(attributes []node) {
	if len(attributes) < 2 {
		return
	}
	first := attributes[0].end
	slices.SortFunc(attributes, func(a, b node) int { return bytes.Compare(a.name, b.name) })
	for i := range attributes {
		attributes[i].content, attributes[i].end = first+int32(i), first+int32(i)
	}
}
