package xml

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/firesteel-sql/firesteel/internal/cast"
	"github.com/firesteel-sql/firesteel/internal/codec/assemble"
	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/hot"
	"github.com/firesteel-sql/firesteel/internal/sqlerr"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/variant"
)

// target is where the values at one place in the rows go.
type target struct {
	*assemble.Column
	parts []target

	// These are for a struct.
	byName   map[string]int
	names    [textNode + 1]names
	wildcard int
}

// converter turns parsed elements into rows. As in Spark, the first value of a
// wrong type ends its row, which keeps the fields that were whole by then.
type converter struct {
	parser
	*readOptions
	rows    *assemble.Rows
	root    target
	spare   []byte
	misfit  *types.Type // of the value that ended the row
	wrong   []byte
	builder variant.Builder
}

func newConverter(t *types.Type, o *readOptions) *converter {
	c := &converter{readOptions: o, rows: assemble.NewRows(t, o.policy)}
	c.root = c.newTarget(c.rows.Column)
	return c
}

func (c *converter) newTarget(column *assemble.Column) target {
	t := target{Column: column, byName: map[string]int{}, wildcard: -1}
	for _, child := range column.Children {
		t.parts = append(t.parts, c.newTarget(child))
	}
	for i, f := range column.Type.Fields {
		if column.Children[i] != c.rows.Corrupt {
			t.byName[c.fold(f.Name)] = i
		}
		if f.Name == c.wildcard {
			t.wildcard = i
		}
	}
	return t
}

var errMisfit = errors.New("a value has the wrong type")

// addRow adds the row that was parsed, or a row of nulls if parsing it met a fault.
// It returns why the row is malformed, if it is.
func (c *converter) addRow(fault error) error {
	row := c.rows.Add()
	whole := c.policy.VariantName != "" || c.rows.Type.Kind == types.KindVariant
	if c.misfit = nil; fault != nil || whole && c.wholeRow(row) || !whole && c.object(&c.root, row, 0, 1) {
		return fault
	} else if c.misfit != nil {
		return errMisfit
	}
	return errText
}

// reject applies the parse mode to the last row, whose text is input[from:to].
func (c *converter) reject(cause error, input []byte, from, to int) error {
	if c.rows.Malformed(c.rows.Len-1, input, from, to) {
		return nil
	} else if errors.Is(cause, errMisfit) {
		cause = fmt.Errorf("%.40q is no %.100s", c.wrong, c.misfit.SQL())
	}
	return malformed(input[from:to], cause)
}

func malformed(text []byte, cause error) *sqlerr.Error {
	err := record.Malformed(hot.String(text))
	err.Message += " Cause: " + cause.Error() + "."
	return err
}

// object fills a struct from the nodes of element at, starting with node from.
func (c *converter) object(t *target, row int, at, from int32) bool {
	t.Open(row)
	for i, end := from, c.nodes[at].end; i < end; i = c.nodes[i].end {
		n := &c.nodes[i]
		if c.ignores(n) {
			continue
		} else if n.faulty {
			return false
		}
		field := t.names[n.kind].find(n.name, func() int {
			if field, ok := t.byName[c.fold(c.fieldName(n))]; ok {
				return field
			} else if n.kind == elementNode {
				return t.wildcard
			}
			return -1
		})
		if field >= 0 && !c.field(&t.parts[field], row, i) {
			if n.kind != elementNode {
				t.Erase(row, row+1)
			}
			return false
		}
	}
	return true
}

// field sets a field from a node, or adds to it if it is an array.
func (c *converter) field(t *target, row int, at int32) bool {
	if t.Type.Kind != types.KindArray {
		return c.item(t, row, at, at+1)
	}
	first := !t.IsSet(row)
	if first {
		t.Open(row)
	}
	from := at + 1
	if t.Type.Elem.Kind == types.KindMap {
		from = c.nodes[at].content
	}
	if c.item(&t.parts[0], t.Push(), at, from) {
		return true
	}
	if t.Pop(); first {
		t.Erase(row, row+1)
	}
	return false
}

// item sets a value from a node. An element's own nodes count from the given one.
func (c *converter) item(t *target, row int, at, from int32) bool {
	n, kind := &c.nodes[at], t.Type.Kind
	switch {
	case kind == types.KindVariant:
		return c.setVariant(t.Column, row, at)
	case n.kind != elementNode:
		return c.scalar(t, row, n.text)
	case kind == types.KindStruct:
		ok := c.object(t, row, at, from)
		if !ok {
			t.Erase(row, row+1)
		}
		return ok
	case kind == types.KindString && n.end == n.content+1 && c.nodes[n.content].kind == textNode:
		return c.scalar(t, row, c.nodes[n.content].text)
	case kind == types.KindString:
		c.spare = c.appendContent(c.spare[:0], at)
		return c.scalar(t, row, c.spare)
	}
	first := n.content
	for first < n.end && c.nodes[first].blank {
		first++
	}
	switch {
	case first == n.end:
		t.Erase(row, row+1)
		return true
	case c.nodes[first].kind == textNode && first+1 == n.end:
		return c.scalar(t, row, c.nodes[first].text)
	case c.nodes[first].kind == elementNode && kind == types.KindMap && t.Type.Key.Kind == types.KindString:
		return c.entries(t, row, at, from)
	}
	c.misfit, c.wrong = t.Type, n.name
	return false
}

// entries fills a map. The last of the nodes with one name counts.
func (c *converter) entries(t *target, row int, at, from int32) bool {
	t.Open(row)
	last := map[string]int32{}
	for i := from; i < c.nodes[at].end; i = c.nodes[i].end {
		if n := &c.nodes[i]; !c.ignores(n) {
			last[c.fieldName(n)] = i
		}
	}
	for i := from; i < c.nodes[at].end; i = c.nodes[i].end {
		n := &c.nodes[i]
		name := c.fieldName(n)
		if last[name] != i {
			continue
		}
		entry := t.Push()
		t.Children[0].SetText(entry, []byte(name))
		if n.kind == elementNode && n.content == n.end && t.Type.Elem.Kind == types.KindStruct {
			continue
		} else if !c.item(&t.parts[1], entry, i, n.content) {
			t.Erase(row, row+1)
			return false
		}
	}
	return true
}

// appendContent appends what is in an element as Spark shows it: with tags, but
// without escapes.
func (c *converter) appendContent(dst []byte, at int32) []byte {
	for i := c.nodes[at].content; i < c.nodes[at].end; i = c.nodes[i].end {
		n := &c.nodes[i]
		if n.kind == textNode {
			dst = append(dst, n.text...)
			continue
		}
		dst = append(append(dst, '<'), n.name...)
		for _, attribute := range c.nodes[i+1 : n.content] {
			dst = fmt.Appendf(dst, ` %s="%s"`, attribute.name, attribute.text)
		}
		dst = append(append(append(c.appendContent(append(dst, '>'), i), "</"...), n.name...), '>')
	}
	return dst
}

func (c *converter) scalar(t *target, row int, text []byte) bool {
	text, ok := c.value(text)
	if !ok {
		t.Erase(row, row+1)
	} else if t.Type.Kind == types.KindString {
		t.SetText(row, text)
	} else if !c.parse(t.Column, row, hot.String(text)) {
		c.misfit, c.wrong = t.Type, text
		return false
	}
	return true
}

func (c *converter) parse(column *assemble.Column, row int, text string) bool {
	switch t := column.Type; t.Kind {
	case types.KindByte, types.KindShort, types.KindInt, types.KindLong:
		x, ok := parseInteger(text, 8<<(t.Kind-types.KindByte))
		if ok {
			column.SetInteger(row, x)
		}
		return ok
	case types.KindFloat:
		x, ok := parseFloat(text, 32)
		return setIf(ok, column, row, float32(x))
	case types.KindDouble:
		x, ok := parseFloat(text, 64)
		return setIf(ok, column, row, x)
	case types.KindDecimal:
		x, ok := c.decimals.Parse(text, t)
		if ok {
			column.SetDecimal(row, x)
		}
		return ok
	case types.KindBoolean:
		value := text == "1" || strings.EqualFold(text, "true")
		return setIf(value || text == "0" || strings.EqualFold(text, "false"), column, row, value)
	case types.KindDate:
		days, ok := c.parseDate(text)
		return setIf(ok, column, row, days)
	case types.KindTime, types.KindTimestamp, types.KindTimestampNTZ, types.KindTimestampNanos, types.KindTimestampNTZNanos:
		return column.SetTemporal(row, text, c.temporal)
	}
	return false
}

func setIf[T any](ok bool, column *assemble.Column, row int, value T) bool {
	if ok {
		assemble.Set(column, row, value)
	}
	return ok
}

func (o *readOptions) parseDate(text string) (int32, bool) {
	if days, ok := record.ISODate(text); ok && o.isoDates {
		return days, true
	}
	return o.temporal.ParseDate(text)
}

// parseInteger allows a second sign in an INT or a BIGINT, as Spark does.
func parseInteger(text string, bitSize int) (int64, bool) {
	sign := int64(1)
	if len(text) > 2 && bitSize >= 32 && isSign(text[0]) && isSign(text[1]) {
		sign, text = ','-int64(text[0]), text[1:] // in ASCII the comma lies between the signs
	}
	for i := range len(text) { // spares the making of an error
		if text[i]-'0' > 9 && (i > 0 || !isSign(text[0])) {
			return 0, false
		}
	}
	x, err := strconv.ParseInt(text, 10, bitSize)
	return sign * x, err == nil
}

func isSign(c byte) bool { return c == '+' || c == '-' }

var numberPrefix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?[\d,]*(\.\d*)?(E-?\d+)?`) })

// parseFloat reads Java's syntax or, failing that, the number that text starts
// with, whose digits may be grouped.
func parseFloat(text string, bitSize int) (float64, bool) {
	word := strings.TrimLeft(text, "+- ")
	if word != "" && word[0] > '9' && word != "NaN" && word != "Infinity" {
		return 0, false
	} else if x, ok := cast.ParseFloat(text, bitSize); ok {
		return x, true
	}
	return cast.ParseFloat(strings.ReplaceAll(numberPrefix().FindString(text), ",", ""), bitSize)
}
