package xml

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/hot"
)

// Spark's limits.
const (
	maxDepth      = 1000
	maxAttributes = 1000
)

var (
	errShort   = errors.New("it is cut short")
	errSyntax  = errors.New("it is not well-formed XML")
	errText    = errors.New("it has an entity or a character that XML does not allow")
	errTooDeep = fmt.Errorf("it is nested more than %d deep", maxDepth)
	errTooWide = fmt.Errorf("an element has more than %d attributes", maxAttributes)
)

type nodeKind uint8

const (
	elementNode nodeKind = iota
	attributeNode
	textNode
)

// node is a piece of a row. An element's attributes follow it, and then its content.
type node struct {
	name, text   []byte
	content, end int32 // the nodes at which its content starts, and its successor
	kind         nodeKind
	blank        bool // text of white space only
	faulty       bool // there is an errText in it
}

// parser reads elements. Its methods take a position, and return the one after
// what they read; errShort says that more text might mend it.
type parser struct {
	text    []byte
	nodes   []node
	open    []int32
	decoded []byte // the text of nodes that differ from their source
}

// The classes of bytes.
const (
	nameByte = 1 << iota
	spaceByte
	specialByte // it needs a closer look in text
)

var classes = func() (table [256]uint8) {
	for c := range table {
		switch {
		case c >= utf8.RuneSelf:
			table[c] = nameByte | specialByte
		case uint(c|0x20-'a') < 26, uint(c-'0') < 10, c == '_', c == ':', c == '-', c == '.':
			table[c] = nameByte
		case c == ' ', c == '\n', c == '\t':
			table[c] = spaceByte
		case c == '\r':
			table[c] = spaceByte | specialByte
		case c < ' ', c == '<', c == '&', c == ']':
			table[c] = specialByte
		}
	}
	return table
}()

func (p *parser) skip(i int, class uint8) int {
	text := p.text
	for i < len(text) && classes[text[i]]&class != 0 {
		i++
	}
	return i
}

func (p *parser) has(i int, prefix string) bool {
	return strings.HasPrefix(hot.String(p.text[i:]), prefix)
}

func (p *parser) past(i int, end string) (int, error) {
	length := bytes.Index(p.text[i:], []byte(end))
	if length < 0 {
		return i, errShort
	}
	return i + length + len(end), nil
}

func (p *parser) reset() { p.nodes, p.open, p.decoded = p.nodes[:0], p.open[:0], p.decoded[:0] }

// element makes nodes the element that starts at i.
func (p *parser) element(i int) (_ int, err error) {
	p.reset()
	for i, err = p.startTag(i); err == nil && len(p.open) > 0; {
		i, err = p.piece(i)
	}
	return i, err
}

// piece reads a tag, a run of text, or what is ignored.
func (p *parser) piece(i int) (int, error) {
	switch {
	case i < len(p.text) && p.text[i] != '<':
		return p.characters(i)
	case i+1 >= len(p.text):
		return i, errShort
	case p.text[i+1] == '/':
		return p.endTag(i)
	case p.text[i+1] != '!' && p.text[i+1] != '?':
		return p.startTag(i)
	case p.has(i, cdata):
		return p.characters(i)
	}
	return p.markup(i)
}

const cdata = "<![CDATA["

// markup skips what starts with <! or <?.
func (p *parser) markup(i int) (next int, err error) {
	switch {
	case p.has(i, "<?"):
		return p.past(i+2, "?>")
	case p.has(i, "<!--"):
		return p.past(i+4, "-->")
	case p.has(i, cdata):
		return p.past(i, "]]>")
	case len(p.text)-i < len(cdata):
		return i, errShort
	case !p.has(i, "<!DOCTYPE") || len(p.open) > 0:
		return i, errSyntax
	}
	for depth := 0; err == nil && i < len(p.text); {
		switch c := p.text[i]; {
		case c == '"' || c == '\'':
			i, err = p.past(i+1, string(c))
		case p.has(i, "<!--") || p.has(i, "<?"):
			i, err = p.markup(i)
		case c == '>' && depth == 1:
			return i + 1, nil
		case c == '>':
			i, depth = i+1, depth-1
		case c == '<':
			i, depth = i+1, depth+1
		default:
			i++
		}
	}
	return i, errShort
}

func (p *parser) name(i int) (name []byte, next int, err error) {
	if next = p.skip(i, nameByte); next == len(p.text) {
		return nil, i, errShort
	} else if next == i || p.text[i] <= '9' {
		return nil, i, errSyntax
	}
	return p.text[i:next], next, nil
}

func (p *parser) add(kind nodeKind) *node {
	p.nodes = append(p.nodes, node{})
	n := &p.nodes[len(p.nodes)-1]
	n.kind, n.content, n.end = kind, int32(len(p.nodes)), int32(len(p.nodes))
	return n
}

func (p *parser) startTag(i int) (int, error) {
	name, i, err := p.name(i + 1)
	at := len(p.nodes)
	p.add(elementNode).name = name
	for err == nil {
		next := p.skip(i, spaceByte)
		if next < len(p.text) && p.text[next] == '>' {
			if p.open = append(p.open, int32(at)); len(p.open) > maxDepth {
				return i, errTooDeep
			}
			return next + 1, nil
		}
		switch {
		case next+1 >= len(p.text):
			return i, errShort
		case p.has(next, "/>"):
			return next + 2, nil
		case next == i:
			return i, errSyntax
		case len(p.nodes)-at > maxAttributes:
			return i, errTooWide
		}
		i, err = p.attribute(next, at)
	}
	return i, err
}

func (p *parser) attribute(i, owner int) (int, error) {
	name, i, err := p.name(i)
	if err != nil {
		return i, err
	}
	i = p.skip(i, spaceByte)
	quote := p.skip(min(i+1, len(p.text)), spaceByte)
	if quote == len(p.text) {
		return i, errShort
	} else if p.text[i] != '=' || p.text[quote] != '"' && p.text[quote] != '\'' {
		return i, errSyntax
	}
	length := bytes.IndexByte(p.text[quote+1:], p.text[quote])
	if length < 0 {
		return i, errShort
	}
	value := p.text[quote+1:][:length]
	for _, c := range value {
		if c < ' ' || classes[c]&specialByte != 0 {
			start := len(p.decoded)
			if !p.decode(value, attributeNode) {
				return i, errText
			}
			value = p.decoded[start:]
			break
		}
	}
	for k := owner + 1; k < len(p.nodes); k++ {
		if bytes.Equal(p.nodes[k].name, name) {
			return i, errSyntax
		}
	}
	n := p.add(attributeNode)
	n.name, n.text = name, value
	p.nodes[owner].content, p.nodes[owner].end = n.end, n.end
	return quote + length + 2, nil
}

func (p *parser) endTag(i int) (int, error) {
	if len(p.open) == 0 {
		return i, errSyntax
	}
	n := &p.nodes[p.open[len(p.open)-1]]
	nameEnd := min(i+2+len(n.name), len(p.text))
	next := p.skip(nameEnd, spaceByte)
	if next == len(p.text) {
		return i, errShort
	} else if p.text[next] != '>' || !bytes.Equal(p.text[i+2:nameEnd], n.name) {
		return i, errSyntax
	}
	if n.end, p.open = int32(len(p.nodes)), p.open[:len(p.open)-1]; n.faulty && len(p.open) > 0 {
		p.nodes[p.open[len(p.open)-1]].faulty = true
	}
	return next + 1, nil
}

// characters reads text and CDATA sections as one node. A fault in it spoils the
// elements around it, unless it is the row's own.
func (p *parser) characters(i int) (int, error) {
	text, end := p.text, p.skip(i, spaceByte)
	blank := true
	for ; end < len(text) && classes[text[end]]&specialByte == 0; end++ {
		blank = false
	}
	if end+1 < len(text) && text[end] == '<' && text[end+1] != '!' && bytes.IndexByte(text[i:p.skip(i, spaceByte)], '\r') < 0 {
		n := p.add(textNode)
		n.text, n.blank = text[i:end], blank
		return end, nil
	}
	start, valid := len(p.decoded), true
	for {
		length := bytes.IndexByte(text[i:], '<')
		if length < 0 {
			return i, errShort
		}
		valid = p.decode(text[i:i+length], textNode) && valid
		if i += length; !p.has(i, cdata) {
			break
		}
		end, err := p.past(i, "]]>")
		if err != nil {
			return i, err
		}
		valid, i = p.decode(text[i+len(cdata):end-3], elementNode) && valid, end
	}
	n := p.add(textNode)
	n.text = p.decoded[start:]
	if n.blank = len(bytes.TrimLeft(n.text, " \t\r\n")) == 0; valid {
		return i, nil
	} else if len(p.open) <= 1 {
		return i, errText
	}
	p.nodes[p.open[len(p.open)-1]].faulty = true
	return i, nil
}

// decode appends to decoded what the source of an attribute, of text or, for any
// other kind, of a CDATA section stands for. It reports whether the source is valid.
func (p *parser) decode(source []byte, kind nodeKind) bool {
	for len(source) > 0 {
		r, size := utf8.DecodeRune(source)
		switch {
		case r == '&' && kind != elementNode:
			if r, size = entity(source); !isCharacter(r) {
				return false
			}
		case r == '\r' || r == '\n' || r == '\t':
			if r == '\r' {
				if r = '\n'; len(source) > 1 && source[1] == '\n' {
					size++
				}
			}
			if kind == attributeNode {
				r = ' '
			}
		case r < ' ', r == utf8.RuneError && size == 1, r == '<' && kind == attributeNode,
			r == ']' && kind == textNode && bytes.HasPrefix(source, []byte("]]>")):
			return false
		}
		p.decoded, source = utf8.AppendRune(p.decoded, r), source[size:]
	}
	return true
}

func isCharacter(r rune) bool {
	return r >= ' ' && utf8.ValidRune(r) && r&^1 != 0xfffe || r == '\t' || r == '\n' || r == '\r'
}

// entity returns the character that the reference at the start of source names, or 0.
func entity(source []byte) (r rune, size int) {
	name, _, ended := strings.Cut(hot.String(source[1:min(len(source), 32)]), ";")
	var code uint64
	switch {
	case !ended:
	case name == "amp":
		code = '&'
	case name == "lt":
		code = '<'
	case name == "gt":
		code = '>'
	case name == "quot":
		code = '"'
	case name == "apos":
		code = '\''
	case strings.HasPrefix(name, "#x"):
		code, _ = strconv.ParseUint(name[2:], 16, 31)
	case strings.HasPrefix(name, "#"):
		code, _ = strconv.ParseUint(name[1:], 10, 31)
	}
	return rune(code), len(name) + 2
}

// document makes nodes the root element of text, and ignores what follows that.
func (p *parser) document(text []byte) (err error) {
	p.reset()
	p.text = text
	i := p.skip(0, spaceByte)
	for err == nil && (p.has(i, "<!") || p.has(i, "<?")) {
		i, err = p.markup(i)
		i = p.skip(i, spaceByte)
	}
	if err == nil && !p.has(i, "<") {
		return errSyntax
	} else if err == nil {
		_, err = p.element(i)
	}
	return err
}
