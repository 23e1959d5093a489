package csv

import (
	"maps"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/conf"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var (
	errValueType = sqlerr.Define("UNSUPPORTED_DATATYPE", "0A000", sqlerr.Unsupported, "Unsupported data type <typeName>.")
	errValue     = sqlerr.Define("MALFORMED_CSV_RECORD", "KD000", sqlerr.Runtime, "Malformed CSV record: <badRecord>")
)

// ForValues returns the format for records that are strings rather than lines of a file.
func ForValues(options codec.Options, settings *conf.Settings) (*Format, error) {
	own := codec.Options{"columnnameofcorruptrecord": settings.CorruptRecordName}
	maps.Copy(own, options)
	own["header"], own["columnpruning"] = "false", "false"
	return newFormat(own, settings)
}

// Parser reads strings as structs, on one goroutine.
type Parser struct {
	parser
	tokenizer tokenizer
	texts     [][]byte
}

// NewParser returns a parser, as from_csv needs one.
func (f *Format) NewParser(schema types.Schema) (*Parser, error) {
	if at := slices.IndexFunc(schema, func(field types.Field) bool { return !isFlat(field.Type) && !isVariant(field) }); at >= 0 {
		return nil, errValueType.New("typeName", types.QuoteType(schema[at].Type))
	}
	bound, err := f.bind(schema)
	if err != nil {
		return nil, err
	}
	p := new(Parser)
	p.tokenizer.configure(&bound.dialect, nil, nil)
	p.parser = bound.newParser(schema, &p.tokenizer.window)
	for i, j := 0, 0; i < len(schema); i++ { // by position, because a struct's names may repeat
		if p.fields[i] >= 0 {
			p.fields[i], j = j, j+1
		}
	}
	return p, f.policy.CheckFunction("from_csv")
}

// Parse makes out a struct for each string of in.
func (p *Parser) Parse(out, in *vector.Vector, t *types.Type) error {
	p.texts = p.texts[:0]
	for row := range in.Len {
		var text []byte
		if v, i := in.Locate(row); !v.IsNull(i) {
			text = v.Bytes(i)
		}
		p.texts = append(p.texts, text)
	}
	if err := p.tokenizer.splitOnly(p.texts); err != nil {
		return errValue.New("badRecord", err.Error())
	}
	p.parse()
	for row, fault := range p.faults {
		if fault != 0 && p.policy.Mode == record.FailFast && !in.IsNull(row) {
			return p.failure(row)
		}
	}
	out.Reset(t, in.Len)
	for i := range out.Children {
		out.Children[i].Alias(&p.vectors[i])
	}
	out.AddNulls(in)
	return nil
}

// SchemaOf infers the schema of one record, as schema_of_csv does.
func (f *Format) SchemaOf(text string) (types.Schema, error) {
	f, err := f.forReading()
	if err != nil {
		return nil, err
	}
	var t tokenizer
	t.configure(&f.dialect, nil, nil)
	if err := t.splitOnly([][]byte{[]byte(text)}); err != nil {
		return nil, errValue.New("badRecord", err.Error())
	}
	c, values := converter{Format: f, window: &t.window}, t.values(0)
	found := make([]*types.Type, len(values))
	for j := range found {
		c.gather(j, vector.Identity(1))
		found[j] = c.widen(types.Null)
	}
	return f.schemaOf(values, found), nil
}
