package json

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
)

// spareKeys is how many unwanted names an object's keys remember, to skip them fast.
const spareKeys = 4096

// target is where the values at one place in the records go. The zero target skips them.
type target struct {
	column  *assemble.Column
	kind    types.Kind
	fields  *keys[target] // of a struct
	element *target       // of an array or a map
	nulls   *nullRows     // of a column with a default
}

func newTarget(c, corrupt *assemble.Column) target {
	t := target{column: c, kind: c.Type.Kind}
	switch t.kind {
	case types.KindStruct:
		t.fields = newKeys[target](len(c.Children) + spareKeys)
		for i, child := range c.Children {
			if child != corrupt {
				t.fields.add(c.Type.Fields[i].Name).value = newTarget(child, nil)
			}
		}
	case types.KindArray, types.KindMap:
		element := newTarget(c.Children[len(c.Children)-1], nil)
		t.element = &element
	}
	return t
}

// decoder turns records into rows.
//
// A value of the wrong type makes its record malformed. As in Spark, a struct
// keeps its other fields, but an array or a map with such an element is lost whole.
type decoder struct {
	scanner
	*readOptions
	rows *assemble.Rows
	root target
	// verbatim keeps the text of what is no string, in a string column.
	verbatim bool
	spare    []byte
	builder  variant.Builder
	nulls    map[int]*nullRows // by column

	misfit     *types.Type // the type that the record's first wrong value lacks
	misfitFrom int
}

func newDecoder(t *types.Type, o *readOptions, verbatim bool) *decoder {
	d := &decoder{scanner: scanner{dialect: o.syntax}, readOptions: o, rows: assemble.NewRows(t, o.policy), verbatim: verbatim}
	d.root, d.builder.LastWins = newTarget(d.rows.Column, d.rows.Corrupt), o.lastKeyWins
	return d
}

// fileRecord adds the rows of text[from:to]: one for an object, and one for each
// object in an array. It returns an error only in the mode FAILFAST.
func (d *decoder) fileRecord(text []byte, from, to int) error {
	d.start(text, to)
	d.misfit = nil
	first, ok, i := d.rows.Len, true, d.space(from)
	if d.policy.VariantName != "" && i < to {
		ok = d.wholeRecord(d.rows.Add(), i)
	} else if d.at(i) == '[' {
		var more bool
		for i, more = d.open(i); more && ok; i, more = d.more(i, ']') {
			i, ok = d.row(i)
		}
	} else if i < to {
		_, ok = d.row(i)
	}
	return d.finish(first, ok, from)
}

// row adds the row of the object at i.
func (d *decoder) row(i int) (next int, ok bool) {
	if d.at(i) != '{' {
		return d.reject(&d.root, i)
	}
	return d.object(&d.root, d.rows.Add(), i), true
}

// finish ends a record that began at from, and gave the rows from first. Unless
// ok, not even a part of them stands.
func (d *decoder) finish(first int, ok bool, from int) error {
	d.stop()
	if !d.broken && d.misfit == nil {
		return nil
	}
	if d.broken || !ok {
		d.rows.Truncate(first)
		d.rows.Add()
	}
	goesOn := d.rows.Malformed(first, d.text, from, d.end)
	for _, nulls := range d.nulls {
		nulls.setFrom(first, d.rows.Len)
	}
	if goesOn {
		return nil
	}
	err := d.malformed(from)
	if !d.broken {
		value := d.text[d.misfitFrom:min(d.end, d.misfitFrom+40)]
		err.Message += fmt.Sprintf(" The value that starts %q is no %.100s.", value, d.misfit.SQL())
	}
	return err
}

// reject skips a value that its target cannot take.
func (d *decoder) reject(t *target, i int) (next int, ok bool) {
	if d.misfit == nil {
		d.misfit, d.misfitFrom = t.column.Type, i
	}
	return d.skip(i), false
}

// object reads the object at i into a struct. This is the loop that reading spends
// its time in, so it deals with the usual values itself.
func (d *decoder) object(t *target, row, i int) int {
	t.column.Open(row)
	i, more := d.enter(i)
	for k := &t.fields.first; more; {
		if guess := k.next; guess != nil && guess.startsAt(&d.scanner, i) && (len(guess.lead) <= 16 || d.hasTail(guess.lead, i)) {
			k, i = guess, i+len(guess.lead)
		} else if k, i = t.fields.find(&d.scanner, k, i); k == nil {
			return i
		}
		field, from, c := &k.value, i, d.at(i)
		switch {
		case c == '"':
			if i = d.plain(i + 1); d.at(i) != '"' {
				i, _ = d.value(field, row, from)
			} else if i++; field.kind == types.KindString {
				field.column.ShareText(row, d.text, from+1, i-1)
			} else if field.column != nil && !d.setFromString(field, row, d.text[from+1:i-1]) {
				d.reject(field, from)
			}
		case c-'0' > 9 && c != '-':
			i, _ = d.value(field, row, d.space(i))
		case field.column == nil:
			i = d.skipNumber(i)
		case field.kind == types.KindLong && c > '0':
			var x uint64
			if x, i = d.digits(i, 0); i-from < min(exactDigits, d.maxDigits) && d.at(i) != '.' && d.at(i)|0x20 != 'e' {
				assemble.Set(field.column, row, x)
			} else {
				i, _ = d.numeric(field, row, from)
			}
		default:
			i, _ = d.numeric(field, row, i)
		}
		if d.at(i) == ',' {
			i++
		} else {
			i, more = d.more(i, '}')
		}
	}
	return i
}

// hasTail reports whether a lead whose first 16 bytes are at i goes on there.
func (s *scanner) hasTail(lead []byte, i int) bool {
	return bytes.HasPrefix(s.text[i+16:s.end], lead[16:])
}

// value reads any value. ok is false if the target has nothing to show for it.
func (d *decoder) value(t *target, row, i int) (next int, ok bool) {
	switch c := d.at(i); {
	case t.kind == types.KindNull:
		return d.skip(i), true
	case t.kind == types.KindVariant:
		return d.variantValue(t, row, i)
	case c == 'n':
		if t.column.IsSet(row) {
			t.column.Erase(row, row+1)
		}
		if t.nulls != nil {
			*t.nulls = append(*t.nulls, row)
		}
		return d.literal(i), true
	case d.isQuote(c):
		text, next, escaped := d.quoted(i)
		if t.kind == types.KindString && !escaped {
			t.column.ShareText(row, d.text, i+1, next-1)
		} else if !d.setFromString(t, row, text) {
			return d.reject(t, i)
		}
		return next, true
	case t.kind == types.KindString:
		return d.source(t, row, i), true
	case c == '{' && t.kind == types.KindStruct:
		return d.object(t, row, i), true
	case c == '[' && t.kind == types.KindArray, c == '{' && t.kind == types.KindMap && t.column.Type.Key.Kind == types.KindString:
		return d.list(t, row, i)
	case (c == 't' || c == 'f') && t.kind == types.KindBoolean:
		assemble.Set(t.column, row, c == 't')
		return d.literal(i), true
	case c < '[':
		return d.numeric(t, row, i)
	}
	return d.reject(t, i)
}

// source stores the JSON of a value in a string column.
func (d *decoder) source(t *target, row, i int) (next int) {
	if d.verbatim {
		next = d.skip(i)
		t.column.ShareText(row, d.text, i, next)
		return next
	}
	d.spare, next = d.copy(d.spare[:0], i)
	t.column.SetText(row, d.spare)
	return next
}

// list reads an array, or an object into a map.
func (d *decoder) list(t *target, row, i int) (next int, ok bool) {
	t.column.Open(row)
	closer, whole := d.at(i)+2, true
	i, more := d.open(i)
	for ; more; i, more = d.more(i, closer) {
		element := t.column.Push()
		if t.kind == types.KindMap {
			var name []byte
			name, i = d.name(i)
			t.column.Children[0].SetText(element, name)
		}
		i, ok = d.value(t.element, element, i)
		whole = whole && ok
	}
	if !whole {
		t.column.Erase(row, row+1)
	}
	return i, whole
}

// integerRanges holds what each kind takes. Spark's parser lets a byte be unsigned.
var integerRanges = [...][2]int64{
	types.KindByte: {math.MinInt8, math.MaxUint8}, types.KindShort: {math.MinInt16, math.MaxInt16},
	types.KindInt: {math.MinInt32, math.MaxInt32}, types.KindLong: {math.MinInt64, math.MaxInt64},
}

func (d *decoder) numeric(t *target, row, i int) (next int, ok bool) {
	if t.kind == types.KindString || t.kind == types.KindNull || t.kind == types.KindVariant {
		return d.value(t, row, i)
	}
	next = d.readNumber(i)
	n, text := &d.number, d.text[i:next]
	if d.broken {
		return next, false
	}
	var x int64
	switch t.kind {
	case types.KindDouble:
		assemble.Set(t.column, row, n.float(text))
		return next, true
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		x, ok = n.integer(text)
		if ok = ok && x >= integerRanges[t.kind][0] && x <= integerRanges[t.kind][1]; ok && t.kind == types.KindInt {
			assemble.Set(t.column, row, int32(x))
		} else if ok {
			t.column.SetInteger(row, x)
		}
	case types.KindFloat:
		if ok = true; n.form == whole && n.digits == 1 { // -0 has no sign
			text = strconv.AppendInt(d.spare[:0], n.signed(n.mantissa), 10)
			d.spare = text
		}
		setFloat(t, row, text)
	case types.KindDecimal:
		ok = n.setDecimal(t.column, row, text)
	case types.KindTimestamp:
		if x, ok = n.integer(text); ok {
			assemble.Set(t.column, row, x*datetime.MicrosPerSecond)
		}
	}
	if !ok {
		return d.reject(t, i)
	}
	return next, true
}

func setFloat(t *target, row int, text []byte) {
	if t.kind == types.KindFloat {
		x, _ := strconv.ParseFloat(hot.String(text), 32) // out of range, it is infinite
		assemble.Set(t.column, row, float32(x))
		return
	}
	x, _ := strconv.ParseFloat(hot.String(text), 64)
	assemble.Set(t.column, row, x)
}

func (n *number) setDecimal(c *assemble.Column, row int, text []byte) bool {
	if pad := c.Type.Scale - n.scale; n.form <= fractional && pad >= 0 && n.digits+pad <= min(c.Type.Precision, decimal.MaxNarrowDigits) {
		c.SetDecimal(row, types.Widen(n.signed(n.mantissa*powersOfTen[pad])))
		return true
	}
	x, valid, fits := decimal.ParseScaled(hot.String(text), c.Type.Scale)
	if !valid || !fits || !decimal.Fits(x, c.Type.Precision) {
		return false
	}
	c.SetDecimal(row, x)
	return true
}

// neverEmpty is the kinds for which no setting makes "" a null.
var neverEmpty = []types.Kind{
	types.KindString, types.KindBinary, types.KindVariant, types.KindFloat, types.KindDouble, types.KindDate, types.KindTimestamp,
}

// setFromString stores the value that a JSON string stands for, if there is one.
func (d *decoder) setFromString(t *target, row int, text []byte) (ok bool) {
	if len(text) == 0 && d.modes.EmptyJSONStrings && !slices.Contains(neverEmpty, t.kind) {
		return true
	}
	switch t.kind {
	case types.KindNull:
		return true
	case types.KindString:
		t.column.SetText(row, text)
		return true
	case types.KindVariant:
		d.builder.Text(text)
		return t.column.SetVariant(row, &d.builder)
	case types.KindBinary:
		if bytes.ContainsAny(text, " \t") {
			text = bytes.Join(bytes.Fields(text), nil)
		}
		var err error
		if d.spare, err = base64.StdEncoding.AppendDecode(d.spare[:0], text); err == nil {
			t.column.SetText(row, d.spare)
		}
		return err == nil
	case types.KindFloat, types.KindDouble:
		if ok = d.nonNumeric && len(text) > 0 && nonNumericPrefix(text) == len(text); ok {
			setFloat(t, row, text)
		}
		return ok
	case types.KindDecimal:
		x, ok := d.decimals.Parse(hot.String(text), t.column.Type)
		if ok {
			t.column.SetDecimal(row, x)
		}
		return ok
	}
	return len(text) > 0 && t.column.SetTemporal(row, hot.String(text), d.temporal)
}

// malformed returns the error of FAILFAST for the record that began at from.
func (s *scanner) malformed(from int) *sqlerr.Error {
	err := record.Malformed(hot.String(s.text[from:s.end]))
	if s.tooDeep {
		err.Message += fmt.Sprintf(" It is nested more than %d deep, which is the option maxNestingDepth.", s.maxDepth)
	} else if s.broken {
		err.Message += " It is not valid JSON."
	}
	return err
}
