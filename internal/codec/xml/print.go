package xml

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/codec/textfile"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errUnprintable = sqlerr.Define("_LEGACY_ERROR_TEMP_3238", "0A000", sqlerr.IllegalArgument,
		"Failed to convert a value of the type <dt> to XML.")
	errIllegal = sqlerr.Define("INVALID_XML_CONTENT", "2200N", sqlerr.IllegalArgument, "XML cannot hold <content>.")
)

// Printer prints structs as elements, for one goroutine.
type Printer struct {
	layout
	temporal         *record.Temporal
	binary           func(dst []byte, v *vector.Vector, row int) []byte
	indent, itemName string
	validateNames    bool
	variantName      string // the one field whose members are the row's, if any
	rows             *vector.Vector

	out, scratch []byte
	depth        int
	inTag        bool // the last start tag lacks its >
	afterElement bool // the open element holds another
	err          error
}

// NewPrinter returns a printer of values of a struct type.
func NewPrinter(t *types.Type, options codec.Options, settings *conf.Settings) (*Printer, error) {
	p := &Printer{indent: options.Get("indent", "    "), itemName: options.Get("arrayElementName", "item")}
	if len(t.Fields) == 1 && t.Fields[0].Type.Kind == types.KindVariant {
		p.variantName = options.Get("singleVariantColumn", "")
	}
	p.binary = cast.Printer(types.Binary, cast.StyleShow, settings)
	var errs [3]error
	p.layout, errs[0] = newLayout(options)
	p.temporal, errs[1] = record.NewTemporal(options, settings, false)
	p.validateNames, errs[2] = options.Bool("validateName", true)
	return p, cmp.Or(cmp.Or(errs[:]...), assemble.CheckBuilt("XML", t))
}

// Load makes v, of any shape, the vector that Append prints.
func (p *Printer) Load(v *vector.Vector) { p.rows = v }

// Append appends a row.
func (p *Printer) Append(dst []byte, row int) ([]byte, error) {
	p.out = dst
	v, row := p.rows.Locate(row)
	if p.variantName != "" && v.Type.Fields[0].Name == p.variantName {
		v = v.Children[0]
	}
	if p.element(p.rowTag, v, row); p.indent == "" {
		p.out = append(p.out, '\n')
	}
	return p.out, p.err
}

// element prints a value, or nothing for a null that has no spelling.
func (p *Printer) element(name string, v *vector.Vector, row int) {
	if v.IsNull(row) && !p.hasNullValue {
		return
	}
	switch {
	case v.Type.Kind == types.KindVariant:
		p.variantElement(name, cast.Variant(v, row))
	case name == p.valueTag:
		p.content(v, row)
	default:
		p.open(name)
		p.content(v, row)
		p.close(name)
	}
}

func (p *Printer) open(name string) {
	p.endStartTag()
	p.newLine(p.depth > 0)
	p.out = append(append(p.out, '<'), p.checked(name)...)
	p.depth, p.inTag, p.afterElement = p.depth+1, true, false
}

func (p *Printer) close(name string) {
	if p.depth--; p.inTag {
		p.out = append(p.out, "/>"...)
	} else {
		p.newLine(p.afterElement)
		p.out = append(append(append(p.out, "</"...), name...), '>')
	}
	p.inTag, p.afterElement = false, true
}

func (p *Printer) endStartTag() {
	if p.inTag {
		p.out, p.inTag = append(p.out, '>'), false
	}
}

func (p *Printer) newLine(wanted bool) {
	if wanted && p.indent != "" {
		p.out = append(p.out, '\n')
		for range p.depth {
			p.out = append(p.out, p.indent...)
		}
	}
}

func (p *Printer) checked(name string) string {
	valid := name != "" && name[0] > '9'
	for _, r := range name {
		valid = valid && (r < utf8.RuneSelf && classes[r]&nameByte != 0 || r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.M, unicode.Nd))
	}
	if !valid && p.validateNames {
		p.err = errIllegal.New("content", fmt.Sprintf("the name %q; rename it, or set the option validateName to false", name))
	}
	return name
}

func (p *Printer) content(v *vector.Vector, row int) {
	if v.IsNull(row) {
		p.text([]byte(p.nullValue))
		return
	}
	v, row = v.Locate(row)
	switch t := v.Type; t.Kind {
	case types.KindStruct:
		p.members(len(t.Fields), func(i int) (string, *vector.Vector, int) { return t.Fields[i].Name, v.Children[i], row })
	case types.KindMap:
		first := int(v.Offsets[row])
		p.members(int(v.Offsets[row+1])-first, func(i int) (string, *vector.Vector, int) {
			return string(assemble.AppendStored(nil, v.Children[0], first+i)), v.Children[1], first + i
		})
	case types.KindArray:
		p.member(p.itemName, v, row)
	case types.KindString:
		p.text(v.Bytes(row))
	case types.KindBinary:
		p.scratch = p.binary(p.scratch[:0], v, row)
		p.text(p.scratch)
	case types.KindDate, types.KindTime, types.KindTimestamp, types.KindTimestampNTZ, types.KindTimestampNanos, types.KindTimestampNTZNanos:
		p.scratch = assemble.AppendTemporal(p.scratch[:0], v, row, p.temporal)
		p.text(p.scratch)
	case types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindCalendarInterval:
		p.err = errUnprintable.New("dt", t.SQL())
	default:
		p.endStartTag()
		p.out = assemble.AppendStored(p.out, v, row)
	}
}

// members prints the n fields of a struct or entries of a map, the attributes first.
func (p *Printer) members(n int, member func(i int) (name string, v *vector.Vector, row int)) {
	for _, attributes := range [...]bool{true, false} {
		for i := range n {
			name, v, row := member(i)
			if bare, isAttribute := p.attributeName(name); isAttribute && attributes {
				p.attribute(bare, v, row)
			} else if !isAttribute && !attributes {
				p.member(name, v, row)
			}
		}
	}
}

func (p *Printer) attributeName(name string) (bare string, isAttribute bool) {
	bare, isAttribute = strings.CutPrefix(name, p.attributePrefix)
	return bare, isAttribute && name != p.valueTag
}

// member prints an array as an element for each of its own.
func (p *Printer) member(name string, v *vector.Vector, row int) {
	if v.Type.Kind != types.KindArray || v.IsNull(row) {
		p.element(name, v, row)
		return
	}
	v, row = v.Locate(row)
	for i := v.Offsets[row]; i < v.Offsets[row+1]; i++ {
		p.element(name, v.Children[0], int(i))
	}
}

func (p *Printer) attribute(name string, v *vector.Vector, row int) {
	switch {
	case !v.IsNull(row) && v.Type.Kind == types.KindVariant:
		p.scratch = cast.AppendVariant(p.scratch[:0], cast.Variant(v, row), datetime.UTC)
	case !v.IsNull(row):
		p.scratch = assemble.AppendStored(p.scratch[:0], v, row)
	case p.hasNullValue:
		p.scratch = append(p.scratch[:0], p.nullValue...)
	default:
		return
	}
	p.scratchAttribute(name)
}

// scratchAttribute prints an attribute whose value is in scratch.
func (p *Printer) scratchAttribute(name string) {
	if !p.inTag {
		p.err = errIllegal.New("content", fmt.Sprintf("the attribute %q within a value", name))
	}
	p.out = append(append(append(p.out, ' '), p.checked(name)...), `="`...)
	p.escape(p.scratch, true)
	p.out = append(p.out, '"')
}

func (p *Printer) text(text []byte) {
	p.endStartTag()
	p.escape(text, false)
}

func (p *Printer) escape(text []byte, quoted bool) {
	for i, r := range hot.String(text) {
		// Spark escapes > after ], and wherever its writer has lost sight of what came before.
		unsure := i == 0 || text[i-1] == ']' || len(text) >= 12 && p.out[len(p.out)-1] != text[i-1]
		switch {
		case r == '<':
			p.out = append(p.out, "&lt;"...)
		case r == '&':
			p.out = append(p.out, "&amp;"...)
		case r == '"' && quoted:
			p.out = append(p.out, "&quot;"...)
		case r == '>' && unsure && !quoted:
			p.out = append(p.out, "&gt;"...)
		case r >= ' ' && r < 0x7f:
			p.out = append(p.out, byte(r))
		case !isCharacter(r):
			p.err = errIllegal.New("content", fmt.Sprintf("the character %U", r))
		case r < 0xa0 && (quoted || r != '\n' && r != '\t'):
			p.out = fmt.Appendf(p.out, "&#x%x;", r)
		default:
			p.out = utf8.AppendRune(p.out, r)
		}
	}
}

func (f *format) NewWriter(schema types.Schema) (codec.Writer, error) {
	printer, err := NewPrinter(types.Struct(schema...), f.options, f.settings)
	if err != nil {
		return nil, err
	}
	output := textfile.Output{Extension: ".xml", Encoding: f.framing.Encoding}
	if output.Header, output.Footer, err = f.rootTags(printer); err != nil {
		return nil, err
	}
	rows := types.Struct(schema...)
	output.NewPrinter = func() textfile.Printer {
		p := *printer
		p.depth = 1
		return func(dst []byte, batch *vector.Batch) (_ []byte, err error) {
			p.Load(&vector.Vector{Type: rows, Len: batch.Len, Children: batch.Columns})
			for row := 0; row < batch.Len && err == nil; row++ {
				dst, err = p.Append(dst, row)
			}
			return dst, err
		}
	}
	return textfile.NewWriter(f.options, output)
}

// rootTags returns what stands before and after a file's rows.
func (f *format) rootTags(p *Printer) (header, footer []byte, err error) {
	encoding := f.options.Get("encoding", f.options.Get("charset", "UTF-8"))
	declared := f.options.Get("declaration", `version="1.0" encoding="`+encoding+`" standalone="yes"`)
	root := f.options.Get("rootTag", "ROWS")
	if declared != "" {
		header, err = []byte("<?xml "+declared+"?>\n"), checkTag("declaration", declared)
	}
	name, attributes, _ := strings.Cut(root, " ")
	p.out = append(append(header, '<'), p.checked(name)...)
	for attribute := range strings.FieldsSeq(attributes) {
		name, value, _ := strings.Cut(attribute, "=")
		p.inTag = true
		p.attribute(name, vector.Of(types.String, strings.Trim(value, `"'`)), 0)
	}
	header, p.out, p.scratch, p.inTag = append(p.out, '>'), nil, nil, false
	if footer = []byte("\n</" + name + ">"); p.indent == "" { // rows then end their lines, and do not start them
		header, footer = append(header, '\n'), footer[1:]
	}
	return header, footer, cmp.Or(err, checkTag("rootTag", root), p.err)
}
