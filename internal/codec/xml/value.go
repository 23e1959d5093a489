package xml

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// Parser reads strings as from_xml does, for one goroutine.
type Parser struct {
	converter *converter
	input     []byte
}

// NewParser returns a parser of a struct type.
func NewParser(t *types.Type, options codec.Options, settings *conf.Settings) (*Parser, error) {
	o, err := newReadOptions(options, settings)
	if err != nil {
		return nil, err
	}
	return &Parser{converter: newConverter(t, o)}, cmp.Or(o.policy.CheckFunction("from_xml"), o.checkSchema(t.Fields))
}

// Parse returns the value of each of n strings. It is good until the next call.
func (p *Parser) Parse(texts *vector.Vector, n int) (*vector.Vector, error) {
	c := p.converter
	c.rows.Reset()
	p.input = p.input[:0]
	for row := range n {
		v, at := texts.Locate(row)
		if v.IsNull(at) {
			c.rows.Add()
			continue
		}
		from := len(p.input)
		p.input = assemble.AppendInput(p.input, v.Bytes(at))
		if cause := c.addRow(c.document(p.input[from:])); cause != nil {
			if err := c.reject(cause, p.input, from, len(p.input)); err != nil {
				return nil, err
			}
		}
	}
	return c.rows.Finish(n, p.input), nil
}

// TypeOf infers the type of one document, as schema_of_xml does.
func TypeOf(text string, options codec.Options, settings *conf.Settings) (*types.Type, error) {
	o, err := newReadOptions(options, settings)
	if err == nil {
		err = o.policy.CheckFunction("schema_of_xml")
	}
	if err != nil {
		return nil, err
	}
	n := &inferrer{readOptions: o, careful: true}
	if cause := n.addRow(n.document([]byte(text))); cause != nil && o.policy.Mode == record.FailFast {
		return nil, malformed([]byte(text), cause)
	}
	return n.rowType()
}
