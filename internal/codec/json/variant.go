package json

import (
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
)

// VariantParser reads strings as parse_json does, for one goroutine.
type VariantParser struct {
	scanner scanner
	input   []byte
}

// NewVariantParser returns a parser of standard JSON.
func NewVariantParser() *VariantParser {
	return &VariantParser{scanner: scanner{dialect: dialect{maxDepth: defaultLimit, maxDigits: defaultLimit}}}
}

// Parse writes the first value in text, and reports whether it is well-formed.
func (p *VariantParser) Parse(b *variant.Builder, text []byte) bool {
	s := &p.scanner
	s.startCopy(&p.input, text)
	from := s.space(0)
	end := s.variant(b, from)
	switch first, next := s.at(from), s.at(end); {
	case s.broken:
		return false
	case first == '"' || first == '[' || first == '{' || end == s.end:
		return true
	case first >= 'a':
		return next < '0' || !isNameByte(next)
	}
	return s.space(end) > end
}

// variant writes the value at i.
func (s *scanner) variant(b *variant.Builder, i int) (next int) {
	var text []byte
	switch c := s.at(i); {
	case s.isQuote(c):
		text, next, _ = s.quoted(i)
		b.Text(text)
	case c == '{' || c == '[':
		kind, start := variant.Array, b.Begin()
		var more bool
		if c == '{' {
			kind = variant.Object
		}
		for next, more = s.open(i); more; next, more = s.more(next, c+2) {
			if kind == variant.Object {
				text, next = s.name(next)
			}
			b.Member(kind, text)
			next = s.variant(b, next)
		}
		b.End(kind, start)
	case c == 'n':
		b.Null()
		return s.literal(i)
	case c >= 'a':
		b.Bool(c == 't')
		return s.literal(i)
	default:
		if next = s.readNumber(i); !s.broken {
			s.number.write(b, s.text[i:next])
		}
	}
	return next
}

// write writes the number, whose text is given, as the first of a Long, a Decimal
// and a Double that holds it. One with an exponent is a Double.
func (n *number) write(b *variant.Builder, text []byte) {
	if x, ok := n.integer(text); ok {
		b.Int(x)
	} else if n.form == fractional && n.digits < exactDigits {
		b.Decimal(types.Widen(n.signed(n.mantissa)), n.scale)
	} else if n.form > fractional || !b.DecimalText(hot.String(text)) {
		b.Double(n.float(text))
	}
}

// variantValue stores the value at i in a variant column.
func (d *decoder) variantValue(t *target, row, i int) (next int, ok bool) {
	if next = d.variant(&d.builder, i); t.column.SetVariant(row, &d.builder) || d.broken {
		return next, true
	}
	return d.reject(t, i)
}

// wholeRecord adds the row of the option singleVariantColumn, whose column may not be read.
func (d *decoder) wholeRecord(row, i int) (ok bool) {
	d.rows.Open(row)
	var column target
	if at := slices.IndexFunc(d.rows.Children, func(c *assemble.Column) bool { return c != d.rows.Corrupt }); at >= 0 {
		column = target{column: d.rows.Children[at], kind: types.KindVariant}
	}
	_, ok = d.value(&column, row, i)
	return ok
}
