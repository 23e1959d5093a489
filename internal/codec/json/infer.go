package json

import (
	"math"
	"slices"

	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
)

var errRecordType = sqlerr.Define("INVALID_JSON_RECORD_TYPE", "22023", sqlerr.General,
	"Cannot infer a schema in the mode <failFastMode>: a record must be an object, but one is <invalidType>.")

// guess is the type of the values seen at one place in the records. The zero guess
// has seen none but nulls.
type guess struct {
	kind    types.Kind
	scalar  *types.Type
	fields  *keys[guess]
	element *guess
	present bool // as a field: a well-formed record has it
	twice   bool // one object has it twice
	object  int  // the last that had it
}

func (g *guess) becomeContainer(kind types.Kind) {
	if g.kind = kind; kind == types.KindStruct {
		g.fields = newKeys[guess](math.MaxInt)
	} else {
		g.element = new(guess)
	}
}

func (g *guess) mergeScalar(t *types.Type) {
	if g.kind != types.KindNull {
		t = assemble.MergeScalars(g.shallowType(), t)
	}
	g.kind, g.scalar, g.fields, g.element = t.Kind, t, nil, nil
}

// shallowType is enough of the type to merge it with a scalar.
func (g *guess) shallowType() *types.Type {
	if g.scalar == nil {
		return types.String
	}
	return g.scalar
}

// merge adds what another guess has seen, and may keep its parts.
func (g *guess) merge(other *guess) {
	g.present, g.twice = g.present || other.present, g.twice || other.twice
	switch {
	case other.kind == types.KindNull:
	case g.kind == types.KindNull:
		g.kind, g.scalar, g.fields, g.element = other.kind, other.scalar, other.fields, other.element
	case g.kind != other.kind || g.scalar != nil:
		g.mergeScalar(other.shallowType())
	case g.kind == types.KindArray:
		g.element.merge(other.element)
	default:
		for name, field := range other.fields.byName {
			g.field(name).merge(&field.value)
		}
	}
}

func (g *guess) field(name string) *guess {
	if known := g.fields.byName[name]; known != nil {
		return &known.value
	}
	return &g.fields.add(name).value
}

func (g *guess) dataType() *types.Type {
	switch g.kind {
	case types.KindNull:
		return types.Null
	case types.KindArray:
		return types.Array(g.element.dataType(), true)
	case types.KindStruct:
		var fields []types.Field
		for name, k := range g.fields.byName {
			if k.value.present {
				field := assemble.Field(name, k.value.dataType())
				if fields = append(fields, field); k.value.twice { // for the table to refuse, as Spark's does
					fields = append(fields, field)
				}
			}
		}
		return assemble.SortedStruct(slices.Clip(fields))
	}
	return g.scalar
}

// inferrer widens guesses to fit records.
//
// A malformed record must leave no trace, but few records change a guess. So it
// reads each once, and checks the whole of one only before it first changes anything.
type inferrer struct {
	scanner
	*readOptions
	root    guess // of the rows
	corrupt bool
	objects int

	from, outerDepth int // of the record
	checked          bool
}

func newInferrer(o *readOptions) *inferrer {
	n := &inferrer{scanner: scanner{dialect: o.syntax}, readOptions: o}
	n.root.becomeContainer(types.KindStruct)
	return n
}

// wellFormed reports whether the record has no syntax error anywhere.
func (n *inferrer) wellFormed() bool {
	if depth := n.depth; !n.checked {
		n.depth, n.checked = n.outerDepth, true
		n.skip(n.from)
		n.depth = depth
	}
	return !n.broken
}

func (n *inferrer) beginRecord(i int) { n.from, n.outerDepth, n.checked = i, n.depth, false }

// fileRecord fits the root to text[from:to].
func (n *inferrer) fileRecord(text []byte, from, to int) error {
	n.start(text, to)
	i, stray := n.space(from), false
	if n.beginRecord(i); i < to {
		stray = n.rows(i)
	}
	n.stop()
	return n.finish(from, stray)
}

// rows fits the root to an object, or to those in an array. It reports whether
// there is anything else but nulls: one such element makes Spark ignore the others.
func (n *inferrer) rows(i int) (stray bool) {
	switch n.at(i) {
	case '{':
		n.value(&n.root, i)
	case '[':
		if _, stray = n.leaves(i, n.skip); !stray && !n.broken {
			n.leaves(i, func(i int) int { return n.value(&n.root, i) })
		}
	default:
		var other guess
		n.value(&other, i)
		stray = other.kind != types.KindNull
	}
	return stray
}

// leaves visits what is no array within the arrays at i, and reports whether any of
// it is neither an object nor null.
func (s *scanner) leaves(i int, visit func(i int) int) (next int, stray bool) {
	if c := s.at(i); c != '[' {
		return visit(i), c != '{' && c != 'n'
	}
	i, more := s.open(i)
	for ; more; i, more = s.more(i, ']') {
		var found bool
		i, found = s.leaves(i, visit)
		stray = stray || found
	}
	return i, stray
}

func (n *inferrer) finish(from int, stray bool) error {
	switch {
	case !n.broken && !stray:
	case !n.failsFast():
		n.corrupt = true
	case n.broken:
		return n.malformed(from)
	default:
		var found guess
		n.start(n.text, n.end)
		for n.value(&found, n.space(from)); found.element != nil; {
			found = *found.element
		}
		n.stop()
		return errRecordType.New("failFastMode", n.policy.Mode.String(), "invalidType", types.QuoteType(found.dataType()))
	}
	return nil
}

// value fits g to the value at i.
func (n *inferrer) value(g *guess, i int) (next int) {
	var t *types.Type
	switch c := n.at(i); {
	case g.kind == types.KindString:
		return n.skip(i)
	case n.isQuote(c):
		var text []byte
		text, next, _ = n.quoted(i)
		t = n.stringType(hot.String(text))
	case c == '{':
		return n.container(g, types.KindStruct, i)
	case c == '[':
		return n.container(g, types.KindArray, i)
	case c == 'n':
		return n.literal(i)
	case c >= 'a':
		t, next = types.Boolean, n.literal(i)
	case g.kind == types.KindDouble:
		return n.skipNumber(i)
	default:
		next = n.readNumber(i)
		t = n.numberType(n.text[i:next])
	}
	if n.primitivesAsString && !n.isQuote(n.at(i)) {
		t = types.String
	}
	if t != g.scalar && t != types.Null && !g.covers(t) {
		if !n.wellFormed() {
			return n.end
		}
		g.mergeScalar(t)
	}
	return next
}

func (g *guess) covers(t *types.Type) bool {
	return g.scalar != nil && types.Equal(g.scalar, assemble.MergeScalars(g.scalar, t))
}

func (n *inferrer) stringType(text string) *types.Type {
	if text == "" {
		return types.Null
	}
	if n.prefersDecimal {
		if t := assemble.DecimalOf(n.decimals.Plain(text)); t != nil && t.Scale >= 0 {
			return t
		}
	}
	if n.inferTimestamp {
		if t := n.temporal.TimestampType(text); t != nil {
			return t
		}
		if n.modes.LegacyPatterns() {
			if _, ok := datetime.ParseTimestamp(text, datetime.UTC); ok {
				return types.Timestamp
			}
		}
	}
	return types.String
}

func (n *inferrer) numberType(text []byte) *types.Type {
	if _, ok := n.number.integer(text); ok || n.broken {
		return types.Long
	}
	if n.number.form == whole || n.prefersDecimal {
		if t := assemble.DecimalOf(hot.String(text)); t != nil {
			return t
		}
	}
	return types.Double
}

func (n *inferrer) container(g *guess, kind types.Kind, i int) int {
	if g.kind != kind {
		if !n.wellFormed() {
			return n.end
		} else if g.kind != types.KindNull {
			g.mergeScalar(types.String)
			return n.skip(i)
		}
		g.becomeContainer(kind)
	}
	if kind == types.KindStruct {
		return n.object(g.fields, i)
	}
	i, more := n.open(i)
	for more {
		i, more = n.more(n.value(g.element, i), ']')
	}
	return i
}

func (n *inferrer) object(fields *keys[guess], i int) int {
	n.objects++
	object := n.objects
	i, more := n.enter(i)
	for k := &fields.first; more; {
		if next := k.next; next != nil && next.startsAt(&n.scanner, i) && (len(next.lead) <= 16 || n.hasTail(next.lead, i)) {
			k, i = next, i+len(next.lead)
		} else if k, i = fields.find(&n.scanner, k, i); k == nil {
			return i
		}
		g := &k.value
		if !g.present || g.object == object {
			if !n.wellFormed() {
				return n.end
			}
			g.present, g.twice = true, g.object == object
		}
		g.object = object
		// The usual value is one that cannot change its guess.
		end := i
		switch c := n.at(i); {
		case c == '"' && g.kind == types.KindString:
			if quote := n.plain(i + 1); n.at(quote) == '"' {
				end = quote + 1
			}
		case c-'1' < 9 && (g.kind == types.KindLong || g.kind == types.KindDouble) && n.maxDigits >= exactDigits:
			end += leadingDigits(n.word(i))
			if n.at(end) == '.' && g.kind == types.KindDouble && n.at(end+1)-'0' < 10 {
				end++
			}
			if n.at(end) != ',' {
				end += leadingDigits(n.word(end))
			}
		case (c == 't' || c == 'f') && g.kind == types.KindBoolean:
			end = n.literal(i)
		}
		if c := n.at(end); end == i || c != ',' && c != '}' {
			end = n.value(g, n.space(i))
		}
		i = end
		if n.at(i) == ',' {
			i++
		} else {
			i, more = n.more(i, '}')
		}
	}
	return i
}
