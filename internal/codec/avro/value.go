package avro

import (
	"cmp"

	"github.com/firesteel-sql/firesteel/internal/codec"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

var errMalformed = sqlerr.Define("MALFORMED_AVRO_MESSAGE", "KD000", sqlerr.General,
	"Malformed Avro messages are detected in message deserialization. Parse Mode: <mode>. To read them as nulls, set the option 'mode' to 'PERMISSIVE'.")

// Parser decodes single values, on one goroutine.
type Parser struct {
	Type *types.Type

	permissive bool
	read       step
	cursor     cursor
	values     *column
}

// NewParser returns a parser of values that were written with the given schema.
func (f *Format) NewParser(schema string) (*Parser, error) {
	policy := record.NewPolicy(codec.Options{"mode": f.options.Get("mode", record.FailFast.String())})
	if err := policy.CheckFunction("from_avro"); err != nil {
		return nil, err
	}
	p := &Parser{permissive: policy.Mode == record.Permissive}
	return p, withSchema(func() {
		written := parseSchema(schema)
		read := cmp.Or(f.given, written)
		if p.Type, _ = f.walk().sqlType(read); p.permissive {
			p.Type = p.Type.AsNullable()
		}
		p.values = newColumn(p.Type)
		calendar := f.calendar.OfFile(nil, "", "")
		p.read = compiler{f.walk(), &calendar}.value(written, read, p.values, "")
	})
}

// Parse makes out the values that the rows of in encode.
func (p *Parser) Parse(out, in *vector.Vector, rows int) error {
	p.values.truncate(0)
	p.cursor.emptyItems = 0
	for row := 0; row < rows; row++ {
		before := p.cursor.emptyItems
		err := codec.Attempt(func() {
			for ; row < rows; row++ {
				if v, i := in.Locate(row); v.IsNull(i) {
					p.values.addNull()
				} else {
					p.cursor.data, p.cursor.at, before = v.Bytes(i), 0, p.cursor.emptyItems
					p.read(&p.cursor)
				}
			}
		})
		if err == nil {
			break
		} else if !p.permissive {
			malformed := errMalformed.New("mode", record.FailFast.String()).Because(err)
			malformed.Message += " Cause: " + err.Error() + "."
			return malformed
		}
		p.cursor.emptyItems = before
		if p.values.truncate(row); p.Type.Kind == types.KindStruct {
			p.values.addBlank()
		} else {
			p.values.addNull()
		}
	}
	out.Alias(p.values.finish(nil))
	return nil
}

// Printer encodes single values, on one goroutine.
type Printer struct {
	put     put
	encoded []byte
}

// SchemaFor returns the schema that Spark derives from a type.
func SchemaFor(t *types.Type, nullable bool) (schema string, err error) {
	err = withSchema(func() { schema = schemaText(t, nullable, defaultRecordName, "") })
	return schema, err
}

// NewPrinter returns a printer of values of type t in the given schema.
func (f *Format) NewPrinter(t *types.Type, schema string) (*Printer, error) {
	p := &Printer{}
	return p, withSchema(func() { p.put = f.putter().value(t, parseSchema(schema), "") })
}

// Print makes out the encodings of the rows of in. A null stays null.
func (p *Printer) Print(out, in *vector.Vector, rows int) error {
	out.Reset(types.Binary, rows)
	out.AddNulls(in)
	return encoding(func() {
		for row := range rows {
			if !in.IsNull(row) {
				p.encoded = p.put(p.encoded[:0], in, row)
				out.SetBytes(row, p.encoded)
			}
		}
	})
}
