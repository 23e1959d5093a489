package csv

import (
	"strconv"
	"strings"
	"unsafe"

	"github.com/firesteel-sql/firesteel/internal/codec/record"
	"github.com/firesteel-sql/firesteel/internal/datetime"
	"github.com/firesteel-sql/firesteel/internal/decimal"
	"github.com/firesteel-sql/firesteel/internal/types"
	"github.com/firesteel-sql/firesteel/internal/vector"
)

// spelling is a set of ways to read the values of a saved file.
type spelling uint8

const (
	boolean     spelling = 1 << iota
	pointNumber          // 1,234.5
	commaNumber          // 1.234,5
	yearFirst            // 2026-03-31
	dayFirst             // 31.03.2026, 31 Mar 2026
	monthFirst           // 3/31/2026, Mar 31, 2026
	patterned            // as the option dateFormat or timestampFormat says
	asSpark              // a number that needs no more than Spark's rules

	numbers     = pointNumber | commaNumber
	anySpelling = asSpark - 1
)

// evidenceOf returns which of some ways can read a value.
func (s *saved) evidenceOf(text string, ways spelling) evidence {
	e := evidence{example: text}
	for way := boolean; way <= patterned; way <<= 1 {
		var ok, time bool
		switch way & ways {
		case 0:
		case boolean:
			_, ok = parseBoolean(text)
		case pointNumber, commaNumber:
			var buffer [48]byte
			plain, whole := plainNumber(buffer[:0], text, way)
			if ok = plain != ""; ok && !whole {
				e.fractional |= way
			} else if x, _ := parseInteger(plain); x != int64(int32(x)) {
				e.long = true
			}
			e.unusual = e.unusual || ok && plain != text && (way == pointNumber || e.possible&pointNumber == 0)
		default:
			_, _, time, ok = s.parseMoment(text, way)
		}
		if ok {
			e.possible, e.time = e.possible|way, e.time || time
		}
	}
	return e
}

// plainNumber spells a number as Spark reads it, in dst, or returns "". Codes, which
// start with a zero or a plus or have more digits than a BIGINT, are no numbers.
func plainNumber(dst []byte, text string, way spelling) (plain string, whole bool) {
	point, group := ".", ","
	if way == commaNumber {
		point, group = group, point
	}
	if text == "NaN" || strings.TrimPrefix(text, "-") == "Infinity" || strings.TrimPrefix(text, "-") == "Inf" {
		return text, false
	}
	text, negative := cutMinus(text)
	if negative {
		dst = append(dst, '-')
	}
	digits, rest := decimal.CutDigits(text)
	count, code := len(digits), len(digits) > 1 && digits[0] == '0'
	dst = append(dst, digits...)
	for _, mark := range [...]string{group, "\u00a0", "\u202f", "'"} {
		for strings.HasPrefix(rest, mark) && count > 0 && len(digits) <= 3 && text[0] != '0' {
			if digits, rest = decimal.CutDigits(rest[len(mark):]); len(digits) != 3 {
				return "", false
			}
			dst, count = append(dst, digits...), count+3
		}
	}
	whole = rest == ""
	if places, ok := strings.CutPrefix(rest, point); ok {
		if digits, rest = decimal.CutDigits(places); digits == "" {
			return "", false
		}
		dst, count = append(append(dst, '.'), digits...), count+len(digits)
	} else if len(rest) > 1 && rest[1] != '+' && rest[1] != '-' { // 12E3 is likelier a code
		return "", false
	}
	if code || count == 0 || whole && count > 18 || rest != "" && !isExponent(rest) {
		return "", false
	}
	dst = append(dst, rest...)
	return unsafe.String(&dst[0], len(dst)), whole
}

// cutMinus knows the typographic minus, and accountants' (5) and 5-.
func cutMinus(text string) (string, bool) {
	for _, form := range [...][2]string{{"-", ""}, {"\u2212", ""}, {"(", ")"}, {"", "-"}} {
		if rest, ok := strings.CutPrefix(text, form[0]); ok && strings.HasSuffix(rest, form[1]) {
			return strings.TrimSuffix(rest, form[1]), true
		}
	}
	return text, false
}

func isExponent(text string) bool {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return false
	}
	power, err := strconv.Atoi(text[1:])
	return err == nil && max(power, -power) <= 308
}

// parseMoment reads a date, and any time after it.
func (f *Format) parseMoment(text string, way spelling) (days int32, instant int64, time, ok bool) {
	t := f.temporal
	if way == patterned {
		if t.DateFormat != nil {
			days, ok = t.ParseDate(text)
		}
		if !ok && t.TimestampFormat != nil {
			instant, ok = t.ParseTimestamp(text)
			return 0, instant, true, ok
		}
		return days, 0, false, ok
	}
	if days, ok = record.ISODate(text[:min(len(text), 10)]); ok && way == yearFirst {
		if len(text) == 10 {
			return days, 0, false, true
		} else if instant, ok = t.InferTimestamp(text); ok && t.TimestampFormat == nil && strings.Contains(text, ":") {
			return days, instant, true, true
		}
	}
	days, clock, ok := cutDate(text, way)
	if !ok || clock == "" {
		return days, 0, false, ok
	}
	nanos, ok := datetime.ParseTime(clock[1:])
	instant, fits := t.Zone.Join(int64(days), nanos/datetime.NanosPerMicro)
	return days, instant, true, ok && fits && (clock[0] == ' ' || clock[0] == 'T')
}

// cutDate reads three parts, of which the year has four digits and the month may be a name.
func cutDate(text string, way spelling) (days int32, rest string, ok bool) {
	order := [...]int{0, 1, 2}
	switch way {
	case dayFirst:
		order = [...]int{2, 1, 0}
	case monthFirst:
		order = [...]int{1, 2, 0}
	}
	var parts [3]int
	var marks [2]byte
	var byName bool
	for i, part := range order {
		if i > 0 {
			if text == "" || strings.IndexByte("-/., ", text[0]) < 0 {
				return 0, "", false
			}
			marks[i-1], text = text[0], strings.TrimPrefix(text[1:], " ")
		}
		var digits string
		digits, text = decimal.CutDigits(text)
		if digits == "" && part == 1 {
			parts[part], text = cutMonth(text)
			byName = true
		} else if digits == "" || part == 0 && len(digits) != 4 || part != 0 && len(digits) > 2 {
			return 0, "", false
		} else {
			parts[part], _ = strconv.Atoi(digits)
		}
	}
	days, ok = datetime.Date(parts[0], parts[1], parts[2])
	// Nobody writes the month first between points.
	return days, text, ok && (byName || marks[0] == marks[1] && marks[0] > ',' && (marks[0] != '.' || way != monthFirst))
}

func cutMonth(text string) (month int, rest string) {
	for i, name := range datetime.MonthNames {
		for _, form := range [...]string{name, name[:3]} {
			if len(text) >= len(form) && strings.EqualFold(text[:len(form)], form) {
				return i + 1, text[len(form):]
			}
		}
	}
	return 0, text
}

// convertSpelled is [converter.convert] for a column of a saved file.
func (c *converter) convertSpelled(out *vector.Vector, t *types.Type, way spelling) {
	if way <= boolean || way == asSpark {
		c.convert(out, t)
		return
	}
	c.out, c.bad = out, c.bad[:0]
	buffer := make([]byte, 0, 64)
	number := func(text string) string {
		plain, _ := plainNumber(buffer, text, way)
		return plain
	}
	switch out.Reset(t, len(c.cells)); t.Kind {
	case types.KindInt:
		each(c, func(text string) (int32, bool) {
			x, ok := parseInteger(number(text))
			return int32(x), ok && x == int64(int32(x))
		})
	case types.KindLong:
		each(c, func(text string) (int64, bool) { return parseInteger(number(text)) })
	case types.KindDouble:
		each(c, func(text string) (float64, bool) { return c.parseFloat(number(text), 64) })
	case types.KindDate:
		each(c, func(text string) (int32, bool) {
			days, _, time, ok := c.parseMoment(text, way)
			return days, ok && !time
		})
	default:
		each(c, func(text string) (int64, bool) {
			days, instant, time, ok := c.parseMoment(text, way)
			if ok && !time {
				return c.temporal.Zone.StartOfDay(days)
			}
			return instant, ok
		})
	}
}
